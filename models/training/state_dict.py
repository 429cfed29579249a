"""Reads and writes the trainable parameters of a network."""

import torch

from models.core.config import ModelConfig
from models.core.weights import build_weights_error, read_weights


def get_trainable_parameters(network: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    return {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}


def snapshot_parameters(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {
        name: parameter.detach().to("cpu", copy=True)
        for name, parameter in get_trainable_parameters(network).items()
    }


def load_trained_weights(network: torch.nn.Module, config: ModelConfig) -> None:
    """Load the weights file of `config` into `network`, which must be built as for training."""
    saved = read_weights(config)
    state = network.state_dict()
    adapters = {name for name in saved if name.endswith((".up", ".down"))}
    for name in get_trainable_parameters(network).keys() | (saved.keys() & state.keys()) | adapters:
        if name not in saved or name not in state or saved[name].shape != state[name].shape:
            raise build_weights_error(config, "they were trained with another config")
        state[name].copy_(torch.from_numpy(saved[name]))
