"""A small convolutional network over hashed tokens. One forward function serves NumPy and torch."""

import struct
from collections.abc import Callable, Mapping, Sequence
from itertools import batched
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from models.architectures.analysis.decoding import TOKEN, decode_analyses, decode_labels
from models.core.analysis import Labels, SentenceAnalysis
from models.core.datatypes import Floats, Integers, normalize_rows
from models.core.weights import Weights
from models.nlp.chunk_cache import ChunkCache

DILATIONS = (1, 2, 4)
"""One residual convolution of width 3 for each, so that a token sees 7 neighbours on either side."""

_STEM_CHARACTERS = 5
_TOKEN_ROW = struct.Struct("=5I")
"""The hashes of a token's word, stem, suffix and shape, and its length."""
_NEIGHBOR_STEPS = np.outer(DILATIONS, (-1, 0, 1))[..., None]
_LEXICAL_DIMENSIONS = 384
_TEXTS_PER_BATCH = 256
# The cosines of texts without a common word, chosen to match the scale of the encoder's vectors.
_MIN_TOPIC_COSINE = 0.55
_MIN_FACT_COSINE = 0.3


class StaticInputs(NamedTuple):
    """The tokens of several texts, concatenated. Each text has a boundary token at either end."""

    buckets: Any
    """For each token, the embedding rows of its word, stem, suffix and shape."""
    neighbors: Any
    """For each dilation and token, the indices of the convolution's three inputs, within the same text."""
    starts: Any
    """The index of each text's first token."""
    lengths: Any
    character_counts: Any
    """For each token. A boundary token has 0."""


def _pack_token(token: str, length: int | None = None) -> bytes:
    word = token.lower()
    shape = f"digits {len(token)}" if token[0].isdigit() else f"{token.istitle()} {token.isupper()}"
    return _TOKEN_ROW.pack(
        crc32(f"w {word}".encode("utf-8", "surrogatepass")),
        crc32(f"p {word[:_STEM_CHARACTERS]}".encode("utf-8", "surrogatepass")),
        crc32(f"s {word[-3:]}".encode("utf-8", "surrogatepass")),
        crc32(shape.encode()),
        len(token) if length is None else length,
    )


_CHUNK_CACHE = ChunkCache(TOKEN, _pack_token)
_START_ROW, _END_ROW = _pack_token("<s>", 0), _pack_token("</s>", 0)


