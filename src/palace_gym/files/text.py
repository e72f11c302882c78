"""Text files, with any of the line ends that editors produce."""

import codecs
import json
import unicodedata
from pathlib import Path
from typing import Any

import webencodings  # type: ignore[import-untyped]

from palace_gym.errors import InputError

MAX_FILE_BYTES = 256 * 2**20


def read_text(path: Path, encoding: str = "UTF-8", encoding_key: str | None = None) -> str:
    """The file's text, with `\\n` line ends and with accents in one form.

    A byte-order mark overrules `encoding`. `encoding_key` is the setting, if any, by which users choose it.
    """
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: the file is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path.") from None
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
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not valid JSON ({error}). Mend it.") from None
