"""A method's card: what it knows, what it promises, and where it is weak."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from palace_gym.errors import unknown
from palace_gym.faults.catalogue import fault_cards, short_name
from palace_gym.files.schema import AsList, Lower, Name, Schema, check_format, validate
from palace_gym.files.shipped import shipped
from palace_gym.files.yaml_file import Source, read_yaml

CARD_FORMAT = 1

CardLike = Mapping[str, Any] | str | os.PathLike[str]


def _fault_id(name: str) -> str:
    ids = {short_name(id): id for id in fault_cards()}
    if short_name(name.upper()) not in ids:
        raise unknown("fault", name, fault_cards())
    return ids[short_name(name.upper())]


_Bound = Annotated[float | Name, Field(union_mode="left_to_right")]  # a number, or a parameter


def _has_a_direction(metric: str) -> str:
    key, _, direction = metric.rpartition(":")
    if not key or direction not in ("max", "min"):
        raise ValueError("say which way is better, as KEY:max or KEY:min.")
    return metric


class Mechanism(Schema):
    """The method's parameter `ablate` switches it off by its name."""

    showcase: Name  # a built-in scenario, or a file
    metric: Annotated[Name, AfterValidator(_has_a_direction)]


class Card(Schema):
    format: int = CARD_FORMAT
    description: str = ""
    view: Annotated[Literal["central", "local"], Lower] = "central"
    parameters: dict[Name, str] = {}  # what each means
    guarantees: Annotated[
        tuple[Annotated[Literal["collision_free", "deadlock_free"], Lower], ...], AsList
    ] = ()
    budgets: dict[Name, _Bound] = {}  # a metric, and the most that it may be
    weaknesses: Annotated[tuple[str, ...], AsList] = ()
    faults: Annotated[tuple[Annotated[Name, AfterValidator(_fault_id)], ...], AsList] = ()  # that bear on it
    mechanisms: dict[Name, Mechanism] = {}
    fidelity: dict[Name, Name] = {}  # a claim, and the test that checks it: FILE::TEST


def read_card(given: CardLike, folder: Path, place: str = "card") -> Card:
    """From its keys or its file. A path is relative to `folder`, and so are the files that keys name."""
    if isinstance(given, Mapping):
        data, source = dict(given), Source(place)
    else:
        data, source = read_yaml(folder / given)
        folder = (folder / given).parent
    check_format(data, CARD_FORMAT, source)
    card = validate(Card, data, source)
    mechanisms = {
        name: mechanism.model_copy(update={"showcase": str(folder.resolve() / mechanism.showcase)})
        for name, mechanism in card.mechanisms.items()
        if Path(mechanism.showcase).suffix
    }
    return _with_tests_under(card.model_copy(update={"mechanisms": card.mechanisms | mechanisms}), folder)


def is_built_in(id: str) -> bool:
    """Every built-in method ships a card, and no other does."""
    return id in shipped("policies/methods")


@cache
def shipped_card(id: str) -> Card:
    """It names its tests from the top of a checkout."""
    path = shipped("policies/methods")[id]
    return _with_tests_under(validate(Card, *read_yaml(path)), path.parents[2])


def _with_tests_under(card: Card, folder: Path) -> Card:
    tests = {claim: f"{folder.resolve()}{os.sep}{test}" for claim, test in card.fidelity.items()}
    return card.model_copy(update={"fidelity": tests})
