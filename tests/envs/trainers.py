"""The environment under real trainers. They need PyTorch, so only `make trainers` runs this file."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import supersuit
import torch
from torchrl.envs import PettingZooWrapper, check_env_specs

import palace_gym
from palace_gym.record import codes

EXAMPLES = Path(__file__).parents[2] / "examples"
OPTIONS = [
    {"scenario": "lab"},
    {"scenario": "lab", "mask": "info", "expert": "kernel_pibt"},
    {"scenario": "warehouse", "agents": 6, "observation": "window"},
]


@pytest.mark.parametrize("options", OPTIONS)
def test_torchrl_checks_the_specs_and_rolls_out_within_the_mask(options):
    torch.manual_seed(0)
    env = PettingZooWrapper(
        palace_gym.parallel_env(max_cycles=20, **options), use_mask=True, return_state=True, seed=0
    )
    check_env_specs(env)
    rollout = env.rollout(50)
    assert rollout.shape == (20,) and rollout["next", "truncated"][-1].all()
    assert rollout["agent", "action_mask"].gather(-1, rollout["agent", "action"][..., None]).all()
    reasons = set(rollout["next", "agent", "info", "reason"].flatten().tolist())
    assert {codes.CLEAR} <= reasons <= {codes.CLEAR, codes.CAPACITY, codes.SWAP}
    assert env.rollout(50, break_when_any_done=False)["next", "done"].sum() == 2


def test_torchrl_takes_the_aec_form():
    env = PettingZooWrapper(palace_gym.env("lab", agents=3, max_cycles=5), use_mask=True, seed=0)
    check_env_specs(env)
    assert env.rollout(50).shape == (15,)


@pytest.mark.parametrize("mask", ["observation", "info"])
@pytest.mark.parametrize("processes", [0, 2])
def test_supersuit_vectorises_it_as_a_batch_would(mask, processes):
    single = supersuit.pettingzoo_env_to_vec_env_v1(palace_gym.parallel_env("lab", max_cycles=10, mask=mask))
    vector = supersuit.concat_vec_envs_v1(single, 2, num_cpus=processes, base_class="gymnasium")
    batch = palace_gym.BatchEnv("lab", copies=2, max_cycles=10)
    try:
        vector.reset(seed=7)
        batch.reset(seed=7)
        for actions in np.random.default_rng(0).integers(0, 5, (25, 2, 8)):
            seen, rewards, *_ = vector.step(actions.ravel())
            expected, expected_rewards, *_ = batch.step(actions)
            assert np.array_equal(seen if mask == "info" else seen["observation"], np.concatenate(expected))
            assert np.array_equal(rewards, expected_rewards.ravel())
    finally:
        vector.close()


def test_the_ppo_example_learns_and_its_saved_policy_repeats(tmp_path):
    def example(*arguments):
        command = [sys.executable, EXAMPLES / "ppo.py", room, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split("\n\n")[-1]

    room = tmp_path / "room.map"
    room.write_text("type octile\nheight 16\nwidth 16\nmap\n" + ("." * 16 + "\n") * 16)
    table = example("--agents", "16", "--samples", "60000", "--out", tmp_path)
    first, *_, last = csv.DictReader((tmp_path / "curve.csv").read_text().splitlines())
    assert float(last["jobs_completed"]) > 5 * float(first["jobs_completed"]) > 0
    assert example("--agents", "16", "--policy", tmp_path / "policy.zip").strip() == table.strip()


@pytest.mark.parametrize("library", ["rllib", "benchmarl"])
def test_a_few_iterations_raise_the_return(library, tmp_path):
    python = os.environ["BENCHMARL_PYTHON"] if library == "benchmarl" else sys.executable
    printed = output_of([python, EXAMPLES / f"train_{library}.py", "6"], tmp_path)
    returns = [float(value) for value in re.findall(r"iteration \d+: return (\S+)", printed)]
    assert len(returns) == 6 and returns[-1] > returns[0] + 1


def test_a_short_training_on_generated_maps_gives_a_plugin_that_does_work(tmp_path):
    output_of(
        [sys.executable, EXAMPLES / "train_on_generated_maps.py", "--samples=300000", "--out=."], tmp_path
    )
    (tmp_path / "open.yaml").write_text("palace: {generate: {kind: random, density: 0.1}}\nsteps: 128")
    command = ["run", "open.yaml", "--plugin=methods.py", "--method=learned", "--json"]
    metrics = json.loads(output_of([sys.executable, "-m", "palace_gym", *command], tmp_path))
    assert metrics["jobs_completed"] > 50  # random moves complete 1 or 2


def output_of(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout
