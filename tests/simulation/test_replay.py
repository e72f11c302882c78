"""`palace replay`, and how it and `palace verify` tell of a damaged record."""

import json
import secrets
import shutil
from unittest.mock import patch

import pytest

import palace_gym
from palace_gym.conformance import check
from palace_gym.methods.plugins import registrations
from palace_gym.record import writer
from palace_gym.record.reader import Record
from palace_gym.simulation.runs import Observer
from tests.referee.forgery import Forgery
from tests.sites import random_site

LAST_CHUNK = "steps/000000080.npz"
PLUGIN = """
from palace_gym import Kernel, Proposal, register_method

@register_method("mine")
class Mine(Kernel):
    def propose(self, view):
        proposal = super().propose(view)
        return Proposal(view.places) if view.step == {pause} else proposal
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with patch.object(writer, "_MOST_STEPS_PER_CHUNK", 40):
        overrides = {"shield.mode": "recover", "method.ageing": 5}
        faults = ["AGENT-STALL", "DOOR-CLOSE"]
        palace_gym.run(
            "lab", "kernel_centralized_edf", 4, steps=100, faults=faults, overrides=overrides, out=folder
        )
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def reseal(folder, change):
    manifest = json.loads((folder / "run.json").read_text())
    change(manifest)
    (folder / "run.json").write_text(json.dumps(manifest | {"seal": writer.seal_of(manifest)}))


def cut(path):
    path.write_bytes(path.read_bytes()[:-40])


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "steps cut short": lambda folder: cut(folder / LAST_CHUNK),
    "steps missing": lambda folder: (folder / LAST_CHUNK).unlink(),
    "a flipped bit": lambda folder: flip_a_bit(folder / "steps/000000000.npz"),
    "the start": lambda folder: flip_a_bit(folder / "start.npz"),
    "the pheromones": lambda folder: cut(folder / "pheromones.npz"),
    "the scenario": lambda folder: replace(folder / "scenario.json", '"capacity": 8', '"capacity": 9'),
    "the manifest cut short": lambda folder: cut(folder / "run.json"),
    "the seed": lambda folder: replace(folder / "run.json", '"seed": 4', '"seed": 5'),
    "steps dropped, sealed again": lambda folder: reseal(folder, lambda manifest: manifest["chunks"].pop()),
    "the hash, sealed again": lambda folder: reseal(
        folder, lambda manifest: manifest["metrics"].update(decision_hash="0")
    ),
    "a key dropped, sealed again": lambda folder: reseal(folder, lambda manifest: manifest.pop("chunks")),
    "a killed run": lambda folder: reseal(folder, lambda manifest: manifest.update(status="running")),
}


@pytest.mark.parametrize("command", ["verify", "replay"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_reported_as_such(damage, command, folder, palace):
    DAMAGE[damage](folder)
    outcome = palace(command, folder)
    assert outcome.code == 1
    assert "truncated" in outcome.out or "altered" in outcome.out


@pytest.mark.parametrize("command", ["verify", "replay"])
def test_a_folder_without_a_run_is_bad_input(command, tmp_path, palace):
    outcome = palace(command, tmp_path)
    assert outcome.code == 2 and "no run is recorded here" in outcome.err


def test_a_run_replays_exactly(folder, palace):
    assert palace("replay", folder, "--json").json == {"ok": True, "steps": 100, "difference": None}


def test_a_false_figure_and_another_version_are_told(folder, palace):
    reseal(
        folder,
        lambda manifest: (
            manifest["metrics"].update(longest_stall=-1),
            manifest["versions"].update(numpy="1.0"),
        ),
    )
    outcome = palace("replay", folder)
    assert outcome.code == 1 and "longest_stall" in outcome.out
    assert "recorded with numpy 1.0" in outcome.err


def test_it_names_the_first_step_in_which_a_changed_method_differs(tmp_path, palace):
    def command(*arguments):
        with patch.dict(registrations):
            return palace(*arguments)

    before, after, run = tmp_path / "before.py", tmp_path / "after.py", tmp_path / "run"
    before.write_text(PLUGIN.format(pause=-1))
    after.write_text(PLUGIN.format(pause=37))
    command("run", "lab", "--plugin", before, "--method", "mine", "--steps", 60, "--out", run)
    unknown = command("replay", run)
    assert unknown.code == 2 and "Add --plugin with the path of before.py" in unknown.err
    assert command("replay", run, "--plugin", before).code == 0
    changed = command("replay", run, "--plugin", after)
    assert changed.code == 1 and changed.out.startswith("step 37 differs: agent_")


class Oracle(palace_gym.Method):
    """It asks the outside world where to go, and keeps the answers."""

    def __init__(self, name="answers.json"):
        self.name, self.recorded = name, None

    def reset(self, setting):
        self.answers = []

    def propose(self, view):
        asked = [secrets.choice(view.neighbours(agent)) for agent in range(len(view.agents))]
        self.answers.append(self.recorded[view.step] if self.recorded else asked)
        return palace_gym.Proposal(self.answers[-1])

    def attachments(self):
        return {self.name: json.dumps(self.answers).encode()}

    def replay_from(self, record):
        self.recorded = json.loads(record.read(self.name))


def test_a_method_replays_from_the_files_that_it_attached(tmp_path, palace):
    with patch.dict(registrations):
        palace_gym.register_method("oracle", Oracle)
        palace_gym.run("lab", "oracle", steps=20, overrides={"method.name": "asked.json"}, out=tmp_path)
        assert palace("replay", tmp_path).code == 0


@pytest.mark.parametrize(("takes_answers_back", "status"), [(True, "pass"), (False, "fail")])
def test_for_such_a_method_determinism_means_an_exact_replay(takes_answers_back, status, monkeypatch):
    if not takes_answers_back:
        monkeypatch.setattr(Oracle, "replay_from", lambda self, record: None)
    with patch.dict(registrations):
        palace_gym.register_method("oracle", Oracle)
        (outcome,) = check("oracle", "determinism")
    assert outcome.status == status and "replays" in outcome.message


@pytest.mark.parametrize("name", ["run.json", "../answers.json"])
def test_an_attachment_replaces_nothing_and_stays_in_the_record(name, tmp_path, palace):
    with pytest.raises(palace_gym.MethodError, match="plain file name"):
        palace_gym.run("lab", Oracle(name), steps=5, out=tmp_path / "run")
    assert palace("verify", tmp_path / "run").code == 0
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_an_interrupted_run_verifies_and_replays_as_far_as_it_went(tmp_path, palace):
    class Impatient(Observer):
        def on_step(self, simulation):
            if simulation.engine.state.step == 25:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        palace_gym.run("lab", "kernel_pibt", out=tmp_path, observer=Impatient())
    assert Record(tmp_path).steps == palace("replay", tmp_path, "--json").json["steps"] == 25
    verified = palace("verify", tmp_path)
    assert verified.code == 0 and "interrupted" in verified.err


@pytest.mark.parametrize("key", ["places", "headings", "charges", "causes", "blockers"])
def test_what_a_site_adds_to_a_record_is_compared_too(key, tmp_path, palace):
    palace_gym.run(palace_gym.Scenario(**random_site(1, steps=30)), "kernel_pibt", out=tmp_path / "run")
    assert palace("replay", tmp_path / "run").code == 0
    forgery = Forgery(tmp_path / "run")
    forgery.chunk[key][7, 1] += 1
    assert palace("replay", forgery.seal(tmp_path / "edited")).out.startswith("step 7 differs: agent_1")
