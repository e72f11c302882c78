"""The entry point. Commands import what they need when they run, so `--help` stays quick."""

import io
import os
import sys
from typing import Annotated

import typer

from palace_gym.cli import bench, check, conform, evolve, export, import_site, listing, memory, records, run
from palace_gym.cli.output.console import notice
from palace_gym.errors import InputError, MethodError

app = typer.Typer(
    help="Simulate and compare multi-agent coordination.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"palace-gym {version('palace-gym')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


app.command()(run.run)
app.command()(bench.bench)
app.command()(evolve.evolve)
app.command()(records.verify)
app.command()(records.replay)
app.command()(records.explain)
app.command()(records.view)
app.command()(export.export)
app.command()(conform.conform)
app.command()(conform.soak)
app.command("list")(listing.list_things)
app.command("import")(import_site.import_site)
app.command()(check.check)
app.add_typer(memory.app, name="memory")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names in letters that this terminal lacks
    try:
        try:
            app()
        finally:
            _flush_results()
    except MethodError as error:
        _fail(str(error), 1)
    except InputError as error:
        _fail(str(error), 2)
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Check the path, its permissions and the free space.", 2)
    except MemoryError:
        _fail("out of memory. Use fewer agents or a smaller floor.", 2)


def _flush_results() -> None:
    """Here, where a failure can be told. Python would try again on leaving, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _fail(message: str, code: int) -> None:
    notice(message, "error")
    sys.exit(code)
