"""Runs the encoder network in torch on batches of texts, for training."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from models.architectures.analysis.decoding import decode_analyses
from models.architectures.analysis.inputs import encode_texts
from models.architectures.analysis.loss import HeadLogits
from models.architectures.analysis.network import AnalysisNetwork
from models.core.analysis import SentenceAnalysis
from models.encoder.tokenizer import EncoderTokenizer
from models.encoder.torch_backend import collate_windows

_TEXTS_PER_PASS = {"cuda": 512}
_DEFAULT_TEXTS_PER_PASS = 10


class Predictions(NamedTuple):
    """One row for each text."""

    topic_vectors: Tensor
    fact_vectors: Tensor
    logits: HeadLogits

    def decode_rows(self) -> list[SentenceAnalysis]:
        tensors = (
            self.topic_vectors,
            self.fact_vectors,
            self.logits.labels,
            torch.cat(list(self.logits.tokens)),
        )
        topics, facts, labels, tokens = (tensor.cpu().numpy() for tensor in tensors)
        offsets = self.logits.offsets
        return decode_analyses(
            topics, facts, labels, tokens, np.concatenate(offsets), list(map(len, offsets))
        )


def predict_texts(
    network: AnalysisNetwork,
    tokenizer: EncoderTokenizer,
    texts: Sequence[str],
    max_tokens: int,
    dropout_rates: Sequence[float] | None = None,
    *,
    apply_heads: bool = True,
) -> Predictions:
    """Run `network` on `texts`, sorted by length to limit padding, and return rows in the order of `texts`.

    `dropout_rates` gives, for each text, the probability that a subword's embedding is zeroed. Without
    `apply_heads`, the heads' inputs are returned in place of their logits.
    """
    device = network.transformer.device
    encoded_texts = encode_texts(tokenizer, texts, max_tokens)
    order = np.argsort([len(encoded.window.ids) for encoded in encoded_texts], kind="stable").tolist()
    passes = []
    token_logits: dict[int, Tensor] = {}
    for indices in batched(order, _TEXTS_PER_PASS.get(device.type, _DEFAULT_TEXTS_PER_PASS), strict=False):
        batch = [encoded_texts[index] for index in indices]
        inputs = collate_windows(network, [encoded.window for encoded in batch])
        if dropout_rates:
            rates = torch.tensor([dropout_rates[index] for index in indices], device=device)
            is_retained = torch.rand(inputs.embeddings.shape[:2], device=device) >= rates[:, None]
            is_retained[:, 0] = True
            inputs = inputs._replace(embeddings=inputs.embeddings * is_retained[..., None])
        passes.append(outputs := network(inputs) if apply_heads else network.compute_features(inputs))
        token_counts = [len(encoded.offsets) for encoded in batch]
        rows = torch.from_numpy(np.repeat(np.arange(len(batch)), token_counts))
        columns = torch.from_numpy(np.concatenate([encoded.subword_indices for encoded in batch]))
        token_logits.update(
            zip(indices, outputs["tokens"][rows, columns].float().split(token_counts), strict=True)
        )

    def gather_output(name: str) -> Tensor:
        return torch.cat([outputs[name][:, 0] for outputs in passes]).float()[torch.tensor(order).argsort()]

    return Predictions(
        normalize(gather_output("topics")),
        normalize(gather_output("facts")),
        HeadLogits(
            gather_output("logits"),
            [token_logits[index] for index in range(len(texts))],
            [encoded.offsets for encoded in encoded_texts],
        ),
    )
