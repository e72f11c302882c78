"""Kinds of message. Messages travel in batches, as tables of whole numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from palace_gym.compiled import Ints, Table, row_type


class Topic:
    """Every message has a `sender`, a `recipient` and the `step` at which it was sent, and then its fields.

    A field is a name, or a name and a length. A lying insider falsifies the field called `node`, and a
    bid spoofer the one called `cost`.
    """

    def __init__(self, name: str, *fields: str | tuple[str, int]) -> None:
        columns: dict[str, Any] = dict.fromkeys(("sender", "recipient", "step"), np.int64)
        for field in fields:
            columns |= {field: np.int64} if isinstance(field, str) else {field[0]: (np.int64, (field[1],))}
        self.name, self.row, self.fields = name, row_type(**columns), tuple(columns)

    def blank(self, count: int) -> Table:
        return np.zeros(count, self.row)

    def compose(self, sender: ArrayLike, recipient: ArrayLike, **fields: ArrayLike) -> Table:
        """A message for each sender or recipient; a single value serves them all."""
        messages = self.blank(np.broadcast(sender, recipient).size)
        for name, values in {"sender": sender, "recipient": recipient, **fields}.items():
            messages[name] = values
        return messages

    def as_words(self, messages: Table) -> Ints:
        """The same memory as [message, word], which NumPy indexes and joins much faster."""
        return messages.view(np.int64).reshape(len(messages), self.row.itemsize // 8)

    def from_words(self, words: Ints) -> Table:
        return np.ascontiguousarray(words).reshape(-1).view(self.row)
