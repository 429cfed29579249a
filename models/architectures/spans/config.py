from typing import ClassVar, Literal

from pydantic import Field, NonNegativeInt, field_validator

from models.core.config import Job
from models.encoder.model_source import DEFAULT_ENCODER, Source
from models.training.config import TrainableConfig, TrainingSettings

type Scheme = Literal["binary", "five-way"]


class Config(TrainableConfig):
    """`training.data` lists directories of TREC Temporal Summarization judgements."""

    job: ClassVar[Job] = "story"

    encoder: Source = DEFAULT_ENCODER
    labels: Scheme = "binary"
    with_query: bool = False
    """Whether the story's query follows the sentence as context."""
    max_tokens: int = Field(128, ge=16)
    """The maximum tokens per encoder input. A longer sentence is split into windows."""
    trained_layers: NonNegativeInt | None = None
    adapter_rank: NonNegativeInt = 8
    threshold: float = Field(0.5, gt=0, lt=1)
    """The minimum probability for a word to be included in a span."""

    @field_validator("training")
    @classmethod
    def _use_held_out_topics_for_validation(cls, training: TrainingSettings) -> TrainingSettings:
        return training.model_copy(update={"validation": training.data})
