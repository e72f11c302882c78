"""Writing CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

_LOOKS_LIKE_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guarded(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and _LOOKS_LIKE_FORMULA.match(value) else value


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _LOOKS_LIKE_FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_guarded_row, rows))
    return text.getvalue()


def _guarded_row(row: Iterable[object]) -> Iterator[object]:
    return map(guarded, row)
