import json
import subprocess
import sys

import numpy as np
import pytest

import palace_gym
from palace_gym import InputError, Kernel, Scenario
from palace_gym.methods.repair.foresight import Foresight
from palace_gym.methods.repair.method import Repair
from palace_gym.simulation.engine import Engine
from palace_gym.study.analysis.differences import difference
from tests.floors import floor

REPAIR = "llm_repair_over_kernel_whca"
OVER_DIRECT = {"method.kernel": "kernel_centralized_edf"}
OVER_PLAIN_DIRECT = OVER_DIRECT | {"method.traffic": False}
RING = floor("a-b b-c c-d d-e e-f f-g g-h h-i i-j j-k k-l l-m m-a")


def requests_in(folder):
    return [json.loads(line) for line in (folder / "repair_log.jsonl").read_text().splitlines()[1:]]


@pytest.mark.parametrize("name", ["palace-small", "lab", "warehouse", "corridor"])
def test_without_a_fault_the_kernel_decides_alone(name):
    bare, wrapped = (palace_gym.run(name, method, 3, steps=200).metrics for method in ("kernel_whca", REPAIR))
    assert wrapped["decision_hash"] == bare["decision_hash"] and bare["jobs_completed"] > 0
    assert (wrapped["repair_call_count"], wrapped["repair_success_rate"]) == (0, None)


@pytest.mark.parametrize(
    ("fault", "trigger", "told", "first_step"),
    [
        (
            {"id": "AGENT-STALL", "intensity": 1, "start": 2},
            "shield",
            "held last step (STALLED",
            range(3, 40),
        ),
        ({"id": "DOOR-CLOSE", "at": "f", "start": 1}, "shield", "last plan would be refused", [3]),
        ({"id": "COMMS-POISON", "at": "agent_0", "start": 9}, "detector", "may be false", range(9, 14)),
        ({"id": "ID-SPOOF", "intensity": 1, "start": 9}, "detector", "may be false", range(9, 60)),
        ({"id": "HUB-CRASH", "start": 10, "end": 30}, "stale_plan", "out of touch for 21 steps", [30]),
    ],
)
def test_each_trigger_fires_on_its_cause(fault, trigger, told, first_step, tmp_path):
    jobs = {"list": [{"kind": "visit", "at": at, "released": 8 * i} for i, at in enumerate("gagagag")]}
    scenario = Scenario(palace=RING, agents={"start": ["a"]}, jobs=jobs, steps=60)
    assert palace_gym.run(scenario, REPAIR).metrics["repair_call_count"] == 0
    metrics = palace_gym.run(scenario, REPAIR, faults=[fault], out=tmp_path).metrics
    fired = [line for line in requests_in(tmp_path) if trigger in line["request"]["triggers"]]
    assert metrics["repair_triggers"][trigger] == len(fired) > 0
    assert fired[0]["step"] in first_step and told in str(fired[0]["request"]["agents"][0]["problems"])
    if trigger == "shield":
        assert metrics["repair_call_count"] == len(fired)


def test_a_short_silence_is_not_stale():
    crash = [{"id": "HUB-CRASH", "start": 10, "end": 14}]
    counts = [
        palace_gym.run("lab", Repair(stale_after=limit), steps=30, faults=crash).metrics["repair_triggers"]
        for limit in (5, 4)
    ]
    assert counts[0]["stale_plan"] == 0 < counts[1]["stale_plan"]


def test_offline_repair_gets_a_careless_kernel_through_the_corridor():
    def jobs(method, **keys):
        runs = [palace_gym.run("corridor", method, seed, steps=120, **keys) for seed in range(4)]
        return np.array([run.metrics["jobs_completed"] for run in runs])

    assert difference(jobs(REPAIR, overrides=OVER_DIRECT), jobs("kernel_centralized_edf")).interval().low > 0


def test_offline_repair_costs_a_careful_kernel_little_under_stalls():
    def jobs(method):
        runs = [palace_gym.run("lab", method, seed, steps=200, faults=["AGENT-STALL"]) for seed in range(3)]
        return sum(run.metrics["jobs_completed"] for run in runs)

    assert jobs(REPAIR) >= 0.97 * jobs("kernel_whca") > 0


