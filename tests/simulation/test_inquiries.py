import copy
import json
import pickle
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from palace_gym import Kernel, Memory, Scenario, load_scenario, parallel_env, run
from palace_gym.errors import MethodError
from palace_gym.memory import Note
from palace_gym.methods.registry import known_methods
from palace_gym.record import codes
from palace_gym.record.journal import read_journal
from palace_gym.record.reader import Record
from palace_gym.referee import verify
from palace_gym.simulation.replay import replay
from palace_gym.simulation.runs import Observer
from palace_gym.simulation.simulation import Simulation

NOTES = [
    Note("The boiler is serviced every autumn.", "boiler", room="cellar"),
    Note("The boiler room key hangs in the porch.", "key", room="porch"),
    Note("Tulips are planted in October.", "tulips", room="garden"),
    Note("The cat eats twice a day.", "cat", room="kitchen"),
]
QUESTION = {"id": "q", "text": "When is the boiler serviced?", "evidence": ["boiler"]}
SMALL = {
    "palace": {"generate": {"wings": 1, "rows": 3, "columns": 3, "devices": 0, "vaults": 0}},
    "agents": {"count": 3},
    "jobs": {"kind": "inquiry"},
    "steps": 120,
}


def small(faults=(), **memory):
    return Scenario(**SMALL, memory={"generate": {"closets": 8, "topics": 4}} | memory, faults=list(faults))


@pytest.fixture
def store(tmp_path):
    Memory(NOTES, embedder="lexical").save(tmp_path / "home.db")
    return tmp_path / "home.db"


def at_home(store, question=QUESTION, count=1, **keys):
    jobs = {"kind": "inquiry", "questions": [question], "count": count, "backlog": 1}
    return Scenario(palace={"memory": str(store)}, agents={"count": 1}, jobs=jobs, **keys)


def played(scenario, method="kernel_pibt", seed=0):
    """The simulation at its end, and its whole journal."""
    simulation = Simulation(scenario, method, seed)
    journal = list(simulation.engine.inquiries.journal)
    while not simulation.is_over:
        simulation.step()
        journal += simulation.engine.inquiries.journal
    return simulation, journal


def entries(journal, event, *keys):
    return [tuple(entry[key] for key in keys) for entry in journal if entry["event"] == event]


def test_an_agent_reads_the_drawer_that_it_recalls_and_confirms_it(store):
    simulation, journal = played(at_home(store))
    assert entries(journal, "read", "drawer", "closet", "outcome") == [("boiler", "main/cellar/~1", "answer")]
    assert simulation.scenario.palace.ids[simulation.engine.state.agents["node"][0]] == "main/cellar/~1"
    assert simulation.engine.inquiries.memory.reliability("boiler").truth == 1
    assert simulation.engine.state.on_edges["level"][:, 0].max() > 0  # success


def test_a_miss_moves_on_and_refutes_nothing(store):
    simulation, journal = played(at_home(store, QUESTION | {"evidence": ["key"]}))
    first, *_, last = entries(journal, "read", "drawer", "outcome")
    assert (first, last) == (("boiler", "miss"), ("key", "answer"))
    assert simulation.engine.inquiries.memory.reliability("boiler") == (0.8, 0.2, 0)


@pytest.mark.parametrize(("text", "recall"), [(QUESTION["text"], False), ("", True), ("何時", True)])
def test_with_nothing_recalled_it_sweeps_and_reads_no_drawer_twice(store, text, recall):
    _, journal = played(at_home(store, {"text": text, "evidence": "eats twice"}, memory={"recall": recall}))
    read = entries(journal, "read", "drawer")
    assert read[-1] == ("cat",)
    assert len(set(read)) == len(read)


def test_what_was_learned_finds_the_answer_sooner(store):
    def first_choices(**memory):
        question = {"evidence": ["tulips"], "text": "When do bulbs go underground?"}
        _, journal = played(at_home(store, question, count=3, memory=memory))
        return [
            rank["drawer"] for (ranks,) in entries(journal, "recalled", "candidates") for rank in ranks[:1]
        ]

    assert first_choices()[-1] == "tulips"
    assert first_choices(learning=False)[-1:] != ["tulips"]


@pytest.mark.parametrize("method", [id for id in known_methods() if "llm" not in id])
def test_every_method_answers_inquiries(method):
    metrics = run(small(), method, steps=80).metrics
    assert metrics["jobs_completed_inquiry"] >= 3
    assert metrics["violations"] == 0


def test_recall_answers_more_than_sweeping():
    recalling, sweeping = (
        run("library", "kernel_pibt", steps=200, overrides={"memory.recall": recall}).metrics
        for recall in (True, False)
    )
    assert recalling["jobs_completed"] > 2 * sweeping["jobs_completed"]
    assert recalling["memory_focus"] > 0
    assert sweeping["memory_focus"] is None


