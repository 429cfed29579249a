"""The value of each sentence to a summary, by the model's scores, with weights tuned on validation data.

A coverage model predicts the words and word pairs (*concepts*) of a summary that a person would write, so a
set of sentences has the value of its concepts. Other models give each sentence a value of its own.
"""

import numpy as np

from app.summary.selection.candidates import Candidates
from app.summary.selection.length_budget import LengthBudget
from models.core.datatypes import Floats, Integers

# A word pair that is certain to be in the summary has a value of 1.
_WORD_WEIGHTS = {"sentences": 0.1, "words": 0.03, "characters": 0.03}
_SCORE_WEIGHT = 0.2
# A classifier's best probabilities lie close together, and the rules' penalties would decide between them.
_PROBABILITY_EXPONENT = 2
_MAX_DECAY = 0.9
# What each word at the top of a single article gains, as a multiple of the best value per word.
_LEAD_WEIGHT = 8.0
_LEAD_WORD_COUNT = 50
_MAX_LEAD_FRACTION = 0.2

_SUMMARY_SENTENCE_WORDS = 14
_MIN_SUMMARY_WORDS = 40
# A fragment would otherwise be the cheapest way to make up a count.
_MIN_SENTENCE_WORDS = 10
# The fraction of their separate values that the best sentences have together.
_DISTINCT_FRACTION = 0.8


class Valuation:
    """Values by row, on a scale where the best sentence has 1."""

    def __init__(self, candidates: Candidates, budget: LengthBudget, utilities: Floats) -> None:
        """`utilities` are the rows' values if the model has no coverage."""
        self._coverage = coverage = candidates.scores.coverage
        if coverage is None:
            relative_utilities = utilities / max(float(utilities.max()), 1e-6)
            exponent = 1 if candidates.scores.clustering else _PROBABILITY_EXPONENT
            self.bonuses = self.values = self.priorities = relative_utilities**exponent
            return
        words = np.maximum(candidates.words, _MIN_SENTENCE_WORDS)
        summary_words: float
        if budget.unit == "sentences":
            summary_words = max(_MIN_SUMMARY_WORDS, _SUMMARY_SENTENCE_WORDS * budget.limit)
        else:
            summary_words = max(_MIN_SUMMARY_WORDS, budget.expected_sentences * candidates.words.mean())
        odds = coverage.odds * np.float32(summary_words)
        first_use = odds / (1 + odds)
        # Each further use of a concept is less likely to be matched, by this factor.
        self._decays = np.minimum(first_use**2, _MAX_DECAY)
        first_use[: coverage.first_pair] *= _WORD_WEIGHTS[budget.unit]
        gains = np.add.reduceat(first_use.take(coverage.concepts), coverage.offsets[:-1])
        bonuses = _compute_lead_weights(candidates, summary_words) * (gains / words).max()
        bonuses += _SCORE_WEIGHT * utilities
        values = gains + bonuses
        # Under a count, a sentence also takes up one of the few lines, however short it is.
        self.priorities = values / (words + _SUMMARY_SENTENCE_WORDS * (budget.unit == "sentences"))
        """Orders the rows by their value for the budget that they take."""
        self.priorities /= self.priorities.max()
        best = np.argsort(-self.priorities, kind="stable")[: max(1, round(budget.expected_sentences))]
        scale = values[best].max()
        if budget.unit == "sentences":
            # Words cost nothing under a count, so price them as an F1 measure does.
            bonuses -= words * _DISTINCT_FRACTION * values[best].sum() / (words[best].sum() + summary_words)
        self._concept_values = first_use / (1 - self._decays) / scale
        self.values = values / scale
        """The value of the row alone."""
        self.bonuses = bonuses / scale
        """The part of the value that is not in concepts, less the price of the row's words."""

    def build_concept_table(self, rows: Integers) -> tuple[Floats, Floats]:
        """Return the value of each concept of `rows`, and the fraction of it that each row covers."""
        if self._coverage is None:
            return np.zeros(0, dtype=np.float32), np.zeros((len(rows), 0), dtype=np.float32)
        offsets = self._coverage.offsets
        row_concepts = [self._coverage.concepts[offsets[row] : offsets[row + 1]] for row in rows.tolist()]
        uses = np.concatenate(row_concepts)
        concepts, columns = np.unique(uses, return_inverse=True)
        cells = np.repeat(np.arange(len(rows)) * len(concepts), list(map(len, row_concepts))) + columns
        remainders = np.ones(len(rows) * len(concepts), dtype=np.float32)
        np.multiply.at(remainders, cells, self._decays[uses])
        return self._concept_values[concepts], 1 - remainders.reshape(len(rows), -1)


def _compute_lead_weights(candidates: Candidates, summary_words: float) -> Floats:
    """Favour the top of a single article in a long extract, since an editor cuts from the bottom."""
    words = candidates.words
    if len(candidates.incident) > 1:
        return np.zeros(len(words), dtype=np.float32)
    fraction = min((summary_words - _MIN_SUMMARY_WORDS) / words.sum(), _MAX_LEAD_FRACTION)
    weights: Floats = _LEAD_WEIGHT * fraction * words * np.exp((words - np.cumsum(words)) / _LEAD_WORD_COUNT)
    return weights.astype(np.float32)
