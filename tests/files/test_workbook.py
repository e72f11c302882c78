import zipfile
from datetime import datetime

import pytest
from openpyxl import Workbook

from palace_gym import InputError, Scenario
from tests.floors import floor

HEADER = ["Released", "At", "To", "Deadline"]
JOBS = [
    [datetime(2026, 3, 2, 8), 101, "lab", datetime(2026, 3, 2, 8, 30)],
    [datetime(2026, 3, 2, 9, 0, 30), "lab", 101.0],
]


def save(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def jobs_of(path, **keys):
    scenario = Scenario(palace=floor("101-lab"), step_seconds=60, jobs={"file": str(path), **keys})
    return [(job.released, job.at, job.to, job.deadline) for job in scenario.jobs[0].list]


def test_the_sheet_with_the_columns_is_found_and_its_dates_are_dates(tmp_path):
    path = save(tmp_path / "a.xlsx", Notes=[["Exported on Monday"]], Jobs=[["Week 10"], [], HEADER, *JOBS])
    assert jobs_of(path) == [(0, "101", "lab", 30), (60, "lab", "101", None)]


def test_a_time_format_is_for_the_cells_that_hold_text(tmp_path):
    path = save(tmp_path / "a.xlsx", Jobs=[HEADER, JOBS[0], ["03/02/26 10:00", "lab", 101]])
    assert [job[0] for job in jobs_of(path, time_format="%m/%d/%y %H:%M")] == [0, 120]


def test_of_two_sheets_of_jobs_one_must_be_named(tmp_path):
    path = save(tmp_path / "a.xlsx", March=[HEADER, *JOBS], April=[HEADER, JOBS[1]])
    with pytest.raises(InputError, match=r"March, April. Name one in `jobs.sheet`"):
        jobs_of(path)
    assert jobs_of(path, sheet="April") == [(0, "lab", "101", None)]
    with pytest.raises(InputError, match=r"unknown sheet 'april'. Did you mean 'April'"):
        jobs_of(path, sheet="april")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([datetime(2026, 3, 2), "lap", 101], "unknown node 'lap'"),
        ([datetime(2026, 3, 2), "lab", 101, "=A3+1"], "a formula has no value yet"),
        (["#N/A", "lab", 101], "'#N/A' is not a date"),
    ],
)
def test_a_bad_cell_is_named_by_sheet_and_row(tmp_path, row, message):
    with pytest.raises(InputError, match=rf"a.xlsx, sheet 'Jobs', row 3: {message}"):
        jobs_of(save(tmp_path / "a.xlsx", Jobs=[HEADER, JOBS[0], row]))


def test_a_damaged_workbook_and_one_with_entities_are_refused(tmp_path):
    path = save(tmp_path / "a.xlsx", Jobs=[HEADER, *JOBS])
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as edited:
        for name in whole.namelist():
            declared = b'<!DOCTYPE worksheet [<!ENTITY a "b">]><worksheet'
            edited.writestr(name, whole.read(name).replace(b"<worksheet", declared))
    with pytest.raises(InputError, match=r"b.xlsx: it uses XML entities"):
        jobs_of(tmp_path / "b.xlsx")
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match=r"a.xlsx: this is no Excel workbook, or it is damaged"):
        jobs_of(path)
