"""Messages, chosen jobs, running on board, words, rewards of one's own, and turning."""

import numpy as np
import pytest

import palace_gym
from palace_gym import BatchEnv, InputError, PolicyMethod, Scenario, parallel_env
from palace_gym.conformance.locality import find_leak

WAIT, NORTH, EAST, SOUTH, WEST, QUEUE, START, READ, CLAIM = range(9)


def always(fault, intensity=1):
    return {"id": fault, "intensity": intensity, "start": 0, "end": 1000}


def field(env, seen, name):
    return [each["observation"][env.layout[name]].tolist() for each in seen.values()]


def talk(env, steps=1):
    """Agent i says (i + 1) / 4 and the step's tenth."""
    env.reset(seed=0)
    for step in range(steps):
        said = [{"action": WAIT, "message": [(i + 1) / 4, step / 10]} for i in range(len(env.agents))]
        seen = env.step(dict(zip(env.agents, said, strict=True)))[0]
    return seen


def test_a_message_reaches_the_others_in_the_next_observation_the_nearest_first(hallway):
    env = parallel_env(hallway([0, 4, 1]), messages=2)
    seen = talk(env, 6)
    assert field(env, seen, "messages")[0] == [0.75, 0.5, 0.5, 0.5, 0, 0, 0, 0]
    assert field(env, seen, "heard") == [[1, 1, 0, 0]] * 3
    assert field(env, seen, "sender_offset")[1][:4] == pytest.approx([-3 / 7, 0, -4 / 8, 0])
    silence = env.step(dict.fromkeys(env.agents, WAIT))[0]
    assert not np.any(field(env, silence, "heard"))


@pytest.mark.parametrize("view", ["central", "local"])
@pytest.mark.parametrize(
    ("options", "heard"),
    [
        ({}, [2, 2, 2]),
        ({"faults": [always("COMMS-DROP")]}, [0, 0, 0]),
        ({"overrides": {"network.range": 2}}, [1, 0, 1]),
        ({"overrides": {"network.bandwidth": 8}}, [0, 0, 0]),
    ],
)
def test_the_radio_and_its_faults_decide_what_arrives(hallway, view, options, heard):
    env = parallel_env(hallway([0, 4, 1]), messages=2, view=view, **options)
    assert np.sum(field(env, talk(env, 3), "heard"), axis=1).tolist() == heard


def test_a_late_message_shows_its_age(hallway):
    env = parallel_env(hallway([0, 4, 1]), messages=2, view="local", faults=[always("COMMS-DELAY")])
    seen = talk(env, 8)
    heard = np.ravel(field(env, seen, "heard"))
    sent = np.ravel(field(env, seen, "messages"))[1::2] * 10
    assert ((heard > 0) & (heard < 1)).any()
    assert 8 - sent[heard > 0] == pytest.approx(1 / heard[heard > 0])


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"action": 0, "message": [2, 0]}, "from -1 to 1"),
        ({"action": 0, "message": [np.nan, 0]}, "from -1 to 1"),
        ({"action": 0, "message": [0]}, r"Make it \(2,\)"),
        ({"action": 0, "message": "hello"}, "no array of numbers"),
        ({"move": 0, "message": [0, 0]}, "Give 'action' and 'message'"),
    ],
)
def test_a_bad_message_is_refused(hallway, action, message):
    env = parallel_env(hallway([0]), messages=2)
    env.reset(seed=0)
    with pytest.raises(InputError, match=f"agent_0: .*{message}"):
        env.step({"agent_0": action})


def test_an_agent_does_only_the_job_that_it_claims(hallway):
    jobs = [{"kind": "visit", "at": "3,0"}, {"kind": "visit", "at": "0,0", "priority": "STAT"}]
    env = parallel_env(hallway([2], *jobs), allocator="agents")
    seen = env.reset(seed=0)[0]
    assert field(env, seen, "has_target") == [[0]]
    assert field(env, seen, "offer_distance")[0][:3] == pytest.approx([1 / 17, 2 / 18, 0])
    assert seen["agent_0"]["action_mask"][CLAIM:].tolist() == [1, 1, 0, 0, 0, 0, 0, 0]
    seen = env.step({"agent_0": CLAIM + 1})[0]
    assert field(env, seen, "priority") == [[1]] and field(env, seen, "offer_claimed")[0][:2] == [0, 1]
    rewards = [env.step({"agent_0": action})[1]["agent_0"] for action in (EAST, WEST, WEST, WEST)]
    assert rewards == [0, 0, 0, 4]


