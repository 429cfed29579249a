"""The network, written once for two libraries: torch trains it, and NumPy runs it without importing torch."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from models.architectures.coverage.features import SENTENCE_FEATURES, WORD_FEATURES, Features

type Array = Any
"""A NumPy array or a torch tensor."""


class Operations(Protocol):
    """The operations whose NumPy and torch calls differ."""

    def apply_linear(self, rows: Array, weight: Array, bias: Array) -> Array: ...
    def take_rows(self, rows: Array, index: Array) -> Array: ...
    def compute_group_mean(self, rows: Array, group: Array) -> Array: ...
    def take_group_first(self, rows: Array, group: Array) -> Array: ...
    def compute_group_logsumexp(self, values: Array, group: Array) -> Array: ...
    def concatenate_columns(self, columns: Sequence[Array]) -> Array: ...
    def concatenate_neighbours(self, rows: Array) -> Array: ...
    def relu(self, rows: Array) -> Array: ...
    def dropout(self, rows: Array) -> Array: ...


class Logits(NamedTuple):
    """Log odds of being in a summary. Those of stems and pairs are for one of `SUMMARY_WORDS` words."""

    stems: Array
    pairs: Array
    sentences: Array


SUMMARY_WORDS = 40


def get_layer_sizes(width: int, embedding_dim: int, rounds: int) -> dict[str, tuple[int, int]]:
    """Return the input and output size of each linear layer. The keys are stored in the weights."""
    wide = 2 * width
    sizes = {
        "word": (WORD_FEATURES + embedding_dim, width),
        "phrase": (3 * width, width),
        "sentence": (SENTENCE_FEATURES, wide),
        "word_out": (width, 2),
        "sentence_hidden": (wide + width + 2, wide),
        "sentence_out": (wide, 1),
    }
    for round_index in range(rounds):
        sizes |= {
            f"{round_index}_gather": (width, wide),
            f"{round_index}_context": (6 * wide, wide),
            f"{round_index}_spread": (wide, width),
            f"{round_index}_stem": (width, width),
            f"{round_index}_phrase": (3 * width, width),
        }
    return sizes


def forward(ops: Operations, weights: Mapping[str, Array], features: Features, embeddings: Array) -> Logits:
    """Pass messages from words to sentences, between sentences, and back to words and their other uses.

    All pooling is by means, so the result does not depend on the number of articles.
    """

    def apply_linear(name: str, rows: Array) -> Array:
        return ops.apply_linear(rows, weights[f"{name}_weight"], weights[f"{name}_bias"])

    def apply_layer(name: str, rows: Array) -> Array:
        return ops.relu(apply_linear(name, rows))

    def broadcast_mean(rows: Array, group: Array) -> Array:
        return ops.take_rows(ops.compute_group_mean(rows, group), group)

    word_embeddings = ops.take_rows(embeddings, features.keys[:, 0]) + ops.take_rows(
        embeddings, features.keys[:, 1]
    )
    words = apply_layer("word", ops.concatenate_columns([features.words, word_embeddings]))
    words = words + apply_layer("phrase", ops.concatenate_neighbours(words))
    sentences = apply_layer("sentence", features.sentences)
    for round_index in range(sum(name.endswith("_gather_bias") for name in weights)):
        sentences = sentences + apply_layer(
            f"{round_index}_gather", ops.compute_group_mean(words, features.sentence)
        )
        context = [
            ops.concatenate_neighbours(sentences),
            ops.take_rows(ops.take_group_first(sentences, features.article), features.article),
            broadcast_mean(sentences, features.article),
            broadcast_mean(sentences, features.incident),
        ]
        sentences = sentences + apply_layer(
            f"{round_index}_context", ops.dropout(ops.concatenate_columns(context))
        )
        words = words + ops.take_rows(
            apply_linear(f"{round_index}_spread", ops.dropout(sentences)), features.sentence
        )
        words = words + ops.take_rows(
            apply_layer(f"{round_index}_stem", ops.compute_group_mean(words, features.stem)), features.stem
        )
        words = words + apply_layer(f"{round_index}_phrase", ops.concatenate_neighbours(ops.relu(words)))
    words = ops.relu(words)
    uses = apply_linear("word_out", words)
    pooled = ops.concatenate_columns(
        [sentences, ops.compute_group_mean(ops.concatenate_columns([words, uses / 4]), features.sentence)]
    )
    return Logits(
        stems=ops.compute_group_logsumexp(uses[:, 0], features.stem),
        pairs=ops.compute_group_logsumexp(uses[:, 1], features.pair),
        sentences=apply_linear("sentence_out", apply_layer("sentence_hidden", ops.dropout(pooled)))[:, 0],
    )
