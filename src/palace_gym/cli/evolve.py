"""`palace evolve`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from palace_gym.cli.options import Agents, AsJson, Faults, Force, Map, Settings, Steps
from palace_gym.cli.output.console import if_interrupted, notice


def _number(help: str) -> Any:
    return typer.Option(metavar="N", help=help)


def evolve(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the genome goes. The same folder resumes.")],
    scenario: Annotated[str, typer.Argument(help="A built-in name or a file.")] = "palace-small",
    generations: Annotated[int, _number("How many in all, with those that are saved.")] = 12,
    population: Annotated[int, _number("The genomes in a generation.")] = 12,
    keep: Annotated[int | None, _number("The best, which live on and breed. By default a third.")] = None,
    seeds: Annotated[int, _number("The runs that score a genome in each generation.")] = 3,
    seed: Annotated[int, _number("Picks the mutations, and the seeds of those runs.")] = 0,
    metric: Annotated[str, typer.Option(metavar="KEY", help="What to improve.")] = "throughput",
    test_seeds: Annotated[int, _number("Compare with the first genome on the unseen seeds 0 to N-1.")] = 20,
    agents: Agents = None,
    steps: Steps = None,
    map: Map = None,
    fault: Faults = None,
    settings: Settings = None,
    workers: Annotated[int | None, _number("Local processes. By default, one a core.")] = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Evolve a genome for group_evolving_experience_sharing."""
    from palace_gym.cli.output.evolution import EvolutionProgress, print_evolved
    from palace_gym.scenario.loading import load_scenario
    from palace_gym.scenario.overrides import parse_settings
    from palace_gym.study.evolution import generations as evolution
    from palace_gym.study.execution.pool import usable_cores

    keep = max(1, population // 3) if keep is None else keep
    workers = usable_cores() if workers is None else workers
    options = evolution.EvolutionOptions(
        generations, population, keep, seeds, seed, metric, test_seeds, workers, force
    )
    overrides = parse_settings(settings or ())
    loaded = load_scenario(
        scenario, agents=agents, steps=steps, map=map, faults=fault or (), overrides=overrides
    )
    for text in loaded.notices:
        notice(text)
    with if_interrupted(lambda: "the finished generations are saved. The same command resumes."):
        evolved = evolution.evolve(loaded, out, options, EvolutionProgress(options))
    print_evolved(evolved, options, out, as_json)
