"""The labels of exported summaries and stories, in English and Czech."""

# A key without an entry is its own English label.
_ENGLISH_LABELS = {
    "at_least": "at least",
    "more_than": "more than",
    "at_most": "up to",
    "range": "from",
    "rewrite": "Rewritten by a model",
    "original": "The source's words",
    "undated": "undated, added",
    "entered": "entered by hand",
    "contradicted": "Contradicted later",
}
_CZECH_LABELS = {
    "Summary": "Shrnutí",
    "Digest": "Přehled",
    "Event": "Událost",
    "Sources": "Zdroje",
    "Article": "Článek",
    "Sentence": "Věta",
    "Who else says it": "Kdo to ještě uvádí",
    "Where they disagree": "V čem se rozcházejí",
    "no other article": "žádný další článek",
    "independent sources": "nezávislé zdroje",
    "Copies of one story": "Kopie jedné zprávy",
    "dead": "mrtví",
    "injured": "zranění",
    "missing": "pohřešovaní",
    "displaced": "bez domova nebo evakuovaní",
    "magnitude": "síla zemětřesení",
    "at_least": "nejméně",
    "more_than": "přes",
    "about": "asi",
    "nearly": "téměř",
    "at_most": "až",
    "range": "od",
    "rewrite": "Přepsáno modelem",
    "original": "Znění ve zdroji",
    "undated": "bez data, přidáno",
    "entered": "zadáno ručně",
    "contradicted": "Později popřeno",
}


def get_label(key: str, lang: str) -> str:
    """Return the label `key`, in English unless `lang` is "cs". An unknown key is its own label."""
    return (_CZECH_LABELS if lang == "cs" else _ENGLISH_LABELS).get(key, key)
