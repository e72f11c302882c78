"""What an agent sent, heard and missed around one step, and why it said that it waited."""

import reprlib
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from palace_gym.network.archive import RecordedMessages
from palace_gym.network.fates import DELIVERED, FATE_NAMES, FORGED, LATE, REPLAYED
from palace_gym.network.history import SeenMessage
from palace_gym.record.codes import agent_name
from palace_gym.record.reader import Record

_ARRIVING = {FATE_NAMES[fate] for fate in (DELIVERED, LATE, FORGED, REPLAYED)}
_MADE_UP = {FATE_NAMES[fate] for fate in (FORGED, REPLAYED)}
_MOST_LINES = 12
_MOST_NAMES = 4
_SHORT = reprlib.Repr()
_SHORT.maxstring = 140


@dataclass(frozen=True)
class Conversation:
    said: str | None
    sent: list[SeenMessage]
    heard: list[SeenMessage]
    missed: list[SeenMessage]
    notice: str | None

    def to_dict(self) -> dict[str, Any]:
        lists = {"sent": self.sent, "heard": self.heard, "missed": self.missed}
        told = {key: [message._asdict() for message in messages] for key, messages in lists.items()}
        return {"said": self.said, "messages": told | {"notice": self.notice}}

    def rows(self) -> list[tuple[str, str]]:
        sections = {
            "said": [repr(self.said)] if self.said else [],
            "sent": _lines(self.sent, "to", "recipient"),
            "heard": _lines(self.heard, "from", "sender"),
            "missed": _lines(self.missed, "from", "sender"),
            "messages": [self.notice] if self.notice else [],
        }
        return [
            ("" if i else label, line) for label, lines in sections.items() for i, line in enumerate(lines)
        ]


def conversation(record: Record, agent: int, step: int) -> Conversation:
    """What others sent it in the step before counts too, since that is often what it acts on."""
    archive = RecordedMessages(record)
    name = agent_name(agent)
    messages = [
        message
        for sightings in archive.sightings(step - 1, step + 1)
        for each in sightings
        for message in each.take((each.words[:, :2] == agent).any(axis=1)).messages(
            len(record.start["nodes"])
        )
    ]
    messages.sort(key=lambda message: message.step)
    incoming = [message for message in messages if message.recipient == name]
    return Conversation(
        next((words for _, who, words in archive.whys(step, step + 1) if who == agent), None),
        [each for each in messages if (each.sender, each.step) == (name, step) and each.fate not in _MADE_UP],
        [message for message in incoming if message.fate in _ARRIVING],
        [message for message in incoming if message.fate not in _ARRIVING],
        archive.limit_notice if archive.counted_from is not None and step >= archive.counted_from else None,
    )


def _lines(messages: list[SeenMessage], preposition: str, other: str) -> list[str]:
    """Like messages share a line. Those that went wrong come first."""
    names = defaultdict(list)
    for message in sorted(messages, key=lambda message: message.fate == FATE_NAMES[DELIVERED]):
        fields = ", ".join(f"{key}={_shown(value)}" for key, value in message.fields.items())
        names[f"{message.topic}({fields})", message.step, message.fate].append(getattr(message, other))
    lines = []
    for (what, step, fate), who in list(names.items())[:_MOST_LINES]:
        more = f" and {len(who) - _MOST_NAMES:,} more" if len(who) > _MOST_NAMES else ""
        lines.append(f"{what} {preposition} {', '.join(who[:_MOST_NAMES])}{more} in step {step}: {fate}")
    left = len(names) - _MOST_LINES
    return lines + [f"{left:,} more, which --json lists"] * (left > 0)


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, list):
        more = ", ..." if len(value) > _SHORT.maxlist else ""
        return f"[{', '.join(map(_shown, value[: _SHORT.maxlist]))}{more}]"
    return _SHORT.repr(value)
