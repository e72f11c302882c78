"""Writing CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable

_LOOKS_LIKE_FORMULA = re.compile(r"'*[=+\-@\t\r\n]")


def guarded(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and _LOOKS_LIKE_FORMULA.match(value) else value


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _LOOKS_LIKE_FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell."""
    return "".join(map(_line, rows))


def _line(row: Iterable[object]) -> str:
    # The writer quotes a cell for the characters of its own line end only, so that has to hold both.
    text = io.StringIO()
    csv.writer(text, lineterminator="\r\n").writerow(map(guarded, row))
    return text.getvalue().removesuffix("\r\n") + "\n"
