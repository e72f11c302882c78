import copy

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import palace_gym
from palace_gym import Allocator, InputError, Scenario, parallel_env
from palace_gym.record import codes

WAIT, NORTH, EAST, SOUTH, WEST, QUEUE, START, READ = range(8)


def started(*scenario, **options):
    env = parallel_env(*scenario, **options)
    env.reset(seed=0)
    return env


def step(env, *actions):
    """Each of the results as a list by agent."""
    return [list(part.values()) for part in env.step(dict(zip(env.agents, actions, strict=True)))]


@pytest.mark.parametrize(
    "method", ["kernel_pibt", "kernel_whca", "centralized_planner", "kernel_centralized_edf"]
)
@pytest.mark.parametrize("scenario", ["lab", "corridor"])
def test_following_the_expert_is_the_methods_own_run(scenario, method):
    env = parallel_env(scenario, max_cycles=120, expert=method, faults=["AGENT-STALL"])
    env.reset(seed=1)  # an earlier episode leaves no trace
    env.step(env.expert_actions())
    _, infos = env.reset(seed=3)
    while env.agents:
        assert env.expert_actions() == {name: info["expert_action"] for name, info in infos.items()}
        *_, infos = env.step(env.expert_actions())
    run = palace_gym.run(scenario, method, seed=3, steps=120, faults=["AGENT-STALL"])
    assert env.metrics()["jobs_completed"] > 0
    assert env.metrics().items() <= run.metrics.items()


@pytest.mark.parametrize("allocator", ["greedy", "matching", "auction"])
def test_observations_are_enough_to_do_every_kind_of_job(play, allocator):
    env = parallel_env("lab", max_cycles=300, allocator=allocator)
    results = list(play(env, env.reset(seed=0)[0], 300))
    metrics = env.metrics()
    assert all(metrics[f"jobs_completed_{kind}"] > 0 for kind in ("visit", "deliver", "run"))
    assert (
        sum(info["completed"] for *_, infos in results for info in infos.values())
        == metrics["jobs_completed"]
    )
    assert metrics["violations"] == 0 < metrics["shield_interventions"]


def test_the_expert_suffers_the_networks_faults_as_in_its_own_run():
    faults = ["COMMS-DROP", "BID-SPOOF"]
    env = parallel_env("lab", max_cycles=80, expert="kernel_auction_whca", faults=faults)
    env.reset(seed=0)
    while env.agents:
        env.step(env.expert_actions())
    run = palace_gym.run("lab", "kernel_auction_whca", steps=80, faults=faults)
    assert env.metrics().items() <= run.metrics.items()


def test_no_job_is_handed_out_while_the_hub_is_down():
    def any_target(*faults):
        env = started("lab", faults=faults, overrides={"network.fallback": "wait"})
        for _ in range(20):
            observations = step(env, *[WAIT] * 8)[0]
        return any(seen["observation"][env.layout["has_target"]] for seen in observations)

    assert any_target() and not any_target({"id": "HUB-CRASH", "intensity": 1, "start": 0, "end": 50})


def test_a_scenarios_method_parameters_reach_only_an_expert():
    assert started("lab", overrides={"method.horizon": 0}).agents
    with pytest.raises(InputError, match=r"method\.horizon"):
        parallel_env("lab", overrides={"method.horizon": 0}, expert="kernel_whca")


def test_an_allocator_of_ones_own_hands_out_the_jobs(hallway):
    class LastAgent(Allocator):
        def assign(self, view, queue):
            return [-1, queue[0]]

    env = parallel_env(hallway([0, 4], {"kind": "visit", "at": "1,0"}), allocator=LastAgent)
    seen = env.reset(seed=0)[0]
    assert [each["observation"][env.layout["has_target"]] for each in seen.values()] == [0, 1]


def test_the_aec_form_is_the_same_world():
    together, in_turn = parallel_env("lab", max_cycles=25), palace_gym.env("lab", max_cycles=25)
    together.reset(seed=2)
    in_turn.reset(seed=2)
    for row in np.random.default_rng(0).integers(0, 5, (25, 8)):
        observations, rewards, *_ = together.step(dict(zip(together.agents, row, strict=True)))
        for action in row:
            in_turn.step(action)
        assert in_turn.rewards == rewards
        assert all(data_equivalence(in_turn.observe(name), seen) for name, seen in observations.items())
    assert in_turn.metrics() == together.metrics()