def test_offers_are_the_nearest_jobs_and_then_the_most_urgent():
    jobs = [{"at": f"{x},0", "priority": "STAT" if x == 11 else "ROUTINE"} for x in range(1, 12)]
    scenario = Scenario(palace={"grid": ["." * 12]}, agents={"start": ["0,0"]}, jobs={"list": jobs})
    env = parallel_env(scenario, allocator="agents")
    distances = np.array(field(env, env.reset(seed=0)[0], "offer_distance")[0])
    assert np.round(16 * distances / (1 - distances)).tolist() == [1, 2, 3, 4, 11, 5, 6, 7]
    cut_off = parallel_env(scenario, allocator="agents", faults=[always("COMMS-DROP")])
    assert sum(field(cut_off, cut_off.reset(seed=0)[0], "offer")[0]) == scenario.spec.sensing_radius


class Talker:
    """It uses all that it is shown, so that anything it should not know would change a decision."""

    def __init__(self, wander, layout):
        self.wander, self.layout = wander, layout

    def reset(self, seed):
        self.seed, self.rng = seed, np.random.default_rng(seed)

    def __call__(self, observations, masks):
        actions = self.wander(self.layout, observations, masks[:, :-8], self.rng)
        is_idle = (observations[:, self.layout["has_target"]][:, 0] == 0) & (masks[:, -8] == 1)
        actions[is_idle] = masks.shape[1] - 8
        whim = (observations.sum(axis=1) * 1000).astype(int) % 5 == 0
        return {"action": np.where(whim, WAIT, actions), "message": observations[:, :2]}


ON_BOARD = {"view": "local", "allocator": "agents", "messages": 2}


@pytest.mark.parametrize(("scenario", "observation"), [("lab", "ports"), ("warehouse", "window")])
def test_on_board_a_policy_meets_what_it_did_in_training_and_nothing_beyond_its_senses(
    wander, scenario, observation
):
    options, faults = ON_BOARD | {"observation": observation, "radius": 5}, ["COMMS-DROP", "AGENT-STALL"]
    env = BatchEnv(scenario, max_cycles=120, faults=faults, **options)
    policy = Talker(wander, env.layout)
    run = palace_gym.run(scenario, PolicyMethod(policy, **options), seed=2, steps=119, faults=faults)
    policy.reset(policy.seed)
    observations, infos = env.reset(seed=2)
    for _ in range(119):
        chosen = policy(observations[0], infos["action_mask"][0])
        observations, *_, infos = env.step({key: part[None] for key, part in chosen.items()})
    assert run.metrics["jobs_completed"] > 3 and run.metrics["messages_lost"] > 0
    assert env.engine(0).decision_hash == run.metrics["decision_hash"]
    assert find_leak(palace_gym.load_scenario(scenario), PolicyMethod(policy, **options), 0) is None


def test_on_board_an_agent_sees_only_those_within_its_sensing_radius():
    scenario = Scenario(palace={"grid": [".....", "@@@@.", "....."]}, agents={"start": ["0,0", "2,0", "0,2"]})

    def agents_seen(view):
        env = parallel_env(scenario, observation="window", view=view)
        return sum(field(env, env.reset(seed=0)[0], "agents")[0])

    assert (agents_seen("central"), agents_seen("local")) == (3, 2)


def test_on_board_a_policy_needs_no_network_and_gets_no_help(wander):
    def completed(policy, view, *faults):
        scenario = Scenario(palace={"grid": ["." * 8] * 8}, agents={"count": 4}, network={"fallback": "wait"})
        run = palace_gym.run(scenario, PolicyMethod(policy, view=view), steps=60, faults=faults)
        return run.metrics["jobs_completed"]

    def downhill(observations):
        return 1 + observations[:, 20:24].argmax(axis=1)

    assert completed(downhill, "local", always("COMMS-DROP")) == completed(downhill, "local") > 0
    assert completed(downhill, "central", always("COMMS-DROP")) == 0
    assert completed(lambda observations: [WAIT] * 4, "local") == 0


def test_words_tell_the_job_the_others_and_the_allowed_actions(hallway):
    env = parallel_env(hallway([0, 2], {"at": "1,0", "owner": "agent_0"}), observation="text", messages=2)
    words = talk(env)["agent_0"]
    assert words in env.observation_space("agent_0")
    text = words["observation"]
    assert 'Its target is "1,0", 1 move away.' in text and 'It sees agent_1 at "2,0".' in text
    assert "agent_1 sent [0.5, 0]." in text
    assert text.endswith('0: wait\n2: move east to "1,0", closer to its target')


