"""Checks on what a method or one of its stages returns, before it reaches a kernel."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from palace_gym.compiled import Flags, Ints, tight_kernel
from palace_gym.record.codes import LEAST_DECISION, NONE, agent_name

_LONGEST_REASON = 200


class InvalidProposalError(ValueError):
    """A method returned something that is no plan or no claim."""


def checked_plans(plans: Any, agents: int, nodes: int, what: str = "plans") -> Ints:
    """[agent, step], of nodes and actions."""
    return _checked(plans, agents, LEAST_DECISION, nodes, what, "node or action", 2)


def checked_claims(
    claims: Any, agents: int, slots: int, what: str = "claims", each: str = "job's slot"
) -> Ints:
    return _checked(claims, agents, NONE, slots, what, each, 1)[:, 0]


def checked_flags(flags: Any, agents: int, what: str) -> Flags:
    array = np.asarray(flags)
    if array.dtype != np.bool_ or array.shape != (agents,):
        raise InvalidProposalError(f"its {what} must be True or False for each of the {agents} agents")
    return array


def checked_reasons(why: Any, agents: int) -> dict[int, str]:
    if not isinstance(why, Mapping) or not all(agent in range(agents) for agent in why):
        raise InvalidProposalError("its `why` must be a dict from agents' numbers to a few words")
    return {int(agent): str(words)[:_LONGEST_REASON] for agent, words in why.items()}


def _checked(values: Any, agents: int, least: int, end: int, what: str, each: str, most_axes: int) -> Ints:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InvalidProposalError(f"its {what} differ in length; pad them with WAIT") from None
    if array.dtype.kind not in "iu":
        found = f"{array.dtype.name} values" if array.ndim else type(values).__name__
        raise InvalidProposalError(
            f"its {what} must be whole numbers, one {each} for each agent, not {found}"
        )
    if not 1 <= array.ndim <= most_axes or len(array) != agents or array.size == 0:
        raise InvalidProposalError(f"its {what} have the shape {array.shape}, but there are {agents} agents")
    array = array.reshape(agents, -1)
    # Clipped, or a value past 32 bits could wrap round to a valid one.
    fitting = array if array.dtype == np.int32 else array.astype(float).clip(least - 1, end)
    narrow = np.array(fitting, np.int32, order="C")
    agent, step = _first_outside(narrow, least, end)
    if agent != NONE:
        raise InvalidProposalError(
            f"its {what} give {agent_name(agent)} {array[agent, step]}, which is no {each}"
        )
    return narrow


@tight_kernel
def _first_outside(values: Ints, least: int, end: int) -> tuple[int, int]:
    for agent in range(values.shape[0]):
        for step in range(values.shape[1]):
            if not least <= values[agent, step] < end:
                return agent, step
    return NONE, NONE