def build_inputs(texts: Sequence[str], bucket_count: int) -> StaticInputs:
    packed_texts = [_START_ROW + _CHUNK_CACHE.pack_text(text) + _END_ROW for text in texts]
    table = np.frombuffer(b"".join(packed_texts), np.uint32).reshape(-1, _TOKEN_ROW.size // 4)
    lengths = np.array([len(packed) // _TOKEN_ROW.size for packed in packed_texts])
    ends = lengths.cumsum()
    starts = ends - lengths
    neighbors = np.maximum(np.arange(len(table)) + _NEIGHBOR_STEPS, starts.repeat(lengths))
    np.minimum(neighbors, (ends - 1).repeat(lengths), out=neighbors)
    buckets = (table[:, :-1] % bucket_count).astype(np.int64)
    return StaticInputs(
        buckets, neighbors.transpose(0, 2, 1).copy(), starts, lengths, table[:, -1].astype(np.int32)
    )


def _locate_tokens(texts: Sequence[str], character_counts: Integers, token_counts: Integers) -> Integers:
    """Return the concatenated `find_token_offsets` of `texts`, from the lengths of their tokens.

    `TOKEN` covers every character but white space, so the tokens partition those characters.
    """
    characters = np.array(["".join(texts)]).view("U1")
    positions = np.flatnonzero(~np.strings.isspace(characters))
    text_lengths = np.array(list(map(len, texts)))
    starts = positions[character_counts.cumsum() - character_counts]
    starts -= (text_lengths.cumsum() - text_lengths).repeat(token_counts)
    return np.column_stack([starts, starts + character_counts]).astype(np.int32)


def compute_logits(
    weights: Mapping[str, Any], embeddings: Any, inputs: StaticInputs, pool_max: Callable[[Any], Any]
) -> tuple[Any, Any]:
    """Return the label logits of each text and the logits of each token, boundary tokens included.

    `embeddings` has one row for each token. `pool_max` reduces token rows to the maximum of each text.
    """
    hidden = embeddings @ weights["projection"]
    for layer, neighbors in enumerate(inputs.neighbors):
        update = hidden[neighbors].reshape(len(hidden), -1) @ weights[f"kernel{layer}"]
        update += weights[f"bias{layer}"]
        hidden = hidden + update.clip(0, np.inf)  # NumPy vectorises `clip` only with both bounds.
    pooled = (pool_max(hidden) @ weights["pooling"] + weights["pooling_bias"]).clip(0, np.inf)
    label_logits = pooled @ weights["label_head"] + weights["label_bias"]
    return label_logits, hidden @ weights["token_head"] + weights["token_bias"]


class StaticAnalyzer:
    """The inference bundle. Its vectors are IDF-weighted hashed stems."""

    def __init__(self, weights: Weights) -> None:
        self._weights = {name: tensor.astype(np.float32) for name, tensor in weights.items()}

    def __call__(self, texts: Sequence[str], /) -> list[SentenceAnalysis]:
        batches = batched(texts, _TEXTS_PER_BATCH, strict=False)
        return [analysis for batch in batches for analysis in self._analyze_batch(batch)]

    def predict_labels(self, texts: Sequence[str]) -> list[Labels]:
        batches = batched(texts, _TEXTS_PER_BATCH, strict=False)
        return [labels for batch in batches for labels in decode_labels(self._run_network(batch)[1])]

    def _run_network(self, texts: Sequence[str]) -> tuple[StaticInputs, Floats, Floats]:
        table = self._weights["embeddings"]
        inputs = build_inputs(texts, len(table))
        label_logits, token_logits = compute_logits(
            self._weights,
            table.take(inputs.buckets.T, axis=0).sum(0),
            inputs,
            lambda hidden: np.maximum.reduceat(hidden, inputs.starts),
        )
        return inputs, label_logits, token_logits

    def _analyze_batch(self, texts: Sequence[str]) -> list[SentenceAnalysis]:
        inputs, label_logits, token_logits = self._run_network(texts)
        vectors = self._compute_lexical_vectors(inputs.buckets[:, 1], inputs.lengths)
        is_token = inputs.character_counts > 0
        token_counts = inputs.lengths - 2
        return decode_analyses(
            _shift_cosines(vectors, _MIN_TOPIC_COSINE),
            _shift_cosines(vectors, _MIN_FACT_COSINE),
            label_logits,
            token_logits.compress(is_token, axis=0),
            _locate_tokens(texts, inputs.character_counts[is_token], token_counts),
            token_counts.tolist(),
        )

    def _compute_lexical_vectors(self, stem_buckets: Integers, lengths: Integers) -> Floats:
        quotients, columns = np.divmod(stem_buckets, _LEXICAL_DIMENSIONS - 1)
        values = self._weights["idf"][stem_buckets] * (quotients % 2 * 2 - 1)
        cells = np.repeat(np.arange(len(lengths)), lengths) * _LEXICAL_DIMENSIONS + columns
        sums = np.bincount(cells, values, len(lengths) * _LEXICAL_DIMENSIONS)
        return normalize_rows(sums.reshape(len(lengths), -1).astype(np.float32))


def _shift_cosines(vectors: Floats, min_cosine: float) -> Floats:
    """Fill the unused last column so that orthogonal `vectors` have a cosine of `min_cosine`."""
    shifted = vectors * np.float32((1 - min_cosine) ** 0.5)
    shifted[:, -1] = min_cosine**0.5
    return normalize_rows(shifted)
