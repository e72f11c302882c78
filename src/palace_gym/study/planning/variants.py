"""The methods of a study, each with its settings and its label."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from palace_gym.errors import InputError
from palace_gym.files.commands import as_yaml
from palace_gym.files.limits import refuse_over
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.methods.registry import card_of, known_methods
from palace_gym.study.planning.spec import ALL_METHODS, MAX_RUNS, Study


class Variant(NamedTuple):
    label: str
    method: str
    parameters: dict[str, Any]
    overrides: dict[str, Any]  # of the scenario


def variants_of(study: Study) -> list[Variant]:
    variants: list[Variant] = []
    for number, method in enumerate(study.spec.methods):
        ids = list(BUILT_IN) if method.id == ALL_METHODS else [method.id]
        count = len(variants) + len(ids) * math.prod(map(len, method.sweep.values()))
        refuse_over(count, MAX_RUNS, "runs", study.source.place("methods", number))
        for id, values in product(ids, product(*method.sweep.values())):
            swept = dict(zip(method.sweep, values, strict=True))
            given = study.settings(method.set | swept, "methods", number, "set")
            given = {key.removeprefix("method."): value for key, value in given.items()}
            if study.spec.agents and "agents.count" in given:
                place = study.source.place("methods", number)
                raise InputError(f"{place}: the study's `agents` replaces its agents.count. Give only one.")
            shown = swept if method.label else method.set | swept
            stem = f"{id} {method.label}" if method.label and len(ids) > 1 else method.label or id
            label = " ".join([stem, *(f"{key}={as_yaml(value)}" for key, value in shown.items())])
            overrides = {key: value for key, value in given.items() if "." in key}
            parameters = {key: value for key, value in given.items() if key not in overrides}
            variants.append(Variant(label, id, parameters, overrides))
    return variants


def ablations_of(variants: Sequence[Variant], place: str) -> list[Variant]:
    """Each without each of its mechanisms, unless that is among them already."""
    ablations = [
        variant._replace(
            label=f"{variant.label} ablate={name}", parameters=variant.parameters | {"ablate": name}
        )
        for variant in variants
        if variant.method in known_methods() and "ablate" not in variant.parameters
        for name in card_of(variant.method).mechanisms
    ]
    if not ablations:
        raise InputError(f"{place}: these methods have no mechanisms. Leave it out.")
    return [variant for variant in ablations if variant not in variants]
