"""Paired differences, corrected for the other pairs of a condition and for repeated looks."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from palace_gym.compiled import Floats
from palace_gym.study.analysis.statistics import ALPHA, FEWEST_PAIRS, Estimate, critical_t
from palace_gym.study.planning.seeds import Looks

_POWER = 0.8  # with which the seeds that are advised settle a comparison
_MOST_ADVISED = 10_000
_ROUNDING = 1e-12  # means of equal totals differ by less than this share


class Difference(NamedTuple):
    """The mean of paired differences. With too few pairs it has no standard error."""

    value: float
    error: float | None
    pairs: int
    least_error: float = 0  # that any number of pairs would leave

    @property
    def p(self) -> float:
        """Of a two-sided t-test, uncorrected."""
        if not self.error:
            return 1.0
        return 2 * float(special.stdtr(self.pairs - 1, -abs(self.value) / self.error))

    def interval(self, level: float = ALPHA) -> Estimate:
        """It misses the truth with the chance `level`."""
        if self.error is None:
            return Estimate(self.value)
        reach = critical_t(self.pairs, level) * self.error
        return Estimate(self.value, self.value - reach, self.value + reach)

    def reversed(self) -> "Difference":
        return self._replace(value=0.0 - self.value)


class Corrected(NamedTuple):
    """The interval at `level` excludes zero exactly when `p` is at most ALPHA."""

    p: float
    level: float


def difference(first: Floats, second: Floats, trials: float = 0, are_fixed: bool = False) -> Difference:
    """Of first − second.

    For rates, `trials` counts the jobs or problems behind each. More pairs add none if they `are_fixed`.
    """
    differences = first - second
    count = len(differences)
    value = float(differences.mean()) if count else 0.0
    if count and abs(value) < _ROUNDING * np.abs(first).max():
        value = 0.0
    if count < FEWEST_PAIRS:
        return Difference(value, None, count)
    error = float(differences.std(ddof=1)) / math.sqrt(count)
    if trials:
        # As if one more trial had gone each way (Bonett and Price 2012): few jobs prove little.
        least = math.sqrt(2) / (trials + 2)
        return Difference(value, max(error, least), count, least if are_fixed else 0)
    # Counts can differ by the same amount a few times running by luck. So the spread is taken to be
    # at least half of the smallest step between values.
    steps = np.diff(np.unique(np.concatenate([first, second])))
    grain = float(steps.min()) if len(steps) else 0.0
    return Difference(value, max(error, grain / 2 / math.sqrt(count)), count)


def holm(p_values: Sequence[float], looks: Looks = ()) -> list[Corrected]:
    """Corrected so that the chance of even one false claim among them all, at any look, is at most ALPHA."""
    corrected = {}
    worst = 0.0
    open_tests = len(p_values)
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        worst = max(worst, _at_any_look(p_values[index], looks) * (len(p_values) - rank))
        corrected[index] = Corrected(min(1.0, worst), level_of_a_look(ALPHA / open_tests, looks))
        open_tests -= worst <= ALPHA
    return [corrected[index] for index in range(len(p_values))]


@cache
def level_of_a_look(level: float, looks: Looks) -> float:
    """Each look spends the same, as in Pocock (1977), and together they spend `level`."""
    if len(looks) < 2:
        return level
    return float(optimize.brentq(lambda p: _at_any_look(p, looks) - level, level / len(looks), level))


def pairs_to_settle(found: Difference, margin: float, level: float) -> int | None:
    """About how many pairs in all would show the gap, or show it to be within the margin, if it is real."""
    distance = max(abs(found.value), margin - abs(found.value))
    if not found.error or not distance:
        return None
    spread = found.error * math.sqrt(found.pairs)
    pairs = found.pairs
    while pairs < _MOST_ADVISED:
        pairs += max(1, pairs // 10)
        error = max(spread / math.sqrt(pairs), found.least_error)
        if (critical_t(pairs, level) + special.ndtri(_POWER)) * error <= distance:
            return pairs if pairs < 20 else int(float(f"{pairs:.2g}"))
    return None


def _at_any_look(p: float, looks: Looks) -> float:
    """A bound on the chance that some look gives so small a p by luck (Hunter 1976).

    A look adds only the chance that it crosses where the one before did not, which is Owen's T.
    """
    if len(looks) < 2:
        return p
    correlations = np.sqrt(np.divide(looks[:-1], looks[1:]))
    slopes = np.sqrt((1 - correlations) / (1 + correlations))
    return p + 4 * float(special.owens_t(-special.ndtri(p / 2), slopes).sum())
