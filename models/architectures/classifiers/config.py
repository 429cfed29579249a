from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from models.encoder.config import EncoderConfig, EncoderTrainingConfig

type TensorProvider = Literal["sentence", "context", "incident"]

_DEFAULT_PROVIDERS: dict[str, TensorProvider] = {"ssc-ctx": "context", "msc": "incident"}


class ClassifierTraining(EncoderTrainingConfig):
    data_provider: Literal["labelled", "articles"] = "labelled"
    """`articles` reads the same files, but takes each article as an incident of its own."""
    loss: Literal["bce", "focal"] = "bce"
    balancing: Literal["none", "thin", "weight"] = "none"
    """Balances the classes: `thin` drops negatives at random, `weight` down-weights them."""
    freeze_encoder: bool = False
    """Trains only the head, as `rnn` always does. Each incident is then encoded once, which suits a CPU."""
    shares: tuple[PositiveFloat, ...] = ()
    """How often each file of `data` is drawn from. Left out, every incident counts the same."""
    soft_label_weight: float = Field(0.5, ge=0, le=1)
    """The target of a record that has `soft_label` is this fraction of it, and the rest of `label`."""


class Config(EncoderConfig):
    tensor_provider: TensorProvider | None = None
    """What the encoder reads at once. When left out, the architecture decides."""
    overlap: NonNegativeInt = 256
    """The tokens that neighbouring windows of an incident share."""
    metadata: bool = False
    """Whether the last neuron sees the sentence's index in its article, and the article's index."""
    lexical_features: bool = False
    """Whether the last neuron sees the sentence's title overlap, centrality, length and article length."""
    dropout: float = Field(0.5, ge=0, lt=1)
    gru_size: PositiveInt = 64
    training: ClassifierTraining = Field(default_factory=ClassifierTraining)

    @property
    def input_kind(self) -> TensorProvider:
        return self.tensor_provider or _DEFAULT_PROVIDERS.get(self.architecture, "sentence")

    @property
    def is_recurrent(self) -> bool:
        return self.architecture == "rnn"