def test_a_policy_can_work_from_words_alone():
    def read(texts):
        def choose(text):
            options = text.split("Its actions are:\n")[1].splitlines()
            wanted = ["claim"] if "no job" in text else ["queue the", "start the", "closer"]
            return int(
                next((line for word in wanted for line in options if word in line), "0:").split(":")[0]
            )

        return [choose(text) for text in texts]

    method = PolicyMethod(read, observation="text", allocator="agents")
    assert palace_gym.run("warehouse", method, agents=1, steps=150).metrics["jobs_completed"] > 1


def test_a_reward_function_gets_each_episodes_arrays(hallway):
    def reward(step):
        left = step.next_observations[:, step.layout["distance"]][:, 0]
        assert (step.observations[:, step.layout["distance"]][:, 0] >= left).all()
        return step.rewards + 10 * step.progress + 100 * step.completed.sum() + 1000 * (step.actions == WAIT)

    scenario = hallway([0, 4], {"at": "2,0", "owner": "agent_0"}, {"at": "3,0", "released": 9})
    env, batch = parallel_env(scenario, reward=reward), BatchEnv(scenario, copies=2, reward=reward)
    env.reset(seed=0)[0]["agent_0"]["observation"][:] = 0  # the caller's to change
    batch.reset(seed=0)
    for expected in ([10, 1000], [111, 1100]):
        assert list(env.step({"agent_0": EAST, "agent_1": WAIT})[1].values()) == expected
        assert batch.step([[EAST, WAIT], [WAIT, WAIT]])[1].tolist() == [expected, [1000, 1000]]


@pytest.mark.parametrize("returned", [None, [1, 2, 3], np.nan, "much"])
def test_a_senseless_reward_is_refused(hallway, returned):
    env = parallel_env(hallway([0, 4]), reward=lambda step: returned)
    env.reset(seed=0)
    with pytest.raises(InputError, match=r"reward: the function returned .* each of the 2 agents"):
        env.step({"agent_0": WAIT, "agent_1": WAIT})


def test_with_turning_an_agent_sees_which_way_it_faces():
    scenario = Scenario(palace={"grid": ["..."] * 4}, agents={"start": ["1,1"]}, motion={"turning": True})
    env = parallel_env(scenario)
    assert field(env, env.reset(seed=0)[0], "facing") == [[0, 1, 0, -1]]
    seen = env.step({"agent_0": SOUTH})[0]
    assert field(env, seen, "facing") == [[-1, 0, 1, 0]]
    assert seen["agent_0"]["action_mask"].sum() == 1  # it is still turning
    assert "facing" not in parallel_env(scenario, facing=False).layout


def test_observations_stay_in_their_space_where_a_move_takes_several_steps():
    nodes, edges = [{"id": "a"}, {"id": "b"}], [{"from": "a", "to": "b", "length": 0.9, "speed": 0.2}]
    env = parallel_env(Scenario(palace={"nodes": nodes, "edges": edges}, step_seconds=1))
    seen = env.reset(seed=0)[0]
    assert field(env, seen, "closer")[0][0] == 1 and seen["agent_0"] in env.observation_space("agent_0")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"view": "locale"}, "Did you mean 'local'"),
        ({"view": "local", "allocator": "matching"}, "'matching' is central"),
        ({"view": "central", "allocator": "agents"}, "on board"),
        ({"messages": -1}, "messages: "),
    ],
)
def test_bad_options_are_refused_at_once(options, message):
    for make in (parallel_env, lambda **options: PolicyMethod(print, **options)):
        with pytest.raises(InputError, match=message):
            make(**options)


def test_those_who_fetch_observe_their_beliefs_in_a_batch_as_in_a_run(wander):
    def policy(observations, masks):
        shown.append(observations)
        return wander(batch.layout, observations, masks, np.random.default_rng(len(shown)), slips=0.1)

    batch, shown = BatchEnv("equipment", max_cycles=61), []
    palace_gym.run("equipment", PolicyMethod(policy), steps=60)
    in_run, shown = np.array(shown), []
    observations, infos = batch.reset(seed=0)
    for _ in range(60):
        observations, *_, infos = batch.step([policy(observations[0], infos["action_mask"][0])])
    assert np.array_equal(shown, in_run)
    assert in_run[..., batch.layout["belief"]].any(axis=(0, 1))[:3].all()
    assert "belief" not in parallel_env("lab").layout


def test_words_tell_what_an_agent_seeks():
    env = parallel_env("equipment", observation="text", mask="info", expert="kernel_pibt", max_cycles=40)
    told = [*env.reset(seed=0)[0].values()]
    while env.agents:
        told += env.step(env.expert_actions())[0].values()
    assert any("You seek" in words for words in told)
