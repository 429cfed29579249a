"""Fits the weights of "Who else says it" on the validation pairs: `python -m benchmarks.support_fit DATA`.

Run it whenever the sentence analysis has been trained again.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from app.summary.comparison.contradictions import has_other_details, is_opposite
from app.summary.comparison.fact_match import WEIGHTS_PATH, compute_pair_features
from app.summary.comparison.sentence_features import Analyze, extract_sentence_features, load_analyses
from app.text.article import Article
from benchmarks.support import create_analysis_sources, read_pair_sets
from benchmarks.support_pairs import BETWEEN, SentencePair

# The weight of a pair of different facts, relative to a pair of one fact. A summary sentence is compared
# with many sentences like those of `news`, and a wrong source is worse than a missing one.
# Static vectors cannot tell the written pairs apart, so their model should match few of them.
_NEGATIVE_WEIGHTS = {
    "encoder": {"en-stsb-dev": 2.0, "news": 5.0, "written": 1.0},
    "static": {"en-stsb-dev": 2.0, "news": 5.0, "written": 1.5},
}
_L2_PENALTY = 1e-5


def fit_weights(
    pair_sets: Mapping[str, Sequence[SentencePair]], analyze: Analyze, negative_weights: Mapping[str, float]
) -> dict[str, float]:
    """Return the weight of each feature. Pairs that a rule rejects never reach the model."""
    examples = [
        (name, pair, [body[0] for body in extract_sentence_features([Article(text="")] * 2, pair.splits)])
        for name, pairs in pair_sets.items()
        for pair in pairs
        if pair.kind != BETWEEN
    ]
    load_analyses((sentence for _, _, sentences in examples for sentence in sentences), analyze)
    examples = [
        (name, pair, sentences)
        for name, pair, sentences in examples
        if not is_opposite(*sentences) and not has_other_details(*sentences)
    ]
    features = [compute_pair_features(*sentences) for _, _, sentences in examples]
    model = LogisticRegression(alpha=_L2_PENALTY, fit_intercept=False, max_iter=1000).fit(
        np.array([list(row.values()) for row in features], float),
        [pair.is_same_fact for _, pair, _ in examples],
        [1 if pair.is_same_fact else negative_weights[name] for name, pair, _ in examples],
    )
    return dict(zip(features[0], model.coef_[0].round(2).tolist(), strict=True))


def main(data_directory: Path) -> None:
    pair_sets = read_pair_sets(data_directory, "val")
    weights = {
        name: fit_weights(pair_sets, analyze, _NEGATIVE_WEIGHTS[name])
        for name, analyze in create_analysis_sources().items()
    }
    WEIGHTS_PATH.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
