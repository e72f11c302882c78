"""The sheets of an Excel workbook, as rows of text."""

import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError, unknown
from palace_gym.files.limits import MAX_FILE_BYTES
from palace_gym.files.times import DateCell

SUFFIXES = (".xlsx", ".xlsm")
OTHER_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")

_MOST_ROWS = 1_048_576  # Excel's own limit

Record = tuple[int, list[str]]  # a row's number, and its cells


class UnworkedFormula(str):
    """A formula that a program wrote, and that no spreadsheet has worked out since."""


def read_sheets(path: Path, sheet: str | None, most_rows: int = _MOST_ROWS) -> dict[str, list[Record]]:
    """The rows that hold something, of that sheet or else of all visible ones."""
    from openpyxl import load_workbook

    with _read_errors(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise InputError(
                    f"{path}: unpacked, it is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it."
                )
        with (
            closing(load_workbook(path, read_only=True, data_only=True, keep_links=False)) as values,
            closing(load_workbook(path, read_only=True, keep_links=False)) as formulas,
        ):
            titles = [each.title for each in values.worksheets if sheet or each.sheet_state == "visible"]
            if sheet is not None and sheet not in titles:
                raise unknown("sheet", sheet, titles, str(path))
            return {
                title: list(_records(values[title], formulas[title], most_rows))
                for title in ([sheet] if sheet else titles)
            }


@contextmanager
def _read_errors(path: Path) -> Iterator[None]:
    from defusedxml import DefusedXmlException

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged part
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path.") from None
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise InputError(
                f"{path}: it uses XML entities, which can expand without limit. Save it again."
            ) from None
        raise InputError(
            f"{path}: this is no Excel workbook, or it is damaged or has a password. "
            "Open it, and save it again as .xlsx or as CSV."
        ) from None


def _records(values: Any, formulas: Any, most_rows: int) -> Iterator[Record]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs state too small a size
    rows = zip(values.iter_rows(), formulas.iter_rows(), strict=True)
    for number, (row, written) in enumerate(islice(rows, most_rows), 1):
        cells = list(map(_text, row, written))
        if any(cells):
            yield number, cells


def _text(cell: Any, written: Any) -> str:
    value = cell.value
    if value is None:
        return UnworkedFormula("=") if written.data_type == "f" and cell.data_type == "n" else ""
    if isinstance(value, date):
        return DateCell(value.isoformat())
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as Excel keeps
    return unicodedata.normalize("NFC", str(value).strip())
