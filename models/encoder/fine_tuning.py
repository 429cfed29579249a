"""Helpers shared by the training tasks that fine-tune an encoder."""

import heapq
import logging
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched

import numpy as np
import torch

from models.common.errors import InputError
from models.core.catalog import find_config
from models.core.datatypes import Floats
from models.core.weights import read_weights
from models.encoder.backend import encode_incidents
from models.encoder.config import EncoderConfig
from models.encoder.network import EncoderInputs, SpanEncoder
from models.encoder.torch_backend import BATCH_TOKENS, BatchingBackend, collate_windows, get_padded_shape
from models.encoder.windows import Window

_MIN_BATCH_TOKENS = 512
_POOLED_BATCHES = 50

logger = logging.getLogger(__name__)


def sample_files[Record](
    urls: Iterable[str], read_file: Callable[[str], Iterable[Record]], per_file: int | None, seed: int = 0
) -> list[Record]:
    """Return at most `per_file` random records of each of `urls`, without holding the others in memory."""
    rng = random.Random(seed)
    records: list[Record] = []
    for url in urls:
        sample = (
            heapq.nsmallest(per_file, read_file(url), key=lambda _: rng.random())
            if per_file
            else list(read_file(url))
        )
        if not sample:
            raise InputError("dataset_empty", f"{url} has no records. Specify another file.", path=url)
        records += sample
    return records


def batch_by_length[Example](
    examples: Iterable[Example],
    get_length: Callable[[Example], int],
    batch_size: int,
    rng: np.random.Generator,
) -> Iterator[tuple[Example, ...]]:
    """Yield batches in random order, each of examples of similar length, to minimise padding."""
    for pool in batched(examples, batch_size * _POOLED_BATCHES, strict=False):
        shuffled = [pool[index] for index in rng.permutation(len(pool))]
        batches = list(batched(sorted(shuffled, key=get_length), batch_size, strict=False))
        yield from (batches[index] for index in rng.permutation(len(batches)))


def build_training_batch(network: SpanEncoder, windows: Sequence[Window]) -> EncoderInputs:
    """Collate `windows` to a rounded shape: in bfloat16 a CPU compiles kernels for each new shape."""
    return collate_windows(network, windows, *max(get_padded_shape(network, window) for window in windows))


def encode_sentences(
    network: SpanEncoder, incidents: Sequence[Sequence[Window]], output: str
) -> list[Floats]:
    """Return, for each of `incidents`, one row of `output` for each sentence, from a `network` in
    training.
    """
    backend = BatchingBackend(network, max(_MIN_BATCH_TOKENS, BATCH_TOKENS[network.transformer.device.type]))
    return [rows[output] for rows in encode_incidents(backend, incidents, [output])]


def load_initial_weights(name: str, network: SpanEncoder, config: EncoderConfig) -> bool:
    """Copy the compatible weights of the model `name` into `network`. Return False if its encoder differs."""
    source = find_config(name)
    if not isinstance(source, EncoderConfig) or source.encoder != config.encoder:
        logger.warning("%s has another encoder, so training.start_from does not apply.", name)
        return False
    state = network.state_dict()
    saved = read_weights(source)
    compatible_keys = {key for key in saved if key in state and state[key].shape == saved[key].shape}
    if any(key.startswith("transformer.") for key in saved.keys() - compatible_keys):
        raise InputError(
            "adapter_mismatch",
            f"{name} was trained with other adapters. Set trained_layers and adapter_rank to its values, "
            'or set training.start_from="".',
            model=name,
        )
    for key in compatible_keys:
        state[key].copy_(torch.from_numpy(saved[key]))
    return True
