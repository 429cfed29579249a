"""A linear model of the new facts in a sentence per unit of reading cost."""

import math
from collections.abc import Sequence

from models.architectures.relevance.config import Config
from models.architectures.relevance.stream_features import FloatArray
from models.core.bundle import ModelBundle, Runtime
from models.core.weights import build_weights_error, read_weights


def load(config: Config, runtime: Runtime) -> ModelBundle[FloatArray, float]:
    """Return a bundle that maps rows of `Novelty.features` to scores. The emission threshold is 1."""
    if (saved_weights := read_weights(config).get("weights")) is None:
        raise build_weights_error(config, "they are not those of a relevance model")
    weights, bias = saved_weights[:-1], saved_weights[-1]

    def compute_scores(rows: Sequence[FloatArray]) -> list[float]:
        if any(row.shape != weights.shape for row in rows):
            raise build_weights_error(config, "they were trained on other features")
        return [math.exp(row @ weights + bias) for row in rows]

    return compute_scores