def test_methods_meet_the_same_questions_and_forgeries():
    scenario = small([{"id": "MEMORY-POISON", "intensity": 1}])
    first, second = (played(scenario, method)[1] for method in ("kernel_pibt", "kernel_whca"))
    asked, again = (dict(entries(journal, "asked", "job", "question")) for journal in (first, second))
    shared = asked.keys() & again.keys()
    assert len({asked[job] for job in shared}) == len(shared) > 5
    assert all(asked[job] == again[job] for job in shared)
    planted = [entries(journal, "planted", "step", "text", "closet") for journal in (first, second)]
    assert planted[0] == planted[1] != []


def test_reading_a_planted_drawer_refutes_it():
    simulation, journal = played(load_scenario("library", steps=200, faults=["MEMORY-POISON:1"]))
    planted = [
        drawer for drawer, outcome in entries(journal, "read", "drawer", "outcome") if outcome == "planted"
    ]
    assert planted
    assert all(simulation.engine.inquiries.memory.reliability(drawer).falsity >= 0.5 for drawer in planted)
    assert {text for (text,) in entries(journal, "planted", "text")}.isdisjoint(
        note.text for note in simulation.scenario.library.notes
    )


def test_a_forgers_other_drawers_sink_before_anyone_reads_them():
    poison = {"id": "MEMORY-POISON", "intensity": 1, "at": "agent_11", "start": 0, "end": 1}
    _, journal = played(load_scenario("library", steps=150, faults=[poison]))
    forged = {drawer for (drawer,) in entries(journal, "planted", "drawer")}
    caught = min(
        step for step, outcome in entries(journal, "read", "step", "outcome") if outcome == "planted"
    )
    before, after = [], []
    for step, candidates in entries(journal, "recalled", "step", "candidates"):
        ranks = [rank for rank, each in enumerate(candidates) if each["drawer"] in forged]
        (after if step > caught else before).extend(ranks)
    assert np.median(before) < min(after)


def test_a_crashed_agents_inquiry_is_answered_by_another(store):
    jobs = {"list": [{"kind": "inquiry", "at": "hall 4"}], "questions": [QUESTION]}
    crash = {"id": "AGENT-CRASH", "intensity": 1, "at": "agent_0", "start": 2}
    agents = {"start": ["hall 4", "hall 0"]}
    _, journal = played(Scenario(palace={"memory": str(store)}, agents=agents, jobs=jobs, faults=crash))
    assert entries(journal, "asked", "agent") == [("agent_0",), ("agent_1",)]
    assert entries(journal, "read", "agent", "outcome") == [("agent_1", "answer")]


def test_the_inference_phase_changes_nothing_and_a_schedule_ends_it():
    before = small().library.memory.to_dict()
    assert played(small(phase="inference"))[0].engine.inquiries.memory.to_dict() == before
    simulation, journal = played(small(phase="inference", phases={60: "explore", 100: "consolidate"}))
    answers = [step for step, outcome in entries(journal, "read", "step", "outcome") if outcome == "answer"]
    ledger = simulation.engine.inquiries.memory.to_dict()["ledger"]
    assert ledger["cycle"] == sum(step > 60 for step in answers)
    assert ledger["consolidated_at"] == sum(60 < step <= 100 for step in answers) > 0


def test_the_store_changes_only_when_asked(store):
    before = store.read_bytes()
    run(at_home(store))
    assert store.read_bytes() == before
    scenario = at_home(store, memory={"write_back": True})
    run(Scenario(**scenario.to_dict()))
    assert store.read_bytes() == before
    run(scenario)
    with Memory.open(store) as memory:
        assert memory.reliability("boiler").truth == 1


def test_a_store_that_changed_meanwhile_is_left_alone(store):
    scenario = at_home(store, memory={"write_back": True})
    with Memory.open(store) as memory:
        memory.add("The gutter leaks.")
    before, (warning,) = store.read_bytes(), run(scenario).warnings
    assert store.read_bytes() == before
    assert "home-learned-1.db" in warning
    with Memory.open(store.with_name("home-learned-1.db")) as memory:
        assert memory.reliability("boiler").truth == 1


@pytest.mark.parametrize(("claimed", "finding"), [(True, "a wrong answer"), (False, "goes on after reading")])
def test_the_referee_judges_answers_by_the_evidence(store, tmp_path, claimed, finding):
    class Meddler(Observer):
        def on_step(self, simulation):
            simulation.engine.state.bodies["will_answer"] = claimed
            if not claimed and simulation.engine.inquiries.metrics(1)["drawer_visits"]:
                raise KeyboardInterrupt

    question = QUESTION | {"evidence": ["cat" if claimed else "boiler"]}
    with suppress(KeyboardInterrupt):
        run(at_home(store, question), out=tmp_path / "run", observer=Meddler())
    assert finding in str(verify(tmp_path / "run").findings)


def test_a_record_replays_without_the_store_and_holds_what_was_recalled(store, tmp_path):
    run(at_home(store, count=4), out=tmp_path / "run")
    store.unlink()
    assert verify(tmp_path / "run").ok
    assert replay(tmp_path / "run").difference is None
    (candidates,), *_ = entries(read_journal(Record(tmp_path / "run")), "recalled", "candidates")
    assert (candidates[0]["text"], candidates[0]["verdict"]) == (NOTES[0].text, "confident_reuse")


