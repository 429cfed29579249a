"""Chooses the fastest inference backend that the device supports."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import batched

from models.core.bundle import Runtime
from models.encoder.backend import (
    TORCH_LOAD_LOCK,
    EncoderOutput,
    EncoderSpec,
    InferenceBackend,
    ReferenceRuntime,
)
from models.encoder.windows import Window

# How many windows the CPU encodes between two checks for the GPU.
_WINDOWS_PER_CHECK = 128

logger = logging.getLogger(__name__)


def open_backend(spec: EncoderSpec, runtime: Runtime) -> InferenceBackend:
    """Return a backend for `spec` on `runtime`. Only the chosen backend's libraries are imported."""
    if runtime.device == "cpu" and not isinstance(runtime, ReferenceRuntime):
        from models.encoder.onnx_backend import open_onnx_backend

        if backend := open_onnx_backend(spec, runtime):
            if runtime.probe_device is None:
                return backend
            return PromotingBackend(
                backend, lambda device: _open_torch_backend(spec, runtime, device), runtime
            )
    return _open_torch_backend(spec, runtime, runtime.acquire_torch_device())


def _open_torch_backend(spec: EncoderSpec, runtime: Runtime, device: str) -> InferenceBackend:
    with TORCH_LOAD_LOCK:
        from models.encoder.torch_backend import TorchBackend

        reference = isinstance(runtime, ReferenceRuntime)
        return TorchBackend(spec.build(), replace(runtime, device=device), reference=reference)


class PromotingBackend:
    """Encodes on the CPU until a GPU backend has loaded in the background, and from then on with that.

    Importing torch and initialising a GPU takes longer than most requests do on the CPU, so no request
    waits for it. Loading starts after `runtime.gpu_delay_seconds` of encoding.
    """

    def __init__(
        self,
        cpu_backend: InferenceBackend,
        open_gpu_backend: Callable[[str], InferenceBackend],
        runtime: Runtime,
    ) -> None:
        self._backend, self._open_gpu_backend, self._runtime = cpu_backend, open_gpu_backend, runtime
        self._cpu_seconds = 0.0
        self._is_final = False
        self._promotion: Future[tuple[str, InferenceBackend] | None] | None = None

    def __call__(self, windows: Sequence[Window], outputs: Sequence[str], /) -> list[EncoderOutput]:
        results: list[EncoderOutput] = []
        for chunk in batched(windows, _WINDOWS_PER_CHECK, strict=False):
            if self._adopt_gpu_backend():
                return results + self._backend(windows[len(results) :], outputs)
            started_at = time.monotonic()
            results += self._backend(chunk, outputs)
            self._cpu_seconds += time.monotonic() - started_at
            if self._promotion is None and self._cpu_seconds >= self._runtime.gpu_delay_seconds:
                self._promotion = Future()
                arguments = (self._promotion, chunk[:1], outputs)
                threading.Thread(target=self._load_gpu_backend, args=arguments, daemon=True).start()
        return results

    def _adopt_gpu_backend(self) -> bool:
        """Switch to the GPU backend if it has loaded, and return whether the backend is now final."""
        if not self._is_final and self._promotion and self._promotion.done():
            self._is_final = True
            if promotion := self._promotion.result():
                device, self._backend = promotion
                self._runtime.on_device(device)
        return self._is_final

    def _load_gpu_backend(
        self,
        promotion: Future[tuple[str, InferenceBackend] | None],
        warm_up_windows: Sequence[Window],
        outputs: Sequence[str],
    ) -> None:
        assert self._runtime.probe_device
        result = None
        try:
            with TORCH_LOAD_LOCK:
                device = self._runtime.probe_device()
            if device != "cpu":
                backend = self._open_gpu_backend(device)
                backend(warm_up_windows, outputs)
                result = device, backend
        except Exception as error:  # Such as a card whose memory another program holds.
            logger.warning(
                "The encoder stays on the CPU: loading it on the GPU raised %s.", type(error).__name__
            )
        promotion.set_result(result)
