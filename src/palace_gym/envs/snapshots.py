"""A snapshot fits only an environment that was made with the same options."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from palace_gym.errors import InputError
from palace_gym.scenario.scenario import Scenario


@dataclass(frozen=True)
class Snapshot:
    """An environment at one moment. It can be restored any number of times, and pickled."""

    scenarios: Sequence[Scenario]
    options: dict[str, Any]  # by the names that an error uses
    contents: Any


def contents_of(snapshot: Any, scenarios: Sequence[Scenario], options: dict[str, Any]) -> Any:
    """The scenarios may differ in length, which a snapshot brings with it."""
    if not isinstance(snapshot, Snapshot):
        raise InputError(f"restore: a {type(snapshot).__name__} is no snapshot. Take one with snapshot().")
    differing = [name for name, value in options.items() if snapshot.options.get(name) != value]
    if snapshot.scenarios != scenarios and _keys(snapshot.scenarios) != _keys(scenarios):
        differing.append("scenario")
    if differing:
        raise InputError(f"restore: the snapshot has another {differing[0]}. Make this environment alike.")
    return snapshot.contents


def _keys(scenarios: Sequence[Scenario]) -> list[dict[str, Any]]:
    return [scenario.to_dict() | {"steps": None} for scenario in scenarios]
