"""The entry point. Commands import what they need when they run, so `--help` stays quick."""

import sys

import typer

from palace_gym.cli import audit, check, evolve, export, listing, memory, run, studies
from palace_gym.errors import InputError, MethodError

app = typer.Typer(
    help="Simulate and compare multi-agent coordination.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run.run)
app.add_typer(audit.app)
app.add_typer(studies.app)
app.command()(evolve.evolve)
app.command()(export.export)
app.command("list")(listing.list_things)
app.command()(check.check)
app.add_typer(memory.app, name="memory")


def main() -> None:
    try:
        app()
    except (InputError, MethodError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
