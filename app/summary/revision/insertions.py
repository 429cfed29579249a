"""Bracketed additions that make a sentence clear outside its article."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from app.summary.revision.edits import Edit
from app.text.name_mentions import NameMention
from app.text.relative_days import DAY_OFFSETS, RELATIVE_DAY, WEEKDAY_PHRASES

_MIN_MENTIONS_OF_OPENING_NAME = 3
_WEEK = timedelta(7)
# With one of these, the weekday may be that of another week.
_OTHER_WEEK = re.compile(r"\b(?:will|due|week|bud(?:e|ou)|týd\w+|příšt\w+)\b")


class DateSpan(NamedTuple):
    """The earliest and the latest date of an incident's articles."""

    first: date
    last: date


def list_full_names(sentences: Sequence[tuple[str, Sequence[NameMention]]]) -> list[tuple[str, str]]:
    """Return the (key, name) pairs of an article's `sentences`, which come with their mentions.

    Any first word has a capital ("Forget Paris"), so a name that opens a sentence must be mentioned often.
    """
    counts = Counter(mention.key for _, mentions in sentences for mention in mentions)
    return [
        (key, text[start:end])
        for text, mentions in sentences
        for key, start, end, is_full in mentions
        if is_full and (counts[key] >= _MIN_MENTIONS_OF_OPENING_NAME or text[:start].rstrip()[-1:].isalnum())
    ]


def find_name_insertions(
    text: str, mentions: Sequence[NameMention], full_names: Iterable[tuple[str, str]]
) -> list[Edit] | None:
    """Return edits that complete every bare name in `text`: "[Alan] Brisk". None if any is ambiguous.

    `full_names` are the (key, name) pairs of the article. A name is completed only from a mention whose last
    word has the same form, so that Czech cases agree.
    """
    full_names = list(full_names)
    completed_keys = {mention.key for mention in mentions if mention.is_full}
    edits = []
    for mention in mentions:
        if mention.key in completed_keys:
            continue
        completed_keys.add(mention.key)
        names = [name.split(" ") for key, name in full_names if key == mention.key]
        matches = [words[:-1] for words in names if words[-1] == text[mention.start : mention.end]]
        # Relatives share a surname, and inflection changes no initial.
        if not matches or len({words[-2][:3] for words in names}) > 1:
            return None
        edits.append(Edit(mention.start, mention.start, f"[{' '.join(matches[0])}] "))
    return edits


def find_date_insertions(text: str, lang: str, published: date, span: DateSpan) -> list[Edit]:
    """Return an edit that dates the first "today", "yesterday" or "tomorrow" of `text`.

    In a `span` of a week or more a weekday is ambiguous too, and is dated if it is the day of `published`.
    """
    if lang not in ("cs", "en") or span.first == span.last:
        return []
    # A capital inside the sentence is a name, as in "USA Today".
    match = next((m for m in RELATIVE_DAY.finditer(text) if m[0].islower() or not m.start()), None)
    day = published + timedelta(DAY_OFFSETS[match[0].lower()] if match else 0)
    if not match and span.last - span.first >= _WEEK and not _OTHER_WEEK.search(text):
        match = WEEKDAY_PHRASES[published.weekday()].search(text)
    if not match:
        return []
    label = f"{day.day}. {day.month}." if lang == "cs" else f"{day.day} {day:%B}"
    year = f" {day.year}" if span.first.year != span.last.year else ""
    return [Edit(match.end(), match.end(), f" [{label}{year}]")]
