"""From a study to its runs. Every one is checked here, before any starts."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError, UnknownParameterError, unknown
from palace_gym.files.access import Access
from palace_gym.files.commands import plain
from palace_gym.files.limits import refuse_over
from palace_gym.files.text import read_text
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.methods.models.endpoint import model_identity
from palace_gym.methods.registry import create_method, known_methods, plugin_of
from palace_gym.methods.repair.method import Repair
from palace_gym.scenario.loading import ScenarioLike, load_scenario
from palace_gym.scenario.resampling import days_of, has_arrivals
from palace_gym.scenario.scenario import Scenario
from palace_gym.scenario.spec.jobs import DemandSpec
from palace_gym.study.execution.bundle import CodeBundle, installation, pack_method, pack_plugin
from palace_gym.study.execution.request import RunRequest
from palace_gym.study.planning.faults import fault_details, fault_flag, read_faults
from palace_gym.study.planning.measures import measure_named
from palace_gym.study.planning.runs import Condition, PlannedRun, Series, digest_of
from palace_gym.study.planning.seeds import AUTO, looks_up_to
from palace_gym.study.planning.spec import ALL_METHODS, MAX_RUNS, MethodSpec, Study, load_study
from palace_gym.study.planning.variants import Variant, ablations_of, variants_of

DEFAULT_SEEDS = 10
SCENARIO_FOLDER = "scenarios"

_MAP_NAME = re.compile(r"([^\s/\\,;]+)\.map\b")


class Plan:
    """`built_in_code` holds, by name under `out`, the files that commands need for `Scenario` objects."""

    def __init__(self, study: Study, out: Path = Path()) -> None:
        self.study = study
        self.spec = study.spec
        self.out = out
        self.plugins = [study.path(name, "plugins", n) for n, name in enumerate(self.spec.plugins)]
        self.map = study.path(self.spec.map, "map") if self.spec.map else None
        self.settings = study.settings(self.spec.set, "set")
        if self.spec.resample:
            self.settings["demand.resample"] = True
        self.variants = variants_of(study)
        self.bundle = self._pack()
        if self.spec.ablate:
            self.variants += ablations_of(self.variants, study.source.place("ablate"))
        self.faults, self.sweeps = read_faults(self.spec.faults, study.source)
        self.notices: list[str] = []
        self.built_in_code: dict[str, str] = {}
        self.stores: set[Access] = set()  # who may read each store whose notes the runs carry
        self.looks = looks_up_to(self.spec.max_seeds) if self.spec.seeds == AUTO else ()
        self.series: list[Series] = []
        self.probes: list[PlannedRun] = []  # of a sized fleet, at other demands
        self._map_names: dict[str, str] = {}  # by the digest of a floor
        # For each key of `set` under `method`: the error of each variant that does not have it.
        self._lacking: dict[str, dict[str, str]] = {key: {} for key in _method_keys(self.settings)}
        self._check_choices()
        scenarios = study.scenarios()
        teams: list[int | None] = [*sorted(set(self.spec.agents))] or [None]
        scales = sorted(set(self.spec.demand))
        cases = len(scenarios) * len(scales) * len(teams) * len(self.faults)
        runs = cases * len(self.variants) * (self.looks[-1] if self.looks else len(self.spec.seeds or [0]))
        refuse_over(runs, MAX_RUNS, "runs", study.name or "the study")
        self._names = Counter(given.name if isinstance(given, Scenario) else given for given in scenarios)
        name, count = self._names.most_common(1)[0]
        if count > 1:
            raise InputError(f"scenarios: {count} are named '{name}'. Give each its own name.")
        for scenario, scale, agents, fault in product(scenarios, scales, teams, self.faults):
            self.series += self._series_of(scenario, scale, agents, fault)
        for errors in self._lacking.values():
            if len(errors) == len(self.variants):
                raise InputError(f"{next(iter(errors.values()))} No method of this study has it.")
        if self.sweeps and any(series.condition.is_one_shot for series in self.series):
            self.notices.append("One-shot problems get no curve: each swept intensity is a condition.")
        # Several one-shot files are paired by file, so more seeds would settle nothing.
        files = Counter((series.condition, series.label) for series in self.series)
        if self.looks:
            self.series = [
                replace(series, seeds=range(1)) if files[series.condition, series.label] > 1 else series
                for series in self.series
            ]

    @property
    def runs(self) -> list[PlannedRun]:
        return [series.run(seed) for series in self.series for seed in series.seeds]

    def extend(self, wanted: Mapping[tuple[Condition, str], int]) -> bool:
        """Raise the seeds of these conditions and labels to the counts given. Returns whether any rose."""
        before = self.series
        self.series = [
            replace(series, seeds=range(count)) if count > len(series.seeds) else series
            for series in before
            for count in [wanted.get((series.condition, series.label), 0)]
        ]
        return self.series != before

    def add_probes(self, condition: Condition, label: str, scale: float) -> list[PlannedRun]:
        """That method's runs again, at a multiple of their demand."""
        [series] = [each for each in self.series if (each.condition, each.label) == (condition, label)]
        probes = [series.run(seed, scale) for seed in series.seeds]
        self.probes += probes
        return probes

    def _pack(self) -> CodeBundle:
        plugins = tuple(map(pack_plugin, self.plugins))
        files = [path.resolve() for path in self.plugins]
        named = dict.fromkeys(variant.method for variant in self.variants)
        if MethodSpec(id=ALL_METHODS) in self.spec.methods:
            added = [id for id in known_methods() if plugin_of(id) in files and id not in named]
            self.variants += [Variant(id, id, {}, {}) for id in added]
        own = [id for id in named if id in known_methods() and id not in BUILT_IN]
        return CodeBundle(plugins, tuple(pack_method(id) for id in own if plugin_of(id) not in files))

    def _check_choices(self) -> None:
        place = self.study.source.place
        labels = Counter(variant.label for variant in self.variants)
        label, count = labels.most_common(1)[0]
        if count > 1:
            raise InputError(f"{place('methods')}: '{label}' is there twice. Remove one, or give it a label.")
        if self.spec.baseline and self.spec.baseline not in labels:
            raise unknown("baseline", self.spec.baseline, labels, place("baseline"))
        if self.spec.metric:
            measure_named(self.spec.metric, place("metric"))

    def _series_of(
        self, given: ScenarioLike, scale: float, agents: int | None, fault: str
    ) -> Iterator[Series]:
        def load(overrides: Mapping[str, Any]) -> Scenario:
            flags: dict[str, Any] = {"agents": agents, "steps": self.spec.steps, "map": self.map}
            return load_scenario(
                given, faults=self.faults[fault], overrides={**self.settings, **overrides}, **flags
            )

        def load_as_written(overrides: Mapping[str, Any]) -> tuple[Scenario, DemandSpec]:
            """Workers draw each seed's jobs from these. Drawing once here refuses what cannot be drawn."""
            scenario = load(overrides)
            own = scenario.spec.demand
            demand = own.model_copy(update={"scale": own.scale * scale})
            if scale != 1:
                load({**overrides, "demand.scale": demand.scale})
            if own.changes_jobs:
                scenario = load({**overrides, "demand": {}})
            return scenario, demand

        base, base_demand = load_as_written({})
        suffix = f" at {scale:g}× demand" if scale != 1 else ""
        condition = Condition(
            self._condition_name(base) + suffix,
            base.agents,
            fault,
            base.is_one_shot,
            fault_ids=tuple(keys["id"] for keys in self.faults[fault]),
            has_arrivals=not base.is_one_shot and has_arrivals(base.jobs),
            has_listed_jobs=any(entry.list for entry in base.jobs),
            logged_days=days_of(base.jobs, base.spec.step_seconds),
            is_resampled=base_demand.resample,
        )
        seeds = range(self.looks[0]) if self.looks else self.spec.seeds
        seeds = seeds or range(1 if base.is_one_shot else DEFAULT_SEEDS)
        shared = _resolved(base)
        for variant in self.variants:
            scenario, demand = (
                load_as_written(variant.overrides) if variant.overrides else (base, base_demand)
            )
            if (holder := scenario.library or scenario.inventory) and holder.access:
                self.stores.add(holder.access)
            self.notices += [notice for notice in scenario.notices if notice not in self.notices]
            text, digest = _resolved(scenario) if variant.overrides else shared
            parameters = self._parameters(variant, scenario)
            is_known = variant.method in BUILT_IN or variant.method in scenario.policy.kernels
            code = "" if is_known else self.bundle.fingerprint(variant.method)
            given_keys = json.loads(parameters)
            may_ask = not is_known or (
                BUILT_IN.get(variant.method) is Repair and given_keys.keys() & {"backend", "model", "server"}
            )
            request = RunRequest(
                base.name + suffix,
                text,
                variant.method,
                parameters,
                installation(),
                self.bundle,
                time_limit=self.spec.time_limit,
                record=self.spec.record,
                model=model_identity(given_keys) if may_ask else None,
            )
            identity = [digest, variant.method, parameters, installation(), code, request.model]
            words = ["run", self._path_of(given)]
            flags = self._flags(variant, scenario, agents, fault)
            yield Series(
                condition, variant.label, seeds, request, identity, words, flags, demand, scenario.spec.steps
            )

    def _parameters(self, variant: Variant, scenario: Scenario) -> str:
        if variant.method not in (known := [*known_methods(), *scenario.policy.kernels]):
            raise unknown("method", variant.method, known, self.study.source.place("methods"))
        parameters = scenario.spec.method | variant.parameters
        parameters = {key: value for key, value in parameters.items() if value is not None}
        while True:
            try:
                create_method(variant.method, parameters, scenario.policy.kernels)
            except InputError as error:
                problem = f"{self.study.source.place('methods')}, {variant.label}: {error}"
                key = error.key if isinstance(error, UnknownParameterError) else None
                if key in self._lacking and key in parameters and key not in variant.parameters:
                    self._lacking[key][variant.label] = problem
                    del parameters[key]
                    continue
                hint = "" if variant.parameters else " Parameters for one method go under its own `set`."
                raise InputError(problem + hint) from None
            except Exception:
                pass  # the method's own fault: each of its runs will be a row that says so
            return json.dumps(parameters, sort_keys=True, default=plain)

    def _flags(self, variant: Variant, scenario: Scenario, agents: int | None, fault: str) -> dict[str, Any]:
        faults = self.faults[fault]
        lacking = {key for key, errors in self._lacking.items() if variant.label in errors}
        settings = _without_method_keys(self.settings, lacking) | variant.overrides
        settings |= {f"method.{key}": value for key, value in variant.parameters.items()}
        for number, keys in enumerate(faults, len(scenario.spec.faults) - len(faults)):
            settings |= {f"faults.{number}.{key}": value for key, value in fault_details(keys).items()}
        return {
            "agents": agents,
            "steps": self.spec.steps,
            "map": self.map,
            "fault": list(map(fault_flag, faults)),
            "set": settings,
            "plugin": self.plugins,
        }

    def _path_of(self, given: ScenarioLike) -> str:
        if not isinstance(given, Scenario):
            return os.fspath(given)
        text = json.dumps(given.to_dict(), ensure_ascii=False)
        name = f"{SCENARIO_FOLDER}/{digest_of(text)}.yaml"
        self.built_in_code[name] = text
        return str(self.out / name)

    def _condition_name(self, scenario: Scenario) -> str:
        """One-shot problems on the same map share a name, and no other scenarios do."""
        if not scenario.is_one_shot:
            return scenario.name
        digest = digest_of(json.dumps(scenario.palace.to_dict()))
        if digest not in self._map_names:
            name = self.map.stem if self.map else scenario.name
            if not self.map and name.lower().endswith(".scen") and Path(name).is_file():
                name = found[1] if (found := _MAP_NAME.search(read_text(Path(name)))) else name
            is_taken = name in self._names or name in self._map_names.values()
            self._map_names[digest] = scenario.name if is_taken else name
        return self._map_names[digest]


