"""The initial vocabulary, with embeddings projected from a multilingual encoder's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.architectures.coverage.config import Config
from models.architectures.coverage.dataset import Example
from models.architectures.coverage.tokenization import compute_vocabulary_key
from models.core.datatypes import Floats, Integers, normalize_rows
from models.core.weights import Weights
from models.datasets.labelled import read_labelled_incidents
from models.encoder.pretrained import load_pretrained
from models.encoder.tokenizer import EncoderTokenizer
from models.nlp.tokenization import WORD

# With fewer incidents for a language or a word, the network would memorise their topics.
_MIN_INCIDENTS = 100
_SURFACE_FORM_INCIDENTS = 4000
_MIN_LOG_FREQUENCY = -7.0
_EMBEDDING_STD = 0.5


class Vocabulary(NamedTuple):
    keys: Integers
    """Sorted."""
    embeddings: Floats
    """For each key: its log frequency, then the PCA projection of the encoder's embedding."""
    is_trainable: NDArray[np.bool_]
    """Whether training may change the embedding."""


def build_vocabulary(examples: Sequence[Example], config: Config) -> Vocabulary:
    surface_forms = _find_surface_forms(config.training.data)
    keys, counts, log_frequencies = _count_common_keys(examples, config.training.vocabulary)
    embeddings = np.zeros((len(keys), config.meaning), dtype=np.float32)
    # Endings have no surface form, so their embeddings start at zero.
    if stems := [row for row, key in enumerate(keys.tolist()) if key and key in surface_forms]:
        projection = _compute_pca_projection(
            [surface_forms[key] for key in keys[stems].tolist()], config.encoder
        )[:, : config.meaning - 1]
        embeddings[stems, 0] = (
            np.maximum(log_frequencies[stems], _MIN_LOG_FREQUENCY) - _MIN_LOG_FREQUENCY
        ) / 2
        embeddings[stems, 1 : 1 + projection.shape[1]] = _EMBEDDING_STD * projection
    return Vocabulary(keys, embeddings, counts >= _MIN_INCIDENTS)


def load_vocabulary(weights: Weights) -> Vocabulary:
    """Return the vocabulary in `weights`, frozen: training on a few incidents would only degrade it."""
    keys = weights["vocabulary"]
    return Vocabulary(keys, weights["meanings"].astype(np.float32), np.zeros(len(keys), dtype=bool))


def _find_surface_forms(urls: Sequence[str]) -> dict[int, str]:
    """Return the most frequent surface form of each vocabulary key in the datasets at `urls`."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for url in urls:
        for record in islice(read_labelled_incidents(url), _SURFACE_FORM_INCIDENTS):
            for document in record.incident:
                counts[document.lang].update(WORD.findall(" ".join(document.sentences)))
    return {
        compute_vocabulary_key(word, lang): word
        for lang, word_counts in counts.items()
        for word, _ in reversed(word_counts.most_common())
    }


def _count_common_keys(examples: Sequence[Example], max_keys: int) -> tuple[Integers, Integers, Floats]:
    """Return the keys, the number of incidents with each, and its log frequency within its language."""
    by_language = defaultdict(list)
    for example in examples:
        by_language[example.lang].append(np.unique(example.features.keys))
    columns = [(np.zeros(1, dtype=np.uint32), np.array([len(examples)]), np.array([_MIN_LOG_FREQUENCY]))]
    for incidents in by_language.values():
        if len(incidents) >= _MIN_INCIDENTS:
            unique_keys, counts = np.unique(np.concatenate(incidents), return_counts=True)
            common = np.argsort(-counts, kind="stable")[: min(max_keys, int((counts > 1).sum()))]
            columns.append((unique_keys[common], counts[common], np.log(counts[common] / len(incidents))))
    keys, counts, log_frequencies = map(np.concatenate, zip(*columns, strict=True))
    distinct, first_indices = np.unique(keys, return_index=True)
    return distinct, counts[first_indices], log_frequencies[first_indices]


def _compute_pca_projection(words: Sequence[str], encoder: str) -> Floats:
    """Return the principal components of the static vectors of `words`, each scaled to a variance of 1."""
    table = load_pretrained(encoder).get_input_embeddings().get_parameter("weight").numpy()
    vectors = normalize_rows(
        np.array([table[ids or [0]].mean(axis=0) for ids in EncoderTokenizer(encoder).encode(words)])
    )
    vectors -= vectors.mean(axis=0)
    components: Floats = vectors @ np.linalg.svd(vectors.T @ vectors).Vh.T
    return components / np.maximum(components.std(axis=0), 1e-6)
