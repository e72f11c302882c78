"""Truth, indeterminacy and falsity, and the verdict that follows: of a memory, and of an agent's belief."""

from typing import Literal, NamedTuple

Verdict = Literal["confident_reuse", "verify_before_use", "ask_clarification", "surface_contradiction"]

FALSE_FROM = 0.5


class Reliability(NamedTuple):
    truth: float
    indeterminacy: float
    falsity: float

    @property
    def verdict(self) -> Verdict:
        if self.falsity >= FALSE_FROM:
            return "surface_contradiction"
        if self.indeterminacy >= 0.5:
            return "ask_clarification"
        return "confident_reuse" if self.truth >= 0.7 else "verify_before_use"

    def along(self, other: "Reliability") -> "Reliability":
        """A chain is as weak as its weakest part."""
        return Reliability(min(self[0], other[0]), max(self[1], other[1]), max(self[2], other[2]))
