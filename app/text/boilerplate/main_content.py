"""Main content detection in a pasted web page that includes menus and comments."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from app.text.boilerplate.paragraph import Paragraph
from app.text.boilerplate.patterns import Kind

_MAX_MENU_ITEM_CHARACTERS = 30
_MAX_PAGE_CHARACTERS = 150_000
_MAX_HEADER_CHARACTERS = 450
_MIN_BODY_CHARACTERS = 200
_CERTAIN_BODY_CHARACTERS = 1_500
_MAX_LIST_ITEMS = 30
_MAX_CREDIT_CHARACTERS = 70
_MAX_LOOKBACK_SEGMENTS = 5
# The penalty of a non-prose line inside a segment, in characters of prose.
_LINE_COST = 30
_BOILERPLATE_COST = 45
# Reliable only at the top of a page.
_DESCRIBES_PICTURE = re.compile(
    r"[,(] ?(?:left|right|cent(?:er|re)|vlevo|vpravo|uprostřed)[,)]|\bpictured\b|\b[Nn]a snímku\b"
    r"|artist['’]s (?:illustration|impression|rendering|concept)|\bfile photo\b"
)


class _Segment(NamedTuple):
    score: int
    first: int
    last: int


def mark_comments(paragraphs: Sequence[Paragraph]) -> None:
    """Mark reader comments, from their heading after the body to the last "Reply" button."""
    prose_length = 0
    for index, paragraph in enumerate(paragraphs):
        if paragraph.kinds[0] is Kind.COMMENTS and prose_length >= _MIN_BODY_CHARACTERS:
            if count := _count_comment_paragraphs(paragraphs[index + 1 :], paragraph, prose_length):
                for comment in paragraphs[index + 1 : index + 1 + count]:
                    comment.mark_sentences(Kind.OTHER)
                return
            prose_length = 0
        elif _is_prose(paragraph):
            prose_length += paragraph.length


def _count_comment_paragraphs(rest: Sequence[Paragraph], heading: Paragraph, story_length: int) -> int:
    replies = [index for index, paragraph in enumerate(rest[:2_000]) if paragraph.kinds[0] is Kind.REPLY]
    if replies and replies[0] < 12:
        return min(len(rest), replies[-1] + 2)
    # A report has sections called "Comments" and "Diskuse" too, but does not count them.
    is_counted = any(map(str.isdigit, heading.sentences[0]))
    is_tail = (
        len(rest) < 200 and sum(paragraph.length for paragraph in rest if _is_prose(paragraph)) < story_length
    )
    return len(rest) if is_counted and is_tail else 0


def mark_outside_body(paragraphs: Sequence[Paragraph]) -> None:
    """If `paragraphs` are a full page, mark all but the segments of dense prose."""
    if not _is_full_page(paragraphs):
        return
    segments = _find_segments(_score_paragraphs(paragraphs))
    if not segments:
        return
    best = max(segments)
    body_indices: set[int] = set()
    last_retained = None
    for segment in segments:
        # What follows a story is mostly small print and teasers; what precedes may be the story itself.
        min_score = best.score * 0.6 if segment.first > best.first else best.score * 0.25
        if (
            last_retained
            and segment.score >= _MIN_BODY_CHARACTERS
            and _is_list(paragraphs[last_retained.last + 1 : segment.first])
        ):
            body_indices.update(range(last_retained.last + 1, segment.last + 1))
        elif segment == best or segment.score >= min(
            max(min_score, 2 * _MIN_BODY_CHARACTERS), _CERTAIN_BODY_CHARACTERS
        ):
            body_indices.update(range(_find_body_start(paragraphs, segment), segment.last + 1))
        else:
            continue
        last_retained = segment
    for index, paragraph in enumerate(paragraphs):
        if index not in body_indices:
            paragraph.mark_sentences(Kind.OUTSIDE_BODY)


def _is_list(gap: Sequence[Paragraph]) -> bool:
    """Return whether `gap`, between two segments, is a list or table of the article: it has no control."""
    return len(gap) <= _MAX_LIST_ITEMS and all(p.kinds[0] in {None, Kind.ADVERT, Kind.CAPTION} for p in gap)


def _is_prose(paragraph: Paragraph) -> bool:
    return paragraph.ends_with_terminator and not paragraph.is_boilerplate


def _is_full_page(paragraphs: Sequence[Paragraph]) -> bool:
    """Return whether `paragraphs` have a web page's menus and controls, not merely tables and lists."""
    menu_items = sum(p.length <= _MAX_MENU_ITEM_CHARACTERS and not p.ends_with_terminator for p in paragraphs)
    if menu_items < 10 or sum(paragraph.length for paragraph in paragraphs) > _MAX_PAGE_CHARACTERS:
        return False
    controls = {paragraph.sentences[0] for paragraph in paragraphs if paragraph.kinds[0] is Kind.CONTROL}
    if len(controls) >= 3:
        return True
    first_prose = next((i for i, p in enumerate(paragraphs) if p.ends_with_terminator and p.length > 80), 0)
    return bool(controls) and first_prose >= 10 and menu_items * 2 > len(paragraphs)


