"""Memories and questions from files."""

import json
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from palace_gym.errors import InputError, unread
from palace_gym.files.tables import read_table
from palace_gym.files.text import check_line_count, read_text, without_repeats
from palace_gym.memory.editing.export import EXPORT_KEYS, EXPORT_MARK, EXPORT_VERSION, Record
from palace_gym.memory.ingest.folders import list_folder
from palace_gym.memory.ingest.markdown import read_document
from palace_gym.memory.notes import (
    NOTE_FIELDS,
    OTHER_NAMES,
    Note,
    Question,
    Type,
    check,
    check_text,
    read_stamps,
    with_ids,
)

_DOCUMENTS = (".md", ".markdown", ".txt", ".text", ".rst")
_TABLES = (".csv", ".tsv")
_JSON_LINES = (".jsonl", ".ndjson", ".json")
_SUFFIXES = _DOCUMENTS + _TABLES + _JSON_LINES
_FACT = ("subject", "relation", "value")
_QUESTION_FIELDS = ("id", "text", "evidence")
_MOST_NAMED = 5


class _Decimal(float):
    """A number in JSON that remembers how it was written."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


@dataclass
class Reading:
    """What one file or folder holds."""

    notes: list[Note] = field(default_factory=list)
    exported: list[Record] = field(default_factory=list)  # lines of an export, with ratings and links
    skipped: list[Path] = field(default_factory=list)
    given_ids: set[str] = field(default_factory=set)  # the others are made up
    ignored: list[Path] = field(default_factory=list)  # by git
    unread: set[str] = field(default_factory=set)  # columns and keys that are no field of a note
    passed_over: list[tuple[str, Path]] = field(default_factory=list)  # any other notice, with its file

    def notices(self, path: Path) -> Iterator[str]:
        """Of the keys and columns that were not read."""
        if self.unread:
            yield f"{path}: {unread('fields', sorted(self.unread), NOTE_FIELDS, OTHER_NAMES)}"
        files: dict[str, list[str]] = {}
        for message, file in dict.fromkeys(self.passed_over):
            files.setdefault(message, []).append(str(file))
        for message, names in files.items():
            yield f"{message} Files: {some(names)}."

    def joined(self, table: "Reading", file: Path) -> "Reading":
        """With what a skipped file holds."""
        return Reading(
            self.notes + table.notes,
            self.exported + table.exported,
            [other for other in self.skipped if other.resolve() != file.resolve()],
            self.given_ids | table.given_ids,
            self.ignored,
            self.unread | table.unread,
            self.passed_over + table.passed_over,
        )


def some(names: list[str]) -> str:
    return f"{len(names)} ({', '.join(names[:_MOST_NAMED])})"


def read_notes(path: str | Path, notice: Callable[[str], None] = warnings.warn) -> list[Note]:
    """The memories in a JSON Lines, CSV, text or Markdown file, or in a folder of them."""
    reading = read_source(Path(path))
    for message in reading.notices(Path(path)):
        notice(message)
    return reading.notes


def read_source(path: Path, may_be_empty: bool = False) -> Reading:
    reading = Reading()
    if path.is_dir():
        _read_folder(path, reading)
    elif path.suffix.lower() in _SUFFIXES or not path.exists():
        _read_file(path, PurePosixPath(path.name), reading)
    else:
        raise InputError(f"{path}: not a kind of file that holds memories. Use {', '.join(_SUFFIXES)}.")
    if reading.ignored and not (reading.notes or may_be_empty):
        raise InputError(f"{path}: it holds no memories that git does not ignore. Name the files to read.")
    if not (reading.notes or may_be_empty):
        raise InputError(
            f"{path}: it holds no memories. Give JSON Lines, CSV, text or Markdown with some text."
        )
    reading.notes = with_ids(reading.notes)
    return reading


def skipped_tables(folder: Path, reading: Reading, needed: set[str]) -> Iterator[tuple[Path, Reading]]:
    """The skipped files that could be read as memories. One whose source is `needed` must be readable."""
    for file in reading.skipped:
        if file.suffix.lower() in _TABLES + _JSON_LINES:
            inner = (file.parent.resolve() / file.name).relative_to(folder)
            source = PurePosixPath(folder.name, *inner.parts)
            table = Reading()
            try:
                _read_file(file, source, table)
                table.notes = with_ids(table.notes)
            except InputError:
                if str(source) in needed:
                    raise
            else:
                yield folder / inner, table


def read_questions(path: str | Path, notice: Callable[[str], None] = warnings.warn) -> list[Question]:
    """JSON Lines with `text`, and perhaps `id` and `evidence`."""
    questions: dict[str, Question] = {}
    keys: set[str] = set()
    for number, (place, record) in enumerate(_json_records(Path(path)), 1):
        keys.update(record)
        if record.get("text") is None:
            raise InputError(f"{place}: the question has no 'text'. Add it.")
        name = _as_text(record.get("id"), "id", place).strip() or str(number)
        if name in questions:
            raise InputError(f"{place}: the id '{name}' is used twice. Give each question its own.")
        listed = record.get("evidence")
        items = [
            _as_text(item, "evidence", place) for item in (listed if isinstance(listed, list) else [listed])
        ]
        evidence = tuple(dict.fromkeys(item.strip() for item in items if item.strip()))
        questions[name] = Question(name, _as_text(record["text"], "text", place), evidence)
    if not questions:
        raise InputError(f'{path}: it holds no questions. Write one a line, as {{"text": "..."}}.')
    if others := sorted(keys.difference(_QUESTION_FIELDS)):
        notice(f"{path}: {unread('fields', others, _QUESTION_FIELDS, {})}")
    return list(questions.values())


def _read_folder(folder: Path, reading: Reading) -> None:
    """Beside notes, a table or JSON Lines is more likely data or questions than memories."""
    files, reading.ignored = list_folder(folder)
    has_documents = any(file.suffix.lower() in _DOCUMENTS for file in files)
    for file in files:
        if file.suffix.lower() in (_DOCUMENTS if has_documents else _SUFFIXES):
            _read_file(file, PurePosixPath(folder.resolve().name, *file.relative_to(folder).parts), reading)
        else:
            reading.skipped.append(file)


def _read_file(path: Path, source: PurePosixPath, reading: Reading) -> None:
    if path.suffix.lower() in _DOCUMENTS:
        notes, notices = read_document(path, source)
        reading.notes += notes
        reading.passed_over += [(message, path) for message in notices]
        return
    records = _table_records(path) if path.suffix.lower() in _TABLES else list(_json_records(path))
    for place, record in records:
        if record.get(EXPORT_MARK, EXPORT_VERSION) != EXPORT_VERSION:
            raise InputError(
                f"{place}: exported in format {record[EXPORT_MARK]!r}. Upgrade palace-gym to read it."
            )
    reading.exported += [(place, record) for place, record in records if EXPORT_MARK in record]
    memories = [(place, record) for place, record in records if EXPORT_MARK not in record or "text" in record]
    notes = _notes(memories, source)
    reading.notes += notes
    for _, record in records:
        reading.unread |= record.keys() - NOTE_FIELDS - (EXPORT_KEYS if EXPORT_MARK in record else set())
    foreign = {
        name
        for (_, record), note in zip(memories, notes, strict=True)
        for name in ("type", *_FACT)
        if record.get(name) not in (None, "") and not getattr(note, name)
    }
    for name in sorted(foreign):
        where = f"one of {', '.join(Type.__members__).lower()}" if name == "type" else "part of a whole fact"
        reading.passed_over.append((f"'{name}' is not read where it is not {where}.", path))
    reading.given_ids.update(note.id for note in notes if note.id)


def _table_records(path: Path) -> list[Record]:
    try:
        rows = read_table(path, ["text"])
    except InputError as without_text:
        try:
            rows = read_table(path, _FACT)
        except InputError:
            raise without_text from None
    return [(row.place, row.cells) for row in rows]


def _notes(records: Sequence[Record], source: PurePosixPath) -> list[Note]:
    notes = []
    timed = {}
    for position, (place, record) in enumerate(records):
        given = {name: _as_text(record[name], name, place).strip() for name in NOTE_FIELDS if name in record}
        if time := given.pop("time", ""):
            timed[position] = time
        if EXPORT_MARK in record:
            given["text"] = _as_text(record["text"], "text", place)
        else:
            given = _with_defaults(given, source)
        details: dict[str, Any] = {"text": "", **given}
        note = Note.fact(**details) if all(map(given.get, _FACT)) else Note(**details)
        check(note, place)
        notes.append(note)
    times = read_stamps(list(timed.values()), [records[position][0] for position in timed])
    for position, moment in zip(timed, times, strict=True):
        notes[position] = replace(notes[position], time=moment)
    return notes


def _with_defaults(given: dict[str, str], source: PurePosixPath) -> dict[str, str]:
    """A mail's `subject` or a ticket's `type` is a column of the user's own, not one of ours."""
    foreign = [] if all(map(given.get, _FACT)) or not given.get("text") else list(_FACT)
    if given.get("type", "").upper() not in Type.__members__:
        foreign.append("type")
    return {"source": str(source)} | {
        name: text for name, text in given.items() if text and name not in foreign
    }


