"""A plan in the mapf format."""

import re
from pathlib import Path

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_AGENTS, refuse_over
from palace_gym.files.text import read_lines
from palace_gym.methods.outside.method import OutsidePlan
from palace_gym.palace.graph import Palace
from palace_gym.record.codes import agent_name

_STEP = re.compile(r"(\d{1,9}):((?:\(\d{1,9},\d{1,9}\)[,;]?)+)")
_HEADER = re.compile(r"\w+=.*|#.*")  # solvers write `agents=50` and `solution=` above the steps


class MapfPlan:
    """A line for each step from 0, such as `0:(5,16),(21,29),`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: list[int] = []
        rows: list[Ints] = []
        for number, written in read_lines(path):
            line = "".join(written.split())
            place = f"{path}, line {number}"
            if _HEADER.fullmatch(line):
                continue
            refuse_over(line.count("("), MAX_AGENTS, "agents", place)
            if not (step := _STEP.fullmatch(line)):
                raise InputError(f"{place}: this is no step of a plan. Write it as {len(rows)}:(x,y),(x,y),")
            if int(step[1]) != len(rows):
                raise InputError(
                    f"{place}: step {len(rows)} comes here, not {step[1]}. Give every step from 0."
                )
            rows.append(np.array(re.findall(r"\d+", step[2]), np.int32).reshape(-1, 2))
            self.lines.append(number)
            if len(rows[-1]) != len(rows[0]):
                raise InputError(
                    f"{place}: this step has {len(rows[-1])} agents and the first has {len(rows[0])}. "
                    "Give every agent a cell in every step."
                )
        if not rows:
            raise InputError(f"{path}: the plan has no steps. Give a line for each, such as 0:(x,y),(x,y),")
        self.cells = np.stack(rows)  # [step, agent, (x, y)]
        self.starts_place = f"{path}, line {self.lines[0]}"

    @property
    def agents(self) -> int:
        return int(self.cells.shape[1])

    def plan(self, palace: Palace) -> OutsidePlan:
        if palace.cells is None:
            raise InputError(
                f"{self.path}: the mapf format is for grids, and this floor is none. "
                "Give the plan's .scen or .map."
            )
        height, width = palace.cells.shape
        x, y = self.cells[..., 0], self.cells[..., 1]
        nodes = np.where((x < width) & (y < height), palace.cells[y % height, x % width], -1)
        for step, agent in np.argwhere(nodes < 0)[:1]:
            palace.node(
                f"{x[step, agent]},{y[step, agent]}",
                f"{self.path}, line {self.lines[step]}, {agent_name(agent)}",
            )
        return OutsidePlan(np.ascontiguousarray(nodes.T, np.int32))
