"""Ctrl-C, a full disk and a folder that cannot be written leave what was there, and say what happened."""

import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import palace_gym
from palace_gym.simulation.recording import Recording
from palace_gym.simulation.simulation import Simulation

RUN = ("run", "lab", "--method", "kernel_pibt")


@contextmanager
def room_for(size):
    """No file can grow past this many bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def record(palace, tmp_path):
    assert palace(*RUN, "--steps", 200, "--out", tmp_path / "run").code == 0
    return tmp_path / "run"


@pytest.mark.parametrize(
    ("owner", "name"), [(Simulation, "propose"), (Simulation, "execute"), (Recording, "add_step")]
)
def test_ctrl_c_anywhere_in_a_step_leaves_a_sound_record(palace, tmp_path, monkeypatch, owner, name):
    original, calls = getattr(owner, name), []

    def interrupted(*arguments):
        calls.append(name)
        if len(calls) == 30:
            signal.raise_signal(signal.SIGINT)
        return original(*arguments)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores the signal
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, interrupted)
        outcome = palace(*RUN, "--out", tmp_path)
    assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    assert (outcome.code, outcome.err) == (130, f"stopped: the steps so far are recorded in {tmp_path}.\n")
    ruling = palace_gym.verify(tmp_path)
    assert (ruling.ok, ruling.status) == (True, "interrupted")
    assert ruling.metrics["steps"] in (29, 30)
    assert palace("replay", tmp_path).code == 0


@pytest.mark.parametrize(
    "command",
    [("view",), ("export", "--format", "gif"), ("export", "--format", "positions", "--out", "p.csv")],
)
def test_a_full_disk_leaves_the_earlier_file(palace, record, monkeypatch, command):
    monkeypatch.chdir(record)
    assert palace(*command, record).code == 0
    before = contents(record)
    with room_for(1_000):
        outcome = palace(*command, record)
    assert outcome.code == 2 and "cannot write it" in outcome.err
    assert contents(record) == before


def test_a_run_that_fills_the_disk_says_so_and_is_not_taken_for_whole(palace, record, tmp_path):
    with room_for(max(len(content) for content in contents(record).values()) + 1_000):
        outcome = palace(*RUN, "--steps", 1_900, "--out", tmp_path / "long")
    assert outcome.code == 2 and "cannot write it" in outcome.err
    assert "truncated" in palace("verify", tmp_path / "long").out


@pytest.mark.parametrize(
    "command",
    [
        RUN,
        ("bench", "--scenarios", "lab", "--methods", "kernel_pibt"),
        ("evolve", "corridor"),
        ("memory", "build", "note.txt", "--embedder", "lexical"),
    ],
    ids=lambda command: command[0],
)
def test_a_place_that_cannot_be_written_is_named(palace, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("note.txt").write_text("No folder can be made inside this file.")
    outcome = palace(*command, "--out", "note.txt/out")
    assert outcome.code == 2 and "note.txt/out" in outcome.err
    assert list(contents(tmp_path).values()) == [b"No folder can be made inside this file."]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_results_that_cannot_be_printed_are_an_error_and_no_traceback(record):
    command = [sys.executable, "-m", "palace_gym", "export", record, "--format", "jobs"]
    with Path("/dev/full").open("w") as full:
        child = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert child.returncode == 2
    assert child.stderr.startswith("error: No space left on device") and child.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (("export", ".", "--format", "jobs", "--out", "jobs.csv"), "jobs.csv"),
        (("export", ".", "--format", "gif", "--steps", "0:2"), "replay.gif"),
        (("check", "lab", "--picture", "floor.svg"), "floor.svg"),
    ],
)
def test_only_force_replaces_an_edited_output(palace, record, monkeypatch, command, name):
    monkeypatch.chdir(record)
    assert [palace(*command).code for _ in range(2)] == [0, 0]
    Path(name).write_bytes(b"my own")
    outcome = palace(*command)
    assert outcome.code == 2 and "--force" in outcome.err
    assert Path(name).read_bytes() == b"my own"
    assert palace(*command, "--force").code == 0
    assert Path(name).read_bytes() != b"my own"
