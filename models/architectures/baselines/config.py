from models.core.config import ModelConfig


class Config(ModelConfig):
    seed: int = 0
    """Varies `random` between the repeated runs of an evaluation."""

    @property
    def needs_weights(self) -> bool:
        return False
