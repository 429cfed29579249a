"""Recognises from their layout the texts that do not put their news first."""

import re
from typing import Literal

from app.summary.selection.candidates import Candidates

type Genre = Literal["article", "interview", "press_release", "proceedings"]
"""Proceedings are a transcript or a ruling, which reaches its outcome last."""

_PARAGRAPH_NUMBER = re.compile(r"\[?\d{1,3}[.\]] ")
_RELEASE_MARKER = re.compile(
    r"^(?:for immediate release|(?:press|news|media) release|tisková zpráva)\b|PRNewswire|BUSINESS WIRE",
    re.IGNORECASE,
)
_RELEASE_MARKER_SENTENCES = 8
_MIN_MARKED_ROWS = 3
_MIN_NUMBERED_FRACTION = 0.15
_MIN_QUESTION_FRACTION = 0.15


def detect_genre(candidates: Candidates) -> Genre:
    """Return the genre of a single text. Several texts count as articles."""
    texts = candidates.texts
    if len(candidates.incident) > 1:
        return "article"
    if any(sentence.speaker for sentence in candidates.sentences):
        return "proceedings"
    top = candidates.preprocessed.sentences[:_RELEASE_MARKER_SENTENCES]
    if any(_RELEASE_MARKER.search(sentence.clean) for _, sentence in top):
        return "press_release"
    numbered_count = sum(bool(_PARAGRAPH_NUMBER.match(text)) for text in texts)
    if numbered_count >= max(_MIN_MARKED_ROWS, _MIN_NUMBERED_FRACTION * len(texts)):
        return "proceedings"
    question_count = sum(text.endswith("?") for text in texts)
    is_interview = question_count >= max(_MIN_MARKED_ROWS, _MIN_QUESTION_FRACTION * len(texts))
    return "interview" if is_interview else "article"
