"""Rewrites a ModernBERT, the long-input encoder, into a form that exports well. Its results stay the same."""

from typing import Any

import transformers
from torch import Tensor, arange, cat, nn
from torch.nn.functional import pad

_ATTENTION = "perex_banded"


class _TokenScaledLinear(nn.Module):
    """A linear layer that rescales each token, since outlier activations would round the others to 0 in
    int8.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, inputs: Tensor) -> Tensor:
        scales = inputs.abs().amax(-1, keepdim=True) + 1e-6
        outputs: Tensor = (inputs / scales) @ self.linear.weight.T * scales
        return outputs if self.linear.bias is None else outputs + self.linear.bias


def prepare_for_export(transformer: transformers.PreTrainedModel) -> None:
    """Modify `transformer` in place, if it is a ModernBERT. Afterwards it accepts only unpadded windows."""
    if transformer.config.model_type != "modernbert":
        return
    transformers.AttentionInterface.register(_ATTENTION, _compute_attention)
    transformer.set_attn_implementation(_ATTENTION)
    for name, module in list(transformer.named_modules()):
        if name.endswith("mlp.Wo"):
            transformer.set_submodule(name, _TokenScaledLinear(module))


def _compute_attention(
    _layer: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    _mask: None,
    *,
    scaling: float,
    sliding_window: int | None,
    **_: Any,
) -> tuple[Tensor, None]:
    if sliding_window:
        attended = _compute_local_attention(query * scaling, key, value, sliding_window - 1)
    else:
        attended = (query * scaling @ key.transpose(-1, -2)).softmax(-1) @ value
    return attended.transpose(1, 2), None


def _compute_local_attention(query: Tensor, key: Tensor, value: Tensor, radius: int) -> Tensor:
    """Attend within `radius` by blocks: each attends to itself and its two neighbours, not to all tokens."""
    length = query.shape[-2]
    padding = (radius - length % radius) % radius

    def split_blocks(rows: Tensor, margin: int) -> Tensor:
        padded = pad(rows, (0, 0, margin, margin + padding))
        return padded.reshape(*rows.shape[:-2], -1, radius, rows.shape[-1])

    def gather_neighbour_blocks(rows: Tensor) -> Tensor:
        blocks = split_blocks(rows, radius)
        return cat([blocks[..., :-2, :, :], blocks[..., 1:-1, :, :], blocks[..., 2:, :, :]], dim=-2)

    padding_mask = gather_neighbour_blocks(query.new_ones(length, 1)).transpose(-1, -2)
    window_mask = (arange(3 * radius) - radius - arange(radius)[:, None]).abs() <= radius
    scores = (
        split_blocks(query, 0) @ gather_neighbour_blocks(key).transpose(-1, -2)
        + (padding_mask * window_mask - 1) * 1e9
    )
    return (scores.softmax(-1) @ gather_neighbour_blocks(value)).flatten(-3, -2)[..., :length, :]
