"""The parts of a scenario that may stand in other files."""

from functools import cache
from pathlib import Path
from typing import Any

from palace_gym.errors import unknown
from palace_gym.files.schema import check_format, validate
from palace_gym.files.shipped import shipped
from palace_gym.files.yaml_file import Source, read_yaml
from palace_gym.palace.graph import Palace
from palace_gym.palace.parts import Drawing
from palace_gym.scenario.importers.job_log import JobLog
from palace_gym.scenario.importers.movingai import read_map
from palace_gym.scenario.importers.sites.graphml.reading import read_graphml
from palace_gym.scenario.route_lengths import check_drawn_routes
from palace_gym.scenario.site.lanes import Pace, with_places
from palace_gym.scenario.spec.jobs import ListedJob, StreamSpec
from palace_gym.scenario.spec.scenario import PalaceSpec, ScenarioSpec
from palace_gym.world.policy import POLICY_FORMAT, Policy

YAML_SUFFIXES = (".yaml", ".yml")


def path_of(name: str, source: Source, folder: Path, *key: str | int) -> Path:
    """A path in a file is relative to that file; one from `--set`, to the working folder."""
    path = Path(name.replace("\\", "/")).expanduser()
    keys = (key, tuple(part for part in key if part != 0))  # a list of one may be written without the list
    is_set = any(each[:length] in source.overridden for each in keys for length in range(1, len(each) + 1))
    return path if is_set else folder / path


def resolve_palace(
    spec: PalaceSpec, of_store: Drawing | None, pace: Pace, source: Source, folder: Path
) -> Palace:
    drawing = of_store or Drawing(nodes=spec.nodes, edges=spec.edges, grid=spec.grid)
    if spec.map:
        drawing = Drawing(grid=tuple(read_map(path_of(spec.map, source, folder, "palace", "map"))))
    elif spec.graphml:
        path = path_of(spec.graphml, source, folder, "palace", "graphml")
        drawing = read_graphml(path, source.notices.append)
        source = Source(str(path))
    elif spec.generate:
        drawing = spec.generate.drawing()
    drawing = drawing.model_copy(update={"blocks": spec.blocks, "lifts": spec.lifts})
    drawing = with_places(drawing, pace, source)
    check_drawn_routes(drawing, source)
    return Palace(drawing, source)


def resolve_jobs(spec: ScenarioSpec, source: Source, folder: Path) -> tuple[StreamSpec, ...]:
    """With each job log read into a list. Without `jobs` or `goals`, agents get lifelong goals."""
    if spec.jobs is None:
        return () if spec.agents.goals else (StreamSpec(),)
    logs = {
        number: JobLog(
            path_of(entry.file, source, folder, "jobs", number, "file"), entry, source.place("jobs", number)
        )
        for number, entry in enumerate(spec.jobs)
        if entry.file
    }
    origin = min(filter(None, (log.earliest for log in logs.values())), default=None)
    entries = list(spec.jobs)
    for number, log in logs.items():
        entries[number] = StreamSpec(
            list=log.jobs(origin, spec.step_seconds), questions=entries[number].questions
        )
        source.notices += log.notices
        source.elsewhere |= {("jobs", number, "list", i): row.place for i, row in enumerate(log.rows)}
    return tuple(entries)


def with_stations_resolved(entries: tuple[StreamSpec, ...], palace: Palace) -> tuple[StreamSpec, ...]:
    """A listed job may name a place by a tag that only it has, such as its station's name."""
    stations = {
        tag: palace.ids[nodes[0]]
        for tag, nodes in palace.tags.items()
        if len(nodes) == 1 and tag not in palace.index
    }

    def resolved(job: ListedJob) -> ListedJob:
        ends = {key: stations[name] for key in ("at", "to") if (name := getattr(job, key)) in stations}
        stops = job.stops and tuple(stations.get(name, name) for name in job.stops)
        return job.model_copy(update=ends | {"stops": stops}) if ends or stops else job

    return tuple(
        entry.model_copy(update={"list": tuple(map(resolved, entry.list))})
        if entry.list and stations
        else entry
        for entry in entries
    )


def resolve_method(parameters: dict[str, Any], source: Source, folder: Path) -> dict[str, Any]:
    """With a genome read from its file, so that a record or a worker holds the genome itself."""
    if not isinstance(name := parameters.get("genome"), str):
        return parameters
    return parameters | {"genome": read_yaml(path_of(name, source, folder, "method", "genome"))[0]}


def resolve_policy(given: str | dict[str, Any], source: Source, folder: Path) -> Policy:
    if isinstance(given, dict):
        return validate(Policy, given, source, ("policy",))
    if given.lower().endswith(YAML_SUFFIXES):
        return read_policy(path_of(given, source, folder, "policy"))
    if given not in (policies := _shipped_policies()):
        raise unknown("policy", given, [*policies, "a .yaml file"], source.place("policy"))
    return policies[given]


@cache
def _shipped_policies() -> dict[str, Policy]:
    """Read once, since a new floor for each episode builds many scenarios."""
    return {name: read_policy(path) for name, path in shipped("policies").items()}


def read_policy(path: Path) -> Policy:
    data, source = read_yaml(path)
    check_format(data, POLICY_FORMAT, source)
    return validate(Policy, data, source)
