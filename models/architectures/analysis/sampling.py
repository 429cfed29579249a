"""Draws the examples of one training step."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.architectures.analysis.dataset import CountExample, ExampleSet
from models.common.errors import InputError

STEPS_PER_EPOCH = 1000

_INTEGER = re.compile(r"(?<![\d.,])(?<!\d )[1-9]\d{0,2}(?![.,]?\d| \d)")


def check_examples(examples: ExampleSet) -> None:
    """Raise InputError unless `examples` can train every head."""
    if missing := [
        name for name in ("labels", "counts", "deletions", "pairs") if not getattr(examples, name)
    ]:
        raise InputError(
            "incomplete_analysis_data",
            f"The training data has no {' and no '.join(missing)}. Give --data files for every head.",
            missing=missing,
        )


def sample_examples(
    examples: ExampleSet, negative_counts: Sequence[CountExample], size: int, rng: np.random.Generator
) -> ExampleSet:
    """Return `size` labelled sentences, and examples for the other heads in fixed proportion."""

    def sample_items[Item](items: Sequence[Item], count: int) -> list[Item]:
        indices = rng.integers(len(items), size=max(count, 1)).tolist() if items else []
        return [items[index] for index in indices]

    return ExampleSet(
        sample_items(examples.labels, size),
        sample_items(examples.counts, size) + sample_items(negative_counts, size // 8),
        sample_items(examples.deletions, size * 2 // 5),
        sample_items(examples.pairs, size // 2),
    )


def randomize_numbers(batch: ExampleSet, rng: np.random.Generator) -> ExampleSet:
    """Replace integers from 5 to 999, so that values cannot be memorised. Czech inflects after lower ones.

    Each keeps its digit count, which preserves the offsets and roughly the order of totals and parts.
    """

    def replace_integer(match: re.Match[str]) -> str:
        digit_count = len(match[0])
        min_value = max(5, 10 ** (digit_count - 1))
        return match[0] if int(match[0]) < min_value else str(rng.integers(min_value, 10**digit_count))

    counts = [CountExample(_INTEGER.sub(replace_integer, e.text), e.counts) for e in batch.counts]
    return replace(batch, counts=counts)
