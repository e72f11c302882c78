"""Times in a scenario: whole steps or, where it has `step_seconds`, such as `90s` and `2min`."""

import math
import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationInfo

from palace_gym.files.limits import MAX_STEPS

_SECONDS = {"s": 1, "min": 60, "h": 3_600}
_WITH_UNIT = re.compile(r"\s*(\d{1,12}(?:\.\d{1,12})?)\s*(s|min|h)\s*")
WITH_EXPONENT = re.compile(r"\d+(\.\d+)?[eE]\+?\d\d?")  # as in 1e6, or 1.200E+03


def _in_steps(value: Any, info: ValidationInfo) -> Any:
    """To the nearest step, but what takes any time takes one."""
    if isinstance(value, str) and WITH_EXPONENT.fullmatch(value):
        return float(value)
    if not isinstance(value, str) or not (found := _WITH_UNIT.fullmatch(value)):
        return value
    step_seconds = (info.context or {}).get("step_seconds")
    if not step_seconds:
        raise ValueError(f"'{value}' needs the scenario's `step_seconds`. Give that, or write it in steps.")
    steps = float(found[1]) * _SECONDS[found[2]] / step_seconds
    return max(int(steps > 0), math.floor(min(steps, 2 * MAX_STEPS) + 0.5))


Step = Annotated[int, BeforeValidator(_in_steps), Field(ge=0, le=MAX_STEPS)]
Duration = Annotated[int, BeforeValidator(_in_steps), Field(ge=1, le=MAX_STEPS)]
