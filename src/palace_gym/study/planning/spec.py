"""The keys of a study, from a file, from flags, or both."""

import glob
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from palace_gym.errors import InputError, unknown
from palace_gym.files.limits import MAX_AGENTS, MAX_DEMAND_SCALE, MAX_STEPS
from palace_gym.files.schema import AsList, Name, Schema, check_format, validate
from palace_gym.files.shipped import shipped
from palace_gym.files.yaml_file import KeyPath, Source, read_yaml
from palace_gym.methods.contract import Method
from palace_gym.scenario.loading import DEFAULT_SCENARIO, ScenarioLike
from palace_gym.scenario.references import YAML_SUFFIXES, path_of
from palace_gym.scenario.scenario import Scenario
from palace_gym.study.planning.seeds import AUTO, MOST_SEEDS, parse_seeds

STUDY_FORMAT = 1
NO_FAULT = "none"
ALL_METHODS = "all"
MAX_RUNS = 200_000
DEFAULT_MARGIN, DEFAULT_ON_TIME = 0.05, 0.95

_ENDINGS_OF_PATH_KEYS = (
    *(".file", ".map", ".graphml", ".memory", ".store", ".questions"),
    *("memory.model", "genome", "replies"),
)
_OTHER_SPELLINGS = {
    "plugin": "plugins",
    "time-limit": "time_limit",
    "on-time": "on_time",
    "max-seeds": "max_seeds",
}


