"""What each agent earns in a step."""

import reprlib
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from palace_gym.compiled import Floats, Ints, Table, row_type, tight_kernel
from palace_gym.errors import InputError
from palace_gym.files.schema import Schema, validate
from palace_gym.files.yaml_file import Source
from palace_gym.record import codes
from palace_gym.world.observations.sight import Sight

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
    progress: Ints  # the moves by which its target came closer

    def at(self, index: Any) -> "StepOutcome":
        return StepOutcome(*(array[index] for array in self))

    def copy(self) -> "StepOutcome":
        return deepcopy(self)


class Transition(NamedTuple):
    """What a reward function is given: one step of one episode. The arrays have a row for each agent."""

    observations: Floats  # that the actions were chosen from; their numbers, even where words are shown
    actions: Ints
    next_observations: Floats
    layout: dict[str, slice]
    rewards: Floats  # by the default weights
    reasons: Ints
    completed: Ints
    progress: Ints


RewardFunction = Callable[[Transition], Any]


def own_rewards(function: RewardFunction, transition: Transition) -> Floats:
    """One for each agent, or one for them all."""
    returned = function(transition)
    try:
        rewards = np.broadcast_to(np.asarray(returned, np.float32), transition.rewards.shape)
    except (ValueError, TypeError):
        rewards = np.array(np.nan)
    if not np.isfinite(rewards).all():
        raise InputError(
            f"reward: the function returned {reprlib.repr(returned)}. "
            f"Return a finite number for each of the {len(transition.rewards):,} agents."
        )
    return rewards


def reward_weights(reward: Mapping[str, float] | None) -> Table:
    """One row, from the user's changes to the defaults."""
    given = dict(reward) if isinstance(reward, Mapping) else {} if reward is None else reward
    checked = validate(Reward, given, Source(""), ("reward",))
    return np.array([tuple(checked.model_dump().values())], _WEIGHTS)


def new_outcome(*shape: int) -> StepOutcome:
    return StepOutcome(
        np.zeros(shape, np.float32), np.zeros(shape, np.int8), *np.zeros((2, *shape), np.int32)
    )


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
    """Fill the outcome from the step's events and executed decisions, and what agents saw before it."""
    weight, rewards = weights[0], outcome.rewards
    for number in range(len(agents)):
        reason = outcome.reasons[number] = agents[number].held
        gain = 0
        for action in range(before.decisions.shape[1]):
            gain += before.gains[number, action] * (before.decisions[number, action] == executed[number])
        outcome.completed[number], outcome.progress[number] = 0, gain
        rewards[number] = weight.hold * codes.IS_HOLD[reason] + weight.progress * gain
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
