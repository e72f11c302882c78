"""`palace export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from palace_gym.cli.options import RunFolder
from palace_gym.errors import InputError, unknown
from palace_gym.files.writing import write_whole


def export(
    folder: RunFolder,
    format: Annotated[str, typer.Option(metavar="mapf|positions|jobs", help="What to write.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to stdout.")] = None,
) -> None:
    """Write a recorded run in a format that other tools read."""
    from palace_gym.record.reader import Record
    from palace_gym.report.exports import TEXT_FORMATS

    if format not in TEXT_FORMATS:
        raise unknown("format", format, TEXT_FORMATS, "--format")
    record = Record(folder)
    if out and record.holds(out):
        raise InputError(f"--out {out}: this file is part of the record. Choose another name.")
    pieces = TEXT_FORMATS[format](record)
    if out:
        write_whole(out, "".join(pieces))
    else:
        sys.stdout.writelines(pieces)
