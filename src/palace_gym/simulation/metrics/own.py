"""A method's own metrics as plain JSON data, so that an odd one costs only itself."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

_DEEPEST = 20
_MARKS = ("solved", "drawer_visits", "faults_struck")  # readers tell the kind of a run by these


def plain_metrics(own: Mapping[Any, Any], taken: Collection[str]) -> tuple[dict[str, Any], list[str]]:
    """The metrics, and a warning for each that is not as the method gave it. It cannot replace the run's."""
    metrics, warnings = {}, []
    for key, value in own.items():
        name = _text(key)
        if name in taken or name in _MARKS:
            warnings.append(
                f"the method's metric '{name}' is left out, as that name is the run's. Rename it."
            )
            continue
        oddities: list[str] = []
        try:
            metrics[name] = _plain(value, oddities, _DEEPEST)
        except (ArithmeticError, ValueError, RecursionError) as error:
            metrics[name] = None
            oddities = [f"a value that JSON cannot hold ({error})"]
        if oddities:
            warnings.append(
                f"the method's metric '{name}' has null in place of {oddities[0]}. "
                "Give finite numbers, text or None, or lists or dicts of those."
            )
    return metrics, warnings


def _plain(value: Any, oddities: list[str], depth: int) -> Any:
    if not depth:
        raise RecursionError("it is nested too deeply, or holds itself")
    with suppress(AttributeError, TypeError, ValueError, RuntimeError):  # it is no array, or has more numbers
        value = value.item()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, Mapping):
        return {_text(key): _plain(part, oddities, depth - 1) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part, oddities, depth - 1) for part in value]
    if not isinstance(value, Real | Decimal):
        oddities.append(f"a value of the type {type(value).__name__}")
    elif not math.isfinite(value):
        oddities.append(str(value))
    else:
        return int(value) if isinstance(value, Integral) else float(value)
    return None


def _text(value: Any) -> str:
    """Half a surrogate pair could be written to no file."""
    return (value if isinstance(value, str) else str(value)).encode(errors="backslashreplace").decode()
