"""Curves that are measured on the same seeds at a few intensities: their area, and where they cross zero.

A table has a row for each seed and a column for each intensity. A curve is read as straight between its
points. Its intervals cover both the luck of the seeds and the bends that the points suggest.
"""

import math

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.study.analysis.statistics import FEWEST_PAIRS, Estimate, critical_t, ratio_of_means

_FINE = np.linspace(0, 1, 201)  # where a stretch between two points is read


def mean_share(intensities: Floats, table: Floats, whole: Floats, level: float) -> Estimate | None:
    """The area under the curve over its width, as a share of `whole`."""
    shares = np.diff(intensities) / np.ptp(intensities)
    straight = (table[:, :-1] + table[:, 1:]) / 2 @ shares
    area = ratio_of_means(straight, whole, level)
    if area is None or area.low is None or area.high is None:
        return area
    means = table.mean(axis=0) / whole.mean()
    courses = [_courses(intensities, means, left) for left in range(len(shares))]
    least = float(shares @ [lines.min(axis=0).mean() for lines in courses])
    most = float(shares @ [lines.max(axis=0).mean() for lines in courses])
    # The two errors are independent.
    below = math.hypot(area.value - area.low, area.value - least)
    above = math.hypot(area.high - area.value, most - area.value)
    return Estimate(area.value, max(0.0, area.value - below), area.value + above)


def first_zero(
    intensities: Floats, table: Floats, level: float, start: int = 0
) -> tuple[float | None, float | None, float | None]:
    """Where the mean first falls to zero from the point `start` on, and the ends of its interval.

    Each is None if it lies beyond the last point. The interval is where the mean is not shown to be on
    either side of zero (Fieller 1954).
    """
    means = table.mean(axis=0)
    value = _first_fall(intensities[start:], means[start:])
    seeds = len(table)
    if seeds < FEWEST_PAIRS:
        return value, None, None
    places, lows, highs = [], [], []
    for left in range(start, len(intensities) - 1):
        values = np.outer(table[:, left], 1 - _FINE) + np.outer(table[:, left + 1], _FINE)
        reach = critical_t(seeds, level) * values.std(axis=0, ddof=1) / np.sqrt(seeds)
        courses = _courses(intensities, means, left)
        places.append(_between(intensities, left))
        lows.append(courses.min(axis=0) - reach)
        highs.append(courses.max(axis=0) + reach)
    low, high = (_first_fall(np.concatenate(places), np.concatenate(band)) for band in (lows, highs))
    if value is None or low is None:
        return value, low, high
    return value, min(low, value), None if high is None else max(high, value)  # in spite of rounding


def _between(intensities: Floats, left: int) -> Floats:
    return np.asarray(np.interp(_FINE, (0, 1), intensities[left : left + 2]))


def _courses(intensities: Floats, means: Floats, left: int) -> Floats:
    """Lines that enclose the curve from the point `left` to the next, if it bends as its neighbours suggest.

    They are the chord and the chords beside it, drawn on. With none beside it, any course is possible.
    """
    between = _between(intensities, left)
    slopes = np.diff(means) / np.diff(intensities)
    chords = range(max(0, left - 1), min(len(slopes), left + 2))
    lines = [means[chord] + slopes[chord] * (between - intensities[chord]) for chord in chords]
    ends = means[left : left + 2]
    if len(lines) == 1:
        lines += [np.full_like(between, end) for end in ends]
    courses = np.asarray(np.clip(lines, ends.min(), ends.max()))
    courses[:, [0, -1]] = ends
    return courses


def _first_fall(places: Floats, values: Floats) -> float | None:
    if not (values <= 0).any():
        return None
    at = int((values <= 0).argmax())
    if not at:
        return float(places[0])
    return float(np.interp(0, values[[at, at - 1]], places[[at, at - 1]]))
