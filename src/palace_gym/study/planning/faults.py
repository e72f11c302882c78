"""A study's faults. Each entry is a condition, or a sweep of one fault's intensity over several."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from palace_gym.errors import InputError
from palace_gym.faults.catalogue import FaultSpec, short_name
from palace_gym.files.commands import as_yaml
from palace_gym.files.schema import validate
from palace_gym.files.yaml_file import Source
from palace_gym.scenario.faults import full_id
from palace_gym.scenario.spec.scenario import parse_fault
from palace_gym.study.planning.spec import NO_FAULT

FaultKeys = dict[str, Any]

_MOST_INTENSITIES = 101
_DECIMALS = 4  # of a swept intensity
_NUMBER = r" *([0-9]*\.?[0-9]+) *"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}: *([0-9]{{1,9}}) *")


class Sweep(NamedTuple):
    name: str  # its conditions' label, with the swept fault first and without its intensity
    faults: dict[float, str]  # the label of each intensity's condition, rising from 0
    first: float  # the least intensity that was asked for; 0 is run in any case, to compare with


def read_faults(entries: Sequence[Any], source: Source) -> tuple[dict[str, list[FaultKeys]], list[Sweep]]:
    """The faults of each condition, by its label, and the sweeps. Two ranges of one fault make one sweep."""
    conditions: dict[str, list[FaultKeys]] = {}
    sweeps: dict[str, Sweep] = {}
    for number, entry in enumerate(entries):
        place = source.place("faults", number)
        parts = _parts(entry)
        ranges = {index: _intensities(part, place) for index, part in enumerate(parts) if _is_swept(part)}
        if len(ranges) > 1:
            raise InputError(f"{place}: it sweeps {len(ranges)} faults at once. Give each its own entry.")
        for index in ranges:
            parts[index] = {key: value for key, value in parts[index].items() if key != "intensity"}
        faults = [_checked(part, source, number) for part in parts]
        if not ranges:
            conditions[_label(faults)] = faults
        for index, intensities in ranges.items():
            name = _label([faults[index], *faults[:index], *faults[index + 1 :]])
            sweep = sweeps.get(name, Sweep(name, {}, intensities[0]))
            for intensity in (0.0, *intensities):
                at_intensity = _with_intensity(faults, index, intensity)
                sweep.faults[intensity] = label = _label(at_intensity)
                conditions[label] = at_intensity
            sweeps[name] = Sweep(name, dict(sorted(sweep.faults.items())), min(sweep.first, intensities[0]))
    return conditions, list(sweeps.values())


def fault_details(fault: FaultKeys) -> FaultKeys:
    """What `--fault` cannot say."""
    return {key: value for key, value in fault.items() if key not in ("id", "intensity")}


def fault_flag(fault: FaultKeys) -> str:
    return f"{fault['id']}:{fault['intensity']!r}".removesuffix(".0") if "intensity" in fault else fault["id"]


def short_fault(label: str) -> str:
    """For reading: `DOOR-CLOSE:1` for `INJ-DOOR-CLOSE-001:1`."""
    return re.sub(r"INJ-[A-Z-]+-001", lambda found: short_name(found[0]), label)


def _parts(entry: Any) -> list[Any]:
    """An entry is no fault, one, or several at once: `A+B`, or a list."""
    if isinstance(entry, str) and entry.lower() == NO_FAULT:
        return []
    parts = entry.split("+") if isinstance(entry, str) else entry if isinstance(entry, list) else [entry]
    return [parse_fault(part.strip()) if isinstance(part, str) else part for part in parts]


def _is_swept(part: Any) -> bool:
    return isinstance(part, dict) and ".." in str(part.get("intensity"))


def _intensities(part: FaultKeys, place: str) -> list[float]:
    problem = f"{place}: {part['intensity']!r:.60} is no sweep"
    if not (found := _RANGE.fullmatch(str(part["intensity"]))):
        raise InputError(f"{problem}. Give FIRST..LAST:COUNT, as in COMMS-DROP:0..0.9:4.")
    first = float(found[1])
    last = float(found[2])
    count = int(found[3])
    if not first < last <= 1:
        raise InputError(f"{problem}. Let it rise, within 0 and 1.")
    if not 2 <= count <= _MOST_INTENSITIES:
        raise InputError(f"{problem}. Give it from 2 to {_MOST_INTENSITIES} intensities.")
    intensities = [round(first + (last - first) * step / (count - 1), _DECIMALS) for step in range(count)]
    if len(set(intensities)) < count:
        raise InputError(f"{problem}. Keep its intensities at least {10**-_DECIMALS:g} apart.")
    return intensities


def _checked(part: Any, source: Source, number: int) -> FaultKeys:
    fault = validate(FaultSpec, part, source, ("faults", number))
    id = full_id(fault.id, source.place("faults", number))
    return fault.model_dump(mode="json", exclude_unset=True) | {"id": id}


def _with_intensity(faults: list[FaultKeys], index: int, intensity: float) -> list[FaultKeys]:
    # Beside others it stays even at 0, since whom they strike depends on their place in the list.
    if not intensity and len(faults) == 1:
        return []
    return [*faults[:index], faults[index] | {"intensity": intensity}, *faults[index + 1 :]]


def _label(faults: Sequence[FaultKeys]) -> str:
    def words(fault: FaultKeys) -> str:
        details = [f"{key}={as_yaml(value)}" for key, value in fault_details(fault).items()]
        return " ".join([fault_flag(fault), *details])

    return "+".join(map(words, faults)) or NO_FAULT
