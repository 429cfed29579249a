"""Unlabelled text for distillation, and casualty examples that need no labelling."""

import random
import re
from dataclasses import dataclass, field

from models.architectures.analysis.config import AnalysisTrainingConfig
from models.architectures.analysis.dataset import CountExample
from models.common.errors import InputError
from models.datasets.labelled import read_labelled_incidents
from models.encoder.fine_tuning import sample_files

_LEAD_CHARACTERS = 450
# Deliberately broad: an article is a source of negative examples only if it has none of these stems.
_CASUALTY_STEMS = re.compile(
    r"kill|dea[dt]|\bd(?:ie|ying)|injur|wound|hurt|missing|victim|casualt|fatal|murder|slain|bod(?:y|ies)|"
    r"hospital|evacu|displac|homeless|drown|surviv|lives|perish|toll|shot|fle[de]|"
    r"mrt|mř|mír[aá]|zran|raně|obě[tť]|zab[ií]|hyn|pohřeš|nezvěst|hospit|nemocnic|evaku|přeži|život|vražd|"
    r"střel|t[oó]nu|utop|podleh",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Corpus:
    texts: list[str] = field(default_factory=list)
    """Sentences, and the first 450 characters of each article."""
    negative_counts: list[CountExample] = field(default_factory=list)


def read_corpus(training: AnalysisTrainingConfig) -> Corpus:
    if not training.corpus:
        raise InputError("no_corpus", "training.corpus is empty. Name files from `perex prepare`.")
    corpus = Corpus()
    for incident in sample_files(training.corpus, read_labelled_incidents, training.records_per_file):
        for document in incident.incident:
            text = " ".join(document.sentences)
            corpus.texts.extend([*document.sentences, text[:_LEAD_CHARACTERS]])
            if document.lang in ("cs", "en") and not _CASUALTY_STEMS.search(text):
                corpus.negative_counts.extend(CountExample(sentence, ()) for sentence in document.sentences)
    if training.corpus_texts and len(corpus.texts) > training.corpus_texts:
        corpus.texts[:] = random.Random(training.seed).sample(corpus.texts, training.corpus_texts)
    return corpus
