"""Builds the revised variants of a sentence, from which selection takes the best that fits."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from itertools import combinations, pairwise

from app.summary.analysis_source import AnalysisSource
from app.summary.preprocessing import PreprocessedInput
from app.summary.revision.deletions import Deletion, find_dateline, find_deletions
from app.summary.revision.edits import Edit, apply_edits, finalize_edits, map_to_source
from app.summary.revision.insertions import (
    DateSpan,
    find_date_insertions,
    find_name_insertions,
    list_full_names,
)
from app.summary.selection.candidates import Candidates
from app.summary.selection.variants import RequirementKind, Variant
from app.text.article import Article
from models.core.analysis import SentenceAnalysis

_MAX_DELETIONS = 8
_MAX_COMBINED_DELETIONS = 3
# A lead is what most often has to fit.
_MAX_LEAD_VARIANTS, _MAX_OTHER_VARIANTS = 10, 3
_MAX_CONNECTIVE_WORDS = 3
_LOSS_PER_DELETED_FRACTION = 0.7
_LOSS_PER_UNCERTAINTY = 0.4


class Reviser:
    """A `VariantSource` for one request. Rows in `unrevised_rows` have no variants."""

    def __init__(
        self,
        articles: Sequence[Article],
        preprocessed: PreprocessedInput,
        candidates: Candidates,
        analysis_source: AnalysisSource,
        unrevised_rows: Collection[int],
    ) -> None:
        self._articles, self._preprocessed, self._candidates = articles, preprocessed, candidates
        self._analysis_source, self._unrevised_rows = analysis_source, unrevised_rows
        self._dates = [_get_publication_date(article) for article in articles]
        known_dates = set(filter(None, self._dates))
        self._span = DateSpan(min(known_dates), max(known_dates)) if known_dates else None
        self._full_names: dict[int, list[tuple[str, str]]] = {}

    def __call__(self, row: int, analysis: SentenceAnalysis) -> list[Variant]:
        if row in self._unrevised_rows:
            return []
        article_index, sentence = self._preprocessed.sentences[self._preprocessed.rows[row]]
        text, lang = sentence.clean, self._candidates.get_lang(row)
        dateline = find_dateline(text) if self._candidates.positions[row] < 3 else None
        clarifications = [dateline] if dateline else []
        resolves: frozenset[RequirementKind] = frozenset()
        published = self._dates[article_index]
        if published and self._span and (dates := find_date_insertions(text, lang, published, self._span)):
            clarifications += dates
            resolves |= {"date"}
        deletions = find_deletions(text, lang, analysis, dateline.end if dateline else 0)
        deletions = sorted(deletions, key=lambda deletion: -deletion.probability)[:_MAX_DELETIONS]

        is_clarified = bool(clarifications)
        if connective := self._find_connective(text, deletions, analysis):
            clarifications.append(connective)
            deletions = [deletion for deletion in deletions if _are_disjoint([deletion.edit, connective])]
            resolves |= {"previous"}
        mentions = self._candidates.get_name_mentions(row)
        has_bare_name = not all(mention.is_full for mention in mentions)
        names = find_name_insertions(text, mentions, self._get_full_names(row)) if has_bare_name else None

        variants = []
        max_count = _MAX_LEAD_VARIANTS if self._candidates.positions[row] < 2 else _MAX_OTHER_VARIANTS
        for deletion_edits, retention in _combine_deletions(deletions, len(text), max_count):
            for additions in ([], names) if names else ([],):
                # An insertion inside a deleted span goes with the span.
                edits = [
                    e for e in clarifications + additions if _are_disjoint([e, *deletion_edits])
                ] + deletion_edits
                if edits := finalize_edits(text, edits):
                    variants.append(
                        Variant(
                            apply_edits(text, edits),
                            map_to_source(edits, sentence, self._articles[article_index].text),
                            1 - retention,
                            resolves | {"name"} if additions else resolves,
                            is_clarified,
                        )
                    )
        return variants

    def _find_connective(
        self, text: str, deletions: Sequence[Deletion], analysis: SentenceAnalysis
    ) -> Edit | None:
        """Return a short deletion after which `text` no longer needs the sentence before it."""
        if analysis.labels["needs_previous"] < 0.5:
            return None
        for edit, probability in deletions:
            if probability > 0.5 and len(text[edit.start : edit.end].split()) <= _MAX_CONNECTIVE_WORDS:
                [revised] = self._analysis_source([apply_edits(text, finalize_edits(text, [edit]))])
                return edit if revised.labels["needs_previous"] < 0.35 else None
        return None

    def _get_full_names(self, row: int) -> list[tuple[str, str]]:
        candidates = self._candidates
        document = int(candidates.documents[row])
        if document not in self._full_names:
            start = candidates.document_starts[document]
            rows = range(start, start + len(candidates.incident[document].sentences))
            self._full_names[document] = list_full_names(
                [(candidates.texts[other], candidates.get_name_mentions(other)) for other in rows]
            )
        return self._full_names[document]


def _get_publication_date(article: Article) -> date | None:
    """Return the date in the publisher's own time zone, which is what "today" refers to."""
    try:
        return date.fromisoformat((article.published or "")[:10])
    except ValueError:
        return None


def _are_disjoint(edits: Sequence[Edit]) -> bool:
    return all(left.end <= right.start for left, right in pairwise(sorted(edits)))


def _combine_deletions(
    deletions: Sequence[Deletion], text_length: int, max_count: int
) -> Iterator[tuple[list[Edit], float]]:
    """Yield sets of `deletions` with their retention, the empty set first. None is both longer and worse."""
    options = []
    for count in range(1, _MAX_COMBINED_DELETIONS + 1):
        for subset in combinations(deletions, count):
            if _are_disjoint(edits := [deletion.edit for deletion in subset]):
                deleted_length = sum(edit.end - edit.start for edit in edits)
                loss = _LOSS_PER_DELETED_FRACTION * deleted_length / text_length
                loss += _LOSS_PER_UNCERTAINTY * sum(1 - deletion.probability for deletion in subset)
                options.append((deleted_length, 1 - loss, edits))
    front: list[tuple[list[Edit], float]] = []
    for _, retention, edits in sorted(options, reverse=True):
        if retention > (front[-1][1] if front else 0):
            front.append((edits, retention))
    yield [], 1.0
    yield from front[:: 1 + len(front) // (max_count + 1)]
