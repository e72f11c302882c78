"""An output of the League of Robot Runners, read as a plan."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from palace_gym.compiled import Ints, Words
from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_AGENTS, MAX_PLAN_BYTES, refuse_over
from palace_gym.files.text import parse_json, read_text
from palace_gym.methods.outside.method import OutsidePlan
from palace_gym.palace.graph import Palace
from palace_gym.record.codes import NONE, TURN_LEFT, TURN_RIGHT, agent_name

SUFFIXES = (".json", ".zip")

_AHEAD = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)], np.int8)  # in rows and columns, clockwise from east
_ENTRY = re.compile(r"([1-9]\d{0,8}):(-1|\d{1,9})")


class LeagueOutput:
    """What its agents did, which is `actualPaths` and, from 2024 on, `actualSchedule`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.starts_place = f"{path}, start"
        self._output = _read_object(path)
        if self._output.get("actionModel", "MAPF_T") != "MAPF_T":
            raise InputError(f"{path}, actionModel: only MAPF_T, with turning, is read. Give such an output.")
        self.agents = len(self._list("actualPaths", str))
        refuse_over(self.agents, MAX_AGENTS, "agents", f"{path}, actualPaths")
        self._actions = self._read_actions()
        self._starts = self._read_starts()
        self.has_schedule = "actualSchedule" in self._output

    @property
    def has_timeouts(self) -> bool:
        return bool((self._actions == ord("T")).any())

    def plan(self, palace: Palace) -> OutsidePlan:
        if palace.cells is None:
            raise InputError(
                f"{self.path}: the League plays on grids, and this floor is none. Give its problem."
            )
        is_right, is_left = self._actions == ord("R"), self._actions == ord("C")
        headings = np.cumsum(is_right.astype(np.uint8) - is_left, axis=1, dtype=np.uint8) % 4
        moves = _AHEAD[headings] * (self._actions == ord("F"))[..., None]
        cells = np.cumsum(np.concatenate([self._starts[:, None], moves], axis=1), axis=1, dtype=np.int32)
        height, width = palace.cells.shape
        is_on_map = ((cells >= 0) & (cells < (height, width))).all(axis=2)
        paths = np.where(is_on_map, palace.cells[cells[..., 0] % height, cells[..., 1] % width], NONE)
        for time, agent in np.argwhere(paths.T < 0)[:1]:
            raise InputError(
                f"{self.path}, actualPaths: at time {time}, {agent_name(agent)} is in a wall or off the map. "
                "Give the problem that this output was made for."
            )
        turns = (is_right * np.int8(TURN_RIGHT)) + (is_left * np.int8(TURN_LEFT))
        schedule = self._read_schedule() if self.has_schedule else None
        return OutsidePlan(np.ascontiguousarray(paths, np.int32), turns, schedule)

    def _list(self, key: str, of: type, length: int | None = None) -> list[Any]:
        rows = self._output.get(key)
        is_list = isinstance(rows, list) and rows and all(isinstance(row, of) for row in rows)
        if not is_list or length not in (None, len(rows or ())):
            raise InputError(
                f"{self.path}, {key}: it must have an entry for each agent. "
                "Give the whole output, as the League writes it with --outputScreen 1."
            )
        return list(rows or ())

    def _read_actions(self) -> Words:
        """[agent, step], of the letters' codes."""
        paths = ["".join(path.split()).removesuffix(",") for path in self._output["actualPaths"]]
        for agent, path in enumerate(paths):
            place = f"{self.path}, actualPaths, {agent_name(agent)}"
            if len(path) % 2 == 0 or set(path[::2]) - set("FRCWT") or set(path[1::2]) - {","}:
                raise InputError(f"{place}: this is no path. Give F, R, C, W or T for each step, as F,R,W.")
            if len(path) != len(paths[0]):
                raise InputError(f"{place}: it has another length than the first. Give every step's action.")
        letters = "".join(path[::2] for path in paths).encode()
        return np.frombuffer(letters, np.uint8).reshape(len(paths), -1)

    def _read_starts(self) -> Ints:
        starts = self._list("start", list, self.agents)
        for agent, start in enumerate(starts):
            if start[2:] != ["E"] or not all(type(each) is int and 0 <= each < 2**20 for each in start[:2]):
                raise InputError(
                    f'{self.starts_place}, {agent_name(agent)}: give [row, column, "E"]. All face east.'
                )
        return np.array([start[:2] for start in starts], np.int32)

    def _read_schedule(self) -> Ints:
        schedule = np.full(self._actions.shape, NONE, np.int32)
        for agent, entries in enumerate(self._list("actualSchedule", str, self.agents)):
            for text in filter(None, "".join(entries.split()).split(",")):
                if not (entry := _ENTRY.fullmatch(text)):
                    raise InputError(
                        f"{self.path}, actualSchedule, {agent_name(agent)}: '{text[:40]}' is no entry. "
                        "Give STEP:TASK, with steps from 1."
                    )
                schedule[agent, int(entry[1]) - 1 :] = int(entry[2])
        return schedule


def _read_object(path: Path) -> dict[str, Any]:
    text = _unzipped(path) if path.suffix.lower() == ".zip" else read_text(path)
    output = parse_json(text, path)
    if not isinstance(output, dict):
        raise InputError(f"{path}: it holds no JSON object. Give an output of the League.")
    return output


def _unzipped(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            files = [
                file
                for file in archive.infolist()
                if file.filename.lower().endswith(".json") and not Path(file.filename).name.startswith(".")
            ]
            if len(files) != 1:
                raise InputError(f"{path}: it holds {len(files)} JSON files. Zip one output alone.")
            refuse_over(files[0].file_size, MAX_PLAN_BYTES, "bytes, unpacked,", str(path))
            return archive.read(files[0])
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: cannot unpack it ({error}). Give the output's .json.") from None
