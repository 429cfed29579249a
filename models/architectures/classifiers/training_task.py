"""Trains a classifier on labelled incidents."""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched, chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm

from models.architectures.classifiers.calibration import Calibration
from models.architectures.classifiers.config import Config
from models.architectures.classifiers.data_providers import DATA_PROVIDERS, Example
from models.architectures.classifiers.network import Classifier
from models.architectures.classifiers.tensor_providers import build_windows, get_sentence_positions
from models.common.errors import InputError
from models.core.bundle import Runtime
from models.core.catalog import find_config
from models.core.datatypes import Floats, Incident
from models.encoder.backend import EncoderSpec, InferenceBackend, encode_incidents
from models.encoder.backend_factory import open_backend
from models.encoder.fine_tuning import (
    batch_by_length,
    build_training_batch,
    encode_sentences,
    load_initial_weights,
    sample_files,
)
from models.encoder.tokenizer import EncoderTokenizer
from models.encoder.windows import Window
from models.training.sampling import check_shares, draw_epoch
from models.training.state_dict import snapshot_parameters
from models.training.task import TrainingTask

_FOCAL_POWER = 2
_ENCODING_BATCH_INCIDENTS = 512


class Targets(NamedTuple):
    labels: Floats
    weights: Floats
    """Each label's weight in the loss: 0 for a negative that thinning dropped."""


def build(
    config: Config, device: str
) -> TrainingTask[Sequence[tuple[Window, Targets]]] | TrainingTask[Sequence[tuple[Incident, Targets]]]:
    is_frozen = config.is_recurrent or config.training.freeze_encoder
    return (_HeadTask if is_frozen else _EndToEndTask)(config, device)


class _ClassifierTask:
    metric_name = "f1"

    def __init__(self, config: Config, device: str) -> None:
        self._config, self._device, training = config, device, config.training
        read_examples = DATA_PROVIDERS[training.data_provider]
        check_shares(training.shares, training.data)
        self._files = [
            sample_files([url], read_examples, training.records_per_file, training.seed)
            for url in training.data
        ]
        self._examples = list(chain(*self._files))
        self._validation = sample_files(
            training.validation, read_examples, training.validation_records_per_file
        )
        self._positive_odds = _compute_positive_odds(self._examples, "training")
        _compute_positive_odds(self._validation, "validation")
        self._tokenizer = EncoderTokenizer(config.encoder)
        self.network = Classifier(config).to(device)
        self._has_initial_weights = bool(training.start_from) and load_initial_weights(
            training.start_from, self.network, config
        )
        bias = self.network.head.output.bias
        torch.nn.init.constant_(bias, math.log(self._positive_odds) if training.balancing == "none" else 0.0)

    def compute_validation_metrics(self) -> Mapping[str, float]:
        """Fit the calibration, and return the Brier score and the label F1 at k = the positive count."""
        logits = self._compute_logits([example.incident for example in self._validation])
        labels = [example.labels for example in self._validation]
        calibration = Calibration.fit(np.concatenate(logits), np.concatenate(labels))
        self.network.calibration.copy_(torch.tensor(calibration))
        precisions = [
            incident_labels[np.argsort(-scores, kind="stable")[: int(incident_labels.sum())]].mean()
            for scores, incident_labels in zip(logits, labels, strict=True)
            if incident_labels.any()
        ]
        errors = calibration.apply(np.concatenate(logits)) - np.concatenate(labels)
        return {"f1": float(np.mean(precisions)), "brier": float(np.mean(errors**2))}

    def get_extra_tensors(self) -> Mapping[str, Tensor]:
        return {}

    def _compute_logits(self, incidents: Sequence[Incident]) -> list[Floats]:
        windows = [build_windows(incident, self._tokenizer, self._config) for incident in incidents]
        return encode_sentences(self.network, windows, "logits")

    def _iterate_epoch(self, rng: np.random.Generator) -> Iterator[tuple[Incident, Targets]]:
        training = self._config.training
        for incident, labels, soft_labels in draw_epoch(self._files, training.shares, rng):
            negative_weights: dict[str, ArrayLike] = {
                "none": 1.0,
                "weight": self._positive_odds,
                "thin": rng.random(len(labels)) < self._positive_odds,
            }
            negatives = negative_weights[training.balancing]
            if (weights := np.where(labels, 1, negatives).astype(np.float32)).any():
                yield incident, Targets(labels + training.soft_label_weight * (soft_labels - labels), weights)

    def _compute_weighted_loss(self, logits: Tensor, targets: Sequence[Targets]) -> Tensor:
        labels, weights = (
            torch.from_numpy(np.concatenate(item)).to(self._device) for item in zip(*targets, strict=True)
        )
        losses = binary_cross_entropy_with_logits(logits.float(), labels, reduction="none")
        if self._config.training.loss == "focal":
            losses = losses * (1 - (-losses).exp()) ** _FOCAL_POWER
        return losses.mul(weights).sum() / weights.sum()


