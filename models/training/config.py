"""The fields that every trainable model has."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from models.core.config import ModelConfig, Settings


class TrainingSettings(Settings):
    """The `[training]` table. An architecture may add fields in a subclass."""

    data: tuple[str, ...] = ()
    """Paths or fsspec URLs of the training files."""
    validation: tuple[str, ...] = ()
    data_terms: str = ""
    """Who made the data and on what terms, for the card."""
    seed: NonNegativeInt = 0
    steps: PositiveInt = 1000
    minutes: PositiveFloat | None = None
    """Fits the schedule into this time, if the steps would take longer."""
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 1e-3
    schedule: Literal["linear", "cosine", "constant"] = "linear"
    warmup_steps: NonNegativeInt = 50
    weight_decay: NonNegativeFloat = 0.01
    max_gradient_norm: PositiveFloat = 1.0
    validate_every: PositiveInt = 250
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """`auto` is bfloat16 where the processor has instructions for it."""
    stored_as: Literal["float16", "float32"] = "float16"


class TrainableConfig(ModelConfig):
    training: TrainingSettings = Field(default_factory=TrainingSettings)
