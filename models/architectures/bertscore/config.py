from typing import ClassVar

from pydantic import Field

from models.core.config import Job, ModelConfig
from models.encoder.model_source import DEFAULT_ENCODER, Source

type BertScoreInput = tuple[tuple[str, ...], tuple[str, ...]]
"""The model's input: summaries of one incident, and its references."""

type BertScore = tuple[float, float, float]
"""Precision, recall and F1. The output has one for each summary, averaged over the references."""


class Config(ModelConfig):
    job: ClassVar[Job] = "evaluation"

    encoder: Source = DEFAULT_ENCODER
    max_tokens: int = Field(512, ge=8)
    """A longer text is read in pieces."""
    int8: bool = True

    @property
    def needs_weights(self) -> bool:
        return False
