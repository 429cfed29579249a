"""Runs the network over a long text in chunks, so that its activations do not grow with the text."""

from collections.abc import Callable

import numpy as np

from models.architectures.coverage.features import Features
from models.architectures.coverage.network import Logits
from models.architectures.coverage.tokenization import rank_values
from models.core.datatypes import Integers

CHUNK_WORDS = 30_000


def compute_logits_in_chunks(compute_logits: Callable[[Features], Logits], features: Features) -> Logits:
    """Return the logits of `features`, passing about CHUNK_WORDS words at a time to `compute_logits`.

    The features describe the whole text, so only the network's pooling is limited to a chunk. A concept's
    logit is the log-sum-exp over its occurrences, and so accumulates over the chunks.
    """
    if len(features.stem) <= CHUNK_WORDS:
        return compute_logits(features)
    sentence_count = len(features.article)
    chunk_count = -(-len(features.stem) // CHUNK_WORDS)
    starts = np.unique(features.sentence[np.arange(chunk_count) * len(features.stem) // chunk_count])
    stems, pairs = (np.full(ids.max() + 1, -np.inf, np.float32) for ids in (features.stem, features.pair))
    sentences = np.empty(sentence_count, np.float32)
    for start, end in zip(starts, [*starts[1:], sentence_count], strict=True):
        # As context only: the neighbouring sentences, and the lead of the article that the chunk starts in.
        is_included = np.zeros(sentence_count, dtype=bool)
        is_included[max(start - 1, 0) : end + 1] = True
        is_included[features.article.searchsorted(features.article[start])] = True
        rows, words = np.flatnonzero(is_included), np.flatnonzero(is_included[features.sentence])
        is_context = (features.sentence[words] < start) | (features.sentence[words] >= end)
        stem_ids, stem = _index_concepts(features.stem[words], is_context)
        pair_ids, pair = _index_concepts(features.pair[words], is_context)
        logits = compute_logits(
            Features(
                words=features.words[words],
                sentences=features.sentences[rows],
                keys=features.keys[words],
                stem=stem,
                pair=pair,
                sentence=rank_values(features.sentence[words])[1],
                article=rank_values(features.article[rows])[1],
                incident=features.incident[rows],
            )
        )
        sentences[start:end] = logits.sentences[(rows >= start) & (rows < end)]
        for totals, ids, chunk_logits in ((stems, stem_ids, logits.stems), (pairs, pair_ids, logits.pairs)):
            totals[ids[ids >= 0]] = np.logaddexp(totals[ids[ids >= 0]], chunk_logits[ids >= 0])
    return Logits(stems, pairs, sentences)


def _index_concepts(ids: Integers, is_context: np.ndarray) -> tuple[Integers, Integers]:
    """Return the distinct `ids` and each word's index among them. Context words get negative ids."""
    return rank_values(np.where(is_context, -1 - ids, ids))
