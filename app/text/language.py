"""Normalizes language codes."""

import re

from models.common.errors import InputError
from models.nlp.language_detection import LANGUAGES

_ALIASES = {
    "cz": "cs", "ces": "cs", "cze": "cs", "czech": "cs", "čeština": "cs", "eng": "en", "english": "en",
    "nb": "no", "iw": "he",
}  # fmt: skip


def normalize_lang(code: str) -> str:
    """Return the two-letter code for `code`, such as `CS`, `en-GB` or `cs_CZ`. Raise InputError if
    unknown.
    """
    base_code = re.split("[-_]", code.strip().lower())[0]
    base_code = _ALIASES.get(base_code, base_code)
    if base_code not in LANGUAGES:
        raise InputError(
            "unknown_language",
            f"lang={code!r} is not a known language code. "
            "Give a two-letter code such as cs or en, or omit it to have the language detected.",
            lang=code,
        )
    return base_code
