"""`ripple_effect`: intents and bounds spread from neighbour to neighbour, and fade. There is no planner.

A bound is the best claim on a job that an agent has heard of. Each round an agent tells those within one
edge its own intent, its strongest bounds and the worst congestion that it knows.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from palace_gym.compiled import Ints, Table, inlined, inner, row_type, tight_kernel
from palace_gym.methods.contract import Intents, LocalMethod, Setting
from palace_gym.methods.local.detours import Search, new_search, way_round
from palace_gym.methods.local.intentions import doubt, intend, is_free, new_intentions, review, shuns
from palace_gym.network.topics import Topic
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE, NOWHERE, WAIT
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.board import MEMORY, MOST_SENSED, Board, believed_hops, was_announced
from palace_gym.world.local_view import LocalView

FULL = 1_000  # the strength of first-hand news
MOST_LISTENERS = 4
_FAINT = 100
_BOUNDS = 6  # that an agent keeps and passes on; the first is its own intent
_JAMMED = 4  # steps without headway
_STEPS_PER_CLASS, _WAIT_PER_STEP, _IDLE_PER_RANK = 6, 25, 30

RIPPLE = Topic(
    "ripple",
    "node",
    "congestion",
    *((name, _BOUNDS) for name in ("serial", "agent", "rank", "cost", "strength")),
)
_MIND = row_type(
    busy_at=np.int64,
    hot_node=np.int64,  # the worst jam that it knows of
    congestion=np.int64,  # FULL for each step lost there, as faded
    neighbour=np.int64,
    target=np.int64,
    nearest=np.int64,  # that it has been to that target
    waited=np.int64,  # steps since
)
_BOUND = row_type(serial=np.int64, agent=np.int64, rank=np.int64, cost=np.int64, strength=np.int64)


class RippleState(NamedTuple):
    intentions: Table
    minds: Table  # [agent]
    bounds: Table  # [agent, i]
    first_at: Ints  # [node]: scratch, for finding neighbours
    yields: Ints  # one number


@dataclass
class Ripple(LocalMethod):
    """News keeps `fade` of its strength at each edge, and `memory` of it each step.

    An agent weighs the `max_candidates` most urgent jobs that it has been told of, and those in sight.
    """

    rounds: Annotated[int, Field(ge=1, le=9)] = 2
    fade: Annotated[float, Field(gt=0, lt=1)] = 0.75
    memory: Annotated[float, Field(gt=0, lt=1)] = 0.85
    max_candidates: Annotated[int, Field(ge=1, le=10_000)] = 32
    ablate: Literal["bounds", "congestion"] | None = None

    def reset(self, setting: Setting) -> None:
        count, first_at = setting.agents, np.full(len(setting.palace), NONE, np.int64)
        bounds, yields = np.zeros((count, _BOUNDS), _BOUND), np.zeros(1, np.int64)
        self.ripples = RippleState(new_intentions(count), np.zeros(count, _MIND), bounds, first_at, yields)
        self._outbox = RIPPLE.blank(count * MOST_LISTENERS)
        self._search = new_search(setting.rules.floor)
        self._moves = np.full((count, 2), WAIT, np.int32)
        self._most_sent = 0

    def propose(self, view: LocalView) -> Intents:
        bus, ripples = self.setting.bus, self.ripples
        review(view, ripples.intentions)
        _forget(ripples, self.memory)
        for _ in range(self.rounds):
            _choose(view.floor, view.distances, view.board, view.agents, ripples, self.max_candidates)
            count = _speak(view.floor, view.agents, ripples, self._outbox)
            self._most_sent = max(self._most_sent, count)
            bus.send(RIPPLE, self._outbox[:count])
            bus.wait(9 // self.rounds)
            _listen(bus.receive(RIPPLE), ripples, self.fade)
            if self.ablate == "bounds":
                ripples.bounds["strength"][:, 1:] = 0
        _choose(view.floor, view.distances, view.board, view.agents, ripples, self.max_candidates)
        if self.ablate == "congestion":
            return Intents(ripples.intentions["row"])
        _steer(view.floor, view.distances, view.board, view.agents, ripples, self._search, self._moves)
        return Intents(ripples.intentions["row"], moves=self._moves)

    def metrics(self) -> dict[str, Any]:
        return {
            "claims_yielded": int(self.ripples.yields[0]),
            "messages_per_agent_round_max": self._most_sent / self.setting.agents,
        }


@inlined
def outranks(bound: Table, rank: int, cost: int, agent: int) -> bool:
    """Rival claims go to the higher priority, then the lower cost, then the lower id."""
    if bound["rank"] != rank:
        return bool(bound["rank"] > rank)
    return bool(bound["cost"] < cost or (bound["cost"] == cost and bound["agent"] < agent))


@tight_kernel
def _forget(ripples: RippleState, memory: float) -> None:
    for number in range(len(ripples.minds)):
        ripples.minds[number].congestion = int(ripples.minds[number].congestion * memory)
        for i in range(1, _BOUNDS):
            bound = ripples.bounds[number, i]
            bound.strength = int(bound.strength * memory) if bound.strength * memory >= _FAINT else 0


@tight_kernel
def _choose(
    floor: Floor, distances: Distances, board: Board, agents: Table, ripples: RippleState, candidates: int
) -> None:
    for number in range(len(agents)):
        agent = agents[number]
        intention = ripples.intentions[number]
        mind = ripples.minds[number]
        own = ripples.bounds[number, 0]
        if agent.carrying:
            mind.busy_at = board.step
        rank = min((board.step - mind.busy_at) // _IDLE_PER_RANK, 2)  # whoever has long been idle comes first
        if intention.row != NONE and _is_beaten(ripples, number, intention.serial, rank, intention.hops):
            intention.row = NONE
            ripples.yields[0] += 1
        if is_free(agent, intention):
            _pick(floor, distances, board, agent, number, rank, ripples, candidates)
        own.serial, own.agent, own.rank, own.cost = intention.serial, number, rank, intention.hops
        own.strength = 0 if intention.row == NONE else FULL


@inner
def _pick(
    floor: Floor,
    distances: Distances,
    board: Board,
    agent: Table,
    number: int,
    rank: int,
    ripples: RippleState,
    candidates: int,
) -> None:
    intention, least = ripples.intentions[number], np.inf
    for i in range(MOST_SENSED + (len(board.queue) if board.step - board.editions[number] <= MEMORY else 0)):
        row = board.sensed[number, i] if i < MOST_SENSED else board.queue[i - MOST_SENSED]
        if row == NONE or (i >= MOST_SENSED and not was_announced(board, number, row)):
            continue
        job, hops = board.jobs[row], believed_hops(floor, distances, board, agent, number, row)
        # A job's pull widens as it waits, so that the nearest set out first and the rest need not.
        is_in_reach = hops != UNREACHABLE and hops <= board.radius + 2 * (
            board.step - board.listings[row].opened
        )
        cost = hops - _STEPS_PER_CLASS * int(job.priority) - (board.step - job.released) / _WAIT_PER_STEP
        cost += doubt(board, number, hops)
        is_best = is_in_reach and cost < least and not shuns(board, intention, row)
        if is_best and not _is_beaten(ripples, number, board.listings[row].serial, rank, hops):
            least = cost
            intend(
                board, intention, row, hops, board.step if hops <= board.radius else board.editions[number]
            )
        candidates -= int(i >= MOST_SENSED and hops != UNREACHABLE)
        if candidates == 0:
            return


@tight_kernel
def _steer(
    floor: Floor,
    distances: Distances,
    board: Board,
    agents: Table,
    ripples: RippleState,
    search: Search,
    moves: Ints,
) -> None:
    """An agent that makes no headway knows of a jam. One that knows of a jam goes round it, if that pays."""
    moves[:, 0] = NOWHERE
    for number in range(len(agents)):
        agent, mind, row = agents[number], ripples.minds[number], ripples.intentions[number].row
        target = agent.target if row == NONE else board.jobs[row].target
        if target == NONE or target == agent.node or agent.busy_until > board.step:
            continue
        hops = hops_between(distances, floor, agent.node, target, agent.lacks)
        mind.waited += 1
        if target != mind.target or hops != mind.nearest:
            mind.waited = 0
        mind.target, mind.nearest = target, hops
        if mind.waited >= _JAMMED and mind.waited * FULL > mind.congestion:
            mind.hot_node, mind.congestion = agent.node, mind.waited * FULL
        if mind.congestion >= FULL:
            toll = mind.congestion // FULL
            moves[number, 0] = way_round(floor, distances, agent, target, mind.hot_node, toll, search)


@inlined
def _is_beaten(ripples: RippleState, number: int, serial: int, rank: int, cost: int) -> bool:
    for i in range(1, _BOUNDS):
        bound = ripples.bounds[number, i]
        if bound.strength > 0 and bound.serial == serial and outranks(bound, rank, cost, number):
            return True
    return False


@tight_kernel
def _speak(floor: Floor, agents: Table, ripples: RippleState, outbox: Table) -> int:
    """Write each agent's news for those on its node or the next, and count the messages."""
    for number in range(len(agents)):
        ripples.minds[number].neighbour = ripples.first_at[agents[number].node]
        ripples.first_at[agents[number].node] = number
    count = 0
    for number in range(len(agents)):
        place, mind, first = agents[number].node, ripples.minds[number], count
        for edge in range(floor.first[place] - 1, floor.first[place + 1]):
            other = ripples.first_at[place if edge < floor.first[place] else floor.head[edge]]
            while other != NONE and count - first < MOST_LISTENERS:
                if other != number:
                    outbox[count].sender, outbox[count].recipient = number, other
                    count += 1
                other = ripples.minds[other].neighbour
        has_news = mind.congestion >= FULL
        for i in range(_BOUNDS):
            has_news |= ripples.bounds[number, i].strength > 0
        count = count if has_news else first
        for at in range(first, count):
            _write_news(outbox[at], mind, ripples.bounds[number])
    for number in range(len(agents)):
        ripples.first_at[agents[number].node] = NONE
    return count


