"""Arranges sentences in token windows, so that every token of every sentence is encoded.

A sentence longer than a window is encoded in pieces, whose results are averaged.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.core.datatypes import Floats
from models.encoder.tokenizer import EncoderTokenizer

type Ids = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Window:
    """One input of the encoder."""

    ids: Ids
    spans: Ids
    """The start and end, within `ids`, of each sentence or piece that this window produces an output for."""
    sentence_indices: Ids
    """The sentence that each span belongs to."""
    positions: Floats
    """For each span, the sentence's index in its article and the article's in the incident.

    A model may append further features of the sentence.
    """


@dataclass(frozen=True, slots=True)
class TokenizedText:
    """Sentences as one sequence of ids, each delimited by its own BOS and EOS tokens."""

    ids: Ids
    bounds: Ids
    """Piece i is `ids[bounds[i]:bounds[i + 1]]`."""
    sentence_indices: Ids
    positions: Floats
    max_tokens: int

    def build_window(self, start: int, end: int, first: int, last: int) -> Window:
        """Return the window of tokens `start` to `end`, with outputs for the pieces `first` up to `last`."""
        spans = np.stack([self.bounds[first:last], self.bounds[first + 1 : last + 1]], axis=1) - start
        sentence_indices = self.sentence_indices[first:last]
        return Window(self.ids[start:end], spans, sentence_indices, self.positions[sentence_indices])


def tokenize_articles(
    tokenizer: EncoderTokenizer, articles: Sequence[Sequence[str]], max_tokens: int
) -> TokenizedText:
    window_size = min(max_tokens, tokenizer.max_tokens)
    capacity = window_size - len(tokenizer.bos_ids) - len(tokenizer.eos_ids)
    ids: list[int] = []
    bounds, sentence_indices = [0], []
    for sentence_index, sentence_ids in enumerate(
        tokenizer.encode([sentence for article in articles for sentence in article])
    ):
        piece_count = -(-len(sentence_ids) // capacity) or 1
        for piece in range(piece_count):
            ids += (
                tokenizer.bos_ids
                + sentence_ids[
                    len(sentence_ids) * piece // piece_count : len(sentence_ids) * (piece + 1) // piece_count
                ]
            )
            ids += tokenizer.eos_ids
            bounds.append(len(ids))
            sentence_indices.append(sentence_index)
    positions = [(row, index) for index, article in enumerate(articles) for row in range(len(article))]
    return TokenizedText(
        np.array(ids, np.int64),
        np.array(bounds, np.int64),
        np.array(sentence_indices, np.int64),
        np.array(positions, np.float32).reshape(-1, 2),
        window_size,
    )


def build_sentence_windows(text: TokenizedText) -> Iterator[Window]:
    """Yield one window for each sentence, without context."""
    for piece in range(len(text.sentence_indices)):
        yield text.build_window(text.bounds[piece], text.bounds[piece + 1], piece, piece + 1)


def build_context_windows(text: TokenizedText) -> Iterator[Window]:
    """Yield one window centred on each sentence. At either end of `text` it is shifted, not padded."""
    for piece in range(len(text.sentence_indices)):
        start = (text.bounds[piece] + text.bounds[piece + 1] - text.max_tokens + 1) // 2
        start = max(0, min(start, len(text.ids) - text.max_tokens))
        yield text.build_window(start, start + text.max_tokens, piece, piece + 1)


def build_sliding_windows(text: TokenizedText, overlap: int) -> Iterator[Window]:
    """Yield windows of as many sentences as fit. Adjacent windows share about `overlap` tokens as context."""
    bounds, first, margin = text.bounds, 0, min(overlap, text.max_tokens // 2) // 2
    while first < len(text.sentence_indices):
        start = bounds[
            np.searchsorted(bounds, max(bounds[first] - margin, bounds[first + 1] - text.max_tokens))
        ]
        end = bounds[np.searchsorted(bounds, start + text.max_tokens, side="right") - 1]
        output_end = end if end == bounds[-1] else end - margin
        last = max(first + 1, int(np.searchsorted(bounds, output_end, side="right")) - 1)
        yield text.build_window(start, end, first, last)
        first = last


def average_by_sentence(windows: Sequence[Window], values: Sequence[NDArray[Any]]) -> Floats:
    """Average `values`, which has one row for each span of `windows`, into one row for each sentence."""
    rows = np.concatenate(values, dtype=np.float32)
    _, first_rows, counts = np.unique(
        np.concatenate([window.sentence_indices for window in windows]), return_index=True, return_counts=True
    )
    means: Floats = (np.add.reduceat(rows, first_rows).T / counts.astype(np.float32)).T
    return means
