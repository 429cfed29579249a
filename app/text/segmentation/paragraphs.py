"""Paragraph detection: which line breaks end a paragraph, heading or list item, and which only wrap."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from app.text.lexicon import build_word_set, get_lexicon
from app.text.segmentation.rule_splitter import CLOSERS, FOOTNOTE, TERMINATORS

BULLET = re.compile(r"[•◦▪▫■□●○‣⁃►▶➤→✓✔\uf0a7\uf0b7]|(?:[-–—*+·]|#{1,6}|\(?(?:\d{1,2}|[a-z])\)) ")
NUMBERED = re.compile(r"\d{1,2}(?:\.\d{1,2})*\. (\w)")
_LONE_MARKER = re.compile(r"[•◦▪\uf0b7]|\d{1,2}[.)]")
_BYLINE = re.compile(r"by(?: [A-Z][\w'’-]*){2,4}")
_TRAILERS = CLOSERS.replace("\\", "") + " "
_LAST_FOOTNOTES = re.compile(rf"(?:{FOOTNOTE}|(?:\[\d{{1,3}}\]|[¹²³⁰-⁹]){{1,9}})$")
_INNER_STOP = re.compile(r"\w{4}[.!?] \w|[。！？।]\s?\w")
# A caption's credit or a tweet's signature: names and a sign, after a full stop.
_SIGNATURE = re.compile(r"[.!?] (?=[^.!?]*[/|:@©])(?:(?:[^\sa-zá-ž]\S*+|foto:|for|via|by)(?: |$))++$")
# No heading or list item ends in one of these.
_FUNCTION_WORDS = build_word_set(
    "a an the of and or to by from with at for that than its their whose between",
    "v ve k ke s z ze o u i na do od po pro při za podle že nebo ale který která které mezi",
)
_MIN_COLUMN_CHARACTERS = 20
_MAX_COLUMN_CHARACTERS = 200


class _TextLine(NamedTuple):
    start: int
    end: int
    text: str
    after_blank: bool
    ends_with_terminator: bool


def ends_sentence(text: str) -> bool:
    """Return whether `text` ends in a sentence terminator, ignoring closing quotes and footnote marks."""
    if text[-1:].isdigit() or text.endswith("]"):
        text = _LAST_FOOTNOTES.sub("", text[-60:])
    stripped = text.rstrip(_TRAILERS)
    return bool(stripped) and stripped[-1] in TERMINATORS


def find_paragraph_spans(normalized_text: str, lang: str) -> list[tuple[int, int]]:
    """Return the (start, end) offsets of each paragraph, heading and list item, without outer white space."""
    lines = _split_lines(normalized_text)
    if not lines:
        return []
    continued = [_is_continued(line, following) for line, following in pairwise(lines)]
    widths = _estimate_wrap_widths(lines, continued)
    starters = get_lexicon(lang).starters
    spans = []
    start = lines[0].start
    for (line, following), is_continued, width in zip(pairwise(lines), continued, widths, strict=False):
        if not (is_continued or (width and _is_wrapped(line, following, width, starters))):
            spans.append((start, line.end))
            start = following.start
    spans.append((start, lines[-1].end))
    return spans


def _split_lines(normalized_text: str) -> list[_TextLine]:
    lines = []
    offset = 0
    after_blank = True
    for raw_line in normalized_text.split("\n"):
        if text := raw_line.strip():
            start = offset + raw_line.index(text[0])
            lines.append(_TextLine(start, start + len(text), text, after_blank, ends_sentence(text)))
        after_blank = not text
        offset += len(raw_line) + 1
    return lines


def _is_continued(line: _TextLine, following: _TextLine) -> bool:
    """Return whether the words alone show that the sentence in `line` continues in `following`."""
    text = line.text
    if len(text) < 4 and _LONE_MARKER.fullmatch(text):
        return not _LONE_MARKER.fullmatch(following.text)
    if line.ends_with_terminator or BULLET.match(following.text) or _BYLINE.fullmatch(following.text):
        return False
    first_word = following.text.partition(" ")[0]
    in_lower_case = first_word[0].islower() and first_word.islower() and not _is_address(first_word)
    if following.after_blank:
        return in_lower_case and len(text) >= 2 * _MIN_COLUMN_CHARACTERS and text[-1] != ":"
    if text[-1] in "-\xad\u2010" and text[-2:-1].isalnum():
        return True
    if " " not in text:
        return text[-1] in "，、"
    last_word = text.rpartition(" ")[2]
    if (
        text[-1] in ",，、"
        or (last_word.lower() if len(last_word) > 1 and text.isupper() else last_word) in _FUNCTION_WORDS
    ):
        return in_lower_case or len(text) >= _MIN_COLUMN_CHARACTERS
    # Menus and tags can be in lower case too, but are short and have no full stop.
    if len(following.text) < _MIN_COLUMN_CHARACTERS and not following.ends_with_terminator:
        return False
    return (
        in_lower_case
        and text[-1] != ":"
        and (len(text) >= _MIN_COLUMN_CHARACTERS or ends_sentence(following.text))
    )


def _is_address(word: str) -> bool:
    return "@" in word or "." in word[:-2]


def _estimate_wrap_widths(lines: Sequence[_TextLine], continued: Sequence[bool]) -> list[float]:
    """Return each line's wrap width in characters, or 0 where the text is not wrapped."""
    unterminated_count = sum(not line.ends_with_terminator for line in lines[:-1])
    wrapped = [
        len(line.text)
        for (line, following), is_continued in zip(pairwise(lines), continued, strict=True)
        if len(line.text) <= _MAX_COLUMN_CHARACTERS
        and (is_continued or _breaks_mid_sentence(line, following))
    ]
    median_width = median(wrapped) if wrapped and len(wrapped) * 4 >= unterminated_count else 0
    # Many lines far over the width show that the few open ones are accidents.
    if sum(len(line.text) > median_width * 1.4 for line in lines) > len(wrapped):
        median_width = 0
    widths = [median_width] * len(lines)
    if median_width or not unterminated_count:
        return widths
    first = 0
    for index, line in enumerate(lines):
        if line.after_blank:
            first = index
        if line.ends_with_terminator:
            if index > first:
                width = _estimate_column_width(lines[first:index], line, has_wrap=any(continued[first:index]))
                widths[first:index] = [width] * (index - first)
            first = index + 1
    return widths


