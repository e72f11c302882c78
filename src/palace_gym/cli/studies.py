"""`palace bench` and `view`."""

import typer

app = typer.Typer()
