"""Hashes that identify a repeated text. They are stored, so a change requires a migration."""

import hashlib
import re
import unicodedata

from models.nlp.normalization import normalize_words

CURRENCY_SYMBOLS = "$¢-¥\u20a0-\u20cf"
"""The body of a character class."""
WORDS_DIGEST_BYTES = 16
_SYMBOLS_DIGEST_BYTES = 4
# A hyphen is a sign only before a number and after a space, a bracket or a currency: not in 10-12 or F-16.
_SYMBOL = re.compile(
    rf"(?<![^\s({CURRENCY_SYMBOLS}])[-+−–](?=[{CURRENCY_SYMBOLS}]?\d)|[{CURRENCY_SYMBOLS}%‰<>≤≥]"
)
_MINUS_SIGNS = str.maketrans("−–", "--")


def compute_fingerprint(text: str) -> bytes:
    """Return a hash that is equal for texts that differ only in spacing, punctuation and case.

    Signs, currency symbols and percent signs count. The first WORDS_DIGEST_BYTES depend on the words alone.
    """
    symbols = "".join(_SYMBOL.findall(unicodedata.normalize("NFKC", text))).translate(_MINUS_SIGNS)
    return _hash_text(normalize_words(text), WORDS_DIGEST_BYTES) + _hash_text(symbols, _SYMBOLS_DIGEST_BYTES)


def _hash_text(text: str, byte_count: int) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=byte_count).digest()