def _breaks_mid_sentence(line: _TextLine, following: _TextLine) -> bool:
    """Return whether `line` ends one sentence and leaves the next unterminated, in any letter case."""
    return not (line.ends_with_terminator or following.after_blank) and bool(_INNER_STOP.search(line.text))


def _estimate_column_width(run: Sequence[_TextLine], last: _TextLine, *, has_wrap: bool) -> float:
    """Return the width of the unterminated lines in `run` if they fill a column up to `last`, else 0.

    This covers text without lower case, such as capitals or Chinese.
    """
    if len(run) > 2 and len(run[0].text) < len(run[1].text) * 0.7:
        run = run[1:]  # A heading
    lengths = [len(line.text) for line in run]
    width = max(lengths)
    if width > _MAX_COLUMN_CHARACTERS / 2 or min(lengths) < width * 0.7 or len(last.text) > width * 1.15:
        return 0
    if has_wrap or any(_INNER_STOP.search(line.text) for line in run):
        return width
    unspaced = " " not in run[0].text and run[0].text[0] >= "\u0e00"
    min_width = (60 if len(run) == 1 else 35) / (3 if unspaced else 1)
    return width if width >= min_width else 0


def _is_wrapped(line: _TextLine, following: _TextLine, width: float, starters: frozenset[str]) -> bool:
    """Return whether `line` ends only because the first word of `following` would exceed `width`."""
    if following.after_blank or (
        not line.ends_with_terminator and _SIGNATURE.search(line.text[-_MAX_COLUMN_CHARACTERS:])
    ):
        return False
    if BULLET.match(following.text):
        # A dash can open a wrapped line too, but the sentence then goes on in lower case.
        is_dash = following.text[0] in "–—" and following.text[2:3].islower()
        if not is_dash or line.text[-1] in ":;" or BULLET.match(line.text):
            return False
    if (numbered := NUMBERED.match(following.text)) and numbered[1].isupper():
        return False
    first_word = following.text.partition(" ")[0][:_MIN_COLUMN_CHARACTERS]
    if len(line.text) + 1 + len(first_word) < width * 0.9 or len(line.text) > width * 1.5:
        return False
    starts_sentence = (
        first_word.istitle() and first_word.lower() in starters and first_word not in {"I", "Mr", "Dr"}
    )
    return line.ends_with_terminator or not starts_sentence or (len(first_word) == 1 and line.text.isupper())
