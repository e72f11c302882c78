import itertools

import numpy as np
import pytest

import palace_gym
from palace_gym import InputError, Scenario
from palace_gym.scenario.generators.kinds import KINDS

GRIDS = [kind for kind in KINDS if kind != "wings"]
EXTREMES = {
    "random": [{"density": 0}, {"density": 0.4}],
    "maze": [{"loops": 0}, {"corridor": 2, "loops": 1}, {"corridor": 99}],
    "rooms": [{"room": 2, "loops": 0}, {"room": 4, "door": 9}, {"room": 99}],
    "warehouse": [{"shelf": 2, "aisle": 1}, {"shelf": 99, "aisle": 99}],
    "building": [{"room": 3, "corridor": 1}, {"room": 99, "corridor": 99}],
}


def generated(kind, seed="episode", count=None, **keys):
    return Scenario(palace={"generate": {"kind": kind, "seed": seed, **keys}}, agents={"count": count})


@pytest.mark.parametrize("kind", GRIDS)
def test_every_cell_can_be_reached_at_any_size(kind):
    sizes = [(8, 8), (9, 30), (32, 32), (41, 12)]
    for seed, (keys, (width, height)) in enumerate(itertools.product([{}, *EXTREMES[kind]], sizes)):
        palace = generated(kind, seed, width=width, height=height, **keys).palace
        assert palace.cells.shape == (height, width)
        assert not palace.floor.region.any(), "\n".join(palace.drawing.grid)


def test_a_maze_without_loops_is_a_tree():
    def cycles(loops):
        floor = generated("maze", 1, width=21, height=21, loops=loops).palace.floor
        return len(floor.head) // 2 - len(floor.capacity) + 1

    assert cycles(0) == 0 < cycles(0.3) < cycles(1) == 100


def test_density_is_the_share_of_obstacles():
    cells = generated("random", 0, width=100, height=100, density=0.1).palace.cells
    assert np.mean(cells < 0) == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("kind", KINDS)
def test_each_episode_has_the_floor_of_its_seed_and_the_same_team(kind):
    scenario = generated(kind)
    drawn = [scenario.for_seed(seed) for seed in range(4)]
    assert len({str(each.palace.to_dict()) for each in drawn}) == 4
    assert drawn[3].palace.to_dict() == generated(kind, 3).palace.to_dict()
    assert {each.agents for each in drawn} == {scenario.agents}
    assert all(len(each.palace) <= scenario.episode_layout.most_nodes for each in drawn)
    assert all(each.palace.floor.ports <= each.rules.floor.ports for each in drawn)


def test_a_run_and_a_resolved_copy_draw_the_floor_by_the_runs_seed():
    def decisions(scenario):
        return palace_gym.run(scenario, "kernel_pibt", seed=5, steps=20).metrics["decision_hash"]

    scenario = generated("rooms", count=8)
    expected = decisions(generated("rooms", 5, count=8))
    assert decisions(scenario) == decisions(Scenario(**scenario.to_dict())) == expected
    assert decisions(generated("rooms", 0, count=8)) != expected


def test_a_team_that_does_not_fit_one_floor_is_told_its_seed():
    keys = {"width": 8, "height": 8, "density": 0.4}
    sizes = [len(generated("random", seed, **keys).palace) for seed in range(20)]
    seed = int(np.argmin(sizes))
    with pytest.raises(InputError, match=f"on the floor of seed {seed}, .*do not fit"):
        generated("random", count=sizes[0], **keys).for_seed(seed)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "mace"}, "Did you mean 'maze'"),
        ({"kind": "maze", "wings": 2}, "generate.wings: unknown key"),
        ({"seed": "episodes"}, "generate.seed: .*or `episode`"),
        ({"kind": "random", "width": 4000, "height": 4000}, "over the limit"),
    ],
)
def test_bad_keys_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        Scenario(palace={"generate": keys})
