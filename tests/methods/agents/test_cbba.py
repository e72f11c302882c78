"""The paper's bound is N_min × D rounds: the jobs that can be held at once, times the network's diameter."""

import numpy as np
import pytest

from palace_gym import Harness, Scenario
from palace_gym.methods.registry import known_methods
from tests.floors import floor

AGENTS, JOBS, BUNDLE = 5, 8, 2
N_MIN = min(JOBS, AGENTS * BUNDLE)
RING = floor(" ".join(f"n{i}-n{(i + 1) % 40}" for i in range(40)))


def standing(example, seed):
    """The agents do not move, so the problem stays the paper's, and a step is a round."""
    example("cbba")
    places = [f"n{i}" for i in np.random.default_rng(seed).permutation(40)]
    jobs = [{"at": at, "to": to} for at, to in zip(places[10 : 10 + JOBS], places[20:], strict=False)]
    scenario = Scenario(palace=RING, agents={"start": places[:AGENTS]}, jobs={"list": jobs}, steps=200)

    class Standing(known_methods()["cbba"]):
        def step(self, me):
            super().step(me)
            me.claim(None)

    return Harness(Standing, scenario)


def held(harness):
    return sorted(job for agent in harness.agents.values() for job in agent.path)


def is_settled(harness):
    tables = [agent.table for agent in harness.agents.values()]
    return held(harness) == list(range(JOBS)) and all(table == tables[0] for table in tables)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("diameter", [1, AGENTS - 1])
def test_it_agrees_within_the_bound(example, seed, diameter):
    harness = standing(example, seed)
    for sender in range(AGENTS):
        for to in range(AGENTS):
            if diameter > 1 and abs(sender - to) > 1:
                harness.drop(sender=sender, to=to)
    harness.step()  # the first bids, before any round of messages
    assert len(held(harness)) > len(set(held(harness)))
    harness.step(N_MIN * diameter)
    assert is_settled(harness)


@pytest.mark.parametrize("seed", range(5))
def test_it_agrees_again_after_a_partition(example, seed):
    harness = standing(example, seed)
    harness.partition([0, 1])
    harness.step(15)
    assert len(held(harness)) > len(set(held(harness)))
    harness.heal()
    harness.step(1 + N_MIN)
    assert is_settled(harness)
