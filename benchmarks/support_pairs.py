"""Reads the sentence pairs on which "Who else says it" is fitted and measured."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from app.text.article import Sentence, SplitArticle
from models.architectures.analysis.dataset import read_examples
from models.common.io import read_records
from models.nlp.language_detection import detect_language

SAME, BETWEEN, DIFFERENT = "same meaning", "in between", "different meaning"

_LABELS_DIRECTORY = Path(__file__).parents[1] / "models/shipped/analysis/labels"
_MIN_SAME_SCORE, _MIN_BETWEEN_SCORE = 4.5, 3
# Shorter sentences of the STS sets are mostly captions.
_MIN_WORDS = 8
_UNRELATED_PAIRS_PER_FAMILY = 20


class SentencePair(NamedTuple):
    kind: str
    is_same_fact: bool
    splits: tuple[SplitArticle, SplitArticle]
    """Each sentence as an article."""


class _ScoredPair(BaseModel):
    a: str
    b: str
    score: float


class _Family(BaseModel):
    """A model-written sentence and five variants. Only `translation` is in the other language."""

    lang: str
    text: str
    edit: str
    """`text` with a few words replaced by synonyms."""
    paraphrase: str
    translation: str
    other_fact: str
    opposite: str


def read_sts_pairs(data_directory: Path, name: str) -> Iterator[SentencePair]:
    for pair in read_records(str(data_directory / "sts" / f"{name}.jsonl.xz"), _ScoredPair):
        if len(pair.a.split()) >= _MIN_WORDS:
            yield _build_scored_pair(pair.a, pair.b, pair.score, name[:2])


def read_news_pairs(data_directory: Path, split: str) -> Iterator[SentencePair]:
    """Yield the model-labelled pairs of `split`: the lexically closest sentences of real articles."""
    path = _LABELS_DIRECTORY / f"pairs-real.{split}.jsonl"
    for pair in read_examples([str(path)], str(data_directory)).pairs:
        lang = "cs" if detect_language(f"{pair.left} {pair.right}") == "cs" else "en"
        yield _build_scored_pair(pair.left, pair.right, pair.score, lang)


def read_written_pairs(split: str) -> Iterator[SentencePair]:
    families = list(read_records(str(Path(__file__).with_name(f"support_families.{split}.jsonl")), _Family))
    for index, family in enumerate(families):
        text, edit, paraphrase, other_fact, opposite = (
            _build_split(text, family.lang)
            for text in (family.text, family.edit, family.paraphrase, family.other_fact, family.opposite)
        )
        translation = _build_split(family.translation, "cs" if family.lang == "en" else "en")
        yield SentencePair("edit", True, (text, edit))
        yield SentencePair("paraphrase", True, (text, paraphrase))
        yield SentencePair("translation", True, (text, translation))
        yield SentencePair("other fact", False, (text, other_fact))
        yield SentencePair("other fact, translated", False, (translation, other_fact))
        yield SentencePair("opposite", False, (text, opposite))
        yield SentencePair("opposite, translated", False, (translation, opposite))
        for other in families[index + 1 : index + 1 + _UNRELATED_PAIRS_PER_FAMILY]:
            yield SentencePair("unrelated", False, (text, _build_split(other.paraphrase, other.lang)))


def _build_scored_pair(left: str, right: str, score: float, lang: str) -> SentencePair:
    kind = SAME if score >= _MIN_SAME_SCORE else BETWEEN if score >= _MIN_BETWEEN_SCORE else DIFFERENT
    return SentencePair(kind, kind == SAME, (_build_split(left, lang), _build_split(right, lang)))


def _build_split(text: str, lang: str) -> SplitArticle:
    return SplitArticle(lang, (Sentence(0, 0, text),))
