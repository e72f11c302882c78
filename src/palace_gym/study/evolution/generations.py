"""Evolving a genome for `group_evolving_experience_sharing` over generations of real runs."""

import hashlib
import json
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from palace_gym.errors import InputError, unknown
from palace_gym.methods.local.evolution.genome import Genome, zone_weights
from palace_gym.methods.local.evolution.method import EvolvingGroups
from palace_gym.methods.parameters import configure
from palace_gym.scenario.scenario import Scenario
from palace_gym.study.analysis.differences import difference, holm
from palace_gym.study.analysis.statistics import ALPHA, Estimate
from palace_gym.study.evolution.breeding import founders, next_generation
from palace_gym.study.evolution.folder import Checkpoint, Generation, Scored, resume, save
from palace_gym.study.evolution.scoring import Scorer
from palace_gym.study.execution.bundle import installation
from palace_gym.study.planning.measures import MEASURES, Measure, measure_named

FIRST_TRAINING_SEED = 1_000_000  # so the low seeds, which `run` and `bench` use, are unseen
_TIMINGS = ("cpu_seconds", "planning_seconds")
# An evolution serves one metric, and may pay for it with these.
_WATCHED = (
    *("throughput", "service_time_mean", "service_time_p95", "service_time_mean_stat", "on_time_rate"),
    *("on_time_rate_stat", "on_time_rate_urgent", "on_time_rate_routine", "violations", "fairness_gini"),
)


@dataclass(frozen=True)
class EvolutionOptions:
    """The flags of `palace evolve`."""

    generations: int = 12
    population: int = 12
    keep: int = 4
    seeds: int = 3
    seed: int = 0
    metric: str = "throughput"
    test_seeds: int = 20
    workers: int = 1
    force: bool = False

    def __post_init__(self) -> None:
        limits = {"generations": (1, 10_000), "population": (2, 10_000), "keep": (1, self.population - 1)}
        limits |= {"seeds": (1, 10_000), "seed": (0, 2**63), "test_seeds": (0, 10_000), "workers": (1, 1_024)}
        for name, (least, most) in limits.items():
            if not least <= getattr(self, name) <= most:
                flag = f"--{name.replace('_', '-')} {getattr(self, name)}"
                raise InputError(f"{flag}: give a number from {least} to {most:,}.")
        if self.measure.key in _TIMINGS:
            raise InputError(f"--metric {self.metric}: it differs from run to run. Choose one that repeats.")

    @property
    def measure(self) -> Measure:
        return measure_named(self.metric, "--metric")


@dataclass(frozen=True)
class Change:
    """In one metric, from the first genome to the evolved one, on unseen seeds."""

    measure: Measure
    seeds: int  # on which it was defined for both
    first: float
    evolved: float
    difference: Estimate
    verdict: str  # better, worse or undecided


@dataclass(frozen=True)
class Evolved:
    genome: Genome
    generations: int
    change: Change | None = None  # in the metric that was evolved
    side_effects: tuple[Change, ...] = ()  # the other metrics that are shown to be better or worse


class EvolutionObserver:
    """Told how an evolution is going."""

    def on_generation(self, number: int, generation: Generation) -> None:
        """It has been scored and saved."""

    def on_notice(self, text: str) -> None:
        """Something that the user should know."""


def evolve(
    scenario: Scenario, folder: Path, options: EvolutionOptions, observer: EvolutionObserver | None = None
) -> Evolved:
    """Go on from the folder's checkpoint if it has one, then test the best genome against the first."""
    observer = observer or EvolutionObserver()
    first, zones = _origin(scenario)
    checkpoint = resume(
        folder, Checkpoint(terms=_terms(scenario, first, options), installation=installation()), options.force
    )
    if checkpoint.generations:
        observer.on_notice(f"resuming: {len(checkpoint.generations):,} generations are already saved.")
        if checkpoint.installation != installation():
            observer.on_notice(
                "another version made them, so the rest may differ from an unbroken evolution."
            )
        save(folder, checkpoint, options.force)  # it may have been stopped between two files
    with closing(Scorer(scenario, options.workers)) as scorer:
        for number in range(len(checkpoint.generations), options.generations):
            # A generation's draws depend on its number alone, so a checkpoint needs no generator.
            rng = np.random.default_rng([options.seed, number])
            if number:
                kept = [scored.member for scored in checkpoint.generations[-1].ranking[: options.keep]]
                members = next_generation(kept, number, options.population, zones, rng)
            else:
                members = founders(first, options.population, zones, rng)
            # All meet the same new seeds, the kept ones too: no genome lives on by one lucky draw.
            seeds = rng.integers(FIRST_TRAINING_SEED, 2**31, options.seeds).tolist()
            scores = _scores(scorer, [member.genome for member in members], seeds, options)
            scored = [Scored(member=one, scores=own) for one, own in zip(members, scores, strict=True)]
            generation = Generation(seeds=seeds, ranking=_ranked(scored, options))
            checkpoint = checkpoint.model_copy(update={"generations": (*checkpoint.generations, generation)})
            save(folder, checkpoint, options.force)
            observer.on_generation(number, generation)
        return _tested(scorer, first, checkpoint, options)


