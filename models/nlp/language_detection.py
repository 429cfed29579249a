"""Detects the language of a text."""

import re
import threading
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

DEFAULT_LANGUAGE = "en"
LANGUAGES = frozenset(
    """af am ar as az ba be bg bn br bs ca cs cy da de dz el en eo es et eu fa fi fo fr fy ga gd gl gu ha he
    hi hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lg ln lo lt lv mg mk ml mn mr ms mt my ne nl
    nn no oc om or pa pl ps pt qu ro ru rw sa se si sk sl sn so sq sr st sv sw ta te tg th tk tl tr tt ug uk
    ur uz vi xh yo zh zu""".split()  # noqa: SIM905
)
_SAMPLE_CHARACTERS = 400
_MENU_LINE = re.compile(r"^.{0,39}\n|https?://\S+", re.MULTILINE)
# Common words that no neighbouring language shares. The Czech ones are also there without their accents.
_ENGLISH = frozenset(
    """the of and that with from has have had were been will said says which their this they would its his she
    it are not but who after about more than when there you at be by""".split()  # noqa: SIM905
)
_CZECH = frozenset(
    """jsou jsem jsme byl byla bylo byli byly nebo podle pro ve ze jako ktery ktera ktere kteri kteří
    který která které kterou také jeho jejich neni není jen uz už jeste kdyz když
    kde kdy az až pri pred proto protoze protože kvuli kvůli mezi dalsi další rekl rekla uvedl uvedla
    roce letos korun lidi lidí lide lidé vice více bude budou vsak však aby tak""".split()  # noqa: SIM905
)
_CZECH_LETTERS = re.compile("[řěů]")
_SLOVAK = re.compile(
    r"[ľĺŕôä]|\b(?:sa|aj|ako|nie|sú|bol[aoi]?|pre|ktor\w+|pod[lľ]a|alebo)\b|\wci[aeu]\b|\wiť\b|ať\b(?<=\w{3})"
)
# In nats. A short text matches many languages, and these two are the most likely.
_LOG_PRIORS = {"cs": 10.0, "en": 12.0}
_load_lock = threading.Lock()


def detect_language(text: str) -> str:
    """Return the language code of `text`.

    Unambiguous Czech and English are detected by word counts, which avoids a one-second model load.
    """
    sample = unicodedata.normalize("NFC", _sample_prose(text)).lower()
    words = sample.split()
    english = [word for word in words if word in _ENGLISH]
    if len(english) * 8 > len(words) and len(set(english)) > 2:
        return "en"
    czech_letters = len(_CZECH_LETTERS.findall(sample))
    czech_words = sum(word in _CZECH for word in words)
    if czech_letters * 12 > len(words) and (czech_words or czech_letters > 1):
        return "cs"
    if not any(map(str.isalpha, sample)):
        return DEFAULT_LANGUAGE
    with _load_lock:
        identifier = _load_identifier()
    scores = dict(identifier.rank(sample))
    best_lang = max(scores, key=lambda lang: scores[lang] + _LOG_PRIORS.get(lang, 0))
    # The model classifies Czech without diacritics as Slovak or Slovene.
    if best_lang in {"cs", "sk"}:
        czech, slovak = czech_words + czech_letters, len(_SLOVAK.findall(sample))
        if slovak != czech:
            return "sk" if slovak > czech else "cs"
        return "cs" if sample.isascii() else str(best_lang)
    return "cs" if best_lang in {"sl", "hr", "bs"} and sample.isascii() and czech_words else str(best_lang)


def _sample_prose(text: str) -> str:
    """Return three evenly spaced segments of `text`, so that one menu or quotation cannot dominate."""
    if text.count("\n") * 80 > len(text) and len(prose := _MENU_LINE.sub("", text)) > _SAMPLE_CHARACTERS:
        text = prose
    if len(text) <= 3 * _SAMPLE_CHARACTERS:
        return text
    starts = (len(text) * sixth // 6 - _SAMPLE_CHARACTERS // 2 for sixth in (1, 3, 5))
    return " ".join(text[start : start + _SAMPLE_CHARACTERS] for start in starts)


@cache
def _load_identifier() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(sorted(LANGUAGES))
    return identifier
