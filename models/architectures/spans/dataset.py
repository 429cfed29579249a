"""Sentences with the spans that TREC's assessors matched, split by topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from models.architectures.spans.labels import WordMask, Words, build_word_mask, split_words
from models.common.errors import InputError
from models.datasets.trec.judgements import JudgedSentence, JudgedTopic, read_judged_topics

# Some pool entries are whole pages, whose spans are no use for training on sentences.
_MAX_SENTENCE_WORDS = 100


@dataclass(frozen=True, slots=True)
class Example:
    topic: str
    query: str
    words: Words
    mask: WordMask


def read_splits(directories: Sequence[str]) -> tuple[list[Example], list[Example], list[Example]]:
    """Return training, validation and test examples, from 80, 10 and 10 per cent of the topics."""
    topics = [topic for directory in directories for topic in read_judged_topics(Path(directory))]
    examples = [topic_examples for topic in topics if (topic_examples := _build_examples(topic))]
    if len(examples) < 3:
        raise InputError(
            "too_few_topics",
            f"Spans are split by topic, so --data needs at least 3 TREC topics, got {len(examples)}.",
            topic_count=len(examples),
        )
    # Held-out topics are spread evenly, so that every year has some.
    held_out_count = max(1, round(len(examples) / 10))
    validation, test = (
        {int((n + phase) * len(examples) / held_out_count) for n in range(held_out_count)}
        for phase in (0.4, 0.7)
    )

    def select_examples(indices: set[int]) -> list[Example]:
        return [example for index in sorted(indices) for example in examples[index]]

    return (
        select_examples(set(range(len(examples))) - validation - test),
        select_examples(validation),
        select_examples(test),
    )


def _build_examples(judged: JudgedTopic) -> list[Example]:
    spans: dict[str, list[tuple[int, int]]] = {}
    for sentence in judged.judged.values():
        if sentence.matches:
            spans.setdefault(sentence.text, []).extend(_get_code_point_spans(sentence))
    examples = []
    for text, matched in spans.items():
        words = split_words(text)
        if len(words.texts) <= _MAX_SENTENCE_WORDS and (mask := build_word_mask(words, matched)).any():
            examples.append(Example(judged.topic.id, judged.topic.query, words, mask))
    return examples


def _get_code_point_spans(sentence: JudgedSentence) -> list[tuple[int, int]]:
    encoded = sentence.text.encode()

    def to_code_point(offset: int) -> int:
        return len(encoded[: max(offset, 0)].decode(errors="ignore"))

    return [(to_code_point(match.start), to_code_point(match.end)) for match in sentence.matches]
