"""Text files, with any of the line ends that editors produce."""

import codecs
import json
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

import webencodings  # type: ignore[import-untyped]

from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_FILE_BYTES, MAX_LINES, refuse_over

_BLOCK_BYTES = 2**20


def read_text(path: Path, encoding: str = "UTF-8", encoding_key: str | None = None) -> str:
    """The file's text, with `\\n` line ends and with accents in one form.

    A byte-order mark overrules `encoding`. `encoding_key` is the setting, if any, by which users choose it.
    """
    raw = _read_bytes(path)
    fix = "Save the file as UTF-8"
    if encoding_key:
        fix += f", or name its encoding in `{encoding_key}`, such as windows-1252 or utf-16le"
    try:
        text: str = webencodings.decode(raw, encoding_named(encoding), errors="strict")[0]
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise InputError(f"{path}, line {line}: this is not {encoding} text. {fix}.") from None
    if "\0" in text.partition("\n")[0]:
        raise InputError(f"{path}, line 1: this is not {encoding} text, since it has zero bytes. {fix}.")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def read_lines(path: Path) -> list[tuple[int, str]]:
    """Each line that holds something, stripped and with its number."""
    text = read_text(path)
    check_line_count(text, path)
    return [(number, line) for number, line in enumerate(map(str.strip, text.split("\n")), 1) if line]


def check_line_count(text: str, path: Path) -> None:
    refuse_over(text.count("\n", 0, -1) + 1, MAX_LINES, "lines", str(path))


def encoding_named(name: str) -> webencodings.Encoding:
    """By its name on the web or in Python."""
    try:
        if known := webencodings.lookup(name):
            return known
        "a".encode(name)  # refuses codecs that are not for text, such as zip
        return webencodings.Encoding(name, codecs.lookup(name))
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding '{name}'. Give one such as windows-1252 or shift_jis.") from None


def parse_json(text: str | bytes, path: Path) -> Any:
    """A repeated key is an error."""
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: this is not valid JSON ({error.msg}). Mend it, or export it again."
        ) from None
    except RecursionError:
        raise InputError(f"{path}: this JSON nests too deep. Flatten it.") from None
    except ValueError as error:
        raise InputError(f"{path}: this JSON cannot be read: {error}. Mend it.") from None


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object's keys and values. Left to itself, `json` keeps the last of a repeated key."""
    named = dict(pairs)
    if len(named) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key '{key}' comes twice")
    return named


def _read_bytes(path: Path) -> bytearray:
    raw = bytearray()
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            # A pipe tells no size beforehand.
            while size <= MAX_FILE_BYTES and (block := file.read(_BLOCK_BYTES)):
                raw += block
                size = len(raw)
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path.") from None
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path}: the file is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
    return raw
