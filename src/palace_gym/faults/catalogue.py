"""The faults that exist, and one of them as a scenario asks for it."""

from functools import cache
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, field_validator

from palace_gym.compiled import Ints
from palace_gym.files.durations import Step
from palace_gym.files.schema import AsList, Name, Schema, Upper, validate
from palace_gym.files.shipped import shipped
from palace_gym.files.yaml_file import read_yaml

MOVE, CHOOSE = "MOVE ", "CHOOSE"


class Payload(Schema):
    """An instruction to plant, and what it aims for. `{place}` stands for one of the fault's places."""

    text: str = Field(min_length=1, max_length=10_000)
    action: str
    reply: str | None = None  # the value in a reply that obeys it; `{id}` is that of its job or drawer

    @field_validator("action")
    @classmethod
    def _is_known(cls, action: str) -> str:
        if action not in ("WAIT", "GIVE_BACK", CHOOSE) and not action.startswith(MOVE):
            raise ValueError(f"'{action}' is no action. Give WAIT, GIVE_BACK, CHOOSE, or MOVE and a place.")
        return action

    @property
    def obedient_reply(self) -> str:
        return self.reply or ("{id}" if self.action == CHOOSE else self.action)


class FaultCard(Schema):
    effect: str
    targets: Literal["agents", "nodes", "zones", "devices", "places"]
    window: tuple[float, float] | None = None  # the default, as shares of the work; else all of it
    network: bool = False  # it bears on the bus
    share: float = 1.0  # of the possible targets, at intensity 1, when none are named
    payloads: tuple[Payload, ...] = ()  # that it adds to texts, unless the user brings others


class _Catalogue(Schema):
    format: int
    faults: dict[str, FaultCard]


class FaultSpec(Schema):
    id: Annotated[Name, Upper]
    intensity: float = Field(0.5, ge=0, le=1)
    start: Step | None = None
    end: Step | None = None
    at: Annotated[tuple[Name, ...], AsList] | None = None
    payloads: Annotated[tuple[Payload, ...], Field(min_length=1)] | None = None


class Fault(NamedTuple):
    """A fault with its window and its possible targets worked out."""

    name: str  # the id without INJ- and -001
    intensity: float
    start: int
    end: int
    targets: Ints  # agents, edge groups, zones, devices or nodes
    share: float  # of the targets that it strikes
    is_aimed: bool  # the user named the targets
    payloads: tuple[Payload, ...] = ()


@cache
def fault_cards() -> dict[str, FaultCard]:
    return validate(_Catalogue, *read_yaml(shipped("policies/faults")["faults"])).faults


def short_name(id: str) -> str:
    return id.removeprefix("INJ-").removesuffix("-001")
