"""From a built-in name or any kind of file to a `Scenario`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError, unknown
from palace_gym.files.schema import with_sets_sorted
from palace_gym.files.shipped import shipped
from palace_gym.files.yaml_file import Source, read_yaml
from palace_gym.scenario.importers import league
from palace_gym.scenario.importers.movingai import read_map, read_scen
from palace_gym.scenario.overrides import overridden
from palace_gym.scenario.references import YAML_SUFFIXES
from palace_gym.scenario.scenario import Scenario
from palace_gym.scenario.spec.scenario import parse_fault

DEFAULT_SCENARIO = "palace-small"
SUFFIXES = (*YAML_SUFFIXES, ".map", ".scen", ".json", ".graphml")

ScenarioLike = str | os.PathLike[str] | Scenario


def load_scenario(
    scenario: ScenarioLike = DEFAULT_SCENARIO,
    *,
    agents: int | None = None,
    steps: int | None = None,
    map: str | os.PathLike[str] | None = None,
    faults: Sequence[str | Mapping[str, Any]] = (),
    overrides: Mapping[str, Any] | None = None,
) -> Scenario:
    """Load a built-in scenario or a file. The keywords are the flags of `palace run`.

    `faults` are added to the scenario's own, each as "ID", "ID:INTENSITY" or the keys of one.
    """
    map_path = None if map is None else Path(map)
    if isinstance(scenario, Scenario):
        if agents is None and steps is None and not (map_path or faults or overrides):
            return scenario
        name = scenario.name
        data, source, folder = scenario.origin
        source = Source(source.name, source.lines, set(source.overridden))
    else:
        name = os.fspath(scenario)
        path = _find(os.fspath(scenario))
        data, source = _read(path, map_path)
        folder = path.parent
    changes: dict[str, Any] = {"palace": {"grid": read_map(map_path)}} if map_path else {}
    overrides = dict(overrides or {})
    if faults:
        own = with_sets_sorted(overrides.pop("faults", data.get("faults")) or [])
        added = [faults] if isinstance(faults, str) else with_sets_sorted(faults)
        changes["faults"] = [
            *(own if isinstance(own, list | tuple) else [own]),
            *(parse_fault(fault) if isinstance(fault, str) else dict(fault) for fault in added),
        ]
    data = overridden(overridden(data, changes, source), overrides, source)
    flags = {key: value for key, value in (("agents.count", agents), ("steps", steps)) if value is not None}
    loaded = Scenario.from_data(name, overridden(data, flags, source), source, folder)
    if league.is_problem(source) and not (loaded.spec.motion and loaded.spec.motion.turning):
        loaded.notices.append(league.NOTICE)
    return loaded


def _find(name: str) -> Path:
    built_in = shipped("scenarios")
    path = Path(name)
    if name in built_in:
        return built_in[name]
    if path.suffix.lower() in SUFFIXES:
        return path
    if path.suffix or path.exists():
        raise InputError(
            f"{name}: this is no kind of scenario. Give a built-in name, "
            f"or a file ending in {', '.join(SUFFIXES)}."
        )
    raise unknown("scenario", name, built_in)


def _read(path: Path, map_path: Path | None) -> tuple[dict[str, Any], Source]:
    suffix = path.suffix.lower()
    if suffix == ".map":
        return {"palace": {"grid": read_map(path)}, "jobs": {"kind": "visit"}}, Source(str(path))
    if suffix == ".graphml":
        return {"palace": {"graphml": path.name}, "jobs": {"kind": "visit"}}, Source(str(path))
    if suffix == ".scen":
        return read_scen(path, map_path)
    if suffix == ".json":
        return league.read_league(path, map_path)
    return read_yaml(path)
