"""Joins a PDF's lines into paragraphs, without running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from app.ingest.parsers.document import Document, join_paragraphs
from app.text.cleaning import TextCleaner
from app.text.lexicon import get_lexicon
from app.text.segmentation.paragraphs import BULLET, NUMBERED, ends_sentence

_PAGE_NUMBER = re.compile(
    r"[-–— (\[]*(?:(?:page|strana|stránka|str\.|seite|p\.) ?)?(?:\d{1,4}|(?-i:[ivx]{1,6}))"
    r"(?: ?(?:/|of|ze?|von) ?\d{1,4})?[-–— )\]]*",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")
_MAX_MARGIN_LINES = 3
_MAX_TITLE_LINES = 3
_MAX_INSERTED_LINES = 5
_MAX_DROP_CAP_COUNT = 20
_DROP_CAP = re.compile(r"[\"“„‘]?[^\W\da-z]")
_DROP_CAP_RATIO = 1.8
_ONE_LETTER_WORDS = "AIKOSUVZ"
_WORD = re.compile(r"\w+")
# Ratios between two font heights, and of a vertical gap to the median line spacing.
_FONT_SIZE_RATIO = 1.12
_TITLE_SIZE_RATIO = 1.2
_PARAGRAPH_GAP_RATIO = 1.25


class PdfLine(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    height: float
    page: int = 1


def reflow_pages(pages: Sequence[Sequence[PdfLine]]) -> Document:
    """Return the title, text and page offsets of `pages`, each a list of lines in reading order."""
    pages = [_attach_drop_caps(page) for page in pages]
    spacing = _estimate_line_spacing(pages)
    pages = _remove_running_lines(pages, spacing)
    heights: Counter[float] = Counter()
    for page in pages:
        for line in page:
            heights[round(line.height, 1)] += len(line.text)
    body_height = heights.most_common(1)[0][0]
    title, pages[0] = _split_title(pages[0], body_height)
    text, page_starts = _join_lines(list(filter(None, _group_paragraphs(pages, body_height, spacing))))
    return Document(text, title, page_starts=page_starts)


def _join_lines(paragraphs: Sequence[Sequence[PdfLine]]) -> tuple[str, list[tuple[int, int]]]:
    """Return the cleaned text of `paragraphs`, and (offset, page number) for each change of page."""
    cleaner = TextCleaner("".join(f"{line.text}\n" for lines in paragraphs for line in lines))
    cleaned: list[str] = []
    page_starts: list[tuple[int, int]] = []
    input_offset = output_offset = 0
    for lines in paragraphs:
        start, page_offset = input_offset, output_offset
        for page, on_page in groupby(lines, key=lambda line: line.page):
            if not page_starts or page_starts[-1][1] != page:
                page_starts.append((page_offset, page))
            end = input_offset + sum(len(line.text) + 1 for line in on_page)
            page_offset, input_offset = page_offset + len(cleaner.clean_span(input_offset, end)), end
        if paragraph := cleaner.clean_span(start, input_offset):
            cleaned.append(paragraph)
            output_offset += len(paragraph) + 2
    return join_paragraphs(cleaned), page_starts


def _compute_line_advance(line: PdfLine, following: PdfLine) -> float:
    """Return the vertical distance from `line` to `following`, in heights of the smaller font."""
    return (line.bottom - following.bottom) / min(line.height, following.height)


def _is_same_font_size(line: PdfLine, other: PdfLine) -> bool:
    return max(line.height, other.height) < min(line.height, other.height) * _FONT_SIZE_RATIO


def _estimate_line_spacing(pages: Sequence[Sequence[PdfLine]]) -> float:
    """Return the median line advance where a sentence continues on the next line."""
    steps = [
        step
        for page in pages
        for line, following in pairwise(page)
        if 0.5 < (step := _compute_line_advance(line, following)) < 3
        and not ends_sentence(line.text)
        and len(line.text) > 20
    ]
    return median(steps) if steps else 1.2


def _find_margin_lines(page: Sequence[PdfLine], spacing: float) -> Iterator[tuple[PdfLine, bool]]:
    """Yield the top and bottom lines, each with whether a gap or font change separates it from the body."""
    lines_top_down = sorted(page, key=lambda line: -line.bottom)
    for lines in (lines_top_down, lines_top_down[::-1]):
        pairs = pairwise(lines[: _MAX_MARGIN_LINES + 1])
        gaps = [
            abs(_compute_line_advance(a, b)) > spacing * 1.4 or not _is_same_font_size(a, b) for a, b in pairs
        ] or [True]
        for index, line in enumerate(lines[:_MAX_MARGIN_LINES]):
            yield line, any(gaps[index:])


def _remove_running_lines(pages: Sequence[Sequence[PdfLine]], spacing: float) -> list[Sequence[PdfLine]]:
    def build_key(line: PdfLine, is_separated: bool) -> tuple[str, int]:
        # Whole sentences that differ in a number are the report's own.
        is_label = is_separated and not (ends_sentence(line.text) and len(line.text) > 40)
        return _DIGITS.sub("#", line.text) if is_label else line.text, round(line.bottom / 3)

    margins = [list(_find_margin_lines(page, spacing)) for page in pages]
    counts = Counter(
        margin_key for margin in margins for margin_key in {build_key(*entry) for entry in margin}
    )
    retained_pages: list[Sequence[PdfLine]] = []
    for page, margin in zip(pages, margins, strict=True):
        running = {
            line
            for line, is_separated in margin
            if counts[build_key(line, is_separated)] >= (2 if is_separated else max(3, len(pages) / 2))
        }
        ends = (min(page, key=_get_bottom), max(page, key=_get_bottom)) if page else ()
        running.update(
            line
            for line, is_separated in margin
            if (is_separated or line in ends) and _PAGE_NUMBER.fullmatch(line.text)
        )
        # "Annual report, 1/1" has no other page to repeat on.
        last_page = (f"/{len(pages)}", f" of {len(pages)}", f" z {len(pages)}")
        running.update(
            line
            for line, is_separated in margin
            if is_separated and line in ends and line.text.endswith(last_page)
        )
        retained_pages.append([line for line in page if line not in running])
    return retained_pages if any(retained_pages) else list(pages)


def _get_bottom(line: PdfLine) -> float:
    return line.bottom


def _split_title(page: Sequence[PdfLine], body_height: float) -> tuple[str | None, Sequence[PdfLine]]:
    """Return the lines in the largest font near the start of `page` as the title, and the other lines."""
    tallest_line = max(page[:6], key=lambda line: line.height, default=None)
    if tallest_line is None or tallest_line.height < body_height * _TITLE_SIZE_RATIO:
        return None, page
    first = last = page.index(tallest_line)
    while last < len(page) and _is_same_font_size(page[last], tallest_line):
        last += 1
    if last - first > _MAX_TITLE_LINES:
        return None, page
    return " ".join(line.text for line in page[first:last]), [*page[:first], *page[last:]]


def _group_paragraphs(
    pages: Sequence[Sequence[PdfLine]], body_height: float, spacing: float
) -> Iterator[list[PdfLine]]:
    """Yield paragraphs, joined across pages. A footnote or caption follows the one that it interrupts."""
    paragraph: list[PdfLine] = []
    footnotes: list[list[PdfLine]] = []
    previous, edge = None, 0.0
    for page in pages:
        body_end = len(page)
        while body_end and page[body_end - 1].height * _FONT_SIZE_RATIO < body_height:
            body_end -= 1
        body, notes = (page[:body_end], page[body_end:]) if body_end else (page, ())
        edges = _estimate_right_edges(body)
        resumed_index = -1
        for index, line in enumerate(body):
            if previous and index > resumed_index:
                following = body[index : index + _MAX_INSERTED_LINES + 1]
                if inserted_count := _count_inserted_lines(previous, following, spacing):
                    footnotes.append(list(following[:inserted_count]))
                    resumed_index = index + inserted_count
            if index < resumed_index:
                continue
            is_continued = index == resumed_index or (
                previous and _continues_paragraph(previous, line, spacing, _is_full(previous, line, edge))
            )
            if previous and not is_continued:
                yield from (paragraph, *footnotes)
                paragraph, footnotes = [], []
            paragraph.append(line)
            previous, edge = line, edges[_get_column(line)]
        if notes:
            footnotes.extend(_group_paragraphs([notes], 0, spacing))
    yield from (paragraph, *footnotes)


def _count_inserted_lines(previous: PdfLine, following: Sequence[PdfLine], spacing: float) -> int:
    """Return how many of `following` are a caption or a pull quote inside the sentence of `previous`."""

    def is_separated(upper: PdfLine, lower: PdfLine) -> bool:
        advance = _compute_line_advance(upper, lower)
        return not (_is_same_font_size(upper, lower) and 0 < advance < spacing * _PARAGRAPH_GAP_RATIO)

    first = following[0]
    is_mid_sentence = previous.text.count(" ") > 3 and (
        previous.text[-1].isalpha() or previous.text[-1] in ",-"
    )
    if first.text[0].islower() or not (is_mid_sentence and is_separated(previous, first)):
        return 0
    is_small_print = first.height * _FONT_SIZE_RATIO < previous.height
    for count, (last, resumed) in enumerate(pairwise(following), 1):
        if _is_same_font_size(previous, resumed) and is_separated(last, resumed):
            starts_column = resumed.bottom > last.bottom
            if not resumed.text[0].islower():
                return count if is_small_print and starts_column else 0
            is_caption = not _is_same_font_size(previous, first) or (
                starts_column and ends_sentence(last.text)
            )
            return count if is_caption else 0
    return 0


def _attach_drop_caps(page: Sequence[PdfLine]) -> list[PdfLine]:
    """Return `page` with each drop cap prefixed to the highest of the lines beside it."""
    lines = list(page)
    for cap in [line for line in page if _DROP_CAP.fullmatch(line.text)][:_MAX_DROP_CAP_COUNT]:
        adjacent_lines = [
            line
            for line in lines
            if cap.height > line.height * _DROP_CAP_RATIO
            and abs(line.left - cap.right) < line.height * 1.5
            and cap.bottom - line.height < line.bottom < cap.bottom + cap.height
        ]
        if adjacent_lines and cap in lines:
            first = max(adjacent_lines, key=_get_bottom)
            separator = " " if _is_separate_word(cap.text[-1], first.text, page) else ""
            for line in adjacent_lines:
                prefix = cap.text + separator if line is first else ""
                lines[lines.index(line)] = line._replace(text=prefix + line.text, left=cap.left)
            lines.remove(cap)
    return lines


def _is_separate_word(letter: str, text: str, page: Sequence[PdfLine]) -> bool:
    """Return whether `letter` is a word before `text` ("A fire"), and not its first letter ("After")."""
    if letter not in _ONE_LETTER_WORDS or not (first_word := _WORD.match(text)):
        return False
    known_words = Counter(word.lower() for line in page for word in _WORD.findall(line.text))
    known_words.update(get_lexicon("en").starters | get_lexicon("cs").starters)
    rest = first_word[0].lower()
    return letter.lower() + rest not in known_words and (known_words[rest] > 1 or first_word[0].istitle())


def _get_column(line: PdfLine) -> int:
    return round(line.left / 40)


def _estimate_right_edges(lines: Sequence[PdfLine]) -> dict[int, float]:
    """Return the 80th percentile of the right edge for each left margin and its adjacent indents."""
    rights: dict[int, list[float]] = {}
    for line in lines:
        for column in range(_get_column(line) - 1, _get_column(line) + 2):
            rights.setdefault(column, []).append(line.right)
    return {column: sorted(edges)[len(edges) * 4 // 5] for column, edges in rights.items()}


def _is_full(line: PdfLine, following: PdfLine, edge: float) -> bool:
    """Return whether `line` nearly reaches `edge`, or the first word of `following` would not fit."""
    width, available_width = line.right - line.left, edge - line.left
    with_next_word = width * (1 + (len(following.text.partition(" ")[0]) + 1) / len(line.text))
    return width > available_width * 0.75 or (
        with_next_word > available_width * 0.95 and not ends_sentence(line.text)
    )


def _continues_paragraph(line: PdfLine, following: PdfLine, spacing: float, is_full: bool) -> bool:
    ends_with_terminator = ends_sentence(line.text)
    is_continued = not ends_with_terminator and following.text[0].islower()
    is_continued |= line.text.endswith("-") and line.text[-2:-1].isalnum()
    if _opens_item(following) and not (
        is_full and not ends_with_terminator and _is_wrapped_marker(line, following)
    ):
        return False
    if not _is_same_font_size(line, following):
        return is_continued and is_full
    step = _compute_line_advance(line, following)
    if step > spacing * _PARAGRAPH_GAP_RATIO:
        return is_continued and is_full
    is_indented = step > 0 and following.left - line.left > following.height * 0.8
    return is_continued or (is_full and not (ends_with_terminator and is_indented))


def _opens_item(line: PdfLine) -> bool:
    numbered = NUMBERED.match(line.text)
    return bool(BULLET.match(line.text) or (numbered and numbered[1].isupper()))


def _is_wrapped_marker(line: PdfLine, following: PdfLine) -> bool:
    """Return whether the dash or number that starts `following` is wrapped text and not a list marker."""
    is_shifted = (
        _compute_line_advance(line, following) > 0 and abs(following.left - line.left) > line.height / 2
    )
    is_listed = _opens_item(line) or line.text.endswith((":", ";")) or is_shifted
    return following.text[0] in "–—" or (following.text[0] in "-0123456789" and not is_listed)