def _score_paragraphs(paragraphs: Sequence[Paragraph]) -> list[int]:
    # Galleries and teasers repeat their text; a story does so only when it was pasted twice.
    copy_counts = Counter(paragraph.sentences[0] for paragraph in paragraphs)
    min_copy_count = min((copy_counts[p.sentences[0]] for p in paragraphs if _is_prose(p)), default=1)
    scores = []
    for paragraph in paragraphs:
        is_teaser = paragraph.sentences[-1].rstrip("]").endswith(("...", "…"))
        if paragraph.is_boilerplate:
            scores.append(0 if paragraph.kinds[0] is Kind.ADVERT else -_BOILERPLATE_COST)
        elif is_teaser or copy_counts[paragraph.sentences[0]] > min_copy_count:
            scores.append(-_LINE_COST)
        elif paragraph.ends_with_terminator or paragraph.length > 160:
            scores.append(paragraph.length - _LINE_COST // 2)
        else:
            scores.append(0 if paragraph.sentences[-1][-1] == ":" else -_LINE_COST)
    return scores


def _find_segments(scores: Sequence[int]) -> list[_Segment]:
    """Return the runs of positive `scores`, merging two when the merged score exceeds each one's."""
    totals = [0, *accumulate(scores)]
    segments: list[_Segment] = []
    for index, score in enumerate(scores):
        if score <= 0:
            continue
        segment = _Segment(score, index, index)
        # Looking back past a few small segments is enough, and keeps the work linear.
        lookback = 1
        while lookback <= min(len(segments), _MAX_LOOKBACK_SEGMENTS):
            earlier = segments[-lookback]
            joined = totals[index + 1] - totals[earlier.first]
            if joined > max(segment.score, *(skipped.score for skipped in segments[-lookback:])):
                segment = _Segment(joined, earlier.first, index)
                del segments[-lookback:]
                lookback = 0
            lookback += 1
        segments.append(segment)
    return segments


def _find_body_start(paragraphs: Sequence[Paragraph], segment: _Segment) -> int:
    """Return the index of the first paragraph of `segment` below the byline or the top image's caption."""
    start = segment.first
    prose_length = 0
    for index in range(segment.first, segment.last):
        paragraph = paragraphs[index]
        kind = paragraph.kinds[0]
        is_credit = kind is Kind.CAPTION and paragraph.length < _MAX_CREDIT_CHARACTERS and index == start + 1
        if kind is Kind.BYLINE or is_credit:
            start = index + 1
        elif _is_prose(paragraph):
            prose_length += paragraph.length
            if prose_length > min(_MAX_HEADER_CHARACTERS, segment.score / 2):
                break
            if _DESCRIBES_PICTURE.search(paragraph.sentences[0]):
                paragraph.mark_sentences(Kind.CAPTION)
    return start
