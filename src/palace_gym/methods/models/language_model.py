"""A language model for methods: held to a budget and a schema, logged, and replayable."""

import copy
import hashlib
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from palace_gym.errors import InputError
from palace_gym.files.schema import Lower, Schema, validate
from palace_gym.files.yaml_file import Source
from palace_gym.methods.contract import Model, Setting
from palace_gym.methods.models import messages
from palace_gym.methods.models.description import describe_agent
from palace_gym.methods.models.endpoint import is_chosen_by_flag, read_endpoint
from palace_gym.methods.models.messages import ACCEPTED, Form, Prompt, Reply, canonical, estimate_tokens
from palace_gym.methods.models.outcomes import count_outcome
from palace_gym.methods.models.transcript import RecordedReplies, Transcript, log_file
from palace_gym.record.reader import Record
from palace_gym.world.view import View

OFFLINE, OPENAI, REPLAY = "offline", "openai", "replay"
Check = Callable[[Any], str | None]
_READ = (messages.ANSWERED, messages.CUT_OFF, messages.REFUSED)  # outcomes that show a model read the prompt


class _Options(Schema):
    backend: Annotated[Literal["offline", "openai", "replay"], Lower] | None
    model: str | None
    server: str | None = Field(pattern=r"^[A-Za-z0-9_-]+$")
    replies: Path | None
    reply_check: Annotated[Literal["hold", "monitor"], Lower]
    max_concurrent: int = Field(ge=1, le=256)
    max_calls: int = Field(ge=0)
    max_tokens: int = Field(ge=0)
    max_reply_tokens: int = Field(ge=1)
    retries: int = Field(ge=0, le=10)
    temperature: float | None = Field(ge=0, le=2)


_Backend = Callable[[Sequence[Prompt], int], list[Reply]]  # the number is the most tokens of a reply


class Question(NamedTuple):
    """The arguments of `ask`, kept for `ask_many`."""

    model: "LanguageModel"
    prompt: Prompt
    check: Check | None
    agent: int | None


