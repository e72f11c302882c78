"""Kinds of message. Messages travel in batches, as tables whose rows are made of 8-byte words."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from palace_gym.compiled import Ints, Table, row_type

ENVELOPE = ("sender", "recipient", "step")
LONGEST_TEXT = 128  # characters, unless the field says
_WORD = 8  # bytes
_NUMBERS = {int: np.int64, float: np.float64}


@dataclass(frozen=True)
class Field:
    name: str
    kind: type  # int, float or str
    most: int | None = None  # characters of a text, or numbers in a row
    is_list: bool = False  # it may hold fewer numbers, and `length_column` says how many

    @property
    def length_column(self) -> str:
        return f"{self.name}_length"

    @property
    def columns(self) -> dict[str, Any]:
        if self.most is None:
            return {self.name: _NUMBERS[self.kind]}
        if self.kind is str:
            return {self.name: f"U{self.most + self.most % 2}"}  # two characters to a word
        row = {self.name: (_NUMBERS[self.kind], (self.most,))}
        return row | {self.length_column: np.int64} if self.is_list else row

    @property
    def description(self) -> str:
        if self.kind is str:
            return f"text of up to {self.most} characters"
        number = "whole number" if self.kind is int else "number"
        if self.most is None:
            return f"a {number}"
        return f"{'up to ' if self.is_list else ''}{self.most} {number}s"

    def holds(self, values: Any) -> bool:
        """Whether each of the values would arrive as it is."""
        array = np.asarray(values, object if self.kind is str else None)
        if self.kind is int and array.dtype.kind in "ib":
            return True
        if self.kind is float and array.dtype.kind in "fb":
            return True
        return all(map(self._holds_one, array.ravel().tolist()))

    def _holds_one(self, value: Any) -> bool:
        if self.kind is str:  # NumPy would drop a closing NUL
            return isinstance(value, str) and len(value) <= (self.most or 0) and not value.endswith("\0")
        if not isinstance(value, Real) or not -(2**63) <= float(value) <= 2**63:
            return False
        return bool(self.kind(value) == value != 2**63)


class Topic:
    """Every message has a `sender`, a `recipient` and the `step` at which it was sent, and then its fields.

    `cost=float` is a field, and so is `job=int` or `why=str`. `(str, 500)` is a longer text, and `(int, 8)`
    a list of up to 8. A field that is only named is a whole number, and `("plan", 8)` is exactly 8 of them.
    A lying insider falsifies the whole number called `node`, and a bid spoofer the number called `cost`.
    """

    def __init__(self, name: str, /, *fields: str | tuple[str, int], **typed: Any) -> None:
        self.name = name
        declared = [
            Field(each, int) if isinstance(each, str) else Field(each[0], int, each[1]) for each in fields
        ]
        declared += [self._typed(key, kind) for key, kind in typed.items()]
        columns: dict[str, Any] = dict.fromkeys(ENVELOPE, np.int64)
        for field in declared:
            if taken := columns.keys() & field.columns:
                raise ValueError(
                    f"a '{name}' message already has a field '{min(taken)}'; choose another name"
                )
            columns |= field.columns
        self.row, self.fields = row_type(**columns), tuple(columns)
        self.declared = {field.name: field for field in declared}
        self._own = {key: Field(key, int) for key in self.fields} | self.declared

    def blank(self, count: int) -> Table:
        return np.zeros(count, self.row)

    def compose(self, sender: ArrayLike, recipient: ArrayLike, **fields: Any) -> Table:
        """A message for each sender or recipient; a single value serves them all. Nothing is rounded."""
        messages = self.blank(np.broadcast(sender, recipient).size)
        for name, values in {"sender": sender, "recipient": recipient, **fields}.items():
            field = self._own.get(name)
            if field is None:
                known = ", ".join(self.declared) or "none"
                raise ValueError(f"a '{self.name}' message has no field '{name}'; its fields are: {known}")
            if field.is_list:
                self._fill_lists(messages, field, values)
            elif field.holds(values):
                messages[name] = values
            else:
                raise self._refusal(field, values)
        return messages

    def contents(self, messages: Table) -> list[dict[str, Any]]:
        """The declared fields of each message, as plain values."""
        contents: list[dict[str, Any]] = [{} for _ in range(len(messages))]
        for name, field in self.declared.items():
            values = messages[name].tolist()
            if field.is_list:
                lengths = messages[field.length_column].tolist()
                values = [row[:length] for row, length in zip(values, lengths, strict=True)]
            for content, value in zip(contents, values, strict=True):
                content[name] = value
        return contents

    def as_words(self, messages: Table) -> Ints:
        """The same memory as [message, word], which NumPy indexes and joins much faster."""
        return messages.view(np.int64).reshape(len(messages), self.row.itemsize // _WORD)

    def from_words(self, words: Ints) -> Table:
        return np.ascontiguousarray(words).reshape(-1).view(self.row)

    def to_dict(self) -> dict[str, Any]:
        fields = [[f.name, f.kind.__name__, f.most, f.is_list] for f in self.declared.values()]
        return {"name": self.name, "fields": fields}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Topic":
        kinds = {"int": int, "float": float, "str": str}
        fixed = []
        typed: dict[str, Any] = {}
        for name, kind, most, is_list in data["fields"]:
            if kind == "int" and not is_list and not typed:
                fixed.append(name if most is None else (name, most))
            else:
                typed[name] = kinds[kind] if most is None else (kinds[kind], most)
        return cls(data["name"], *fixed, **typed)

    def _typed(self, name: str, given: Any) -> Field:
        if given is str:
            return Field(name, str, LONGEST_TEXT)
        if given is int or given is float:
            return Field(name, given)
        match given:
            case (kind, int(most)) if kind in (int, float, str) and most > 0:
                return Field(name, kind, most, is_list=kind is not str)
        raise TypeError(
            f"the field '{name}' of '{self.name}' is {given!r}; make it int, float or str, or one of those "
            "with a greatest length, as in (float, 8)"
        )

    def _fill_lists(self, messages: Table, field: Field, values: Any) -> None:
        """One list for all the messages, or a list for each."""
        is_nested = hasattr(values, "__len__") and len(values) and np.ndim(values[0]) > 0
        for chosen, row in zip(range(len(messages)), values, strict=True) if is_nested else [(..., values)]:
            if not field.holds(row) or np.ndim(row) != 1 or len(row) > (field.most or 0):
                raise self._refusal(field, row)
            messages[field.name][chosen, : len(row)] = row
            messages[field.length_column][chosen] = len(row)

    def _refusal(self, field: Field, values: Any) -> ValueError:
        if field.kind is str:
            fix = f"send text, and declare {field.name}=(str, LENGTH) for a longer one"
        elif field.is_list:
            fix = f"send a list that fits, or declare {field.name}=(float, LENGTH)"
        else:
            fix = f"declare {field.name}=float for fractions, or {field.name}=str for text"
        return ValueError(
            f"the field '{field.name}' of '{self.name}' holds {field.description}, and not "
            f"{reprlib.repr(values)}; {fix}"
        )
