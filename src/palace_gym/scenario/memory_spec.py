"""The keys of a scenario's `memory`, and of its questions."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from palace_gym.files.limits import MAX_STEPS
from palace_gym.files.schema import AsList, Lower, Name, Schema

Phase = Annotated[Literal["explore", "inference", "consolidate"], Lower]


class QuestionSpec(Schema):
    id: Name | None = None
    text: str
    evidence: Annotated[tuple[str, ...], AsList] = ()  # drawer ids, notes' paths or quoted passages


class CorpusSpec(Schema):
    seed: int = Field(0, ge=0)  # its own, so that every run shares the corpus
    closets: int = Field(64, ge=2, le=1_000)
    topics: int = Field(64, ge=1, le=10_000)  # drawers that are asked for, each in 18 wordings


class MemorySpec(Schema):
    store: Name | dict[str, Any] | None = None  # a file, or a store written out as in a record
    generate: CorpusSpec | None = None
    model: Name | None = None  # a folder that holds MiniLM
    at: Name | Annotated[tuple[Name, ...], Field(min_length=1)] | None = None  # where the drawers stand
    user: Name | None = None  # for whom the run acts: it sees their notes too, or with `*` everyone's
    scope: Name | None = None  # likewise
    recall: bool = True
    reliability: bool = True
    learning: bool = True
    phase: Phase = "explore"  # until the first of `phases`
    phases: dict[Annotated[int, Field(ge=0, le=MAX_STEPS)], Phase] = {}  # by the step at which each begins
    settings: dict[Name, Any] = {}  # any other constant of recall and learning
    write_back: bool = False

    @model_validator(mode="after")
    def _is_consistent(self) -> "MemorySpec":
        if self.store is not None and self.generate is not None:
            raise ValueError("a memory is a `store` or is generated. Remove one, as in `generate: null`.")
        for key in self.settings:
            if key in type(self).model_fields:
                raise ValueError(f"`{key}` is a key of its own. Move it out of `settings`.")
        return self
