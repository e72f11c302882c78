"""The log of every request, reply and verdict, and reading it back for a replay."""

import json
import zlib
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

from palace_gym.errors import InputError
from palace_gym.files.schema import Schema, check_format, validate
from palace_gym.files.yaml_file import Source
from palace_gym.methods.models.messages import NOT_RECORDED, Prompt, Reply, valid_json
from palace_gym.record.reader import Record

LOG_FORMAT = 1


def log_file(name: str) -> str:
    return f"{name}_log.jsonl"


class Transcript:
    """JSON Lines: a header, then a line a request. `instructions` are written when they change."""

    def __init__(self, name: str, backend: str, model: str | None) -> None:
        self._name = name
        self._instructions = ""
        self._lines: list[bytes] = []  # compressed, since a long run asks many thousands of times
        self._write({"format": LOG_FORMAT, "backend": backend, "model": model})

    def add(self, step: int, prompt: Prompt, reply: Reply | None, verdict: str, reason: str) -> None:
        """A request that the budget kept from being sent has no reply, and only its hash is kept."""
        line: dict[str, Any] = {"step": step, f"{self._name}_input_hash": prompt.hash, "verdict": verdict}
        if reply:
            # Without its latency, so that the same replies make the same log.
            told = {key: value for key, value in reply._asdict().items() if key != "seconds"}
            line |= {"request": prompt.data, "schema": prompt.schema, "reply": told}
            if prompt.history:
                line["history"] = prompt.history
            if prompt.instructions != self._instructions:
                line["instructions"] = self._instructions = prompt.instructions
        self._write(line | {"reason": reason} if reason else line)

    def content(self) -> bytes:
        return b"".join(map(zlib.decompress, self._lines))

    def _write(self, line: dict[str, Any]) -> None:
        self._lines.append(zlib.compress(f"{valid_json(line)}\n".encode(), 1))


class _Header(Schema):
    format: int
    backend: str
    model: str | None


class RecordedReplies:
    """The `replay` backend. Replies to one hash come back in their order, and the last one repeats."""

    def __init__(self, record: Record, name: str) -> None:
        file = log_file(name)
        if file not in record.manifest["files"]:
            raise InputError(f"{record.folder}: this run kept no {file}. Name a run that did.")
        source = Source(str(record.folder / file))
        header, *lines = map(json.loads, record.read(file).splitlines())
        check_format(header, LOG_FORMAT, source)
        self.header = validate(_Header, header, source)
        self._replies: dict[str, list[Reply]] = defaultdict(list)
        for line in lines:
            if "reply" in line:
                self._replies[line[f"{name}_input_hash"]].append(Reply(**line["reply"]))
        self.rewind()

    def rewind(self) -> None:
        self._left = {hash: deque(replies) for hash, replies in self._replies.items()}

    def replies(self, prompts: Sequence[Prompt], most_tokens: int) -> list[Reply]:
        return list(map(self._reply, prompts))

    def _reply(self, prompt: Prompt) -> Reply:
        left = self._left.get(prompt.hash)
        if not left:
            return Reply(NOT_RECORDED, "the recorded run never asked this")
        return left.popleft() if len(left) > 1 else left[0]
