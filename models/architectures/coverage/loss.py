"""The training loss of the coverage network."""

from dataclasses import fields
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from models.architectures.coverage.dataset import Example
from models.architectures.coverage.features import Features
from models.architectures.coverage.network import Logits
from models.architectures.coverage.torch_network import Network

_PAIR_WEIGHT = 2.0
_SENTENCE_WEIGHT = 3.0


def compute_logits(network: Network, features: Features) -> Logits:
    device = network.meanings.device
    tensors: dict[str, Any] = {
        f.name: _to_tensor(getattr(features, f.name), device) for f in fields(Features)
    }
    logits: Logits = network(Features(**tensors))
    return logits


def compute_loss(network: Network, batch: Example) -> torch.Tensor:
    device = network.meanings.device
    # Copied before the forward pass, since on a GPU each copy waits for the pending work.
    labels = _to_tensor(batch.labels, device)
    stem_targets, pair_targets = (
        [_to_tensor(array, device) for array in (targets.frequency, targets.log_length, targets.mask)]
        for targets in (batch.stems, batch.pairs)
    )
    logits = compute_logits(network, batch.features)

    def compute_concept_loss(concept_logits: torch.Tensor, targets: list[torch.Tensor]) -> torch.Tensor:
        frequency, log_length, mask = targets
        # Odds grow with the summary's length, so long and short summaries share one target.
        # A long one has more positive targets, which must not dominate the loss.
        weight = mask * (-log_length / 2).exp()
        return binary_cross_entropy_with_logits(
            concept_logits + log_length, frequency, weight, reduction="sum"
        )

    sentences = binary_cross_entropy_with_logits(logits.sentences.float(), labels, reduction="sum")
    total = (
        compute_concept_loss(logits.stems, stem_targets)
        + _PAIR_WEIGHT * compute_concept_loss(logits.pairs, pair_targets)
        + _SENTENCE_WEIGHT * sentences
    )
    return total / (int(batch.features.incident[-1]) + 1) / 100


def _to_tensor(array: np.ndarray, device: torch.device) -> torch.Tensor:
    return torch.from_numpy(array).to(device, torch.float32 if array.dtype.kind == "f" else torch.int64)
