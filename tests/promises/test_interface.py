"""A program written against a release keeps working."""

import pytest

from tests.promises.interface import lost, offered, promised, still_works


def test_every_promised_call_still_works():
    assert lost(promised(), offered()) == []


def test_a_lost_name_or_flag_is_noticed_and_a_new_one_is_not():
    now = offered() | {"palace_gym.novelty": []}
    del now["palace_gym.View.neighbours"]
    now["palace run"].remove("--seed=")
    now["palace bench"].append("--novelty=")
    assert lost(promised(), now) == ["palace run", "palace_gym.View.neighbours"]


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
