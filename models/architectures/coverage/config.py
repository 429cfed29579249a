from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from models.encoder.model_source import DEFAULT_ENCODER, Source
from models.training.config import TrainableConfig, TrainingSettings


class CoverageTraining(TrainingSettings):
    shares: tuple[PositiveFloat, ...] = ()
    """How often each file of `data` is drawn from. Left out, every incident counts the same."""
    dropout: float = Field(0.1, ge=0, lt=1)
    vocabulary: PositiveInt = 14_000
    """The maximum number of stems and endings with an embedding, in each language."""
    learning_rate: PositiveFloat = 2e-3
    start_from: str = ""
    """A trained model of the same shape, whose weights and vocabulary this one begins with."""


class Config(TrainableConfig):
    encoder: Source = DEFAULT_ENCODER
    """Initialises the embeddings."""
    shortlist: NonNegativeInt = 0
    """About how many sentences of several articles the encoder analyses. With 0 the analysis is static."""
    width: PositiveInt = 64
    """The dimension of a word's contextual representation."""
    meaning: PositiveInt = 32
    """The dimension of a vocabulary embedding."""
    rounds: PositiveInt = 1
    """The number of message-passing rounds between words and sentences."""
    training: CoverageTraining = Field(default_factory=CoverageTraining)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.width, self.meaning, self.rounds
