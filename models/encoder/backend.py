"""The interface of inference backends, and the description of the network that they run."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Protocol, Self

from models.core.bundle import Runtime
from models.core.datatypes import Floats
from models.encoder.config import EncoderConfig
from models.encoder.windows import Window, average_by_sentence

if TYPE_CHECKING:
    from models.encoder.network import SpanEncoder

type EncoderOutput = dict[str, Floats]

TORCH_LOAD_LOCK = threading.RLock()
"""Held while importing transformers and building a network, neither of which is thread-safe."""


@dataclass(frozen=True, slots=True)
class ReferenceRuntime(Runtime):
    """Selects float32 torch on padded batches: the reference for tests and benchmarks."""


@dataclass(frozen=True, slots=True)
class EncoderSpec:
    """Describes a network. `build` is called, and torch imported, only if no cached conversion exists."""

    encoder: str
    build: Callable[[], SpanEncoder]
    identity: tuple[object, ...]
    """The other values that determine the network: its options and its weights file."""
    int8: bool = True
    long_windows: bool = False
    """Whether an input yields few, long windows, so that all threads must work on each."""

    @classmethod
    def from_config(
        cls, config: EncoderConfig, build: Callable[[], SpanEncoder], *, long_windows: bool = False
    ) -> Self:
        """Return the spec of the trained model `config`."""
        options = config.model_dump_json(exclude={"training", "description", "description_cs", "rank"})
        return cls(config.encoder, build, (config.weights_path, options), config.int8, long_windows)


class InferenceBackend(Protocol):
    def __call__(self, windows: Sequence[Window], outputs: Sequence[str], /) -> list[EncoderOutput]:
        """Return the named `outputs` for each of `windows`. They never depend on the other windows."""


def encode_incidents(
    backend: InferenceBackend, incidents: Sequence[Sequence[Window]], outputs: Sequence[str]
) -> list[EncoderOutput]:
    """Encode the windows of all `incidents` in one call. Return one row for each sentence of each
    incident.
    """
    window_outputs = iter(backend([window for windows in incidents for window in windows], outputs))
    results = []
    for windows in incidents:
        incident_outputs = list(islice(window_outputs, len(windows)))
        results.append(
            {
                name: average_by_sentence(windows, [output[name] for output in incident_outputs])
                for name in outputs
            }
        )
    return results
