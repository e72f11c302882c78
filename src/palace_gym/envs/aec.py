"""PettingZoo's agent-by-agent interface. The world moves once the last agent has chosen."""

import copy
from typing import Any

from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from palace_gym.envs.agents.actions import checked_action
from palace_gym.envs.parallel import ParallelPalace
from palace_gym.envs.snapshots import Snapshot, contents_of
from palace_gym.errors import InputError

_OPTIONS = {"interface": "aec"}
_OWN = ("env", "metadata", "render_mode", "possible_agents", "state_space")  # no part of a snapshot
_LENT = (
    "scenario",
    "scenarios",
    "scenario_index",
    "ports",
    "layout",
    "state_layout",
    "episode_seed",
    "metrics",
    "expert_actions",
)


class AecPalace(parallel_to_aec_wrapper):  # type: ignore[misc]
    """It takes the arguments of `parallel_env`."""

    env: ParallelPalace

    def __init__(self, *scenario: Any, **options: Any) -> None:
        super().__init__(ParallelPalace(*scenario, **options))
        self.agents: list[str] = []

    def __getattr__(self, name: str) -> Any:
        if name in _LENT:
            return getattr(self.env, name)
        raise AttributeError(f"the environment has no attribute '{name}', or none before reset()")

    @property
    def max_cycles(self) -> int:
        return self.env.max_cycles

    @max_cycles.setter
    def max_cycles(self, steps: int) -> None:
        self.env.max_cycles = steps

    def step(self, action: Any) -> None:
        if not self.agents:
            raise InputError("step: no episode is under way. Call reset() first.")
        agent = self.agent_selection
        if self.env.agents:
            number, message = checked_action(agent, action, self.env.format)
            action = number if message is None else {"action": number, "message": message.copy()}
        elif action is not None:
            raise InputError(f"{agent}: its episode is over. Step it with None.")
        super().step(action)

    def snapshot(self) -> Snapshot:
        # Whose turn it is, what the others chose, and what each is still to be told.
        turn = {name: value for name, value in vars(self).items() if name not in _OWN}
        return Snapshot(self.env.scenarios, _OPTIONS, (self.env.snapshot(), copy.deepcopy(turn)))

    def restore(self, snapshot: Snapshot) -> None:
        world, turn = contents_of(snapshot, self.env.scenarios, _OPTIONS)
        self.env.restore(world)
        self.__dict__.update(copy.deepcopy(turn))


env = AecPalace
