"""Parses the words derived from a cardinal numeral: ordinals ("eleventh") and collectives ("trojice")."""

import re

from models.nlp.quantities.lexicon import get_lexicon

# Each pattern splits a normalized word into the stem that names the value and a derivational ending.
_DERIVED = {
    "en": re.compile(r"(first|second|third|both|pair|couple|trio)|(\w+)th"),
    "cs": re.compile(
        r"(ob(?=a$|e$|ou$|ema$)|manzel(?=e$)|rodic(?=e$)|par$)\w*|(\w+?)(?:ic[ei]|k[ayu]|kou|[yi](?:m|ho|mu)?|eho|emu|em|ou|[ae])"
    ),
}
# The stems that differ from their cardinal.
_IRREGULAR_STEMS = {
    "en": {"first": 1, "second": 2, "both": 2, "pair": 2, "couple": 2, "third": 3, "trio": 3}
    | {"fif": 5, "eigh": 8, "nin": 9, "twelf": 12},
    "cs": {"prvn": 1, "druh": 2, "dvoj": 2, "tret": 3, "troj": 3, "ctvrt": 4, "ctver": 4}
    | {"pat": 5, "devat": 9, "devit": 9, "desat": 10, "st": 100}
    | dict.fromkeys(("ob", "par", "manzel", "rodic"), 2),
}
# How a regular stem ends, and how its cardinal does: "twentie-th", "dvacát-ý".
_STEM_ENDINGS = {"en": ("tie", "ty"), "cs": ("cat", "cet")}


def parse_derived_numeral(word: str, lang: str) -> float | None:
    """Return the value of the normalized `word` if it is an ordinal or a collective numeral, else None."""
    if lang not in _DERIVED or not (match := _DERIVED[lang].fullmatch(word)):
        return None
    stem = match[1] or match[2]
    stem_ending, cardinal_ending = _STEM_ENDINGS[lang]
    cardinal = stem.removesuffix(stem_ending) + cardinal_ending if stem.endswith(stem_ending) else stem
    return _IRREGULAR_STEMS[lang].get(stem) or get_lexicon(lang).numerals.get(cardinal)
