"""Exponentially decayed term counts in bounded memory."""

from collections.abc import Iterable
from itertools import repeat
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

_MAX_SCALE = 1e100
_MIN_DECAY_FACTOR = 1e-30


class DecayedCounter:
    """Counts up to `capacity` term ids. On overflow it evicts the half with the lowest counts."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._counts: dict[int, float] = {}
        self._total = 0.0
        # Decaying would touch every count, so the scale of new occurrences grows instead.
        self._scale = 1.0

    @property
    def total(self) -> float:
        """The decayed sum of the weights given to `add`."""
        return self._total / self._scale

    def get_counts(self, terms: Iterable[int]) -> NDArray[np.float64]:
        return np.fromiter(map(self._counts.get, terms, repeat(0.0)), np.float64) / self._scale

    def add(self, terms: Iterable[int], weight: float = 1.0) -> None:
        counts, amount = self._counts, weight * self._scale
        self._total += amount
        for term in terms:
            counts[term] = counts.get(term, 0.0) + amount
        if len(counts) > self._capacity:
            # The sort is stable, so of equal counts the newer stay.
            self._counts = dict(sorted(counts.items(), key=itemgetter(1))[-(self._capacity // 2) :])

    def export_state(self) -> NDArray[np.float64]:
        """Return two rows: the scale followed by the term ids, and the total followed by the counts."""
        return np.array([[self._scale, *self._counts], [self._total, *self._counts.values()]])

    def import_state(self, state: NDArray[np.float64]) -> None:
        self._scale, self._total = state[:, 0].tolist()
        self._counts = dict(zip(state[0, 1:].astype(np.int64).tolist(), state[1, 1:].tolist(), strict=True))

    def apply_decay(self, half_lives: float) -> None:
        self._scale /= max(0.5**half_lives, _MIN_DECAY_FACTOR)
        if self._scale > _MAX_SCALE:
            self._counts = {term: count / self._scale for term, count in self._counts.items()}
            self._total, self._scale = self.total, 1.0
