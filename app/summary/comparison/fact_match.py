"""Scores whether two analysed sentences report the same fact, with a logistic model of a few features.

`python -m benchmarks.support_fit DATA` writes the model's weights.
"""

import json
import math
from functools import cache
from itertools import takewhile
from pathlib import Path

from app.summary.comparison.sentence_features import SentenceFeatures

WEIGHTS_PATH = Path(__file__).with_suffix(".json")

_MAX_SHARED_NAMES = 2


def compute_match_score(sentence: SentenceFeatures, other: SentenceFeatures, *, is_static: bool) -> float:
    """Return a score that is positive if `other` reports the fact of `sentence`."""
    weights = _load_weights()["static" if is_static else "encoder"]
    return sum(weights[name] * value for name, value in compute_pair_features(sentence, other).items())


def compute_cosine(sentence: SentenceFeatures, other: SentenceFeatures) -> float:
    return float(sentence.analysis.fact_vector @ other.analysis.fact_vector)


def compute_pair_features(sentence: SentenceFeatures, other: SentenceFeatures) -> dict[str, float]:
    """Return the cosine, and the features that raise or lower it whether or not the facts are the same."""
    is_translation = sentence.lang != other.lang
    word_pairs = zip(sentence.words, other.words, strict=False)
    prefix_length = len(list(takewhile(lambda pair: pair[0] == pair[1], word_pairs)))
    predicate_terms = frozenset() if is_translation else sentence.non_name_terms
    return {
        "intercept": 1,
        "cosine": compute_cosine(sentence, other),
        # Unrelated sentences now and then have close fact vectors, but seldom close topic vectors too.
        "topic_cosine": float(sentence.analysis.topic_vector @ other.analysis.topic_vector),
        "no_shared_term": not is_translation and sentence.terms.isdisjoint(other.terms),
        "translation": is_translation,
        "shared_names": min(len(sentence.names & other.names), _MAX_SHARED_NAMES),
        # Sentences with one grammatical subject have a high cosine whatever they say about it.
        "shared_prefix": prefix_length / max(len(sentence.words), 1),
        # A longer sentence that contains the fact has a lower cosine.
        "predicate_overlap": len(predicate_terms & other.terms) / max(len(predicate_terms), 1),
        "length_difference": abs(math.log((len(other.text) + 1) / (len(sentence.text) + 1))),
        "negation": sentence.is_negated != other.is_negated,
    }


@cache
def _load_weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS_PATH.read_bytes())
    return weights
