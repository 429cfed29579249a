"""Finds the headline above a pasted story, and the standfirst that a pasted page has above its byline."""

import re
from collections.abc import Sequence
from itertools import islice

from app.text.boilerplate.paragraph import Paragraph
from app.text.boilerplate.patterns import Kind

_MAX_HEADER_PARAGRAPHS = 40
_NEARBY_PARAGRAPHS = 15
_MIN_HEADLINE_WORDS = 3
_MAX_HEADLINE_CHARACTERS = 160
_MAX_QUESTION_CHARACTERS = 100
_MAX_NAME_WORDS = 4
_COMPARED_PARAGRAPH_COUNT = 25
_MIN_SHARED_FRACTION = 0.35
_MIN_SHARED_COUNT = 2
_MIN_NEARBY_COUNT = 4
_STANDFIRST_LENGTHS = range(60, 600)
_WORD_PREFIX = re.compile(r"\b([^\W\d]{4,5})\w*")
_NAVIGATION_SIGN = re.compile(r" [>»›/|•] |\d\d[:.]\d\d\b|[,:;]$|\w@\w|/[\w ]+\)$")


def find_headline_index(paragraphs: Sequence[Paragraph], headings: Sequence[bool]) -> int | None:
    """Return the index of the headline, which `headings` does not tell from a masthead or a menu item."""
    body_indices = (i for i, p in enumerate(paragraphs) if not (headings[i] or p.is_boilerplate))
    body_index = next(body_indices, 0)
    if paragraphs and _is_headline_question(paragraphs[body_index]):
        body_index = next(body_indices, body_index)
    candidates = [
        index
        for index in range(max(body_index - _MAX_HEADER_PARAGRAPHS, 0), body_index)
        if _is_headline_shaped(paragraphs[index])
    ]
    # A section's name or a list of tags stands directly above the headline, and is shorter.
    candidates = [
        index
        for index in candidates
        if not (
            index + 1 in candidates
            and paragraphs[index].is_boilerplate
            and _count_words(paragraphs[index]) <= _MAX_NAME_WORDS < _count_words(paragraphs[index + 1])
        )
    ]
    if not candidates:
        return None
    body_prefixes = _collect_body_prefixes(paragraphs[body_index:])
    shared_counts = {}
    for index in candidates:
        prefixes = _collect_word_prefixes(paragraphs[index])
        if (count := len(prefixes & body_prefixes)) >= max(
            _MIN_SHARED_COUNT, len(prefixes) * _MIN_SHARED_FRACTION
        ):
            shared_counts[index] = count
    if shared_counts:
        # Menus, which are far above the body, link to stories on the same topic.
        nearby_counts = {
            i: count for i, count in shared_counts.items() if body_index - i <= _NEARBY_PARAGRAPHS
        }
        if max(nearby_counts.values(), default=0) >= min(max(shared_counts.values()), _MIN_NEARBY_COUNT):
            shared_counts = nearby_counts
        # A standfirst or a caption shares more words, but stands below the headline.
        best_count = max(shared_counts.values())
        return next(index for index, count in shared_counts.items() if count * 2 >= min(best_count, 6))
    unmarked = [
        index for index in candidates if not (paragraphs[index].is_boilerplate or _is_name(paragraphs[index]))
    ]
    is_plain_paste = not any(paragraph.kinds[0] is Kind.OUTSIDE_BODY for paragraph in paragraphs[:body_index])
    if is_plain_paste:
        return max(unmarked, key=lambda index: paragraphs[index].length, default=None)
    return next(
        (
            index
            for index in reversed(candidates)
            if body_index - index <= _NEARBY_PARAGRAPHS and _precedes_byline(paragraphs, index)
        ),
        None,
    )


def unmark_standfirst(paragraphs: Sequence[Paragraph], headline_index: int) -> None:
    """Unmark the paragraph below the headline if only its position marked it, and it shares the topic."""
    paragraph = paragraphs[headline_index + 1]
    if paragraph.length in _STANDFIRST_LENGTHS and set(paragraph.kinds) == {Kind.OUTSIDE_BODY}:
        shared_prefixes = _collect_word_prefixes(paragraph) & _collect_body_prefixes(
            paragraphs[headline_index:]
        )
        if len(shared_prefixes) >= _MIN_SHARED_COUNT:
            paragraph.kinds = [None] * len(paragraph.kinds)


def _collect_body_prefixes(paragraphs: Sequence[Paragraph]) -> set[str]:
    body = islice((p for p in paragraphs if not p.is_boilerplate), _COMPARED_PARAGRAPH_COUNT)
    return set[str]().union(*map(_collect_word_prefixes, body))


def _count_words(paragraph: Paragraph) -> int:
    return sum(len(sentence.split()) for sentence in paragraph.sentences)


def _precedes_byline(paragraphs: Sequence[Paragraph], index: int) -> bool:
    """Return whether the paragraph at `index` is longer than a name, and closely above a byline or date."""
    is_long = _count_words(paragraphs[index]) > _MAX_NAME_WORDS
    return is_long and any(p.kinds[0] is Kind.BYLINE for p in paragraphs[index + 1 : index + 3])


def _is_headline_question(paragraph: Paragraph) -> bool:
    """Return whether `paragraph` can be a headline although it ends as a sentence does."""
    return paragraph.sentences[-1].endswith(("?", "!")) and paragraph.length <= _MAX_QUESTION_CHARACTERS


def _is_name(paragraph: Paragraph) -> bool:
    """Return whether `paragraph` is a few capitalised words, as a masthead or an author is."""
    words = " ".join(paragraph.sentences).split()
    return len(words) <= _MAX_NAME_WORDS and not any(word.islower() for word in words)


def _is_headline_shaped(paragraph: Paragraph) -> bool:
    text = " ".join(paragraph.sentences)
    has_headline_length = len(text.split()) >= _MIN_HEADLINE_WORDS and len(text) <= _MAX_HEADLINE_CHARACTERS
    is_unclassified = paragraph.kinds[0] in {None, Kind.OUTSIDE_BODY, Kind.OTHER}
    return has_headline_length and is_unclassified and text[-1] != "." and not _NAVIGATION_SIGN.search(text)


def _collect_word_prefixes(paragraph: Paragraph) -> set[str]:
    return set(_WORD_PREFIX.findall(" ".join(paragraph.sentences).lower()))
