"""The places in which items lie, and the words for each."""

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.errors import InputError, unknown
from palace_gym.files.yaml_file import Source
from palace_gym.palace.graph import Palace
from palace_gym.record.codes import NONE
from palace_gym.scenario import feasibility
from palace_gym.scenario.spec.items import ItemsSpec
from palace_gym.scenario.team import Team


class ItemPlaces:
    """`nodes` lists them in order, and `texts` has the words for each."""

    def __init__(self, spec: ItemsSpec, team: Team, roles: list[int], source: Source) -> None:
        self._palace = palace = team.palace
        self.nodes = _nodes(spec, team, roles, source.place("items", "at"))
        self._sorts = self._deal_sorts(spec, source)
        self.texts = [_own_text(palace, node) for node in self.nodes.tolist()]
        for sort in spec.places:
            for place in np.searchsorted(self.nodes, self._sorts[sort.name]).tolist():
                self.texts[place] = f"{sort.name}: {sort.text}" if sort.text else sort.name

    def select(self, names: tuple[str, ...], place: str) -> Ints:
        """By sorts of place, tags, zones or ids."""
        chosen = [self._sorts[name] if name in self._sorts else self._named(name, place) for name in names]
        return np.unique(np.concatenate(chosen))

    def node(self, name: str, place: str) -> int:
        node = self._palace.node(name, place)
        if node not in self.nodes:
            raise _holds_nothing(name, place)
        return node

    def _named(self, names: str | tuple[str, ...], place: str) -> Ints:
        """A room stands for its closets too."""
        palace = self._palace
        known = {*palace.index, *palace.tags, *palace.zones} if palace.nodes else None
        if known and isinstance(names, str) and names not in known:
            raise unknown("place", names, [*self._sorts, *palace.tags, *palace.ids[:10_000]], place)
        named = palace.select(names, place)
        rooms = [_room_of(palace, node) for node in self.nodes.tolist()]
        nodes: Ints = self.nodes[np.isin(self.nodes, named) | np.isin(rooms, named)]
        if not len(nodes):
            raise _holds_nothing(names if isinstance(names, str) else names[0], place)
        return nodes

    def _deal_sorts(self, spec: ItemsSpec, source: Source) -> dict[str, Ints]:
        """The lot is the floor's own, so that every run has the same rooms."""
        self._sorts = {}
        sorts = {
            sort.name: self._named(sort.at, source.place("items", "places", number, "at"))
            for number, sort in enumerate(spec.places)
            if sort.at
        }
        left = np.setdiff1d(self.nodes, np.concatenate([self.nodes[:0], *sorts.values()]))
        left = np.random.default_rng(0).permutation(left)
        dealt = [sort.name for sort in spec.places if not sort.at]
        return sorts | {name: np.sort(left[turn :: len(dealt)]) for turn, name in enumerate(dealt)}


def _nodes(spec: ItemsSpec, team: Team, roles: list[int], place: str) -> Ints:
    """Whoever takes a fetch must be able to see it through, wherever the item lies."""
    palace = team.palace
    is_shared = np.all([team.home(role) for role in roles], axis=0)
    if spec.at is not None:
        nodes: Ints = np.unique(palace.select(spec.at, place))
        problem = "not all who may fetch can come and go at '{}'. Use other places, or give fetches a `role`."
        feasibility.refuse_any(team, nodes[~is_shared[nodes]], place, problem)
        return nodes
    nodes = feasibility.anywhere(team, roles)
    nodes = nodes[is_shared[nodes]]
    if not len(nodes):
        raise InputError(f"{place}: no place is open to all who may fetch. Give the fetches a `role`.")
    is_closet = [_room_of(palace, node) != NONE for node in nodes.tolist()]
    return np.asarray(nodes[is_closet] if any(is_closet) else nodes)


def _room_of(palace: Palace, node: int) -> int:
    """Of a closet; else NONE."""
    floor = palace.floor
    is_closet = bool(palace.nodes) and palace.nodes[node].kind == "closet"
    return (
        int(floor.head[floor.first[node]])
        if is_closet and floor.first[node + 1] > floor.first[node]
        else NONE
    )


def _own_text(palace: Palace, node: int) -> str:
    """Its text, or its room's, or else what it is called."""
    if not palace.nodes:
        return ""
    parts = [palace.nodes[each] for each in (node, _room_of(palace, node)) if each != NONE]
    texts = [part.text for part in parts if part.text]
    return texts[0] if texts else " ".join([parts[0].id.replace("_", " "), *parts[0].tags])


def _holds_nothing(name: str, place: str) -> InputError:
    return InputError(
        f"{place}: no item can lie at '{name}'. Items lie in the places of `items.at`, which by default are "
        "the closets, if the floor has any. Add it there, or name another."
    )
