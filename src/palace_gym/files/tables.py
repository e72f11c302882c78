"""Tables in CSV or Excel, as people save them: any delimiter, title rows, empty rows, headers in any case."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from palace_gym.errors import InputError
from palace_gym.files import workbook
from palace_gym.files.limits import MAX_FILE_BYTES
from palace_gym.files.text import check_line_count, read_text

DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 30
_MOST_NAMED = 12


class Row(NamedTuple):
    place: str  # the file and its line or row, for messages
    cells: dict[str, str]  # by column name, stripped; an empty cell is left out
    headings: Mapping[str, str]  # each column's name, and how the file writes it


class _Opening(NamedTuple):
    """A row that may be the header."""

    form: str  # the delimiter that it was split at, or the sheet that it is on
    line: int
    cells: list[str]


def read_table(
    path: Path,
    required: Sequence[str],
    columns: Mapping[str, str] | None = None,
    encoding: str = "UTF-8",
    sheet: str | None = None,
    section: str | None = None,
) -> list[Row]:
    """The rows under the first line that names every `required` column.

    Column names are lower-cased, with `_` for spaces and hyphens. `columns` maps a name that the
    caller uses to the one in the file. `section` is where users can set `encoding` and `sheet`, if anywhere.
    """
    renamed = {_column_name(theirs): ours for ours, theirs in (columns or {}).items()}
    wanted = [_column_name((columns or {}).get(name, name)) for name in required]
    wanted += [name for name in renamed if name not in wanted]
    suffix = path.suffix.lower()
    if suffix in workbook.OTHER_SUFFIXES:
        raise InputError(f"{path}: this kind of workbook cannot be read. Save it as .xlsx or as CSV.")
    records: Iterable[workbook.Record]
    if suffix in workbook.SUFFIXES:
        header = _header_of_sheet(path, sheet, wanted, section)
        records = workbook.read_sheets(path, header.form)[header.form]
        place = _row_of(path, header.form)
        overflow_fix = "Give each column a heading."
    elif sheet is not None:
        raise InputError(f"{path}: only an .xlsx workbook has sheets. Remove `{section}.sheet`.")
    else:
        text = read_text(path, encoding, section and f"{section}.encoding")
        check_line_count(text, path)
        header = _header_of_text(path, text, wanted)
        records = _records(path, text, header.form, header.line, strict=True)
        place = f"{path}, line"
        overflow_fix = f"Put double quotes around any cell that holds {header.form!r}."

    written = [_column_name(cell) for cell in header.cells]
    for name in wanted:
        if name not in written:
            raise InputError(f"{place} {header.line}: {_lacking(name, header.cells, section, renamed)}")
    # A column with no heading, or with a name that is mapped elsewhere, goes by a number that nobody reads.
    names = [
        renamed.get(name, name if name and name not in renamed.values() else f"column {number}")
        for number, name in enumerate(written, 1)
    ]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{place} {header.line}: two columns are called '{name}'. Rename one.")

    headings = {name: heading or name for name, heading in zip(names, header.cells, strict=True)}
    table = []
    for line, cells in records:
        if line <= header.line or not any(cells) or _repeats(written, cells):
            continue
        if any(cells[len(written) :]):
            raise InputError(
                f"{place} {line}: {len(cells)} cells under {len(written)} columns. {overflow_fix}"
            )
        named = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
        if any(isinstance(cell, workbook.UnworkedFormula) for cell in named.values()):
            raise InputError(f"{place} {line}: a formula has no value yet. Open the workbook, and save it.")
        table.append(Row(f"{place} {line}", named, headings))
    return table


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().casefold())


def _lacking(name: str, header: list[str], section: str | None, renamed: Mapping[str, str]) -> str:
    headings = {_column_name(cell): cell for cell in header if cell}
    listed = ", ".join(islice(headings.values(), _MOST_NAMED)) + ", ..." * (len(headings) > _MOST_NAMED)
    nearest = [headings[each] for each in get_close_matches(name, headings, n=1)]
    guess = f" Did you mean '{nearest[0]}'?" if nearest else ""
    fix = "Rename one, or add it."
    if section:
        example = f"{{{renamed.get(name, name)}: {nearest[0] if nearest else 'ITS HEADING'}}}"
        fix = f"Say which it is in `{section}.columns`, as in {example}."
    return f"the header needs a column '{name}', and has {listed}.{guess} {fix}"


def _repeats(header: list[str], cells: list[str]) -> bool:
    """Files that were joined together repeat their header."""
    return len(header) > 1 and all(_column_name(a) == b for a, b in zip(cells, header, strict=False))


def _row_of(path: Path, sheet: str) -> str:
    return f"{path}, sheet '{sheet}', row"


def _header_of_text(path: Path, text: str, wanted: Sequence[str]) -> _Opening:
    openings = [
        _Opening(delimiter, line, cells)
        for delimiter in DELIMITERS
        for line, cells in islice(_records(path, text, delimiter, 1, strict=False), _MOST_TITLE_ROWS)
        if any(cells)
    ]
    return _likeliest(path, openings, wanted)


def _header_of_sheet(path: Path, sheet: str | None, wanted: Sequence[str], section: str | None) -> _Opening:
    sheets = workbook.read_sheets(path, sheet, _MOST_TITLE_ROWS)
    openings = [_Opening(title, *record) for title, records in sheets.items() for record in records]
    fitting = {each.form: None for each in openings if set(wanted) <= set(map(_column_name, each.cells))}
    if len(fitting) > 1:
        fix = f"Name one in `{section}.sheet`" if section else "Keep one"
        raise InputError(f"{path}: these sheets all have the columns: {', '.join(fitting)}. {fix}.")
    return _likeliest(path, openings, wanted)


def _likeliest(path: Path, openings: Sequence[_Opening], wanted: Sequence[str]) -> _Opening:
    if not openings:
        raise InputError(f"{path}: the file is empty. It needs a header with: {', '.join(wanted)}.")

    def fit(opening: _Opening) -> tuple[int, int, int]:
        names = [_column_name(cell) for cell in opening.cells]
        found = sum(name in names for name in wanted)
        return (found, -opening.line, len(names)) if found else (0, len(names), -opening.line)

    return max(openings, key=fit)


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
