"""A transformer that returns one vector for each span of its input."""

from typing import NamedTuple, Self, override

import torch
import transformers
from torch import Tensor, nn

from models.common.errors import ModelError
from models.encoder.config import Pooling
from models.encoder.tokenizer import get_token_limit


class EncoderInputs(NamedTuple):
    """A batch of windows. It holds embeddings, not ids, so that no export has to copy the table."""

    embeddings: Tensor
    spans: Tensor
    positions: Tensor
    mask: Tensor | None = None


class SpanEncoder(nn.Module):
    position_columns = 2
    """The width of the `positions` that it reads."""

    def __init__(
        self, transformer: transformers.PreTrainedModel, pooling: Pooling, *, marks: bool = False
    ) -> None:
        """With `marks`, the tokens inside a span are of token type 1."""
        super().__init__()
        if pooling == "pooler" and getattr(transformer, "pooler", None) is None:
            raise ModelError("pooler_missing", "This encoder has no pooler. Set pooling to cls, mean or max.")
        self.transformer, self.pooling = transformer, pooling
        self.hidden_size: int = transformer.config.hidden_size
        self.max_tokens = get_token_limit(transformer.config.to_dict())
        # Type 1 is learnt as an offset from type 0, since most encoders have no trained second type.
        self.mark = nn.Parameter(torch.zeros(self.hidden_size)) if marks else None

    @property
    def embedding_table(self) -> nn.Module:
        return self.transformer.get_input_embeddings()

    @override
    def train(self, mode: bool = True) -> Self:
        """The transformer's own dropout stays off: adapters gain little from it, and it slows every step."""
        super().train(mode)
        self.transformer.eval()
        return self

    def forward(self, inputs: EncoderInputs) -> dict[str, Tensor]:
        token_indices = torch.arange(inputs.embeddings.shape[1], device=inputs.spans.device)
        span_mask = (token_indices >= inputs.spans[..., :1]) & (token_indices < inputs.spans[..., 1:])
        embeddings = inputs.embeddings
        if self.mark is not None:
            embeddings = embeddings + span_mask.to(embeddings.dtype).sum(1).unsqueeze(-1) * self.mark
        tokens = self.transformer(inputs_embeds=embeddings, attention_mask=inputs.mask).last_hidden_state
        return {"tokens": tokens, "vectors": self._pool_spans(tokens, span_mask, inputs.spans)}

    def _pool_spans(self, tokens: Tensor, span_mask: Tensor, spans: Tensor) -> Tensor:
        if self.pooling == "mean":
            weights = span_mask.to(tokens.dtype)
            return weights / weights.sum(-1, keepdim=True).clamp(min=1) @ tokens
        first_tokens = tokens.gather(1, spans[..., :1].expand(-1, -1, self.hidden_size))
        if self.pooling == "max":
            span_indices = (
                span_mask.long() * torch.arange(spans.shape[1], device=spans.device)[:, None]
            ).sum(1)
            members = tokens.masked_fill(span_mask.long().sum(1).unsqueeze(-1) == 0, -1e4)
            maxima = first_tokens.scatter_reduce(
                1, span_indices.unsqueeze(-1).expand_as(members), members, "amax"
            )
            return maxima.reshape(len(tokens), -1, self.hidden_size)  # The exporter loses track of its rank.
        if self.pooling == "pooler":
            pooled: Tensor = self.transformer.pooler(first_tokens.reshape(-1, 1, self.hidden_size))  # type: ignore[operator]
            return pooled.reshape_as(first_tokens)
        return first_tokens
