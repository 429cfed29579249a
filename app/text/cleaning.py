"""Text normalization: a length-preserving copy for boundary detection, and single-line sentence copies."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

# Joiners (U+200C, U+200D) are left alone: emoji, Persian and Hindi need them.
_INVISIBLE = (
    "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufffc"
)
_UNUSUAL_SPACE = "\t\x1c-\x1f\xa0\u1680\u2000-\u200a\u202f\u205f\u3000"
_BLANK = re.compile(f"[{_INVISIBLE}{_UNUSUAL_SPACE}]")
_NONBLANK_LINE_START = re.compile(r"\n(?= *+[^ \n])")
_LINE_END = re.compile("[\r\x0b\x0c\x85\u2028\u2029]")

# What a terminal adds to show colours and links, and what e-mail adds to each line that it quotes.
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\]8;[^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)")
_QUOTED_LINES = re.compile(r"^>[> ]*+\w.*+\n(?:>.*(?:\n|$))++", re.MULTILINE)
_QUOTE_MARKS = re.compile(r"^>[> ]*+", re.MULTILINE)

_REMOVABLE = re.compile(f"\xad\\s*\n\\s*|[\xad{_INVISIBLE}]")
_SURROGATE_OR_LIGATURE = re.compile("[\ud800-\udfff\ufb00-\ufb06]")
_UNSPACED = "\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff\uff01-\uff5e"
_UNSPACED_WRAP = re.compile(f"(?<=[{_UNSPACED}])\n(?=[{_UNSPACED}])")
_HYPHENATED = re.compile(r"(?<!\w)(\w++)([-\u2010]) *+\n\s*+(-?)(\w++)")
_WORD = re.compile(r"\w++(?:[-\u2010]\w++)?")
# A hyphen beside one of these belongs to the word: "well-known", "year-old", "česko-německý".
_KEEP_HYPHEN_AFTER = frozenset(
    """all anti award best cross ex far five first four full half high ill large last long low multi non
    one second self seven short six small so third three twenty thirty forty fifty two well world year
    česko rusko německo polsko slovensko americko""".split()  # noqa: SIM905
)
_KEEP_HYPHEN_BEFORE = frozenset(
    "based born called class free known led li old owned related run scale term time year".split()  # noqa: SIM905
)
# Two adjectives joined by a linking ending: "technicko-ekonomický", "sociálně-právní".
_CZECH_COMPOUND = re.compile(
    r"\w{3,}(?:[cs]ko|[lčrv]ně|ovo)[-\u2010](?!jš)\w{4,}(?:[ýáéí](?:ch|ho|m[iu]?)?|ou)"
)
_SHARED_ENDING = frozenset({"and", "or", "nebo", "či", "a", "und", "oder"})


def normalize_whitespace(text: str) -> str:
    """Return a copy of `text` of the same length whose only white space is the space and the line feed."""
    if text.replace("\n", " ").isprintable():
        return text
    text = _TERMINAL_CODE.sub(_replace_with_spaces, text)
    return _BLANK.sub(" ", _LINE_END.sub("\n", text.replace("\r\n", " \n")))


def find_line_starts(text: str) -> list[int]:
    """Return the offset of the first line of `text`, and of each later one that is not blank."""
    return [0, *(match.end() for match in _NONBLANK_LINE_START.finditer(text))]


def match_lines(pattern: re.Pattern[str], text: str, line_starts: Sequence[int]) -> Iterator[re.Match[str]]:
    """Yield the disjoint matches of `pattern` at `line_starts`. `finditer` is ten times slower at this."""
    end, match_at = 0, pattern.match
    for start in line_starts:
        if start >= end and (match := match_at(text, start)):
            yield match
            end = match.end()


def _replace_with_spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def strip_quote_markers(text: str) -> str:
    """Return `text` with the ">" of each quoted e-mail line replaced by a space."""
    if "\n>" not in text:
        return text
    return _QUOTED_LINES.sub(lambda lines: _QUOTE_MARKS.sub(_replace_with_spaces, lines[0]), text)


class TextCleaner:
    """Builds single-line copies of spans of `text`, preserving words and punctuation."""

    def __init__(self, text: str) -> None:
        self._text = strip_quote_markers(text)

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        """The lower-case words and compounds that occur in the text without a line break."""
        return frozenset(_WORD.findall(_HYPHENATED.sub(" ", normalize_whitespace(self._text)).lower()))

    @cached_property
    def _is_unhyphenated(self) -> bool:
        """Whether lines break only at existing hyphens, which is the default in Word and browsers."""
        breaks = [(m[1].lower(), m[2], m[4].lower()) for m in _HYPHENATED.finditer(self._text)]
        hyphenated_count = sum(head + tail in self._vocabulary for head, _, tail in breaks)
        return sum("".join(parts) in self._vocabulary for parts in breaks) > 1 + 3 * hyphenated_count

    def clean_span(self, start: int, end: int) -> str:
        """Return `text[start:end]` on one line, in NFC, without invisible characters or line-break
        hyphens.
        """
        span = self._text[start:end]
        if not span.isprintable() or "  " in span:
            span = _TERMINAL_CODE.sub("", span)
            span = _REMOVABLE.sub("", _LINE_END.sub("\n", span.replace("\r\n", "\n")))
            if "\n" in span:
                span = _UNSPACED_WRAP.sub("", _HYPHENATED.sub(self._join_hyphenated, span))
            span = " ".join(span.split())
        if span.isascii():
            return span
        return unicodedata.normalize("NFC", _SURROGATE_OR_LIGATURE.sub(_repair_character, span))

    def _join_hyphenated(self, match: re.Match[str]) -> str:
        """Remove the line break in `match`, keeping the hyphen if it belongs to a compound."""
        head, hyphen, repeated_hyphen, tail = match.groups()
        if tail in _SHARED_ENDING and not repeated_hyphen:  # "pre- and post-war"
            return f"{head}{hyphen} {tail}"
        if not repeated_hyphen and tail.islower() and (head + tail).lower() in self._vocabulary:
            return head + tail
        compound = f"{head}{hyphen}{tail}"
        keeps_hyphen = (
            repeated_hyphen
            or not (head.isalpha() and tail.isalpha())
            or len(head) == 1
            or self._is_unhyphenated
            or head[-1].isupper() != tail[0].isupper()
            or head.lower() in _KEEP_HYPHEN_AFTER
            or tail.lower() in _KEEP_HYPHEN_BEFORE
            or match.string[match.start() - 1 : match.start()] == hyphen
            or match.string.startswith(hyphen, match.end())
            or compound.lower() in self._vocabulary
            or (min(len(head), len(tail)) > 3 and {head.lower(), tail.lower()} <= self._vocabulary)
            or _CZECH_COMPOUND.fullmatch(compound)
            or (len(head) > 4 and head.endswith("ly") and tail.endswith("ed"))
        )
        return compound if keeps_hyphen else head + tail


def _repair_character(match: re.Match[str]) -> str:
    """Expand a ligature, or replace a lone surrogate, which cannot be encoded, with U+FFFD."""
    return unicodedata.normalize("NFKC", match[0]) if match[0] >= "\ufb00" else "\ufffd"
