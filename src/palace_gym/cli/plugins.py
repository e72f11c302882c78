"""`--plugin`, for every command that takes a method."""

from pathlib import Path
from typing import Annotated

import typer

Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Run this file first; it registers methods."),
]


def load_plugins(paths: list[Path] | None) -> None:
    for path in paths or ():
        from palace_gym.methods.plugins import load_plugin

        load_plugin(path)