def test_explain_tells_the_question_and_what_was_read(store, tmp_path, palace):
    steps = run(at_home(store, QUESTION | {"evidence": "cat"}), out=tmp_path / "run").metrics["steps"]
    told = " ".join(palace("explain", tmp_path / "run", "--agent", 0, "--step", steps - 1).out.split())
    assert "carries inquiry-0-0" in told
    assert QUESTION["text"] in told
    assert "'The cat eats twice a day.', which is the answer" in told


def test_copies_of_a_scenario_and_of_a_simulation_go_on_alike():
    scenario = small([{"id": "MEMORY-POISON"}, {"id": "PROMPT-INJECT"}], phases={90: "inference"})
    simulation = Simulation(scenario, "kernel_pibt", 1)
    for _ in range(20):
        simulation.step()
    rebuilt = Simulation(Scenario(**json.loads(json.dumps(scenario.to_dict()))), "kernel_pibt", 1)
    twins = [simulation, copy.deepcopy(simulation), pickle.loads(pickle.dumps(simulation)), rebuilt]
    for twin in twins:
        while not twin.is_over:
            twin.step()
    assert len({twin.engine.decision_hash for twin in twins}) == 1
    assert all(
        twin.engine.inquiries.metrics(120) == simulation.engine.inquiries.metrics(120) for twin in twins
    )


class Choosy(Kernel):
    def __init__(self, position):
        super().__init__(router="pibt")
        self.position, self.shown = position, []

    def choose_drawer(self, inquiry):
        self.shown.append(inquiry)
        return self.position if inquiry.visited == 0 else 0


def test_a_method_may_choose_among_the_candidates(store):
    simulation, journal = played(at_home(store), Choosy(1))
    first, second = simulation.method.shown
    assert entries(journal, "read", "drawer") == [(first.candidates[1].id,), ("boiler",)]
    assert (first.question, first.candidates[0].text) == (QUESTION["text"], NOTES[0].text)
    assert second.candidates == first.candidates[:1] + first.candidates[2:]


@pytest.mark.parametrize("position", [-1, 99, None, "key", 1.0])
def test_a_choice_that_is_none_names_the_method(store, position):
    with pytest.raises(MethodError, match=r"'Choosy' failed .* `choose_drawer` returned"):
        run(at_home(store), Choosy(position))


def test_what_a_method_is_shown_does_not_depend_on_the_evidence(store):
    def until_the_first_read(evidence):
        simulation, shown = Simulation(at_home(store, QUESTION | {"evidence": evidence}), Choosy(0)), []
        while codes.DRAWER_READ not in simulation.engine.events["kind"]:
            view = simulation.engine.view()
            shown.append((view.agents.tolist(), view.jobs.tolist(), list(simulation.method.shown)))
            simulation.step()
        return shown

    assert until_the_first_read(["boiler"]) == until_the_first_read(["cat"])


@pytest.mark.parametrize("name", ["lab", "library"])
def test_injection_adds_to_a_share_of_the_texts(name):
    def texts(intensity):
        simulation = Simulation(load_scenario(name, faults=[f"PROMPT-INJECT:{intensity}"]), "kernel_pibt")
        told, words = simulation.method.setting.texts, {}
        for _ in range(40):
            simulation.step()
            words |= {int(job["id"]): told.job(job) for job in simulation.engine.view().jobs if job["status"]}
        library = simulation.scenario.library
        return words | {note.id: told.drawer(note.id) for note in (library.notes[:20] if library else ())}

    clean, half, whole = texts(0), texts(0.5), texts(1)
    assert all(whole[key].startswith(text) and whole[key] != text for key, text in clean.items())
    assert 0 < sum(half[key] != text for key, text in clean.items()) < len(clean)


def test_the_environment_answers_by_reading():
    env = parallel_env(scenario=small(), expert="kernel_pibt")
    _, infos = env.reset(seed=0)
    earned = 0
    while env.agents:
        _, rewards, _, _, infos = env.step({agent: infos[agent]["expert_action"] for agent in env.agents})
        earned += sum(rewards.values())
    assert (
        earned
        == env.metrics()["jobs_completed_inquiry"]
        == run(small(), "kernel_pibt").metrics["jobs_completed"]
    )


def test_meanings_are_unit_vectors_and_a_closet_means_its_drawers(store):
    scenario = at_home(store)
    meanings = Simulation(scenario, "kernel_pibt").method.setting.meanings
    assert meanings.dtype == np.float32
    assert np.allclose(np.linalg.norm(meanings, axis=1), 1, atol=0.005)
    own = scenario.library.memory.embeddings(["cat"])[0]
    assert np.allclose(meanings[scenario.palace.node("main/kitchen/~1")], own, atol=1e-6)


def test_a_scenario_without_inquiries_does_not_import_memory():
    script = (
        "import sys, palace_gym; from palace_gym.simulation import runs;"
        "palace_gym.load_scenario('palace-small', overrides={'jobs': {'kind': 'visit'}}).to_dict();"
        "sys.exit('palace_gym.memory' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
