"""A pysbd adapter that can neither hang nor lose text."""

import re
import warnings
from collections.abc import Iterator

# pysbd's source has escapes that Python warns of whenever it compiles them.
with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    import pysbd
    from pysbd.languages import LANGUAGE_CODES

# pysbd's time grows with the square of its input, so it reads a window at a time.
_WINDOW_CHARACTERS = 1_000
# It uses these as placeholders, and drops a sentence that already holds one.
_PLACEHOLDERS = re.compile("[∯∮ȸȹ♨☝♬♭✂⌬☄☇☈☉☏ƪ♟♝ᓰᓱᓳᓴᓷᓸ⎋\ud800-\udfff]")
# Its pattern for references, ".[1 2 3]", backtracks without end on a long run of numbers.
_LONG_REFERENCE = re.compile(r"\[(?=[\d\s,-]{8})")


class PysbdSplitter:
    """Uses only pysbd's boundary offsets, never its output text."""

    def __init__(self, normalized_text: str, lang: str) -> None:
        self._text = _LONG_REFERENCE.sub("(", _PLACEHOLDERS.sub("x", normalized_text.replace("\n", " ")))
        # A Segmenter is not thread-safe, so each article has its own. Slovak is the nearest to Czech.
        pysbd_lang = "sk" if lang == "cs" else lang if lang in LANGUAGE_CODES else "en"
        self._segmenter = pysbd.Segmenter(language=pysbd_lang, clean=False)

    def find_boundaries(self, start: int, end: int) -> Iterator[int]:
        """Yield the end offset of each sentence between `start` and `end` except the last."""
        while start < end:
            stop = min(start + _WINDOW_CHARACTERS, end)
            boundaries = self._find_window_boundaries(start, stop)
            yield from boundaries
            if stop == end:
                return
            # The window's last sentence is unfinished, so the next window starts with it.
            start = max([*boundaries, stop - _WINDOW_CHARACTERS // 2])

    def _find_window_boundaries(self, start: int, stop: int) -> list[int]:
        try:
            sentences = self._segmenter.processor(self._text[start:stop]).process()
        except re.PatternError, ValueError, IndexError:  # It builds patterns out of the text.
            return []
        boundaries = []
        for sentence in filter(None, map(str.strip, sentences[:-1])):
            if (offset := self._text.find(sentence, start, stop)) >= 0:
                start = offset + len(sentence)
                boundaries.append(start)
        return boundaries
