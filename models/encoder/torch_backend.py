"""Encodes windows with torch: on a GPU, for encoders that ONNX cannot express, and during training."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any, override

import numpy as np
import torch
from numpy.typing import NDArray

from models.common.errors import ModelError
from models.core.bundle import Runtime
from models.encoder.backend import EncoderOutput
from models.encoder.lora import merge_adapters
from models.encoder.network import EncoderInputs, SpanEncoder
from models.encoder.windows import Window

# The size of a batch. A short one is padded to it, so `_MAX_BATCH_WINDOWS` bounds what a small request costs.
BATCH_TOKENS = {"cuda": 16_384, "mps": 1_024, "cpu": 1}
_MAX_BATCH_WINDOWS = 64
# Each batch on a CUDA device has a fixed launch cost, so lengths are rounded to fewer shapes there.
_CUDA_LENGTH_STEP = 64
_REFERENCE_BATCH_WINDOWS = 32
_REFERENCE_BATCH_TOKENS = 16_384
_LENGTH_STEP = 16


def collate_windows(
    network: SpanEncoder, windows: Sequence[Window], length: int = 0, spans: int = 0
) -> EncoderInputs:
    """Pad windows into a batch on the network's device, with at least `length` tokens and `spans` spans."""
    device = network.transformer.device

    def pad_arrays(arrays: list[NDArray[Any]], min_length: int) -> torch.Tensor:
        shape = (len(arrays), max(min_length, *map(len, arrays)), *arrays[0].shape[1:])
        batch = np.zeros(shape, arrays[0].dtype)
        for row, array in zip(batch, arrays, strict=True):
            row[: len(array)] = array
        return torch.from_numpy(batch).to(device, non_blocking=device.type == "cuda")

    mask = pad_arrays([np.ones_like(window.ids) for window in windows], length)
    return EncoderInputs(
        network.embedding_table(pad_arrays([window.ids for window in windows], length)),
        pad_arrays([window.spans for window in windows], spans),
        pad_arrays([window.positions for window in windows], spans),
        None if all(len(window.ids) == mask.shape[1] for window in windows) else mask,
    )


def encode_batch(
    network: SpanEncoder, windows: Sequence[Window], outputs: Sequence[str], shape: tuple[int, int] = (0, 0)
) -> list[EncoderOutput]:
    results = network(collate_windows(network, windows, *shape))
    arrays = {name: results[name].float().cpu().numpy() for name in outputs}
    return [
        {name: arrays[name][row, : len(window.ids if name == "tokens" else window.spans)] for name in outputs}
        for row, window in enumerate(windows)
    ]


class BatchingBackend:
    """Encodes windows in batches of a few fixed shapes. `batch_tokens` halves when memory runs out."""

    def __init__(self, network: SpanEncoder, batch_tokens: int) -> None:
        self._network, self.batch_tokens = network, batch_tokens

    @torch.inference_mode()
    def __call__(self, windows: Sequence[Window], outputs: Sequence[str], /) -> list[EncoderOutput]:
        groups = defaultdict(list)
        is_cuda = self._network.transformer.device.type == "cuda"
        for index, window in enumerate(windows):
            shape = get_padded_shape(self._network, window, _CUDA_LENGTH_STEP if is_cuda else _LENGTH_STEP)
            groups[shape, len(window.ids) == shape[0]].append(index)  # Full windows need no mask.
        window_outputs: dict[int, EncoderOutput] = {}
        for (shape, _), indices in groups.items():
            group = [windows[index] for index in indices]
            window_outputs.update(zip(indices, self._encode_group(group, outputs, shape), strict=True))
        return [window_outputs[index] for index in range(len(windows))]

    def _encode_group(
        self, windows: list[Window], outputs: Sequence[str], shape: tuple[int, int]
    ) -> Iterator[EncoderOutput]:
        while windows:
            batch_size = max(1, min(_MAX_BATCH_WINDOWS, self.batch_tokens // shape[0]))
            batch = windows[:batch_size]
            try:
                # GPU rounding depends on the batch shape, so a short batch is padded with copies.
                window_outputs = encode_batch(
                    self._network, batch + batch[:1] * (batch_size - len(batch)), outputs, shape
                )
            except RuntimeError as error:  # MPS has no error class for it.
                if "out of memory" not in str(error):
                    raise
                if batch_size == 1:
                    raise ModelError(
                        "device_out_of_memory",
                        "The device ran out of memory. Close other programs, or set PEREX_DEVICE=cpu.",
                    ) from None
                self.batch_tokens = batch_size * shape[0] // 2
                continue
            yield from window_outputs[: len(batch)]
            windows = windows[batch_size:]


class TorchBackend(BatchingBackend):
    """Takes ownership of a trained network. On a GPU it runs in half precision, with fused attention."""

    def __init__(self, network: SpanEncoder, runtime: Runtime, *, reference: bool = False) -> None:
        merge_adapters(network)
        device = torch.device(runtime.device)
        precision = torch.float32 if reference or device.type == "cpu" else torch.float16
        super().__init__(network.eval().to(device, precision), BATCH_TOKENS[device.type])
        self._reference = reference
        if runtime.threads:
            torch.set_num_threads(runtime.threads)

    @override
    @torch.inference_mode()
    def __call__(self, windows: Sequence[Window], outputs: Sequence[str], /) -> list[EncoderOutput]:
        if not self._reference:
            return super().__call__(windows, outputs)
        max_length = max((len(window.ids) for window in windows), default=1)
        batch_size = max(1, min(_REFERENCE_BATCH_WINDOWS, _REFERENCE_BATCH_TOKENS // max_length))
        batches = batched(windows, batch_size, strict=False)
        return [output for batch in batches for output in encode_batch(self._network, batch, outputs)]


def get_padded_shape(network: SpanEncoder, window: Window, min_step: int = _LENGTH_STEP) -> tuple[int, int]:
    """Return the token and span counts of `window`, rounded up to few sizes so that kernels are reused."""
    length, spans = len(window.ids), len(window.spans)
    step = max(min_step, 2 ** (length - 1).bit_length() // 8)
    return min(network.max_tokens, -(-length // step) * step), 2 ** (spans - 1).bit_length()
