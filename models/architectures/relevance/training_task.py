"""Trains the relevance model on TREC Temporal Summarization judgements.

A Poisson regression gives the initial weights. An evolution strategy then maximises the track's H measure:
each step simulates perturbed weights on every topic.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from models.architectures.relevance.config import Config
from models.architectures.relevance.poisson_init import compute_log_scores, estimate_initial_weights
from models.architectures.relevance.simulation import get_simulation
from models.architectures.relevance.stream_features import FloatArray
from models.common.errors import InputError
from models.datasets.trec.judgements import JudgedTopic, read_judged_topics
from models.datasets.trec.metrics import compute_metrics

# Steps skip sentences whose log score is below _MIN_LOG_SCORE even under a strict policy, which emits little.
_MIN_LOG_SCORE, _STRICT_LOG_THRESHOLD = -1.0, 0.5


class RelevanceTrainingTask:
    """Runs on the CPU whatever `device` is, because the model is one row of weights."""

    metric_name = "H"

    def __init__(self, config: Config, device: str) -> None:
        training = self._training = config.training
        held_out = training.held_out_topics
        self._topics = [t for t in _read_topics(training.data) if t.topic.id not in held_out]
        self._validation = [t for t in _read_topics(training.validation) if t.topic.id not in held_out]
        if not self._topics or not self._validation:
            raise InputError(
                "no_judged_topics",
                "No judged topic remains for training or validation. Check training.held_out_topics.",
                held_out_topics=list(held_out),
            )
        self._initial = estimate_initial_weights(
            self._topics, training.penalty, np.random.default_rng(training.seed)
        )
        self._candidate_indices = [self._prefilter_candidates(topic) for topic in self._topics]
        self._shift = torch.nn.Parameter(torch.zeros(len(self._initial.weights)))
        self.network = torch.nn.ParameterDict({"shift": self._shift})

    def iterate_batches(self, rng: np.random.Generator, /) -> Iterable[FloatArray]:
        """Yield one batch: the weight perturbations for each topic and antithetic pair."""
        return [rng.normal(size=(len(self._topics), self._training.reader_pairs, len(self._shift)))]

    def compute_loss(self, batch: FloatArray, /) -> torch.Tensor:
        """Return 1 minus the mean H of the perturbed policies, with the estimated gradient attached."""
        spread, weights = self._training.spread, self._compute_weights()
        scores, gradients = [], []
        for topic, candidate_indices, noise in zip(self._topics, self._candidate_indices, batch, strict=True):
            perturbations = np.concatenate([noise, -noise])
            h_values = _compute_h_values(
                topic, weights + spread * perturbations @ self._initial.directions, candidate_indices
            )
            scores.append(h_values.mean())
            gradients.append(h_values @ perturbations / len(perturbations) / spread)
        gradient = torch.from_numpy(np.mean(gradients, axis=0))
        return 1 - fmean(scores) - (gradient * (self._shift - self._shift.detach())).sum()

    def compute_validation_metrics(self) -> Mapping[str, float]:
        weights = self._compute_weights()[None]
        return {
            "H": fmean(chain.from_iterable(_compute_h_values(topic, weights) for topic in self._validation))
        }

    def get_extra_tensors(self) -> Mapping[str, torch.Tensor]:
        return {"weights": torch.from_numpy(self._compute_weights())}

    def _compute_weights(self) -> FloatArray:
        weights: FloatArray = self._initial.weights + self._shift.detach().numpy() @ self._initial.directions
        return weights

    def _prefilter_candidates(self, topic: JudgedTopic) -> list[int]:
        weights = self._initial.weights
        steps = get_simulation(topic.topic).run_policies(
            lambda features: compute_log_scores(features, weights) > _STRICT_LOG_THRESHOLD, 1
        )
        return [
            step.candidate_index
            for step in steps
            if compute_log_scores(step.features, weights)[0] > _MIN_LOG_SCORE
        ]


def _compute_h_values(
    topic: JudgedTopic, weights: FloatArray, candidate_indices: Sequence[int] | None = None
) -> FloatArray:
    updates: list[list[tuple[str, float]]] = [[] for _ in weights]
    for step in get_simulation(topic.topic).run_policies(
        lambda rows: compute_log_scores(rows, weights) > 0, len(weights), candidate_indices
    ):
        for policy_index in step.emitted.nonzero()[0]:
            updates[policy_index].append((step.sentence.id, step.sentence.time))
    return np.array([compute_metrics(topic, emitted).h for emitted in updates])


def _read_topics(directories: Sequence[str]) -> list[JudgedTopic]:
    return [
        topic for directory in directories for topic in read_judged_topics(Path(directory)) if topic.nuggets
    ]


build = RelevanceTrainingTask
