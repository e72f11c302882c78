"""Writing the `palace` command that repeats something."""

import json
import os
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from palace_gym.errors import InputError
from palace_gym.files.yaml_file import Source, parse_yaml


def command_line(words: Iterable[object], flags: Mapping[str, Any]) -> str:
    """A list repeats its flag, a mapping gives KEY=VALUE for each item, and None leaves the flag out."""
    line = ["palace", *map(str, words)]
    for key, value in flags.items():
        flag = f"--{key.replace('_', '-')}"
        if isinstance(value, Mapping):
            value = [f"{name}={as_yaml(item)}" for name, item in value.items()]
        if value is True:
            line.append(flag)
        elif value is not None and value is not False:
            for item in value if isinstance(value, list | tuple) else [value]:
                line += [flag, str(item)]
    return shlex.join(line)


def as_yaml(value: Any) -> str:
    """Text that `--set` reads back as this value."""
    if isinstance(value, str):
        with suppress(InputError):
            if parse_yaml(value, Source("")) == value:
                return value
    return json.dumps(value, ensure_ascii=False, default=plain)


def plain(value: Any) -> Any:
    """For JSON: what Python callers pass in place of plain data."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(
        f"a study's settings must be plain data, and {value!r:.60} is not. "
        "Register a method that is built from it, and name that method."
    )