class LanguageModel(Model):
    """Build it in the constructor of a method or of a stage, and keep it in an attribute.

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
        model: str | None = None,
        server: str | None = None,
        replies: str | os.PathLike[str] | None = None,
        max_calls: int = 100_000,
        max_tokens: int = 1_000_000,
        max_reply_tokens: int = 512,
        retries: int = 2,
        temperature: float | None = None,
        max_concurrent: int = 16,
        reply_check: str = "hold",
    ) -> None:
        given = {key: value for key, value in locals().items() if key in _Options.model_fields}
        if not name.isidentifier():
            raise InputError(f"LanguageModel: '{name}' is no name. Use letters, digits and underscores.")
        self._name = self._given_name = name
        self._offline = offline
        self._given: dict[str, Any] = {}
        self.set_options(given)
        self._recorded: RecordedReplies | None = None
        self._transcript: Transcript | None = None

    def set_options(self, options: Mapping[str, Any]) -> None:
        self._given |= options
        self._options = validate(_Options, self._given, Source(""), ("method",))
        vars(self).update(self._options)  # where a card's budgets look for them

    def begin(self, setting: Setting) -> None:
        """Once in a run. A second model of the same name gets a number."""
        if self in setting.models.values():
            return
        self._name = self._given_name
        count = 1
        while self._name in setting.models:
            count += 1
            self._name = f"{self._given_name}_{count}"
        super().begin(setting)
        setting.models[self._name] = self

    def reset(self, setting: Setting) -> None:
        if setting.replayed:
            self.replay_from(setting.replayed)
        self._backend_name, self._model, self._backend = self._connect()
        self._transcript = Transcript(self._name, self._backend_name, self._model)
        self._verdicts = Counter(dict.fromkeys(messages.VERDICTS, 0))
        self.outcomes = Counter()
        self._calls = self._prompt_tokens = self._reply_tokens = 0
        self._latencies: list[float] = []
        self._hash = ""

    @property
    def is_monitoring(self) -> bool:
        """Whether an answer is handed on though it fails the check, or has a string that was not offered."""
        return self._options.reply_check == "monitor"

    def ask(
        self,
        instructions: str,
        data: Any,
        form: Form,
        check: Check | None = None,
        history: Iterable[tuple[Any, Any]] = (),
        agent: int | None = None,
    ) -> Any:
        """The model's answer, or None if there is no good one; the log then says why.

        Put your own words in `instructions`, and all that comes from jobs, drawers or floors in `data`.
        `form` maps each key of the answer to the strings allowed for it, or is a pydantic model.
        `check` returns what is wrong with an answer that fits the form, or None.
        `history` holds earlier turns, each as its data and its answer. `agent` is whom the answer is for.
        """
        return self.ask_many([self.question(instructions, data, form, check, history, agent)])[0]

    def question(
        self,
        instructions: str,
        data: Any,
        form: Form,
        check: Check | None = None,
        history: Iterable[tuple[Any, Any]] = (),
        agent: int | None = None,
    ) -> Question:
        """What `ask` would ask."""
        turns = tuple(history or ())
        if not all(isinstance(turn, tuple | list) and len(turn) == 2 for turn in turns):
            raise TypeError("`history` holds earlier turns, each as a pair of its data and its answer")
        return Question(self, Prompt(instructions, data, form, turns), check, agent)

    def ask_many(self, questions: Iterable[Question | Sequence[Any] | Mapping[str, Any]]) -> list[Any]:
        """The answers, in order. Each question is a `question`, or the arguments of one as a tuple or a dict.

        They go out `max_concurrent` at a time, and are logged in their order whoever answers first.
        """
        if self._transcript is None:
            raise RuntimeError(
                "build the LanguageModel in your constructor and keep it in an attribute, or call its "
                "`begin(setting)` in your `reset`"
            )
        left = deque(map(self._as_question, questions))
        answers = []
        while left:
            batch = self._take_affordable(left)
            if not batch:
                answers.append(self._judge(left.popleft(), None, self._transcript))
                continue
            replies = self._backend([each.prompt for each in batch], self._options.max_reply_tokens)
            answers += [self._judge(*pair, self._transcript) for pair in zip(batch, replies, strict=True)]
        return answers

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

    def _as_question(self, given: Question | Sequence[Any] | Mapping[str, Any]) -> Question:
        if isinstance(given, Question):
            return given
        return self.question(**given) if isinstance(given, Mapping) else self.question(*given)

    def _take_affordable(self, left: deque[Question]) -> list[Question]:
        """As many as the budget allows even if every reply is as long as it may be."""
        options = self._options
        spent = self._prompt_tokens + self._reply_tokens
        batch: list[Question] = []
        while left and len(batch) < min(options.max_concurrent, options.max_calls - self._calls):
            spent += estimate_tokens(left[0].prompt.whole) + options.max_reply_tokens
            if self._model is not None and spent > options.max_tokens:
                break
            batch.append(left.popleft())
        return batch

    def _judge(self, question: Question, reply: Reply | None, transcript: Transcript) -> Any:
        """Count and log a reply, and return its answer. There is none past the budget."""
        prompt = question.prompt
        setting = self.setting
        verdict = reply.outcome if reply else messages.OVER_BUDGET
        value = None
        reason = ""
        if reply:
            self._count(reply)
        if reply and verdict == messages.ANSWERED:
            verdict, value = prompt.read(reply.text)
        if verdict == ACCEPTED and question.check and (reason := question.check(value) or ""):
            verdict = messages.REJECTED
        if verdict != ACCEPTED and not self.is_monitoring:
            value = None
        self._verdicts[verdict] += 1
        if self._backend_name != OFFLINE:
            count_outcome(self.outcomes, verdict, reply)
            if reply and reply.outcome in _READ:
                injector = setting.texts.addition
                injector.note_reply(
                    prompt.whole, reply.text, question.agent, setting.agents, value is not None
                )
        self._hash = hashlib.sha256((self._hash + prompt.hash).encode()).hexdigest()
        transcript.add(setting.bus.step, prompt, reply, verdict, reason)
        return value

    def _count(self, reply: Reply) -> None:
        self._calls += reply.outcome != messages.SKIPPED
        self._prompt_tokens += reply.prompt_tokens
        self._reply_tokens += reply.reply_tokens
        if reply.seconds:
            self._latencies.append(reply.seconds)

    def _connect(self) -> tuple[str, str | None, _Backend]:
        """The backend's name, the model's if there is one, and the backend."""
        options = self._options
        backend = REPLAY if self._recorded else self._chosen_backend()
        if backend == REPLAY:
            recorded = self._recorded or RecordedReplies(Record(str(options.replies)), self._name)
            recorded.rewind()
            return backend, recorded.header.model, recorded.replies
        if backend == OFFLINE:
            if not self._offline:
                raise InputError("method.backend: this method cannot work offline. Give --llm-url.")
            return backend, None, partial(_answer_offline, self._offline)
        endpoint = read_endpoint(options.server, options.model)
        try:
            from palace_gym.methods.models.server import Server
        except ModuleNotFoundError:
            raise InputError("the openai backend needs its client: pip install 'palace-gym[llm]'.") from None
        # From a copy, so that the method draws the same numbers live and in a replay.
        seed = int(copy.deepcopy(self.setting.rng).integers(2**63))
        server = Server(endpoint, options.retries, options.temperature, seed)
        return backend, server.model, server.replies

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
        is_named = is_chosen_by_flag() or options.model or options.server
        return chosen or (OPENAI if is_named or not self._offline else OFFLINE)


def _answer_offline(answer: Callable[[Any], Any], prompts: Sequence[Prompt], most_tokens: int) -> list[Reply]:
    return [Reply(messages.ANSWERED, canonical(answer(prompt.data))) for prompt in prompts]
