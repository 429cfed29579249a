from typing import ClassVar

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from models.core.config import Job
from models.training.config import TrainableConfig, TrainingSettings


class RelevanceTrainingSettings(TrainingSettings):
    """`data` and `validation` name TREC Temporal Summarization directories."""

    held_out_topics: tuple[str, ...] = ()
    """Topic ids excluded from both, for cross-validation."""
    penalty: NonNegativeFloat = 12
    """L2 penalty of the initial Poisson regression."""
    reader_pairs: PositiveInt = 24
    """Number of antithetic weight perturbations that are evaluated on each topic in a step."""
    spread: PositiveFloat = 0.04
    """Standard deviation of the perturbations. Large values prevent overfitting to single sentences."""


class Config(TrainableConfig):
    job: ClassVar[Job] = "story"

    training: RelevanceTrainingSettings = Field(default_factory=RelevanceTrainingSettings)
