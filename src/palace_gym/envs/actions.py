"""From an agent's numbered actions to the world's decisions, and back."""

from typing import Any

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.errors import InputError
from palace_gym.record.codes import agent_name
from palace_gym.world.observations.sensing import Sight


def checked_actions(given: Any, shape: tuple[int, ...], count: int) -> Ints:
    """An array of this shape, whose last axis is the agent, of numbers below `count`."""
    try:
        actions = np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"actions: they make no array ({error}). Give one number for each agent.") from None
    if actions.shape != shape:
        raise InputError(f"actions: their shape is {actions.shape}. Give one for each agent: {shape}.")
    if actions.dtype.kind not in "iu":
        raise InputError(f"actions: they are {actions.dtype.name} values. Give whole numbers.")
    if actions.min() < 0 or actions.max() >= count:
        *copy, agent = where = np.argwhere((actions < 0) | (actions >= count))[0].tolist()
        name = agent_name(agent) + "".join(f" of copy {number}" for number in copy)
        raise no_action(name, int(actions[tuple(where)]), count)
    return np.ascontiguousarray(actions, np.int64)


def checked_action(agent: str, given: Any, count: int) -> int:
    """Trainers also hand over tensors, and arrays of one element."""
    action = given.item() if hasattr(given, "item") and np.prod(given.shape) == 1 else given
    if not isinstance(action, int) or not 0 <= action < count:
        raise no_action(agent, given, count)
    return action


def no_action(agent: str, given: Any, count: int) -> InputError:
    return InputError(f"{agent}: {given!r} is no action. Give a whole number from 0 to {count - 1}.")


def decisions_of(sight: Sight, actions: Ints) -> Ints:
    return np.asarray(sight.decisions[np.arange(len(actions)), actions])


def actions_of(sight: Sight, decisions: Ints) -> Ints:
    """To stay, or to jump where no edge leads, is to wait."""
    return np.asarray((sight.decisions == decisions[:, None]).argmax(axis=1))
