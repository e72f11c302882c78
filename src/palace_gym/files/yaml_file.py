"""YAML without its surprises.

Every scalar stays text until a schema says what it is, so nodes called `no`, `007` or `1:30` keep
their names and `1e-3` is a number where a number is wanted. A repeated key is an error.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_YAML_DEPTH, MAX_YAML_VALUES
from palace_gym.files.text import read_text

KeyPath = tuple[str | int, ...]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass
class Source:
    """Where data came from, so that an error can name the file, the line and the key."""

    name: str
    lines: dict[KeyPath, int] = field(default_factory=dict)
    overridden: set[KeyPath] = field(default_factory=set)
    elsewhere: dict[KeyPath, str] = field(default_factory=dict)  # the places of what other files gave
    notices: list[str] = field(default_factory=list)  # of what was passed over in reading

    def place(self, *path: str | int) -> str:
        if path in self.elsewhere:
            return self.elsewhere[path]
        prefixes = [path[:length] for length in range(len(path), 0, -1)]
        if path[1:2] == (0,) and path[:2] not in self.lines and path[:1] in self.lines:
            return self.place(path[0], *path[2:])  # a list of one, written without the list
        line = next((self.lines[prefix] for prefix in prefixes if prefix in self.lines), None)
        if any(prefix in self.overridden for prefix in prefixes):
            line = None
        dotted = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).lstrip(".")
        return ", ".join(filter(None, [self.name, f"line {line}" if line else "", dotted]))


def read_yaml(path: Path) -> tuple[dict[str, Any], Source]:
    """The mapping in a file."""
    source = Source(str(path))
    data = parse_yaml(read_text(path), source)
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected `key: value` lines at the top level. Start with `format: 1`.")
    return data, source


def parse_yaml(text: str, source: Source) -> Any:
    try:
        return _Builder(text, source).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = "Check the brackets and the indentation, which must be spaces."
        for number, written in enumerate(text.split("\n")[:line], 1):
            if number >= line - 1 and "\xa0" in written:
                fix = f"Line {number} has a no-break space: type a plain one in its place."
            elif number == line and re.search(r":\s+%", written):
                fix = "Put quotes around a value that starts with %."
        raise InputError(
            f"{source.name}, line {line}: this is not valid YAML ({error.problem}). {fix}"
        ) from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError(f"{source.name}: it holds characters that are not text. Remove them.") from None


class _Builder:
    """Builds plain data from the parser's events, within the limits on depth and size."""

    def __init__(self, text: str, source: Source) -> None:
        self.events = yaml.parse(text, Loader=_LOADER)
        self.source = source
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = 0

    def document(self) -> Any:
        documents = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                documents.append(self.value(event, ()))
                if len(documents) > 1 and documents[-1] is not None:
                    raise self.error(event, "a second document starts here. Keep one to a file.")
        return documents[0] if documents else None

    def value(self, event: Any, path: KeyPath) -> Any:
        if len(path) > MAX_YAML_DEPTH:
            raise self.error(event, f"it nests deeper than {MAX_YAML_DEPTH} levels. Flatten it.")
        self.source.lines.setdefault(path, event.start_mark.line + 1)
        before = self.size
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(event, f"*{event.anchor} is not defined. Define it above with &.")
            value, size = self.anchors[event.anchor]
            self.grow(event, size)
            return _copy(value)
        self.grow(event, 1)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise self.error(event, f"the tag {event.tag} is not supported. Write plain values.")
        if isinstance(event, yaml.ScalarEvent):
            value = None if event.implicit[0] and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                value.append(self.value(item, (*path, len(value))))
        else:
            value = self.mapping(path)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.size - before)
        return value

    def mapping(self, path: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self.error(key, "a key must be a name. Put it in quotes.")
            if key.value in mapping:
                raise self.error(key, f"the key '{key.value}' is repeated. Keep one of them.")
            self.source.lines[(*path, key.value)] = key.start_mark.line + 1 if key.start_mark else 1
            mapping[key.value] = self.value(next(self.events), (*path, key.value))
        if "<<" in mapping:
            merged = mapping.pop("<<")
            for defaults in merged if isinstance(merged, list) else [merged]:
                if not isinstance(defaults, dict):
                    raise self.error(key, "`<<` merges mappings only. Point it at one.")
                mapping = defaults | mapping
        return mapping

    def grow(self, event: Any, size: int) -> None:
        self.size += size
        if self.size > MAX_YAML_VALUES:
            raise self.error(
                event, f"it has over {MAX_YAML_VALUES:,} values, with its aliases written out. Use fewer."
            )

    def error(self, event: Any, problem: str) -> InputError:
        return InputError(f"{self.source.name}, line {event.start_mark.line + 1}: {problem}")


def _copy(value: Any, depth: int = 0) -> Any:
    """An alias gets containers of its own, so that overriding one use leaves the others."""
    if depth > MAX_YAML_DEPTH:
        raise yaml.MarkedYAMLError(problem=f"aliases nest deeper than {MAX_YAML_DEPTH} levels")
    if isinstance(value, dict):
        return {key: _copy(item, depth + 1) for key, item in value.items()}
    return [_copy(item, depth + 1) for item in value] if isinstance(value, list) else value
