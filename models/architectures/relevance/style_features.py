"""Story-independent features of a sentence's form."""

import math
import re

from models.nlp.sentence_analysis import AnalyzedSentence

_FULL_STOP = re.compile(r"""[.。।]['"”“’\s]*$""")
_QUOTATION = re.compile(r"""["“”„«]|``|''""")
_PAGE_MARKS = re.compile(r"[|»>#@/_*©\[…]|\.\.\.")

# Word classes in English and Czech, so that weights trained on one language apply to the other.
_WORD_CLASSES = {
    "personal": (r"(?:i|we|you|my|our|your)\b", r"(?:já|my|vy|js[em]m?e?|jste|náš|naše|nám|nás|vám|vás)\b"),
    "anaphoric": (r"^(?:he|she|they|it|this|that|but|and)\b", r"^(?:on[aoi]?|t[oya]|ten|toto|ale|a)\b"),
    "saying": (r"(?:said|says|told|according)\b", r"(?:uved|řek|sděl|dodal|podle\b|říká)"),
    "modal": (r"(?:will|would|could|should|may|might)\b", r"(?:bud(?:e|ou)|by|může|mohou)\b"),
    "past": (r"\w+ed\b", r"\w{2,}[aeěiu]l[aoiy]?\b"),
    "was": (r"(?:was|were|had)\b", r"byl[aoiy]?\b"),
    "is": (r"(?:is|are)\b", r"(?:je|jsou)\b"),
    "weekday": (
        r"(?:mon|tues|wednes|thurs|fri|satur|sun)day",
        r"(?:ponděl|úter|střed[au]\b|čtvrte|páte|sobot|neděl[ie])",
    ),
    "number": (r"\d+", r"\d+"),
    "year": (r"(?:19|20)\d\d\b", r"(?:19|20)\d\d\b"),
    "place": (r"(?:in|at|near) (?-i:[A-Z])", r"(?:ve?|na|u|poblíž) (?-i:[A-ZČŘŠÚŽ])"),
    "casualty": (r"(?:kill|dead|died|death|injur|wound)", r"(?:zabi[lt]|mrtv|zemř|zahyn|obět|smrt|zran)"),
    "blame": (
        r"(?:arrest|suspect|charg|claim|responsib|caus|blam)",
        r"(?:zat[kč]|zadrž|podezř|obvin|odpovědn|příčin|způsob)",
    ),
    "damage": (
        r"(?:damag|destro|evacu|clos|power|emergenc|cancel)",
        r"(?:poško|škod|znič|evaku|uzavř|proud|nouz|zruš)",
    ),
}
_PATTERNS = {
    lang: [re.compile(rf"\b{patterns[column]}", re.IGNORECASE) for patterns in _WORD_CLASSES.values()]
    for column, lang in enumerate(("en", "cs"))
}


def compute_style_features(sentence: AnalyzedSentence, unique_stems: list[str], lang: str) -> list[float]:
    """Return the style features of `sentence`. `unique_stems` are its distinct content stems."""
    class_counts = (len(pattern.findall(sentence.text)) for pattern in _PATTERNS.get(lang, _PATTERNS["en"]))
    return [
        *_compute_shape_features(sentence, unique_stems),
        bool(sentence.negation_scopes),
        *(min(count, 2) for count in class_counts),
    ]


def _compute_shape_features(sentence: AnalyzedSentence, unique_stems: list[str]) -> list[float]:
    """Return the features that separate news prose from menus, comments and quotations."""
    text, word_count = sentence.text, len(sentence.words)
    capitalized_fraction = sum(word[0].isupper() for word in sentence.words) / word_count
    return [
        math.log(word_count),
        min(text.count(" "), 80),
        max(word_count - 35, 0),
        capitalized_fraction,
        capitalized_fraction > 0.45,
        sum(sentence.is_content_word) / word_count,
        len(set(sentence.stems)) / word_count,
        sum(map(len, unique_stems)) / len(unique_stems),
        text[0].isupper(),
        bool(_FULL_STOP.search(text)),
        "?" in text or "!" in text,
        bool(_QUOTATION.search(text)),
        math.log1p(len(_PAGE_MARKS.findall(text))),
        math.log1p(text.count(":")),
        text.count(",") / word_count,
    ]
