"""An edited record for each limit of a site, each of which the referee rejects."""

import pytest

import palace_gym
from palace_gym import GIVE_BACK, WAIT
from palace_gym.record import codes
from palace_gym.referee import verify
from tests.referee.forgery import Forgery

DOCK, CORNER, LOBBY, UPSTAIRS, BAY = range(5)
PORTER, OTHER = range(2)
SCENARIO = {
    "steps": 30,
    "motion": {"speed": 1, "spacing": 2, "turning": True},
    "battery": {"range": 20, "charge": 40, "threshold": 0.9},
    "palace": {
        "nodes": [
            {"id": "dock", "x": 0, "y": 0, "dwell": 2},
            {"id": "corner", "x": 2.5, "y": 0, "capacity": 2},
            {"id": "lobby", "x": 2.5, "y": 2.5, "capacity": 2},
            {"id": "upstairs", "x": 2.5, "y": 2.5, "capacity": 2, "tags": ["charger"], "level": "1"},
            {"id": "bay", "x": 2.5, "y": -3, "tags": ["charger"]},
        ],
        "edges": [
            {"from": "dock", "to": "corner", "length": 2.5},
            {"from": "corner", "to": "lobby", "length": 2.5},
            {"from": "corner", "to": "bay", "length": 3},
        ],
        "lifts": [{"id": "A", "stops": ["upstairs", "lobby"], "ride": 3}],
        "blocks": [{"id": "B", "places": ["corner", "bay"], "capacity": 2}],
    },
    "agents": {"start": ["dock", "bay"]},
    "jobs": [{"list": [{"stops": ["dock", "corner", "upstairs"], "dropoff_dwell": 0}]}, {"rate": 0.001}],
}
# The porter loads in steps 0 and 1, drives in 2 to 4, turns in 5, drives in 6 and 7, waits for the lift in
# 8 to 10, rides in 11 to 13, and charges from step 14 to 19.
MOVES = {2: CORNER, 5: LOBBY, 8: UPSTAIRS}


class Scripted(palace_gym.Method):
    heeds_targets = True

    def propose(self, view):
        return palace_gym.Proposal([MOVES.get(view.step, WAIT), WAIT], [0 if view.step == 0 else -1, -1])


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("honest")
    palace_gym.run(palace_gym.Scenario(**SCENARIO), Scripted(), out=folder)
    return folder


def put(forgery, key, steps, agent, value):
    forgery.chunk[key][steps, agent] = value


def drive(forgery, agent, step, node, steps, cause=codes.DRIVING):
    forgery.decide(step, agent, node)
    put(forgery, "causes", slice(step, step + steps), agent, cause)
    put(forgery, "places", slice(step + steps - 1, None), agent, node)


def give_back(forgery, cause):
    forgery.add(5, codes.JOB_RETURNED, PORTER, 0, cause)


def in_turn(*edits):
    return lambda forgery: [edit(forgery) for edit in edits]


def with_a_second_rider(step, steps):
    def edit(forgery):
        forgery.start["nodes"][OTHER] = forgery.start["places"][OTHER] = LOBBY
        put(forgery, "places", slice(None), OTHER, LOBBY)
        drive(forgery, OTHER, step, UPSTAIRS, steps, codes.RIDING)

    return edit


def follow_too_soon(forgery):
    """The porter is bound elsewhere, but has not yet left the dock."""
    forgery.start["nodes"][OTHER] = forgery.start["places"][OTHER] = CORNER
    put(forgery, "places", slice(None), OTHER, CORNER)
    forgery.floor["blocks"].clear()
    drive(forgery, OTHER, 3, DOCK, 1)


