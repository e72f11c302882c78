"""A snapshot fits only an environment that was made with the same options."""

from dataclasses import dataclass
from typing import Any

from palace_gym.errors import InputError
from palace_gym.scenario.scenario import Scenario


@dataclass(frozen=True)
class Snapshot:
    """An environment at one moment. It can be restored any number of times, and pickled."""

    scenario: Scenario
    options: dict[str, Any]  # by the names that an error uses
    contents: Any


def contents_of(snapshot: Any, scenario: Scenario, options: dict[str, Any]) -> Any:
    """The scenarios may differ in length, which a snapshot brings with it."""
    if not isinstance(snapshot, Snapshot):
        raise InputError(f"restore: a {type(snapshot).__name__} is no snapshot. Take one with snapshot().")
    differing = [name for name, value in options.items() if snapshot.options.get(name) != value]
    if snapshot.scenario is not scenario and _keys(snapshot.scenario) != _keys(scenario):
        differing.append("scenario")
    if differing:
        raise InputError(f"restore: the snapshot has another {differing[0]}. Make this environment alike.")
    return snapshot.contents


def _keys(scenario: Scenario) -> dict[str, Any]:
    return scenario.to_dict() | {"steps": None}
