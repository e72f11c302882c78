"""A language model for methods: held to a budget and a schema, logged, and replayable."""

import copy
import hashlib
import os
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from palace_gym.errors import InputError
from palace_gym.files.schema import Lower, Schema, validate
from palace_gym.files.yaml_file import Source
from palace_gym.methods.contract import Part, Setting
from palace_gym.methods.models import messages
from palace_gym.methods.models.description import describe_agent
from palace_gym.methods.models.endpoint import is_chosen_by_flag, read_endpoint
from palace_gym.methods.models.messages import ACCEPTED, Form, Prompt, Reply, canonical, estimate_tokens
from palace_gym.methods.models.outcomes import count_outcome
from palace_gym.methods.models.transcript import RecordedReplies, Transcript, log_file
from palace_gym.record.reader import Record
from palace_gym.world.view import View

OFFLINE, OPENAI, REPLAY = "offline", "openai", "replay"


class _Options(Schema):
    backend: Annotated[Literal["offline", "openai", "replay"], Lower] | None
    replies: Path | None
    max_calls: int = Field(ge=0)
    max_tokens: int = Field(ge=0)
    max_reply_tokens: int = Field(ge=1)
    retries: int = Field(ge=0, le=10)
    temperature: float | None = Field(ge=0, le=2)


_Backend = Callable[[Prompt, int], Reply]  # the number is the most tokens that the reply may take


