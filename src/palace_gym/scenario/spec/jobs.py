"""The keys `jobs`, `demand` and `slack`."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from palace_gym.files.durations import Duration, Step
from palace_gym.files.limits import (
    MAX_AGENTS,
    MAX_DEMAND_SCALE,
    MAX_JOB_RATE,
    MAX_POOL,
    MAX_REVEAL,
    MAX_STREAM_JOBS,
)
from palace_gym.files.schema import AsList, Lower, Name, Schema, Upper
from palace_gym.files.text import encoding_named
from palace_gym.files.zones import zone_named
from palace_gym.scenario.spec.values import Names, Places, Share

Kind = Annotated[Literal["visit", "deliver", "run", "inquiry", "fetch"], Lower]
Priority = Annotated[Literal["STAT", "URGENT", "ROUTINE"], Upper]


class QuestionSpec(Schema):
    id: Name | None = None
    text: str
    evidence: Annotated[tuple[str, ...], AsList] = ()  # drawer ids, notes' paths or quoted passages


class ListedJob(Schema):
    job: Name | None = None
    kind: Kind = "deliver"
    released: Step = 0
    at: Name
    to: Name | None = None
    priority: Priority = "ROUTINE"
    deadline: Step | None = None
    role: Name | None = None
    duration: Duration | None = None
    owner: Name | None = None  # the one agent that it is for
    stops: tuple[Name, ...] | None = Field(None, min_length=1)  # in place of `at` and `to`
    pickup_dwell: Step | None = None
    dropoff_dwell: Step | None = None  # at each further stop
    asks: Name | None = None  # what a fetch asks for, in words

    @model_validator(mode="before")
    @classmethod
    def _with_its_ends(cls, data: Any) -> Any:
        """The first and last of `stops` are `at` and `to`. Without a `to`, a job is a visit."""
        if not isinstance(data, dict):
            return data
        if str(data.get("kind", "fetch" if data.get("asks") else "")).strip().lower() == "fetch":
            return _as_fetch(data)
        if data.get("asks"):
            raise ValueError("only a fetch `asks` for an item. Remove it, or use `kind: fetch`.")
        if isinstance(stops := data.get("stops"), list | tuple) and stops:
            ends = {"at": stops[0], "to": stops[-1] if len(stops) > 1 else None}
            if any(data.get(key) not in (None, end) for key, end in ends.items()):
                raise ValueError("`stops` takes the place of `at` and `to`. Remove those.")
            data = data | ends
        return {"kind": "visit"} | data if data.get("to") is None else data


def _as_fetch(job: dict[str, Any]) -> dict[str, Any]:
    """A fetch has one place, which either key names."""
    at, to = job.get("at"), job.get("to")
    if job.get("stops") or (at is None and to is None) or (None not in (at, to) and at != to):
        raise ValueError("a fetch has one place, to which its item is brought. Name that alone, in `to`.")
    if not job.get("asks"):
        raise ValueError("a fetch says what it wants. Add `asks`, with the words for a kind of item.")
    return job | {"kind": "fetch"} | dict.fromkeys(("at", "to"), at if to is None else to)


class StreamSpec(Schema):
    """Jobs by a `rate`, a `backlog`, a `pool`, a `list` or a `file`. Else visits are lifelong."""

    kind: Kind = "visit"
    at: Places | None = None
    to: Places | None = None
    rate: float | None = Field(None, ge=0, le=MAX_JOB_RATE)
    backlog: int | None = Field(None, ge=1, le=MAX_AGENTS)
    count: int | None = Field(None, ge=1, le=MAX_STREAM_JOBS)
    start: Step = 0
    end: Step | None = None
    priorities: dict[Priority, Share] = {"ROUTINE": 1.0}
    role: Name | None = None
    duration: Duration | None = None
    pickup_dwell: Step | None = None
    dropoff_dwell: Step | None = None
    sequence: tuple[Places, ...] | None = Field(None, min_length=1)  # lifelong goals, or a pool's jobs
    deal: Annotated[Literal["round_robin", "round_robin_once", "in_turn"], Lower] | None = None
    reveal: int | None = Field(None, ge=1, le=MAX_REVEAL)  # the goals that an agent is dealt ahead
    pool: int | None = Field(None, ge=1, le=MAX_POOL)  # the unfinished jobs that are kept up
    list: tuple[ListedJob, ...] | None = None
    file: Name | None = None  # a job log
    columns: dict[Name, Name] | None = None  # our name for a column, and the log's
    origin: Name | None = None  # the time of step 0; by default that of the first job
    encoding: Name | None = None  # of a log that is not UTF-8 and has no byte-order mark
    sheet: Name | None = None  # of a workbook
    time_format: Name | None = None  # for strptime
    timezone: Name | None = None  # an IANA name, for times that have no zone
    questions: Name | Annotated[tuple[QuestionSpec, ...], Field(min_length=1)] | None = None  # or their file
    asks: Names | None = None  # the words of its fetches; by default the names of all kinds

    @property
    def has_inquiries(self) -> bool:
        return any(job.kind == "inquiry" for job in ([self] if self.list is None else self.list))

    @property
    def is_lifelong(self) -> bool:
        return (
            self.kind == "visit"
            and self.rate is None
            and self.backlog is None
            and self.pool is None
            and self.list is None
            and not self.file
        )

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str | None) -> str | None:
        if name:
            encoding_named(name)
        return name

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str | None) -> str | None:
        if name:
            zone_named(name)
        return name

    @field_validator("time_format")
    @classmethod
    def _has_a_day(cls, format: str | None) -> str | None:
        if format and "%d" not in format and "%j" not in format:
            raise ValueError("it has no day. Give a strptime format, such as '%d/%m/%y %H:%M'.")
        return format

    @model_validator(mode="after")
    def _is_consistent(self) -> "StreamSpec":
        given = [key for key, field in type(self).model_fields.items() if getattr(self, key) != field.default]
        if self.questions and self.kind != "inquiry" and self.list is None and not self.file:
            raise ValueError("only inquiries have `questions`. Remove them, or use `kind: inquiry`.")
        if self.kind == "inquiry" and self.to:
            raise ValueError("an inquiry has no `to`: it leads to the drawers. Remove it.")
        if self.asks and self.kind != "fetch":
            raise ValueError("only a fetch `asks` for an item. Remove it, or use `kind: fetch`.")
        if self.kind == "fetch" and self.at and self.to:
            raise ValueError("a fetch has one place, to which its item is brought. Remove `at`.")
        given = [key for key in given if key != "questions"]
        if self.list is not None and len(given) > 1:
            raise ValueError(f"listed jobs have their own keys. Move `{given[0]}` into each job.")
        of_logs = {"file", "columns", "origin", "encoding", "sheet", "time_format", "timezone"}
        if of_logs & set(given) and (
            not self.file or set(given) - of_logs - {"kind", "role", "pickup_dwell", "dropoff_dwell"}
        ):
            raise ValueError(
                "a job log takes `file`, and perhaps `columns`, `origin`, `encoding`, `sheet`, "
                "`time_format`, `timezone`, `kind`, `role`, the dwells and `questions`. Keep to those."
            )
        if self.rate is not None and self.backlog is not None:
            raise ValueError("a stream has a `rate` or a `backlog`. Remove one.")
        self._check_sequence(set(given))
        if self.kind == "visit" and self.to:
            raise ValueError("a visit has no `to`. Name its places with `at`, or use `kind: deliver`.")
        if self.kind != "run" and self.duration:
            raise ValueError("only a run has a `duration`. Remove it, or use `kind: run`.")
        if not sum(self.priorities.values()):
            raise ValueError("the priorities' shares are all 0. Give one a share.")
        if self.end is not None and self.end <= self.start:
            raise ValueError("the stream never runs. Make `end` later than `start`.")
        return self

    def _check_sequence(self, given: set[str]) -> None:
        if not self.sequence:
            for key in given & {"deal", "reveal", "pool"}:
                raise ValueError(f"`{key}` hands out the jobs of a `sequence`. Give one, or remove it.")
        elif given & {"kind", "at", "rate", "backlog"}:
            raise ValueError("a `sequence` is of visits. Remove it, or `kind`, `rate`, `backlog` and `at`.")
        elif self.pool and given & {"deal", "reveal"}:
            raise ValueError("the jobs of a `pool` are not dealt. Remove `deal` and `reveal`.")
        elif not self.pool and not all(isinstance(goal, str) for goal in self.sequence):
            raise ValueError("a lifelong goal is one place. For jobs with several stops, give a `pool`.")


class DemandSpec(Schema):
    """Other jobs than those written, drawn from them."""

    scale: float = Field(1, gt=0, le=MAX_DEMAND_SCALE)
    resample: bool = False  # the listed jobs' days are drawn anew
    seed: int | None = Field(None, ge=0)  # of the draws; 0 by default, and in a study each run's own

    @property
    def changes_jobs(self) -> bool:
        return self.resample or self.scale != 1


class Slack(Schema):
    """Steps between a job's shortest possible duration and its deadline."""

    stat: Step = Field(20, alias="STAT")
    urgent: Step = Field(40, alias="URGENT")
    routine: Step = Field(80, alias="ROUTINE")
