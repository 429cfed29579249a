"""The config fields of a model that is built on a pretrained encoder."""

from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from models.encoder.model_source import DEFAULT_ENCODER, Source
from models.training.config import TrainableConfig, TrainingSettings

type Pooling = Literal["cls", "pooler", "mean", "max"]


class EncoderTrainingConfig(TrainingSettings):
    records_per_file: PositiveInt | None = None
    """The size of a random sample of each training file, so that a large file does not dominate."""
    validation_records_per_file: PositiveInt | None = None
    start_from: str = ""
    """A trained model on the same encoder, whose weights this one begins with."""


class EncoderConfig(TrainableConfig):
    encoder: Source = DEFAULT_ENCODER
    pooling: Pooling = "mean"
    max_tokens: int = Field(128, ge=8)
    """The maximum window length, capped by the encoder's own limit."""
    trained_layers: NonNegativeInt | None = None
    """How many of the encoder's layers, from the top, training changes. All when left out."""
    adapter_rank: NonNegativeInt = 8
    """The rank of their adapters. With 0 the layers are trained, and stored, in full."""
    int8: bool = True
    """Whether a CPU multiplies in 8 bits."""

    @model_validator(mode="before")
    @classmethod
    def _resolve_encoder_path(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Resolve a relative `encoder` against the model's directory, or else the working directory."""
        encoder = fields.get("encoder")
        if isinstance(encoder, str) and encoder.startswith(".") and (fields["directory"] / encoder).is_dir():
            return fields | {"encoder": str((fields["directory"] / encoder).resolve())}
        return fields
