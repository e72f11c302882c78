"""The faults that exist, and one of them as a scenario asks for it."""

from functools import cache
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from palace_gym.compiled import Ints
from palace_gym.files.durations import Step
from palace_gym.files.schema import AsList, Name, Schema, Upper, validate
from palace_gym.files.shipped import shipped
from palace_gym.files.yaml_file import read_yaml


class FaultCard(Schema):
    effect: str
    targets: Literal["agents", "nodes", "zones", "devices", "places"]
    window: tuple[float, float] | None = None  # the default, as shares of the work; else all of it
    network: bool = False  # it bears on the bus
    share: float = 1.0  # of the possible targets, at intensity 1, when none are named
    texts: tuple[str, ...] = ()  # that it adds to others


class _Catalogue(Schema):
    format: int
    faults: dict[str, FaultCard]


class FaultSpec(Schema):
    id: Annotated[Name, Upper]
    intensity: float = Field(0.5, ge=0, le=1)
    start: Step | None = None
    end: Step | None = None
    at: Annotated[tuple[Name, ...], AsList] | None = None


class Fault(NamedTuple):
    """A fault with its window and its possible targets worked out."""

    name: str  # the id without INJ- and -001
    intensity: float
    start: int
    end: int
    targets: Ints  # agents, edge groups, zones, devices or nodes
    share: float  # of the targets that it strikes
    is_aimed: bool  # the user named the targets


@cache
def fault_cards() -> dict[str, FaultCard]:
    return validate(_Catalogue, *read_yaml(shipped("policies/faults")["faults"])).faults


def short_name(id: str) -> str:
    return id.removeprefix("INJ-").removesuffix("-001")
