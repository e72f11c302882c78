"""The command that repeats a study."""

import os
from collections.abc import Mapping
from typing import Any

from palace_gym.files.commands import command_line

_LISTS = ("scenarios", "methods", "faults", "agents", "demand")  # their flags part items by commas


def study_command(name: str | None, flags: Mapping[str, Any], out: str) -> str:
    """A shell command where flags can say it all, and else the call in Python."""
    flags = {key: value for key, value in flags.items() if key not in ("workers", "out")}
    drops_plugins = name and "plugins" in flags and not flags["plugins"]
    if drops_plugins or not all(_fits_a_flag(value) for key, value in flags.items() if key in _LISTS):
        given = {"overrides" if key == "set" else key: value for key, value in flags.items()}
        keywords = "".join(f"{key}={_literal(value)}, " for key, value in given.items())
        return f"palace_gym.bench({f'{name!r}, ' if name else ''}{keywords}out={out!r})"
    line: dict[str, Any] = {}
    for key, value in flags.items():
        if key in _LISTS and isinstance(value, list | tuple | range):
            value = ",".join(map(str, value))
        elif key == "seeds" and isinstance(value, range):
            value = f"{value[0]}..{value[-1]}"
        elif value is False:
            key, value = f"no_{key}", True
        line["plugin" if key == "plugins" else key] = value
    return command_line(["bench", *([name] if name else [])], line | {"out": out})


def _fits_a_flag(value: Any) -> bool:
    if isinstance(value, str):  # its commas part it already
        return True
    items = value if isinstance(value, list | tuple | range) else [value]
    return all(isinstance(item, str | int | float | os.PathLike) and "," not in str(item) for item in items)


def _literal(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return repr(os.fspath(value) if isinstance(value, os.PathLike) else value)
