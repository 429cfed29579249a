"""The losses of the heads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, mse_loss

from models.architectures.analysis.dataset import (
    CountExample,
    DeletionExample,
    ExampleSet,
    LabelExample,
    PairExample,
)
from models.architectures.analysis.decoding import DELETION_COLUMNS, ROLE_COLUMNS, SUBJECT_COLUMNS
from models.architectures.analysis.targets import (
    IGNORED_CLASS,
    build_count_targets,
    build_deletion_targets,
    build_label_targets,
)
from models.core.datatypes import Integers
from models.core.similarity_mapping import MAX_SIMILARITY

# Most labels are rare, and would otherwise seldom reach a probability of 0.5.
_POSITIVE_WEIGHT = 1.5
_RANKING_SCALE = 20
_RANKING_WEIGHT = 0.01
_LABEL_WEIGHT = 0.5
_COUNT_WEIGHT = 0.5
# Inside a span, at its start and at its end.
_DELETION_WEIGHTS = (3.0, 6.0, 6.0)


class HeadLogits(NamedTuple):
    """One row or list item for each text."""

    labels: Tensor
    tokens: list[Tensor]
    offsets: list[Integers]


def compute_head_loss(logits: HeadLogits, examples: ExampleSet) -> Tensor:
    """Return the loss of the classification heads.

    `logits.labels` starts with the rows of `examples.labels`. The token lists end with those of
    `examples.counts` and `examples.deletions`.
    """
    deletion_rows = slice(-len(examples.deletions), None)
    count_rows = slice(deletion_rows.start - len(examples.counts), deletion_rows.start)
    return (
        _LABEL_WEIGHT * _compute_label_loss(logits.labels[: len(examples.labels)], examples.labels)
        + _COUNT_WEIGHT
        * _compute_count_loss(logits.tokens[count_rows], logits.offsets[count_rows], examples.counts)
        + _compute_deletion_loss(
            logits.tokens[deletion_rows], logits.offsets[deletion_rows], examples.deletions
        )
    )


def _compute_label_loss(logits: Tensor, examples: Sequence[LabelExample]) -> Tensor:
    targets, is_judged = map(logits.new_tensor, build_label_targets(examples))
    weights = is_judged * (1 + (_POSITIVE_WEIGHT - 1) * targets)
    return binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum") / len(examples)


def _compute_count_loss(
    token_logits: list[Tensor], offsets: list[Integers], examples: Sequence[CountExample]
) -> Tensor:
    logits = torch.cat(token_logits)
    rows = np.concatenate(list(map(build_count_targets, examples, offsets, strict=True)))
    subjects, roles = torch.from_numpy(rows).to(logits.device).T
    subject_loss = cross_entropy(logits[:, SUBJECT_COLUMNS], subjects, reduction="sum")
    role_loss = cross_entropy(logits[:, ROLE_COLUMNS], roles, ignore_index=IGNORED_CLASS, reduction="sum")
    return (subject_loss + role_loss) / len(examples)


def _compute_deletion_loss(
    token_logits: list[Tensor], offsets: list[Integers], examples: Sequence[DeletionExample]
) -> Tensor:
    logits = torch.cat(token_logits)[:, DELETION_COLUMNS]
    targets = np.concatenate(list(map(build_deletion_targets, examples, offsets, strict=True)))
    weights = logits.new_tensor(_DELETION_WEIGHTS)
    return binary_cross_entropy_with_logits(logits, logits.new_tensor(targets), weights)


def compute_pair_loss(fact_vectors: Tensor, examples: Sequence[PairExample]) -> Tensor:
    """Regress cosines onto scores, and penalise misordered pairs (CoSENT). Left texts precede right ones."""
    left, right = fact_vectors.chunk(2)
    cosines = (left * right).sum(1)
    targets = cosines.new_tensor([example.score / MAX_SIMILARITY for example in examples])
    differences = _RANKING_SCALE * (cosines[:, None] - cosines)
    inversions = differences.masked_fill(targets[:, None] >= targets, -torch.inf).flatten()
    ranking_loss = torch.cat([inversions, inversions.new_zeros(1)]).logsumexp(0)
    return mse_loss(cosines, targets) + _RANKING_WEIGHT * ranking_loss