def _as_text(value: object, name: str, place: str) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"{place}: '{name}' holds a list or an object. Give a string.")
    if isinstance(value, _Decimal):
        # A data frame writes the id 7 as 7.0, but a fact's 1.10 is not 1.1.
        value = int(value) if value.is_integer() and name not in _FACT else value.spelling
    text = "" if value is None else str(value)
    check_text(text, f"{place}: '{name}'")
    return text


def _json_records(path: Path) -> Iterator[Record]:
    """One object a line; also objects that span lines, or one array of them."""
    text = read_text(path)
    check_line_count(text, path)
    decoder = json.JSONDecoder(object_pairs_hook=_fields, parse_float=_Decimal)
    offset = 0
    line = 1
    while offset < len(text):
        if text[offset] in " \t\n,\ufeff":
            line += text[offset] == "\n"
            offset += 1
            continue
        try:
            value, end = decoder.raw_decode(text, offset)
        except json.JSONDecodeError as error:
            fix = "Write one JSON object a line."
            raise InputError(
                f"{path}, line {error.lineno}, column {error.colno}: {error.msg}. {fix}"
            ) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {line}: {error}. Write one flat JSON object a line.") from None
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"{path}, item {number}" if isinstance(value, list) else f"{path}, line {line}"
            if not isinstance(item, Mapping):
                raise InputError(f'{place}: this is not an object. Write it as {{"text": "..."}}.')
            yield place, dict(item)
        line += text.count("\n", offset, end)
        offset = end


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return without_repeats([(key.strip().lower(), value) for key, value in pairs])
