"""What a method may know of an inquiry. Which drawers answer it is never among that."""

from collections.abc import Callable
from typing import NamedTuple


class Candidate(NamedTuple):
    """A drawer that the agent has recalled."""

    id: str
    text: str
    node: int  # the closet that it is read from
    score: float  # recall's, weighted by the reliability of its path
    verdict: str


class Inquiry(NamedTuple):
    """An agent is about to set out for its next drawer."""

    step: int
    agent: int
    job: int  # its id
    question: str
    candidates: tuple[Candidate, ...]  # not yet read, the best first
    visited: int  # drawers read in vain so far


Chooser = Callable[[Inquiry], int]  # gives a position among the candidates
