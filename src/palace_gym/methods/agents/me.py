"""What one agent knows, and what it can do."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from palace_gym.compiled import Ints, Table, tight_kernel
from palace_gym.errors import unknown
from palace_gym.methods.agents.mail import Mail, Message
from palace_gym.methods.contract import Setting
from palace_gym.network.topics import Topic
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import CARRIED, KINDS, NONE, PRIORITIES, agent_name
from palace_gym.search.distances import UNREACHABLE, Distances
from palace_gym.world.board import Board, believed_hops
from palace_gym.world.local_view import LocalView

if TYPE_CHECKING:
    from palace_gym.world.fleet_memory.beliefs import Beliefs


@dataclass(frozen=True)
class Job:
    """A job as one agent knows it. Jobs with the same `id` are equal."""

    id: int
    distance: float = field(compare=False)  # steps to `at` or, for the job that it carries, to the next stop
    _row: Table = field(compare=False, repr=False)
    _setting: Setting = field(compare=False, repr=False)

    @property
    def at(self) -> str:
        """Where it is taken."""
        return self._setting.palace.ids[self._row["at" if self._is_carried else "target"]]

    @property
    def to(self) -> str:
        """Where whoever has taken it goes next; `at` if it ends there."""
        node = self._row["target" if self._is_carried else "then"]
        return self.at if node == NONE else self._setting.palace.ids[node]

    @property
    def kind(self) -> str:
        return KINDS[int(self._row["kind"])]

    @property
    def priority(self) -> str:
        return PRIORITIES[int(self._row["priority"])]

    @property
    def deadline(self) -> int:
        return int(self._row["deadline"])

    @property
    def text(self) -> str:
        """Anyone may have written it."""
        return self._setting.texts.job(self._row)

    @property
    def _is_carried(self) -> bool:
        return bool(self._row["status"] == CARRIED)


@dataclass
class Intent:
    """What an agent has asked for in this step."""

    target: int = NONE
    gives_back: bool = False
    why: str | None = None  # it waits


class TeamView:
    """The step at hand for all agents, of which each `Me` shows one agent's part."""

    def __init__(self, view: LocalView) -> None:
        self.view = view
        self.round = 0
        offers = view.jobs[view.board.queue]
        self.offers = offers.view(np.dtype((np.void, offers.dtype)))  # whose rows are quicker to read
        self.hops = np.empty((len(view.agents), len(self.offers)), np.int32)
        _rate_offers(view.floor, view.distances, view.board, view.agents, self.hops)
        self._lacks = view.agents["lacks"].tolist()
        self._asked: dict[tuple[int, int, int], float] = {}

    def distance(self, agent: int, start: int, target: int) -> float:
        """As the view's, but many agents ask the way between the same few places."""
        key = (start, target, self._lacks[agent])
        if key not in self._asked:
            self._asked[key] = self.view.distance(agent, start, target)
        return self._asked[key]


class Me:
    """Agents and places go by their names."""

    def __init__(self, number: int, numbers: dict[str, int], setting: Setting, mail: Mail) -> None:
        self.number = number
        self.name = agent_name(number)
        self._numbers = numbers  # of all agents, by name
        self._setting = setting
        self._mail = mail
        self._jobs: list[Job] | None = None  # made when they are first asked for in a step
        self._claimed: int | None = None  # a job's id

    @cached_property
    def others(self) -> tuple[str, ...]:
        return tuple(name for name in self._numbers if name != self.name)

    @cached_property
    def _everyone_else(self) -> Ints:
        return np.delete(np.arange(len(self._numbers)), self.number)

    @property
    def step(self) -> int:
        return self._view.step

    @property
    def round(self) -> int:
        """Within this step, from 0."""
        return self._team.round

    @property
    def node(self) -> int:
        return int(self._view.places[self.number])

    @property
    def at(self) -> str:
        return self._setting.palace.ids[self.node]

    @property
    def role(self) -> str:
        return list(self._setting.policy.roles)[int(self._view.agents["role"][self.number])]

    @property
    def carrying(self) -> bool:
        return bool(self._view.agents["carrying"][self.number])

    @property
    def nearby(self) -> list[str]:
        """The agents that it senses."""
        return [agent_name(other) for other in self._view.sensed_agents(self.number)]

    @property
    def beliefs(self) -> "Beliefs | None":
        """Of items, closed edges and wrecks. None in a scenario without a fleet memory."""
        return self._view.beliefs(self.number)

    @property
    def jobs(self) -> list[Job]:
        """The open jobs that it senses or has been told of, and could take. The most urgent come first."""
        if self._jobs is None:
            offers = self._team.offers
            hops = self._team.hops[self.number]
            ids, distances = offers["id"].tolist(), hops.tolist()
            known = np.flatnonzero(hops != UNREACHABLE).tolist()
            self._jobs = [Job(ids[i], distances[i], offers[i], self._setting) for i in known]
        return list(self._jobs)

    @property
    def job(self) -> Job | None:
        """The one that it carries, or else has claimed."""
        if self.carrying:
            row = self._view.carried[self.number]
            distance = self._view.distance(self.number, self.node, self._view.agents["target"][self.number])
            return Job(int(row["id"]), distance, row, self._setting)
        if (place := self._place_of(self._claimed)) == NONE:
            return None
        offer = self._team.offers[place]
        return Job(int(offer["id"]), int(self._team.hops[self.number, place]), offer, self._setting)

    def distance(self, start: str | int, target: str | int) -> float:
        """Its own steps of travel between two places; infinite with no way."""
        return self._team.distance(self.number, self._node_of(start), self._node_of(target))

    def inbox(self, topic: Topic) -> list[Message]:
        """What has arrived since the round before, in order."""
        return self._mail.inbox(topic, self.number)

    def send(self, topic: Topic, to: str | int | Iterable[str | int], **fields: Any) -> None:
        """To an agent, or to several."""
        names = to if isinstance(to, Iterable) and not isinstance(to, str) else [to]
        self._post(topic, [self._agent_of(name) for name in names], fields)

    def broadcast(self, topic: Topic, /, **fields: Any) -> None:
        """A message to each of the others."""
        self._post(topic, self._everyone_else, fields)

    def claim(self, job: Job | int | None) -> None:
        """Make for this job, or the job of this id, until it is gone or another is claimed."""
        if not (job is None or isinstance(job, Job | int | np.integer)):
            raise TypeError(f"`claim` takes one of me.jobs, a job's id or None, and not {job!r}")
        self._claimed = job.id if isinstance(job, Job) else job

    def give_back(self) -> None:
        """Let go of its job. One that it carries returns to where it was released."""
        self._claimed = None
        self._intent.gives_back = self.carrying

    def go(self, place: str | int) -> None:
        """Make for this place in this step, if it has no job."""
        self._intent.target = self._node_of(place)

    def wait(self, why: str = "") -> None:
        """Stay here in this step, unless another needs the place. `palace explain` repeats the reason."""
        self._intent.why = str(why)

    def _enter(self, team: TeamView) -> None:
        self._team = team
        self._view = team.view
        self._intent = Intent()
        self._jobs = None

    def _leave(self) -> tuple[int, Intent]:
        """The row of the board that it claims. A claim ends once the agent knows that the job has gone."""
        place = self._place_of(self._claimed)
        if place == NONE:
            self._claimed = None
        return NONE if place == NONE or self.carrying else int(self._view.board.queue[place]), self._intent

    def _place_of(self, id: int | None) -> int:
        """Among the team's offers."""
        if id is None:
            return NONE
        found = (self._team.offers["id"] == id) & (self._team.hops[self.number] != UNREACHABLE)
        return int(found.argmax()) if found.any() else NONE

    def _post(self, topic: Topic, recipients: Any, fields: dict[str, Any]) -> None:
        self._mail.post(topic, topic.compose(self.number, self.number, **fields), recipients)

    def _agent_of(self, agent: str | int) -> int:
        name = agent if isinstance(agent, str) else agent_name(agent)
        if name not in self._numbers:
            raise LookupError(str(unknown("agent", name, self._numbers)))
        return self._numbers[name]

    def _node_of(self, place: str | int) -> int:
        palace = self._setting.palace
        if isinstance(place, str) and place in palace.index:
            return palace.index[place]
        if isinstance(place, int | np.integer) and 0 <= place < len(palace):
            return int(place)
        raise LookupError(str(unknown("place", place, palace.ids)))


@tight_kernel
def _rate_offers(floor: Floor, distances: Distances, board: Board, agents: Table, hops: Ints) -> None:
    for number in range(len(agents)):
        for place, row in enumerate(board.queue):
            hops[number, place] = believed_hops(floor, distances, board, agents[number], number, row)
