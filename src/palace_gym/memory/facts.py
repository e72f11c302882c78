"""Facts that agree or disagree, and what distinct witnesses add to a memory's signals."""

from collections import defaultdict
from collections.abc import Iterator

from palace_gym.compiled import Ints
from palace_gym.memory.audience import Audience
from palace_gym.memory.notes import Note
from palace_gym.memory.reliability import OWNERS_CONFIRMATIONS, Signals, of_node
from palace_gym.memory.storage.graph import Graph
from palace_gym.memory.text.dates import SECONDS_A_DAY
from palace_gym.memory.text.words import exact_key
from palace_gym.palace.reliability import FALSE_FROM

_MOST_HEARD = 100  # of the latest statements on one matter


class Facts:
    """Of the drawers that one audience may see."""

    def __init__(self, graph: Graph, drawers: Ints) -> None:
        self._notes = {drawer: graph.notes[drawer] for drawer in drawers.tolist()}
        self._value = {drawer: value_key(note) for drawer, note in self._notes.items() if note.subject}
        self._by_claim: dict[str, list[int]] = defaultdict(list)
        self._by_users_claim: dict[tuple[str, str], list[int]] = defaultdict(list)
        by_text: dict[str, list[int]] = defaultdict(list)
        by_agents = {_wording(note) for note in self._notes.values() if note.agent and not note.subject}
        for drawer, note in self._notes.items():
            if note.subject:
                self._by_claim[claim(note)].append(drawer)
                self._by_users_claim[claim(note), note.user].append(drawer)
            elif by_agents and _wording(note) in by_agents:
                by_text[_wording(note)].append(drawer)
        self._on_its_matter: dict[int, list[int]] = {}
        for group in (*self._by_claim.values(), *by_text.values()):
            if len({_witness(self._notes[drawer]) for drawer in group}) > 1:
                self._on_its_matter |= dict.fromkeys(group, sorted(group)[-_MOST_HEARD:])

    def rivals(self, note: Note) -> Iterator[int]:
        """The facts that give this one's subject and relation another value."""
        if not note.subject:
            return
        matter = claim(note)
        drawers = self._by_claim.get(matter, [])
        if note.user:
            drawers = [
                each for user in ("", note.user) for each in self._by_users_claim.get((matter, user), [])
            ]
        value = value_key(note)
        for drawer in drawers:
            if self._value[drawer] != value and _can_meet(self._notes[drawer], note):
                yield drawer

    def contradictions(self) -> list[list[str]]:
        """The ids of each group of facts that disagree."""
        groups = []
        for drawers in self._by_claim.values():
            if len({self._value[drawer] for drawer in drawers}) > 1:
                facts = [self._notes[drawer] for drawer in drawers]
                groups.append([fact.id for fact in facts if next(self.rivals(fact), None) is not None])
        return [group for group in groups if group]

    def testimony(self, graph: Graph, drawer: int) -> Signals | None:
        """Each other witness who agrees confirms it. Dissent is doubt; what outnumbers it refutes."""
        if drawer not in self._on_its_matter:
            return None
        note = self._notes[drawer]
        value = self._value.get(drawer)
        voices: dict[str | None, dict[tuple[str, str], int]] = defaultdict(dict)
        others = self._on_its_matter[drawer]
        for other, refutations in zip(others, graph.nodes["refutations"][others].tolist(), strict=True):
            if refutations and of_node(graph, other).falsity >= FALSE_FROM:
                continue
            said = self._notes[other]
            is_outdated = self._value.get(other) != value and _is_a_day_older(said, note)
            if _can_meet(said, note) and not is_outdated:
                voices[self._value.get(other)][_witness(said)] = _weight(said)
        agreeing = voices.pop(value, {}) | {_witness(note): _weight(note)}
        support = sum(agreeing.values())
        dissent = max(
            (sum(weight for who, weight in side.items() if who not in agreeing) for side in voices.values()),
            default=0,
        )
        return Signals(support - _weight(note), min(dissent, support), max(dissent - support, 0))


def claim(note: Note) -> str:
    return f"{exact_key(note.subject) or note.subject}/{exact_key(note.relation)}" if note.subject else ""


def value_key(note: Note) -> str:
    """Punctuation counts in a number, and where there is nothing else: 1.5 is not 15."""
    spelled = "".join(note.value.casefold().replace("\u2212", "-").split())
    return spelled if any(map(str.isdigit, spelled)) else exact_key(note.value) or spelled


def _wording(note: Note) -> str:
    return " ".join(note.text.casefold().split()).rstrip(".")


def _witness(note: Note) -> tuple[str, str]:
    """An agent is one witness, whichever authors it names."""
    return (note.agent, "") if note.agent else ("", note.author)


def _weight(note: Note) -> int:
    return 1 if note.agent else OWNERS_CONFIRMATIONS


def _is_a_day_older(first: Note, second: Note) -> bool:
    return bool(first.time and second.time and (second.time - first.time).total_seconds() >= SECONDS_A_DAY)


def _can_meet(first: Note, second: Note) -> bool:
    """Facts kept for two different users or scopes do not bear on each other."""
    return Audience.of(first).may_see(second)