def test_a_masked_action_is_held_and_reported(hallway):
    env = started(hallway([0, 2, 4]))
    observations, rewards, _, _, infos = step(env, NORTH, START, WAIT)
    assert [info["reason"] for info in infos] == [codes.EDGE, codes.RBAC, codes.CLEAR]
    assert [seen["observation"][env.layout["held"]] for seen in observations] == [1, 1, 0]
    assert rewards == pytest.approx([-0.02, -0.02, 0])


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"agent_0": 1, "agent_1": 8}, "agent_1: 8 is no action. Give a whole number from 0 to 7"),
        ({"agent_0": -1, "agent_1": 0}, "agent_0: -1 is no action"),
        ({"agent_0": 1, "agent_1": 1.5}, "agent_1: 1.5 is no action"),
        ({"agent_0": None, "agent_1": 1}, "agent_0: None is no action"),
        ({"agent_0": "1", "agent_1": 1}, "agent_0: '1' is no action"),
        ({"agent_0": 2**70, "agent_1": 1}, "agent_0: .* is no action"),
        ({"agent_0": np.array([1, 2]), "agent_1": 1}, "agent_0: .* is no action"),
        ({"agent_0": 1}, "agent_1: it has no action"),
        ({"agent_0": 1, "agent_1": 1, "agent_2": 1}, "unknown agent 'agent_2'"),
        ([1, 1], "Give a dict"),
    ],
)
def test_an_action_outside_the_space_raises_and_changes_nothing(hallway, actions, message):
    env = started(hallway([0, 3]))
    before = env.state()
    with pytest.raises(InputError, match=message):
        env.step(actions)
    assert np.array_equal(env.state(), before)


def test_actions_may_be_any_kind_of_integer_in_any_order(hallway):
    env = started(hallway([0, 4]))
    env.step({"agent_1": np.array([WEST]), "agent_0": np.uint8(EAST)})
    assert env.state()[env.state_layout["occupancy"]].tolist() == [0, 1, 0, 1, 0]


def test_the_aec_form_refuses_a_bad_action_at_its_turn():
    env = palace_gym.env("lab", max_cycles=1)
    with pytest.raises(InputError, match=r"reset\(\) first"):
        env.step(0)
    env.reset(seed=0)
    with pytest.raises(InputError, match="agent_0: 99 is no action"):
        env.step(99)
    assert env.agent_selection == "agent_0"
    for _ in range(8):
        env.step(0)
    with pytest.raises(InputError, match="Step it with None"):
        env.step(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observation": "windows"}, "Did you mean 'window'"),
        ({"observation": "window"}, "a window needs a grid"),
        ({"radius": 0}, "radius: "),
        ({"max_cycles": 0}, "max_cycles: "),
        ({"mask": "infos"}, "Did you mean 'info'"),
        ({"reward": {"progres": 1}}, "reward.progres: .*Did you mean 'progress'"),
        ({"reward": {"hold": float("nan")}}, "reward.hold: "),
        ({"reward": "sparse"}, "reward: it must be a mapping"),
        ({"allocator": "greed"}, "Did you mean 'greedy'"),
        ({"expert": "kernel_pib"}, "Did you mean 'kernel_pibt'"),
        ({"expert": "kernel_pibt", "allocator": "matching"}, "an allocator or an expert"),
        ({"render_mode": "rgb"}, "render_mode: "),
    ],
)
def test_bad_options_are_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        parallel_env("lab", **options)


def test_finishing_the_work_terminates_and_running_out_of_time_truncates(hallway):
    scenario = hallway([0, 4], agents={"goals": ["1,0", "4,0"]})
    env = started(scenario, max_cycles=1)
    assert step(env, EAST, WAIT)[2:4] == [[True, True], [False, False]]
    assert env.agents == [] and env.metrics()["solved"]
    with pytest.raises(InputError, match=r"reset\(\) first"):
        env.step({"agent_0": 0, "agent_1": 0})
    env.reset()
    assert step(env, WAIT, WAIT)[2:4] == [[False, False], [True, True]]


