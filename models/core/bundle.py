"""A ModelBundle is a loaded model: its tokenizer, its network and the code around them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from models.common.errors import InputError
from models.core.config import ModelConfig
from models.core.registry import import_architecture_module


@dataclass(frozen=True, slots=True)
class Progress:
    """The progress of a slow loading step."""

    step: str
    """`downloading` or `converting`."""
    fraction: float | None = None


@dataclass(frozen=True, slots=True)
class Runtime:
    """The device and thread count of a bundle, and the callback for its slow loading steps."""

    device: str = "cpu"
    """Where encoders start: `cpu`, `cuda:N` or `mps`."""
    threads: int | None = None
    on_progress: Callable[[Progress], None] = field(default=lambda progress: None)
    probe_device: Callable[[], str] | None = None
    """Imports torch and returns the best device that works. None if `device` needs no check."""
    on_device: Callable[[str], None] = field(default=lambda device: None)
    """Called with a device when it starts to do the work."""
    gpu_delay_seconds: float = 0
    """How long an encoder works on the CPU before it starts loading onto the device of `probe_device`."""

    def acquire_torch_device(self) -> str:
        """Return the device for a network that runs in torch in any case."""
        device = self.probe_device() if self.probe_device else self.device
        self.on_device(device)
        return device


class ModelBundle[Input, Output](Protocol):
    """Returns one output for each input. A summary model maps each `Incident` to `Scores`."""

    def __call__(self, inputs: Sequence[Input], /) -> list[Output]: ...


def load_bundle(config: ModelConfig, runtime: Runtime) -> ModelBundle[Any, Any]:
    """Load the model that `config` describes, or raise InputError if it has not been trained."""
    if not config.ready:
        raise InputError(
            "model_untrained",
            f"The model {config.name} has no weights yet. Train it: perex train {config.name}",
            model=config.name,
        )
    bundle: ModelBundle[Any, Any] = import_architecture_module(config.architecture, "bundle").load(
        config, runtime
    )
    return bundle