def check_study(path: Path) -> str:
    """A sentence on the study's size, or an InputError. A study that names plug-ins loads them."""
    plan = Plan(load_study(path, {}))
    conditions = len({series.condition for series in plan.series})
    runs = f"{sum(len(series.seeds) for series in plan.series):,} runs{' at first' if plan.looks else ''}"
    return (
        f"{path} is a valid study: {runs}, of {len(plan.variants):,} methods under {conditions:,} conditions."
    )


def _method_keys(settings: Mapping[str, Any]) -> list[str]:
    whole = settings.get("method")
    dotted = [key.split(".")[1] for key in settings if key.startswith("method.")]
    return [*dotted, *(whole if isinstance(whole, dict) else ())]


def _without_method_keys(settings: Mapping[str, Any], keys: set[str]) -> dict[str, Any]:
    kept = {key: value for key, value in settings.items() if keys.isdisjoint(_method_keys({key: None}))}
    if isinstance(kept.get("method"), dict):
        kept["method"] = {key: value for key, value in kept["method"].items() if key not in keys}
    return kept


def _resolved(scenario: Scenario) -> tuple[str, str]:
    """As JSON, and its hash. A new description changes no result."""
    data = {key: value for key, value in scenario.to_dict().items() if key not in ("method", "description")}
    text = json.dumps(data)
    return text, digest_of(text)
