"""The render modes."""

from typing import Any

from palace_gym.envs.rendering.text import as_text
from palace_gym.errors import InputError, unknown
from palace_gym.palace.graph import Palace
from palace_gym.simulation.engine import Engine

RENDER_MODES = ("ansi", "rgb_array", "human")
RENDER_FPS = 8


class Renderer:
    def __init__(self, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown("mode", mode, RENDER_MODES, "render_mode")
        self._mode = mode
        self._painted: Palace | None = None

    def render(self, engine: Engine) -> Any:
        if self._mode is None:
            raise InputError("render: there is no render mode. Make the environment with render_mode='ansi'.")
        palace = engine.scenario.palace
        if self._mode != "rgb_array":
            text = as_text(palace, engine.state)
            return text if self._mode == "ansi" else print(text, end="\n\n")
        if palace is not self._painted:
            from palace_gym.envs.rendering.painter import Painter  # Matplotlib is slow to import

            self._painter = Painter(palace)
            self._painted = palace
        return self._painter.paint(engine.fixed_rules.floor, engine.state)
