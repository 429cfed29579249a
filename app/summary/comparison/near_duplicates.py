"""Finds the articles that are one wire story, however trimmed or lightly edited."""

from collections import Counter
from collections.abc import Iterable, Sequence

from app.summary.comparison.sentence_features import SentenceFeatures

# The fraction of the shorter article's word trigrams that the longer one must hold.
_MIN_TRIGRAM_OVERLAP = 0.6


def find_copy_links(sentences: Sequence[SentenceFeatures], article_count: int) -> list[tuple[int, int]]:
    """Return pairs of copies. Only the first and latest article of a trigram are kept, so time is linear."""
    trigrams: list[set[int]] = [set() for _ in range(article_count)]
    for sentence in sentences:
        words = sentence.words
        trigrams[sentence.article_index].update(map(hash, zip(words, words[1:], words[2:], strict=False)))
    first: dict[int, int] = {}
    latest: dict[int, int] = {}
    links = []
    for article, article_trigrams in enumerate(trigrams):
        candidates = {
            other
            for owners in (first, latest)
            for other, _ in Counter(map(owners.get, article_trigrams)).most_common(4)
        }
        links += [
            (other, article)
            for other in candidates
            if other is not None
            and len(article_trigrams & trigrams[other])
            >= _MIN_TRIGRAM_OVERLAP * min(len(article_trigrams), len(trigrams[other]))
        ]
        first |= dict.fromkeys(article_trigrams.difference(first), article)
        latest |= dict.fromkeys(article_trigrams, article)
    return links


def find_components(count: int, links: Iterable[tuple[int, int]]) -> list[int]:
    """Return, for each of `count` items, the lowest item that `links` connect it to."""
    parents = list(range(count))

    def find_root(item: int) -> int:
        while parents[item] != item:
            parents[item] = item = parents[parents[item]]
        return item

    for link in links:
        low, high = sorted(map(find_root, link))
        parents[high] = low
    return [find_root(item) for item in range(count)]
