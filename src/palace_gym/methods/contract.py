"""What every method is: views in, plans and claims out."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from palace_gym.compiled import Floats, Ints
from palace_gym.network.bus import Bus
from palace_gym.palace.graph import Palace
from palace_gym.record.reader import Record
from palace_gym.world.inquiry import Inquiry
from palace_gym.world.local_view import LocalView
from palace_gym.world.policy import Policy
from palace_gym.world.rules import Rules
from palace_gym.world.texts import Texts

if TYPE_CHECKING:
    from palace_gym.world.fleet_memory.beliefs import Search


@dataclass(frozen=True)
class Setting:
    """Common knowledge, the method's own random stream, and the bus."""

    palace: Palace
    policy: Policy
    rules: Rules
    agents: int
    rng: np.random.Generator
    bus: Bus
    texts: Texts
    meanings: Floats | None = None  # [floor node, dimension]: unit vectors, where the palace has a memory
    replayed: Record | None = None  # the run that this one repeats
    models: dict[str, "Model"] = field(default_factory=dict)  # those that have begun, by name
    notices: list[str] = field(default_factory=list)  # what the run should warn of

    def new_key(self) -> int:
        """A key for `chance.draw`."""
        return int(self.rng.integers(2**63))


class Proposal(NamedTuple):
    """`plans` is [agent] or [agent, step]: the node to be on next, or WAIT, QUEUE_RUN, START_RUN, READ,
    GIVE_BACK, TURN_RIGHT or TURN_LEFT.

    `claims` is [agent]: the slot of the job that it is heading for, or -1. Leave it out to keep them.
    """

    plans: ArrayLike
    claims: ArrayLike | None = None


class Intents(NamedTuple):
    """What the agents of a local method want. Right of way then settles who moves.

    `claims` is [agent]: a row of `view.jobs`, or -1. An agent makes for the job that it carries or claims,
    else for its node in `targets`. Its moves rank by distance from there, unless `moves`, [agent, i], lists
    nodes from the best down. A row that begins with NOWHERE leaves that agent's moves ranked by distance.

    `give_back` is [agent]: whether it returns the job that it carries. `why` says in a few words why some
    agents wait, by their numbers, for `palace explain`.

    `answered` is [agent], where agents are told what to do: whether it was told in this step, if only to
    wait. On a faulty network, one that has come free makes for a job in sight until it is.
    """

    claims: ArrayLike
    targets: ArrayLike | None = None
    moves: ArrayLike | None = None
    give_back: ArrayLike | None = None
    why: Mapping[int, str] | None = None
    answered: ArrayLike | None = None


class Part:
    """A method, or a stage of one. Its parameters are its constructor's, which `--set method.KEY` reaches."""

    setting: Setting
    causes_of_waiting: Ints | None = None  # [agent]: why it let each wait in this step, as codes

    def reset(self, setting: Setting) -> None:
        """Forget any earlier run. `self.setting` is already set."""

    def metrics(self) -> dict[str, Any]:
        """Its own figures, which are added to the run's."""
        return {}

    def attachments(self) -> dict[str, bytes]:
        """Files of its own for the run's record, by name."""
        return {}

    def begin(self, setting: Setting) -> None:
        self._attach(setting)
        self.reset(setting)

    def _attach(self, setting: Setting) -> None:
        self.setting = setting
        for part in vars(self).values():
            if isinstance(part, Model):
                part.begin(setting)


class Model(Part):
    """What a language model is to a run, which gathers its metrics and its log from whichever part has it."""

    outcomes: Counter[str]  # what became of its requests

    def set_options(self, options: Mapping[str, Any]) -> None:
        raise NotImplementedError


def models_in(part: Part) -> list[Model]:
    """Those that it and its stages hold in attributes."""
    parts = [part]
    for each in parts:  # which grows
        for inner in vars(each).values():
            if isinstance(inner, Part) and not any(inner is known for known in parts):
                parts.append(inner)
    return [each for each in parts[1:] if isinstance(each, Model)]


class Method(Part):
    """A central method: one planner, with a view of all agents."""

    # Whether it takes each agent to the `target` in its row. If not, the shield drives them to chargers.
    heeds_targets = False
    leader: int | None = None  # the agent that HUB-CRASH silences, read at its onset; None for the hub

    def propose(self, view: Any) -> Proposal | Intents:
        """From a `View` to a `Proposal`."""
        raise NotImplementedError(f"{type(self).__name__} has no `propose(self, view)`")

    def choose_drawer(self, inquiry: Inquiry) -> int:
        """Which of `inquiry.candidates` the agent visits next. No message is involved."""
        return 0

    def choose_place(self, search: "Search") -> int:
        """The node at which an agent next looks for its item. No message is involved."""
        return search.node

    def all_metrics(self) -> dict[str, Any]:
        """Its models' figures, and its own."""
        models = self.setting.models.values()
        of_models = {key: value for model in models for key, value in model.metrics().items()}
        return of_models | self._own_metrics()

    def all_attachments(self) -> dict[str, bytes]:
        parts = (*self.setting.models.values(), self)
        return {name: content for part in parts for name, content in dict(part.attachments()).items()}

    def _own_metrics(self) -> dict[str, Any]:
        return dict(self.metrics())


class LocalMethod(Method):
    """Each agent decides from its own state, what it senses, and its messages."""

    heeds_targets = True
    traffic_stage: Part | None = None  # of its right of way; None for the default

    def propose(self, view: LocalView) -> Intents:
        raise NotImplementedError(f"{type(self).__name__} has no `propose(self, view)`")


Factory = Callable[..., Method]
