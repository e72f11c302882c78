"""`palace export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from palace_gym.cli.options import Force, RunFolder, Span
from palace_gym.cli.output.console import notice
from palace_gym.errors import InputError, unknown
from palace_gym.files.writing import check_replaceable, write_output


def export(
    folder: RunFolder,
    format: Annotated[
        str, typer.Option(metavar="mapf|positions|jobs|messages|league|gif", help="What to write.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default stdout, or DIR/replay.gif.")
    ] = None,
    span: Span = None,
    force: Force = False,
) -> None:
    """Write a recorded run in a format that other tools read."""
    from palace_gym.network.archive import RecordedMessages
    from palace_gym.record.reader import Record
    from palace_gym.report.exports import TEXT_FORMATS

    if format not in (*TEXT_FORMATS, "gif"):
        raise unknown("format", format, [*TEXT_FORMATS, "gif"], "--format")
    if span and format != "gif":
        raise InputError(f"--steps: it is for --format gif, and {format} holds the whole run. Leave it out.")
    record = Record(folder)
    if out and record.holds(out):
        raise InputError(f"--out {out}: this file is part of the record. Choose another name.")
    if format == "gif":
        from palace_gym.report.pictures.gif import animate

        out = out or folder / "replay.gif"
        if not force:
            check_replaceable(out)
        write_output(out, animate(record, span, notice), force)
        print(out)
        return
    if format == "messages" and (limit := RecordedMessages(record).limit_notice):
        notice(limit)
    pieces = TEXT_FORMATS[format](record)
    if out:
        write_output(out, pieces, force)
    else:
        sys.stdout.writelines(pieces)
