"""The format-independent content of an exported document."""

import re
from dataclasses import dataclass
from typing import Literal

# XML can't hold these, and a line break or a terminal's escape code would change what a line means.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
_HTTP_URL = re.compile(r"https?://[^\s<>]+", re.IGNORECASE)


def sanitize_text(text: str) -> str:
    """Return `text` as one line without control characters or code points that XML forbids."""
    return _UNPRINTABLE.sub(" ", text).strip()


@dataclass(slots=True)
class Block:
    """One line of plain text. Each format escapes it."""

    kind: Literal["heading", "paragraph", "item"]
    text: str
    link: str = ""
    """A URL to show after the text. Any but an http(s) one becomes part of the text."""

    def __post_init__(self) -> None:
        self.text, self.link = sanitize_text(self.text), sanitize_text(self.link)
        if self.link and not _HTTP_URL.fullmatch(self.link):
            self.text, self.link = f"{self.text} {self.link}", ""
