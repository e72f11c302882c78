"""`palace check`."""

from pathlib import Path
from typing import Annotated

import typer

from palace_gym.cli.console import notice


def check(file: Annotated[str, typer.Argument(metavar="FILE", help="A scenario or a policy.")]) -> None:
    """Validate a file without running it."""
    from palace_gym.files.yaml_file import read_yaml
    from palace_gym.scenario.references import YAML_SUFFIXES

    keys = read_yaml(Path(file))[0] if file.lower().endswith(YAML_SUFFIXES) else {}
    if "roles" in keys and "palace" not in keys:
        _check_policy(Path(file))
    else:
        _check_scenario(file)


def _check_policy(path: Path) -> None:
    from palace_gym.methods.registry import create_method
    from palace_gym.scenario.references import read_policy

    policy = read_policy(path)
    for kernel in policy.kernels:
        create_method(kernel, {}, policy.kernels)
    print(f"{path} is a valid policy, with the roles {', '.join(policy.roles)}.")


def _check_scenario(file: str) -> None:
    from palace_gym.scenario.loading import load_scenario

    scenario = load_scenario(file)
    size = f"{scenario.agents:,} agents on {len(scenario.palace):,} nodes, for {scenario.steps:,} steps"
    print(f"{file} is a valid scenario: {size}.")
    for text in scenario.notices:
        notice(text)
