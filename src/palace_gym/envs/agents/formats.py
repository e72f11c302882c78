"""From the options that environments and `PolicyMethod` share to a policy's format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from palace_gym.envs.options import whole_number
from palace_gym.errors import InputError, unknown
from palace_gym.files.limits import MAX_DEGREE
from palace_gym.palace.graph import Palace
from palace_gym.record.codes import FETCH
from palace_gym.world.observations.layout import DEFAULT_RADII, Format
from palace_gym.world.rules import Rules

VIEWS = ("central", "local")
AGENTS = "agents"  # as an allocator
MAX_RADIUS = 32
MAX_MESSAGE = 1_024


@dataclass(frozen=True)
class PolicyOptions:
    observation: str
    radius: int | None
    allocator: Any
    view: str | None
    messages: int
    ports: int | None
    facing: bool | None
    beliefs: bool | None

    def __post_init__(self) -> None:
        if not isinstance(self.observation, str) or self.observation not in DEFAULT_RADII:
            raise unknown("observation", self.observation, DEFAULT_RADII, "observation")
        if self.view is not None and self.view not in VIEWS:
            raise unknown("view", self.view, VIEWS, "view")
        for name in ("facing", "beliefs"):
            if getattr(self, name) not in (None, True, False):
                raise InputError(f"{name}: it is {getattr(self, name)!r}. Give True or False.")
        if self.chooses_jobs and self.view == "central":
            raise InputError("allocator: agents choose their jobs on board. Leave out view='central'.")
        if self.is_local and self.allocator not in (None, "greedy", AGENTS):
            raise InputError(
                f"allocator: {self.allocator!r} is central. With view='local', leave it out or give 'agents'."
            )
        whole_number(self.messages, "messages", MAX_MESSAGE, least=0)
        for name, most in (("radius", MAX_RADIUS), ("ports", MAX_DEGREE)):
            if getattr(self, name) is not None:
                whole_number(getattr(self, name), name, most)

    @property
    def chooses_jobs(self) -> bool:
        return bool(self.allocator == AGENTS)

    @property
    def is_local(self) -> bool:
        return self.view == "local" or self.chooses_jobs

    def format_for(self, floors: Sequence[tuple[Palace, Rules]]) -> Format:
        """The smallest that fits them all."""
        if self.observation == "window" and any(palace.cells is None for palace, _ in floors):
            raise InputError("observation: a window needs a grid, and this floor is a graph. Use 'ports'.")
        ports = max(rules.floor.ports for _, rules in floors)
        if self.ports is not None and self.ports < ports:
            raise InputError(f"ports: this floor needs {ports}, not {self.ports}. Train with ports={ports}.")
        turns = any(rules.site and rules.site.turn_steps for _, rules in floors)
        return Format(
            self.observation,
            int(self.radius or DEFAULT_RADII[self.observation]),
            int(self.ports or ports),
            turns if self.facing is None else bool(self.facing),
            any(_has_fetches(rules) for _, rules in floors) if self.beliefs is None else bool(self.beliefs),
            self.chooses_jobs,
            int(self.messages),
        )


def _has_fetches(rules: Rules) -> bool:
    return FETCH in rules.demand.streams["kind"] or FETCH in rules.demand.listed["kind"]
