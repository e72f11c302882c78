"""Whether one text is an edit of another, also where one of them has been erased."""

import hashlib
import math
import re

import numpy as np

from palace_gym.memory.notes import Note, digest
from palace_gym.memory.text.words import words

LEAST_FOR_AN_EDIT = 0.5

_RUN = 4  # letters
_SKETCH_BYTES = 16
_TRACE = re.compile(r"erased ([0-9a-f]{16})(?: ([0-9a-f]{32}))?")
_FIGURE = re.compile(r"-?\d+(?:[.,:]\d+)*|\b[A-Z]{1,2}(?:\+\+|[-+#])(?!\w)")


def tombstone(note: Note, with_sketch: bool) -> Note:
    """What stays of an erased memory, by which a build knows it again. Only a sketch can tell an edit."""
    trace = f"erased {fingerprint(note.text)}"
    if with_sketch and (sketch := sketch_of(note.text)):
        trace += f" {sketch:032x}"
    return Note(trace, note.id, source=note.source, scope=note.scope, user=note.user)


def is_erased(text: str) -> bool:
    return bool(_TRACE.fullmatch(text))


def fingerprint(text: str) -> str:
    trace = _TRACE.fullmatch(text)
    return trace[1] if trace else digest(*text.split(), size=8)


def sketch_of(text: str) -> int:
    """A SimHash (Charikar 2002): each bit is the majority over the hashes of the text's runs of letters."""
    if trace := _TRACE.fullmatch(text):
        return int(trace[2] or "0", 16)
    hashes = b"".join(hashlib.blake2b(run.encode(), digest_size=_SKETCH_BYTES).digest() for run in runs(text))
    bits = np.unpackbits(np.frombuffer(hashes, np.uint8)).reshape(-1, 8 * _SKETCH_BYTES)
    return int.from_bytes(np.packbits(2 * bits.sum(axis=0) > len(bits)).tobytes())


def runs(text: str) -> set[str]:
    plain = f" {' '.join(words(text)) or text} ".ljust(_RUN)
    return {plain[at : at + _RUN] for at in range(len(plain) - _RUN + 1)}


def likeness(old: str, new: str) -> float:
    """The cosine of the two sets of runs; an estimate of it if `old` is erased."""
    if is_erased(old):
        return 1.0 if fingerprint(old) == fingerprint(new) else of_sketches(sketch_of(old), sketch_of(new))
    return of_runs(runs(old), runs(new))


def of_runs(first: set[str], second: set[str]) -> float:
    return len(first & second) / math.sqrt(len(first) * len(second))


def of_sketches(first: int, second: int) -> float:
    if not first:
        return 0.0
    return round(math.cos(math.pi * (first ^ second).bit_count() / (8 * _SKETCH_BYTES)), 6)


def says_the_same(old: Note, new: Note) -> bool:
    """Whether what was thought of a memory still holds after an edit. A changed figure is a new claim."""
    if old.agent != new.agent or (old.agent and old.text != new.text) or old.value != new.value:
        return False
    return set(_FIGURE.findall(old.text)) <= set(_FIGURE.findall(new.text))
