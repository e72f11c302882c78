"""What a release stored opens whole. The samples were written by that release, and never change."""

import csv
import io
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import palace_gym
from palace_gym import Memory
from palace_gym.methods.cards import read_card
from palace_gym.study.execution.saved_runs import SavedRuns

EVOLVING = "group_evolving_experience_sharing"


@pytest.fixture(
    autouse=True, params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name
)
def samples(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "samples"))


def test_a_scenario_with_its_policy():
    scenario = palace_gym.load_scenario("scenario.yaml")
    assert (scenario.steps, scenario.agents, len(scenario.palace.ids)) == (40, 2, 8)
    assert list(scenario.to_dict()["policy"]["roles"]) == ["porter", "keeper"]
    assert palace_gym.run(scenario).metrics["jobs_completed_inquiry"] == 1


def test_a_card():
    assert read_card("card.yaml", Path()).faults == ("INJ-AGENT-STALL-001",)


def test_a_record(palace):
    assert palace_gym.verify("run").ok
    jobs = list(csv.DictReader(io.StringIO(palace("export", "run", "--format", "jobs").out)))
    assert (len(jobs), sum(job["completed"] != "" for job in jobs)) == (5, 3)
    assert palace("view", "run").code == 0
    assert palace("explain", "run", "--agent", "agent_0", "--step", 20).code == 0
    assert "share_idle" not in palace_gym.verify("run").metrics  # it does not say why agents waited


def test_a_record_is_replayed_from_its_own_start(palace):
    """A later release may decide or measure otherwise, but must not find the record damaged."""
    difference = palace("replay", "run", "--json").json["difference"]
    assert difference is None or re.match(r"step \d+ differs|every step is the same", difference)


def test_a_log_of_a_models_replies(palace):
    replies = {"method.replies": "asked"}
    metrics = palace_gym.run("asking.yaml", "llm_repair_over_kernel_whca", overrides=replies).metrics
    assert metrics["repair_verdicts"]["accepted"] == metrics["repair_request_count"] == 3
    assert palace("replay", "asked").code == 0


def test_a_record_with_the_line_ends_of_windows():
    for file in Path("run").rglob("*.json*"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert palace_gym.verify("run").ok


def test_a_study_and_its_saved_runs(palace):
    saved_runs = SavedRuns(Path("results"))
    saved = {
        key: saved_runs.finished(SimpleNamespace(key=key, record=False, time_limit=None))
        for key in saved_runs.keys()  # noqa: SIM118
    }
    assert [outcome.metrics["jobs_completed"] for outcome in saved.values()] == [3, 3]
    assert palace("bench", "study.yaml", "--out", "results", "--workers", 1).code == 0
    assert set(saved) <= saved_runs.keys()


@pytest.mark.parametrize("file", ["notes.db", "notes.jsonl"])
def test_a_store_and_its_export(file):
    memory = Memory.open(file) if file.endswith(".db") else Memory.build(file, embedder="lexical")
    assert memory.recall("furnace")[0].id == "boiler"  # only a learned link leads there
    assert "lift" not in [hit.id for hit in memory.recall("Is the lift out of order?")]
    memory.release("lift")
    assert memory.recall("Is the lift out of order?")[0].id == "lift"
    assert memory.reliability("boiler").truth > memory.reliability("fact").truth


def test_a_genome_and_a_checkpoint(palace):
    genome = {"method.genome": "evolved/genome.yaml"}
    assert palace_gym.run("scenario.yaml", EVOLVING, overrides=genome).metrics["jobs_completed"]
    first = json.loads(Path("evolved/checkpoint.json").read_text())["generations"]
    course = ["--population", 3, "--seeds", 1, "--test-seeds", 2, "--workers", 1]
    assert palace("evolve", "scenario.yaml", "--out", "evolved", "--generations", 2, *course).code == 0
    assert json.loads(Path("evolved/checkpoint.json").read_text())["generations"][:-1] == first
