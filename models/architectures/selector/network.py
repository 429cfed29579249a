"""Two small hidden layers, over sentences and over their pairs. One function serves NumPy and torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from models.core.selector import SelectorInputs, SelectorScores

FEATURE_GROUPS = ("context", "sentences", "pairs")
"""The inputs that are standardised."""
COUNT_CLASSES = 6
"""Extracts of this many sentences or more share a count score."""

# A feature far outside the training data must not extrapolate.
_MAX_DEVIATIONS = 4.0


def standardize_inputs(weights: Mapping[str, Any], inputs: SelectorInputs) -> SelectorInputs:
    def standardize_group(name: str) -> Any:
        scaled = (getattr(inputs, name) - weights[f"{name}_mean"]) * weights[f"{name}_scale"]
        return scaled.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS)

    return inputs._replace(**{name: standardize_group(name) for name in FEATURE_GROUPS})


def compute_scores(weights: Mapping[str, Any], inputs: SelectorInputs) -> SelectorScores:
    """Return the scores of standardised `inputs`, by item."""
    context, positions = inputs.context, inputs.positions
    hidden = inputs.sentences @ weights["sentence_layer"] + context @ weights["context_layer"]
    hidden = (hidden + weights["sentence_bias"]).clip(min=0)
    own, opening, closing = (hidden @ weights["sentence_head"] + inputs.sentences @ weights["skip_head"]).T
    pair_hidden = inputs.pairs @ weights["pair_layer"] + (hidden @ weights["earlier_layer"])[:, None]
    pair_hidden = (pair_hidden + (hidden @ weights["later_layer"] + weights["pair_bias"])).clip(min=0)
    pair_outputs = (pair_hidden @ weights["pair_head"])[positions][:, positions]
    size_scores = context @ weights["size_head"] + weights["size_bias"]
    return SelectorScores(
        item_scores=own[positions] + inputs.items @ weights["item_head"],
        opening_scores=opening[positions],
        closing_scores=closing[positions],
        transition_scores=pair_outputs[..., 0],
        # Never a gain, which would grow with the square of a long extract's size.
        pair_scores=pair_outputs[..., 1].clip(max=0),
        count_scores=size_scores[np.minimum(np.arange(inputs.max_count), COUNT_CLASSES - 1)],
        fill_score=size_scores[COUNT_CLASSES],
    )
