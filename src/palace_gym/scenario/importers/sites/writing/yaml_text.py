"""YAML for people to edit: a value on one line, and comments. Users' text stays text in both."""

import re
import textwrap
from typing import Any

import yaml

_WIDTH = 108
_PLAIN = re.compile(r"[^\W\d]([\w ./-]*\w)?|\d+(\.\d+)?(s|min)")
_KEYWORDS = {"null", "true", "false", "yes", "no", "on", "off", "y", "n"}  # to other readers of YAML


def flow(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{key if key in ('x', 'y') else flow(key)}: {flow(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:.12g}" if value else "0"
    if _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS:
        return str(value)
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=float("inf")).rstrip("\n")


def wrapped(start: str, items: list[str]) -> str:
    """`start`, and then a list over as many lines as it needs."""
    indent = " " * (len(start) - len(start.lstrip()) + 2)
    lines = [f"{start}["]
    for number, item in enumerate(map(flow, items)):
        if number and len(lines[-1]) + len(item) > _WIDTH:
            lines[-1] = lines[-1].rstrip()
            lines.append(indent)
        lines[-1] += f"{item}, "
    return "\n".join(lines).removesuffix(", ") + "]"


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def comment(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent=f"# {bullet}",
        subsequent_indent=f"# {' ' * len(bullet)}",
        break_on_hyphens=False,
    )
