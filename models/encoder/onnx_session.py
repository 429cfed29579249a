"""ONNX Runtime sessions, and the cached conversions that they are opened from."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import onnxruntime

from models.common.errors import ModelError
from models.core.bundle import Progress, Runtime
from models.encoder.backend import TORCH_LOAD_LOCK, EncoderOutput
from models.encoder.conversion_cache import compute_fingerprint, get_cached_directory, remove_directory

GRAPH_FILE = "graph.onnx"
TABLE_FILE = "table.json"

_CONVERSION_VERSION = 3
"""Increment this when a change to a network or to its export invalidates the cached graphs."""
# The fused kernel takes three times as long as the Add and LayerNormalization that it replaces.
_SLOW_OPTIMIZERS = ["SkipLayerNormFusion"]


class OnnxSession:
    """An inference session that passes on only those inputs that the exported graph retains."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # It would cache an allocation plan for every input length.
        options.log_severity_level = 4
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(
            path, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOW_OPTIMIZERS
        )
        self._input_names = [graph_input.name for graph_input in self._session.get_inputs()]

    def __call__(self, outputs: Sequence[str], **inputs: Any) -> EncoderOutput:
        """Return the named `outputs` for `inputs`, run as a batch of one."""
        results = self._session.run(list(outputs), {name: inputs[name][None] for name in self._input_names})
        return {name: result[0] for name, result in zip(outputs, results, strict=True)}


def open_converted[Opened](
    identity: tuple[object, ...],
    convert: Callable[[Path], None],
    open_directory: Callable[[Path], Opened],
    runtime: Runtime,
) -> Opened | None:
    """Open the conversion cached under `identity`, calling `convert` on a miss.

    Return None if the conversion produced no graph.
    """

    def populate_directory(directory: Path) -> None:
        runtime.on_progress(Progress("converting"))
        with TORCH_LOAD_LOCK:
            convert(directory)

    key = compute_fingerprint(_CONVERSION_VERSION, onnxruntime.__version__, *identity)
    directory = get_cached_directory(key, populate_directory)
    if not (directory / GRAPH_FILE).exists():
        return None
    try:
        return open_directory(directory)
    except MemoryError:
        raise
    except Exception:  # ONNX Runtime's exceptions have no common base class.
        remove_directory(directory)
        raise ModelError(
            "conversion_damaged", "The converted copy of the model was damaged and is removed. Try again."
        ) from None
