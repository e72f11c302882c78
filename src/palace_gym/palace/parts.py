"""Nodes and edges as a user writes them."""

from typing import Annotated, Literal

from pydantic import Field

from palace_gym.files.limits import MAX_CAPACITY, MAX_STEPS, MAX_TEXT_LENGTH
from palace_gym.files.schema import AsList, Lower, Name, Schema, Upper

MAX_EDGE_STEPS = 10_000


class Device(Schema):
    duration: int = Field(5, ge=1, le=MAX_STEPS)


class Node(Schema):
    id: Name
    kind: Annotated[Literal["room", "junction", "closet", "waypoint"], Lower] = "room"
    capacity: int = Field(1, ge=1, le=MAX_CAPACITY)
    zone: Name | None = None
    wing: Name | None = None
    tags: Annotated[tuple[Name, ...], AsList] = ()
    device: Device | None = None
    requires: Name | None = None  # a token: a door on every way in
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


class Drawing(Schema):
    """A floor as written: nodes and edges, or the rows of a grid."""

    nodes: tuple[Node, ...] | None = None
    edges: tuple[Edge, ...] | None = None
    grid: tuple[str, ...] | None = None
