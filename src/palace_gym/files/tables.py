"""CSV as spreadsheets save it: any common delimiter, title rows, empty rows, headers in any case."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from palace_gym.errors import InputError, unknown
from palace_gym.files.text import MAX_FILE_BYTES, read_text

DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 30


class Row(NamedTuple):
    place: str  # the file and line, for messages
    cells: dict[str, str]  # by column name, stripped; an empty cell is left out
    headings: Mapping[str, str]  # each column's name, and how the file writes it


def read_table(
    path: Path,
    required: Sequence[str],
    columns: Mapping[str, str] | None = None,
    encoding: str = "UTF-8",
    encoding_key: str | None = None,
) -> list[Row]:
    """The rows under the first line that names every `required` column.

    Column names are lower-cased, with `_` for spaces and hyphens. `columns` maps a name that the
    caller uses to the one in the file. The encoding is as for `read_text`.
    """
    text = read_text(path, encoding, encoding_key)
    renamed = {_column_name(theirs): ours for ours, theirs in (columns or {}).items()}
    wanted = [_column_name((columns or {}).get(name, name)) for name in required]
    wanted += [name for name in renamed if name not in wanted]
    delimiter, header_line, written = _find_header(path, text, wanted)
    header = [_column_name(cell) for cell in written]
    # A column of the file that bears a name which is mapped elsewhere must not shadow it.
    names = [renamed.get(name, "" if name in renamed.values() else name) for name in header]
    for name in names:
        if name and names.count(name) > 1:
            raise InputError(f"{path}, line {header_line}: two columns are called '{name}'. Rename one.")

    headings = {name: heading for name, heading in zip(names, written, strict=True) if name}
    table = []
    for line, cells in _records(path, text, delimiter, header_line, strict=True):
        if line <= header_line or not any(cells) or _repeats(header, cells):
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under {len(header)} columns. "
                f"Put double quotes around any cell that holds {delimiter!r}."
            )
        named = {name: cell for name, cell in zip(names, cells, strict=False) if name and cell}
        table.append(Row(f"{path}, line {line}", named, headings))
    return table


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().casefold())


def _repeats(header: list[str], cells: list[str]) -> bool:
    """Files that were joined together repeat their header."""
    return len(header) > 1 and all(_column_name(a) == b for a, b in zip(cells, header, strict=False))


def _find_header(path: Path, text: str, wanted: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, the header's line and its cells."""
    openings = [
        (delimiter, line, cells)
        for delimiter in DELIMITERS
        for line, cells in islice(_records(path, text, delimiter, 1, strict=False), _MOST_TITLE_ROWS)
        if any(cells)
    ]
    if not openings:
        raise InputError(f"{path}: the file is empty. It needs a header with: {', '.join(wanted)}.")

    def fit(opening: tuple[str, int, list[str]]) -> tuple[int, int, int]:
        _, line, cells = opening
        names = [_column_name(cell) for cell in cells]
        found = sum(name in names for name in wanted)
        return (found, -line, len(names)) if found else (0, len(names), -line)

    delimiter, line, cells = max(openings, key=fit)
    names = [_column_name(cell) for cell in cells]
    for name in wanted:
        if name not in names:
            hint = unknown("column", name, filter(None, names))
            raise InputError(f"{path}, line {line}: the header needs a column '{name}' ({hint})")
    return delimiter, line, cells


def _records(
    path: Path, text: str, delimiter: str, first: int, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each record from line `first` on, with the line that it starts on."""
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = islice(io.StringIO(text), first - 1, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = first
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a double quote is never closed, or its cell goes on after it ({error}). "
            'Remove it, or quote the whole cell and write "" for a quote within.'
        ) from None
