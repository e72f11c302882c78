"""The names in a text and the type of a memory, by rule. The cue phrases are English."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from palace_gym.memory.notes import Note, Type
from palace_gym.memory.text.dates import MONTHS, TIME_WORDS
from palace_gym.memory.text.languages import FUNCTION_WORDS
from palace_gym.memory.text.words import exact_key, name_key


class Subtype(IntEnum):
    NONE = 0
    ACTOR = 1
    PLACE = 2
    ORGANISATION = 3
    IDENTIFIER = 4
    TOPIC = 5
    FACT = 6
    DECISION = 7
    DEADLINE = 8
    DISLIKE = 9
    PROJECT_CONTEXT = 10
    DECISION_CONTEXT = 11
    FIRED_TOGETHER = 12
    CLIQUE = 13


class Mention(NamedTuple):
    key: str
    name: str
    subtype: Subtype
    confidence: float


_STATED, _CAPITALISED, _OPENS_SENTENCE = 1.0, 0.9, 0.6
_LONGEST_NAME = 6  # words

_NO_ENTITY = FUNCTION_WORDS["english"] | {
    *MONTHS,
    *re.findall(
        r"\w+",
        """today tomorrow yesterday tonight noon midnight meeting meetings call calls discussion discussions
        monday tuesday wednesday thursday friday saturday sunday hey hi hello dear thanks wow ok okay
        please""",
    ),
}
_CLOCK_TIME = re.compile(
    r"\d{1,2}([:.]\d\d){0,2}\s*([ap]\.?m\.?|o'?clock)|\d{1,2}(:\d\d){1,2}", re.IGNORECASE
)
_MARKED = re.compile(
    r"\[\[([^\[\]|\n]{1,60})[^\[\]\n]{0,60}\]\]|(?<![\w&/])#([^\W\d][\w-]{1,60})|`([^`\s]{2,60})`"
)
_USER = re.compile(r"\buser:\w[\w-]*")
_TOKEN = re.compile(r"\b[A-Z]{1,2}[-+](?![\w+-])|(?<= )-\d+\b|\w+(?:[-.'’&]\w+)*(?:\+\+|#)?|[^\w \t]")
_NUMBER = re.compile(r"-?\d+(\.\d+)*")
_KATAKANA = re.compile("[\u30a1-\u30fa\u30fc]{3,}")
_CLITIC = re.compile(r"['’](s|m|d|t|ll|re|ve)$")
_TITLES = frozenset({"mr", "mrs", "ms", "dr", "prof"})
_ACTS = re.compile(
    r"said|says|asked|wants|needs|plans|decided|agreed|approved|prefers|likes|works|leads|chose"
)
_ORGANISATION = re.compile(
    r"\b(inc|ltd|llc|gmbh|corp|company|university|institute|hospital|bank)$", re.IGNORECASE
)

# The first that matches gives a memory its type.
_TYPE_CUES = [
    (re.compile(rf"\b({phrases})\b"), kind, subtype)
    for phrases, kind, subtype in (
        ("deadline|due by|no later than", Type.CONSTRAINT, Subtype.DEADLINE),
        ("must|cannot|required|forbidden|not allowed|at most|at least", Type.CONSTRAINT, Subtype.NONE),
        ("decided|agreed|approved|chose", Type.EVENT, Subtype.DECISION),
        ("goal|objective|(wants?|plans?|aims?|intends?|hopes?) to", Type.GOAL, Subtype.NONE),
        ("dislikes?|hates?", Type.PREFERENCE, Subtype.DISLIKE),
        ("prefers?|favou?rite|likes|loves|enjoys|(i|we) (like|love|enjoy)", Type.PREFERENCE, Subtype.NONE),
        ("happened|went|met|started|finished|launched", Type.EVENT, Subtype.NONE),
    )
]


def type_of(note: Note) -> tuple[Type, Subtype]:
    if note.type:
        return Type[note.type.upper()], Subtype.NONE
    text = note.text.lower()
    for cue, kind, subtype in _TYPE_CUES:
        if cue.search(text):
            return kind, subtype
    if note.subject:
        return Type.CONCEPT, Subtype.FACT
    return Type.EVENT if TIME_WORDS.search(text) else Type.CONCEPT, Subtype.NONE


def mentions(note: Note) -> list[Mention]:
    """Each name once, with how sure the rule is that it is one."""
    best: dict[str, Mention] = {}
    for name, subtype, confidence in _candidates(note):
        key = exact_key(name)
        letters = name_key(name)
        is_noise = key in _NO_ENTITY or letters.isdigit() or _CLOCK_TIME.fullmatch(name.strip())
        if letters and not is_noise and (key not in best or confidence > best[key].confidence):
            best[key] = Mention(key, name.removeprefix("user:"), subtype, confidence)
    return list(best.values())


def _candidates(note: Note) -> Iterator[tuple[str, Subtype, float]]:
    for end in (note.subject, note.value):
        if end and len(end.split()) <= _LONGEST_NAME:
            yield end, Subtype.ACTOR if end.startswith("user:") else Subtype.NONE, _STATED
    for user in _USER.findall(note.text):
        yield user, Subtype.ACTOR, _STATED
    for link, tag, code in _MARKED.findall(note.text):
        yield link or tag or code, Subtype.IDENTIFIER if code else Subtype.TOPIC, _STATED
    for loanword in _KATAKANA.findall(note.text):
        yield loanword, Subtype.NONE, _CAPITALISED
    yield from _capitalised(_TOKEN.findall(note.text))


def _capitalised(tokens: list[str]) -> Iterator[tuple[str, Subtype, float]]:
    """Runs of capitalised words. At the start of a sentence a capital alone proves little."""
    end = 0
    for start, token in enumerate(tokens):
        if start < end or not _may_name(token):
            continue
        end = start + 1
        while end < len(tokens) and end - start < _LONGEST_NAME and not _CLITIC.search(tokens[end - 1]):
            if not (_may_name(tokens[end]) or _is_a_number_in_a_name(tokens[end : end + 2])):
                break
            end += 1
        name = _CLITIC.sub("", " ".join(tokens[start:end]))
        before = [word.lower() for word in tokens[max(start - 2, 0) : start]]
        subtype = _subtype(name, before, tokens[end] if end < len(tokens) else "")
        opens = not before or not (before[-1][-1].isalnum() or before[-1] in ",;(")
        opens &= not (before and before[-1] in '"“' and tokens[end : end + 1] in (['"'], ["”"]))  # a title
        plain = end == start + 1 and name == token and name[1:].islower() and subtype == Subtype.NONE
        yield name, subtype, _OPENS_SENTENCE if opens and plain else _CAPITALISED
        if opens and end > start + 1:  # "Ask Maria" may be a verb and a name
            yield name.partition(" ")[2], Subtype.NONE, _OPENS_SENTENCE


def _may_name(token: str) -> bool:
    if not token[0].isupper() or len(token) < 2:
        return False
    word = token.lower()
    return (
        _CLITIC.sub("", word) not in _NO_ENTITY and word not in _TITLES and not word.endswith(("n't", "n’t"))
    )


def _is_a_number_in_a_name(tokens: list[str]) -> bool:
    """As in "Lab 7" and "Room 1.12", but not "Anna 3 pm" or "Anna 10:30"."""
    return bool(_NUMBER.fullmatch(tokens[0])) and "".join(tokens[1:]).lower() not in (":", "am", "pm")


def _subtype(name: str, before: list[str], after: str) -> Subtype:
    if _ORGANISATION.search(name):
        return Subtype.ORGANISATION
    titled = [word for word in before if word != "."][-1:]
    if _TITLES.intersection(titled) or _ACTS.fullmatch(after):
        return Subtype.ACTOR
    if before and before[-1] in ("in", "near"):
        return Subtype.PLACE
    return Subtype.IDENTIFIER if any(map(str.isdigit, name)) else Subtype.NONE
