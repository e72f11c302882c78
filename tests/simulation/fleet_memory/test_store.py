"""A run leaves its reports in a store, and the next starts from them."""

import pytest

import palace_gym
from palace_gym.errors import InputError
from palace_gym.memory import Memory, Note
from palace_gym.simulation.replay import replay
from tests.wards import fetch, wards


def watch(store, place, **memory):
    """An agent stands beside the pump for a few steps."""
    kinds = [{"name": "infusion pump", "start": f"c{place}"}, {"name": "drill", "start": f"c{place}"}]
    keys = {"store": str(store), "write_back": True} | memory
    idle = [{"kind": "visit", "at": "w0", "released": 5}]
    return palace_gym.run(
        wards(idle, (f"w{place}",), items={"kinds": kinds}, memory=keys, steps=6), "kernel_pibt"
    )


def facts(store):
    with Memory.open(store) as memory:
        return sorted((note.subject, note.relation, note.value) for note in memory.notes())


def test_recall_says_where_a_thing_was_last_seen(palace, tmp_path):
    store = tmp_path / "fleet.db"
    for place in (6, 2):
        watch(store, place)
        best = palace("memory", "recall", store, "where was the pump last seen?", "--json").json["hits"][0]
        assert (best["subject"], best["value"], best["agent"]) == ("infusion pump", f"c{place}", "agent_0")
    assert facts(store) == [("drill", "seen at", "c2"), ("infusion pump", "seen at", "c2")]


def test_a_run_starts_from_the_store_and_its_record_needs_none(tmp_path):
    store = tmp_path / "fleet.db"
    watch(store, 6)
    stored = store.read_bytes()
    kinds = [{"name": "infusion pump", "start": "c6"}]
    informed = wards([fetch()], items={"kinds": kinds}, memory={"store": str(store)})
    assert palace_gym.run(informed, "kernel_pibt", out=tmp_path / "run").metrics["search_steps"] == 0
    assert store.read_bytes() == stored
    store.unlink()
    assert replay(tmp_path / "run").difference is None


def test_a_users_notes_guide_a_run_and_outlast_it(tmp_path):
    store = tmp_path / "fleet.db"
    notes = [Note.fact("Pump", "seen_at", "c1"), Note.fact("pump", "usually at c6", "yes")]
    Memory(notes, embedder="lexical").save(store)
    guided = wards([fetch()], ("w3",), memory={"store": str(store), "write_back": True})
    before = facts(store)
    done = palace_gym.run(guided, "kernel_pibt").metrics
    assert (done["jobs_completed"], done["belief_trips_in_vain"]) == (1, 1)
    assert facts(store) == sorted([*before, ("pump", "missing from", "c6")])


def test_private_reports_stay_private(tmp_path):
    store = tmp_path / "fleet.db"
    watch(store, 6, user="ann")
    watch(store, 2)
    assert len(facts(store)) == 4
    scenario = wards([fetch(asks="drill")], items={"kinds": ["drill"]}, memory={"store": str(store)})
    assert scenario.to_dict()["items"]["resolved"]["sightings"] == {"drill": "c2"}


def test_a_store_that_cannot_be_written_loses_no_report(tmp_path):
    class Vandal(palace_gym.Observer):
        def on_step(self, simulation):
            (tmp_path / "fleet.db").write_text("no store")

    Memory(embedder="lexical").save(tmp_path / "fleet.db")
    (tmp_path / "fleet.db").chmod(0o600)
    scenario = wards([fetch()], memory={"store": str(tmp_path / "fleet.db"), "write_back": True})
    warnings = palace_gym.run(scenario, "kernel_pibt", observer=Vandal()).warnings
    assert "fleet-reports-1.db" in warnings[0]
    assert facts(tmp_path / "fleet-reports-1.db")
    assert (tmp_path / "fleet-reports-1.db").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("memory", "faults", "message"),
    [
        ({}, ["FALSE-WITNESS"], "would leave false reports"),
        ({"belief": "private"}, [], "nobody reports anything"),
        ({"store": None}, [], "no file to write back to"),
    ],
)
def test_writing_back_is_refused_where_it_would_mislead(tmp_path, memory, faults, message):
    keys = {"store": str(tmp_path / "fleet.db"), "write_back": True} | memory
    with pytest.raises(InputError, match=message):
        wards([fetch()], memory=keys, faults=[{"id": id} for id in faults])
    assert not list(tmp_path.iterdir())
