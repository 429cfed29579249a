"""A story's tolls over time. The tracker, the API and the summary all read them from a `TollLedger`."""

import bisect
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from app.casualties.counts import CasualtyCount, extract_counts, may_contain_count
from app.casualties.reports import LEAD_SENTENCE_COUNT, REPORT_SENTENCE_COUNT, TollReport
from app.casualties.tracker import TollStep, TollTracker
from app.story.tracking.parsed_article import Analyze, ArticleSentence
from models.nlp.quantities.quantity import TOLLS

type CountKey = tuple[str, float]
"""A subject and a value."""


class LedgerEntry(NamedTuple):
    timestamp: float
    article_id: int | None
    """None for a count that the user entered."""
    report: TollReport


class TollLedger:
    """Resolves reports in order of publication, whatever order they are added in."""

    def __init__(self, entries: Iterable[LedgerEntry] = (), struck: Collection[CountKey] = ()) -> None:
        self._entries, self._struck = sorted(entries, key=_get_timestamp), struck
        self._replay_entries()

    def get_histories(self) -> Mapping[str, Sequence[TollStep[int | None]]]:
        """Return the steps of each known toll, oldest first. A step's sources are article ids."""
        tolls = self._tracker.tolls
        return {subject: tolls[subject].history for subject in TOLLS if subject in tolls}

    def add_entry(self, entry: LedgerEntry) -> CountKey | None:
        """Return the count that `entry` resolves to if it changed the current toll, else None."""
        subject = entry.report.subject
        previous_value = self._get_value(subject)
        bisect.insort(self._entries, entry, key=_get_timestamp)
        if self._entries[-1] is entry:
            self._apply_entry(entry)
        else:
            self._replay_entries()
        value = self._get_value(subject)
        if value is None or value == previous_value or subject not in TOLLS:
            return None
        return (subject, value) if self._tracker.tolls[subject].history[-1].report is entry.report else None

    def is_struck(self, count: CasualtyCount) -> bool:
        return count.is_current and (count.subject, count.value) in self._struck

    def is_outdated(self, count: CasualtyCount) -> bool:
        """Return whether `count` presents as current a value that its toll has left or passed."""
        value = self._get_value(count.subject)
        if value is None or not (count.is_current and count.has_numeral):
            return False
        return self._tracker.is_superseded(count) or (count.subject == "dead" and count.value < value)

    def _get_value(self, subject: str) -> float | None:
        toll = self._tracker.tolls.get(subject)
        return toll.history[-1].value if toll else None

    def _replay_entries(self) -> None:
        self._tracker = TollTracker[int | None](self._struck)
        for entry in self._entries:
            self._apply_entry(entry)

    def _apply_entry(self, entry: LedgerEntry) -> None:
        self._tracker.add(entry.report, entry.article_id)


def find_count_candidates(sentences: Sequence[ArticleSentence]) -> list[ArticleSentence]:
    """Return the sentences of an article that may report a toll. Most later numbers count other things."""
    return [
        sentence
        for sentence in sentences[:REPORT_SENTENCE_COUNT]
        if may_contain_count(sentence.text, sentence.lang, strict=sentence.index >= LEAD_SENTENCE_COUNT)
    ]


def extract_sentence_counts(sentence: ArticleSentence, analyze: Analyze) -> list[CasualtyCount]:
    return extract_counts(sentence.text, sentence.lang, analyze([sentence.text])[0].counts)


def _get_timestamp(entry: LedgerEntry) -> float:
    return entry.timestamp
