"""One agent's spaces, for Gymnasium."""

import string
from typing import Any

import numpy as np
from gymnasium import spaces

from palace_gym.errors import unknown
from palace_gym.world.observations.layout import Format

MASK_PLACES = ("observation", "info")

_SAMPLED_TEXT = 4_096  # characters


class ActionWithMessage(spaces.Dict):
    """It takes an agent's `action_mask` as it is, since PettingZoo passes that to `sample`."""

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        masks = {"action": mask, "message": None} if isinstance(mask, np.ndarray) else mask
        return super().sample(masks, probability)


class AnyText(spaces.Text):
    """Places and jobs may be named in any script."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


def action_space(format: Format) -> spaces.Space[Any]:
    action = spaces.Discrete(format.actions)
    if not format.messages:
        return action
    return ActionWithMessage({"action": action, "message": spaces.Box(-1, 1, (format.messages,))})


def observation_space(format: Format, mask: str) -> spaces.Space[Any]:
    if mask not in MASK_PLACES:
        raise unknown("place for the mask", mask, MASK_PLACES, "mask")
    seen: spaces.Space[Any] = spaces.Box(format.lowest, np.ones_like(format.lowest))
    if format.observation == "text":
        seen = AnyText(_SAMPLED_TEXT, min_length=0, charset=string.printable)
    if mask == "info":
        return seen
    return spaces.Dict(observation=seen, action_mask=spaces.Box(0, 1, (format.actions,), np.int8))
