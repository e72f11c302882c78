"""Gymnasium's vector interface: each agent of each copy is one environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from palace_gym.compiled import Flags, Floats
from palace_gym.envs.agents.spaces import observation_space
from palace_gym.envs.batch import BatchEnv, Infos
from palace_gym.envs.config import Scenarios
from palace_gym.envs.rendering.renderer import RENDER_FPS, RENDER_MODES, Renderer
from palace_gym.errors import InputError, unknown
from palace_gym.scenario.loading import DEFAULT_SCENARIO


class VectorEnv(gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Environment `copy * agents + agent` is that agent of `batch`, whose options it takes."""

    def __init__(
        self,
        scenario: Scenarios = DEFAULT_SCENARIO,
        copies: int = 1,
        *,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        mask: str = "info",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        modes = [mode.value for mode in AutoresetMode]
        if not isinstance(autoreset_mode, AutoresetMode) and autoreset_mode not in modes:
            raise unknown("mode", autoreset_mode, modes, "autoreset_mode")
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.batch = batch = BatchEnv(scenario, copies, **options)
        self.layout, self.ports = batch.layout, batch.ports
        self.num_envs = batch.copies * batch.num_agents
        self.single_observation_space = observation_space(batch.format, mask)
        self.single_action_space = batch.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.render_mode = render_mode
        self.metadata = {
            "autoreset_mode": self.autoreset_mode,
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
        }
        self._renderers = [Renderer(render_mode) for _ in range(batch.copies)]
        self._mask_place = mask
        self._ended = np.zeros(batch.copies, np.bool_)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, Infos]:
        """Seeds and the option `scenario` are the batch's. A `reset_mask` must name whole copies."""
        chosen = np.ones_like(self._ended)
        options = dict(options or {})
        if "reset_mask" in options:
            chosen = self._copies_of(options.pop("reset_mask"))
        if np.ndim(seed) == 1 and len(seed) == self.num_envs:
            seed = seed[:: self.batch.num_agents]  # a copy has one world, so its first agent's seed holds
        observations, infos = self.batch.reset_some(chosen, seed, options)
        if seed is not None and np.ndim(seed) == 0:
            super().reset(seed=int(seed))
        self._ended &= ~chosen
        return self._observations(observations, infos), self._infos(infos, chosen)

    def step(self, actions: Any) -> tuple[Any, Floats, Flags, Flags, Infos]:
        resting = self._ended if self._ended.any() else None
        if resting is not None and self.autoreset_mode == AutoresetMode.DISABLED:
            raise InputError("step: an episode has ended. Call reset(options={'reset_mask': ended}) first.")
        observations, rewards, terminated, truncated, infos = self.batch.step_some(
            self._by_copy(actions), resting
        )
        seen = self._observations(observations, infos)
        ended = terminated | truncated
        final: Infos = {}
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            self._ended = ended
        elif ended.any():
            final = self._final_infos(seen, infos, ended)
            observations, infos = self.batch.reset_some(ended)
            seen = self._observations(observations, infos)
        told = self._infos(infos, np.ones_like(ended)) | final
        return seen, rewards.ravel(), self._by_env(terminated), self._by_env(truncated), told

    def render(self) -> tuple[Any, ...]:
        """The agents of a copy share its frame."""
        frames = [renderer.render(self.batch.engine(copy)) for copy, renderer in enumerate(self._renderers)]
        return tuple(frame for frame in frames for _ in range(self.batch.num_agents))

    def close_extras(self, **keywords: Any) -> None:
        self.batch.close()

    def _by_copy(self, actions: Any) -> Any:
        if isinstance(actions, Mapping):
            return {key: None if part is None else self._by_copy(part) for key, part in actions.items()}
        try:
            rows = np.asarray(actions)
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"actions: they make no array ({error}). Give one for each environment."
            ) from None
        if rows.shape[:1] != (self.num_envs,):
            raise InputError(f"actions: their shape is {rows.shape}. Give one for each of {self.num_envs:,}.")
        return rows.reshape(self.batch.copies, self.batch.num_agents, *rows.shape[1:])

    def _by_env(self, values: Any) -> Any:
        """From [copy] or [copy, agent, ...]."""
        if values.ndim == 1:
            return values.repeat(self.batch.num_agents)
        return values.reshape(self.num_envs, *values.shape[2:])

    def _copies_of(self, reset_mask: Any) -> Flags:
        mask = np.asarray(reset_mask)
        if mask.dtype == np.bool_ and mask.shape == (self.num_envs,):
            chosen = mask[:: self.batch.num_agents]
            if np.array_equal(self._by_env(chosen), mask):
                return chosen
        raise InputError(
            f"options.reset_mask: give {self.num_envs:,} booleans, the same for all agents of a copy."
        )

    def _observations(self, observations: Any, infos: Infos) -> Any:
        seen = self._by_env(observations)
        seen = tuple(seen) if seen.dtype == object else seen
        if self._mask_place == "info":
            return seen
        return {"observation": seen, "action_mask": self._by_env(infos["action_mask"])}

    def _infos(self, infos: Infos, copies: Flags) -> Infos:
        """Gymnasium wants a mask `_key` beside each key, of the environments that have it."""
        told = {}
        for key, values in infos.items():
            told[key], told[f"_{key}"] = self._by_env(values), self._by_env(copies)
        return told

    def _final_infos(self, seen: Any, infos: Infos, ended: Flags) -> Infos:
        last = np.full(self.num_envs, None, object)
        for env in np.flatnonzero(self._by_env(ended)):
            last[env] = (
                {key: part[env] for key, part in seen.items()} if isinstance(seen, dict) else seen[env]
            )
        masks = {"_final_obs": self._by_env(ended), "_final_info": self._by_env(ended)}
        return {"final_obs": last, "final_info": self._infos(infos, ended)} | masks
