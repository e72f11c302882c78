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

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 30


class Row(NamedTuple):
    place: str  # the file and line, for messages
    cells: dict[str, str]  # by column name, stripped; an empty cell is left out


def read_table(path: Path, required: Sequence[str], columns: Mapping[str, str] | None = None) -> list[Row]:
    """The rows under the first line that names every `required` column.

    Column names are lower-cased, with `_` for spaces and hyphens. `columns` maps a name that the
    caller uses to the one in the file.
    """
    text = read_text(path)
    renamed = {_column_name(theirs): ours for ours, theirs in (columns or {}).items()}
    wanted = [_column_name((columns or {}).get(name, name)) for name in required]
    wanted += [name for name in renamed if name not in wanted]
    delimiter, header_line, header = _find_header(path, text, wanted)
    # A column of the file that bears a name which is mapped elsewhere must not shadow it.
    names = [renamed.get(name, "" if name in renamed.values() else name) for name in header]
    for name in names:
        if name and names.count(name) > 1:
            raise InputError(f"{path}, line {header_line}: two columns are called '{name}'. Rename one.")

    table = []
    for line, cells in _records(path, text, delimiter, strict=True):
        if line <= header_line or not any(cells) or _repeats(header, cells):
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under {len(header)} columns. "
                f"Put double quotes around any cell that holds {delimiter!r}."
            )
        named = {name: cell for name, cell in zip(names, cells, strict=False) if name and cell}
        table.append(Row(f"{path}, line {line}", named))
    return table


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().casefold())


def _repeats(header: list[str], cells: list[str]) -> bool:
    """Files that were joined together repeat their header."""
    return len(header) > 1 and all(_column_name(a) == b for a, b in zip(cells, header, strict=False))


def _find_header(path: Path, text: str, wanted: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, the header's line and its names."""
    openings = [
        (delimiter, line, [_column_name(cell) for cell in cells])
        for delimiter in _DELIMITERS
        for line, cells in islice(_records(path, text, delimiter, strict=False), _MOST_TITLE_ROWS)
        if any(cells)
    ]
    if not openings:
        raise InputError(f"{path}: the file is empty. It needs a header with: {', '.join(wanted)}.")

    def fit(opening: tuple[str, int, list[str]]) -> tuple[int, int, int]:
        _, line, names = opening
        found = sum(name in names for name in wanted)
        return (found, -line, len(names)) if found else (0, len(names), -line)

    delimiter, line, names = max(openings, key=fit)
    for name in wanted:
        if name not in names:
            hint = unknown("column", name, filter(None, names))
            raise InputError(f"{path}, line {line}: the header needs a column '{name}' ({hint})")
    return delimiter, line, names


def _records(path: Path, text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line that it starts on."""
    csv.field_size_limit(MAX_FILE_BYTES)
    source = io.StringIO(text)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    line, offset = 1, 0
    try:
        for cells in reader:
            if strict and _is_left_open(text, offset, source.tell(), cells):
                raise InputError(f"{path}, line {line}: a double quote is never closed. Close or remove it.")
            yield line, [cell.strip() for cell in cells]
            line, offset = reader.line_num + 1, source.tell()
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: this is not CSV ({error}). Save it as CSV.") from None


def _is_left_open(text: str, start: int, end: int, cells: list[str]) -> bool:
    """An unclosed quote swallows the following lines into one cell, and leaves an odd count of quotes."""
    return any("\n" in cell for cell in cells) and text.count('"', start, end) % 2 == 1