EDITS = {
    "two really in one place": (follow_too_soon, "INV-ROUTE-001 at step 3: agent_0, agent_1 are in dock"),
    "two really on one edge": (
        in_turn(follow_too_soon, lambda f: f.floor["capacity"].fill(2)),
        "INV-ROUTE-SWAP at step 3: agent_0, agent_1 pass each other",
    ),
    "too fast": (lambda f: f.floor["speeds"].fill(0.8), "TIMING at step 4: agent_0 arrives sooner"),
    "more than a fraction carried over": (
        lambda f: f.floor["speeds"].fill(0.99),
        "TIMING at step 7: agent_0 arrives sooner",
    ),
    "over a limit": (lambda f: f.floor["edges"]["limit"].fill(0.5), "TIMING at step 4: agent_0 arrives soon"),
    "no turn": (lambda f: put(f, "causes", 5, PORTER, codes.DRIVING), "step 5: agent_0 drives before it has"),
    "a quick turn": (lambda f: f.floor.update(turn_steps=2), "step 6: agent_0 drives before it has turned"),
    "sideways": (lambda f: put(f, "headings", 6, PORTER, 0), "TIMING at step 6: agent_0 does not face"),
    "acting on the way": (lambda f: f.decide(3, PORTER, GIVE_BACK), "step 3: agent_0 acts before its last"),
    "a leap": (lambda f: put(f, "places", 3, OTHER, DOCK), "step 3: agent_1 goes where it was not bound"),
    "no loading": (lambda f: f.chunk["causes"][1].fill(codes.METHOD_WAITS), "step 1: agent_0 has not finish"),
    "a quick loading": (lambda f: f.start["jobs"]["pickup_dwell"].fill(1), "step 2: agent_0 has not finish"),
    "no unloading": (
        lambda f: f.start["jobs"]["dropoff_dwell"].fill(4),
        "TIMING at step 14: agent_0 completes job 0 (deliver) after 0 of its 4 steps of dwell",
    ),
    "no dwell at a stop": (lambda f: f.floor["dwell"].put(CORNER, 1), "step 5: agent_0 makes a stop of job"),
    "a full block": (lambda f: f.floor["blocks"][0].update(capacity=1), "INV-BLOCK at step 2: agent_0"),
    "against a block": (lambda f: f.floor["blocks"][0].update(same_direction=True), "B against those in it"),
    "a cabin that has not come": (
        lambda f: put(f, "causes", 10, PORTER, codes.RIDING),
        "LIFT at step 10: agent_0 rides the lift A before its cabin can have come, in step 11",
    ),
    "a quick ride": (lambda f: put(f, "causes", 11, PORTER, codes.AWAITS_LIFT), "in under the 3 steps"),
    "a full cabin": (with_a_second_rider(11, 3), "LIFT at step 11: agent_1 rides the lift A though it holds"),
    "two cabins": (with_a_second_rider(12, 3), "agent_0 rides the lift A while its cabin is on another trip"),
    "a move for nothing": (lambda f: put(f, "charges", 2, PORTER, 20), "INV-BATTERY at step 2: agent_0 has"),
    "a quick charge": (lambda f: f.floor.update(charge_steps=41), "step 19: agent_0 is full sooner"),
    "charging anywhere": (lambda f: f.floor["chargers"].fill(BAY), "step 14: agent_0 charges where there"),
    "a move that strands": (
        lambda f: (f.start["charges"].fill(1), f.chunk["charges"][:14].__isub__(19)),
        "INV-BATTERY at step 2: agent_0 makes a move after which its charge reaches no charger",
    ),
    "a stop left out": (
        lambda f: f.events.remove(f.event(codes.JOB_STOPPED)),
        "JOBS at step 14: agent_0 completes job 0 (deliver) without its stop at corner",
    ),
    "a stop elsewhere": (lambda f: f.start["stops"]["node"].fill(LOBBY), "at corner, which is the wrong"),
    "given back unasked": (lambda f: give_back(f, codes.CLEAR), "JOBS at step 4: agent_0 skips GIVE_BACK"),
    "given back with no crash": (lambda f: give_back(f, codes.CRASHED), "without having crashed"),
    "given back with no door": (lambda f: give_back(f, codes.DOOR), "though it has a way to upstairs"),
    "given back with a way": (lambda f: give_back(f, codes.NO_WAY), "though it has a way to upstairs"),
    "its own given back": (
        lambda f: (f.start["jobs"]["owner"].fill(PORTER), give_back(f, codes.CLEAR)),
        "though it is its own",
    ),
    "no cause": (lambda f: put(f, "causes", 0, PORTER, codes.CLEAR), "CAUSES at step 0: agent_0 has work"),
    "a hold made up": (lambda f: put(f, "causes", 3, OTHER, codes.CAPACITY), "step 3: agent_1 blames a hold"),
    "a drive made up": (lambda f: put(f, "causes", 3, OTHER, codes.DRIVING), "step 3: agent_1 stands still"),
    "a better share": (lambda f: f.metrics.update(share_blocked=0), "METRICS: share_blocked"),
    "a longer way": (lambda f: f.metrics.update(metres_loaded=6), "METRICS: metres_loaded"),
    "a shorter wait": (lambda f: f.metrics.update(lift_wait_mean=2), "METRICS: lift_wait_mean"),
    "no places": (lambda f: f.chunk.pop("places"), "steps.npz was altered"),
}


def test_the_honest_record_is_sound(honest, tmp_path):
    ruling = verify(Forgery(honest).seal(tmp_path))
    assert ruling.findings == []
    assert ruling.metrics["waits_by_cause"] == {"DWELLING": 2, "AWAITS_LIFT": 3, "CHARGING": 6}
    assert (ruling.metrics["jobs_completed"], ruling.metrics["metres_loaded"]) == (1, 5)


@pytest.mark.parametrize("name", EDITS)
def test_the_referee_catches(name, honest, tmp_path):
    edit, finding = EDITS[name]
    forgery = Forgery(honest)
    edit(forgery)
    assert finding in "\n".join(map(str, verify(forgery.seal(tmp_path)).findings))