def test_a_raised_max_cycles_keeps_the_jobs_coming(play):
    stretched, long = parallel_env("lab", max_cycles=10), parallel_env("lab", max_cycles=60)
    first = stretched.reset(seed=0)[0]
    stretched.max_cycles = 60
    expected = list(play(long, long.reset(seed=0)[0], 99))
    assert len(expected) == 60
    assert data_equivalence(list(play(stretched, first, 99)), expected)
    assert data_equivalence(list(play(stretched, stretched.reset(seed=0)[0], 99)), expected)


def test_episodes_follow_from_the_first_seed_and_without_one_differ():
    def seeds(first):
        env = parallel_env("corridor")
        return [(env.reset(seed=seed), env.episode_seed)[1] for seed in (first, None, None)]

    assert seeds(5) == seeds(5)
    assert len({*seeds(5), *seeds(6), *seeds(None), *seeds(None)}) == 12


def test_what_a_step_returns_is_the_callers_to_keep_and_change():
    env = parallel_env("lab")
    first = env.reset(seed=0)[0]["agent_0"]
    first["observation"][:] = first["action_mask"][:] = 7
    observations, *_, infos = step(env, *[1] * 8)
    assert (first["observation"] == 7).all() and (first["action_mask"] == 7).all()
    assert observations[0]["observation"].max() <= 1
    assert infos[0] is not infos[1]


def test_rewards_go_by_priority_and_shaping_pays_for_progress(hallway):
    jobs = [{"kind": "visit", "at": "2,0", "priority": "STAT"}, {"kind": "visit", "at": "3,0"}]
    env = started(hallway([1, 4], *jobs), reward={"progress": 0.25})
    assert step(env, WEST, WEST)[1] == [-0.25, 1.25]
    assert step(env, EAST, EAST)[1] == [0.25, 0]
    assert step(env, EAST, WAIT)[1] == [4.25, 0]


def test_a_shared_reward_leans_to_the_teams_mean(hallway):
    env = started(hallway([0, 4], {"kind": "visit", "at": "1,0"}), reward={"shared": 0.5})
    assert step(env, EAST, WAIT)[1] == [0.75, 0.25]


def test_a_violation_costs_under_monitor(hallway):
    env = started(hallway([0, 1], shield={"mode": "monitor"}), reward={"routine": 0})
    assert sum(step(env, EAST, WEST)[1]) == -1 == -env.metrics()["violations"]


def test_the_starter_and_the_carrier_of_a_run_are_both_paid():
    nodes = [{"id": "desk", "capacity": 2}, {"id": "oven", "capacity": 2, "device": {"duration": 1}}]
    scenario = Scenario(
        palace={"nodes": nodes, "edges": [{"from": "desk", "to": "oven"}]},
        agents={"start": ["desk", "oven"], "roles": {"runner": 1, "analyst": 1}},
        jobs={"list": [{"kind": "run", "at": "desk", "to": "oven", "priority": "URGENT"}]},
    )
    env, (move, queue, start) = started(scenario), (1, 2, 3)
    rewards = [step(env, *actions)[1] for actions in [(move, 0), (queue, 0), (0, start), (0, 0)]]
    assert rewards == [[0, 0], [0, 0], [0, 0.5], [2, 0]]


def test_renders_show_agents_and_work(hallway, capsys):
    scenario = hallway([0], {"kind": "deliver", "at": "1,0", "to": "4,0"})
    env = started(scenario, render_mode="ansi")
    assert env.render() == "step 0: 0 of 1 jobs completed\na*..."
    step(started(scenario, render_mode="human"), EAST)
    assert ".A..*" in capsys.readouterr().out
    assert "dock: agent_0" in started("lab", render_mode="ansi").render()


def test_a_graph_without_positions_is_painted():
    edges = [{"from": a, "to": b} for a, b in ("ab", "bc", "ca")]
    scenario = Scenario(palace={"nodes": [{"id": id} for id in "abc"], "edges": edges})
    env = started(scenario, render_mode="rgb_array")
    before = env.render()
    step(env, 1)
    assert (env.render() != before).any()
    assert np.array_equal(copy.deepcopy(env).render(), env.render())
