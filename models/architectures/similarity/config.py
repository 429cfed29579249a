from typing import Literal

from pydantic import Field

from models.core.similarity_mapping import MAX_SIMILARITY, SimilarityMapping
from models.encoder.config import EncoderConfig, EncoderTrainingConfig


class SimilarityTraining(EncoderTrainingConfig):
    data_provider: Literal["pairs", "tsv"] = "pairs"
    """JSON Lines of `a`, `b` and `score`, or the same three as the first columns of a table."""
    loss: Literal["mse", "huber"] = "mse"


class Config(EncoderConfig):
    tensor_provider: Literal["sentence"] = "sentence"
    mapping: SimilarityMapping = "absolute"
    representative: Literal["centrality", "uniqueness", "sum"] = "centrality"
    cutoff: float | None = Field(None, ge=0, le=MAX_SIMILARITY)
    """With no length given, clusters merge up to this distance. Left out, n sentences make √n clusters."""
    training: SimilarityTraining = Field(default_factory=SimilarityTraining)

    @property
    def needs_weights(self) -> bool:
        return self.architecture != "kmeans"
