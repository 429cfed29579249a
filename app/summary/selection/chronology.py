"""Orders the rows of an incident by the time at which they were written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from app.summary.preprocessing import PreprocessedInput
from app.text.article import Article, SplitArticle
from app.text.dates import parse_date
from models.core.datatypes import Floats, Integers

_ENTRY_TIME = re.compile(
    r"(?P<hour>[01]?\d|2[0-3])[:.](?P<minute>[0-5]\d)(?: ?(?P<half>[ap])\.?m\.?)?(?: [A-Z]{2,4})?(?:$|:? )",
    re.IGNORECASE,
)
_MIN_LIVE_ENTRIES = 3
_SECONDS_PER_DAY = 86_400


@dataclass(frozen=True, slots=True)
class Chronology:
    """A *report* is an article, or one entry of a live blog. Arrays are by row."""

    reports: Integers
    """The reports are numbered from the oldest."""
    times: Integers
    """Rises with `reports`, but is equal for those whose dates are equal or unknown."""
    age_days: Floats
    """How long before the latest report the row was published."""

    @property
    def is_dated(self) -> bool:
        """Whether some reports are known to be later than others."""
        return bool(self.times.any())


def rank_articles(articles: Sequence[Article]) -> list[tuple[float, int]]:
    """Return sort keys: `published`, then the index. An undated article has its predecessor's date."""
    dates = [parse_date(a.published) if a.published and len(articles) > 1 else None for a in articles]
    timestamp = next((date.timestamp() for date in dates if date), 0.0)
    keys = []
    for index, date in enumerate(dates):
        timestamp = date.timestamp() if date else timestamp
        keys.append((timestamp, index))
    return keys


def build_chronology(articles: Sequence[Article], preprocessed: PreprocessedInput) -> Chronology:
    keys: list[tuple[float, int, int]] = []
    for (timestamp, article_index), split in zip(rank_articles(articles), preprocessed.splits, strict=True):
        keys += [(timestamp, entry, article_index) for entry in _number_entries(split)]
    row_keys = [keys[index] for index in preprocessed.rows]
    reports = {key: rank for rank, key in enumerate(sorted(set(row_keys)))}
    times = {time: rank for rank, time in enumerate(sorted({key[:2] for key in reports}))}
    timestamps = np.array([key[0] for key in row_keys])
    return Chronology(
        np.array([reports[key] for key in row_keys]),
        np.array([times[key[:2]] for key in row_keys]),
        ((timestamps.max() - timestamps) / _SECONDS_PER_DAY).astype(np.float32),
    )


def _number_entries(split: SplitArticle) -> list[int]:
    """Return each sentence's live blog entry: 0 for the latest and below 0 for older ones. Else all are 0."""
    entry_minutes = {
        index: _count_minutes(match)
        for index, sentence in enumerate(split.sentences)
        if sentence.clean[:1].isdigit() and (match := _ENTRY_TIME.match(sentence.clean))
    }
    if len(entry_minutes) < _MIN_LIVE_ENTRIES or any(sentence.speaker for sentence in split.sentences):
        return [0] * len(split.sentences)
    # The majority decides, because the times wrap around at midnight.
    is_newest_first = sum(np.sign(later - earlier) for earlier, later in pairwise(entry_minutes.values())) < 0
    entries = np.cumsum([index in entry_minutes for index in range(len(split.sentences))])
    # What stands above the first entry is the page's current summary.
    ages = entries - 1 if is_newest_first else len(entry_minutes) - entries
    numbers: list[int] = np.where(entries == 0, 0, -ages).tolist()
    return numbers


def _count_minutes(match: re.Match[str]) -> int:
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    return 60 * hour + int(match["minute"])
