"""Every contract can fail, and says how to see it fail again."""

import shlex
from pathlib import Path

import pytest

from palace_gym import Kernel, register_method
from palace_gym.conformance import CONTRACTS, assert_conforms, check

BROKEN = Path(__file__).with_name("broken_methods.py")
BREACHES = [
    ("determinism", "unseeded", "in a second run"),
    ("determinism", "never_resets", "reset after another run"),
    ("determinism", "hashes_strings", "in a new process with PYTHONHASHSEED="),
    ("legality", "returns_floats", "failed at step 0: its plans must be whole numbers"),
    ("legality", "jumps", "where no edge leads"),
    ("legality", "edits_the_view", "it changed view.jobs in step 0"),
    ("safety", "enlarges_rooms", "the referee finds INV-ROUTE-001 at step"),
    ("clean_plans", "boasts", "the shield held agent_"),
    ("progress", "always_waits", "the run completed nothing"),
    ("progress", "never_starts_runs", "jobs are unfinished"),
    ("progress", "tires", "the run stalled: nothing was completed after step"),
    ("agent_progress", "jams", "has come no nearer to"),
    ("recovery", "gives_up", "after AGENT-STALL in steps"),
    ("locality", "peeks", "though it could sense no difference"),
    ("locality", "snoops", "with the messages that only others got"),
    ("locality", "poses_as_local", "Subclass LocalMethod"),
    ("budget", "overspends", "bids is 10, over its bound of 9"),
    ("budget", "ignores_its_cap", "bids is 10, over its bound of 5 (max_bids)"),
    ("budget", "reports_nothing", "gives no such number"),
    ("mechanisms", "vain", "switching off 'foresight' changes no decision in corridor"),
    ("mechanisms", "has_no_switch", "'foresight' cannot be switched off"),
    ("aimed_faults", "fears_nothing_real", "names BID-SPOOF, which changes no decision"),
    ("fidelity", "unfaithful", "test_plans_ahead"),
    ("fidelity", "untested", "there is no such file"),
]
IN_A_NEW_PROCESS = ("hashes_strings", "unfaithful")


def test_each_contract_has_a_method_that_breaks_it():
    assert {contract for contract, _, _ in BREACHES} == set(CONTRACTS)


@pytest.mark.parametrize(("contract", "method", "symptom"), BREACHES)
def test_a_broken_method_fails_with_a_seed_and_a_command_that_fails_again(contract, method, symptom, palace):
    (outcome,) = check(method, contract, plugin=BROKEN, seed=5)
    assert outcome.status == "fail"
    assert symptom in outcome.message
    assert f"with seed {outcome.seed}" in str(outcome) and outcome.command in str(outcome)
    if method not in IN_A_NEW_PROCESS:  # those are slow, and their command is made the same way
        again = palace(*shlex.split(outcome.command)[1:])
        assert again.code == 1 and symptom in again.out


def test_a_method_fails_only_what_it_breaks():
    outcomes = check("gives_up", "progress", "recovery", plugin=BROKEN)
    assert [outcome.status for outcome in outcomes] == ["pass", "fail"]


def test_the_run_that_showed_a_breach_can_be_repeated_alone(palace):
    (outcome,) = check("gives_up", "recovery", plugin=BROKEN)
    metrics = palace(*shlex.split(outcome.run_command)[1:], "--json").json
    assert "{jobs_unfinished} of {jobs_released} jobs are unfinished".format(**metrics) in outcome.message


def test_it_raises_in_a_users_own_test():
    with pytest.raises(
        AssertionError, match=r"always_waits fails progress with seed 0: .*\nReproduce it: palace conform"
    ):
        assert_conforms("always_waits", "progress", plugin=BROKEN)


def test_a_method_with_no_card_and_no_file_is_held_to_what_applies(tmp_path):
    register_method("mine", Kernel(router="pibt"))
    (tmp_path / "floor.yaml").write_text(f"steps: 50\n{OWN_FLOORS['lifelong']}")
    outcomes = {outcome.contract: outcome for outcome in check("mine", scenario=tmp_path / "floor.yaml")}
    assert {name for name, outcome in outcomes.items() if outcome.status == "pass"} == {
        "determinism",
        "legality",
        "safety",
        "progress",
        "recovery",
    }
    assert {outcome.status for outcome in outcomes.values()} == {"pass", "skip"}
    assert "give its plug-in file" in outcomes["determinism"].message


OWN_FLOORS = {
    "lifelong": "palace: {grid: ['....', '....', '....']}\nagents: {count: 3}",
    "one-shot": "palace: {grid: ['...', '...']}\nagents: {start: ['0,0', '2,0'], goals: ['2,0', '0,0']}",
    "listed, faulty and monitored": (
        "palace: {grid: ['...', '...']}\nagents: {count: 2}\nshield: {mode: monitor}\n"
        "faults: {id: AGENT-CRASH}\n"
        "jobs: [{list: [{at: '0,0', to: '2,1', released: 60}]}, {kind: visit, rate: 0.1, start: 120}]"
    ),
}


@pytest.mark.parametrize("floor", OWN_FLOORS)
def test_a_users_own_floor_tells_a_sound_method_from_an_idle_one(floor, tmp_path, palace):
    path = tmp_path / "my floor.yaml"
    path.write_text(f"steps: 150\n{OWN_FLOORS[floor]}")
    assert_conforms("kernel_pibt", "legality", "safety", "progress", "recovery", scenario=path)
    idle = palace(
        "conform", "always_waits", "--plugin", BROKEN, "--scenario", path, "--contract", "progress", "--json"
    )
    assert idle.code == 1
    assert str(path) in shlex.split(idle.json[0]["command"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["kernel_pibd"], "Did you mean 'kernel_pibt'?"),
        (["kernel_pibt", "--contract", "progres"], "Did you mean 'progress'?"),
        (["kernel_pibt", "--scenario", "missing.yaml"], "missing.yaml: cannot read it"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(arguments, message, palace):
    outcome = palace("conform", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