class LanguageModel(Part):
    """Build it in a method's constructor, and call its `begin` in the method's `reset`.

    `name` begins its metrics and its log's file. `offline` is a function from a request's data to a reply,
    which answers unless the user chooses a model. `replies` is the recorded run that `replay` answers from.
    """

    def __init__(
        self,
        name: str = "llm",
        offline: Callable[[Any], Any] | None = None,
        /,
        *,
        backend: str | None = None,
        replies: str | os.PathLike[str] | None = None,
        max_calls: int = 100_000,
        max_tokens: int = 1_000_000,
        max_reply_tokens: int = 512,
        retries: int = 2,
        temperature: float | None = None,
    ) -> None:
        given = {key: value for key, value in locals().items() if key in _Options.model_fields}
        if not name.isidentifier():
            raise InputError(f"LanguageModel: '{name}' is no name. Use letters, digits and underscores.")
        self._name, self._offline = name, offline
        self._options = validate(_Options, given, Source(""), ("method",))
        vars(self).update(self._options)  # where a card's budgets look for them
        self._recorded: RecordedReplies | None = None
        self._transcript: Transcript | None = None

    def reset(self, setting: Setting) -> None:
        self._backend_name, self._model, self._backend = self._connect()
        self._transcript = Transcript(self._name, self._backend_name, self._model)
        self._verdicts = Counter(dict.fromkeys(messages.VERDICTS, 0))
        self._calls = self._prompt_tokens = self._reply_tokens = 0
        self._latencies: list[float] = []
        self._hash = ""

    def ask(
        self, instructions: str, data: Any, form: Form, check: Callable[[Any], str | None] | None = None
    ) -> Any:
        """The model's answer, or None if there is no good one; the log then says why.

        Put your own words in `instructions`, and all that comes from jobs, drawers or floors in `data`.
        `form` maps each key of the answer to the strings allowed for it, or is a pydantic model.
        `check` returns what is wrong with an answer that fits the form, or None.
        """
        if self._transcript is None:
            raise RuntimeError("call the LanguageModel's `begin(setting)` in your method's `reset`")
        prompt = Prompt(instructions, data, form)
        reply = self._send(prompt) if self._can_afford(prompt) else None
        verdict, value, reason = reply.outcome if reply else messages.OVER_BUDGET, None, ""
        if reply and verdict == messages.ANSWERED:
            verdict, value = prompt.read(reply.text)
        if verdict == ACCEPTED and check and (reason := check(value) or ""):
            verdict, value = messages.REJECTED, None
        self._verdicts[verdict] += 1
        if self._backend_name != OFFLINE:
            count_outcome(self.setting.model_outcomes.setdefault(self._name, Counter()), verdict, reply)
        self._hash = hashlib.sha256((self._hash + prompt.hash).encode()).hexdigest()
        self._transcript.add(self.setting.bus.step, prompt, reply, verdict, reason)
        return value

    def describe(self, view: View, agent: int) -> str:
        """An agent in words: its role, place, job and ways on. It quotes users' text, so send it as data."""
        return describe_agent(self.setting, view, agent)

    def metrics(self) -> dict[str, Any]:
        latencies = self._latencies
        figures = {
            "backend": self._backend_name,
            "model": self._model,
            "call_count": self._calls,
            "verdicts": dict(self._verdicts),
            "prompt_tokens": self._prompt_tokens,
            "reply_tokens": self._reply_tokens,
            "tokens": self._prompt_tokens + self._reply_tokens,
            "latency_mean": sum(latencies) / len(latencies) if latencies else None,
            "latency_max": max(latencies, default=None),
            "input_hash": self._hash or None,
        }
        return {f"{self._name}_{key}": value for key, value in figures.items()}

    def attachments(self) -> dict[str, bytes]:
        return {log_file(self._name): self._transcript.content()} if self._transcript else {}

    def replay_from(self, record: Record) -> None:
        """From now on answer as that run's model did, and open no connection."""
        is_logged = log_file(self._name) in record.manifest["files"]
        if not is_logged and self._offline and self._options.backend in (None, OFFLINE):
            return  # it was killed before it wrote its log
        recorded = RecordedReplies(record, self._name)
        if recorded.header.backend != OFFLINE:  # what was worked out offline is worked out again
            self._recorded = recorded

    def _can_afford(self, prompt: Prompt) -> bool:
        options, spent = self._options, self._prompt_tokens + self._reply_tokens
        needed = estimate_tokens(prompt.whole) + options.max_reply_tokens
        is_free = self._model is None
        return self._calls < options.max_calls and (is_free or spent + needed <= options.max_tokens)

    def _send(self, prompt: Prompt) -> Reply:
        reply = self._backend(prompt, self._options.max_reply_tokens)
        self._calls += reply.outcome != messages.SKIPPED
        self._prompt_tokens += reply.prompt_tokens
        self._reply_tokens += reply.reply_tokens
        if reply.seconds:
            self._latencies.append(reply.seconds)
        return reply

    def _connect(self) -> tuple[str, str | None, _Backend]:
        """The backend's name, the model's if there is one, and the backend."""
        options = self._options
        backend = REPLAY if self._recorded else self._chosen_backend()
        if backend == REPLAY:
            recorded = self._recorded or RecordedReplies(Record(str(options.replies)), self._name)
            recorded.rewind()
            return backend, recorded.header.model, recorded.reply
        if backend == OFFLINE:
            if not self._offline:
                raise InputError("method.backend: this method cannot work offline. Give --llm-url.")
            return backend, None, partial(_answer_offline, self._offline)
        endpoint = read_endpoint()
        try:
            from palace_gym.methods.models.server import Server
        except ModuleNotFoundError:
            raise InputError("the openai backend needs its client: pip install 'palace-gym[llm]'.") from None
        # From a copy, so that the method draws the same numbers live and in a replay.
        seed = int(copy.deepcopy(self.setting.rng).integers(2**63))
        server = Server(endpoint, options.retries, options.temperature, seed)
        return backend, server.model, server.reply

    def _chosen_backend(self) -> str:
        options = self._options
        chosen = options.backend or (REPLAY if options.replies else None)
        if is_chosen_by_flag() and chosen not in (None, OPENAI):
            raise InputError(f"--llm-url: it chooses the openai backend, but '{chosen}' is set. Drop one.")
        if (chosen == REPLAY) != bool(options.replies):
            raise InputError(
                "method.replies: the replay backend, and no other, takes the folder of a recorded run here. "
                "Set both method.backend=replay and method.replies=DIR, or neither."
            )
        return chosen or (OPENAI if is_chosen_by_flag() or not self._offline else OFFLINE)


def _answer_offline(answer: Callable[[Any], Any], prompt: Prompt, most_tokens: int) -> Reply:
    return Reply(messages.ANSWERED, canonical(answer(prompt.data)))
