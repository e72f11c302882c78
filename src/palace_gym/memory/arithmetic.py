"""Arithmetic that gives the same bits on any processor.

BLAS adds in an order that depends on the processor, and the last bit of NumPy's and C's exp, log and pow
depends on it too. Adding, multiplying, dividing and taking a root are the same everywhere.
"""

import numpy as np
from numpy.typing import ArrayLike

from palace_gym.compiled import Floats, Ints

# A product of two multiples of 2^-11 is a multiple of 2^-22, and float32 holds all of those below 4.
# No partial sum of a dot product of unit vectors gets so far, so it is exact in any order.
GRID = 2**11
FINE_GRID = 2**20  # squares of whole numbers this large add up exactly in float64

_LN_2 = 0.6931471805599453
_SERIES_TERMS = 16


def on_grid(vectors: Floats) -> Floats:
    return np.asarray(np.rint(vectors * GRID) / GRID, np.float32)


def unit_rows(vectors: Floats) -> Floats:
    """Each row at length one, as nearly as the grid allows. A row of zeros stays so."""
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    whole = np.rint(vectors / peaks * FINE_GRID)
    lengths = np.sqrt(np.einsum("ij,ij->i", whole, whole, dtype=np.float64))
    whole /= np.maximum(lengths, 1)[:, None]
    return on_grid(whole)


def mean(values: Floats) -> float:
    """Added up from first to last. Of no values it is 0."""
    return float(values.cumsum()[-1] / len(values)) if len(values) else 0.0


def log(values: ArrayLike) -> Floats:
    """Of positive numbers, by the series for 2 artanh((m - 1) / (m + 1))."""
    halves, exponents = np.frexp(np.asarray(values, float))
    ratio = (2 * halves - 1) / (2 * halves + 1)
    square = ratio * ratio
    series = 0.0
    for term in reversed(range(_SERIES_TERMS)):
        series = series * square + 1 / (2 * term + 1)
    return np.asarray(2 * ratio * series + (exponents - 1) * _LN_2)


def exp(values: Floats) -> Floats:
    doublings = np.rint(values / _LN_2)
    rest = values - doublings * _LN_2
    series = np.ones_like(rest)
    for term in range(_SERIES_TERMS, 0, -1):
        series = 1 + series * rest / term
    return np.asarray(np.ldexp(series, doublings.astype(np.int32)))


def power(base: float, exponents: Ints) -> Floats:
    """For whole exponents of 0 or more, by repeated squaring."""
    result = np.ones(len(exponents))
    for bit in range(int(exponents.max(initial=0)).bit_length()):
        result[exponents >> bit & 1 == 1] *= base
        base *= base
    return result
