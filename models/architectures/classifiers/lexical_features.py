"""Word statistics of each sentence, which an encoder cannot derive from that sentence's tokens."""

import math
from collections import Counter

import numpy as np

from models.core.datatypes import Floats, Incident
from models.nlp.tokenization import tokenize_stems

LEXICAL_FEATURE_COUNT = 4
_TYPICAL_CHARACTERS = 120
_TYPICAL_SENTENCE_COUNT = 25
_TYPICAL_CENTRALITY = 0.5


def compute_lexical_features(incident: Incident) -> Floats:
    """Return a row for each sentence: title overlap, centrality, log length and log article length.

    Stems are weighted by inverse sentence frequency, and centrality is relative to the best sentence's. The
    `_TYPICAL_` values centre the features.
    """
    document_stems = [[set(tokenize_stems(text, d.lang)) for text in d.sentences] for d in incident]
    sentence_count = sum(map(len, document_stems))
    frequencies = Counter(stem for sentences in document_stems for stems in sentences for stem in stems)
    weights = {stem: math.log1p(sentence_count / frequency) for stem, frequency in frequencies.items()}
    rows = []
    for document, sentences in zip(incident, document_stems, strict=True):
        title_stems = weights.keys() & set(tokenize_stems(document.title, document.lang))
        title_weight = math.fsum(map(weights.__getitem__, title_stems)) or 1
        article_length = math.log(len(sentences) / _TYPICAL_SENTENCE_COUNT)
        for text, stems in zip(document.sentences, sentences, strict=True):
            overlap = math.fsum(map(weights.__getitem__, stems & title_stems)) / title_weight
            norm = math.sqrt(math.fsum(weights[stem] ** 2 for stem in stems)) or 1
            centrality = math.fsum((frequencies[stem] - 1) * weights[stem] ** 2 for stem in stems) / norm
            length = math.log(max(len(text), 1) / _TYPICAL_CHARACTERS)
            rows.append((overlap, centrality, length, article_length))
    features = np.array(rows, np.float32).reshape(-1, LEXICAL_FEATURE_COUNT)
    features[:, 1] = features[:, 1] / (features[:, 1].max(initial=0) or 1) - _TYPICAL_CENTRALITY
    return features
