"""`--set KEY=VALUE`: changing any key of a scenario before it is checked."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_YAML_DEPTH, refuse_over
from palace_gym.files.yaml_file import KeyPath, Source, parse_yaml


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """Values are YAML, so `[a, b]` is a list and `null` removes a key."""
    overrides = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set {setting}: write it as KEY=VALUE, such as shield.mode=monitor.")
        is_time_format = value.startswith("%")  # no YAML value can start so
        overrides[key.strip()] = value if is_time_format else parse_yaml(value, Source(f"--set {key}"))
    return overrides


def overridden(data: dict[str, Any], overrides: Mapping[str, Any], source: Source) -> dict[str, Any]:
    """A changed copy. In a list a number picks one item, and any other key reaches them all."""
    for key, value in overrides.items():
        keys = key.replace("[", ".").replace("]", "").split(".")
        refuse_over(len(keys), MAX_YAML_DEPTH, "levels of keys", f"--set {key[:40]}")
        data = _with(data, keys, value, (), source, key)
    return data


def _with(data: Any, keys: list[str], value: Any, path: KeyPath, source: Source, whole: str) -> Any:
    if not keys:
        source.overridden.add(path)
        return value
    key = keys[0]
    rest = keys[1:]
    is_index = re.fullmatch(r"[0-9]{1,18}", key)
    if is_index and path in (("jobs",), ("faults",)) and isinstance(data, dict):
        data = [data]
    if isinstance(data, list | tuple):
        if not is_index:
            if not data:
                raise InputError(f"--set {whole}: the list '{path[-1]}' is empty. Set it whole.")
            return [_with(item, keys, value, (*path, i), source, whole) for i, item in enumerate(data)]
        if int(key) >= len(data):
            raise InputError(f"--set {whole}: the list has {len(data)} items. Count them from 0.")
        changed = _with(data[int(key)], rest, value, (*path, int(key)), source, whole)
        return [*data[: int(key)], changed, *data[int(key) + 1 :]]
    if data is not None and not isinstance(data, dict):
        raise InputError(f"--set {whole}: '{path[-1]}' is a single value, with no key '{key}'. Set it whole.")
    data = data or {}
    if value is None and not rest and key in data:
        return {name: item for name, item in data.items() if name != key}
    return data | {key: _with(data.get(key), rest, value, (*path, key), source, whole)}
