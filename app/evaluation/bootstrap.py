"""Means and ratios with 95% bootstrap intervals over the records."""

from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

_RESAMPLE_COUNT = 1000


class Estimate(TypedDict):
    mean: float
    low: float
    high: float


class Bootstrap:
    """Resamples the same records for every system, so that the interval of a ratio is paired."""

    def __init__(self, values: ArrayLike) -> None:
        """`values` has a row for each record and a column for each metric."""
        table = np.asarray(values, dtype=float)
        rng, record_count = np.random.default_rng(0), len(table)
        draws = (
            np.bincount(rng.integers(0, record_count, record_count), minlength=record_count)
            for _ in range(_RESAMPLE_COUNT)
        )
        self._means = table.mean(axis=0)
        self._resampled = np.array([counts @ table for counts in draws]) / record_count

    def estimate_mean(self, column: int) -> Estimate:
        return _build_estimate(self._means[column], self._resampled[:, column])

    def estimate_ratio(self, baseline: Bootstrap, column: int) -> Estimate | None:
        """Return the ratio of `column` to that of `baseline`, or None if the baseline's mean is 0."""
        denominators = baseline._resampled[:, column]
        if not baseline._means[column]:
            return None
        ratios = self._resampled[denominators > 0, column] / denominators[denominators > 0]
        return _build_estimate(self._means[column] / baseline._means[column], ratios)


def _build_estimate(mean: float, resampled: NDArray[np.float64]) -> Estimate:
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return Estimate(mean=round(float(mean), 6), low=round(low, 6), high=round(high, 6))
