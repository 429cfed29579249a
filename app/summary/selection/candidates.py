"""What selection knows of each row of an incident without the analysis, whatever the length."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from app.summary.preprocessing import PreprocessedInput
from app.summary.selection.chronology import Chronology, build_chronology
from app.text.article import Article, Sentence
from app.text.name_mentions import NameMention
from app.text.quotations import QuotationState
from models.core.datatypes import Integers, Scores, list_sentences

if TYPE_CHECKING:
    from app.summary.selection.clustering import ClusterSelector


def format_line(sentence: Sentence, text: str | None = None) -> str:
    """Return `sentence`, or its revised `text`, as a summary prints it: after any time and speaker."""
    time = f"[{sentence.time}] " if sentence.time else ""
    speaker = f"{sentence.speaker}: " if sentence.speaker else ""
    return time + speaker + (sentence.clean if text is None else text)


class Candidates:
    """Arrays and lists are by row. A *document* is an article that has rows."""

    def __init__(self, articles: Sequence[Article], preprocessed: PreprocessedInput, scores: Scores) -> None:
        self._articles, self.preprocessed = articles, preprocessed
        self.incident = preprocessed.incident
        self.scores = scores
        self.texts = list_sentences(self.incident)
        self.sentences = [preprocessed.sentences[index][1] for index in preprocessed.rows]
        self.lines = [format_line(sentence) for sentence in self.sentences]
        self.words = np.array([len(line.split()) for line in self.lines])
        self.headings = np.array([sentence.is_heading for sentence in self.sentences])
        sizes = np.array([len(document.sentences) for document in self.incident])
        self.document_starts: list[int] = (np.cumsum(sizes) - sizes).tolist()
        self.documents = np.repeat(np.arange(len(sizes)), sizes)
        self.positions = np.arange(len(self.texts)) - np.take(self.document_starts, self.documents)
        """The number of earlier rows in the row's document."""
        self.needed_rows: dict[int, set[int] | None] = {}
        """A cache for `ExtractRules`, which outlasts the analyses of a long text."""

    @cached_property
    def characters(self) -> Integers:
        return np.array([len(line) for line in self.lines])

    @cached_property
    def chronology(self) -> Chronology:
        return build_chronology(self._articles, self.preprocessed)

    @cached_property
    def lang(self) -> str:
        """The language that most of the text is in."""
        sizes: Counter[str] = Counter()
        for document in self.incident:
            sizes[document.lang] += sum(map(len, document.sentences))
        return sizes.most_common(1)[0][0]

    def get_lang(self, row: int) -> str:
        return self.incident[int(self.documents[row])].lang

    def sort_by_date(self, rows: Iterable[int]) -> list[int]:
        """Return `rows` with the oldest document first. Each document keeps its reading order."""
        ranks = self.chronology.reports[self.document_starts][self.documents]
        return sorted(rows, key=lambda row: (ranks[row], row))

    def get_neighbor(self, row: int, step: int) -> int | None:
        """Return the row of the sentence before (`step` -1) or after (1) `row` in its article, if any.

        Boilerplate is skipped. A sentence that its article repeats has one row, at its first occurrence.
        """
        sentences, keys = self.preprocessed.sentences, self.preprocessed.dedup_keys
        index = self.preprocessed.rows[row]
        article_index = sentences[index][0]
        while 0 <= (index := index + step) < len(sentences) and sentences[index][0] == article_index:
            if not sentences[index][1].is_boilerplate:
                return self._row_by_key.get((article_index, keys[index]))
        return None

    def get_quotation_state(self, row: int) -> QuotationState:
        return self.preprocessed.syntaxes[int(self.documents[row])].quotation_states[int(self.positions[row])]

    def get_name_mentions(self, row: int) -> list[NameMention]:
        return self.preprocessed.syntaxes[int(self.documents[row])].name_mentions[int(self.positions[row])]

    @cached_property
    def select_representatives(self) -> ClusterSelector:
        """A function from a number of clusters to one row of each."""
        # Imports scipy, which other models never need.
        from app.summary.selection.clustering import build_cluster_selector

        assert self.scores.vectors is not None and self.scores.clustering is not None
        return build_cluster_selector(self.scores.vectors, self.scores.clustering)

    @cached_property
    def _row_by_key(self) -> dict[tuple[int, str], int]:
        sentences, keys = self.preprocessed.sentences, self.preprocessed.dedup_keys
        return {(sentences[index][0], keys[index]): row for row, index in enumerate(self.preprocessed.rows)}
