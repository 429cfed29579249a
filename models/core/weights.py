"""The weights file: safetensors with a format version. Reading it needs no torch."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from models.common.errors import ModelError
from models.core.config import FORMAT_VERSION, ModelConfig

type Weights = Mapping[str, NDArray[Any]]

_VERSION_KEY = "perex_format"


def serialize_weights(weights: Weights) -> bytes:
    return save(dict(weights), metadata={_VERSION_KEY: str(FORMAT_VERSION)})


def read_weights(config: ModelConfig) -> Weights:
    """Return every tensor of the weights file of `config`, in its stored dtype."""
    try:
        with safe_open(config.weights_path, framework="numpy") as file:
            version = (file.metadata() or {}).get(_VERSION_KEY)
            if version != str(FORMAT_VERSION):
                raise build_weights_error(
                    config, f"their format is {version or 'unknown'}, not {FORMAT_VERSION}"
                )
            return {name: file.get_tensor(name) for name in file.offset_keys()}
    except (OSError, SafetensorError) as error:
        raise build_weights_error(config, str(error)) from None


def build_weights_error(config: ModelConfig, reason: str) -> ModelError:
    return ModelError(
        "weights_unusable",
        f"The weights {config.weights_path} can't be used: {reason}. "
        f"Restore the file, or train the model again: perex train {config.name}",
        model=config.name,
        path=str(config.weights_path),
        reason=reason,
    )
