"""The `key: value` lines between two `---` at the top of a document.

They are often a template or written for another tool, and need not be valid YAML. So a key that cannot be
read is passed over with a notice. But a user or scope is refused, since the notes would then be shared.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from palace_gym.errors import InputError, unread
from palace_gym.files.yaml_file import Source, parse_yaml
from palace_gym.memory.notes import OTHER_NAMES, check_text

ISO_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(?!\d)")

_AUDIENCE = ("user", "scope")
_KEYS = ("author", "title", "date", *_AUDIENCE)
_OTHER_NAMES = OTHER_NAMES | {"date": ("time", *OTHER_NAMES["time"])}
_BLOCK = re.compile(r"\A---[ \t]*\n(\w[\w -]*:.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
# A key, and all up to the next line that starts with one.
_ENTRY = re.compile(r"""^["']?(\w[^:"'\n]*)["']? *:(.*(?:\n(?!["']?\w[^:\n]*:).*)*)""", re.MULTILINE)
_COMMENT = re.compile(r"\n[ \t]*#.*")
# What may have been meant as front matter: TOML, or a block that is not closed or starts with no key.
_OPENING = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n.*?(?:^\1|\Z)", re.DOTALL | re.MULTILINE)
_NAMES_AUDIENCE = re.compile(r"""^[ \t]*["']?(user|scope)["']?[ \t]*[:=]""", re.MULTILINE)


@dataclass
class FrontMatter:
    end: int = 0  # where the text goes on
    values: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def read_front_matter(text: str, path: Path) -> FrontMatter:
    front = FrontMatter()
    if block := _BLOCK.match(text):
        front.end = block.end()
        for entry in _ENTRY.finditer(text, *block.span(1)):
            key = entry[1].strip().lower()
            if key not in _AUDIENCE:
                _read_detail(front, key, _COMMENT.sub("", entry[2]).strip())
            elif key in front.values or (name := _name_in(entry[0])) is None:
                raise InputError(
                    f"{_place(text, entry.start(), path)}: '{key}' takes one name. Write it once, as "
                    f"`{key}: NAME`, or leave it out to share the notes."
                )
            else:
                check_text(name, f"{path}: its {key}")
                front.values[key] = name
    if opening := _OPENING.match(text):
        for stray in _NAMES_AUDIENCE.finditer(opening[0]):
            if stray[1] not in front.values:
                raise InputError(
                    f"{_place(text, stray.start(), path)}: '{stray[1]}' cannot be read here, so the notes "
                    f"would be shared. Start the file with the three lines `---`, `{stray[1]}: NAME` and "
                    "`---`, or rename the key."
                )
    return front


def _read_detail(front: FrontMatter, key: str, written: str) -> None:
    value = written.strip("\"' \t")
    if key not in _KEYS:
        front.notices.append(f"in front matter, {unread('keys', [key], _KEYS, _OTHER_NAMES)}")
    elif "\n" in value or value.startswith("- "):
        front.notices.append(f"in front matter, '{key}' is not read unless it is one value on one line.")
    elif key == "date" and value and not ISO_DATE.match(value):
        front.notices.append("in front matter, 'date' is not read unless it is like 2026-03-02.")
    elif value:
        if key in front.values:
            front.notices.append(f"in front matter, '{key}' is repeated, and only the last is read.")
        front.values[key] = value


def _name_in(entry: str) -> str | None:
    """The entry's value if it is one name, or empty if it is left blank."""
    try:
        parsed = parse_yaml(entry, Source(""))
    except InputError:
        return None
    if not isinstance(parsed, dict) or len(parsed) != 1:
        return None
    (name,) = parsed.values()
    if name is None:  # in YAML, `user: #ana` is a comment
        return None if "#" in entry.partition("\n")[0] else ""
    return name.strip() if isinstance(name, str) else None


def _place(text: str, offset: int, path: Path) -> str:
    line = text.count("\n", 0, offset) + 1
    return f"{path}, line {line}"
