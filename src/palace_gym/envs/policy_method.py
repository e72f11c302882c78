"""A policy as a method, so that it meets the others in runs, contracts and studies."""

import inspect
from collections.abc import Callable
from typing import Any

from palace_gym.envs.actions import checked_actions, decisions_of
from palace_gym.errors import InputError
from palace_gym.methods.checks import InvalidProposalError
from palace_gym.methods.contract import Method, Proposal, Setting
from palace_gym.methods.kernel.kernel import Kernel
from palace_gym.world.observations.senses import Senses
from palace_gym.world.view import View


class PolicyMethod(Method):
    """`policy(observations, masks)` gets a row of each for every agent, and returns an action for each.

    It sees what an environment with the same `observation`, `radius` and `allocator` would show it.
    Before each run comes `reset(seed)`, or else the policy's own `reset`, if it has one. A policy may
    leave out `masks`, and a reset may leave out `seed`.
    """

    def __init__(
        self,
        policy: Callable[..., Any],
        reset: Callable[..., Any] | None = None,
        *,
        observation: str = "ports",
        radius: int | None = None,
        allocator: Any = "greedy",
    ) -> None:
        for name, given in (("policy", policy), ("reset", policy if reset is None else reset)):
            if not callable(given):
                raise InputError(f"{name}: a {type(given).__name__} cannot be called. Give a function.")
        self.policy, self._reset = policy, reset
        self._observation, self._radius = observation, radius
        self._kernel = Kernel(allocator=allocator, router="direct")
        self._takes_masks = _takes(getattr(policy, "forward", policy), 2)

    def reset(self, setting: Setting) -> None:
        self._senses = Senses(setting.palace, self._observation, self._radius)
        self.layout = self._senses.layout
        self._kernel.begin(setting)
        seed = int(setting.rng.integers(2**32))  # the most that every library takes
        if reset := self._reset or getattr(self.policy, "reset", None):
            reset(*([seed] if _takes(reset, 1) else []))

    def propose(self, view: View) -> Proposal:
        claims = self._kernel.claim(view)
        sight = self._senses.look(view, claims)
        chosen = self.policy(sight.observations, *([sight.masks] if self._takes_masks else []))
        try:
            actions = checked_actions(chosen, claims.shape, self._senses.actions)
        except InputError as error:
            raise InvalidProposalError(f"its policy's answer does not fit; {error}") from None
        return Proposal(decisions_of(sight, actions), claims)

    def metrics(self) -> dict[str, Any]:
        return self._kernel.allocator.metrics()


def _takes(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    except ValueError:  # compiled code, which does not say
        pass
    return True
