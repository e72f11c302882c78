"""The keys of a scenario's `memory`, and of its questions and `items`."""

from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from palace_gym.files.durations import Duration, Step
from palace_gym.files.limits import MAX_STEPS, MAX_TEXT_LENGTH
from palace_gym.files.schema import AsList, Lower, Name, Schema

Phase = Annotated[Literal["explore", "inference", "consolidate"], Lower]
Places = Name | Annotated[tuple[Name, ...], Field(min_length=1)]  # a tag, an id or a zone; or ids
Names = Annotated[tuple[Name, ...], AsList, Field(min_length=1)]

ALL = "*"  # users, or scopes
MAX_ITEMS = 100_000
MAX_ITEM_KINDS = 2_000


class QuestionSpec(Schema):
    id: Name | None = None
    text: str
    evidence: Annotated[tuple[str, ...], AsList] = ()  # drawer ids, notes' paths or quoted passages


class CorpusSpec(Schema):
    seed: int = Field(0, ge=0)  # its own, so that every run shares the corpus
    closets: int = Field(64, ge=2, le=1_000)
    topics: int = Field(64, ge=1, le=10_000)  # drawers that are asked for, each in 18 wordings


class ItemKind(Schema):
    name: Name
    text: str = Field("", max_length=MAX_TEXT_LENGTH)  # what it is, and what it is for
    count: int | None = Field(None, ge=1, le=MAX_ITEMS)
    usually: Names | None = None  # sorts of place, tags, zones or ids
    start: Names | None = None  # ids, for its first items

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data

    @property
    def description(self) -> str:
        return f"{self.name}: {self.text}" if self.text else self.name


class SortOfPlace(Schema):
    name: Name
    text: str = Field("", max_length=MAX_TEXT_LENGTH)
    at: Places | None = None  # without it, it gets its share of the places that are left


class ResolvedItems(Schema):
    """What a model and a store gave, as a record has it, so that the run repeats without them."""

    digest: str  # of the words that were matched
    matches: dict[str, str]  # a kind for each request
    similarities: tuple[tuple[float, ...], ...]  # [kind, text of a place]
    sightings: dict[str, str] = {}  # the place of each item
    usual_places: dict[str, tuple[str, ...]] = {}  # of each kind


class ItemsSpec(Schema):
    kinds: Annotated[tuple[ItemKind, ...], AsList, Field(min_length=1, max_length=MAX_ITEM_KINDS)]
    count: int = Field(1, ge=1, le=MAX_ITEMS)  # of each kind that does not say
    at: Places | None = None
    places: tuple[SortOfPlace, ...] = ()
    usual: float = Field(0.8, ge=0, le=1)  # the chance that an item is put in a usual place
    moves: float = Field(0.005, ge=0, le=1)  # the chance that it is moved in a step
    in_use: Step = 10  # after a delivery
    sight: int = Field(1, ge=0, le=100)  # in moves
    resolved: ResolvedItems | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_list(cls, data: Any) -> Any:
        return {"kinds": data} if isinstance(data, list | tuple) else data

    @model_validator(mode="after")
    def _has_distinct_names(self) -> "ItemsSpec":
        for entries in (self.kinds, self.places):
            for name, count in Counter(entry.name.casefold() for entry in entries).most_common(1):
                if count > 1:
                    raise ValueError(f"the name '{name}' is used twice. Rename one.")
        return self


class TrustSpec(Schema):
    prior: float = Field(2, gt=0, le=1e6)  # the right reports that a stranger is credited with
    threshold: float = Field(0.6, ge=0, le=1)
    fade: Duration = 10  # the age at which a check counts 1 / e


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