@inlined
def _write_news(message: Table, mind: Table, bounds: Table) -> None:
    message["node"], message["congestion"] = mind["hot_node"], mind["congestion"]
    for i in range(_BOUNDS):
        bound = bounds[i]
        message["serial"][i], message["agent"][i], message["rank"][i] = bound.serial, bound.agent, bound.rank
        message["cost"][i], message["strength"][i] = bound.cost, bound.strength


@tight_kernel
def _listen(messages: Table, ripples: RippleState, fade: float) -> None:
    for at in range(len(messages)):
        message = messages[at]
        mind, bounds = ripples.minds[message.recipient], ripples.bounds[message.recipient]
        if message.congestion * fade > mind.congestion:
            mind.hot_node, mind.congestion = message.node, int(message.congestion * fade)
        for i in range(_BOUNDS):
            strength = int(message.strength[i] * fade)
            if strength < _FAINT or message.agent[i] == message.recipient:
                continue
            kept = bounds[_place_for(bounds, message.serial[i], message.agent[i])]
            is_rival = (
                kept.strength > 0 and kept.serial == message.serial[i] and kept.agent != message.agent[i]
            )
            if (
                not outranks(kept, message.rank[i], message.cost[i], message.agent[i])
                if is_rival
                else strength >= kept.strength
            ):
                kept.serial, kept.agent, kept.rank = message.serial[i], message.agent[i], message.rank[i]
                kept.cost, kept.strength = message.cost[i], strength


@inlined
def _place_for(bounds: Table, serial: int, agent: int) -> int:
    """The bound on the same job or of the same agent, else the weakest."""
    weakest = 1
    for i in range(1, _BOUNDS):
        if bounds[i].strength > 0 and (bounds[i].serial == serial or bounds[i].agent == agent):
            return i
        if bounds[i].strength < bounds[weakest].strength:
            weakest = i
    return weakest
