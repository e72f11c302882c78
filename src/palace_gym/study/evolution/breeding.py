"""From one generation of genomes to the next: keep the best, recombine, and mutate."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from palace_gym.files.schema import Schema
from palace_gym.methods.local.evolution.genome import HEAVIEST_ZONE, Claims, Genome

_ZONES = "zones."
_MUTATION_SIZE = 0.2  # the spread of a change, as a share of the gene's range
_CLAIM_CHANCE = 0.35
_ZONES_MUTATED = 1.5  # in an offspring on average, however many the floor has


class Member(Schema):
    """A genome, and how it came about."""

    id: str  # its generation and its place in it
    genome: Genome
    parents: tuple[str, ...] = ()
    mutations: dict[str, tuple[float, float]] = {}  # a gene, before and after


def founders(first: Genome, size: int, zones: Sequence[str], rng: np.random.Generator) -> list[Member]:
    """The first genome, and mutants of it."""
    founder = Member(id="0.0", genome=first)
    return [founder, *(_offspring(f"0.{place}", [founder], zones, rng) for place in range(1, size))]


def next_generation(
    kept: Sequence[Member], generation: int, size: int, zones: Sequence[str], rng: np.random.Generator
) -> list[Member]:
    members = list(kept)
    for place in range(len(kept), size):
        parents = [kept[i] for i in rng.permutation(len(kept))[:2]]
        members.append(_offspring(f"{generation}.{place}", parents, zones, rng))
    return members


def _offspring(id: str, parents: Sequence[Member], zones: Sequence[str], rng: np.random.Generator) -> Member:
    """Each gene comes from either parent. At least one then changes, or the evaluation would be wasted."""
    ranges = _ranges(zones)
    pools = [_genes(parent.genome, zones) for parent in parents]
    genes = {name: pools[rng.integers(len(pools))][name] for name in ranges}
    mutations: dict[str, tuple[float, float]] = {}
    while not mutations:
        for name, (least, most) in ranges.items():
            chance = _ZONES_MUTATED / max(len(zones), 4) if name.startswith(_ZONES) else _CLAIM_CHANCE
            change = rng.normal(0, _MUTATION_SIZE * (most - least))
            value = round(min(max(genes[name] + change, least), most), 3)
            if rng.random() < chance and value != genes[name]:
                mutations[name] = (genes[name], value)
                genes[name] = value
    genome = Genome(
        claims=Claims(**{name: genes[name] for name in Claims.model_fields}),
        zones={zone: genes[_ZONES + zone] for zone in zones if genes[_ZONES + zone]},
    )
    return Member(id=id, genome=genome, parents=tuple(parent.id for parent in parents), mutations=mutations)


def _genes(genome: Genome, zones: Sequence[str]) -> dict[str, Any]:
    return genome.claims.to_dict() | {_ZONES + zone: genome.zones.get(zone, 0.0) for zone in zones}


def _ranges(zones: Sequence[str]) -> dict[str, tuple[float, float]]:
    fields = Claims.model_json_schema()["properties"]
    claims = {name: (float(field["minimum"]), float(field["maximum"])) for name, field in fields.items()}
    return claims | {_ZONES + zone: (0.0, HEAVIEST_ZONE) for zone in zones}
