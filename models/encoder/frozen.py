"""Embeddings from a pretrained encoder without fine-tuning."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from models.core.bundle import Runtime
from models.core.datatypes import Floats, normalize_rows
from models.encoder.backend import EncoderSpec, encode_incidents
from models.encoder.backend_factory import open_backend
from models.encoder.config import Pooling
from models.encoder.model_source import DEFAULT_ENCODER
from models.encoder.tokenizer import EncoderTokenizer
from models.encoder.windows import build_sentence_windows, tokenize_articles

if TYPE_CHECKING:
    from models.encoder.network import SpanEncoder


def build_frozen_spec(encoder: str, pooling: Pooling, *, int8: bool) -> EncoderSpec:
    def build_network() -> SpanEncoder:
        from models.encoder.network import SpanEncoder
        from models.encoder.pretrained import load_pretrained

        return SpanEncoder(load_pretrained(encoder), pooling)

    return EncoderSpec(encoder, build_network, (pooling,), int8)


class FrozenEncoder:
    """A sentence's vectors depend on that sentence alone, so they may be cached."""

    def __init__(
        self,
        runtime: Runtime,
        encoder: str = DEFAULT_ENCODER,
        *,
        pooling: Pooling = "cls",
        max_tokens: int = 128,
        int8: bool = True,
    ) -> None:
        self.tokenizer = EncoderTokenizer(encoder, runtime.on_progress)
        self._backend = open_backend(build_frozen_spec(encoder, pooling, int8=int8), runtime)
        self._max_tokens = max_tokens

    def embed_sentences(self, sentences: Sequence[str]) -> Floats:
        """Return one unit vector for each of `sentences`. One longer than `max_tokens` is encoded in
        pieces.
        """
        windows = list(
            build_sentence_windows(tokenize_articles(self.tokenizer, [sentences or [""]], self._max_tokens))
        )
        return normalize_rows(encode_incidents(self._backend, [windows], ["vectors"])[0]["vectors"])[
            : len(sentences)
        ]

    def embed_tokens(self, sentences: Sequence[str]) -> list[Floats]:
        """Return, for each of `sentences`, one unit vector for each token other than BOS and EOS."""
        windows = list(
            build_sentence_windows(tokenize_articles(self.tokenizer, [sentences], self._max_tokens))
        )
        pieces: list[list[Floats]] = [[] for _ in sentences]
        for window, output in zip(windows, self._backend(windows, ["tokens"]), strict=True):
            end = len(window.ids) - len(self.tokenizer.eos_ids)
            pieces[window.sentence_indices[0]].append(output["tokens"][len(self.tokenizer.bos_ids) : end])
        return [normalize_rows(np.concatenate(rows)) for rows in pieces]
