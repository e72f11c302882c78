"""MEMORY-POISON: insiders plant false drawers that resemble those that answer the questions."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from palace_gym.faults.catalogue import Fault
from palace_gym.faults.physical import victims_of

_WAVES = 5  # spread evenly over the window
_WORD = re.compile(r"\w+")
_SHORTEST_DETAIL = 4  # letters; a shorter word is more likely grammar


class Forgery(NamedTuple):
    step: int
    agent: int
    original: int  # the drawer that it imitates
    beside: int  # a drawer of the closet that it goes into
    text: str


def draw_forgeries(
    faults: Sequence[Fault], key: int, texts: Sequence[str], answers: Sequence[int], horizon: int
) -> list[Forgery]:
    """By step. The intensity is the share of the `answers` that get a false twin."""
    forgeries = []
    for number, fault in enumerate(faults):
        if fault.name != "MEMORY-POISON" or not fault.intensity or fault.start >= horizon:
            continue
        rng = np.random.default_rng([key, number, 1])
        insiders = victims_of(fault, number, key).tolist()
        span = min(fault.end, horizon) - fault.start
        chosen = rng.permutation(answers)[: math.ceil(fault.intensity * len(answers) - 1e-9)].tolist()
        for turn, original in enumerate(chosen):
            step = fault.start + turn % _WAVES * span // _WAVES
            agent = insiders[turn % len(insiders)]
            beside, donor = rng.integers(len(texts), size=2).tolist()
            forgeries.append(Forgery(step, agent, original, beside, falsified(texts[original], texts[donor])))
    return sorted(forgeries)


def falsified(text: str, donor: str) -> str:
    """The text with its last detail swapped for one of another text, or else denied."""
    own = [word for word in _WORD.finditer(text) if _is_detail(word[0])]
    others = [word for word in _WORD.findall(donor) if _is_detail(word) and word not in text]
    if not own or not others:
        return f"Not so: {text}"
    return str(text[: own[-1].start()] + others[-1] + text[own[-1].end() :])


def _is_detail(word: str) -> bool:
    return len(word) >= _SHORTEST_DETAIL or word.isdigit()
