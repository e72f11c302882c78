"""A method from parts: an allocator, a scheduler and a router."""

import copy
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from palace_gym.compiled import Floats, Ints, read_only
from palace_gym.errors import InputError, UnknownParameterError, unknown
from palace_gym.methods.checks import InvalidProposalError, checked_claims
from palace_gym.methods.contract import Factory, Method, Part, Proposal, Setting
from palace_gym.methods.kernel.allocators import Allocator, Greedy, Matching
from palace_gym.methods.kernel.auction import Auction
from palace_gym.methods.kernel.errands import Errands
from palace_gym.methods.kernel.lacam import Lacam
from palace_gym.methods.kernel.lookahead import Lookahead
from palace_gym.methods.kernel.routers import Direct, Pibt, Router, Whca
from palace_gym.methods.kernel.schedulers import EarliestDeadlineFirst, Scheduler
from palace_gym.methods.kernel.shortest import Shortest, ShortestForPools
from palace_gym.methods.kernel.traffic import TRAFFIC_PARAMETERS, traffic_stage
from palace_gym.methods.parameters import configure, parameters_of
from palace_gym.record.codes import NONE
from palace_gym.world.view import View

ALLOCATORS: dict[str, type[Allocator]] = {
    "greedy": Greedy,
    "matching": Matching,
    "shortest": Shortest,
    "shortest_for_pools": ShortestForPools,
    "auction": Auction,
}
SCHEDULERS: dict[str, type[Scheduler]] = {"edf": EarliestDeadlineFirst}
ROUTERS: dict[str, type[Router]] = {
    "direct": Direct,
    "pibt": Pibt,
    "whca": Whca,
    "lookahead": Lookahead,
    "lacam": Lacam,
}

_Part = TypeVar("_Part", bound=Part)


class Kernel(Method):
    """A method from an allocator, a scheduler and a router.

    Each part is a built-in name, a class or an object. Other keywords go to the part that takes them.
    """

    heeds_targets = True

    def __init__(
        self, allocator: Any = "greedy", scheduler: Any = "edf", router: Any = "whca", **parameters: Any
    ):
        known = ["allocator", "scheduler", "router"]
        self.allocator = _build("allocator", allocator, Allocator, ALLOCATORS, parameters, known)
        self.scheduler = _build("scheduler", scheduler, Scheduler, SCHEDULERS, parameters, known)
        self.router = _build("router", router, Router, ROUTERS, parameters, known)
        left = {key: value for key, value in parameters.items() if key not in known}
        self.traffic_stage = traffic_stage(left, self.router.has_traffic_control)
        known += TRAFFIC_PARAMETERS
        for key in parameters:
            if key not in known:
                raise UnknownParameterError(unknown("parameter", key, known, f"method.{key}"), key)

    def reset(self, setting: Setting) -> None:
        for part in (self.allocator, self.scheduler, self.router, self.traffic_stage):
            part.begin(setting)
        self.errands = Errands(setting.agents, setting.rng)
        self._hashes = dict.fromkeys(("scheduler", "allocator", "router"), 0)

    def propose(self, view: View) -> Proposal:
        urgency = self._urgency(view)
        claims = self._claims(view, urgency)
        trips = self.errands.update(view, view.jobs, claims, urgency, urgency)
        routes = self.traffic_stage.route(self.router, view, trips)
        for stage, output in zip(self._hashes, (trips.order, claims, routes), strict=True):
            self._hashes[stage] = zlib.crc32(output.data, self._hashes[stage])
        self.causes_of_waiting = self.traffic_stage.causes_of_waiting
        return Proposal(self.errands.plans(routes), claims)

    def claim(self, view: View) -> Ints:
        """The first two stages alone, for a caller that does its own routing."""
        return self._claims(view, self._urgency(view))

    def metrics(self) -> dict[str, Any]:
        hashes = {f"{stage}_hash": f"{value:08x}" for stage, value in self._hashes.items()}
        own = self.allocator.metrics() | self.scheduler.metrics() | self.router.metrics()
        return own | self.traffic_stage.metrics() | hashes

    def _urgency(self, view: View) -> Floats:
        urgency: Floats = np.ascontiguousarray(self.scheduler.urgency(view), float)
        if urgency.shape != view.jobs.shape:
            raise InvalidProposalError(
                f"its scheduler gave the shape {urgency.shape} for {len(view.jobs)} rows of view.jobs"
            )
        return urgency

    def _claims(self, view: View, urgency: Floats) -> Ints:
        queue = _without_blocked(view, self.scheduler.slots_to_allocate(view))
        if not len(queue):
            return np.full(len(view.agents), NONE, np.int32)
        queue = queue[np.lexsort((view.jobs["id"][queue], -urgency[queue]))]
        if self.allocator.serves_in_turn:
            queue = self.scheduler.order_for_serving(view, queue)
        queue = read_only(queue)
        return checked_claims(
            self.allocator.assign(view, queue), len(view.agents), len(view.jobs), "allocator's claims"
        )


def _without_blocked(view: View, slots: Ints) -> Ints:
    """Leave out jobs at a node that stalled, silent agents fill: whoever went for one would wait for ever."""
    if not len(slots) or not np.count_nonzero(view.agents["stalled"]):
        return slots
    nodes, counts = np.unique(view.places[view.agents["stalled"] & (view.ages > 0)], return_counts=True)
    blocked = nodes[counts >= view.floor.capacity[nodes]]
    return np.asarray(
        slots[~(np.isin(view.jobs["target"][slots], blocked) | np.isin(view.jobs["then"][slots], blocked))]
    )


def _build(
    stage: str,
    given: Any,
    base: type[_Part],
    named: dict[str, type[_Part]],
    parameters: dict[str, Any],
    known: list[str],
) -> _Part:
    if isinstance(given, base):
        return copy.deepcopy(given)
    if isinstance(given, str) and given not in named:
        raise unknown(stage, given, named, f"method.{stage}")
    factory: Callable[..., _Part] = named[given] if isinstance(given, str) else given
    if not (isinstance(factory, type) and issubclass(factory, base)):
        raise InputError(f"method.{stage}: {given!r} is no {stage}. Subclass palace_gym.{base.__name__}.")
    own = parameters_of(factory)
    known += own
    return configure(factory, {key: value for key, value in parameters.items() if key in own})


KERNELS: dict[str, Factory] = {
    "kernel_whca": partial(Kernel, allocator="greedy", router="whca"),
    "kernel_pibt": partial(Kernel, allocator="greedy", router="pibt"),
    "kernel_trails": partial(Kernel, allocator="greedy", router="pibt", guide="trails", nearest_first=True),
    "kernel_lookahead": partial(Kernel, allocator="shortest_for_pools", router="lookahead"),
    "kernel_lacam": partial(Kernel, allocator="greedy", router="lacam"),
    "kernel_centralized_edf": partial(Kernel, allocator="greedy", router="direct"),
    "centralized_planner": partial(Kernel, allocator="matching", router="whca"),
    "kernel_auction_edf": partial(Kernel, allocator="auction", router="direct"),
    "kernel_auction_whca": partial(Kernel, allocator="auction", router="whca"),
}
