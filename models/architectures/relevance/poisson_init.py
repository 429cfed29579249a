"""Initial weights: a Poisson regression of a sentence's new facts, with its verbosity as the exposure."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import PoissonRegressor

from models.architectures.relevance.simulation import Policies, get_simulation
from models.architectures.relevance.stream_features import FloatArray
from models.common.errors import InputError
from models.datasets.trec.judgements import JudgedTopic
from models.datasets.trec.metrics import NuggetTracker

_EMISSION_RATE = 0.175
"""The rate of facts per unit of verbosity that maps to the emission threshold."""
_RANDOM_EMISSION_PROBABILITIES = np.array([0.005, 0.02])
_THRESHOLD_OFFSETS = np.array([-0.3, -0.1, 0, 0.15, 0.25, 0.35])
_THRESHOLD_NOISE_STD = 0.4
# Later sentences are numerous and similar, so they are subsampled.
_EARLY_SENTENCES, _LATER_SAMPLE_RATE = 150, 0.3


class InitialWeights(NamedTuple):
    weights: FloatArray
    """One per feature, then the bias. They yield the log score."""
    directions: FloatArray
    """One perturbation direction per weight, scaled so that all have a similar effect."""


class _Examples(NamedTuple):
    features: FloatArray
    facts: FloatArray
    verbosity: FloatArray
    weight: FloatArray


def compute_log_scores(features: FloatArray, weights: FloatArray) -> FloatArray:
    """Return the log score of each row of `features`. `weights` is a single row, or one row for each."""
    scores: FloatArray = np.vecdot(features, weights[..., :-1]) + weights[..., -1]
    return scores


def estimate_initial_weights(
    topics: Sequence[JudgedTopic], penalty: float, rng: np.random.Generator
) -> InitialWeights:
    """Fit twice: novelty depends on earlier emissions, so the first fit generates the examples of the
    second.
    """

    def emit_randomly(features: FloatArray) -> np.ndarray:
        return rng.random(len(features)) < _RANDOM_EMISSION_PROBABILITIES

    def emit_by_score(features: FloatArray) -> np.ndarray:
        return compute_log_scores(features, first_fit.weights) > rng.normal(
            _THRESHOLD_OFFSETS, _THRESHOLD_NOISE_STD
        )

    first_fit = _fit_regression(
        [
            _generate_examples(topic, emit_randomly, len(_RANDOM_EMISSION_PROBABILITIES), rng)
            for topic in topics
        ],
        penalty,
    )
    return _fit_regression(
        [_generate_examples(topic, emit_by_score, len(_THRESHOLD_OFFSETS), rng) for topic in topics], penalty
    )


def _generate_examples(
    topic: JudgedTopic, policies: Policies, policy_count: int, rng: np.random.Generator
) -> _Examples:
    trackers = [NuggetTracker(topic) for _ in range(policy_count)]
    features, rows = [], []
    for step in get_simulation(topic.topic).run_policies(policies, policy_count):
        sample_rate = 1 if step.candidate_index < _EARLY_SENTENCES else _LATER_SAMPLE_RATE
        sampled = (rng.random(policy_count) < sample_rate) & ~step.is_repeat
        for policy_index in np.flatnonzero(sampled | step.emitted):
            new_nuggets, verbosity = trackers[policy_index].evaluate_sentence(step.sentence.id)
            if step.emitted[policy_index]:
                trackers[policy_index].mark_reported(new_nuggets)
            if sampled[policy_index]:
                # Many matches mostly show how finely a topic's nuggets were cut, so they are capped.
                timeliness = sum(
                    topic.nuggets[nugget_id].compute_timeliness(step.sentence.time)
                    for nugget_id in new_nuggets
                )
                features.append(step.features[policy_index])
                rows.append(
                    (
                        min(len(new_nuggets), 2) / 2 + min(timeliness, 3) / 2.6,
                        verbosity,
                        2 / policy_count / sample_rate,
                    )
                )
    if not rows:
        raise InputError(
            "topic_without_sentences",
            f"Topic {topic.topic.id} has no sentences to train on. Remove it from the directory.",
            topic=topic.topic.id,
        )
    return _Examples(np.array(features, np.float32), *np.array(rows).T)


def _fit_regression(topics: Sequence[_Examples], penalty: float) -> InitialWeights:
    features, facts, verbosity, weight = (np.concatenate(part) for part in zip(*topics, strict=True))
    mean, std = features.mean(axis=0), features.std(axis=0) + 0.01
    # Assessors differ in how much they credit. One indicator column per topic absorbs that.
    topic_indicators = np.eye(len(topics)).repeat([len(topic.facts) for topic in topics], axis=0) * math.sqrt(
        len(topics)
    )
    exposure = verbosity * weight
    regression = PoissonRegressor(alpha=penalty * len(topics) / exposure.sum(), solver="newton-cholesky")
    regression.fit(np.hstack([(features - mean) / std, topic_indicators]), facts / verbosity, exposure)
    slopes = regression.coef_[: len(mean)] / std
    weights = np.append(slopes, regression.intercept_ - slopes @ mean - math.log(_EMISSION_RATE))

    # Only sentences near the threshold matter, so perturbations are centred on the top-scoring ones.
    scores = compute_log_scores(features, weights)
    top_features = features[scores >= np.quantile(scores, 0.97)]
    scale = 2 / (top_features.std(axis=0) + std)
    directions = np.diag([*scale, 2.0])
    directions[:-1, -1] = -top_features.mean(axis=0) * scale
    return InitialWeights(weights, directions)
