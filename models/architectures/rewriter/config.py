from typing import ClassVar

from pydantic import Field, NonNegativeInt, PositiveInt

from models.core.config import Job, Settings
from models.encoder.model_source import Source
from models.training.config import TrainableConfig


class GeneratorConfig(Settings):
    """A sequence-to-sequence model. The defaults suit a ready paraphraser such as Pegasus."""

    model: Source
    prompt: str = Field("{span}", pattern=r"^[^{}]*(\{(span|sentence)\}[^{}]*)+$")
    """`{span}` is the marked words, `{sentence}` the whole sentence with those in square brackets."""
    adapter_rank: NonNegativeInt = 0
    """With 0 the model is used as it is, and needs no training."""
    languages: tuple[str, ...] = ("en",)
    """Sentences in any other language are not rewritten."""
    max_tokens: PositiveInt = 128
    """Sentences with more tokens are not rewritten."""


class Config(TrainableConfig):
    """`training.data` names JSON Lines of `text`, and `kept`: the spans that spell its compression."""

    job: ClassVar[Job] = "story"

    generator: GeneratorConfig
    spans: str = "spans"
    """The span classifier that this bundle also holds, by its name in the catalog."""

    @property
    def needs_weights(self) -> bool:
        return self.generator.adapter_rank > 0
