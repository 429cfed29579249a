"""The network's language-independent input: the positions and recurrence of words and word pairs."""

from dataclasses import dataclass

import numpy as np

from models.architectures.coverage.tokenization import Tokens, rank_values
from models.core.datatypes import Floats, Incident, Integers

WORD_FEATURES = 41
SENTENCE_FEATURES = 20
# Sizes are capped at what training saw, so that a report or fifty articles look like a long article or ten.
_MAX_ARTICLES = 10
_MAX_SENTENCES = 80
_MAX_WORDS = 5000


@dataclass(frozen=True, slots=True)
class Features:
    """One incident, or several concatenated."""

    words: Floats
    sentences: Floats
    keys: Integers
    stem: Integers
    pair: Integers
    """Equal for words that start the same pair of stems. A sentence's last word pairs with its end."""
    sentence: Integers
    """Of each word."""
    article: Integers
    """Of each sentence."""
    incident: Integers
    """Of each sentence."""


def extract_features(incident: Incident, tokens: Tokens) -> Features:
    counts = np.array([len(document.sentences) for document in incident])
    article = np.repeat(np.arange(len(counts)), counts)
    sentence_position = np.arange(len(article)) - (np.cumsum(counts) - counts)[article]
    stem, sentence = tokens.stem, tokens.sentence
    lengths = np.bincount(sentence)
    offset = np.arange(len(stem)) - (np.cumsum(lengths) - lengths)[sentence]
    last = offset == lengths[sentence] - 1
    pair = _index_ngrams(stem, stem, last)
    word_article, word_sentence_position = article[sentence], sentence_position[sentence]
    stem_columns = _compute_recurrence(stem, word_article, word_sentence_position)
    pair_columns = _compute_recurrence(pair, word_article, word_sentence_position)
    triple = _index_ngrams(stem, pair, last)
    words = [
        *tokens.shape.T,
        *stem_columns,
        *(column * ~last for column in pair_columns),
        np.log(np.minimum(np.bincount(triple), 8))[triple] * ~last,
        tokens.in_title[stem],
        np.full(len(stem), tokens.in_title.any()),
        1 / (1 + offset),
        offset / lengths[sentence],
        1 / (1 + word_sentence_position),
        np.log1p(np.minimum(word_sentence_position, _MAX_SENTENCES)) / 2,
        np.full(len(stem), np.log(min(len(counts), _MAX_ARTICLES))),
    ]
    endings = [s.rstrip("\"'”“’»)")[-1:] for document in incident for s in document.sentences]
    sentences = [
        1 / (1 + sentence_position),
        np.log1p(np.minimum(sentence_position, _MAX_SENTENCES)) / 2,
        sentence_position / counts[article],
        sentence_position == 0,
        sentence_position == 1,
        sentence_position == counts[article] - 1,
        np.log(np.minimum(lengths, 100)) - 3,
        np.minimum(lengths, 80) / 25,
        [ending in ".。।" for ending in endings],
        [ending in "?!" for ending in endings],
        article == 0,
        article / len(counts),
        np.log(np.minimum(counts, _MAX_SENTENCES))[article] - 3,
        np.full(len(article), len(counts) == 1),
        np.full(len(article), np.log(min(len(counts), _MAX_ARTICLES))),
        np.full(len(article), np.log(min(len(stem), _MAX_WORDS) / 500)),
        *_compute_centrality(tokens, word_sentence_position),
    ]
    return Features(
        words=np.array(words, dtype=np.float32).T,
        sentences=np.array(sentences, dtype=np.float32).T,
        keys=tokens.keys,
        stem=stem,
        pair=pair,
        sentence=sentence,
        article=article,
        incident=np.zeros_like(article),
    )


def _index_ngrams(stem: Integers, phrase: Integers, last: np.ndarray) -> Integers:
    """Return an id for each n-gram made of a word's `stem` and the `phrase` that follows it."""
    following = np.where(last, 0, np.concatenate([phrase[1:], phrase[:1]]) + 1)
    return rank_values(stem * (len(stem) + 1) + following)[1]


def _compute_recurrence(
    concept: Integers, article: Integers, sentence_position: Integers
) -> list[np.ndarray]:
    """Return columns for the frequency, article frequency and first position of each word's `concept`."""
    article_count = int(article[-1]) + 1
    positions = np.arange(len(concept))
    occurrence_counts = np.bincount(concept)
    earliest = np.full(len(occurrence_counts), len(concept))
    np.minimum.at(earliest, concept, positions)
    # One entry for each article that contains a concept, at its first occurrence there.
    if article_count == 1:
        first_indices, in_article, article_occurrence_counts = earliest, concept, occurrence_counts
    else:
        _, first_indices, in_article, article_occurrence_counts = np.unique(
            concept * article_count + article, return_index=True, return_inverse=True, return_counts=True
        )
    first_concept, first_position = concept[first_indices], sentence_position[first_indices]
    article_frequency = np.bincount(first_concept)
    scale = min(1, _MAX_WORDS / len(concept))
    concept_columns = [
        np.log1p((occurrence_counts - 1) * scale) / 2,
        np.log1p((occurrence_counts - 1) * 500 / max(len(concept), 200)) / 2,
        np.log1p((article_frequency - 1) * min(1, _MAX_ARTICLES / article_count)),
        (article_frequency - 1) / max(1, article_count - 1),
        np.log1p(np.bincount(concept, 2 / (1 + sentence_position)) / article_count),
        np.bincount(first_concept, 1 / (1 + first_position)) / article_count,
        np.bincount(first_concept, first_position < 3) / article_count,
    ]
    return [
        *np.array(concept_columns, dtype=np.float32).take(concept, axis=1),
        np.log(np.minimum(article_occurrence_counts, 60))[in_article] / 2,
        first_indices[in_article] == positions,
        earliest[concept] == positions,
    ]


def _compute_centrality(tokens: Tokens, sentence_position: Integers) -> list[np.ndarray]:
    """Return each sentence's cosine to the rest of the incident and to the leads, raw and normalised."""
    stem, sentence = tokens.stem, tokens.sentence
    occurrence_counts = np.bincount(stem)
    is_stop_word = tokens.shape[:, 4]
    weight = np.log1p((sentence[-1] + 1) / occurrence_counts)[stem] * (1 - 0.9 * is_stop_word)
    norm = np.sqrt(np.bincount(sentence, weight**2))
    columns = []
    for subset_weight in (weight, weight * (sentence_position == 0)):
        centroid = np.bincount(stem, subset_weight)
        cosine = np.bincount(sentence, weight * (centroid[stem] - subset_weight)) / (
            norm * np.linalg.norm(centroid)
        )
        columns += [3 * np.minimum(cosine, 1), cosine / (cosine.max() + 1e-6)]
    return columns
