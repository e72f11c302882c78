import shlex
from pathlib import Path

import numpy as np
import pytest

from palace_gym.conformance.soak import play_round
from palace_gym.conformance.soak_draws import draw_trial
from palace_gym.conformance.subject import Subject, possible_faults
from palace_gym.conformance.trials import Trial
from palace_gym.methods.built_in import BUILT_IN

BROKEN = Path(__file__).with_name("broken_methods.py")


SMALL_ROUNDS = [seed for seed in range(20) if seed not in (13, 14)]  # those two have large fleets


@pytest.mark.parametrize(("seed", "method"), list(zip(SMALL_ROUNDS, BUILT_IN, strict=True)))
def test_a_short_soak(seed, method):
    played = play_round(seed, [method])
    assert played.problem is None, played.command
    assert played.jobs_completed > 0


def test_the_seed_draws_floors_and_every_fault_and_heals_them_in_time():
    trials, _, floors = zip(
        *(draw_trial(np.random.default_rng(seed), "kernel_pibt", seed) for seed in range(30)), strict=True
    )
    faults = [fault for trial in trials for fault in trial.settings["faults"]]
    assert len(set(floors)) >= 4
    on_lab = possible_faults(Subject("kernel_pibt", 0, "lab").trials[0])
    assert len({fault["id"] for fault in faults} & set(on_lab)) >= 12
    assert "BID-SPOOF" not in {fault["id"] for fault in faults}  # this method has no bids
    assert all(fault["end"] <= trials[0].settings["steps"] / 2 for fault in faults)


@pytest.mark.parametrize(
    ("fault", "floor"),
    [("MEMORY-POISON", "library"), ("FALSE-WITNESS", "equipment"), ("TOKEN-REVOKE", "lab")],
)
def test_a_fault_is_drawn_only_where_it_has_something_to_strike(fault, floor):
    assert fault in possible_faults(Trial(floor, "kernel_pibt", 0))
    assert fault not in possible_faults(Trial("warehouse", "kernel_pibt", 0))


@pytest.mark.parametrize(
    ("method", "symptom"), [("always_waits", "the run stalled"), ("enlarges_rooms", "INV-ROUTE-001")]
)
def test_a_failure_comes_with_a_command_that_repeats_it(method, symptom, palace):
    soak = palace("soak", "--plugin", BROKEN, "--methods", method, "--seed", 3, "--rounds", 3, "--json")
    failure = soak.json["failures"][-1]
    assert soak.code == 1 and symptom in failure["problem"]
    assert palace(*shlex.split(failure["command"])[1:], "--json").json["failures"] == [failure]


def test_work_is_not_demanded_where_no_majority_is_in_range_and_there_is_no_fallback():
    played = play_round(29, ["consensus_paxos_lite"])
    assert played.floor == "short-range" and "fallback=wait" in played.run_command
    assert played.jobs_completed == 0 and played.problem is None


def test_it_plays_until_it_has_enough_agent_steps(palace):
    soak = palace("soak", "--methods", "kernel_pibt", "--agent-steps", 40_000, "--json")
    assert soak.code == 0 and soak.json["agent_steps"] >= 40_000
    assert soak.json["rounds"] == soak.err.count("kernel_pibt on") > 1
    played = {key: soak.json[key] for key in ("rounds", "agent_steps")}
    assert soak.json["coverage"]["methods"] == {"kernel_pibt": played}
