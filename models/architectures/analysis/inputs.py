"""Builds the encoder's input for a text, aligned with the tokens of `decoding`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.architectures.analysis.decoding import find_token_offsets
from models.core.datatypes import Integers
from models.encoder.tokenizer import EncoderTokenizer
from models.encoder.windows import Window

_SENTENCE_INDICES = np.zeros(1, np.int64)
_POSITIONS = np.zeros((1, 2), np.float32)


class EncodedText(NamedTuple):
    window: Window
    offsets: Integers
    """The offsets of the tokens that fit in `window`."""
    subword_indices: Integers
    """For each of those tokens, the index of its first subword in `window`."""


def encode_texts(tokenizer: EncoderTokenizer, texts: Sequence[str], max_tokens: int) -> list[EncodedText]:
    """Return one window for each of `texts`, truncated to `max_tokens` subwords."""
    capacity = min(max_tokens, tokenizer.max_tokens) - len(tokenizer.bos_ids) - len(tokenizer.eos_ids)
    encodings = tokenizer.tokenizer.encode_batch(list(texts), add_special_tokens=False)
    encoded_texts = []
    for text, encoding in zip(texts, encodings, strict=True):
        ids = np.array(tokenizer.bos_ids + encoding.ids[:capacity] + tokenizer.eos_ids, np.int64)
        subword_ends = [end for _, end in encoding.offsets[:capacity]]
        offsets = find_token_offsets(text)
        indices = np.searchsorted(subword_ends, offsets[:, 0], side="right")
        fits = indices < len(subword_ends)
        window = Window(ids, np.array([[0, len(ids)]], np.int64), _SENTENCE_INDICES, _POSITIONS)
        encoded_texts.append(EncodedText(window, offsets[fits], indices[fits] + len(tokenizer.bos_ids)))
    return encoded_texts
