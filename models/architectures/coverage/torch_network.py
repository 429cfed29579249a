"""The network's weights and operations in torch, for training."""

from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from models.architectures.coverage.features import Features
from models.architectures.coverage.network import Logits, forward, get_layer_sizes


class _TorchOperations:
    """The operations of one forward pass."""

    def __init__(self, dropout_rate: float) -> None:
        self.dropout_rate = dropout_rate
        # Cached by tensor identity: on a GPU, each bincount waits for the device.
        self._get_sizes = cache(torch.bincount)

    def apply_linear(self, rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        # A CPU compiles a bfloat16 kernel for each new shape, so the shapes are kept few.
        step = 1 << max(len(rows).bit_length() - 4, 0)
        return torch.addmm(bias, functional.pad(rows, (0, 0, 0, -len(rows) % step)), weight)[: len(rows)]

    def take_rows(self, rows: Tensor, index: Tensor) -> Tensor:
        return rows.index_select(0, index)

    def compute_group_mean(self, rows: Tensor, group: Tensor) -> Tensor:
        sizes = self._get_sizes(group)
        return rows.new_zeros(len(sizes), rows.shape[1]).index_add(0, group, rows) / sizes[:, None]

    def take_group_first(self, rows: Tensor, group: Tensor) -> Tensor:
        sizes = self._get_sizes(group)
        return rows[sizes.cumsum(0) - sizes]

    def compute_group_logsumexp(self, values: Tensor, group: Tensor) -> Tensor:
        powers = values.float().clamp(-30, 30).exp()
        return powers.new_zeros(len(self._get_sizes(group))).index_add(0, group, powers).log()

    def concatenate_columns(self, columns: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(columns), dim=1)

    def concatenate_neighbours(self, rows: Tensor) -> Tensor:
        padded = functional.pad(rows, (0, 0, 1, 1))
        return self.concatenate_columns([padded[:-2], rows, padded[2:]])

    def relu(self, rows: Tensor) -> Tensor:
        return rows.relu()

    def dropout(self, rows: Tensor) -> Tensor:
        if not self.dropout_rate:
            return rows
        retained = torch.rand(rows.shape, device=rows.device) >= self.dropout_rate
        return rows * retained / (1 - self.dropout_rate)


class Network(torch.nn.Module):
    def __init__(self, embeddings: Tensor, width: int, rounds: int, dropout: float) -> None:
        super().__init__()
        self._dropout = dropout
        self.meanings = torch.nn.Parameter(embeddings)
        self.layers = torch.nn.ParameterDict()
        for name, (inputs, outputs) in get_layer_sizes(width, embeddings.shape[1], rounds).items():
            self.layers[f"{name}_weight"] = torch.randn(inputs, outputs) * 0.6 / inputs**0.5
            # Most words are in no summary.
            self.layers[f"{name}_bias"] = torch.full((outputs,), -3.0 if name.endswith("_out") else 0.0)

    def forward(self, features: Features) -> Logits:
        operations = _TorchOperations(self._dropout if self.training else 0.0)
        return forward(operations, dict(self.layers), features, self.meanings)
