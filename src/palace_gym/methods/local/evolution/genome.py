"""A genome: how an agent weighs jobs and zones. It is a small YAML file."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from palace_gym.compiled import Floats, Table, row_type
from palace_gym.errors import InputError, unknown
from palace_gym.files.schema import Name, Schema, check_format, validate
from palace_gym.files.yaml_file import Source, read_yaml

GENOME_FORMAT = 1
HEAVIEST_ZONE = 4.0


class Claims(Schema):
    """A job's cost is counted in steps, and starts as the distance to it."""

    priority: float = Field(5.0, ge=0, le=20)  # off, for each class of priority
    waiting: float = Field(1.0, ge=0, le=5)  # off, for each 25 steps that it has waited
    length: float = Field(0.0, ge=-1, le=2)  # more, for each step that it has to be carried
    spread: float = Field(1.5, ge=0, le=20)  # more, at most and by lot, so that neighbours choose differently
    loyalty: float = Field(2.0, ge=0, le=20)  # off, if it falls to the agent's own group
    reach: float = Field(2.0, ge=0.2, le=8)  # how much further its pull reaches each step
    caution: float = Field(2.0, ge=0, le=20)  # more, times the share of claims in its zone that were lost
    avoidance: float = Field(1.0, ge=0, le=8)  # a zone's added weight, times the share of steps lost there


class Genome(Schema):
    format: int = GENOME_FORMAT
    claims: Claims = Claims()
    zones: dict[Name, Annotated[float, Field(ge=0, le=HEAVIEST_ZONE)]] = {}  # 0 where none is given


GENES = row_type(**dict.fromkeys(Claims.model_fields, np.float64))


def read_genome(given: Any) -> Genome:
    """From a file or from its keys; None is the first genome."""
    if isinstance(given, str | os.PathLike):
        data, source = read_yaml(Path(given).expanduser())
        check_format(data, GENOME_FORMAT, source)
        return validate(Genome, data, source)
    if given is not None and not isinstance(given, Mapping):
        raise InputError(f"method.genome: {given!r} is no genome. Name a file that `palace evolve` wrote.")
    check_format(dict(given or {}), GENOME_FORMAT, Source("method.genome"))
    return validate(Genome, dict(given or {}), Source(""), ("method", "genome"))


def genes_of(genomes: Sequence[Genome]) -> Table:
    return np.array([tuple(genome.claims.to_dict().values()) for genome in genomes], GENES)


def zone_weights(genome: Genome, zones: Sequence[str]) -> Floats:
    for name in genome.zones:
        if name not in zones:
            raise InputError(
                f"{unknown('zone', name, zones, 'method.genome')} To use a genome from another floor without "
                "its zones' weights, set method.use_zones=false."
            )
    return np.array([genome.zones.get(name, 0.0) for name in zones])
