import numpy as np

from models.architectures.classifiers.lexical_features import compute_lexical_features
from models.core.datatypes import Document

SENTENCES = ("The bridge closed after floods.", "Engineers inspect the flooded bridge.", "Tea is nice.", "…")


def test_title_overlap_matches_stems_of_the_own_article():
    incident = (Document(SENTENCES, "en", "Floods close bridge"), Document(SENTENCES[:1], "en"))
    overlaps = compute_lexical_features(incident)[:, 0]
    assert overlaps[0] == 1
    assert 0 < overlaps[1] < 1
    assert not overlaps[2:].any()


def test_a_sentence_without_shared_words_is_least_central():
    features = compute_lexical_features((Document(SENTENCES, "en"),))
    assert features[:2, 1].min() > features[2, 1] == features[3, 1]
    assert np.isfinite(features).all()
