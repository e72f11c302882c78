import numpy as np
import pytest

import palace_gym
from palace_gym.faults.aftermath import time_to_recover


def recovery(*stretches, backlog=100):
    """The fault lasts from step 100 to 150. Each stretch after it is its steps and its jobs a step."""
    rates = np.concatenate([np.full(*stretch) for stretch in ((100, 5), (50, 0), *stretches)])
    completed = np.cumsum([0, *rates])
    return time_to_recover(completed, np.full(len(completed), backlog), 8, 100, 150)


def test_it_is_back_when_the_former_pace_is():
    assert recovery((100, 5)) == (True, 0)
    assert recovery((30, 1), (100, 5)) == (True, 29)
    assert recovery((100, 4)) == (False, None)


def test_a_rush_does_not_hide_the_standstill_before_it():
    assert recovery((7, 0), (3, 40), (100, 5)) == (True, 7)


def test_a_fleet_that_runs_short_of_work_has_recovered():
    assert recovery((100, 1), backlog=8) == (True, 0)
    assert recovery((100, 0), backlog=0) == (True, 0)


def metrics_under(*faults):
    floor = palace_gym.Scenario(palace={"grid": ["......"] * 6}, agents={"count": 8}, steps=200)
    metrics = palace_gym.run(floor, "kernel_pibt", faults=faults).metrics
    return metrics["throughput_recovered"], metrics["time_to_recover"]


def test_stalls_pass_and_wrecks_stay():
    window = {"intensity": 1, "start": 60, "end": 100}
    is_back, steps = metrics_under({"id": "AGENT-STALL"} | window)
    assert is_back and steps < 20
    most = [f"agent_{number}" for number in range(6)]
    assert metrics_under({"id": "AGENT-CRASH", "at": most} | window) == (False, None)


@pytest.mark.parametrize("faults", [[], ["AGENT-STALL"], [{"id": "AGENT-STALL", "start": 0, "end": 50}]])
def test_it_is_undefined_without_a_before_and_an_after(faults):
    assert metrics_under(*faults) == (None, None)
