"""League of Robot Runners 2023 problems, read into the keys of a scenario."""

import json
import re
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError
from palace_gym.files.text import read_text
from palace_gym.files.yaml_file import Source
from palace_gym.palace.grid import FREE
from palace_gym.scenario.importers.movingai import read_map

NOTICE = "agents here do not turn, so throughput is not comparable with the competition's."

_FILES = ("mapFile", "agentFile", "taskFile")
_OTHER_KEYS = ("teamSize", "numTasksReveal", "taskAssignmentStrategy")


def read_league(path: Path, map_path: Path | None) -> tuple[dict[str, Any], Source]:
    problem = _read_problem(path)
    map_file, agent_file, task_file = (path.parent / problem[key].replace("\\", "/") for key in _FILES)
    rows = read_map(map_path or map_file)
    starts = _read_locations(agent_file, rows)
    if len(starts) < problem["teamSize"]:
        raise InputError(f"{path}, teamSize: {agent_file} has only {len(starts)} starts. Lower it.")
    agents = {"count": problem["teamSize"], "start": starts}
    jobs = {"kind": "visit", "sequence": _read_locations(task_file, rows)}
    return {"palace": {"grid": rows}, "agents": agents, "jobs": jobs}, Source(str(path))


def _read_problem(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        problem = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not valid JSON ({error}). Mend it.") from None

    def refusal(reason: str) -> InputError:
        return InputError(
            f"{path}: {reason}. Only League of Robot Runners 2023 problems with `roundrobin` tasks, "
            "revealed one at a time, are read; convert it to one, or write a YAML scenario."
        )

    if not isinstance(problem, dict):
        raise refusal("it holds no JSON object")
    for key in _FILES:
        if not isinstance(problem.get(key), str) or "\0" in problem[key]:
            raise refusal(f"`{key}` names no file")
    if strange := [key for key in problem if key not in _FILES + _OTHER_KEYS]:
        raise refusal(f"`{strange[0]}` belongs to another dialect")
    if type(problem.get("teamSize")) is not int:
        raise refusal("`teamSize` is no whole number")
    if str(problem.get("taskAssignmentStrategy")).lower() != "roundrobin":
        raise refusal(f"`taskAssignmentStrategy` is {json.dumps(problem.get('taskAssignmentStrategy'))}")
    if problem.get("numTasksReveal", 1) != 1:
        raise refusal(f"`numTasksReveal` is {problem['numTasksReveal']}")
    return problem


def _read_locations(path: Path, rows: list[str]) -> list[str]:
    """A count, then that many locations: row × width + column."""
    numbers = []
    for line, text in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        if text and not text.startswith("#"):
            if not re.fullmatch(r"[0-9]{1,18}", text):
                raise InputError(
                    f"{path}, line {line}: '{text[:40]}' is not one location. Give one whole number a line, "
                    "as in the 2023 format; tasks with several errands are another dialect."
                )
            numbers.append((line, int(text)))
    if len(numbers) < 2 or numbers[0][1] != len(numbers) - 1:
        raise InputError(
            f"{path}, line 1: it must count the {max(len(numbers) - 1, 0)} locations below. Mend it."
        )
    ids = []
    for line, location in numbers[1:]:
        y, x = divmod(location, len(rows[0]))
        if y >= len(rows) or rows[y][x] not in FREE:
            raise InputError(
                f"{path}, line {line}: location {location} is in a wall or off the map. Use a free cell."
            )
        ids.append(f"{x},{y}")
    return ids
