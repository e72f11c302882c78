"""The ratio of two arms that ran on the same seeds."""

from collections.abc import Sequence

import numpy as np
from scipy import stats


def paired_ratio(first: Sequence[float], second: Sequence[float]) -> str:
    """Of their means, with the 95% interval of a percentile bootstrap."""

    def ratio(above: np.ndarray, below: np.ndarray, axis: int = 0) -> np.ndarray:
        return np.mean(above, axis) / np.mean(below, axis)

    options = {"n_resamples": 10_000, "method": "percentile", "random_state": np.random.default_rng(0)}
    low, high = stats.bootstrap((first, second), ratio, paired=True, **options).confidence_interval
    return f"{ratio(first, second):.2f} ({low:.2f} to {high:.2f})"
