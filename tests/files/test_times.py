from datetime import UTC, datetime

import pytest

from palace_gym.errors import InputError
from palace_gym.files.times import TimeStyle, read_times
from palace_gym.files.zones import in_utc


def parse_times(texts, places):
    return [in_utc(moment, None, "") for moment in read_times(texts, places, TimeStyle())]


def parse_time(text, place):
    return parse_times([text], [place])[0]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-04T14:30:00Z",
        " 2024-03-04 14:30 ",
        "2024-03-04T16:30+02:00",
        "2024-03-04 16:30 UTC+2",
        "2024/03/04 14:30",
        "04.03.2024 14:30",
        "4 March 2024, 2:30 pm",
        "Mon, 04 Mar 2024 14:30:00 GMT",
        "202403041430",
        "20240304143000",
        "20240304T143000Z",
        "2024-03-04 15:30 CET",
        "2024-03-04 9:30 AM EST",
        "2024-3-4T14:30:00.000 +0000",
        "04-Mar-24 14:30",
        "Monday, March 4th, 2024 at 2:30 p.m.",
        "Mon Mar  4 14:30:00 UTC 2024",
        "1709562600",
        "1709562600000",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_time(text, "here") == datetime(2024, 3, 4, 14, 30, tzinfo=UTC)


def test_one_clear_date_settles_its_column():
    assert parse_times(["03/04/2024", "25/04/2024"], "ab")[0].month == 4
    assert parse_times(["03/04/2024", "04/25/2024"], "ab")[0].month == 3
    with pytest.raises(InputError, match=r"b: .* day first"):
        parse_times(["25/04/2024", "04/25/2024"], "ab")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2024", "ambiguous"),
        ("March 2024", "lacks a day"),
        ("14:30", "lacks a day"),
        ("45355.6", "not a date"),
        ("2024-02-30", "not a date"),
        ("2024-03-04 14:30 XYZT", "time zone 'XYZT'"),
        ("2024-03-04 14:30 CST", "several meanings"),
        ("2024-03-04 14.30", "not a date"),
        ("26-03-02 08:00", "ambiguous"),
        ("14/03/26", "ambiguous"),
        ("2026030208", "not a date"),
        ("260302080000", "not a date"),
        ("", "not a date"),
    ],
)
def test_doubtful_times_are_refused(text, cause):
    with pytest.raises(InputError, match=f"log.csv, line 3: .*{cause}"):
        parse_time(text, "log.csv, line 3")