def _as_items(value: Any) -> Any:
    """`a,b` is a list, as it is in a flag."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return list(value) if isinstance(value, list | tuple | range) else [value]


_Items = BeforeValidator(_as_items)
_Paths = BeforeValidator(lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value)
_Scale = Annotated[float, Field(gt=0, le=MAX_DEMAND_SCALE)]
_Team = Annotated[int, Field(ge=1, le=MAX_AGENTS)]


class MethodSpec(Schema):
    id: Name
    label: Name | None = None
    set: dict[Name, Any] = {}  # the method's parameters; a key with a dot is the scenario's
    sweep: dict[Name, Annotated[tuple[Any, ...], AsList, Field(min_length=1)]] = {}


def _as_method_keys(given: Any) -> Any:
    if isinstance(given, Method) or callable(given):
        raise ValueError("a study takes methods by id. Pass its class or factory to register_method first.")
    return {"id": given} if isinstance(given, str) else given


_Method = Annotated[MethodSpec, BeforeValidator(_as_method_keys)]


class StudySpec(Schema):
    format: int = STUDY_FORMAT
    description: str = ""
    scenarios: Annotated[tuple[Any, ...], _Items, Field(min_length=1)] = (DEFAULT_SCENARIO,)
    map: Annotated[Name, _Paths] | None = None
    methods: Annotated[tuple[_Method, ...], _Items, Field(min_length=1)] = (MethodSpec(id=ALL_METHODS),)
    faults: Annotated[tuple[Any, ...], _Items, Field(min_length=1)] = (NO_FAULT,)
    agents: Annotated[tuple[_Team, ...], _Items] = ()
    demand: Annotated[tuple[_Scale, ...], _Items, Field(min_length=1)] = (1,)  # multiples of the scenario's
    resample: bool = False  # each seed draws a job log's days anew
    ablate: bool = False  # add a variant without each mechanism
    headroom: bool = True  # run a sized fleet at other demands too
    seeds: Annotated[Any, BeforeValidator(lambda it: None if it is None else parse_seeds(it))] = None
    max_seeds: int = Field(100, ge=3, le=MOST_SEEDS)
    steps: int | None = Field(None, ge=1, le=MAX_STEPS)
    set: dict[Name, Any] = {}
    plugins: Annotated[tuple[Annotated[Name, _Paths], ...], AsList] = ()
    metric: Name | None = None
    baseline: Name | None = None
    margin: float = Field(DEFAULT_MARGIN, ge=0, lt=1)  # within this share of another, a method is as good
    on_time: float = Field(DEFAULT_ON_TIME, gt=0, le=1)  # of STAT jobs, for sizing a fleet
    time_limit: float | None = Field(None, gt=0, le=1e6)
    record: bool = False
    out: Annotated[Name, _Paths] | None = None
    workers: int | None = Field(None, ge=1, le=1024)


@dataclass(frozen=True)
class Study:
    name: str | None  # of the built-in study or the file
    spec: StudySpec
    flags: Mapping[str, Any]  # what was given beside the file
    source: Source
    folder: Path

    def path(self, name: str, *key: str | int) -> Path:
        return path_of(name, self.source, self.folder, *key)

    def scenarios(self) -> list[ScenarioLike]:
        """With globs expanded, and each only once."""
        found: list[ScenarioLike] = []
        for number, given in enumerate(self.spec.scenarios):
            place = self.source.place("scenarios", number)
            if isinstance(given, Scenario):
                found.append(given)
            elif not isinstance(given, str | os.PathLike):
                raise InputError(f"{place}: this is no scenario. Give a built-in name, a file or a glob.")
            elif not Path(given).suffix and not glob.has_magic(os.fspath(given)):
                found.append(os.fspath(given))
            else:
                found += self._files(os.fspath(given), number, place)
        return list(dict.fromkeys(found))

    def settings(self, given: Mapping[str, Any], *key: str | int) -> dict[str, Any]:
        """A `set`, with the paths in it made relative to the working folder."""
        return {name: self._with_paths(name, value, (*key, name)) for name, value in given.items()}

    def _with_paths(self, name: str, value: Any, key: KeyPath) -> Any:
        if isinstance(value, dict):
            return {part: self._with_paths(f"{name}.{part}", item, key) for part, item in value.items()}
        if isinstance(value, list):
            return [self._with_paths(name, item, key) for item in value]
        if not isinstance(value, str):
            return value
        is_policy = name == "policy" and value.lower().endswith(YAML_SUFFIXES)
        return str(self.path(value, *key)) if is_policy or name.endswith(_ENDINGS_OF_PATH_KEYS) else value

    def _files(self, pattern: str, number: int, place: str) -> list[str]:
        path = self.path(pattern, "scenarios", number)
        if path.exists() or not glob.has_magic(pattern):
            return [str(path)]
        # The folder's own name is no pattern, whatever characters it has.
        root = self.path(".", "scenarios", number)
        matches = glob.glob(str(Path(pattern).expanduser()), root_dir=root, recursive=True)  # noqa: PTH207
        if not matches:
            raise InputError(f"{place}: no file matches '{path}'. Check the folder and the pattern.")
        return [str(root / match) for match in sorted(matches)]


def load_study(study: str | os.PathLike[str] | None, flags: Mapping[str, Any]) -> Study:
    """A flag replaces the file's key, except that `set` adds to it."""
    name = None if study is None else os.fspath(study)
    data: dict[str, Any] = {}
    source = Source("")
    folder = Path()
    if name is not None:
        path = _find(name)
        data, source = read_yaml(path)
        folder = path.parent
        check_format(data, STUDY_FORMAT, source)
        if "palace" in data:
            raise InputError(f"{name}: this is a scenario, not a study. Give it with --scenarios.")
    for spelling, key in _OTHER_SPELLINGS.items():
        if spelling in data and key in data:
            raise InputError(f"{source.place(spelling)}: it means the same as '{key}'. Give only one.")
    data = {_OTHER_SPELLINGS.get(key, key): value for key, value in data.items()}
    flags = {key: value for key, value in flags.items() if value is not None}
    for key, value in flags.items():
        if key == "set" and isinstance(data.get(key), dict):
            data[key] = data[key] | dict(value)
            source.overridden |= {(key, setting) for setting in value}
        else:
            data[key] = value
            source.overridden.add((key,))
    spec = validate(StudySpec, data, source)
    # A flag for the seeds sets aside the file's `max_seeds` with its `auto`.
    if "max_seeds" in (flags if "seeds" in flags else data) and spec.seeds != AUTO:
        raise InputError(
            f"{source.place('max_seeds')}: it limits `--seeds auto`. Give that too, or remove it."
        )
    return Study(name, spec, flags, source, folder)


def _find(name: str) -> Path:
    built_in = shipped("scenarios/studies")
    if name in built_in:
        return built_in[name]
    if name.lower().endswith(YAML_SUFFIXES):
        return Path(name)
    if name in shipped("scenarios") or Path(name).is_file():
        raise InputError(f"{name}: this is no study. Give a .yaml file, or a scenario with --scenarios.")
    raise unknown("study", name, [*built_in, "a .yaml file"])
