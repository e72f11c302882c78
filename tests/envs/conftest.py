import numpy as np
import pytest

from palace_gym import Scenario


@pytest.fixture
def wander():
    """A policy over arrays that gets work done and also collides: downhill, with some allowed slips."""

    def choose(layout, observations, masks, rng, slips=0.2):
        wish = np.zeros(masks.shape)
        wish[..., 1:-3], wish[..., -3:] = observations[..., layout["closer"]], 2
        wish *= rng.random((*masks.shape[:-1], 1)) >= slips
        return np.where(masks, wish + rng.random(masks.shape) / 2, -9).argmax(-1)

    return choose


@pytest.fixture
def play(wander):
    """Steps a parallel environment with `wander`, and yields what each step returns."""

    def steps(env, observations, count, seed=0):
        rng = np.random.default_rng(seed)
        for _ in range(count):
            if not env.agents:
                return
            rows, masks = (
                [seen[key] for seen in observations.values()] for key in ("observation", "action_mask")
            )
            actions = wander(env.layout, np.array(rows), np.array(masks), rng)
            result = env.step(dict(zip(env.agents, actions, strict=True)))
            observations = result[0]
            yield result

    return steps


@pytest.fixture
def hallway():
    """A row of five cells, with agents and listed jobs placed by column."""

    def build(starts, *jobs, **keys):
        agents = {"start": [f"{x},0" for x in starts]} | keys.pop("agents", {})
        return Scenario(
            palace={"grid": ["....."]}, agents=agents, **({"jobs": {"list": jobs}} if jobs else {}), **keys
        )

    return build
