"""`palace list`."""

from typing import Annotated, Any

import typer

from palace_gym.cli.options import AsJson, Plugins, load_plugins
from palace_gym.cli.output.console import notice, print_json, print_table
from palace_gym.errors import InputError, unknown


def list_things(
    what: Annotated[str, typer.Argument(metavar="methods|scenarios|faults")],
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """List the methods, the built-in scenarios or the faults."""
    sources = {"methods": _methods, "scenarios": _scenarios, "faults": _faults}
    if what not in sources:
        raise unknown("list", what, sources)
    load_plugins(plugins)
    entries = sources[what]()
    if as_json:
        print_json(entries)
    else:
        print_table((entry["id"], entry["description"]) for entry in entries)


def _methods() -> list[dict[str, Any]]:
    from palace_gym.methods.registry import card_of, known_methods

    entries = []
    for id in known_methods():
        try:
            entries.append({"id": id, **card_of(id).model_dump(exclude={"format"})})
        except InputError as error:  # one broken package hides no other method
            notice(str(error), "warning")
    return entries


def _scenarios() -> list[dict[str, Any]]:
    from palace_gym.files.shipped import shipped
    from palace_gym.files.yaml_file import read_yaml

    paths = shipped("scenarios").items()
    return [
        {"id": id, "description": read_yaml(path)[0]["description"], "file": str(path)} for id, path in paths
    ]


def _faults() -> list[dict[str, Any]]:
    from palace_gym.faults.catalogue import fault_cards

    return [
        {"id": id, "description": card.effect, "targets": card.targets} for id, card in fault_cards().items()
    ]
