"""Maps logits to calibrated probabilities, which undoes any class balancing."""

from typing import NamedTuple, Self

import numpy as np

from models.core.datatypes import Floats

# A negative slope, fitted by chance to an untrained network, would reverse the ranking.
_MIN_SLOPE = 0.01


class Calibration(NamedTuple):
    slope: float
    intercept: float
    threshold: float
    """The probability that as many sentences reach as are labelled 1."""

    @classmethod
    def fit(cls, logits: Floats, labels: Floats) -> Self:
        """Platt scaling."""
        from sklearn.linear_model import LogisticRegression

        regression = LogisticRegression().fit(logits[:, None], labels)
        scaling = cls(max(_MIN_SLOPE, regression.coef_.item()), regression.intercept_.item(), 0)
        return scaling._replace(threshold=float(np.quantile(scaling.apply(logits), 1 - labels.mean())))

    def apply(self, logits: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -(self.slope * logits + self.intercept))).astype(np.float32)
