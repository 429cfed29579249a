"""Every length option as a budget: the cost of each sentence, and a limit on their sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from app.summary.request import Options
from app.summary.selection.candidates import Candidates
from models.core.datatypes import Integers

type Mask = NDArray[np.bool_]
type Unit = Literal["sentences", "words", "characters"]

AUTO_MAX_WORDS = 250
"""No summary is longer than this unless the user asks for it."""


@dataclass(frozen=True, slots=True)
class LengthBudget:
    kind: Literal["exact", "maximum", "threshold", "auto", "all"]
    unit: Unit
    costs: Integers
    limit: int
    threshold: float = 0.0

    @property
    def expected_sentences(self) -> float:
        """How many sentences of the mean cost would fit."""
        return min(self.limit / (int(self.costs.sum()) / len(self.costs)), len(self.costs))

    def compute_cost(self, line: str) -> int:
        """Return the cost of `line`. In characters, it includes the line break after it."""
        return {"sentences": 1, "words": len(line.split()), "characters": len(line) + 1}[self.unit]

    def get_remainder(self, rows: Sequence[int]) -> int:
        return self.limit - int(self.costs[list(rows)].sum())


def build_length_budget(options: Options, candidates: Candidates, distinct: Mask) -> LengthBudget:
    """Return the budget of `options`. A percentage is of the words of the `distinct` rows."""
    words = candidates.words
    if options.sentences is not None:
        return LengthBudget("exact", "sentences", np.ones_like(words), options.sentences)
    if options.words is not None:
        return LengthBudget("maximum", "words", words, options.words)
    if options.characters is not None:
        # The last line has no line break.
        return LengthBudget("maximum", "characters", candidates.characters + 1, options.characters + 1)
    total = int(words[distinct].sum())
    if options.percent is not None:
        return LengthBudget(
            "all" if options.percent == 100 else "maximum", "words", words, int(total * options.percent / 100)
        )
    if options.threshold is None or options.threshold == "auto":
        return LengthBudget("auto", "words", words, AUTO_MAX_WORDS, candidates.scores.threshold)
    return LengthBudget("threshold", "words", words, int(words.sum()), options.threshold)
