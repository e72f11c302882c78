import copy
import json

import numpy as np
import pytest

from palace_gym import Allocator, BatchEnv, InputError, Scenario, parallel_env

ROOMS = Scenario(
    "rooms", palace={"generate": {"kind": "rooms", "seed": "episode", "width": 12, "height": 12}}
)
CASES = {
    "new floors": {"scenario": ROOMS},
    "on board": {"scenario": "lab", "allocator": "agents", "messages": 2, "faults": ["COMMS-DROP"]},
    "expert": {"scenario": "lab", "expert": "kernel_pibt", "faults": ["COMMS-POISON"]},
}


def play_at_random(env, steps):
    seen = env.reset(seed=1)[0]
    for number, name in enumerate(env.agents):
        env.action_space(name).seed(number)
    for _ in range(steps):
        seen = env.step({name: env.action_space(name).sample(seen[name]["action_mask"]) for name in seen})[0]


def manifest(folder):
    return json.loads((folder / "run.json").read_text())


@pytest.mark.parametrize("options", CASES.values(), ids=CASES)
def test_an_episode_is_a_record_that_every_command_reads(palace, tmp_path, options):
    env, unrecorded = (
        parallel_env(max_cycles=30, record=tmp_path, **options),
        parallel_env(max_cycles=30, **options),
    )
    play_at_random(env, 30)
    play_at_random(unrecorded, 30)
    (folder,) = tmp_path.iterdir()
    assert unrecorded.metrics().items() <= manifest(folder)["metrics"].items()
    for command in (["verify"], ["replay"], ["view"], ["explain", "--agent", "agent_0", "--step", "5"]):
        assert palace(command[0], str(folder), *command[1:]).code == 0, command


def test_each_episode_gets_a_new_folder_and_one_cut_short_says_so(palace, tmp_path):
    (tmp_path / "episode-000004").mkdir()
    env = parallel_env("lab", max_cycles=9, record=tmp_path)
    env.reset()  # no step is taken, so it leaves nothing
    play_at_random(env, 3)
    twin = copy.deepcopy(env)
    twin.step(dict.fromkeys(twin.agents, 0))
    twin.close()
    env.close()
    batch = BatchEnv("lab", copies=2, max_cycles=1, record=tmp_path)
    batch.reset(seed=0)
    batch.step(np.zeros((2, 8), int))
    batch.close()
    folders = sorted(tmp_path.iterdir())[1:]
    assert [folder.name[-2:] for folder in folders] == ["05", "06", "07"]
    told = [(manifest(folder)["status"], manifest(folder)["steps"]) for folder in folders]
    assert told == [("interrupted", 3), ("complete", 1), ("complete", 1)]
    assert palace("replay", str(folders[0])).code == 0


def test_what_cannot_be_recorded_or_replayed_is_named(palace, tmp_path):
    class Nobody(Allocator):
        def assign(self, view, queue):
            return [-1] * len(view.agents)

    play_at_random(parallel_env("lab", max_cycles=2, allocator=Nobody, record=tmp_path), 2)
    assert "was an object" in palace("replay", str(tmp_path / "episode-000000")).err
    with pytest.raises(InputError, match="is a file"):
        parallel_env("lab", record=tmp_path / "episode-000000" / "run.json")


@pytest.mark.parametrize("scenario", ["lab", "rounds"])  # in `rounds`, no access point is in reach
def test_recording_changes_nothing(tmp_path, scenario):
    envs = [parallel_env(scenario, max_cycles=20, record=folder) for folder in (None, tmp_path)]
    for env in envs:
        play_at_random(env, 20)
    assert envs[0].metrics() == envs[1].metrics()
