"""Nodes and edges as a user writes them."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from palace_gym.files.durations import Duration, Step
from palace_gym.files.limits import MAX_CAPACITY, MAX_TEXT_LENGTH
from palace_gym.files.schema import AsList, Lower, Name, Schema, Upper

MAX_EDGE_STEPS = 10_000
MAX_LIFT_STOPS = 60

Speed = Annotated[float, Field(ge=0.001, le=1e6)]  # metres a second


class Device(Schema):
    duration: Duration = 5


class Node(Schema):
    id: Name
    kind: Annotated[Literal["room", "junction", "closet", "waypoint"], Lower] = "room"
    capacity: int = Field(1, ge=1, le=MAX_CAPACITY)
    zone: Name | None = None
    wing: Name | None = None
    level: Name | None = None
    tags: Annotated[tuple[Name, ...], AsList] = ()
    device: Device | None = None
    requires: Name | None = None  # a token: a door on every way in
    dwell: Step | None = None  # for each pick-up and drop-off here
    x: float | None = None
    y: float | None = None
    text: str | None = Field(None, max_length=MAX_TEXT_LENGTH)


class Edge(Schema):
    source: Name = Field(alias="from")
    target: Name = Field(alias="to")
    relation: Annotated[Literal["HALL", "TUNNEL", "HAS_CLOSET"], Upper] = "HALL"
    one_way: bool = False
    door: Name | None = None  # a token, needed from source to target only
    steps: int = Field(1, ge=1, le=MAX_EDGE_STEPS)
    lanes: int = Field(1, ge=1, le=8)
    length: float | None = Field(None, gt=0, le=1e9)  # metres; `steps` then follows from it
    speed: Speed | None = None  # a limit


class Block(Schema):
    """Places that admit only so many agents, or only agents that come in the same way."""

    id: Name
    places: Annotated[tuple[Name, ...], AsList, Field(min_length=1)]
    capacity: int | None = Field(None, ge=1, le=MAX_CAPACITY)  # 1, or any number in the same direction
    same_direction: bool = False


class Lift(Schema):
    id: Name
    stops: Annotated[tuple[Name, ...], AsList, Field(max_length=MAX_LIFT_STOPS)]  # in the order of the shaft
    ride: Duration  # between adjacent stops, empty or not
    capacity: int = Field(1, ge=1, le=MAX_CAPACITY)

    @model_validator(mode="after")
    def _goes_somewhere(self) -> "Lift":
        if len(self.stops) < 2:
            raise ValueError("a lift needs two stops or more. Add one, or remove the lift.")
        if len(set(self.stops)) < len(self.stops):
            raise ValueError("the lift has one stop twice. List each once, in the order of the shaft.")
        return self


class Drawing(Schema):
    """A floor as written: nodes and edges, or the rows of a grid."""

    nodes: tuple[Node, ...] | None = None
    edges: tuple[Edge, ...] | None = None
    grid: tuple[str, ...] | None = None
    blocks: tuple[Block, ...] | None = None
    lifts: tuple[Lift, ...] | None = None
