"""Trains an encoder so that the cosine of two sentence vectors predicts their similarity score."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.architectures.similarity.config import Config
from models.architectures.similarity.dataset import DATA_PROVIDERS, Pair
from models.architectures.similarity.network import build_siamese_encoder
from models.common.errors import InputError
from models.core.datatypes import normalize_rows
from models.core.similarity_mapping import map_similarity
from models.encoder.fine_tuning import (
    batch_by_length,
    build_training_batch,
    encode_sentences,
    load_initial_weights,
    sample_files,
)
from models.encoder.tokenizer import EncoderTokenizer
from models.encoder.windows import Window, build_sentence_windows, tokenize_articles
from models.training.task import TrainingTask

_LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "mse": functional.mse_loss,
    "huber": functional.huber_loss,
}


def build(config: Config, device: str) -> TrainingTask[Sequence[Pair]]:
    if config.trained_layers == 0:
        raise InputError(
            "no_trained_layers",
            "trained_layers is 0, so the model has no trainable parameters. Set it to 1 or more.",
        )
    return _SimilarityTask(config, device)


class _SimilarityTask:
    metric_name = "pearson"

    def __init__(self, config: Config, device: str) -> None:
        self._config, self._device, training = config, device, config.training
        read_pairs = DATA_PROVIDERS[training.data_provider]
        self._pairs = sample_files(training.data, read_pairs, training.records_per_file, training.seed)
        self._validation = sample_files(training.validation, read_pairs, training.validation_records_per_file)
        if len({pair.score for pair in self._validation}) < 2:
            raise InputError(
                "single_class_data",
                "The validation split needs pairs with different scores.",
                split="validation",
            )
        self._tokenizer = EncoderTokenizer(config.encoder)
        self.network = build_siamese_encoder(config).to(device)
        if training.start_from:
            load_initial_weights(training.start_from, self.network, config)

    def iterate_batches(self, rng: np.random.Generator, /) -> Iterator[Sequence[Pair]]:
        pairs = (self._pairs[index] for index in rng.permutation(len(self._pairs)))
        batch_size = self._config.training.batch_size
        return batch_by_length(pairs, lambda pair: max(len(pair.a), len(pair.b)), batch_size, rng)

    def compute_loss(self, batch: Sequence[Pair], /) -> Tensor:
        windows = self._build_windows(batch)
        pieces = self.network(build_training_batch(self.network, windows))["vectors"][:, 0].float()
        sentence_indices = torch.tensor(
            [window.sentence_indices[0] for window in windows], device=self._device
        )
        vectors = pieces.new_zeros(2 * len(batch), pieces.shape[1]).index_add(0, sentence_indices, pieces)
        predicted = map_similarity(
            functional.cosine_similarity(vectors[::2], vectors[1::2]), self._config.mapping
        )
        scores = torch.tensor([pair.score for pair in batch], device=self._device)
        return _LOSSES[self._config.training.loss](predicted, scores)

    def compute_validation_metrics(self) -> Mapping[str, float]:
        vectors = normalize_rows(
            encode_sentences(self.network, [self._build_windows(self._validation)], "vectors")[0]
        )
        predicted = map_similarity((vectors[::2] * vectors[1::2]).sum(1), self._config.mapping)
        scores = np.array([pair.score for pair in self._validation])
        return {"pearson": np.corrcoef(predicted, scores)[0, 1], "mse": np.mean((predicted - scores) ** 2)}

    def get_extra_tensors(self) -> Mapping[str, Tensor]:
        return {}

    def _build_windows(self, pairs: Sequence[Pair]) -> list[Window]:
        return list(
            build_sentence_windows(
                tokenize_articles(
                    self._tokenizer, [(pair.a, pair.b) for pair in pairs], self._config.max_tokens
                )
            )
        )
