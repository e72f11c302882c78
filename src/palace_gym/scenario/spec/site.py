"""The keys `motion` and `battery`."""

from pydantic import Field

from palace_gym.files.durations import Duration
from palace_gym.files.limits import MAX_STEPS
from palace_gym.files.schema import Name, Schema
from palace_gym.palace.parts import Speed


class MotionSpec(Schema):
    speed: Speed = 1.0
    spacing: float | None = Field(None, ge=0.001, le=1e6)  # metres between robots; on a grid, a cell's width
    turning: bool = False
    turn: Duration = 1  # a quarter turn


class BatterySpec(Schema):
    range: int = Field(ge=1, le=MAX_STEPS)  # moves on a full one
    charge: Duration  # from empty to full
    threshold: float = Field(0.2, ge=0, lt=1)
    chargers: Name | tuple[Name, ...] = "charger"  # a tag, an id or a zone; or ids
