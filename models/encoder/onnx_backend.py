"""Encodes windows on a CPU with ONNX Runtime. Once a network is converted, torch is never imported."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from models.core.bundle import Runtime
from models.encoder.backend import EncoderOutput, EncoderSpec
from models.encoder.download import download_model
from models.encoder.embedding_table import MappedTable
from models.encoder.onnx_session import GRAPH_FILE, TABLE_FILE, OnnxSession, open_converted
from models.encoder.windows import Window


class OnnxBackend:
    """Encodes each window separately, several in parallel.

    Nothing is padded, and although int8 scales activations by the maximum in a call, no window can affect
    another's result.
    """

    def __init__(self, directory: Path, threads: int, *, long_windows: bool) -> None:
        self._table = MappedTable(directory, **json.loads((directory / TABLE_FILE).read_bytes()))
        self._session = OnnxSession(directory / GRAPH_FILE, threads if long_windows else 1)
        self._pool = ThreadPoolExecutor(1 if long_windows else threads, thread_name_prefix="encoder")

    def __call__(self, windows: Sequence[Window], outputs: Sequence[str], /) -> list[EncoderOutput]:
        def encode_window(window: Window) -> EncoderOutput:
            return self._session(
                outputs, embeddings=self._table[window.ids], spans=window.spans, places=window.positions
            )

        # Longest first, so that no thread is left with a long window while the others idle.
        order = sorted(range(len(windows)), key=lambda index: -len(windows[index].ids))
        results = dict(zip(order, self._pool.map(encode_window, [windows[i] for i in order]), strict=True))
        return [results[index] for index in range(len(windows))]


def open_onnx_backend(spec: EncoderSpec, runtime: Runtime) -> OnnxBackend | None:
    """Return a backend for `spec`, or None if ONNX cannot express its network."""

    def convert_network(output_directory: Path) -> None:
        from models.encoder.onnx_export import export_encoder

        export_encoder(spec, output_directory)

    threads = runtime.threads or os.process_cpu_count() or 1
    identity = (download_model(spec.encoder, runtime.on_progress), spec.int8, *spec.identity)
    return open_converted(
        identity,
        convert_network,
        lambda directory: OnnxBackend(directory, threads, long_windows=spec.long_windows),
        runtime,
    )
