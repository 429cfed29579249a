"""Scores an incident with trained weights."""

from dataclasses import replace

import numpy as np

from models.architectures.coverage.chunking import compute_logits_in_chunks
from models.architectures.coverage.features import Features, extract_features
from models.architectures.coverage.network import SUMMARY_WORDS, Logits, forward
from models.architectures.coverage.numpy_ops import NumpyOperations
from models.architectures.coverage.tokenization import look_up_keys, tokenize_incident
from models.core.datatypes import Coverage, Floats, Incident, Integers, Scores
from models.core.weights import Weights

# With no length given, a summary has as many sentences as the probabilities add up to, within these bounds.
_MIN_SENTENCES, _MAX_SENTENCES = 2, 5


class Scorer:
    def __init__(self, weights: Weights) -> None:
        self._vocabulary = weights["vocabulary"]
        self._embeddings = weights["meanings"].astype(np.float32)
        self._layers = {
            name.removeprefix("layers."): array.astype(np.float32)
            for name, array in weights.items()
            if name.startswith("layers.")
        }

    def score_incident(self, incident: Incident) -> Scores:
        features = extract_features(incident, tokenize_incident(incident))
        features = replace(features, keys=look_up_keys(self._vocabulary, features.keys))
        logits = compute_logits_in_chunks(self._compute_logits, features)
        probabilities = 1 / (1 + np.exp(-logits.sentences.clip(-30, 30)))
        odds = np.exp(np.concatenate([logits.stems, logits.pairs])) / SUMMARY_WORDS
        coverage = _build_coverage(features.stem, features.pair + len(logits.stems), features.sentence, odds)
        return Scores(probabilities, coverage=coverage, threshold=compute_auto_threshold(probabilities))

    def _compute_logits(self, features: Features) -> Logits:
        return forward(NumpyOperations(), self._layers, features, self._embeddings)


def compute_auto_threshold(probabilities: Floats) -> float:
    count = min(max(round(float(probabilities.sum())), _MIN_SENTENCES), _MAX_SENTENCES, len(probabilities))
    return float(np.sort(probabilities)[-count])


def _build_coverage(stem: Integers, pair: Integers, sentence: Integers, odds: Floats) -> Coverage:
    """Each word gives its stem and, unless it ends the sentence, the pair that it starts."""
    lengths = np.bincount(sentence)
    concepts = np.column_stack([stem, pair]).astype(np.int32).ravel()
    return Coverage(
        offsets=np.concatenate([[0], np.cumsum(2 * lengths - 1)]),
        concepts=np.delete(concepts, 2 * np.cumsum(lengths) - 1),
        odds=odds,
        first_pair=int(stem.max()) + 1,
    )
