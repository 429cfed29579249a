from typing import ClassVar

from pydantic import Field, NonNegativeFloat, PositiveInt

from models.core.config import Job
from models.training.config import TrainableConfig, TrainingSettings


class SelectorTrainingSettings(TrainingSettings):
    """`data` and `validation` name files from `python -m benchmarks.selection --examples`."""

    feature_noise: NonNegativeFloat = 0.3
    """The standard deviation of the noise on each standardised feature."""


class Config(TrainableConfig):
    job: ClassVar[Job] = "selection"

    width: PositiveInt = 48
    """The dimension of a sentence's hidden layer."""
    pair_width: PositiveInt = 16
    training: SelectorTrainingSettings = Field(default_factory=SelectorTrainingSettings)
