"""The tolls that each article of an incident reports."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.casualties.counts import CasualtyCount, may_contain_count
from app.casualties.reports import LEAD_SENTENCE_COUNT, REPORT_SENTENCE_COUNT, extract_reports
from app.summary.comparison.sentence_features import Analyze, SentenceFeatures, load_analyses

# Of an incident with many articles fewer sentences each are read, down to their openings.
_MAX_READ_SENTENCES = 1_000


@dataclass(frozen=True, slots=True)
class ArticleToll:
    """An article's current count of one subject."""

    amount: CasualtyCount
    sentence: SentenceFeatures
    body: Sequence[SentenceFeatures]
    """All body sentences of the article."""
    subject_counts: Sequence[CasualtyCount]
    """All counts of the subject in the sentences that were read, in any role."""

    @property
    def is_prominent(self) -> bool:
        return self.sentence.body_index < LEAD_SENTENCE_COUNT


def extract_article_tolls(
    bodies: Sequence[Sequence[SentenceFeatures]], analyze: Analyze
) -> list[dict[str, ArticleToll]]:
    """Return the tolls of each of `bodies` by subject."""
    sentence_count = min(max(_MAX_READ_SENTENCES // len(bodies), LEAD_SENTENCE_COUNT), REPORT_SENTENCE_COUNT)
    read_sentences = [
        sentence
        for body in bodies
        for sentence in body[:sentence_count]
        if sentence.body_index < LEAD_SENTENCE_COUNT
        or may_contain_count(sentence.text, sentence.lang, strict=True)
    ]
    load_analyses(read_sentences, analyze)
    return [_extract_tolls(body, sentence_count) for body in bodies]


def _extract_tolls(body: Sequence[SentenceFeatures], sentence_count: int) -> dict[str, ArticleToll]:
    counts = [sentence.casualty_counts if sentence.has_analysis else [] for sentence in body[:sentence_count]]
    tolls = {}
    for report in extract_reports(counts):
        subject_counts = [count for row in counts for count in row if count.subject == report.subject]
        for count in counts[report.sentence_index]:
            if count.is_current and (count.subject, count.start) == (report.subject, report.start):
                tolls[report.subject] = ArticleToll(count, body[report.sentence_index], body, subject_counts)
    return tolls
