"""The topic filter's fitted parameters. `python -m benchmarks.story_topics DATA --fit` writes them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from models.core.datatypes import Floats

MODEL_PATH = Path(__file__).with_name("topic_model.safetensors")


class TopicModel(NamedTuple):
    """Two linear models. The last row of each is its bias."""

    category_weights: Floats
    """Maps a topic vector to the logits of news categories, such as courts, sport or nature."""
    feature_weights: Floats
    """Maps `TopicFeatures` to the logit that an article is on topic."""

    def predict_categories(self, vectors: Floats) -> Floats:
        """Return one row of probabilities for each row of `vectors`."""
        odds = np.exp(vectors @ self.category_weights[:-1] + self.category_weights[-1])
        probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
        return probabilities

    def compute_logit(self, features: tuple[float, ...]) -> float:
        return float(self.feature_weights @ (*features, 1))


@cache
def load_topic_model() -> TopicModel:
    return TopicModel(**safetensors.numpy.load_file(MODEL_PATH))
