"""The words of questions that were tied to their answers. Like a note, each belongs to whoever gave it."""

from collections.abc import Sequence

from palace_gym.memory.audience import Audience
from palace_gym.memory.notes import WORD_PREFIX, Note, digest
from palace_gym.memory.storage.graph import Graph


def word_note(term: str, asker: Audience) -> Note:
    scope = asker.scope or ""
    user = asker.user or ""
    suffix = f"/{digest(scope, user)}" if scope or user else ""
    return Note(term, WORD_PREFIX + term + suffix, scope=scope, user=user)


def known_words(graph: Graph, terms: Sequence[str], asker: Audience) -> list[int]:
    """The nodes of these terms that the asker may see."""
    shared = [graph.number[WORD_PREFIX + term] for term in terms if WORD_PREFIX + term in graph.number]
    private = [word for word in graph.private_words if graph.notes[word].text in terms]
    return shared + [word for word in sorted(private) if asker.may_see(graph.notes[word])]


def hidden_words(graph: Graph, audience: Audience) -> list[int]:
    return [word for word in graph.private_words if not audience.may_see(graph.notes[word])]
