"""A preprocessed record with its references, against which summaries are scored."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from statistics import fmean
from typing import Any, Self

from app.evaluation.dataset import PARAGRAPH_BREAK, DatasetRecord, parse_dataset_record
from app.evaluation.labelling import get_main_language
from app.evaluation.oracle import select_oracle_sentences
from app.evaluation.rouge import Overlap, compute_overlap, compute_rouge, tokenize_for_rouge
from app.records.reader import read_input_records
from app.summary.preprocessing import PreprocessedInput, preprocess_request
from app.summary.request import SummaryRequest
from app.summary.response import SummaryResponse
from app.text.segmentation.pipeline import split_article
from models.common.errors import InputError
from models.core.datatypes import list_sentences

type SentenceStart = tuple[int, int]
"""An article's index, and a character offset in its text."""


@dataclass(frozen=True, slots=True)
class Extract:
    summary: str
    starts: tuple[SentenceStart, ...]

    @classmethod
    def from_response(cls, response: SummaryResponse) -> Self:
        starts = tuple(
            (sentence["article"], sentence["start"])
            for sentence in response["sentences"]
            if sentence["selected"]
        )
        return cls(response["summary"], starts)

    @classmethod
    def from_rows(cls, preprocessed: PreprocessedInput, rows: Iterable[int]) -> Self:
        selected = [preprocessed.sentences[preprocessed.rows[row]] for row in sorted(rows)]
        summary = "\n".join(sentence.clean for _, sentence in selected)
        return cls(summary, tuple((article, sentence.start) for article, sentence in selected))


class EvaluationSample:
    def __init__(self, record: DatasetRecord, options: dict[str, Any]) -> None:
        self.record = record
        self.request = record.request.model_copy(update=options)
        self.preprocessed = preprocess_request(self.request, frozenset())
        self.lang = get_main_language(self.preprocessed.incident)
        self._references: dict[bool, list[list[str]]] = {}

    @cached_property
    def reference_sentence_count(self) -> int:
        """The thesis's k: the number of sentences in the reference."""
        if (labelled := self.record.labelled) and not labelled.summaries:
            return max(1, int(labelled.labels.sum()))
        counts = [len(split_article(text, self.lang).sentences) for text in self.record.references]
        return max(1, round(fmean(counts)))

    def compute_rouges(
        self, summary: str, names: Sequence[str], *, keep_stop_words: bool = True
    ) -> list[Overlap]:
        summary_tokens = tokenize_for_rouge(summary, self.lang, keep_stop_words=keep_stop_words)
        return [
            compute_rouge(name, summary_tokens, self._get_reference_tokens(keep_stop_words)) for name in names
        ]

    def compute_label_overlap(self, extract: Extract) -> Overlap:
        """Compare `extract` with the record's labels, or else with those that `perex prepare` would
        assign.
        """
        starts, gold = self._labels
        selected = {bisect_right(starts, start) - 1 for start in extract.starts}
        return compute_overlap(len(selected & gold), len(selected), len(gold))

    def select_oracle_extract(self, request: SummaryRequest) -> Extract:
        """Return the greedy oracle's extract within the length of `request`."""
        sentences = list_sentences(self.preprocessed.incident)
        costs = [len(sentence.split()) for sentence in sentences]
        budget: float = request.words or sum(costs) * (request.percent or 100) / 100
        if request.sentences:
            costs, budget = [1] * len(sentences), request.sentences
        elif request.characters:
            costs, budget = [len(sentence) + 1 for sentence in sentences], request.characters + 1
        rows = select_oracle_sentences(
            self._sentence_tokens,
            self._get_reference_tokens(keep_stop_words=True),
            costs=costs,
            budget=max(budget, min(costs)),
            min_count=1,
        )
        return Extract.from_rows(self.preprocessed, rows)

    def _get_reference_tokens(self, keep_stop_words: bool) -> list[list[str]]:
        if keep_stop_words not in self._references:
            self._references[keep_stop_words] = [
                tokenize_for_rouge(text, self.lang, keep_stop_words=keep_stop_words)
                for text in self.record.references
            ]
        return self._references[keep_stop_words]

    @cached_property
    def _sentence_tokens(self) -> list[list[str]]:
        return [
            tokenize_for_rouge(sentence, self.lang) for sentence in list_sentences(self.preprocessed.incident)
        ]

    @cached_property
    def _labels(self) -> tuple[list[SentenceStart], set[int]]:
        """The start of each labelled sentence, and the indices of those labelled 1."""
        if labelled := self.record.labelled:
            starts = [
                (article, start)
                for article, sentences in enumerate(labelled.text)
                for start in [0, *accumulate(len(sentence + PARAGRAPH_BREAK) for sentence in sentences)][:-1]
            ]
            return starts, set(labelled.labels.nonzero()[0].tolist())
        rows = select_oracle_sentences(
            self._sentence_tokens, self._get_reference_tokens(keep_stop_words=True)
        )
        starts = [(article, sentence.start) for article, sentence in self.preprocessed.sentences]
        return starts, {self.preprocessed.rows[row] for row in rows}


def read_samples(url: str, options: dict[str, Any], limit: int | None = None) -> Iterator[EvaluationSample]:
    """Yield the first `limit` records of `url`. A malformed one raises, since skipping it would bias
    metrics.
    """
    for line in islice(read_input_records(url), limit):
        try:
            yield EvaluationSample(parse_dataset_record(line), options)
        except InputError as error:
            raise InputError(
                "invalid_line",
                f"{url}, line {line.number}: {error} Correct or remove that line.",
                path=url,
                line_number=line.number,
                cause=error.code,
            ) from None
