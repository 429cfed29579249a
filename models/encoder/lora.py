"""Low-rank adapters (LoRA): what training changes in an encoder, in a few hundred kilobytes."""

import torch
from torch import nn


class LoraLinear(nn.Module):
    """A frozen linear layer plus a trained correction of low rank."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(rank, frozen.in_features) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.frozen(inputs) + inputs @ self.down.T @ self.up.T
        return outputs

    @torch.no_grad()
    def merge_weights(self) -> nn.Linear:
        self.frozen.weight += self.up @ self.down
        return self.frozen


def add_adapters(transformer: nn.Module, *, layers: int | None, rank: int) -> None:
    """Make the top `layers` (None: all) trainable, through adapters of `rank` or, if it is 0, in full."""
    stacks = [list(module) for module in transformer.modules() if isinstance(module, nn.ModuleList)]
    stack = max(stacks, key=len)
    for layer in stack if layers is None else stack[::-1][:layers]:
        if not rank:
            layer.requires_grad_(True)
            continue
        for name, module in list(layer.named_modules()):
            if isinstance(module, nn.Linear):
                layer.set_submodule(name, LoraLinear(module, rank))


def merge_adapters(network: nn.Module) -> None:
    """Fold every adapter into its layer, after which it costs nothing to run."""
    for name, module in list(network.named_modules()):
        if isinstance(module, LoraLinear):
            network.set_submodule(name, module.merge_weights())