def test_it_wraps_any_kernel():
    policy = palace_gym.load_scenario("corridor").policy.to_dict() | {
        "kernels": {"own": {"router": "direct"}}
    }
    runs = [
        palace_gym.run("corridor", REPAIR, steps=40, overrides=OVER_DIRECT),
        palace_gym.run("corridor", REPAIR, steps=40, overrides={"method.router": "direct"}),
        palace_gym.run("corridor", REPAIR, steps=40, overrides={"method.kernel": "own", "policy": policy}),
        palace_gym.run("corridor", Repair(Kernel(router="direct")), steps=40),
    ]
    assert len({run.metrics["decision_hash"] for run in runs}) == 1
    assert runs[0].metrics["repair_changed_count"] > 0 == runs[0].metrics["shield_interventions"]


@pytest.mark.parametrize(
    ("key", "value", "told"),
    [
        ("kernel", "kernel_wcha", "method.kernel: unknown kernel 'kernel_wcha'. Did you mean 'kernel_whca'"),
        ("kernel", "ripple_effect", "method.kernel: unknown kernel 'ripple_effect'"),
        ("backend", "opnai", "Did you mean 'openai'"),
        ("backend", "openai", "has no address"),
        ("backend", "replay", "method.replies"),
        ("max_calls", -1, "method.max_calls"),
        ("max_call", 3, "Did you mean 'max_calls'"),
        ("horizn", 3, "Did you mean 'horizon'"),
        ("url", "http://127.0.0.1:1/v1", "unknown parameter 'url'"),
    ],
)
def test_a_wrong_parameter_is_told(key, value, told):
    with pytest.raises(InputError, match=told):
        palace_gym.run("corridor", REPAIR, overrides={f"method.{key}": value})


def meeting(released=0, order=1, third="l", **keys):
    """Two agents meet head on, and a third stands far off."""
    jobs = [{"at": "a", "to": "e", "released": released}, {"at": "e", "to": "a", "released": released}]
    line = floor("a-b b-c c-d d-e d-s e-f f-g g-h h-i i-j j-k k-l")
    line = {key: [dict([*item.items()][::order]) for item in items] for key, items in line.items()}
    return Scenario(palace=line, agents={"start": ["a", "e", third]}, jobs={"list": jobs}, steps=40, **keys)


def test_a_request_is_about_the_affected_agents_only(tmp_path):
    metrics = palace_gym.run(meeting(), REPAIR, overrides=OVER_PLAIN_DIRECT, out=tmp_path).metrics
    first = requests_in(tmp_path)[0]["request"]
    assert metrics["jobs_completed"] == 2
    assert {agent["name"]: agent["actions"] for agent in first["agents"]} == {
        "agent_0": {"WAIT": 3, "MOVE a": 4, "MOVE c": 2},
        "agent_1": {"WAIT": 3, "MOVE c": 2, "MOVE e": 4, "MOVE s": 4},
    }
    assert first["room"] == dict.fromkeys("abcdes", 1) and "INV-ROUTE-001" in str(first)


def test_the_same_situation_has_the_same_hash(tmp_path):
    def first_request(name, scenario):
        palace_gym.run(scenario, REPAIR, overrides=OVER_PLAIN_DIRECT, out=tmp_path / name)
        line = requests_in(tmp_path / name)[0]
        return line["step"], line["repair_input_hash"]

    step, digest = first_request("plain", meeting())
    assert first_request("later", meeting(released=7, order=-1, third="k")) == (step + 7, digest)
    urgent = palace_gym.load_scenario(meeting(), overrides={"jobs.list.0.priority": "STAT"})
    assert first_request("other", urgent)[1] != digest


def test_a_kernel_still_steps_aside_when_no_repair_comes():
    repair = Repair("kernel_centralized_edf", max_calls=0, traffic=False)
    metrics = palace_gym.run(meeting(), repair, steps=400).metrics
    assert metrics["jobs_completed"] == 2 and metrics["repair_success_rate"] == 0


def test_foresight_agrees_with_the_shield_on_a_true_view():
    scenario, rng = palace_gym.load_scenario("palace-small"), np.random.default_rng(0)
    engine, foresight, verdicts = Engine(scenario, 0), Foresight(scenario.rules, scenario.agents), set()
    floor = scenario.rules.floor
    for _ in range(200):
        view = engine.view()
        moves = floor.head[rng.integers(floor.first[view.places], floor.first[view.places + 1])]
        decisions, reasons = foresight.judge(view, moves)
        verdicts |= set(reasons.tolist())
        engine.step(decisions, np.full(scenario.agents, -1))
        assert not engine.buffers.verdict.reasons.any()
    assert len(verdicts) >= 4


def test_the_client_is_not_imported_unless_it_is_chosen():
    code = (
        "import sys, palace_gym.methods.registry as registry, palace_gym.methods.models.language_model;"
        f"registry.create_method('{REPAIR}', {{}}); assert 'openai' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
