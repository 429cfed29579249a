"""Fits the classification heads on cached features of a fixed encoder.

One encoder pass over the data pays for many epochs of the heads, which the rare labels need. Tuning the
encoder afterwards also converges faster than with random heads.
"""

from collections.abc import Callable, Sequence
from itertools import batched

import numpy as np
import torch
from torch import Tensor

from models.architectures.analysis.dataset import CountExample, ExampleSet
from models.architectures.analysis.loss import HeadLogits, compute_head_loss
from models.architectures.analysis.network import AnalysisNetwork
from models.architectures.analysis.sampling import sample_examples
from models.core.datatypes import Integers

_BATCH_SIZE = 96
_LEARNING_RATE = 0.012
_WEIGHT_DECAY = 0.03
_TEXTS_PER_CHUNK = 1024


def fit_heads(
    network: AnalysisNetwork,
    compute_features: Callable[[Sequence[str]], HeadLogits],
    examples: ExampleSet,
    negative_counts: Sequence[CountExample],
    step_count: int,
) -> None:
    """Train the heads of `network` for `step_count` steps. `compute_features` returns their inputs."""
    label_features: dict[str, Tensor] = {}
    token_features: dict[str, tuple[Tensor, Integers]] = {}
    token_texts = {e.text for group in (examples.counts, examples.deletions, negative_counts) for e in group}
    with torch.no_grad():
        for texts in batched(sorted({*examples.tagged_texts, *token_texts}), _TEXTS_PER_CHUNK, strict=False):
            for text, labels, tokens, offsets in zip(texts, *compute_features(texts), strict=True):
                label_features[text] = labels
                if text in token_texts:
                    token_features[text] = tokens.clone(), offsets
        network.label_head.mean.copy_(torch.stack(list(label_features.values())).mean(0))
        network.token_head.mean.copy_(torch.cat([tokens for tokens, _ in token_features.values()]).mean(0))

    layers = [
        layer for head in (network.label_head, network.token_head) for layer in (head.hidden, head.output)
    ]
    optimizer = torch.optim.AdamW(torch.nn.ModuleList(layers).parameters(), weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, total_steps=step_count)
    rng = np.random.default_rng(0)
    network.train()
    for _ in range(step_count):
        batch = sample_examples(examples, negative_counts, _BATCH_SIZE, rng)
        token_rows = [token_features[e.text] for group in (batch.counts, batch.deletions) for e in group]
        token_logits = network.token_head(torch.cat([tokens for tokens, _ in token_rows]))
        logits = HeadLogits(
            network.label_head(torch.stack([label_features[example.text] for example in batch.labels])),
            list(token_logits.split([len(offsets) for _, offsets in token_rows])),
            [offsets for _, offsets in token_rows],
        )
        compute_head_loss(logits, batch).backward()
        optimizer.step()
        schedule.step()
        network.zero_grad()
