"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a recorded run.")]
Steps = Annotated[int | None, typer.Option(metavar="N", help="The most steps to run.")]
Span = Annotated[str | None, typer.Option("--steps", metavar="FROM:TO", help="Show only these steps.")]
Agents = Annotated[int | None, typer.Option(metavar="N", help="The number of agents.")]
Map = Annotated[Path | None, typer.Option(metavar="FILE", help="A MovingAI map to use as the floor.")]
Faults = Annotated[list[str] | None, typer.Option(metavar="ID[:INTENSITY]", help="See `palace list faults`.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a key of the scenario, such as shield.mode=monitor."
    ),
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that palace did not write, or that was edited since.")
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Run this file first; it registers methods."),
]


def load_plugins(paths: list[Path] | None) -> None:
    for path in paths or ():
        from palace_gym.methods.plugins import load_plugin

        load_plugin(path)
