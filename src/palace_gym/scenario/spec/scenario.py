"""The keys of a scenario."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from palace_gym.faults.catalogue import FaultSpec
from palace_gym.files.durations import Duration
from palace_gym.files.limits import MAX_AGENTS
from palace_gym.files.schema import AsList, Lower, Name, Schema
from palace_gym.palace.parts import Drawing
from palace_gym.scenario.generators.kinds import AnyLayout
from palace_gym.scenario.spec.items import ItemsSpec
from palace_gym.scenario.spec.jobs import DemandSpec, Slack, StreamSpec
from palace_gym.scenario.spec.memory import MemorySpec
from palace_gym.scenario.spec.site import BatterySpec, MotionSpec
from palace_gym.scenario.spec.values import Places, Share

SCENARIO_FORMAT = 1


def parse_fault(text: str) -> dict[str, str]:
    """`ID[:INTENSITY]`, the short form of a fault."""
    id, colon, intensity = text.partition(":")
    return {"id": id, "intensity": intensity} if colon else {"id": id}


_Fault = Annotated[FaultSpec, BeforeValidator(lambda it: parse_fault(it) if isinstance(it, str) else it)]


class PalaceSpec(Drawing):
    map: Name | None = None
    graphml: Name | None = None
    memory: Name | None = None  # a store, whose rooms and closets become the floor
    generate: AnyLayout | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> "PalaceSpec":
        kinds = [key for key in type(self).model_fields if key not in ("edges", "blocks", "lifts")]
        sources = [key for key in kinds if getattr(self, key) is not None]
        if len(sources) != 1 or (self.edges and not self.nodes):
            others = ", ".join(key for key in kinds if key != "nodes")
            raise ValueError(f"give nodes with their edges, or exactly one of {others}.")
        return self


class AgentsSpec(Schema):
    count: int | None = Field(None, ge=1, le=MAX_AGENTS)
    start: Places | None = None
    goals: tuple[Name, ...] | None = None  # one each, to stand on at the end: a one-shot problem
    roles: dict[Name, Share] | None = None


class ShieldSpec(Schema):
    mode: Annotated[Literal["hold", "recover", "monitor"], Lower] = "hold"
    patience: Duration = 3


class NetworkSpec(Schema):
    signed: bool = False
    right_of_way: Annotated[Literal["bus", "free"], Lower] = "bus"
    fallback: Annotated[Literal["drive", "wait"], Lower] = "drive"
    range: int | None = Field(None, ge=1, le=10**6)  # of the radio, in moves
    access_points: Name | tuple[Name, ...] | None = None  # by default the hub and the board reach everywhere
    bandwidth: int | None = Field(None, ge=1, le=10**15)  # bytes for each sender and step

    @model_validator(mode="after")
    def _has_a_range(self) -> "NetworkSpec":
        if self.access_points and self.range is None:
            raise ValueError("access points reach as far as the radio's `range`. Give that too.")
        return self


_Loss = Annotated[float, Field(gt=0, le=1)]


class PheromoneSpec(Schema):
    """The share that each channel loses per step."""

    success: _Loss = 0.01
    traversal: _Loss = 0.03
    recency: _Loss = 0.10
    waiting: _Loss = 0.02
    work: _Loss = 0.05


class Clock(BaseModel):
    """The one key that the others' times depend on."""

    step_seconds: float | None = Field(None, gt=0, le=1e9)


class ScenarioSpec(Schema):
    format: int = SCENARIO_FORMAT
    description: str = ""
    steps: Duration | None = None
    step_seconds: float | None = Field(None, gt=0, le=1e9)
    palace: PalaceSpec
    policy: Name | dict[str, Any] = "default"
    agents: AgentsSpec = AgentsSpec()
    jobs: Annotated[tuple[StreamSpec, ...], AsList] | None = None
    demand: DemandSpec = DemandSpec()
    motion: MotionSpec | None = None
    battery: BatterySpec | None = None
    items: ItemsSpec | None = None
    memory: MemorySpec = MemorySpec()
    slack: Slack = Slack()
    shield: ShieldSpec = ShieldSpec()
    network: NetworkSpec = NetworkSpec()
    sensing_radius: int = Field(3, ge=1, le=100)  # of the agents of local methods, in moves
    pheromones: PheromoneSpec = PheromoneSpec()
    faults: Annotated[tuple[_Fault, ...], AsList] = ()
    method: dict[str, Any] = {}  # parameters for whichever method is run
