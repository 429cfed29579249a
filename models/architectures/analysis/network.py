"""The encoder with adapters, and the heads that share its pass."""

from typing import override

import torch
from torch import Tensor, nn

from models.architectures.analysis.config import Config
from models.architectures.analysis.decoding import TOKEN_LOGIT_COUNT
from models.core.analysis import SENTENCE_LABELS
from models.encoder.lora import add_adapters
from models.encoder.network import EncoderInputs, SpanEncoder
from models.encoder.pretrained import load_pretrained

_FACT_RANK = 64
_HEAD_DIMENSIONS = 192
_HEAD_DROPOUT = 0.15
# Scaled inputs lower a head's effective learning rate, which suits the encoder's small batches.
_FACT_SCALE = 0.1
_HEAD_SCALE = 0.2


class Head(nn.Module):
    """A two-layer classifier. An encoder's states lie far from the origin, so it centres them first."""

    def __init__(self, feature_count: int, logit_count: int) -> None:
        super().__init__()
        self.mean = nn.Parameter(torch.zeros(feature_count))
        self.hidden = nn.Linear(feature_count, _HEAD_DIMENSIONS)
        self.output = nn.Linear(_HEAD_DIMENSIONS, logit_count)
        self.dropout = nn.Dropout(_HEAD_DROPOUT)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.hidden(self.dropout(features - self.mean) * _HEAD_SCALE).relu()
        logits: Tensor = self.output(self.dropout(hidden) * _HEAD_SCALE)
        return logits


class AnalysisNetwork(SpanEncoder):
    """Reads one text per window. `tokens` has a row for each subword; the other outputs have one row."""

    def __init__(self, config: Config) -> None:
        super().__init__(load_pretrained(config.encoder), "mean")
        add_adapters(self.transformer, layers=config.trained_layers, rank=config.adapter_rank)
        # The fact vector starts as the pretrained sentence vector, and learns a low-rank residual.
        self.fact_projection = nn.Linear(2 * self.hidden_size, _FACT_RANK)
        self.fact_head = nn.Linear(_FACT_RANK, self.hidden_size)
        nn.init.zeros_(self.fact_head.weight)
        self.label_head = Head(4 * self.hidden_size, len(SENTENCE_LABELS))
        self.token_head = Head(2 * self.hidden_size, TOKEN_LOGIT_COUNT)

    @override
    def forward(self, inputs: EncoderInputs) -> dict[str, Tensor]:
        features = self.compute_features(inputs)
        return features | {
            "logits": self.label_head(features["logits"]),
            "tokens": self.token_head(features["tokens"]),
        }

    def compute_features(self, inputs: EncoderInputs) -> dict[str, Tensor]:
        """Return the outputs of `forward`, with each head's input in place of its logits."""
        layers = self.transformer(
            inputs_embeds=inputs.embeddings, attention_mask=inputs.mask, output_hidden_states=True
        ).hidden_states
        # The last layer of a sentence encoder blurs its tokens together, so the heads also read a middle one.
        last, middle = layers[-1], layers[len(layers) // 2]
        weights = torch.ones_like(last[..., :1]) if inputs.mask is None else inputs.mask[..., None].to(last)

        def pool_mean(states: Tensor) -> Tensor:
            return (states * weights).sum(1, keepdim=True) / weights.sum(1, keepdim=True)

        pooled = torch.cat([last[:, :1], pool_mean(last)], -1)
        return {
            "topics": last[:, :1],
            "facts": last[:, :1] + self.fact_head(_FACT_SCALE * self.fact_projection(pooled)),
            # The first word shows most connectives and pronouns.
            "logits": torch.cat([pooled, middle[:, 1:2], pool_mean(middle)], -1),
            "tokens": torch.cat([last, middle], -1),
        }
