"""How `perex train` trains a coverage model."""

import multiprocessing
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import batched, chain, islice
from statistics import fmean

import numpy as np
import torch
from tqdm import tqdm

from models.architectures.coverage.config import Config
from models.architectures.coverage.dataset import (
    Example,
    apply_word_dropout,
    build_example,
    concatenate_examples,
)
from models.architectures.coverage.embedding_init import build_vocabulary, load_vocabulary
from models.architectures.coverage.loss import compute_loss
from models.architectures.coverage.tokenization import look_up_keys
from models.architectures.coverage.torch_network import Network
from models.common.errors import InputError
from models.core.catalog import find_config
from models.core.weights import Weights, read_weights
from models.datasets.labelled import LabelledIncident, read_labelled_incidents
from models.training.sampling import check_shares, draw_epoch

_VALIDATION_INCIDENTS = 300
# Below this count, starting worker processes costs more than it saves.
_MIN_PARALLEL_INCIDENTS = 5000


class CoverageTrainingTask:
    metric_name = "log-likelihood"

    def __init__(self, config: Config, device: str) -> None:
        self._training = training = config.training
        check_shares(training.shares, training.data)
        self._files = [_read_examples(url) for url in training.data]
        self._validation = [_read_examples(url, _VALIDATION_INCIDENTS) for url in training.validation]
        saved = _read_initial_weights(config) if training.start_from else None
        self._vocabulary, embeddings, is_trainable = (
            load_vocabulary(saved) if saved else build_vocabulary(list(chain(*self._files)), config)
        )
        self.network = Network(torch.from_numpy(embeddings), config.width, config.rounds, training.dropout)
        if saved:
            self.network.load_state_dict(
                {name: torch.tensor(saved[name]) for name in self.network.state_dict()}
            )
        self.network.to(device)
        trainable_mask = torch.from_numpy(is_trainable).to(device)[:, None]
        self.network.meanings.register_hook(lambda gradient: gradient * trainable_mask)

    def iterate_batches(self, rng: np.random.Generator, /) -> Iterator[Example]:
        examples = draw_epoch(self._files, self._training.shares, rng)
        for batch in batched(examples, self._training.batch_size, strict=False):
            yield self._build_batch([apply_word_dropout(example, rng) for example in batch])

    def compute_loss(self, batch: Example, /) -> torch.Tensor:
        return compute_loss(self.network, batch)

    def compute_validation_metrics(self) -> Mapping[str, float]:
        losses = [
            fmean(
                self.compute_loss(self._build_batch(part)).item() for part in batched(file, 10, strict=False)
            )
            for file in self._validation
        ]
        return {self.metric_name: -fmean(losses)}

    def get_extra_tensors(self) -> Mapping[str, torch.Tensor]:
        return {"vocabulary": torch.from_numpy(self._vocabulary)}

    def _build_batch(self, examples: Sequence[Example]) -> Example:
        batch = concatenate_examples(examples)
        keys = look_up_keys(self._vocabulary, batch.features.keys)
        return replace(batch, features=replace(batch.features, keys=keys))


def _read_initial_weights(config: Config) -> Weights:
    source = find_config(config.training.start_from)
    if not isinstance(source, Config) or source.shape != config.shape:
        raise InputError(
            "incompatible_start_model",
            f"{source.name} is not a coverage model of the same width, meaning and rounds. "
            'Specify another in training.start_from, or set it to "".',
            model=source.name,
        )
    return read_weights(source)


def _read_examples(url: str, max_count: int | None = None) -> list[Example]:
    records = list(islice(read_labelled_incidents(url), max_count))
    examples = list(
        tqdm(_build_examples(records), "Reading", total=len(records), unit=" incidents", disable=None)
    )
    if not examples:
        raise InputError(
            "empty_dataset", f"{url} holds no incidents. Write some with perex prepare.", url=url
        )
    return examples


def _build_examples(records: Sequence[LabelledIncident]) -> Iterator[Example]:
    if len(records) < _MIN_PARALLEL_INCIDENTS:
        yield from map(build_example, records)
        return
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as executor:
        yield from executor.map(build_example, records, chunksize=100)


build = CoverageTrainingTask
