from typing import ClassVar, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from models.core.config import Job
from models.encoder.config import EncoderConfig, EncoderTrainingConfig


class AnalysisTrainingConfig(EncoderTrainingConfig):
    """`data` and `validation` are glob patterns of label files, whose format is in docs/analysis.md."""

    source_directory: str = "."
    """The directory of the data sets that label records refer to."""
    corpus: tuple[str, ...] = ()
    """Files from `perex prepare`. Their sentences are the input for distillation."""
    corpus_texts: PositiveInt | None = None
    """The maximum number of texts taken from `corpus`."""
    corpus_ratio: PositiveFloat = 1.0
    """Corpus texts per step, as a multiple of `batch_size`."""
    teacher: str = ""
    """For `analysis-static`: a trained analysis that labels `corpus`, which adds to the examples."""
    head_steps: NonNegativeInt = 0
    """Steps that fit the heads alone, before the encoder is tuned."""
    word_dropout: float = Field(0.05, ge=0, lt=1)


class Config(EncoderConfig):
    job: ClassVar[Job] = "analysis"

    architecture: Literal["analysis", "analysis-static"]
    hash_buckets: PositiveInt = 32_768
    """The size of the static model's embedding table."""
    training: AnalysisTrainingConfig = Field(default_factory=AnalysisTrainingConfig)

    @property
    def is_static(self) -> bool:
        return self.architecture == "analysis-static"
