"""A program written against a release keeps working."""

import pytest

from tests.promises.interface import offered, promised, still_works


def test_every_promised_call_still_works():
    now = offered()
    broken = [name for name, old in promised().items() if name not in now or not still_works(old, now[name])]
    assert broken == []


def test_all_that_is_public_is_promised():
    assert offered() == promised(), "run python tests/promises/interface.py"


@pytest.mark.parametrize(
    ("now", "works"),
    [
        ("a b= c= * d= e=", True),
        ("a= b= d=", True),
        ("b= a * d=", False),
        ("a b * d=", False),
        ("a b=", False),
        ("a b= * d= e", False),
        ("a * b= d=", False),
    ],
)
def test_what_counts_as_a_break(now, works):
    assert still_works(["a", "b=", "*", "d="], now.split()) == works