class _EndToEndTask(_ClassifierTask):
    """Trains the encoder's adapters and the head. A batch is `batch_size` windows."""

    def iterate_batches(self, rng: np.random.Generator, /) -> Iterator[Sequence[tuple[Window, Targets]]]:
        examples = (
            (window, Targets(labels[window.sentence_indices], weights[window.sentence_indices]))
            for incident, (labels, weights) in self._iterate_epoch(rng)
            for window in build_windows(incident, self._tokenizer, self._config)
            if weights[window.sentence_indices].any()
        )
        return batch_by_length(examples, lambda item: len(item[0].ids), self._config.training.batch_size, rng)

    def compute_loss(self, batch: Sequence[tuple[Window, Targets]], /) -> Tensor:
        windows, targets = zip(*batch, strict=True)
        logits = self.network(build_training_batch(self.network, windows))["logits"]
        is_span = np.arange(logits.shape[1]) < np.array([len(window.spans) for window in windows])[:, None]
        span_indices = torch.from_numpy(np.flatnonzero(is_span)).to(self._device)
        return self._compute_weighted_loss(logits.flatten()[span_indices], targets)


class _HeadTask(_ClassifierTask):
    """Trains only the head, so each incident is encoded once. A batch is `batch_size` incidents."""

    def __init__(self, config: Config, device: str) -> None:
        super().__init__(config, device)
        if config.training.start_from and not self._has_initial_weights:
            raise InputError(
                "initial_model_mismatch",
                "Train a model on this encoder first, and name it in training.start_from.",
                model=config.training.start_from,
            )
        self._encoder = {
            name: tensor.to(getattr(torch, config.training.stored_as))
            for name, tensor in snapshot_parameters(self.network).items()
            if not name.startswith(("head.", "calibration"))
        }
        for name in self._encoder:
            self.network.get_parameter(name).requires_grad_(False)
        # Use the inference backend, so that the head is trained on the vectors that it gets in scoring.
        initial_weights_path = (
            find_config(config.training.start_from).weights_path if self._has_initial_weights else None
        )
        identity = (
            initial_weights_path,
            config.pooling,
            config.input_kind,
            config.trained_layers,
            config.adapter_rank,
        )
        spec = EncoderSpec(config.encoder, lambda: copy.deepcopy(self.network), identity, config.int8)
        self._encoded = dict(
            self._encode_examples(open_backend(spec, Runtime(device, torch.get_num_threads())))
        )

    def iterate_batches(self, rng: np.random.Generator, /) -> Iterator[Sequence[tuple[Incident, Targets]]]:
        return batched(self._iterate_epoch(rng), self._config.training.batch_size, strict=False)

    def compute_loss(self, batch: Sequence[tuple[Incident, Targets]], /) -> Tensor:
        incidents, targets = zip(*batch, strict=True)
        return self._compute_weighted_loss(self._apply_head(incidents), targets)

    def get_extra_tensors(self) -> Mapping[str, Tensor]:
        """Return the encoder's adapters, so that the model does not depend on `start_from`."""
        return self._encoder

    def _compute_logits(self, incidents: Sequence[Incident]) -> list[Floats]:
        return [
            logits
            for batch in batched(incidents, self._config.training.batch_size, strict=False)
            for logits in np.split(
                self._apply_head(batch).cpu().numpy(),
                np.cumsum([len(self._encoded[incident][0]) for incident in batch[:-1]], dtype=int),
            )
        ]

    def _encode_examples(self, backend: InferenceBackend) -> Iterator[tuple[Incident, list[Tensor]]]:
        examples = tqdm(self._examples + self._validation, desc="Reading", unit=" incidents", disable=None)
        for incidents in batched(
            (example.incident for example in examples), _ENCODING_BATCH_INCIDENTS, strict=False
        ):
            windows = [build_windows(incident, self._tokenizer, self._config) for incident in incidents]
            outputs = encode_incidents(backend, windows, ["vectors"])
            for incident, incident_windows, output in zip(incidents, windows, outputs, strict=True):
                arrays = output["vectors"], get_sentence_positions(incident_windows)
                yield incident, [torch.from_numpy(array) for array in arrays]

    def _apply_head(self, incidents: Sequence[Incident]) -> Tensor:
        vectors, positions = zip(*(self._encoded[incident] for incident in incidents), strict=True)
        with torch.autocast(torch.device(self._device).type, enabled=False):  # Too small to gain from it.
            return self.network.head.compute_batch_logits(vectors, positions)


def _compute_positive_odds(examples: Sequence[Example], split_name: str) -> float:
    """Return the ratio of positive to negative labels in `examples`."""
    positive_rate = float(np.concatenate([example.labels for example in examples]).mean())
    if not 0 < positive_rate < 1:
        raise InputError(
            "single_class_data",
            f"The {split_name} split needs both labels, but every label is {positive_rate:.0f}.",
            split=split_name,
        )
    return positive_rate / (1 - positive_rate)
