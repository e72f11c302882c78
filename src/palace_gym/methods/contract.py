"""What every method is: views in, plans and claims out."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from palace_gym.palace.graph import Palace
from palace_gym.world.policy import Policy
from palace_gym.world.rules import Rules
from palace_gym.world.view import View


@dataclass(frozen=True)
class Setting:
    """Common knowledge, and the method's own random stream."""

    palace: Palace
    policy: Policy
    rules: Rules
    agents: int
    rng: np.random.Generator

    def new_key(self) -> int:
        """A key for `chance.draw`."""
        return int(self.rng.integers(2**63))


class Proposal(NamedTuple):
    """`plans` is [agent] or [agent, step]: the node to be on next, or WAIT, QUEUE_RUN, START_RUN or READ.

    `claims` is [agent]: the slot of the job that it is heading for, or -1. Leave it out to keep them.
    """

    plans: ArrayLike
    claims: ArrayLike | None = None


class Part:
    """A method, or a stage of one. Its parameters are its constructor's, which `--set method.KEY` reaches."""

    setting: Setting

    def reset(self, setting: Setting) -> None:
        """Forget any earlier run. `self.setting` is already set."""

    def metrics(self) -> dict[str, Any]:
        """Its own figures, which are added to the run's."""
        return {}

    def begin(self, setting: Setting) -> None:
        self.setting = setting
        self.reset(setting)


class Method(Part):
    """A central method: one planner, with a view of all agents."""

    def propose(self, view: View) -> Proposal:
        raise NotImplementedError(f"{type(self).__name__} has no `propose(self, view)`")
