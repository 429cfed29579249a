"""Parses articles with reference summaries from the record layouts that newsrooms and data sets use."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field

from app.records.jsonl import RecordLine
from app.summary.request import SummaryRequest
from models.common.errors import InputError
from models.common.validation import validate_model
from models.datasets.labelled import LabelledIncident
from models.nlp.tokenization import WORD

PARAGRAPH_BREAK = "\n\n"
_TEXT_KEYS = ("text", "article", "body", "content", "document")
_SUMMARY_KEYS = ("summary", "abstract", "standfirst", "perex", "highlights")


@dataclass(frozen=True, slots=True)
class DatasetRecord:
    id: object
    request: SummaryRequest
    """The articles and their language, with no length."""
    references: tuple[str, ...]
    labelled: LabelledIncident | None = None
    """Set if the record was in the labelled format. Each paragraph of `request` is then one sentence."""


def _join_lines(value: object) -> object:
    """Join `value` if it is a list of paragraphs or bullet points."""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n".join(value)
    return value


def _wrap_in_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


type _Text = Annotated[str, BeforeValidator(_join_lines)]


class _Article(BaseModel):
    text: _Text = Field(validation_alias=AliasChoices(*_TEXT_KEYS))
    title: str | None = Field(None, validation_alias=AliasChoices("title", "headline"))


class _Record(BaseModel):
    articles: Annotated[list[_Article | str], BeforeValidator(_wrap_in_list)]
    lang: str | None = Field(None, validation_alias=AliasChoices("lang", "language"))
    summaries: Annotated[list[_Text], BeforeValidator(_wrap_in_list)] = []
    summary: _Text | None = Field(None, validation_alias=AliasChoices(*_SUMMARY_KEYS))


def parse_dataset_record(line: RecordLine) -> DatasetRecord:
    fields = {key: value for key, value in line.parse().items() if value is not None}
    record_id = fields.get("id", line.number)
    if "perm" in fields or isinstance(fields.get("label"), list):
        return _convert_labelled_incident(record_id, validate_model(LabelledIncident, fields))
    if not fields.keys() & {"articles", *_TEXT_KEYS}:
        raise InputError(
            "record_without_text", f"The record has no text. Put it under articles, {', '.join(_TEXT_KEYS)}."
        )
    record = validate_model(_Record, {"articles": [fields]} | fields)
    references = tuple(text for text in record.summaries or [record.summary or ""] if WORD.search(text))
    if not references:
        raise InputError(
            "record_without_summary",
            f"The record has no summary. Put it under summaries, {', '.join(_SUMMARY_KEYS)}.",
        )
    articles = [
        {"text": article} if isinstance(article, str) else article.model_dump() for article in record.articles
    ]
    return DatasetRecord(record_id, _build_request(articles, record.lang), references)


def _convert_labelled_incident(record_id: object, labelled: LabelledIncident) -> DatasetRecord:
    titles = labelled.titles or [""] * len(labelled.text)
    articles = [
        {"text": PARAGRAPH_BREAK.join(sentences), "title": title or None}
        for sentences, title in zip(labelled.text, titles, strict=True)
    ]
    ranked_sentences = sorted(
        (rank, sentence)
        for sentences, ranks in zip(labelled.text, labelled.perm, strict=True)
        for sentence, rank in zip(sentences, ranks, strict=True)
        if rank
    )
    references = tuple(labelled.summaries) or ("\n".join(sentence for _, sentence in ranked_sentences),)
    return DatasetRecord(record_id, _build_request(articles, labelled.lang), references, labelled)


def _build_request(articles: list[dict[str, Any]], lang: str | None) -> SummaryRequest:
    return validate_model(SummaryRequest, {"articles": articles, "lang": lang})
