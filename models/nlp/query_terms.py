"""The content terms of a story's query."""

from models.nlp.normalization import get_stem_prefix
from models.nlp.tokenization import get_stop_words, stem_words, tokenize_words

# The stop lists also hold words such as "fire" and "home", which a query needs.
_MAX_STOP_WORD_LETTERS = 3


def get_query_prefixes(query: str, lang: str) -> frozenset[str]:
    """Return the stem prefixes of the content words of `query`, stemmed as `lang`."""
    query_words = tokenize_words(query)
    content_words = [
        word for word in query_words if len(word) > _MAX_STOP_WORD_LETTERS or word not in get_stop_words(lang)
    ]
    return frozenset(map(get_stem_prefix, stem_words(content_words or query_words, lang)))
