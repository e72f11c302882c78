"""What was executed, against what was proposed, what agents could do at all, and the causes given."""

from functools import partial

import numpy as np

from palace_gym.compiled import Flags
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR, NONE, WAIT
from palace_gym.referee.ruling import CAUSES, DECISIONS, EDGE, RBAC, Ruling
from palace_gym.referee.stretches import Stretch
from palace_gym.referee.world import RecordedWorld

UNDER_WAY = (codes.TURNING, codes.DRIVING, codes.RIDING)

_PERMISSIONS = {codes.QUEUE_RUN: "queue", codes.START_RUN: "start", codes.READ: "read"}
_PERMISSIONS |= dict.fromkeys((codes.TURN_RIGHT, codes.TURN_LEFT), "move")


def report(
    world: RecordedWorld, stretch: Stretch, ruling: Ruling, rule: str, where: Flags, text: str
) -> None:
    """A finding for each [step, agent] of `where`."""
    for row, agent in np.argwhere(where).tolist() if where.any() else ():
        ruling.add(rule, stretch.first + row, [agent], f"{text}, at {world.name(stretch.places[row, agent])}")


def check_decisions(world: RecordedWorld, stretch: Stretch, ruling: Ruling) -> None:
    here, find = stretch.bound[:-1], partial(report, world, stretch, ruling)
    proposed, executed = (np.where(each == here, WAIT, each) for each in (stretch.proposed, stretch.executed))
    is_changed = executed != proposed
    is_held = (executed == WAIT) & (stretch.reasons != CLEAR)
    is_explained = is_held | (stretch.reasons == codes.RECOVERED)
    find(DECISIONS, is_changed & ~is_explained, "does not do what was proposed, and no reason says why")
    find(DECISIONS, _has_crashed(world, stretch) & (executed != WAIT), "acts after it has crashed")
    find(EDGE, executed == codes.NOWHERE, "takes a port that has no edge")
    for action, permission in _PERMISSIONS.items():
        may = np.array([permission in role["actions"] for role in world.roles])[world.role_of]
        find(RBAC, (executed == action) & ~may, f"does {codes.ACTION_NAMES[action]} against its role")


def check_causes(world: RecordedWorld, stretch: Stretch, is_carrying: Flags, ruling: Ruling) -> None:
    """An agent with work that stands still has a cause, and a cause fits what the agent did."""
    causes, find = stretch.causes, partial(report, world, stretch, ruling, CAUSES)
    has_work = is_carrying | _has_open_claim(stretch)
    if len(world.goals):
        has_work |= stretch.bound[:-1] != world.goals
    stands = ~stretch.is_moving
    find(has_work & stands & (causes == CLEAR), "has work and stands still, and no cause says why")
    of_moves = (*UNDER_WAY, codes.BEHIND, codes.AWAITS_LIFT) if world.floor.site else (CLEAR,)
    find(~stands & ~np.isin(causes, (*of_moves, codes.ESCORTED)), "moves, but has the cause of a wait")
    turns = (causes == codes.TURNING) & bool(world.floor.site)  # the check of motion knows when it may
    find(stands & np.isin(causes, UNDER_WAY) & ~turns, "stands still, but has the cause of a move")
    find(stretch.begins_turn & ~turns, "turns, but has another cause")
    works = (stretch.executed < WAIT) & ~stretch.begins_turn
    find((causes == codes.WORKING) != works, "has a cause that does not fit its action")
    find(codes.IS_HOLD[causes] & (causes != stretch.reasons), "blames a hold that the shield did not make")
    find((causes == codes.CRASHED) & ~_has_crashed(world, stretch), "blames a crash that it has not had")


def _has_open_claim(stretch: Stretch) -> Flags:
    """A visit that is claimed on the spot is done before the step begins."""
    has_claim = stretch.claims != NONE
    done = stretch.events[(stretch.events["kind"] == codes.JOB_DONE) & (stretch.events["agent"] != NONE)]
    done = done[done["step"] < stretch.first + len(has_claim)]
    done = done[stretch.claims[done["step"] - stretch.first, done["agent"]] == done["job"]]
    has_claim[done["step"] - stretch.first, done["agent"]] = False
    return np.asarray(has_claim)


def _has_crashed(world: RecordedWorld, stretch: Stretch) -> Flags:
    has_crashed = np.zeros(stretch.executed.shape, np.bool_)
    for agent in set(world.outages.subjects(codes.AGENT_CRASHED)) & set(range(len(world.role_of))):
        has_crashed[:, agent] = world.outages.during(codes.AGENT_CRASHED, agent, stretch.steps)
    return has_crashed
