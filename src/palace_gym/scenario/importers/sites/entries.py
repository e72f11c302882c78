"""Other tools' YAML and JSON, read a value at a time. Each value knows its place in the file."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from palace_gym.errors import InputError, unknown
from palace_gym.files.yaml_file import KeyPath, Source

_LARGEST = 1e12  # so that sums and squares stay finite
_FLAGS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
_FIX = "Mend it, or export the file again."


@dataclass(frozen=True, slots=True)
class Entry:
    """An absent value is None. It counts as an empty list or mapping, and as false."""

    value: Any
    source: Source
    path: KeyPath = ()

    @property
    def place(self) -> str:
        return self.source.place(*self.path)

    @property
    def is_given(self) -> bool:
        return self.value is not None and self.value != ""

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}")

    def __getitem__(self, key: str | int) -> "Entry":
        entry = self.get(key)
        if entry.value is None:
            what = f"item {key + 1}" if isinstance(key, int) else f"'{key}'"
            raise self.error(f"{what} is missing. {_FIX}")
        return entry

    def get(self, key: str | int) -> "Entry":
        if isinstance(key, int):
            items = self._as(list, "a list")
            value = items[key] if key < len(items) else None
        else:
            value = self._as(dict, "a mapping of keys to values").get(key)
        return Entry(value, self.source, (*self.path, key))

    def as_list(self) -> list["Entry"]:
        return [self.get(index) for index in range(len(self._as(list, "a list")))]

    def as_dict(self) -> dict[str, "Entry"]:
        return {key: self.get(key) for key in self._as(dict, "a mapping of keys to values")}

    def text(self, default: str | None = None) -> str:
        if default is not None and not self.is_given:
            return default
        if not self.is_given or isinstance(self.value, list | dict):
            raise self._wrong("a name")
        is_whole = isinstance(self.value, float) and self.value.is_integer()
        return str(int(self.value) if is_whole else self.value)

    def name_in(self, known: Collection[str], what: str) -> str:
        if self.text() not in known:
            raise unknown(what, self.text(), known, self.place)
        return self.text()

    def number(self, default: float | None = None, least: float = -_LARGEST) -> float:
        if default is not None and not self.is_given:
            return default
        try:
            number = math.nan if isinstance(self.value, bool) else float(self.value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not abs(number) <= _LARGEST:
            raise self._wrong("a number such as 1.5")
        if number < least:
            raise self._wrong(f"at least {least:g}")
        return number

    def positive(self) -> float:
        if self.number() < 1 / _LARGEST:
            raise self._wrong("over 0")
        return self.number()

    def whole(self, default: int | None = None) -> int:
        number = self.number(default, least=0)
        if number != int(number):
            raise self._wrong("a whole number")
        return int(number)

    def flag(self, default: bool = False) -> bool:
        if not self.is_given:
            return default
        if str(self.value).lower() not in _FLAGS:
            raise self._wrong("true or false")
        return _FLAGS[str(self.value).lower()]

    def _as(self, kind: type, wanted: str) -> Any:
        if self.value is None or self.value in ([], {}):
            return kind()
        if not isinstance(self.value, kind):
            raise self._wrong(wanted)
        return self.value

    def _wrong(self, wanted: str) -> InputError:
        # What a list or a mapping holds is not shown, since it may be private.
        kinds = {list: "a list", dict: "a mapping", type(None): "missing"}
        shown = kinds.get(type(self.value)) or repr(self.value)[:60]
        return self.error(f"it must be {wanted}, but is {shown}. {_FIX}")
