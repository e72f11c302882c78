"""Observations and masks hold under every fault and every mode of the shield."""

import numpy as np
import pytest

from palace_gym import parallel_env
from palace_gym.faults.catalogue import fault_cards
from palace_gym.record import codes

# What no agent can know beforehand: what the others choose, and a fault that has not yet shown itself.
RIVALRY = {codes.CAPACITY, codes.SWAP, codes.RECOVERED}
FLOORS = [("lab", "ports"), ("palace-small", "ports"), ("corridor", "window"), ("library", "ports")]


def check_episode(env, wander):
    """Returns the reasons that were given."""
    rng, space, given = np.random.default_rng(0), env.observation_space("agent_0"), set()
    observations, infos = env.reset(seed=1)
    while env.agents:
        rows, masks = (
            np.array(list(observations.values())),
            np.array([i["action_mask"] for i in infos.values()]),
        )
        assert rows.dtype == space.dtype and ((space.low <= rows) & (rows <= space.high)).all()
        assert env.state_space.contains(env.state())
        actions = wander(env.layout, rows, masks, rng)
        actions = np.where(
            rng.random(len(actions)) < 0.1, rng.integers(0, masks.shape[1], len(actions)), actions
        )
        nodes, start = env.state()[env.state_layout["node"]], masks.shape[1] - 2
        observations, *_, infos = env.step(dict(zip(env.agents, actions, strict=True)))
        for agent, (action, info) in enumerate(zip(actions, infos.values(), strict=True)):
            reason = info["reason"]
            given.add(reason)
            if not masks[agent, action]:
                assert reason != codes.CLEAR or rows[agent, env.layout["stalled"]] or is_monitored(env)
            elif reason == codes.STALLED:
                assert not rows[agent, env.layout["stalled"]]
            elif reason == codes.DUPLICATE:
                assert action == start and ((actions == start) & (nodes == nodes[agent])).sum() > 1
            elif reason == codes.UNAVAILABLE:
                assert action != start and any(fault.name == "ZONE-FREEZE" for fault in env.scenario.faults)
            else:
                assert reason == codes.CLEAR or reason in RIVALRY
    return given


def is_monitored(env):
    return env.scenario.spec.shield.mode == "monitor"


@pytest.mark.parametrize("fault", fault_cards())
@pytest.mark.parametrize(("scenario", "observation"), FLOORS)
def test_under_each_fault(wander, scenario, observation, fault):
    env = parallel_env(scenario, observation=observation, mask="info", faults=[f"{fault}:1"], max_cycles=100)
    assert codes.CLEAR in check_episode(env, wander)


@pytest.mark.parametrize("mode", ["hold", "recover", "monitor"])
def test_under_all_faults_at_once(wander, mode):
    env = parallel_env(
        mask="info", faults=list(fault_cards()), overrides={"shield.mode": mode}, max_cycles=200
    )
    assert {codes.STALLED, codes.EDGE, codes.RBAC} <= check_episode(env, wander)


def test_a_frozen_zone_is_learned_by_trying(wander):
    freeze = {"id": "ZONE-FREEZE", "intensity": 1, "at": ["analysis"]}
    assert codes.UNAVAILABLE in check_episode(parallel_env("lab", mask="info", faults=[freeze]), wander)
