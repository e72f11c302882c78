"""What was executed, against what was proposed and what the agents could do at all."""

import numpy as np

from palace_gym.compiled import Flags
from palace_gym.record import codes
from palace_gym.record.codes import WAIT
from palace_gym.referee.ruling import DECISIONS, EDGE, RBAC, Ruling
from palace_gym.referee.stretches import Stretch
from palace_gym.referee.world import RecordedWorld

_PERMISSIONS = {codes.QUEUE_RUN: "queue", codes.START_RUN: "start", codes.READ: "read"}


def check_decisions(world: RecordedWorld, stretch: Stretch, ruling: Ruling) -> None:
    here = stretch.places[:-1]
    proposed, executed = (np.where(each == here, WAIT, each) for each in (stretch.proposed, stretch.executed))

    def report(rule: str, where: Flags, text: str) -> None:
        for row, agent in np.argwhere(where).tolist():
            ruling.add(rule, stretch.first + row, [agent], f"{text}, at {world.name(here[row, agent])}")

    is_changed = executed != proposed
    is_held = (executed == WAIT) & (stretch.reasons != codes.CLEAR)
    is_explained = is_held | (stretch.reasons == codes.RECOVERED)
    report(DECISIONS, is_changed & ~is_explained, "does not do what was proposed, and no reason says why")
    has_crashed = np.zeros(here.shape, np.bool_)
    for agent in range(here.shape[1]) if world.outages.subjects(codes.AGENT_CRASHED) else ():
        has_crashed[:, agent] = world.outages.during(codes.AGENT_CRASHED, agent, stretch.steps)
    report(DECISIONS, has_crashed & (executed != WAIT), "acts after it has crashed")
    report(EDGE, executed == codes.NOWHERE, "takes a port that has no edge")
    for action, permission in _PERMISSIONS.items():
        may = np.array([permission in role["actions"] for role in world.roles])[world.role_of]
        report(RBAC, (executed == action) & ~may, f"does {codes.ACTION_NAMES[action]} against its role")
