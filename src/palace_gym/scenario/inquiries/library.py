"""A scenario's memory: its drawers on the floor, and the questions that are put to it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from palace_gym.compiled import Floats, Ints, read_only
from palace_gym.errors import InputError
from palace_gym.files.access import Access
from palace_gym.files.limits import refuse_over
from palace_gym.files.yaml_file import Source
from palace_gym.memory import EvidenceFinder, Memory, Question, read_questions
from palace_gym.memory.arithmetic import unit_rows
from palace_gym.memory.notes import check_text
from palace_gym.memory.storage.packing import pack_embedded, unpack_embedded
from palace_gym.memory.text.embedders import PrecomputedEmbedder
from palace_gym.palace.nearest import nearest_sources
from palace_gym.palace.parts import Drawing
from palace_gym.scenario import feasibility
from palace_gym.scenario.inquiries.corpus import generate_corpus
from palace_gym.scenario.inquiries.store_floor import floor_name, floor_of
from palace_gym.scenario.references import path_of
from palace_gym.scenario.spec.jobs import StreamSpec
from palace_gym.scenario.spec.memory import ALL
from palace_gym.scenario.spec.scenario import ScenarioSpec
from palace_gym.scenario.team import Team
from palace_gym.world.agenda import Agenda

MAX_NODES_WITH_MEMORY = 200_000  # each gets a vector

# In a run every lesson was checked by reading the drawer, so learned links count for more than elsewhere.
# And a fleet asks so many other questions before a topic recurs that a higher rate would wear it away.
# An agent's second try at a question multiplies `shared`, to follow names further than the name hop does.
_IN_RUNS = {"shared": 40.0, "learned": 40.0, "learning_rate": 0.03}
_PRIVATE = " A run sees private notes only for the `memory.user` and `memory.scope` that it names."


class Library:
    """It never changes: each run works on a copy of `memory`, which holds only what the run may see.

    Drawers are numbered as `notes` lists them.
    """

    closets: Ints  # [drawer]: the floor node that it is read from
    questions: list[Question]  # their evidence is drawer ids
    agenda: Agenda

    def __init__(self, spec: ScenarioSpec, source: Source, folder: Path) -> None:
        self.spec = spec.memory
        self._source = source
        self._folder = folder
        self.path: Path | None = None  # of the store
        self.access: Access | None = None  # likewise
        self._own_questions: list[Question] = []
        whole = self._open(spec)
        if self.spec.embedder not in (None, whole.embedder.name):
            source.notices.append(f"memory.embedder has no effect: the store uses {whole.embedder.name}.")
        memory = whole.excerpt(**self.spec.audience)
        self._whole = whole if self.spec.write_back else None
        self._hint = _PRIVATE if len(memory) < len(whole) else ""
        switches = {key: getattr(self.spec, key) for key in ("learning", "reliability", "phase")}
        try:
            memory.configure(**switches, **(_IN_RUNS | self.spec.settings))
        except InputError as error:
            raise InputError(f"{source.place('memory', 'settings')}: {error}") from None
        self.memory = memory
        self.notes = memory.notes()
        self.layout = memory.layout()
        if not self.notes:
            raise InputError(
                f"{self.path or source.place('memory')}: the store is empty. Add some notes.{self._hint}"
            )
        if self.spec.write_back and not self.path:
            raise InputError(
                f"{source.place('memory', 'write_back')}: there is no file to write back to. "
                "Name one in `memory.store`, or leave this out."
            )

    def __deepcopy__(self, memo: dict[int, Any]) -> "Library":
        return self

    def fresh_memory(self) -> Memory:
        self.memory.recall("")  # builds the index, once, for all copies to share
        return self.memory.copy()

    def write_back(self, memory: Memory) -> list[str]:
        """If the store cannot take a run's memory, a new file beside it does. Returns any warning."""
        if not (self._whole and self.path):
            return []
        whole = self._whole.copy()
        whole.take_in(self.memory, memory)
        try:
            whole.save(self.path)
        except InputError:
            names = (self.path.with_stem(f"{self.path.stem}-learned-{number}") for number in count(1))
            whole.save(other := next(name for name in names if not name.exists()))
            return [f"{self.path} has changed or cannot be written to, so this run's memory is in {other}."]
        return []

    def drawing(self) -> Drawing:
        """A floor made for the store."""
        return floor_of(self.layout)

    def shelve(self, team: Team, roles: list[int]) -> None:
        """A closet goes to the floor node of its name. The rest are dealt, in order, over those of `at`."""
        palace = team.palace
        place = self._source.place("memory", "at")
        refuse_over(len(palace), MAX_NODES_WITH_MEMORY, "nodes on a floor with inquiries", place)
        # Whoever takes an inquiry must be able to see it through, wherever the answer lies.
        is_shared = np.all([team.home(role) for role in roles], axis=0)
        if self.spec.at is not None:
            places = palace.select(self.spec.at, place)
        else:
            places = feasibility.anywhere(team, roles)
            places = places[is_shared[places]]
            is_closet = [bool(palace.nodes) and palace.nodes[node].kind == "closet" for node in places]
            places = places[is_closet] if any(is_closet) else places
        if not len(places):
            raise InputError(f"{place}: no place is open to all who may read. Give the inquiries a `role`.")
        names = list(dict.fromkeys(location.closet for location in self.layout))
        named = palace.index if self.spec.at is None else {}
        nodes = {
            name: named.get(floor_name(name), places[number * len(places) // len(names)])
            for number, name in enumerate(names)
        }
        self.closets = read_only(np.array([nodes[location.closet] for location in self.layout], np.int32))
        problem = (
            "not all who may read can come and go at '{}'. Use other places, or give inquiries a `role`."
        )
        feasibility.refuse_any(team, self.closets[~is_shared[self.closets]], place, problem)
        self._floor = palace.floor

    def ask(self, entries: Sequence[StreamSpec], first_listed: int) -> None:
        """Gather each entry's questions. Listed jobs are numbered from `first_listed`."""
        self.questions = []
        self.pools = dict[int, range]()
        self.agenda = Agenda([], {}, {})
        finder = EvidenceFinder(self.notes)
        stream = 0
        listed = first_listed
        for number, entry in enumerate(entries):
            if entry.has_inquiries:
                first = len(self.questions)
                self.questions += self._questions_of(entry, number, finder)
                pool = self.pools[number] = range(first, len(self.questions))
                if entry.list is None:
                    self.agenda.of_streams[stream] = pool
                named = {self.questions[question].id: question for question in pool}
                rows = [(row, job) for row, job in enumerate(entry.list or ()) if job.kind == "inquiry"]
                for turn, (row, job) in enumerate(rows):
                    self.agenda.of_listed[listed + row] = named.get(job.job or "", pool[turn % len(pool)])
            stream += entry.list is None
            listed += len(entry.list or ())
        self.agenda.wordings.extend(question.text for question in self.questions)

    @cached_property
    def meanings(self) -> Floats:
        """A closet means what its drawers do, a room what its closets do, and the rest as the nearest."""
        graph = self._floor.graph(0)
        vectors = self.memory.embeddings(note.id for note in self.notes)
        held = np.zeros((graph.shape[0], vectors.shape[1]), np.float32)
        np.add.at(held, self.closets, vectors)
        held = unit_rows(held)
        meanings = np.where(held.any(axis=1, keepdims=True), held, unit_rows(graph @ held))
        if len(known := np.flatnonzero(meanings.any(axis=1))):
            nearest = nearest_sources(graph + graph.T, known)[0]
            meanings = meanings[np.where(nearest >= 0, nearest, known[0])]
        return read_only(meanings)

    def write_into(self, data: dict[str, Any]) -> None:
        """Put the store and the questions into a scenario's keys, in place of what named them."""
        data["memory"]["store"] = self._packed
        data["memory"] |= self.spec.model_dump(include={"user", "scope"}, exclude_none=True)
        if self._model:
            data["memory"]["model"] = str(self._model)
        for number, pool in self.pools.items():
            data["jobs"][number]["questions"] = [
                {"id": question.id, "text": question.text, "evidence": list(question.evidence)}
                for question in self.questions[pool.start : pool.stop]
            ]

    @cached_property
    def _packed(self) -> dict[str, Any]:
        packed = self.memory.to_dict()
        if self.memory.embedder.reads_sentences:
            # A model's last bits depend on the processor, so whoever repeats the run gets these vectors.
            texts = list(dict.fromkeys(question.text for question in self.questions))
            packed["embedded"] = pack_embedded(texts, self.memory.embedder)
        return packed

    def _open(self, spec: ScenarioSpec) -> Memory:
        source = self._source
        own = spec.memory
        model = path_of(own.model, source, self._folder, "memory", "model").absolute() if own.model else None
        self._model = model
        if spec.palace.memory and (own.store is not None or own.generate):
            raise InputError(
                f"{source.place('memory')}: `palace.memory` already names the store. "
                "Remove `store` and `generate` here."
            )
        if own.generate:
            notes, self._own_questions = generate_corpus(own.generate)
            return Memory(notes, embedder=own.embedder or "lexical", model=model)
        if isinstance(own.store, dict):
            if own.store.get("format") == 1:  # the run of such a record acted for everyone
                self.spec = own.model_copy(update={"user": own.user or ALL, "scope": own.scope or ALL})
            place = source.place("memory", "store")
            memory = Memory.from_dict(own.store, model=model, place=place)
            if "embedded" in own.store:
                memory.embedder = PrecomputedEmbedder(
                    memory.embedder, unpack_embedded(own.store["embedded"], place)
                )
            return memory
        name = spec.palace.memory or own.store
        if not name:
            raise InputError(
                f"{source.place('jobs')}: inquiries need a memory. "
                "Add `memory: {store: FILE}`, or `memory: {generate: {}}` for a made-up one."
            )
        key = ("palace", "memory") if spec.palace.memory else ("memory", "store")
        self.path = path_of(name, source, self._folder, *key).absolute()
        with Memory.open(self.path, model=model) as stored:
            self.access = Access.of(self.path)
            return stored.copy()

    def _questions_of(self, entry: StreamSpec, number: int, finder: EvidenceFinder) -> list[Question]:
        place = self._source.place("jobs", number, "questions")
        if entry.questions is None:
            if not self._own_questions:
                raise InputError(f"{place}: inquiries need questions. Add `questions: FILE`.")
            return self._own_questions
        if isinstance(entry.questions, str):
            path = path_of(entry.questions, self._source, self._folder, "jobs", number, "questions")
            place = str(path)
            questions = read_questions(path, self._source.notices.append)
        else:
            questions = [
                Question(given.id or str(i), given.text, given.evidence)
                for i, given in enumerate(entry.questions, 1)
            ]
        return [_with_drawers(question, finder, place, self._hint) for question in questions]


def _with_drawers(question: Question, finder: EvidenceFinder, place: str, hint: str) -> Question:
    if not question.evidence:
        raise InputError(
            f"{place}: question '{question.id}' has no evidence, so nobody could answer it. "
            "Give it `evidence`: a drawer's id, a note's path or a quoted passage."
        )
    try:
        check_text(question.text, f"question '{question.id}'")
        drawers = [drawer for group in finder.drawers(question) for drawer in group]
    except InputError as error:
        raise InputError(f"{place}: {error}{hint}") from None
    return Question(question.id, question.text, tuple(dict.fromkeys(drawers)))
