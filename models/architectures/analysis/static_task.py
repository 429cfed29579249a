"""Trains the static model on the labels, and on a trained encoder's predictions for unlabelled text."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from models.architectures.analysis.config import Config
from models.architectures.analysis.corpus import read_corpus
from models.architectures.analysis.dataset import CountExample, ExampleSet, LabelExample, read_examples
from models.architectures.analysis.decoding import TOKEN_LOGIT_COUNT, find_token_offsets
from models.architectures.analysis.loss import HeadLogits, compute_head_loss
from models.architectures.analysis.metrics import evaluate_heads, summarize_heads
from models.architectures.analysis.sampling import (
    STEPS_PER_EPOCH,
    check_examples,
    randomize_numbers,
    sample_examples,
)
from models.architectures.analysis.static_model import (
    DILATIONS,
    StaticAnalyzer,
    StaticInputs,
    build_inputs,
    compute_logits,
)
from models.core.analysis import SENTENCE_LABELS, SentenceAnalysis
from models.core.bundle import Runtime, load_bundle
from models.core.catalog import find_config

_EMBEDDING_DIMENSIONS = 24
_HIDDEN_DIMENSIONS = 64
_POOLED_DIMENSIONS = 128
_IDF_OFFSET = 1.5
"""Subtracted from every IDF, so that the most frequent tokens have no weight."""


class StaticTrainingTask:
    metric_name = "mean_f1"

    def __init__(self, config: Config, device: str) -> None:
        self._config, self._device, training = config, device, config.training
        self._examples = read_examples(training.data, training.source_directory)
        check_examples(self._examples)
        self._validation = read_examples(training.validation, training.source_directory)
        self._corpus = read_corpus(training)
        self._idf = _compute_idf(self._corpus.texts + self._examples.tagged_texts, config.hash_buckets)
        if training.teacher:
            teacher = load_bundle(find_config(training.teacher), Runtime(device))
            self._add_pseudo_labels(teacher(self._corpus.texts))
        self.network = _build_parameters(config.hash_buckets).to(device)

    def iterate_batches(self, rng: np.random.Generator) -> Iterator[ExampleSet]:
        size = self._config.training.batch_size
        for _ in range(STEPS_PER_EPOCH):
            yield randomize_numbers(
                sample_examples(self._examples, self._corpus.negative_counts, size, rng), rng
            )

    def compute_loss(self, batch: ExampleSet) -> Tensor:
        texts = batch.tagged_texts
        arrays = build_inputs(texts, self._config.hash_buckets)
        inputs = StaticInputs._make(torch.from_numpy(array).to(self._device) for array in arrays)
        features = nn.functional.embedding(inputs.buckets, self.network["embeddings"])
        is_retained = torch.rand_like(features[..., :1]) >= self._config.training.word_dropout
        label_logits, token_logits = compute_logits(
            dict(self.network),
            (features * is_retained).sum(1),
            inputs,
            lambda hidden: torch.segment_reduce(hidden, "max", lengths=inputs.lengths),
        )
        rows = [row[1:-1] for row in token_logits.split(arrays.lengths.tolist())]
        return compute_head_loss(HeadLogits(label_logits, rows, list(map(find_token_offsets, texts))), batch)

    def compute_validation_metrics(self) -> dict[str, float]:
        tensors = dict(self.network) | self.get_extra_tensors()
        analyzer = StaticAnalyzer({name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()})
        return summarize_heads(evaluate_heads(analyzer, self._validation))

    def get_extra_tensors(self) -> dict[str, Tensor]:
        return {"idf": torch.from_numpy(self._idf).half()}

    def _add_pseudo_labels(self, analyses: Sequence[SentenceAnalysis]) -> None:
        for text, analysis in zip(self._corpus.texts, analyses, strict=True):
            labels = frozenset(label for label, probability in analysis.labels.items() if probability > 0.5)
            self._examples.labels.append(LabelExample(text, labels, has_key_label=True))
            counts = tuple((count.start, count.end, count.subject, count.role) for count in analysis.counts)
            (self._examples.counts if counts else self._corpus.negative_counts).append(
                CountExample(text, counts)
            )


def _compute_idf(texts: Sequence[str], bucket_count: int) -> np.ndarray:
    counts = np.bincount(build_inputs(texts, bucket_count).buckets[:, 1], minlength=bucket_count)
    idf: np.ndarray = (np.log(len(texts) / (counts + 1)) - _IDF_OFFSET).clip(min=0)
    return idf


def _build_parameters(bucket_count: int) -> nn.ParameterDict:
    shapes = {
        "projection": (_EMBEDDING_DIMENSIONS, _HIDDEN_DIMENSIONS),
        "pooling": (_HIDDEN_DIMENSIONS, _POOLED_DIMENSIONS),
        "label_head": (_POOLED_DIMENSIONS, len(SENTENCE_LABELS)),
        "token_head": (_HIDDEN_DIMENSIONS, TOKEN_LOGIT_COUNT),
    } | {f"kernel{layer}": (3 * _HIDDEN_DIMENSIONS, _HIDDEN_DIMENSIONS) for layer in range(len(DILATIONS))}
    bias_sizes = {
        "pooling_bias": _POOLED_DIMENSIONS,
        "label_bias": len(SENTENCE_LABELS),
        "token_bias": TOKEN_LOGIT_COUNT,
    } | {f"bias{layer}": _HIDDEN_DIMENSIONS for layer in range(len(DILATIONS))}
    return nn.ParameterDict(
        {"embeddings": nn.Parameter(0.05 * torch.randn(bucket_count, _EMBEDDING_DIMENSIONS))}
        | {name: nn.Parameter(torch.randn(shape) / shape[0] ** 0.5) for name, shape in shapes.items()}
        | {name: nn.Parameter(torch.zeros(size)) for name, size in bias_sizes.items()}
    )
