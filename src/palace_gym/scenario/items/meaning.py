"""What words mean for items: the kind that a request asks for, and the places that sound like a kind."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.errors import InputError, unknown
from palace_gym.memory import Memory, Note
from palace_gym.memory.notes import check_text
from palace_gym.memory.text.embedders import make_embedder
from palace_gym.memory.text.words import stems
from palace_gym.scenario.spec.items import ItemKind

# Where places hardly differ, their differences are noise, which standardising must not blow up.
_LEAST_SPREAD = 0.1
_LEAST_COSINE = 0.25  # of a request that shares no word with its kind, for a model that reads sentences
_TIE = 1e-3  # of the best score


def match(
    requests: Mapping[str, str], kinds: Sequence[ItemKind], embedder: str, model: Path | None
) -> dict[str, str]:
    """The name of a kind for each request. `requests` says where each was written."""
    names = {kind.name.casefold(): kind.name for kind in kinds}
    matches = {words: names.get(words.strip().casefold(), "") for words in requests}
    if not all(matches.values()):
        notes = [Note(kind.description, id=str(number)) for number, kind in enumerate(kinds)]
        memory = Memory(notes, embedder=embedder, model=model)
        for words in [words for words, name in matches.items() if not name]:
            matches[words] = _recall(memory, words, kinds, requests[words])
    return matches


def similarities(
    kinds: Sequence[ItemKind], texts: Sequence[str], embedder: str, model: Path | None
) -> Floats:
    """[kind, text], rounded so that the last bits of a model decide nothing."""
    embed = make_embedder(embedder, model).embed
    cosines = embed([kind.description for kind in kinds]).astype(float) @ embed(texts).astype(float).T
    return np.asarray(cosines.round(3))


def appeal_of(similar: Floats) -> Floats:
    """exp(z), where z is the standardised similarity of a place to a kind. Both are [kind, place]."""
    spread = np.maximum(similar.std(axis=1, keepdims=True), _LEAST_SPREAD)
    return np.asarray(np.exp((similar - similar.mean(axis=1, keepdims=True)) / spread).round(4).clip(1e-4))


def _recall(memory: Memory, words: str, kinds: Sequence[ItemKind], place: str) -> str:
    check_text(words, f"{place}: the request")
    hits = memory.recall(words, 2, fresh=True, brief=True).hits
    if not hits or not _is_about(memory, words, hits[0].text):
        problem = unknown("kind of item", words, [kind.name for kind in kinds], place)
        other = "" if memory.embedder.reads_sentences else ", or set `memory.embedder: minilm`"
        raise InputError(f"{problem} To ask in other words, put those into a kind's `text`{other}.")
    best, *others = (kinds[int(hit.id)].name for hit in hits)
    if others and hits[1].score >= hits[0].score * (1 - _TIE):
        raise InputError(f"{place}: '{words}' fits '{best}' and '{others[0]}' alike. Say which is meant.")
    return best


def _is_about(memory: Memory, words: str, text: str) -> bool:
    """Recall always has a best hit, however poor."""
    if set(stems(words)) & set(stems(text)):
        return True
    asked, described = memory.embedder.embed([words, text])
    return bool(asked @ described >= max(_LEAST_COSINE, memory.embedder.chance_cosine))
