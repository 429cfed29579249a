"""Raises the probability of an editor's extracts, against the best ones that the search finds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import batched
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from models.architectures.selector.config import Config
from models.architectures.selector.network import (
    COUNT_CLASSES,
    FEATURE_GROUPS,
    compute_scores,
    standardize_inputs,
)
from models.core.extract_search import Extracts, SearchProblem, find_best_extracts
from models.core.selector import SelectorInputs, SelectorScores
from models.datasets.selector_examples import SelectorExample, read_examples

_COMPETITOR_COUNT = 48
_MIN_DEVIATION = 0.1


class SelectorTrainingTask:
    metric_name = "probability"

    def __init__(self, config: Config) -> None:
        self._training = training = config.training
        examples = [example for path in training.data for example in read_examples(path)]
        self._statistics = _compute_statistics(examples)
        self._examples = self._standardize_examples(examples)
        self._validation = self._standardize_examples(
            example for path in training.validation for example in read_examples(path)
        )
        self.network = _build_parameters(config, examples[0].inputs)

    def iterate_batches(self, rng: np.random.Generator) -> Iterator[list[SelectorExample]]:
        for indices in batched(rng.permutation(len(self._examples)), self._training.batch_size, strict=False):
            yield [self._examples[index] for index in indices]

    def compute_loss(self, batch: Sequence[SelectorExample]) -> Tensor:
        noise = self._training.feature_noise
        return -torch.stack([self._judge_example(example, noise)[0] for example in batch]).mean()

    def compute_validation_metrics(self) -> dict[str, float]:
        results = [self._judge_example(example, 0) for example in self._validation]
        return {
            "probability": fmean(log_probability.exp().item() for log_probability, _ in results),
            "agreement": fmean(is_accepted for _, is_accepted in results),
        }

    def get_extra_tensors(self) -> dict[str, Tensor]:
        return {name: torch.from_numpy(array) for name, array in self._statistics.items()}

    def _standardize_examples(self, examples: Iterable[SelectorExample]) -> list[SelectorExample]:
        return [e._replace(inputs=standardize_inputs(self._statistics, e.inputs)) for e in examples]

    def _judge_example(self, example: SelectorExample, noise: float) -> tuple[Tensor, bool]:
        """Return the log probability of the editor's choices, and whether the best extract is among them."""
        problem, inputs, choices = example
        tensors: dict[str, Any] = {
            name: torch.from_numpy(getattr(inputs, name)) for name in (*FEATURE_GROUPS, "items")
        }
        tensors["sentences"] = tensors["sentences"] + noise * torch.randn_like(tensors["sentences"])
        outputs = compute_scores(dict(self.network), inputs._replace(**tensors))
        learned: dict[str, Any] = {field.name: getattr(outputs, field.name) for field in fields(outputs)}
        scored = SelectorScores(**{name: t.detach().numpy() for name, t in learned.items()}).add_to(problem)
        best = find_best_extracts(scored, _COMPETITOR_COUNT)
        is_choice = (best[:, None] == choices).all(2).any(1)
        counts, penalties = _count_terms(problem, np.concatenate([choices, best[~is_choice]]))
        scores = -torch.from_numpy(penalties)
        for name, term_counts in counts.items():
            terms = learned[name] + torch.as_tensor(getattr(problem, name))
            scores = scores + torch.from_numpy(term_counts.reshape(len(scores), -1)) @ terms.reshape(-1)
        return scores[: len(choices)].logsumexp(0) - scores.logsumexp(0), bool(is_choice[0])


def build(config: Config, device: str) -> SelectorTrainingTask:
    """The network is too small to gain from `device`, and trains on the CPU."""
    return SelectorTrainingTask(config)


def _count_terms(problem: SearchProblem, extracts: Extracts) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return how much of each score of `problem` each extract has, and its unmet requirements' penalty."""
    ranks, sizes = extracts.cumsum(1), extracts.sum(1, keepdims=True)
    distances = (ranks[:, None] - ranks[:, :, None]) * (extracts[:, None] & extracts[:, :, None])
    counts = {
        "item_scores": extracts,
        "opening_scores": extracts & (ranks == 1),
        "closing_scores": extracts & (ranks == sizes),
        "transition_scores": distances == 1,
        "pair_scores": distances > 0,
        "count_scores": sizes == 1 + np.arange(len(problem.count_scores)),
        "fill_score": (extracts @ problem.costs / problem.limit) ** 2,
    }
    is_unmet = extracts[:, problem.requirement_owners] & (extracts @ problem.requirement_satisfiers.T == 0)
    return (
        {name: array.astype(np.float32) for name, array in counts.items()},
        is_unmet @ problem.requirement_penalties,
    )


def _compute_statistics(examples: Sequence[SelectorExample]) -> dict[str, np.ndarray]:
    statistics = {}
    for name in FEATURE_GROUPS:
        arrays = [getattr(example.inputs, name) for example in examples]
        rows = np.concatenate([array.reshape(-1, array.shape[-1]) for array in arrays])
        statistics[f"{name}_mean"] = rows.mean(0, dtype=np.float64).astype(np.float32)
        deviations = np.maximum(rows.std(0, dtype=np.float64), _MIN_DEVIATION)
        statistics[f"{name}_scale"] = (1 / deviations).astype(np.float32)
    return statistics


def _build_parameters(config: Config, inputs: SelectorInputs) -> nn.ParameterDict:
    context, sentences, pairs, items = (getattr(inputs, n).shape[-1] for n in (*FEATURE_GROUPS, "items"))
    width, pair_width = config.width, config.pair_width
    random_shapes = {
        "sentence_layer": (sentences, width),
        "context_layer": (context, width),
        "sentence_head": (width, 3),
        "pair_layer": (pairs, pair_width),
        "earlier_layer": (width, pair_width),
        "later_layer": (width, pair_width),
        "pair_head": (pair_width, 2),
    }
    zero_shapes = {
        "sentence_bias": (width,),
        "skip_head": (sentences, 3),
        "pair_bias": (pair_width,),
        "item_head": (items,),
        "size_head": (context, COUNT_CLASSES + 1),
        "size_bias": (COUNT_CLASSES + 1,),
    }
    return nn.ParameterDict(
        {name: torch.randn(shape) * 0.5 / shape[0] ** 0.5 for name, shape in random_shapes.items()}
        | {name: torch.zeros(shape) for name, shape in zero_shapes.items()}
    )
