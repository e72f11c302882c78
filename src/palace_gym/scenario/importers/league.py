"""League of Robot Runners problems of 2023 and 2024, read into the keys of a scenario."""

import json
import re
from decimal import Decimal
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_POOL, MAX_REVEAL
from palace_gym.files.text import parse_json, read_lines, read_text
from palace_gym.files.yaml_file import Source
from palace_gym.palace.grid import FREE
from palace_gym.scenario.importers.movingai import read_map

NOTICE = (
    "agents here do not turn, so throughput is not comparable with the competition's. "
    "For that, add --set motion.turning=true."
)

_FILES = ("mapFile", "agentFile", "taskFile")
_KEYS = (*_FILES, "teamSize", "numTasksReveal")
_KEYS_OF_2026 = ("agentCounter", "agentSize", "delayConfig")
_VERSION_OF_2024 = "2024 LoRR"
_DEALS = {"roundrobin": "round_robin", "roundrobin_fixed": "round_robin_once", "greedy": "in_turn"}


def read_league(path: Path, map_path: Path | None) -> tuple[dict[str, Any], Source]:
    problem = _read_problem(path)
    is_2024 = "version" in problem
    jobs = _pool(problem, path) if is_2024 else _deal(problem, path)
    map_file, agent_file, task_file = (path.parent / problem[key].replace("\\", "/") for key in _FILES)
    rows = read_map(map_path or map_file)
    starts = [start for (start,) in _read_locations(agent_file, rows, has_lists=False)]
    if len(starts) < problem["teamSize"]:
        raise InputError(f"{path}, teamSize: {agent_file} has only {len(starts)} starts. Lower it.")
    tasks = _read_locations(task_file, rows, has_lists=is_2024)
    jobs["sequence"] = tasks if is_2024 else [goal for (goal,) in tasks]
    data = {"palace": {"grid": rows}, "agents": {"count": problem["teamSize"], "start": starts}, "jobs": jobs}
    return data | ({"motion": {"turning": True}} if is_2024 else {}), Source(str(path))


def is_problem(source: Source) -> bool:
    return Path(source.name).suffix.lower() == ".json"


def _read_problem(path: Path) -> dict[str, Any]:
    problem = parse_json(read_text(path), path)
    if not isinstance(problem, dict):
        raise _refusal(path, "it holds no JSON object")
    if "actualPaths" in problem:
        raise InputError(f"{path}: this is an output of the League. Give its problem, and this as --plan.")
    if problem.get("version") == "2026 LoRR" or problem.keys() & _KEYS_OF_2026:
        raise _refusal(path, "it is of 2026, where moves take parts of a step and are delayed")
    if problem.get("version", _VERSION_OF_2024) != _VERSION_OF_2024:
        raise _refusal(path, f'`version` is {json.dumps(problem["version"])[:40]}, not "{_VERSION_OF_2024}"')
    for key in _FILES:
        if not isinstance(problem.get(key), str) or "\0" in problem[key]:
            raise _refusal(path, f"`{key}` names no file")
    of_its_year = "version" if "version" in problem else "taskAssignmentStrategy"
    if strange := [key for key in problem if key not in (*_KEYS, of_its_year)]:
        raise _refusal(path, f"`{strange[0]}` belongs to another dialect")
    size: Any = problem.get("teamSize")
    if type(size) not in (int, float) or size % 1 != 0:
        raise InputError(
            f"{path}: `teamSize` is {json.dumps(size)[:40]}. Give a whole number, without quotes."
        )
    return problem | {"teamSize": int(size)}


def _refusal(path: Path, reason: str) -> InputError:
    return InputError(
        f"{path}: {reason}. League of Robot Runners problems of 2023 and 2024 are read; "
        "convert it to one, or write a YAML scenario."
    )


def _deal(problem: dict[str, Any], path: Path) -> dict[str, Any]:
    strategy = problem.get("taskAssignmentStrategy")
    reveal = problem.get("numTasksReveal", 1)
    deal = _DEALS.get(str(strategy).lower().replace("-", "_"))
    if deal is None:
        raise InputError(
            f"{path}: `taskAssignmentStrategy` is {json.dumps(strategy)[:40]}. Give one of "
            f'{", ".join(_DEALS)}, or for a problem of 2024, "version": "{_VERSION_OF_2024}".'
        )
    if type(reveal) not in (int, float) or not 1 <= reveal <= MAX_REVEAL or reveal % 1:
        raise InputError(
            f"{path}: `numTasksReveal` is {json.dumps(reveal)[:40]}. "
            f"Give a whole number from 1 to {MAX_REVEAL}."
        )
    return {"kind": "visit", "deal": deal, "reveal": int(reveal)}


def _pool(problem: dict[str, Any], path: Path) -> dict[str, Any]:
    share = problem.get("numTasksReveal", 1)
    is_number = type(share) in (int, float) and 0 < share <= MAX_POOL
    size = int(Decimal(str(share)) * problem["teamSize"]) if is_number else 0  # as written, so 1.15 is exact
    if not 1 <= size <= MAX_POOL:
        raise InputError(
            f"{path}: `numTasksReveal` is {json.dumps(share)[:40]} and `teamSize` is {problem['teamSize']}. "
            f"Give numbers whose product, the tasks on offer, is from 1 to {MAX_POOL:,}."
        )
    return {"kind": "visit", "pool": size}


def _read_locations(path: Path, rows: list[str], has_lists: bool) -> list[list[str]]:
    """A count, then that many lines of locations: row × width + column."""
    lines = [(number, text) for number, text in read_lines(path) if not text.startswith("#")]
    width = len(rows[0])
    free = {
        y * width + x: f"{x},{y}" for y, row in enumerate(rows) for x, cell in enumerate(row) if cell in FREE
    }
    if len(lines) < 2 or _numbers(path, *lines[0], has_lists=False) != [len(lines) - 1]:
        raise InputError(
            f"{path}, line {lines[0][0] if lines else 1}: "
            f"it must count the {max(len(lines) - 1, 0)} lines of locations below. Mend it."
        )
    read = []
    for number, text in lines[1:]:
        try:
            read.append([free[location] for location in _numbers(path, number, text, has_lists)])
        except KeyError as location:
            raise InputError(
                f"{path}, line {number}: location {location} is in a wall or off the map. Use a free cell."
            ) from None
    return read


def _numbers(path: Path, line: int, text: str, has_lists: bool) -> list[int]:
    if not re.fullmatch(r"[0-9]{1,18}(\s*,\s*[0-9]{1,18})*" if has_lists else r"[0-9]{1,18}", text):
        fix = (
            "is no task. Give whole numbers, with commas between them."
            if has_lists
            else "is not one location. Give one whole number a line; only tasks of 2024 have several."
        )
        raise InputError(f"{path}, line {line}: '{text[:40]}' {fix}")
    return [int(number) for number in text.split(",")]
