"""Turns articles with abstracts into the labelled format that models train on."""

from collections import Counter
from dataclasses import dataclass
from itertools import count
from typing import Any

from pydantic_core import to_json

from app.evaluation.dataset import DatasetRecord, parse_dataset_record
from app.evaluation.oracle import select_oracle_sentences
from app.evaluation.rouge import tokenize_for_rouge
from app.records.jsonl import RecordLine
from app.records.worker_pool import Chunk
from app.summary.preprocessing import preprocess_request
from models.common.errors import InputError, PerexError
from models.core.bundle import Runtime
from models.core.config import ModelConfig
from models.core.datatypes import Incident, list_sentences
from models.datasets.labelled import LabelledIncident
from runner.inline_engine import InlineEngine

_TEACHER_ENGINE = InlineEngine(Runtime(threads=1))


def get_main_language(incident: Incident) -> str:
    return Counter(document.lang for document in incident for _ in document.sentences).most_common(1)[0][0]


def label_record(record: DatasetRecord) -> dict[str, Any]:
    """Return `record` in the labelled format. `perm` is the order in which the oracle selected sentences."""
    if record.labelled:
        return {"id": record.id} | record.labelled.model_dump(exclude_defaults=True)
    incident = preprocess_request(record.request, frozenset()).incident
    lang = get_main_language(incident)
    selected_rows = select_oracle_sentences(
        [tokenize_for_rouge(sentence, lang) for sentence in list_sentences(incident)],
        [tokenize_for_rouge(reference, lang) for reference in record.references],
    )
    rank_by_row = {row: rank for rank, row in enumerate(selected_rows, 1)}
    rows = count()
    perm = [[rank_by_row.get(next(rows), 0) for _ in document.sentences] for document in incident]
    return {
        "id": record.id,
        "lang": lang,
        "text": [document.sentences for document in incident],
        "label": [[min(rank, 1) for rank in ranks] for ranks in perm],
        "perm": perm,
        "titles": [document.title for document in incident],
        "summaries": record.references,
    }


@dataclass(frozen=True, slots=True)
class LabelTask:
    """The task of `perex prepare`: returns an output line or an error for each record."""

    teacher: ModelConfig | None = None
    """The model whose probabilities are stored as `soft_label`."""

    def __call__(self, chunk: Chunk) -> list[bytes | InputError]:
        return [self._label_line(line) for line in chunk]

    def format_failure(self, line: RecordLine, error: PerexError) -> bytes | InputError:
        return InputError(error.code, f"line {line.number}: {error}", **error.params)

    def _label_line(self, line: RecordLine) -> bytes | InputError:
        try:
            fields = label_record(parse_dataset_record(line))
        except PerexError as error:
            return self.format_failure(line, error)
        if self.teacher:
            fields["soft_label"] = _compute_soft_labels(self.teacher, LabelledIncident(**fields))
        return to_json(fields) + b"\n"


def _compute_soft_labels(teacher: ModelConfig, record: LabelledIncident) -> list[list[float]]:
    [scores] = _TEACHER_ENGINE.run(teacher, [record.incident])
    probabilities = iter(scores.probabilities.tolist())
    return [[round(next(probabilities), 3) for _ in sentences] for sentences in record.text]
