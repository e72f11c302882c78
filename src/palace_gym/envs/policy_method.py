"""A policy as a method, so that it meets the others in runs, contracts and studies."""

import inspect
from collections.abc import Callable
from typing import Any

from palace_gym.envs.agents.actions import checked_actions
from palace_gym.envs.agents.formats import AGENTS, PolicyOptions
from palace_gym.envs.agents.jobs import job_source
from palace_gym.envs.agents.learners import Learners
from palace_gym.errors import InputError
from palace_gym.methods.checks import InvalidProposalError
from palace_gym.methods.contract import LocalMethod, Method, Proposal, Setting
from palace_gym.world.local_view import LocalView
from palace_gym.world.observations.sensing import UNLIMITED
from palace_gym.world.view import View


class PolicyMethod(Method):
    """`policy(observations, masks)` gets a row of each for every agent, and returns an action for each.

    It sees what an environment with the same keywords would show it. With `messages` it returns a dict
    of `action` and `message`. Before each run comes `reset(seed)`, or else the policy's own `reset`, if
    it has one. A policy may leave out `masks`, and a reset may leave out `seed`.
    """

    def __new__(cls, *arguments: Any, **options: Any) -> "PolicyMethod":
        """A run tells a local method by its class."""
        is_local = options.get("view") == "local" or options.get("allocator") == AGENTS
        return super().__new__(OnboardPolicy if is_local and cls is PolicyMethod else cls)

    def __init__(
        self,
        policy: Callable[..., Any],
        reset: Callable[..., Any] | None = None,
        *,
        observation: str = "ports",
        radius: int | None = None,
        allocator: Any = "greedy",
        view: str | None = None,
        messages: int = 0,
        ports: int | None = None,
        facing: bool | None = None,
        beliefs: bool | None = None,
    ) -> None:
        for name, given in (("policy", policy), ("reset", policy if reset is None else reset)):
            if not callable(given):
                raise InputError(f"{name}: a {type(given).__name__} cannot be called. Give a function.")
        self.policy, self._reset = policy, reset
        self._options = PolicyOptions(observation, radius, allocator, view, messages, ports, facing, beliefs)
        if self._options.is_local and not isinstance(self, LocalMethod):
            raise InputError(f"view: to run on board, {type(self).__name__} must also subclass LocalMethod.")
        self._job_source = job_source(self._options)
        self._takes_masks = _takes(getattr(policy, "forward", policy), 2)

    def reset(self, setting: Setting) -> None:
        self._format = self._options.format_for([(setting.palace, setting.rules)])
        self.layout = self._format.layout
        self._job_source.begin(setting)
        self._learners = Learners(setting, self._format, self._job_source)
        seed = int(setting.rng.integers(2**32))  # the most that every library takes
        if reset := self._reset or getattr(self.policy, "reset", None):
            reset(*([seed] if _takes(reset, 1) else []))

    def propose(self, view: View) -> Proposal:
        learners = self._learners
        claims = self._job_source.claim(view)
        learners.look(view, claims, view.board.radius if isinstance(view, LocalView) else UNLIMITED)
        chosen = self.policy(learners.observations, *([learners.sight.masks] if self._takes_masks else []))
        try:
            actions, messages = checked_actions(chosen, claims.shape, self._format)
        except InputError as error:
            raise InvalidProposalError(f"its policy's answer does not fit; {error}") from None
        return Proposal(learners.act(actions, messages), claims)

    def metrics(self) -> dict[str, Any]:
        return self._job_source.metrics()


class OnboardPolicy(PolicyMethod, LocalMethod):  # type: ignore[misc]
    """Each row holds what one agent senses and has received, and its action goes straight to the shield."""

    heeds_targets = False


def _takes(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    except ValueError:  # compiled code, which does not say
        pass
    return True
