"""`palace import`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from palace_gym.cli.options import AsJson, Force
from palace_gym.cli.output.console import notice, print_json
from palace_gym.errors import InputError
from palace_gym.files.writing import check_replaceable, write_output

if TYPE_CHECKING:
    from palace_gym.scenario.importers.sites.site import Site

_RANGE = (1e-6, 1e6)
_COUNTED = {
    "places": "place",
    "lanes": "lane",
    "one_way_lanes": "one-way lane",
    "chargers": "charger",
    "parking": "parking place",
    "lifts": "lift",
    "blocks": "block",
}


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def import_site(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="An Open-RMF building or nav graph, a VDMA LIF layout, an openTCS model, a Nav2 route "
            "graph, a ROS map's YAML, or GraphML.",
        ),
    ],
    out: Annotated[Path | None, _option("SCENARIO.yaml", "Without it, nothing is written.")] = None,
    graph: Annotated[int | None, _option("N", "Which of an Open-RMF building's graphs.")] = None,
    fleet: Annotated[Path | None, _option("CONFIG.yaml", "An Open-RMF fleet config.")] = None,
    vehicle: Annotated[str | None, _option("TYPE", "A LIF vehicle type, or an openTCS vehicle.")] = None,
    jobs: Annotated[Path | None, _option("LOG", "A job log, in place of endless deliveries.")] = None,
    speed: Annotated[float | None, _option("M/S", "By default the fleet's, or 1.")] = None,
    step_seconds: Annotated[
        float | None, _option("S", "By default, about one robot's length of driving.")
    ] = None,
    cell: Annotated[float | None, _option("METRES", "The side of a ROS map's cells. By default 0.5.")] = None,
    scale: Annotated[float | None, _option("METRES", "Per pixel, for an unmeasured building.")] = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Turn a fleet's floor file into a scenario, and say what was left out or assumed."""
    from palace_gym.scenario.importers.sites.reading import Choices, read_site
    from palace_gym.scenario.importers.sites.writing.scenario_text import ScenarioText
    from palace_gym.scenario.loading import load_scenario

    for flag, value in (("speed", speed), ("step-seconds", step_seconds), ("cell", cell), ("scale", scale)):
        if value is not None and not _RANGE[0] <= value <= _RANGE[1]:
            raise InputError(
                f"--{flag} {value:g}: it must be over 0, and under a million. Give one such as 0.5."
            )
    if out:
        _check_out(out, [file, fleet, jobs], force)
    site = read_site(file, Choices(graph, vehicle, cell, scale), fleet)
    log = _path_from(out.parent if out else Path(), jobs) if jobs else None
    scenario = ScenarioText(site, file.name, speed, step_seconds, log)
    if out:
        write_output(out, scenario.text(), force)
    if as_json:
        lists = {"notes": scenario.work.remarks, "assumed": site.assumed, "left_out": site.left_out}
        print_json(site.counts() | {"format": site.format} | lists)
    else:
        _describe(site)
    for remark in scenario.work.remarks:
        notice(remark, "warning")
    if not out:
        notice("nothing is written. Name the scenario with --out.")
        return
    try:
        loaded = load_scenario(out)
    except InputError as error:
        raise InputError(f"{out} is written, but does not run yet. {error}") from None
    for text in loaded.notices:
        notice(text)
    notice(f"the scenario is {out}")


def _check_out(out: Path, inputs: list[Path | None], force: bool) -> None:
    from palace_gym.scenario.references import YAML_SUFFIXES

    if out.suffix.lower() not in YAML_SUFFIXES:
        raise InputError(f"--out {out}: a scenario is YAML. Give a name that ends in .yaml.")
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"--out {out}: this is one of the files to be read. Choose another name.")
    if not force:
        check_replaceable(out)


def _path_from(folder: Path, file: Path) -> str:
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return file.resolve().as_posix()


def _describe(site: "Site") -> None:
    from palace_gym.scenario.importers.sites.writing.yaml_text import printable

    counts = site.counts()
    parts = [
        f"{counts[key]:,} {noun}{'s' * (counts[key] != 1)}" for key, noun in _COUNTED.items() if counts[key]
    ]
    if counts["metres"]:
        parts[1] += f" ({counts['metres']:,.1f} m)"
    print(f"{site.format}: {', '.join(parts)}.")
    for title, texts in (("Assumed", site.assumed), ("Left out", site.left_out)):
        if texts:
            print(f"\n{title}:", *(f"- {printable(text)}" for text in texts), sep="\n")
