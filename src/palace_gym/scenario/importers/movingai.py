"""MovingAI `.map` and `.scen` files, read into the keys of a scenario."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any

from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_GRID_SIDE, refuse_over
from palace_gym.files.text import read_lines
from palace_gym.files.yaml_file import Source
from palace_gym.palace.grid import check_rows

DEFAULT_TEAM = 100

_HEADER = re.compile(r"(type|height|width)\b[\s:]*(\S*)|(map)", re.IGNORECASE)
_SCEN_ROW = re.compile(r"\d+[\s,;]+(.+?)" + r"[\s,;]+(\d{1,9})" * 6 + r"(?:[\s,;]+[\d.,e+-]+)?[\s,;]*")


def read_map(path: Path) -> list[str]:
    """The rows of a map."""
    lines = read_lines(path)
    sizes: dict[str, int] = {}
    headers = 0
    for number, line in lines[:4]:
        if not (header := _HEADER.fullmatch(line)):
            break
        headers += 1
        key = (header[1] or header[3]).lower()
        if key in ("height", "width"):
            if not re.fullmatch(r"[0-9]{1,18}", header[2]):
                raise InputError(f"{path}, line {number}: '{header[2]}' is no {key}. Give a whole number.")
            sizes[key] = int(header[2])
            refuse_over(sizes[key], MAX_GRID_SIDE, "cells a side", f"{path}, line {number}")
    numbers = [number for number, _ in lines[headers:]]
    rows = [line for _, line in lines[headers:]]
    if not rows:
        raise InputError(f"{path}: the map has no rows. Add them under the line `map`.")
    check_rows(rows, sizes.get("width", len(rows[0])), lambda y: f"{path}, line {numbers[y]}")
    if sizes.get("height", len(rows)) != len(rows):
        raise InputError(
            f"{path}, line {numbers[-1]}: the map ends after {len(rows)} rows, but its height is "
            f"{sizes['height']}. Mend the rows or the header."
        )
    return rows


def read_scen(path: Path, map_path: Path | None) -> tuple[dict[str, Any], Source]:
    """A one-shot problem. The last column, an 8-neighbour length, is not used."""
    source = Source(str(path))
    starts: list[str] = []
    goals: list[str] = []
    rows: list[str] = []
    first_map = ""
    for number, line in read_lines(path):
        if not line.strip(" \t,;") or line.lower().startswith("version"):
            continue
        if len(line) > 1_000 or not (row := _SCEN_ROW.fullmatch(line)):
            raise InputError(
                f"{path}, line {number}: this is no scenario row. Give bucket, map, width, height, "
                "start x, start y, goal x, goal y and length."
            )
        width, height, start_x, start_y, goal_x, goal_y = map(int, row.groups()[1:])
        named = PureWindowsPath(row[1]).name  # splits at either kind of slash
        if not rows:
            first_map = named
            rows = read_map(map_path or _map_beside(path, named, number))
        elif named != first_map and not map_path:
            raise InputError(
                f"{path}, line {number}: this row is for the map '{named}', and the first for '{first_map}'. "
                "Keep each map's rows in a file of their own."
            )
        if (width, height) != (len(rows[0]), len(rows)):
            raise InputError(
                f"{path}, line {number}: this row is for a {width} × {height} map, but the map is "
                f"{len(rows[0])} × {len(rows)}. Give the right one with --map."
            )
        source.lines["agents", "start", len(starts)] = source.lines["agents", "goals", len(starts)] = number
        starts.append(f"{start_x},{start_y}")
        goals.append(f"{goal_x},{goal_y}")
    if not starts:
        raise InputError(f"{path}: it has no rows. Add one for each agent.")
    agents = {"count": min(len(starts), DEFAULT_TEAM), "start": starts, "goals": goals}
    return {"palace": {"grid": rows}, "agents": agents}, source


def _map_beside(path: Path, name: str, line: int) -> Path:
    if not (path.parent / name).is_file():
        raise InputError(f"{path}, line {line}: the map '{name}' is not beside it. Give it with --map.")
    return path.parent / name
