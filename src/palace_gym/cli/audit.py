"""`palace verify`, `replay`, `explain` and `conform`."""

import typer

app = typer.Typer()
