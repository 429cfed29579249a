from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np
import torch

from models.architectures.spans.config import Config, Scheme
from models.architectures.spans.dataset import Example, read_splits
from models.architectures.spans.labels import compute_token_metrics, encode_labels
from models.architectures.spans.network import SpanClassifier
from models.encoder.fine_tuning import batch_by_length


class SpanTrainingTask:
    metric_name = "f1"

    def __init__(self, config: Config, device: str) -> None:
        self._config = config
        self._training, self._validation, _ = read_splits(config.training.data)
        self.network = SpanClassifier(config).to(device)

    def iterate_batches(self, rng: np.random.Generator) -> Iterator[Sequence[Example]]:
        shuffled = (self._training[index] for index in rng.permutation(len(self._training)))
        return batch_by_length(shuffled, _get_word_count, self._config.training.batch_size, rng)

    def compute_loss(self, batch: Sequence[Example]) -> torch.Tensor:
        logits = self.network([(example.words, example.query) for example in batch])
        labels = np.concatenate([encode_labels(example.mask, self._config.labels) for example in batch])
        return torch.nn.functional.cross_entropy(logits.float(), torch.from_numpy(labels).to(logits.device))

    def compute_validation_metrics(self) -> dict[str, float]:
        return evaluate_classifier(self.network, self._validation, self._config.labels)

    def get_extra_tensors(self) -> dict[str, torch.Tensor]:
        return {}


def evaluate_classifier(
    network: SpanClassifier, examples: Sequence[Example], scheme: Scheme
) -> dict[str, float]:
    ordered = sorted(examples, key=_get_word_count)
    predicted = [
        labels
        for batch in batched(ordered, 32, strict=False)
        for labels in network.predict([(example.words, example.query) for example in batch])
    ]
    return compute_token_metrics([encode_labels(example.mask, scheme) for example in ordered], predicted)


def _get_word_count(example: Example) -> int:
    return len(example.mask)


build = SpanTrainingTask
