import json

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palace_gym import InputError, Memory, Palace, Scenario, load_scenario
from palace_gym.memory import Location, Note
from palace_gym.scenario.inquiries.store_floor import floor_of

NOTES = [Note("The boiler is serviced every autumn.", "boiler"), Note("The cat eats twice a day.", "cat")]
GOOD = {"text": "When does the cat eat?", "evidence": "cat"}


@pytest.fixture
def files(tmp_path):
    def scenario(*questions, keys=""):
        (tmp_path / "asked.jsonl").write_text("".join(json.dumps(each) + "\n" for each in questions))
        text = "palace: {memory: home.db}\njobs: {kind: inquiry, questions: asked.jsonl}\n"
        (tmp_path / "home.yaml").write_text(text + keys)
        return tmp_path / "home.yaml"

    Memory(NOTES, embedder="lexical").save(tmp_path / "home.db")
    return scenario


def test_a_store_and_its_questions_are_a_scenario(files, palace):
    outcome = palace("run", files(GOOD), "--set", "jobs.count=3", "--set", "memory.learning=false", "--json")
    assert (outcome.json["jobs_completed_inquiry"], outcome.json["visits_per_answer"]) == (3, 1)
    assert outcome.json["memory_max_weight_change"] is None
    assert "3; 1.0 for each answer" in palace("run", files(GOOD), "--set", "jobs.count=3").out


@pytest.mark.parametrize(
    ("question", "keys", "message"),
    [
        ({"text": "Why?"}, "", r"asked\.jsonl: question '1' has no evidence"),
        ({"text": "Why?", "evidence": "dog"}, "", r"asked\.jsonl: .* 'dog' matches no memory"),
        (GOOD, "memory: {lerning: false}", "learning"),
        (GOOD, "memory: {settings: {wrods: 1}}", r"memory\.settings: .*words"),
        (GOOD, "memory: {settings: {phase: inference}}", "a key of its own"),
        (GOOD, "memory: {phases: {10: sleep}}", "sleep"),
        (GOOD, "memory: {store: other.db}", "already names the store"),
        (GOOD, "memory: {write_back: true}\nfaults: {id: MEMORY-POISON}", "would leave false drawers"),
    ],
)
def test_what_cannot_work_is_refused_at_load(files, question, keys, message):
    with pytest.raises(InputError, match=message):
        load_scenario(files(question, keys=keys))


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("lab", {"jobs": {"kind": "inquiry"}}, "inquiries need a memory"),
        ("library", {"memory": {"store": "nowhere.db"}}, "cannot open the store"),
        ("library", {"memory.write_back": True}, "no file to write back to"),
        ("library", {"jobs.to": "room"}, "an inquiry has no `to`"),
        ("palace-small", {"memory.at": "safe"}, "not all who may read can come and go"),
    ],
)
def test_a_built_in_scenario_refuses_likewise(name, overrides, message):
    with pytest.raises(InputError, match=message):
        load_scenario(name, overrides=overrides)


@pytest.mark.parametrize(
    "damage",
    [{"format": 3}, {"notes": []}, {"links": "!"}, {"nodes": 3}, {"ledger": {"x": 1}}, {"embedder": 1}],
)
def test_a_damaged_written_out_store_is_refused(files, damage):
    keys = load_scenario(files(GOOD)).to_dict()
    keys["memory"]["store"] = keys["memory"]["store"] | damage
    with pytest.raises(InputError):
        Scenario(**keys)


def test_a_listed_inquiry_asks_the_question_of_its_name_or_else_the_next(files):
    listed = [{"kind": "inquiry", "at": "hall 0", "job": name} for name in ("b", None, None)]
    path = files(GOOD | {"id": "a"}, GOOD | {"id": "b"})
    jobs = [{"list": [{"kind": "visit", "at": "hall 1"}]}, {"list": listed}]
    jobs[1]["questions"] = str(path.with_name("asked.jsonl"))
    assert load_scenario(path, overrides={"jobs": jobs}).library.agenda.of_listed == {1: 1, 2: 1, 3: 0}


def test_the_library_has_what_makes_recall_hard():
    library = load_scenario("library").library
    texts = {note.id: note.text for note in library.notes}
    assert len(set(library.closets.tolist())) == 64
    assert len({question.text for question in library.questions}) == len(library.questions) == 64 * 18
    answers = [note for note in library.notes if any(note.id in each.evidence for each in library.questions)]
    assert any(note.agent for note in answers)
    assert any("extension" in note.text for note in answers)  # which takes two hops
    assert any("spare" in text for text in texts.values())


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 6), st.integers(0, 11)), min_size=1, max_size=150)
)
def test_any_stores_floor_can_flow(addresses):
    layout = [Location(f"@wing/{w}", f"@room/{w}/{r}", f"@closet/{w}/{r}/{c}", "") for w, r, c in addresses]
    palace = Palace(floor_of(layout))
    graph = nx.Graph(zip(palace.floor.tail.tolist(), palace.floor.head.tolist(), strict=True))
    closets = palace.tags["closet"].tolist()
    assert len(closets) == len(set(addresses))
    assert all(graph.degree(closet) == 1 for closet in closets)
    assert nx.is_biconnected(graph.subgraph(palace.tags["room"].tolist()))
    assert palace.floor.capacity[palace.tags["room"]].min() >= 2
