import pytest

import palace_gym
from palace_gym import (
    Agent,
    Harness,
    InputError,
    Intents,
    LocalMethod,
    MethodError,
    Scenario,
    Topic,
    load_scenario,
)
from tests.floors import floor

BID = Topic("bid", job=int, cost=float, why=str, plan=(int, 4))
LINE = Scenario(
    palace=floor("a-b b-c c-d d-e e-f f-g"),
    agents={"start": ["a", "d", "g"]},
    jobs={"list": [{"at": "b", "to": "f"}]},
    steps=30,
)


class Talker(Agent):
    def __init__(self, **fields):
        self.fields = fields or {"job": 3, "cost": 0.75, "why": "naïve ☃", "plan": [4, 5]}

    def reset(self, setting):
        self.heard = []

    def step(self, me):
        self.heard += [(me.step, me.round, message) for message in me.inbox(BID)]
        if me.name == "agent_0":
            me.broadcast(BID, **self.fields)

    def metrics(self):
        return {"heard": len(self.heard)}


def test_fields_arrive_as_they_were_sent_and_only_in_their_inbox():
    harness = Harness(Talker, LINE)
    harness.step(2)
    [(step, _, bid)] = harness.agents["agent_1"].heard
    assert (step, bid.sender, bid.job, bid.cost, bid.why, bid.plan) == (
        1,
        "agent_0",
        3,
        0.75,
        "naïve ☃",
        (4, 5),
    )
    assert harness.agents["agent_0"].heard == [] and harness.metrics["heard"] == 2


@pytest.mark.parametrize(
    "fields",
    [{"job": 0.75}, {"job": "3"}, {"job": 2**63}, {"job": None}, {"job": float("nan")}, {"cost": 2**53 + 1},
     {"why": "x" * 129}, {"why": 3}, {"plan": [1] * 5}, {"plan": [0.5]}, {"plan": 1}, {"price": 1}],
)  # fmt: skip
def test_a_value_that_a_field_cannot_hold_is_refused(fields):
    with pytest.raises(MethodError, match=f"field '{next(iter(fields))}'"):
        palace_gym.run(LINE, Talker(**fields))


def test_rounds_carry_messages_within_a_step_as_far_as_ticks_are_left():
    talker = Talker()
    talker.rounds = 3
    harness = Harness(talker, LINE)
    harness.step()
    assert [heard[:2] for heard in harness.agents["agent_2"].heard] == [(0, 1), (0, 2)]
    talker.rounds = 10
    with pytest.raises(MethodError, match="10 rounds"):
        palace_gym.run(LINE, talker)


def test_waiting_past_the_end_of_a_step_is_told():
    class Dawdler(LocalMethod):
        def propose(self, view):
            self.setting.bus.wait(10)
            return Intents([-1] * 3)

    assert any("10 ticks with 9 left" in text for text in palace_gym.run(LINE, Dawdler, steps=2).warnings)


class Courier(Agent):
    def __init__(self, quits_at: str = "", waits_until: int = 0):
        self.quits_at, self.waits_until = quits_at, waits_until

    def step(self, me):
        if me.name == "agent_0" and me.step == 0:
            me.claim(me.jobs[0])
        if me.step < self.waits_until:
            me.wait("not yet")
        if me.carrying and me.at == self.quits_at:
            assert (me.job.at, me.job.to, me.job.distance) == ("b", "f", 3)
            me.give_back()


def test_a_claim_lasts_and_a_job_can_be_given_back():
    alone = Scenario(
        palace=floor("a-b b-c c-d d-e e-f"), agents={"start": ["a"]}, jobs=LINE.to_dict()["jobs"], steps=12
    )
    assert palace_gym.run(alone, Courier).metrics["jobs_completed"] == 1
    harness = Harness(Courier, alone, overrides={"method.quits_at": "c", "method.waits_until": 2})
    harness.step(2)
    assert harness.places == {"agent_0": "a"} and harness.claims == {"agent_0": 0}
    harness.step(10)
    assert harness.claims == {} and not harness.metrics["jobs_completed"]


class Carrier(Agent):
    def reset(self, setting):
        self.carried = []

    def step(self, me):
        me.claim(me.jobs[0] if me.jobs else None)
        if me.carrying:
            assert me.job.distance == me.distance(me.at, me.job.to)
            self.carried.append((me.job.id, me.job.at, me.job.to))


@pytest.mark.parametrize(
    ("jobs", "expected"),
    [
        ({"sequence": ["c", "e", "b"]}, [(0, "c", "c"), (1, "e", "e"), (2, "b", "b")]),
        ({"list": [{"stops": ["b", "e", "c"]}]}, [(0, "b", "e"), (0, "b", "c")]),
    ],
)
def test_the_carried_job_is_the_true_one_though_the_board_never_listed_it_so(jobs, expected):
    harness = Harness(Carrier, Scenario(palace=floor("a-b b-c c-d d-e"), agents={"start": ["a"]}, jobs=jobs))
    harness.step(6)
    assert list(dict.fromkeys(harness.agents["agent_0"].carried)) == expected


def test_the_second_bid_is_lost():
    harness = Harness(Talker, LINE)
    harness.drop(to="agent_1", topic=BID, nth=2)
    harness.step(4)
    assert [bid.step for *_, bid in harness.agents["agent_1"].heard] == [0, 2]
    assert [(m.step, m.recipient) for m in harness.messages if m.fate == "lost"] == [(1, "agent_1")]


def test_a_partition_lasts_until_it_heals():
    harness = Harness(Talker, LINE)
    harness.partition(["agent_0", 1])
    harness.step(2)
    harness.heal()
    harness.step()
    assert [m.fate for m in harness.messages if m.recipient == "agent_2"] == ["lost", "lost", "delivered"]
    assert harness.metrics["messages_lost"] == 2 and harness.metrics["board_messages_lost"] == 0
    with pytest.raises(InputError, match="agent_7"):
        harness.drop(sender=7)


def test_a_planner_s_commands_can_be_dropped():
    harness = Harness("kernel_pibt", load_scenario(LINE, overrides={"network.fallback": "wait"}))
    harness.drop(topic="command")
    harness.step(5)
    assert harness.places["agent_0"] == "a"
    harness.heal()
    harness.step(3)
    assert harness.places["agent_0"] != "a"
