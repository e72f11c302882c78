"""The same seed gives the same decisions."""

import json
import os
import shlex
import subprocess
import sys
import tempfile

from palace_gym.conformance.subject import Subject
from palace_gym.conformance.trials import BreachError, Trial
from palace_gym.errors import MethodError
from palace_gym.methods.registry import is_known_everywhere, known_methods
from palace_gym.simulation.replay import replay
from palace_gym.simulation.runs import run

_EARLIER_RUN = 60  # steps


def determinism(subject: Subject) -> str:
    for trial in (subject.trials[0], subject.faulty_trials[-1]):
        first, reused = trial.run().metrics["decision_hash"], _hash_after_reset(subject, trial)
        if reused != first and hasattr(subject.build(trial), "replay_from"):
            return _replays(trial)
        if reused != first:  # find out whether the reset is to blame
            _compare(trial, first, trial.run().metrics["decision_hash"], "in a second run")
            _compare(trial, first, reused, "when the method is reset after another run")
    if subject.method in known_methods() and not is_known_everywhere(subject.method):
        return "the same hash after a reset; give its plug-in file to try a new process too"
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    elsewhere = _hash_elsewhere(trial, hash_seed)
    _compare(trial, first, elsewhere, f"in a new process with PYTHONHASHSEED={hash_seed}")
    return "the same hash after a reset, and in a new process"


def _replays(trial: Trial) -> str:
    """A method that asks the outside world cannot repeat itself, so it has to replay from its record."""
    with tempfile.TemporaryDirectory(prefix="palace-") as folder:
        trial.run(out=folder)
        try:
            difference = replay(folder).difference
        except MethodError as error:
            difference = str(error)
    if difference:
        raise BreachError(f"it neither repeats itself nor replays from its record: {difference}", trial)
    return "it does not repeat itself, but replays exactly from its record"


def _compare(trial: Trial, first: str, second: str, when: str) -> None:
    if first != second:
        raise BreachError(
            f"the decision hash is {first[:12]}, but {second[:12]} {when}. Draw only from `setting.rng`, "
            "clear all state in `reset`, and loop over no set of strings",
            trial,
        )


def _hash_after_reset(subject: Subject, trial: Trial) -> str:
    method, scenario = subject.build(trial), trial.changed({"method": {}}).scenario
    try:
        run(scenario, method, trial.seed + 1, steps=_EARLIER_RUN)
        return str(run(scenario, method, trial.seed).metrics["decision_hash"])
    except MethodError as error:
        raise BreachError(f"when it is used for a second run, {error}", trial) from error


def _hash_elsewhere(trial: Trial, hash_seed: str) -> str:
    child = subprocess.run(
        [sys.executable, "-m", "palace_gym", *shlex.split(trial.command)[1:], "--json"],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if child.returncode:
        last_line = child.stderr.strip().rpartition("\n")[2]
        raise BreachError(f"in a new process it ends with code {child.returncode}: {last_line}", trial)
    return str(json.loads(child.stdout.splitlines()[-1])["decision_hash"])
