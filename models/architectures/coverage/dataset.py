"""Training examples: the features of an incident, and which stems and pairs its summaries contain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from models.architectures.coverage.features import Features, extract_features
from models.architectures.coverage.network import SUMMARY_WORDS
from models.architectures.coverage.tokenization import hash_stems, tokenize_incident
from models.core.datatypes import Floats, Integers, list_sentences
from models.datasets.labelled import LabelledIncident

_WORD_DROPOUT_RATE = 0.08
_VOCABULARY_DROPOUT_RATE = 0.08


@dataclass(frozen=True, slots=True)
class Targets:
    """For each stem or pair: the fraction of summaries that contain it, and their log relative length."""

    frequency: Floats
    log_length: Floats
    mask: Floats
    """0 for the pair of a word and the end of its sentence."""


@dataclass(frozen=True, slots=True)
class Example:
    features: Features
    stems: Targets
    pairs: Targets
    labels: Floats
    lang: str = ""


def build_example(record: LabelledIncident) -> Example:
    incident = record.incident
    lang, tokens = incident[0].lang, tokenize_incident(incident)
    features = extract_features(incident, tokens)
    texts = record.summaries or [" ".join(compress(list_sentences(incident), record.labels))]
    summaries = [hash_stems(text, lang) for text in texts]
    log_length = np.log(max(10, float(np.mean([len(summary) for summary in summaries]))) / SUMMARY_WORDS)
    inner = np.flatnonzero(np.diff(tokens.sentence) == 0)
    pair_hashes = np.zeros(features.pair.max() + 1, dtype=np.uint64)
    pair_hashes[features.pair[inner]] = _hash_pairs(tokens.stem_hashes[tokens.stem])[inner]

    def build_targets(hashes: Integers, summary_hashes: Sequence[Integers]) -> Targets:
        frequency = np.mean([np.isin(hashes, reference) for reference in summary_hashes], axis=0)
        return Targets(*np.array([frequency, np.full(len(hashes), log_length), hashes > 0], dtype=np.float16))

    # Half precision and narrow integers let tens of thousands of incidents stay in memory.
    compact = replace(
        features,
        words=np.ascontiguousarray(features.words, dtype=np.float16),
        **{name: getattr(features, name).astype(np.int32) for name in ("stem", "pair", "sentence")},
    )
    pair_targets = build_targets(pair_hashes, [_hash_pairs(summary) for summary in summaries])
    return Example(compact, build_targets(tokens.stem_hashes, summaries), pair_targets, record.labels, lang)


def apply_word_dropout(example: Example, rng: np.random.Generator) -> Example:
    """Return `example` with some stems or the whole vocabulary masked, as in a new story or language."""
    features = example.features
    keys = features.keys * (rng.random() >= _VOCABULARY_DROPOUT_RATE)
    keys[:, 0] *= (rng.random(len(example.stems.frequency)) >= _WORD_DROPOUT_RATE)[features.stem]
    return replace(example, features=replace(features, keys=keys))


def _hash_pairs(hashes: Integers) -> Integers:
    wide = hashes.astype(np.uint64)
    return wide[:-1] << 32 | wide[1:]


def concatenate_examples(examples: Sequence[Example]) -> Example:
    def concatenate_indices(name: str) -> Integers:
        groups = [getattr(example.features, name) for example in examples]
        starts = np.cumsum([0, *(group.max() + 1 for group in groups[:-1])])
        return np.concatenate([group + start for group, start in zip(groups, starts, strict=True)])

    def concatenate_targets(parts: Sequence[Targets]) -> Targets:
        return Targets(
            *(np.concatenate([getattr(part, name) for part in parts]) for name in Targets.__slots__)
        )

    columns: dict[str, np.ndarray] = {
        name: np.concatenate([getattr(example.features, name) for example in examples])
        for name in ("words", "sentences", "keys")
    }
    columns |= {
        name: concatenate_indices(name) for name in ("stem", "pair", "sentence", "article", "incident")
    }
    return Example(
        Features(**columns),
        concatenate_targets([example.stems for example in examples]),
        concatenate_targets([example.pairs for example in examples]),
        np.concatenate([example.labels for example in examples]),
    )
