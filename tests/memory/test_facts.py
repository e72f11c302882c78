from datetime import datetime

import pytest

from palace_gym.errors import InputError
from palace_gym.memory import Memory

QUESTION = "state of the east door"


def state_by(memory, value, *agents, **details):
    return [memory.add_fact("east door", "state", value, agent=agent, **details) for agent in agents][-1]


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("A+", "A-", True),
        ("C", "C#", True),
        ("1.5", "15", True),
        ("-4", "4", True),
        ("✓", "✗", True),
        ("-4", "\u22124", False),
        ("North Lab", "north-lab", False),
    ],
)
def test_values_are_compared_exactly(memory, one, other, differ):
    for value in (one, other):
        memory.add_fact("sample", "is", value)
    assert bool(memory.contradictions()) == differ


def test_a_number_in_json_keeps_its_digits(tmp_path):
    (tmp_path / "f.jsonl").write_text('{"id": 7.0, "subject": "pump", "relation": "version", "value": 1.10}')
    (note,) = Memory.build(tmp_path / "f.jsonl", embedder="lexical").notes()
    assert (note.id, note.value) == ("7", "1.10")


def test_three_witnesses_outrank_one_and_both_are_shown(embedder):
    memory = Memory(["The east door leads to the yard."], embedder=embedder)
    lone = state_by(memory, "open", "a4")
    backed = state_by(memory, "closed", "a1", "a2", "a3")
    assert [hit.note.value for hit in memory.recall(QUESTION) if hit.note.value] == ["closed", "open"]
    assert memory.reliability(backed) == pytest.approx((2 / 3, 1 / 3, 0))
    assert memory.reliability(lone) == pytest.approx((0, 1 / 3, 2 / 3))


def test_repeating_itself_or_naming_authors_makes_an_agent_no_second_witness(memory):
    for author in ("", "Ana", "Ben"):
        name = state_by(memory, "open", "a1", author=author)
    assert memory.reliability(name) == (0, 1, 0)


def test_agents_who_write_the_same_text_confirm_it(memory):
    names = [memory.add("Aisle 4 is flooded.", agent=agent) for agent in ("a1", "a2", "a3")]
    assert memory.recall("aisle 4")[0].verdict == "confident_reuse"
    memory.quarantine(names[0])
    memory.rate(names[1], "refute")
    assert memory.reliability(names[2]) == (0, 1, 0)


def test_witnesses_of_an_earlier_day_do_not_refute_a_later_state(memory):
    state_by(memory, "closed", "a1", "a2", "a3", time=datetime(2025, 1, 1))
    assert memory.reliability(state_by(memory, "open", "a4", time=datetime(2025, 2, 1))) == (0, 1, 0)


def test_anothers_private_witnesses_change_nothing(memory):
    state_by(memory, "open", "a4")
    before = memory.recall(QUESTION, user="ben")[0].reliability
    state_by(memory, "closed", "a1", "a2", "a3", user="ana")
    assert memory.recall(QUESTION, user="ben")[0].reliability == before


def test_one_text_is_not_added_letter_by_letter():
    with pytest.raises(InputError, match="use add"):
        Memory(embedder="lexical").add_all("hello")
