"""The fields common to all model configs. Each architecture adds its own in a subclass."""

from pathlib import Path
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

FORMAT_VERSION = 1
WEIGHTS_FILE = "weights.safetensors"

type Job = Literal["summary", "story", "analysis", "selection", "evaluation"]


class Settings(BaseModel):
    """An immutable group of options that rejects unknown names."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class ModelConfig(Settings):
    """Describes a ModelBundle in full. Importing one never imports torch."""

    job: ClassVar[Job] = "summary"
    """Only summary models are offered for summarising."""

    format: Literal[1] = 1
    architecture: str
    description: str = ""
    description_cs: str = ""
    rank: int = 100
    """Lower comes first in lists."""
    directory: Path = Field(exclude=True)
    """Contains the config, the weights and the model card. Its name is the model's name."""

    @property
    def name(self) -> str:
        return self.directory.name

    @property
    def weights_path(self) -> Path:
        return self.directory / WEIGHTS_FILE

    @property
    def identity(self) -> tuple[Path, str, int]:
        """A key that changes when the config is edited or the model is retrained."""
        try:
            weights_mtime = self.weights_path.stat().st_mtime_ns
        except FileNotFoundError:
            weights_mtime = 0
        return self.directory, self.model_dump_json(), weights_mtime

    @property
    def is_auxiliary(self) -> bool:
        """Whether the model runs beside whichever model is loaded, and so never causes a swap."""
        return self.architecture == "analysis"

    @property
    def is_baseline(self) -> bool:
        """Whether sentences are taken by score alone, without the analysis."""
        return self.architecture in ("lead", "random")

    @property
    def needs_weights(self) -> bool:
        return True

    @property
    def ready(self) -> bool:
        """Whether the model can be used without training it first."""
        return not self.needs_weights or self.weights_path.is_file()
