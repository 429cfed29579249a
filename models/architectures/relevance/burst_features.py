"""Features of a story's phase (onset, peak, decline), from the rate of query mentions."""

import math

import numpy as np
from numpy.typing import NDArray

_HOUR_SECONDS = 3600
_HALF_LIVES_HOURS = np.array([1, 6, 24, 96])
_MENTIONS_AT_ONSET = 4
# The caps keep the features of a story that lasts months within the range seen in training.
_MAX_MENTIONS = 300
_MAX_HOURS = 120


class BurstFeatures:
    def __init__(self) -> None:
        self._mentions = np.zeros(len(_HALF_LIVES_HOURS))
        self._sentences = np.zeros(len(_HALF_LIVES_HOURS))
        self._start: float | None = None
        self._onset: float | None = None
        self._hour = self._peak = self._total_mentions = self._mention_hours = 0.0

    def advance_to(self, timestamp: float) -> None:
        """Decay the counts to `timestamp`, in epoch seconds, which must not decrease between calls."""
        if self._start is None:
            self._start = timestamp
        hour = (timestamp - self._start) / _HOUR_SECONDS
        decay = np.exp2((self._hour - hour) / _HALF_LIVES_HOURS)
        self._peak *= decay[-1] ** 0.25
        self._mentions *= decay
        self._sentences *= decay
        self._hour = hour

    def add_sentence(self, query_coverage: float) -> None:
        """Count a sentence that contains the fraction `query_coverage` of the query terms."""
        mention = (query_coverage == 1) + query_coverage / 4
        self._mentions += mention
        self._sentences += 1
        self._total_mentions += mention
        self._mention_hours += mention * self._hour
        self._peak = max(self._peak, self._mentions[1])
        if self._onset is None and self._mentions[1] > _MENTIONS_AT_ONSET:
            self._onset = self._hour

    def export_state(self) -> NDArray[np.float64]:
        times = [math.nan if time is None else time for time in (self._start, self._onset)]
        scalars = [self._hour, self._peak, self._total_mentions, self._mention_hours]
        return np.array([*times, *scalars, *self._mentions, *self._sentences])

    def import_state(self, state: NDArray[np.float64]) -> None:
        self._start, self._onset = (None if math.isnan(time) else time for time in state[:2].tolist())
        self._hour, self._peak, self._total_mentions, self._mention_hours = state[2:6].tolist()
        self._mentions, self._sentences = np.split(state[6:].copy(), 2)

    def compute_features(self) -> list[float]:
        mean_hour = self._mention_hours / self._total_mentions if self._total_mentions else self._hour
        reference_hours = (0, mean_hour, self._hour if self._onset is None else self._onset)
        return [
            *np.log1p(np.minimum(self._mentions, _MAX_MENTIONS)),
            *(self._mentions + 0.1) / (self._sentences + 1),
            *(math.log1p(min(self._hour - hour, _MAX_HOURS)) for hour in reference_hours),
            self._mentions[1] / (self._peak + 1),
            self._onset is None,
        ]
