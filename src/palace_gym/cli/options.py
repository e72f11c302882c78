"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a recorded run.")]
Steps = Annotated[int | None, typer.Option(metavar="N", help="The most steps to run.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a key of the scenario, such as shield.mode=monitor."
    ),
]
