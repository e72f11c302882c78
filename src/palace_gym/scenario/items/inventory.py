"""A scenario's items and the requests for them, as the arrays that a fleet memory works on."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from palace_gym.compiled import Floats, Ints, frozen
from palace_gym.errors import InputError
from palace_gym.faults.catalogue import Fault
from palace_gym.files.access import Access
from palace_gym.files.limits import refuse_over
from palace_gym.files.yaml_file import Source
from palace_gym.memory import Memory, Note
from palace_gym.memory.notes import digest
from palace_gym.record.codes import NONE
from palace_gym.scenario.inquiries.library import Library
from palace_gym.scenario.items import meaning
from palace_gym.scenario.items.places import ItemPlaces
from palace_gym.scenario.items.stored import sightings_in, usual_places_in
from palace_gym.scenario.references import path_of
from palace_gym.scenario.spec.items import MAX_ITEMS, ItemsSpec, ResolvedItems
from palace_gym.scenario.spec.jobs import StreamSpec
from palace_gym.scenario.spec.memory import TrustSpec
from palace_gym.scenario.spec.scenario import ScenarioSpec
from palace_gym.scenario.team import Team
from palace_gym.world.agenda import Agenda
from palace_gym.world.fleet_memory.items import ItemRules

MAX_AGENTS_WITH_MEMORY = 5_000  # each has its own trust in each other
MAX_MEMORY_BYTES = 2**31

_HABIT = 8  # how many times more a place draws a search, if a store says that the kind is usually there
_FALSIFYING = ("FALSE-WITNESS", "COMMS-POISON", "ID-SPOOF")
# Without items, a fleet memory holds only blocked ways.
_NO_ITEMS = ItemsSpec.model_construct(kinds=())


class Inventory:
    """It never changes. Kinds are numbered as `kinds` lists them, and requests as `agenda.wordings` does."""

    def __init__(
        self,
        spec: ScenarioSpec,
        team: Team,
        roles: list[int],
        entries: Sequence[StreamSpec],
        first_listed: int,
        library: Library | None,
        source: Source,
        folder: Path,
    ) -> None:
        """`roles` may take a fetch, and listed jobs are numbered from `first_listed`."""
        self.spec = spec.memory
        self._items = spec.items or _NO_ITEMS
        self.belief = self.spec.belief or "witnesses"
        self.by_meaning = self.spec.search != "sweep"
        self.trust = self.spec.trust or TrustSpec()
        self._check_size(team, source)
        self.items: list[str] = []  # their names
        self.kinds: dict[str, range] = {}  # the items of each
        for kind, count in zip(self._items.kinds, self._counts(), strict=True):
            self.kinds[kind.name] = range(len(self.items), len(self.items) + count)
            self.items += [f"{kind.name} {n + 1}" for n in range(count)] if count > 1 else [kind.name]
        if twice := [name for name, uses in Counter(map(str.casefold, self.items)).items() if uses > 1]:
            raise InputError(
                f"{source.place('items')}: two items would be called '{twice[0]}'. Rename a kind."
            )
        self.path: Path | None = None  # of the store
        self.access: Access | None = None  # likewise
        self.model: Path | None = None
        if self.spec.model:
            self.model = path_of(self.spec.model, source, folder, "memory", "model").absolute()
        self.embedder: str = self.spec.embedder or "lexical"
        notes = self._open_store(library, source, folder)
        places = ItemPlaces(self._items, team, roles or team.present, source)
        self.place_texts = dict(zip(places.nodes.tolist(), places.texts, strict=True))
        requests = self._ask(entries, first_listed, source)
        texts = sorted(set(places.texts))
        self._resolved = resolved = self._resolve(requests, texts, notes, source)
        numbers = {name: number for number, name in enumerate(self.kinds)}
        self.kind_asked = [numbers[resolved.matches[words]] for words in self.agenda.wordings]
        index = team.palace.index
        # A store may know of other floors too.
        stored = [index.get(resolved.sightings.get(name, ""), NONE) for name in self.items]
        self.sightings = [(item, node) for item, node in enumerate(stored) if node in self.place_texts]
        self.rules = self._item_rules(places, self._appeal(places, texts, index), len(team.palace), source)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Inventory":
        return self

    def check_write_back(self, faults: Sequence[Fault], source: Source) -> None:
        if not self.spec.write_back:
            return
        place = source.place("memory", "write_back")
        if not self.path:
            raise InputError(
                f"{place}: there is no file to write back to. Name one in `memory.store`, or leave this out."
            )
        if self.belief in ("private", "none"):
            raise InputError(
                f"{place}: under `belief: {self.belief}` nobody reports anything. Leave out one of the two."
            )
        for fault in faults:
            if fault.name in _FALSIFYING and fault.intensity:
                raise InputError(
                    f"{place}: INJ-{fault.name}-001 would leave false reports in your store. "
                    "Leave out one of the two."
                )

    def write_into(self, data: dict[str, Any]) -> None:
        """Put into a scenario's keys what the model and the store gave."""
        data["memory"]["embedder"] = self.embedder
        if self.kinds:
            data["items"]["resolved"] = self._resolved.to_dict()

    def to_record(self) -> dict[str, Any]:
        """What the numbers in a record's tables stand for."""
        kinds = [kind for kind, items in self.kinds.items() for _ in items]
        return {"items": self.items, "kinds": kinds, "requests": self.agenda.wordings}

    def _check_size(self, team: Team, source: Source) -> None:
        place = source.place("items" if self._items.kinds else "memory")
        nodes = len(team.palace)
        items = sum(self._counts())
        refuse_over(items, MAX_ITEMS, "items", place)
        refuse_over(team.count, MAX_AGENTS_WITH_MEMORY, "agents with a fleet memory", place)
        if 16 * team.count * (nodes + items) + 8 * len(self._items.kinds) * nodes > MAX_MEMORY_BYTES:
            raise InputError(
                f"{place}: what {team.count:,} agents remember of {items:,} items and {nodes:,} nodes is "
                f"over the limit of {MAX_MEMORY_BYTES // 2**30} GiB. Use fewer."
            )

    def _counts(self) -> list[int]:
        return [kind.count or max(self._items.count, len(kind.start or ())) for kind in self._items.kinds]

    def _open_store(self, library: Library | None, source: Source, folder: Path) -> list[Note] | None:
        """The notes that the run may see; None without a store. The store's embedder holds."""
        if library:
            self.path = library.path
            self.access = library.access
            self.embedder = library.memory.embedder.name
            return library.notes if library.path else None
        if self.spec.store is None:
            return None
        if not isinstance(self.spec.store, str):
            raise InputError(f"{source.place('memory', 'store')}: this is no file's name. Name a store.")
        self.path = path_of(self.spec.store, source, folder, "memory", "store").absolute()
        if self.spec.write_back and not self.path.exists():
            if not self.path.parent.is_dir():
                raise InputError(f"{self.path.parent}: there is no such folder for the store. Make it.")
            return []
        with Memory.open(self.path, model=self.model) as stored:
            self.access = Access.of(self.path)
            if self.spec.embedder not in (None, stored.embedder.name):
                source.notices.append(
                    f"memory.embedder has no effect: the store uses {stored.embedder.name}."
                )
            self.embedder = stored.embedder.name
            return stored.excerpt(**self.spec.audience).notes()

    def _ask(self, entries: Sequence[StreamSpec], listed: int, source: Source) -> dict[str, str]:
        """Fill the agenda. Returns each request, with where it was first written."""
        self.agenda = agenda = Agenda([], {}, {})
        requests: dict[str, str] = {}
        numbers: dict[str, int] = {}  # of the listed jobs' wordings
        stream = 0
        for number, entry in enumerate(entries):
            if entry.list is None and entry.kind == "fetch":
                asked = entry.asks or list(self.kinds)
                agenda.of_streams[stream] = range(len(agenda.wordings), len(agenda.wordings) + len(asked))
                agenda.wordings.extend(asked)
                requests = dict.fromkeys(asked, source.place("jobs", number, "asks")) | requests
            for row, job in enumerate(entry.list or ()):
                if job.asks and job.asks not in numbers:
                    numbers[job.asks] = len(agenda.wordings)
                    agenda.wordings.append(job.asks)
                    requests.setdefault(job.asks, source.place("jobs", number, "list", row))
                if job.asks:
                    agenda.of_listed[listed + row] = numbers[job.asks]
            stream += entry.list is None
            listed += len(entry.list or ())
        return requests

    def _resolve(
        self, requests: dict[str, str], texts: list[str], notes: list[Note] | None, source: Source
    ) -> ResolvedItems:
        """What a record has written out holds for as long as its words are the same."""
        kinds = self._items.kinds
        known = self._items.resolved
        words = [self.embedder, str(self.by_meaning), *(kind.description for kind in kinds), "", *texts]
        mark = digest(*words, "", *sorted(requests))
        stored = known.model_dump(include={"sightings", "usual_places"}) if known else {}
        if notes is not None:
            stored = {
                "sightings": sightings_in(notes, self.items),
                "usual_places": usual_places_in(notes, self.kinds),
            }
        if known and known.digest == mark:
            shape = [len(texts)] * len(kinds) if self.by_meaning else []
            is_whole = all(known.matches.get(each) in self.kinds for each in requests)
            if not is_whole or [len(row) for row in known.similarities] != shape:
                raise InputError(f"{source.place('items', 'resolved')}: this was altered. Remove it.")
            return known.model_copy(update=stored)
        has_meaning = self.by_meaning and bool(kinds)
        similar = (
            meaning.similarities(kinds, texts, self.embedder, self.model).tolist() if has_meaning else []
        )
        matches = meaning.match(requests, kinds, self.embedder, self.model)
        return ResolvedItems(digest=mark, matches=matches, similarities=similar, **stored)

    def _appeal(self, places: ItemPlaces, texts: list[str], index: dict[str, int]) -> Floats:
        appeal = np.ones((len(self.kinds), len(places.nodes)))
        if self._resolved.similarities:
            column = {text: number for number, text in enumerate(texts)}
            similar = np.array(self._resolved.similarities)[:, [column[text] for text in places.texts]]
            appeal[:] = meaning.appeal_of(similar)
        for number, kind in enumerate(self.kinds if self.belief != "none" else ()):
            usual = [index.get(name, NONE) for name in self._resolved.usual_places.get(kind, ())]
            appeal[number, np.isin(places.nodes, usual)] *= _HABIT
        return appeal

    def _item_rules(self, places: ItemPlaces, appeal: Floats, nodes: int, source: Source) -> ItemRules:
        items = self._items
        counts = self._counts()
        first_item = np.cumsum([0, *counts])
        starts = np.full(first_item[-1], NONE)
        usual: list[Ints] = []
        for number, kind in enumerate(items.kinds):
            place = source.place("items", "kinds", number)
            usual.append(places.select(kind.usually, place) if kind.usually else places.nodes[:0])
            first = [places.node(name, place) for name in kind.start or ()]
            if len(first) > counts[number]:
                raise InputError(f"{place}: `start` names more places than there are items. Raise `count`.")
            starts[first_item[number] : first_item[number] + len(first)] = first
        place_at = np.full(nodes, NONE)
        place_at[places.nodes] = np.arange(len(places.nodes))
        return frozen(
            ItemRules,
            np.repeat(np.arange(len(counts)), counts),
            first_item,
            starts,
            places.nodes.astype(np.int64),
            place_at,
            np.cumsum([0, *map(len, usual)]),
            np.concatenate([places.nodes[:0], *usual]).astype(np.int64),
            appeal,
            float(items.usual),
            float(items.moves),
            items.in_use,
            items.sight,
        )
