"""From an agent's numbered actions to the world's decisions, and back."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.errors import InputError
from palace_gym.record.codes import agent_name
from palace_gym.world.observations.layout import Format
from palace_gym.world.observations.sight import Sight


def checked_actions(given: Any, shape: tuple[int, ...], format: Format) -> tuple[Ints, Floats | None]:
    """Actions in this shape, whose last axis is the agent, and their messages if any are sent."""
    given, messages = _parts_of(given, format, "actions")
    actions = _checked_numbers(given, shape, format.actions)
    return actions, _checked_messages(messages, (*shape, format.messages), "actions")


def checked_action(agent: str, given: Any, format: Format) -> tuple[int, Floats | None]:
    """Trainers also hand over tensors, and arrays of one element."""
    given, message = _parts_of(given, format, agent)
    action = given.item() if hasattr(given, "item") and math.prod(given.shape) == 1 else given
    if not isinstance(action, int) or not 0 <= action < format.actions:
        raise _no_action(agent, given, format.actions)
    return action, _checked_messages(message, (format.messages,), agent)


def _parts_of(given: Any, format: Format, place: str) -> tuple[Any, Any]:
    """An action alone sends nothing."""
    if not (format.messages and isinstance(given, Mapping)):
        return given, None
    if given.keys() != {"action", "message"}:
        raise InputError(f"{place}: the keys are {list(given)}. Give 'action' and 'message'.")
    return given["action"], given["message"]


def _checked_messages(given: Any, shape: tuple[int, ...], place: str) -> Floats | None:
    if given is None:
        return None
    try:
        messages = np.asarray(given, np.float32)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{place}: the message is no array of numbers ({error}).") from None
    if messages.shape != shape:
        raise InputError(f"{place}: the shape of 'message' is {messages.shape}. Make it {shape}.")
    if not (np.abs(messages) <= 1).all():
        raise InputError(f"{place}: a message holds numbers from -1 to 1. Clip or squash yours.")
    return messages


def _checked_numbers(given: Any, shape: tuple[int, ...], count: int) -> Ints:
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
        raise _no_action(name, int(actions[tuple(where)]), count)
    return np.ascontiguousarray(actions, np.int64)


def _no_action(agent: str, given: Any, count: int) -> InputError:
    return InputError(f"{agent}: {given!r} is no action. Give a whole number from 0 to {count - 1}.")


def decisions_of(sight: Sight, actions: Ints) -> Ints:
    return np.asarray(sight.decisions[np.arange(len(actions)), actions])


def actions_of(sight: Sight, decisions: Ints) -> Ints:
    """To stay, or to jump where no edge leads, is to wait."""
    return np.asarray((sight.decisions == decisions[:, None]).argmax(axis=1))
