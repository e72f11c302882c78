import csv
import io

import pytest

from palace_gym.errors import InputError
from palace_gym.files.cells import csv_text
from palace_gym.files.tables import read_table

CLEAN = 'id,text,due date\n007,"Tea, not coffee",soon\n2,"Two\nlines",\n'
CELLS = [{"id": "007", "text": "Tea, not coffee", "due_date": "soon"}, {"id": "2", "text": "Two\nlines"}]


def table(tmp_path, content, encoding="utf-8", **options):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode(encoding))
    return read_table(path, ["text"], **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        'sep=;\nID;Text;Due-Date\n007;Tea, not coffee;soon\n2;"Two\nlines"\n',
        'Notes, March\n\n id \tTEXT\tDue Date\t\n\t\t\n007\tTea, not coffee\tsoon\t\n2\t"Two\nlines"\n\n',
        'id, text, due date\n007, "Tea, not coffee", soon\nid,text,due date\n2, "Two\nlines"',
    ],
)
def test_saved_forms_read_like_the_clean_file(tmp_path, content, encoding):
    assert [row.cells for row in table(tmp_path, content, encoding)] == CELLS


def test_a_row_knows_the_line_it_starts_on(tmp_path):
    assert table(tmp_path, CLEAN + "3,Last,\n")[-1].place.endswith("table.csv, line 5")


def test_a_mapped_column_replaces_its_namesake(tmp_path):
    rows = table(tmp_path, "Body,text\nwanted,other\n", columns={"text": "Body"})
    assert rows[0].cells == {"text": "wanted", "column 2": "other"}


def test_a_column_with_no_heading_is_kept_so_that_a_notice_can_name_it(tmp_path):
    rows = table(tmp_path, ",text,\n0,Tea,\n")
    assert rows[0].cells == {"column 1": "0", "text": "Tea"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("id,txet\n1,a\n", "needs a column 'text'.*txet"),
        ("text,Text\na,b\n", "two columns"),
        ("id,text\n1,Tea, not coffee\n", "line 2: 3 cells under 2"),
        ('id,text\n1,"Tea\n2,Coffee\n', "line 2: a double quote is never closed"),
        ('id,text\n1,"5 tube\n2,ok\n3,"6 tube\n', "line 2: a double quote"),
        ('"Lab" notes\nid,text\n1,ok\n2,"Tea" time\n', "line 4: a double quote"),
        ("id,text\n1,a\n".encode("utf-16-le").decode(), "line 1: this is not UTF-8"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        table(tmp_path, content)


@pytest.mark.parametrize("name", ["x\r=1+2", "x\n=1+2", "x\r\n=1+2", 'x",=1+2'])
def test_a_written_cell_stays_one_cell(name):
    assert list(csv.reader(io.StringIO(csv_text([[name, 1]]), newline=""))) == [[name, "1"]]
