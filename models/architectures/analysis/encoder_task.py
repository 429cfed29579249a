"""Trains all heads of the encoder together.

Distillation on unlabelled text keeps `topic_vector` close to the pretrained encoder's vector. It also
regularises the heads, whose labels are few.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from models.architectures.analysis import loss
from models.architectures.analysis.config import Config
from models.architectures.analysis.corpus import read_corpus
from models.architectures.analysis.dataset import ExampleSet, read_examples
from models.architectures.analysis.head_fitting import fit_heads
from models.architectures.analysis.metrics import evaluate_heads, summarize_heads
from models.architectures.analysis.network import AnalysisNetwork
from models.architectures.analysis.prediction import predict_texts
from models.architectures.analysis.sampling import (
    STEPS_PER_EPOCH,
    check_examples,
    randomize_numbers,
    sample_examples,
)
from models.core.analysis import SentenceAnalysis
from models.core.bundle import Runtime
from models.encoder.fine_tuning import load_initial_weights
from models.encoder.frozen import FrozenEncoder
from models.encoder.tokenizer import EncoderTokenizer

_CENTERING_TEXT_COUNT = 100
_CACHED_NEGATIVES = 1000
_PAIR_WEIGHT = 9.0
_TOPIC_WEIGHT = 10.0


@dataclass(frozen=True, slots=True)
class Batch:
    examples: ExampleSet
    corpus_indices: np.ndarray


class EncoderTrainingTask:
    metric_name = "mean_f1"

    def __init__(self, config: Config, device: str) -> None:
        self._config, training = config, config.training
        self._examples = examples = read_examples(training.data, training.source_directory)
        self._validation = read_examples(training.validation, training.source_directory)
        self._corpus = read_corpus(training)
        check_examples(examples)
        self._texts = self._corpus.texts
        pretrained = FrozenEncoder(Runtime(device), config.encoder, max_tokens=config.max_tokens)
        self._topic_targets = torch.from_numpy(pretrained.embed_sentences(self._texts)).to(device)
        self._tokenizer = EncoderTokenizer(config.encoder)
        self.network = AnalysisNetwork(config).to(device)
        if training.start_from:
            load_initial_weights(training.start_from, self.network, config)
        else:
            self._center_fact_vectors()
        if training.head_steps:
            negatives = self._corpus.negative_counts[
                :: 1 + len(self._corpus.negative_counts) // _CACHED_NEGATIVES
            ]
            fit_heads(self.network, self._compute_features, examples, negatives, training.head_steps)

    def iterate_batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        size = self._config.training.batch_size
        corpus_count = math.ceil(size * self._config.training.corpus_ratio)
        for _ in range(STEPS_PER_EPOCH):
            sampled = sample_examples(self._examples, self._corpus.negative_counts, size, rng)
            yield Batch(randomize_numbers(sampled, rng), rng.integers(len(self._texts), size=corpus_count))

    def compute_loss(self, batch: Batch) -> torch.Tensor:
        examples = batch.examples
        tagged_texts = examples.tagged_texts
        pair_texts = [pair.left for pair in examples.pairs] + [pair.right for pair in examples.pairs]
        corpus_texts = [self._texts[index] for index in batch.corpus_indices]
        # Word dropout would change the meaning that the two vectors are trained on.
        rates = [0.0] * len(pair_texts + corpus_texts)
        rates += [self._config.training.word_dropout] * len(tagged_texts)
        texts = pair_texts + corpus_texts + tagged_texts
        topics, facts, logits = predict_texts(
            self.network, self._tokenizer, texts, self._config.max_tokens, rates
        )
        corpus_rows = slice(len(pair_texts), -len(tagged_texts))
        topic_cosines = (topics[corpus_rows] * self._topic_targets[batch.corpus_indices]).sum(1)
        return (
            loss.compute_head_loss(logits._replace(labels=logits.labels[corpus_rows.stop :]), examples)
            + _PAIR_WEIGHT * loss.compute_pair_loss(facts[: len(pair_texts)], examples.pairs)
            + _TOPIC_WEIGHT * (1 - topic_cosines.mean())
        )

    def compute_validation_metrics(self) -> dict[str, float]:
        return summarize_heads(evaluate_heads(self._analyze_texts, self._validation))

    def get_extra_tensors(self) -> dict[str, torch.Tensor]:
        return {}

    @torch.no_grad()
    def _center_fact_vectors(self) -> None:
        """Subtract the mean sentence vector, so that unrelated sentences start at a cosine of 0."""
        texts = self._texts[:: 1 + len(self._texts) // _CENTERING_TEXT_COUNT]
        last_states = self._compute_features(texts).labels[:, : self.network.hidden_size]
        self.network.fact_head.bias.copy_(-last_states.mean(0))

    def _compute_features(self, texts: Sequence[str]) -> loss.HeadLogits:
        return predict_texts(
            self.network, self._tokenizer, texts, self._config.max_tokens, apply_heads=False
        ).logits

    def _analyze_texts(self, texts: Sequence[str]) -> list[SentenceAnalysis]:
        return predict_texts(self.network, self._tokenizer, texts, self._config.max_tokens).decode_rows()
