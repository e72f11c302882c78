"""What goes into a memory, and the questions that are put to it."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from enum import IntEnum
from typing import Any

from palace_gym.errors import InputError, unknown
from palace_gym.files import zones
from palace_gym.files.times import TimeStyle, read_times

MAX_TEXT_LENGTH = 100_000
TITLE_SEPARATOR = " > "  # between the headings of a title
WORD_PREFIX = "@word/"
# Ids of the nodes that memory makes by itself.
RESERVED_IDS = ("@palace", "@wing/", "@room/", "@closet/", "@entity/", WORD_PREFIX, "@hub/")


class Type(IntEnum):
    CONCEPT = 0
    ENTITY = 1
    EVENT = 2
    GOAL = 3
    CONSTRAINT = 4
    PREFERENCE = 5


@dataclass(frozen=True, slots=True)
class Note:
    """One memory, verbatim. Only its text is needed."""

    text: str
    id: str = ""
    author: str = ""
    time: datetime | None = None
    wing: str = ""
    room: str = ""
    closet: str = ""
    source: str = ""  # the file that it came from
    scope: str = ""
    user: str = ""
    agent: str = ""  # who wrote it, if not the owner; such a note starts unconfirmed
    type: str = ""  # inferred when left out; a stated goal is a standing cue
    subject: str = ""
    relation: str = ""
    value: str = ""
    title: str = ""  # what it is about; in Markdown, the headings above its closet's

    def __deepcopy__(self, memo: dict[int, Any]) -> "Note":
        return self

    @classmethod
    def fact(cls, subject: str, relation: str, value: str, **details: Any) -> "Note":
        text = details.pop("text", "") or f"{subject} {relation.replace('_', ' ')} {value}"
        return cls(text, subject=subject, relation=relation, value=value, **details)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Note":
        time = stored.get("time")
        return cls(**{**stored, "time": datetime.fromisoformat(time) if time else None})

    def to_json(self) -> dict[str, str]:
        """The fields that are set."""
        values = ((name, getattr(self, name)) for name in NOTE_FIELDS)
        return {name: value.isoformat() if name == "time" else value for name, value in values if value}


NOTE_FIELDS = tuple(field.name for field in fields(Note))
# What other systems call a note's fields. These only make suggestions.
OTHER_NAMES: dict[str, tuple[str, ...]] = {
    "time": ("date", "timestamp", "created", "created_at"),
    "author": ("speaker", "from", "by"),
    "user": ("owner", "user_id", "username", "private"),
}


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    evidence: tuple[str, ...] = ()  # drawer ids, notes' paths or quoted passages


def digest(*parts: str, size: int = 6) -> str:
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=size).hexdigest()


def in_utc(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def read_stamps(texts: Sequence[str], places: Sequence[str]) -> list[datetime]:
    """Each time stays in its own zone, which tells its day. One that names none is in UTC."""
    return [in_utc(moment) for moment in read_times(texts, places, TimeStyle())]


def check(note: Note, place: str) -> None:
    for name in NOTE_FIELDS:
        value = getattr(note, name)
        if not isinstance(value, datetime | None if name == "time" else str):
            wanted = "datetime" if name == "time" else "string"
            raise InputError(f"{place}: its {name} is a {type(value).__name__}. Give a {wanted}.")
        if isinstance(value, str) and value:
            check_text(value, f"{place}: its {name}")
    if not note.text.strip():
        raise InputError(f"{place}: it has no text. Give 'text', or 'subject', 'relation' and 'value'.")
    if 0 < sum(bool(part.strip()) for part in (note.subject, note.relation, note.value)) < 3:
        raise InputError(f"{place}: a fact needs a subject, a relation and a value. Give all three.")
    if note.id.startswith(RESERVED_IDS):
        raise InputError(f"{place}: ids like '{note.id}' are kept for the palace's own nodes. Drop the '@'.")
    if note.type and note.type.upper() not in Type.__members__:
        raise unknown("type", note.type, [member.name.lower() for member in Type], place)


def check_text(text: str, what: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"{what} is over the limit of {MAX_TEXT_LENGTH:,} characters. Split it.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{what} has a broken character at {error.start + 1}. Remove it.") from None


def _content_id(note: Note, place: str) -> str:
    content = replace(note, source="", title="", time=note.time and zones.in_utc(note.time, None, place))
    return digest(*(f"{name}={value}" for name, value in content.to_json().items()))


def with_ids(notes: Iterable[Note | str]) -> list[Note]:
    """Checked notes, each with an id of its own. One that is made up depends only on the note."""
    named: dict[str, Note] = {}
    repeats: Counter[str] = Counter()
    for number, given in enumerate(notes, 1):
        note = Note(given) if isinstance(given, str) else given
        if not isinstance(note, Note):
            raise InputError(f"memory {number}: it is a {type(note).__name__}. Give a Note or a string.")
        check(note, f"memory {number}")
        if note.time and not note.time.tzinfo:
            note = replace(note, time=in_utc(note.time))
        if not note.id:
            stem = _content_id(note, f"memory {number}")
            repeats[stem] += 1
            note = replace(note, id=stem if repeats[stem] == 1 else f"{stem}-{repeats[stem]}")
        if note.id in named:
            sources = " and ".join(dict.fromkeys(filter(None, (named[note.id].source, note.source))))
            raise InputError(f"{sources or 'memories'}: the id '{note.id}' is used twice. Give each its own.")
        named[note.id] = note
    return list(named.values())
