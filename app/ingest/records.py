"""Converts a JSON record or a table row into an article, for every command and route."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from app.ingest.parsers.document import WarningFields, join_paragraphs
from app.ingest.parsers.wire_status import build_status_warnings, find_embargo_warnings
from app.text.article import ReadArticle, ReadWarning, validate_article_text
from app.text.dates import parse_published
from models.common.errors import InputError
from models.common.validation import validate_model
from models.nlp.normalization import strip_diacritics

# The keys of perex, ninjs, JSON Feed, schema.org and Czech spreadsheets, in order of preference.
_KEY_ALIASES = {
    "text": """text bodyhtml bodyxhtml contenthtml bodytext contenttext bodies articlebody articletext
        fulltext maintext body content article story textclanku storytext newstext plaintext articlecontent
        textzpravy textprispevku plnytext celytext plnezneni obsahclanku clanek obsah zprava""",
    "standfirst": "standfirst perex descriptiontext descriptions",
    "title": "title headline headlines titulek nadpis titul nazev",
    "source": "source publisher outlet copyrightholder sourcename infosources zdroj medium",
    "published": """published datemodified versioncreated datepublished publishedat publisheddate
        publicationdate pubdate date datetime timestamp firstcreated datum datumvydani datumpublikace
        publikovano vydano time cas""",
    "url": "url link uri odkaz",
    "lang": "lang language jazyk",
    "embargo": "embargoed embargoeduntil",
    "status": "pubstatus",
    "warnings": "warnings",
}
_FIELDS_BY_KEY = {
    key: (rank, field_name)
    for field_name, keys in _KEY_ALIASES.items()
    for rank, key in enumerate(keys.split())
}
_HTML_KEYS = frozenset({"bodyhtml", "bodyxhtml", "contenthtml"})
_WARNINGS_ADAPTER = TypeAdapter(list[ReadWarning])
_ARTICLE_FIELDS = ("text", "title", "source", "published", "url")


def get_field_name(key: str) -> str | None:
    """Return the article field that a record's `key` or a table's column header stands for."""
    return _FIELDS_BY_KEY.get(_normalize_key(key[:100]), (0, None))[1]


def normalize_record(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields of an Article that `record` has under any of their usual keys, unvalidated.

    A value under the key `text` is unchanged, so that offsets refer to it.
    """
    fields = _collect_fields(record)
    return {name: fields[name] for name in _ARTICLE_FIELDS if name in fields}


def parse_record(record: object) -> ReadArticle:
    """Return the article in `record`. Raise InputError if it has no text, or an invalid or ambiguous date."""
    if not isinstance(record, Mapping):
        raise InputError("record_not_object", "An article must be a JSON object with a string field `text`.")
    fields = _collect_fields(record)
    article = validate_model(ReadArticle, normalize_record(fields) | {"warnings": find_warnings(record)})
    validate_article_text(article)
    return article.model_copy(update={"published": _normalize_published(article.published, fields)})


def check_date_order(record: Mapping[str, Any]) -> None:
    """Raise InputError if the date of `record` can mean two dates."""
    fields = _collect_fields(record)
    try:
        _normalize_published(str(fields.get("published", "")), fields)
    except InputError as error:
        if error.code == "ambiguous_date":
            raise


def find_warnings(record: Mapping[str, Any]) -> list[WarningFields]:
    """Return the `warnings` that `record` got when it was read, else those for its status or embargo line."""
    fields = _collect_fields(record)
    with suppress(ValidationError):
        if warnings := _WARNINGS_ADAPTER.validate_python(fields.get("warnings", [])):
            return [warning.model_dump() for warning in warnings]
    return build_status_warnings(
        str(fields.get("status", "")), str(fields.get("embargo") or "")
    ) or find_embargo_warnings(str(fields.get("text", "")))


def list_article_records(value: object) -> list[object]:
    """Return the article records in `value`: itself, its items, or those of the one list that it holds."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(articles := value.get("articles"), list):
        return articles
    if "text" not in normalize_record(value):  # An API's envelope, as in {"data": {"items": [...]}}
        inner_values = (
            item for inner in value.values() if isinstance(inner, dict) for item in inner.values()
        )
        if len(lists := _select_record_lists(value.values()) or _select_record_lists(inner_values)) == 1:
            return lists[0]
    return [value]


def find_standfirst(record: Mapping[str, Any]) -> str:
    return str(_collect_fields(record).get("standfirst", ""))


def prepend_standfirst(standfirst: str, text: str) -> str:
    return text if standfirst.strip() in text else join_paragraphs([standfirst, text])


def _select_record_lists(values: Iterable[object]) -> list[list[object]]:
    return [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]


def _normalize_published(published: str | None, fields: Mapping[str, Any]) -> str | None:
    """Return `published` in ISO 8601. Raise InputError if it is invalid or ambiguous."""
    if not (text := (published or "").strip()):
        return published
    # An article's language says nothing about the order of day and month in the program that exported it.
    lang = str(fields.get("lang", ""))
    date = parse_published(text, lang if len(lang) > len("en") else None)
    is_iso = text[:10] == date.value.date().isoformat() and " " not in text
    return text if is_iso else date.format_iso()


@lru_cache(maxsize=1_000)
def _normalize_key(key: str) -> str:
    return "".join(filter(str.isalnum, strip_diacritics(key.lower())))


def _collect_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    keyed_values = ((_normalize_key(str(key)[:100]), value) for key, value in record.items())
    known = sorted(
        ((*_FIELDS_BY_KEY[key], key, value) for key, value in keyed_values if key in _FIELDS_BY_KEY),
        key=lambda entry: entry[0],
    )
    fields: dict[str, Any] = {}
    for _, field_name, key, raw_value in known:
        value = raw_value if key == "warnings" else _unwrap_value(raw_value, is_text=field_name == "text")
        if fields.get(field_name) or value is None or (key == "uri" and not str(value).startswith("http")):
            continue
        if key in _HTML_KEYS and isinstance(value, str):
            from app.ingest.parsers.markup import convert_html_to_text

            value = convert_html_to_text(value)
        fields[field_name] = value
    return fields


def _unwrap_value(value: Any, *, is_text: bool) -> Any:
    """Return the string in `{"value": ...}`, `{"name": ...}`, a list of those, or a list of paragraphs."""
    if isinstance(value, list) and value:
        if is_text and all(isinstance(paragraph, str) for paragraph in value):
            return "\n\n".join(value)
        main_values = [v for v in value if isinstance(v, dict) and str(v.get("role", "")).endswith("main")]
        value = (main_values or value)[0]
    if isinstance(value, dict):
        return next((value[key] for key in ("value", "name", "rendered", "title") if key in value), None)
    return value
