"""The key `memory`."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from palace_gym.files.durations import Duration
from palace_gym.files.limits import MAX_STEPS
from palace_gym.files.schema import Lower, Name, Schema
from palace_gym.scenario.spec.values import Places

Phase = Annotated[Literal["explore", "inference", "consolidate"], Lower]
ALL = "*"  # users, or scopes


class CorpusSpec(Schema):
    seed: int = Field(0, ge=0)  # its own, so that every run shares the corpus
    closets: int = Field(64, ge=2, le=1_000)
    topics: int = Field(64, ge=1, le=10_000)  # drawers that are asked for, each in 18 wordings


class TrustSpec(Schema):
    prior: float = Field(2, gt=0, le=1e6)  # the right reports that a stranger is credited with
    threshold: float = Field(0.6, ge=0, le=1)
    fade: Duration = 10  # the age at which a check counts 1 / e


class MemorySpec(Schema):
    store: Name | dict[str, Any] | None = None  # a file, or a store written out as in a record
    generate: CorpusSpec | None = None
    model: Name | None = None  # a folder that holds MiniLM
    at: Places | None = None  # where the drawers stand
    user: Name | None = None  # for whom the run acts: it sees their notes too, or with `*` everyone's
    scope: Name | None = None  # likewise
    recall: bool = True
    reliability: bool = True
    learning: bool = True
    phase: Phase = "explore"  # until the first of `phases`
    phases: dict[Annotated[int, Field(ge=0, le=MAX_STEPS)], Phase] = {}  # by the step at which each begins
    settings: dict[Name, Any] = {}  # any other constant of recall and learning
    write_back: bool = False
    # A scenario without items has a fleet memory only if it names a `belief`.
    belief: Annotated[Literal["witnesses", "latest", "majority", "private", "none"], Lower] | None = None
    search: Annotated[Literal["semantic", "sweep"], Lower] | None = None
    embedder: Annotated[Literal["lexical", "minilm"], Lower] | None = None  # where no store says
    trust: TrustSpec | None = None

    @property
    def audience(self) -> dict[str, str | None]:
        """The keywords with which a memory shows what the run may see."""
        named = {"scope": self.scope, "user": self.user}
        return {key: None if name == ALL else name or "" for key, name in named.items()}

    @model_validator(mode="after")
    def _is_consistent(self) -> "MemorySpec":
        if self.store is not None and self.generate is not None:
            raise ValueError("a memory is a `store` or is generated. Remove one, as in `generate: null`.")
        for key in self.settings:
            if key in type(self).model_fields:
                raise ValueError(f"`{key}` is a key of its own. Move it out of `settings`.")
        return self
