"""What each agent earns in a step."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from palace_gym.compiled import Floats, Ints, Table, row_type, tight_kernel
from palace_gym.files.schema import Schema, validate
from palace_gym.files.yaml_file import Source
from palace_gym.record import codes
from palace_gym.world.observations.sensing import Sight

_Weight = Annotated[float, Field(ge=-1e9, le=1e9)]


class Reward(Schema):
    routine: _Weight = 1.0  # for completing a job of this priority
    urgent: _Weight = 2.0
    stat: _Weight = 4.0
    start: _Weight = 0.5  # for starting a run, whose completion goes to its carrier
    hold: _Weight = -0.02
    violation: _Weight = -1.0  # only `monitor` lets one happen
    progress: _Weight = 0.0  # for each move that the target comes closer
    shared: float = Field(0.0, ge=0, le=1)  # how much of a reward is the team's mean


_WEIGHTS = row_type(**dict.fromkeys(Reward.model_fields, np.float64))


class StepOutcome(NamedTuple):
    """A step's result for each agent."""

    rewards: Floats
    reasons: Ints  # why the shield changed its action
    completed: Ints  # jobs


def reward_weights(reward: Mapping[str, float] | None) -> Table:
    """One row, from the user's changes to the defaults."""
    given = dict(reward) if isinstance(reward, Mapping) else {} if reward is None else reward
    checked = validate(Reward, given, Source(""), ("reward",))
    return np.array([tuple(checked.model_dump().values())], _WEIGHTS)


def new_outcome(*shape: int) -> StepOutcome:
    return StepOutcome(np.zeros(shape, np.float32), np.zeros(shape, np.int8), np.zeros(shape, np.int32))


@tight_kernel
def score(
    weights: Table,
    agents: Table,
    jobs: Table,
    events: Table,
    executed: Ints,
    before: Sight,
    outcome: StepOutcome,
) -> None:
    """Fill a new outcome from the step's events and executed decisions, and what agents saw before it."""
    weight, rewards = weights[0], outcome.rewards
    for number in range(len(agents)):
        reason = outcome.reasons[number] = agents[number].held
        if codes.IS_HOLD[reason]:
            rewards[number] += weight.hold
        for action in range(before.decisions.shape[1] if weight.progress != 0 else 0):
            if before.decisions[number, action] == executed[number]:
                rewards[number] += weight.progress * before.gains[number, action]
    for event in events:
        if event.kind == codes.JOB_DONE:
            rewards[event.agent] += (weight.routine, weight.urgent, weight.stat)[jobs[event.job].priority]
            outcome.completed[event.agent] += 1
        elif event.kind == codes.JOB_STARTED:
            rewards[event.agent] += weight.start
        elif event.kind == codes.VIOLATION:
            rewards[event.agent] += weight.violation
    if weight.shared != 0:
        mean = rewards.sum() / len(rewards)
        for number in range(len(rewards)):
            rewards[number] += weight.shared * (mean - rewards[number])
