from collections.abc import Iterator, Sequence
from itertools import batched, islice
from statistics import fmean

import numpy as np
import torch

from models.architectures.rewriter.config import Config
from models.architectures.rewriter.dataset import Example, compute_word_f1, read_examples
from models.architectures.rewriter.faithfulness import find_violation
from models.architectures.rewriter.network import SentenceGenerator
from models.common.errors import InputError
from models.encoder.fine_tuning import batch_by_length

type Pair = tuple[list[int], list[int]]

# Generation is many times slower than a training step.
_VALIDATED_SENTENCES = 128


class RewriterTrainingTask:
    metric_name = "word_f1"

    def __init__(self, config: Config, device: str) -> None:
        self._batch_size = config.training.batch_size
        self.network = generator = SentenceGenerator(config.generator).to(device)
        pairs = (
            (generator.build_prompt(example.text, example.spans), generator.encode_text(example.target))
            for example in read_examples(config.training.data)
        )
        self._pairs = [pair for pair in pairs if max(map(len, pair)) <= generator.max_tokens]
        self._validation = list(islice(read_examples(config.training.validation), _VALIDATED_SENTENCES))
        if not self._validation:
            raise InputError(
                "empty_validation_data",
                "The validation data has no compressions. Pass --val a file with compression records.",
            )

    def iterate_batches(self, rng: np.random.Generator) -> Iterator[Sequence[Pair]]:
        return batch_by_length(self._pairs, lambda pair: len(pair[0]) + len(pair[1]), self._batch_size, rng)

    def compute_loss(self, batch: Sequence[Pair]) -> torch.Tensor:
        return self.network.compute_loss([prompt for prompt, _ in batch], [target for _, target in batch])

    def compute_validation_metrics(self) -> dict[str, float]:
        return evaluate_generator(self.network, self._validation)

    def get_extra_tensors(self) -> dict[str, torch.Tensor]:
        return {}


def evaluate_generator(generator: SentenceGenerator, examples: Sequence[Example]) -> dict[str, float]:
    ordered = sorted(examples, key=lambda example: len(example.text))
    generated_texts = [
        text
        for batch in batched(ordered, 32, strict=False)
        for text in generator.generate_sentences(
            [generator.build_prompt(example.text, example.spans)[: generator.max_tokens] for example in batch]
        )
    ]
    return compute_rewrite_metrics(ordered, generated_texts)


def compute_rewrite_metrics(examples: Sequence[Example], generated_texts: Sequence[str]) -> dict[str, float]:
    """Return word F1 against the targets, the fraction that is faithful, and the fraction of words
    retained.
    """
    pairs = list(zip(examples, generated_texts, strict=True))
    passed = [
        (example, text)
        for example, text in pairs
        if text and not find_violation(example.text, text, example.lang)
    ]
    deleted_word_count = sum(len(example.text.split()) - len(text.split()) for example, text in passed)
    return {
        "word_f1": fmean(compute_word_f1(text, example.target) for example, text in pairs),
        "passed": len(passed) / len(pairs),
        "length": 1 - deleted_word_count / sum(len(example.text.split()) for example in examples),
    }


build = RewriterTrainingTask
