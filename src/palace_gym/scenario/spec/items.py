"""The key `items`."""

from collections import Counter
from typing import Annotated, Any

from pydantic import Field, model_validator

from palace_gym.files.durations import Step
from palace_gym.files.limits import MAX_TEXT_LENGTH
from palace_gym.files.schema import AsList, Name, Schema
from palace_gym.scenario.spec.values import Names, Places

MAX_ITEMS = 100_000
MAX_ITEM_KINDS = 2_000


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
