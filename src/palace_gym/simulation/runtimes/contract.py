"""What stands between a method and its agents: what it gets to know, and how its answer reaches them."""

from typing import Any, NamedTuple, Protocol

from palace_gym.compiled import Ints
from palace_gym.world.state import State
from palace_gym.world.view import View


class Orders(NamedTuple):
    """What the agents have in hand when the step is executed."""

    plans: Ints  # [agent, step]; the first column is this step's decisions
    claims: Ints
    causes: Ints | None  # why each waits, where that is known


class Runtime(Protocol):
    def observe(self, truth: View, state: State) -> View:
        """The method's view."""

    def check(self, view: Any, answer: object, /) -> Any:
        """What the method returned, as arrays that are safe for kernels. Raises `InvalidProposalError`."""

    def deliver(self, truth: View, state: State, view: Any, answer: Any, causes: Ints | None, /) -> Orders:
        """From the checked answer, and the causes that the method gave."""

    def metrics(self) -> dict[str, Any]:
        """`view_age_mean` and `waits_for_plans`."""
