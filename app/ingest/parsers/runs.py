"""Character formatting that changes what a word processor's text says."""

import re
from typing import NamedTuple

from app.text.superscripts import VerticalAlignment, format_shifted_text

# The Symbol font's characters from 0x20 and from 0xA0. Word also stores them at these codes plus 0xF000.
_SYMBOL_RANGES = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
}
_PRIVATE_USE_OFFSET = 0xF000
_SYMBOL_CHARACTERS = {
    code: character
    for start, characters in _SYMBOL_RANGES.items()
    for code, character in enumerate(characters, start)
}
_PRIVATE_SYMBOL_CHARACTERS = {
    code + _PRIVATE_USE_OFFSET: character for code, character in _SYMBOL_CHARACTERS.items()
}
_TABS_BETWEEN_DIGITS = re.compile(r"(?<=\d) *+\t[ \t]*+(?=\d)")


class RunFormat(NamedTuple):
    is_hidden: bool = False
    is_struck: bool = False
    alignment: VerticalAlignment | None = None
    font: str = ""

    def format_text(self, text: str) -> str:
        """Return `text` as a run in this format shows it."""
        if self.is_hidden or self.is_struck:
            return ""
        font = self.font.lower()
        if font.startswith(("wingdings", "webdings")):
            return "•" if text.strip() else text
        if font == "symbol":
            text = text.translate(_SYMBOL_CHARACTERS)
        text = decode_private_symbols(text)
        return format_shifted_text(text, self.alignment) if self.alignment else text


def replace_tabs(text: str) -> str:
    """Return `text` without tabs. Between two numbers a space would read as a thousands separator."""
    return _TABS_BETWEEN_DIGITS.sub(" | ", text).replace("\t", " ")


def decode_private_symbols(text: str) -> str:
    """Return `text` with the Symbol font's private-use characters replaced by their Unicode ones."""
    return text if text.isprintable() else text.translate(_PRIVATE_SYMBOL_CHARACTERS)