def _origin(scenario: Scenario) -> tuple[Genome, list[str]]:
    """The first genome, and the zones whose weights evolve."""
    method = configure(EvolvingGroups, scenario.spec.method)
    if len(method.genomes) > 1:
        raise InputError("method.genome: an evolution starts from one genome. Give only one.")
    if not method.use_zones:
        return method.genomes[0].model_copy(update={"zones": {}}), []
    zone_weights(method.genomes[0], scenario.palace.zones)
    return method.genomes[0], scenario.palace.zones


def _terms(scenario: Scenario, first: Genome, options: EvolutionOptions) -> dict[str, Any]:
    data = scenario.to_dict() | {"method": scenario.spec.method | {"genome": first.to_dict()}}
    digest = hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
    flags = {name: getattr(options, name) for name in ("population", "keep", "seeds", "seed", "metric")}
    return {"scenario": digest, **flags, "has_memory": scenario.library is not None}


def _scores(
    scorer: Scorer, genomes: list[Genome], seeds: list[int], options: EvolutionOptions
) -> list[tuple[Any, ...]]:
    key = options.measure.key
    results = scorer.score(genomes, seeds)
    numeric = [name for name, value in results[0][0].items() if isinstance(value, int | float | None)]
    if key not in numeric:
        raise unknown("figure of this scenario", key, numeric, "--metric")
    return [tuple(None if run[key] is None else float(run[key]) for run in runs) for runs in results]


def _ranked(scored: list[Scored], options: EvolutionOptions) -> tuple[Scored, ...]:
    """A genome whose metric is undefined comes last. Of equals, the older comes first."""
    if all(each.fitness is None for each in scored):
        raise InputError(f"--metric {options.metric}: no genome has one on this scenario. Choose another.")
    sign = -1 if options.measure.higher_is_better else 1
    return tuple(sorted(scored, key=lambda each: np.inf if each.fitness is None else sign * each.fitness))


def _tested(scorer: Scorer, first: Genome, checkpoint: Checkpoint, options: EvolutionOptions) -> Evolved:
    best = checkpoint.generations[-1].ranking[0].member.genome
    count = len(checkpoint.generations)
    if not options.test_seeds:
        return Evolved(best, count)
    before, after = scorer.score([first, best], range(options.test_seeds))
    main = _changes(before, after, [options.measure])
    others = _changes(before, after, [MEASURES[key] for key in _WATCHED if key != options.measure.key])
    shown = tuple(change for change in others if change.verdict != "undecided")
    return Evolved(best, count, main[0] if main else None, shown)


def _changes(
    before: list[dict[str, Any]], after: list[dict[str, Any]], measures: list[Measure]
) -> list[Change]:
    """Corrected for the number of measures."""
    samples = {}
    for measure in measures:
        pairs = np.array([[run.get(measure.key) for run in runs] for runs in (before, after)], float)
        pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
        if pairs.size:
            samples[measure] = pairs
    differences = [difference(evolved, first) for first, evolved in samples.values()]
    corrections = holm([found.p for found in differences])
    changes = []
    for measure, found, corrected in zip(samples, differences, corrections, strict=True):
        is_better = (found.value > 0) == measure.higher_is_better
        verdict = "undecided" if corrected.p > ALPHA else "better" if is_better else "worse"
        first, evolved = samples[measure].mean(axis=1).tolist()
        changes.append(Change(measure, found.pairs, first, evolved, found.interval(corrected.level), verdict))
    return changes
