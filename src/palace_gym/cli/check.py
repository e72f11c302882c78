"""`palace check`."""

from pathlib import Path
from typing import Annotated

import typer

from palace_gym.cli.options import AsJson, Force
from palace_gym.cli.output.console import notice, print_json, print_table
from palace_gym.counting import counted
from palace_gym.errors import InputError, unknown
from palace_gym.files.writing import write_output

_PICTURE_FORMATS = ("png", "svg", "pdf")


def check(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A scenario, a study or a policy.")],
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the floor as .png, .svg or .pdf.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Validate a file without running it, and say where a scenario's floor is weak."""
    from palace_gym.files.yaml_file import read_yaml
    from palace_gym.scenario.references import YAML_SUFFIXES

    keys = read_yaml(Path(file))[0] if file.lower().endswith(YAML_SUFFIXES) else {"palace": None}
    if "palace" in keys or not keys.keys() & {"roles", "scenarios", "methods"}:
        _check_scenario(file, picture, force, as_json)
    elif picture:
        raise InputError(f"--picture: {file} has no floor to draw. Give a scenario.")
    elif as_json:
        raise InputError(f"--json: {file} has no floor to report on. Give a scenario.")
    elif "roles" in keys:
        _check_policy(Path(file))
    else:
        from palace_gym.study.planning.plan import check_study

        print(check_study(Path(file)))


def _check_policy(path: Path) -> None:
    from palace_gym.methods.registry import create_method
    from palace_gym.scenario.references import read_policy

    policy = read_policy(path)
    for kernel in policy.kernels:
        create_method(kernel, {}, policy.kernels)
    print(f"{path} is a valid policy, with the roles {', '.join(policy.roles)}.")


def _check_scenario(file: str, picture: Path | None, force: bool, as_json: bool) -> None:
    from palace_gym.scenario.loading import load_scenario
    from palace_gym.scenario.survey import guaranteed_fleet, survey

    format = picture.suffix.lower().lstrip(".") if picture else None
    if format is not None and format not in _PICTURE_FORMATS:
        raise unknown("picture format", format, _PICTURE_FORMATS, "--picture")
    scenario = load_scenario(file)
    size = f"{counted(scenario.agents, 'agent')} on {len(scenario.palace):,} nodes"
    size += f", for {scenario.steps:,} steps"
    remarks = survey(scenario)
    if as_json:
        findings = [
            {"kind": topic.replace(" ", "_"), "places": places, "message": text, "is_warning": is_warning}
            for topic, text, is_warning, places in remarks
        ]
        print_json({"findings": findings, "guaranteed_agents": guaranteed_fleet(scenario).agents})
    else:
        print(f"{file} is a valid scenario: {size}.\n")
        print_table((remark.topic, f"{'warning: ' * remark.is_warning}{remark.text}") for remark in remarks)
    for text in scenario.notices:
        notice(text)
    if picture and format:
        from palace_gym.report.pictures.floor_picture import draw_floor

        write_output(picture, draw_floor(scenario.palace, format), force)
        notice(f"the floor is drawn in {picture}")
