"""Raised and lowered text as Unicode, so that 10⁶ does not become 106 in plain text."""

import re
from typing import Literal

type VerticalAlignment = Literal["superscript", "subscript"]

_TRANSLATIONS = {
    "superscript": str.maketrans("0123456789+-−–=(),.", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾˒˙"),
    "subscript": str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎"),
}
_SYMBOLS = {"o": "°", "n": "ⁿ", "x": "ˣ"}
_LONG_WORD = re.compile(r"[^\W\d]{4}")


def format_shifted_text(text: str, alignment: VerticalAlignment) -> str:
    """Return `text`, which the document raises or lowers, in a form that cannot merge with a number."""
    if alignment == "superscript" and text in _SYMBOLS:
        return _SYMBOLS[text]
    if text.startswith("["):
        return text
    if _LONG_WORD.search(text):  # Small print, not an exponent or a footnote mark
        return f"{' ' * text[0].isdigit()}{text}{' ' * text[-1].isdigit()}"
    return text.translate(_TRANSLATIONS[alignment])
