import json
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palace_gym.errors import InputError
from palace_gym.memory import EvidenceFinder, Memory, Note, Question, read_notes, read_questions
from palace_gym.memory.arithmetic import unit_rows
from palace_gym.memory.ingest import similarity
from palace_gym.memory.text.extraction import mentions, type_of

PUMPS = """---
author: Ana
date: 2024-03-04
---
Pumps stand in the cellar.

# Priming

Open the bleed valve first.

```sh
# not a heading

prime --slow
```

Winter
======
Drain them before frost.
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes/plant").mkdir(parents=True)
    (tmp_path / "notes/plant/pumps.md").write_text(PUMPS)
    (tmp_path / "notes/keys.txt").write_text("Keys hang by the door.\n")
    return tmp_path / "notes"


def entities(text):
    return [mention.name for mention in mentions(Note(text)) if mention.confidence >= 0.7]


def test_a_folder_becomes_wings_rooms_closets_and_drawers(folder):
    (folder / "questions.jsonl").write_text('{"text": "Where are the keys?"}')
    with pytest.warns(UserWarning, match=r"questions\.jsonl"):
        memory = Memory.build(folder, embedder="lexical")
    assert [(note.wing, note.room, note.closet, note.text[:5]) for note in memory.notes()] == [
        ("notes", "keys", "", "Keys "),
        ("notes/plant", "pumps", "", "Pumps"),
        ("notes/plant", "pumps", "Priming", "Open "),
        ("notes/plant", "pumps", "Priming", "```sh"),
        ("notes/plant", "pumps", "Winter", "Drain"),
    ]
    hit = memory.recall("winter")[0]
    assert (hit.note.source, hit.note.author, hit.note.time.day) == ("notes/plant/pumps.md", "Ana", 4)
    assert [memory.stats()[name] for name in ("wings", "rooms", "closets", "drawers")] == [2, 2, 4, 5]


def test_building_again_updates_in_place(folder, tmp_path):
    first = Memory.build(folder, tmp_path / "s.db", embedder="lexical")
    valve, cellar = (first.recall(word)[0].id for word in ("valve", "cellar"))
    first.rate(valve, "confirm")
    first.remove(cellar)
    before = first.stats()
    assert Memory.build(folder, tmp_path / "s.db").stats() | first.telemetry() == before

    (folder / "keys.txt").unlink()
    (folder / "plant/pumps.md").write_text(
        PUMPS.replace("Open", "Wear gloves.\n\nOpen").replace("frost", "snow")
    )
    second = Memory.build(folder, tmp_path / "s.db")
    assert sorted(note.text[-7:] for note in second.notes()) == [" first.", "e snow.", "gloves.", "low\n```"]
    assert second.reliability(valve).truth == 1
    assert first.recall("snow")[0].text == "Drain them before snow."


def test_an_id_from_another_file_is_not_overwritten(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"id": 1, "text": f"from {name}"}))
    Memory.build(tmp_path / "a.jsonl", tmp_path / "s.db", embedder="lexical")
    with pytest.raises(InputError, match=r"b\.jsonl: the id '1' already names another memory, from a\.jsonl"):
        Memory.build(tmp_path / "b.jsonl", tmp_path / "s.db")
    assert [note.text for note in Memory.open(tmp_path / "s.db").notes()] == ["from a"]


def test_csv_and_json_lines_give_the_same_notes(tmp_path):
    (tmp_path / "a.csv").write_text("Log\n\nID;Text;Time;Subject\n7;Tea, hot;25.03.2024;Re: tea\n", "utf-16")
    (tmp_path / "a.jsonl").write_text('\n{"id": 7, "Text": "Tea, hot", "time": "2024-03-25", "room": null}\n')
    table, lines = (read_notes(tmp_path / name)[0].to_json() for name in ("a.csv", "a.jsonl"))
    assert table | {"source": "a.jsonl"} == lines
    assert lines["time"] == "2024-03-25T00:00:00+00:00"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n{"text": "b"', "line 2"),
        ('{"text": "a"}\n\n{"txt": "b"}', "line 3: it has no text"),
        ('{"text": ["a"]}', "holds a list"),
        ('{"text": "a", "time": "01/02/2024"}', "ambiguous"),
        ('{"text": "a", "id": "x"}\n{"text": "b", "id": "x"}', "'x' is used twice"),
        ('{"text": "\\ud800"}', "broken character"),
        ('{"text": "a", "palace_memory": 2}', "Upgrade"),
        ("[" * 100_000, "line 1"),
        ("", "no memories"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_by_place_and_leaves_no_store(tmp_path, content, message):
    (tmp_path / "bad.jsonl").write_text(content)
    with pytest.raises(InputError, match=f"bad.jsonl.*{message}"):
        Memory.build(tmp_path / "bad.jsonl", tmp_path / "s.db", embedder="lexical")
    assert not (tmp_path / "s.db").exists()


SAMPLES = {
    "a.md": PUMPS,
    "a.csv": 'id,text,time\n1,"Tea, hot",4 March 2024\n2,Milk for Ana,2024-03-05\n',
    "a.jsonl": '{"id": 1, "text": "Tea for Ana", "time": "2024-03-04"}\n{"text": "Milk", "evidence": [1]}\n',
}


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(list(SAMPLES)),
    st.integers(0, 90),
    st.integers(0, 9),
    st.text('",;{[:\n\0#-/9é', max_size=4),
)
@pytest.mark.filterwarnings("ignore:.*not read")
def test_a_mutated_file_gives_notes_or_our_own_error(tmp_path_factory, name, at, cut, inserted):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(SAMPLES[name][:at] + inserted + SAMPLES[name][at + cut :], "utf-8")
    for read in (read_notes, read_questions):
        try:
            assert read(path)
        except InputError as error:
            assert name in str(error)


def test_evidence_is_an_id_a_path_or_a_quotation(folder):
    notes = read_notes(folder)
    finder = EvidenceFinder(notes)
    groups = finder.drawers(Question("q", "", (notes[0].id, "plant/pumps.md", "the BLEED valve")))
    assert groups == [[notes[0].id], [note.id for note in notes[1:]], [notes[2].id]]
    with pytest.raises(InputError, match="question 'q'"):
        finder.drawers(Question("q", "", ("nowhere",)))


def test_hygiene_keeps_times_and_filler_out_of_the_entities():
    assert entities("The Meeting is Tomorrow at 10:30 with Ana 3 pm, a Call and a Discussion Today.") == [
        "Ana"
    ]
    assert entities("Remember that Мария saw #pumps in [[Lab 7]].") == ["pumps", "Lab 7", "Мария"]
    assert [mention.name for mention in mentions(Note.fact("meeting", "at", "10:30"))] == []


def test_case_and_punctuation_do_not_split_an_entity():
    notes = ["We met at Acme-Labs.", "Mail came from ACME LABS!", Note.fact("acme labs", "opens", "09:00")]
    stats = Memory(notes, embedder="lexical").stats()
    assert (stats["entities"], stats["relations"]["REFERENCES"]) == (1, 3)


@pytest.mark.parametrize(
    ("text", "kind", "subtype"),
    [
        ("Ana wants to learn Rust", "GOAL", "NONE"),
        ("The deadline is firm", "CONSTRAINT", "DEADLINE"),
        ("Ben prefers tea", "PREFERENCE", "NONE"),
        ("We decided on oak", "EVENT", "DECISION"),
        ("Oak is a hardwood", "CONCEPT", "NONE"),
    ],
)
def test_types_and_subtypes_are_inferred(text, kind, subtype):
    assert [member.name for member in type_of(Note(text))] == [kind, subtype]


def test_a_later_near_copy_is_pointed_to_but_an_agents_is_not(memory):
    text = "The night shift starts at the north gate of the old depot yard"
    memory.add(text, id="old", time=datetime(2024, 1, 1))
    memory.add(f"{text}!!", id="forged", time=datetime(2024, 3, 1), agent="agent_1")
    memory.add(f"{text} again", id="new", time=datetime(2024, 2, 1))
    assert {hit.id: hit.superseded_by for hit in memory.recall(text, k=3)} == {
        "old": "new",
        "new": None,
        "forged": None,
    }


def test_the_approximate_index_finds_most_true_neighbours(monkeypatch):
    rng = np.random.default_rng(0)
    vectors = unit_rows(np.tile(rng.normal(size=(1500, 32)), (2, 1)) + 0.3 * rng.normal(size=(3000, 32)))
    everything = np.arange(3000)
    exact = similarity.nearest(vectors, everything, everything, 1, 0.5)
    assert np.all(abs(exact[:, 0] - exact[:, 1]) == 1500)
    monkeypatch.setattr(similarity, "_MOST_EXACT_PAIRS", 0)
    rough = similarity.nearest(vectors, everything, everything, 1, 0.5)
    assert np.sum(abs(rough[:, 0] - rough[:, 1]) == 1500) > 0.95 * 3000
