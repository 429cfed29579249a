"""The task of a batch worker: parse, summarise and serialise a chunk of records."""

import gc
import json
import re
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from pydantic_core import to_json

from app.batch.device import get_batch_device
from app.batch.results import serialize_failure, serialize_response
from app.ingest.parsers.document import WarningFields
from app.ingest.records import check_date_order, find_warnings, normalize_record
from app.records.jsonl import RecordLine
from app.records.worker_pool import Chunk
from app.summary.request import LENGTH_OPTIONS, SummaryRequest
from app.summary.response import SummaryResponse
from app.summary.summarizer import Summarizer
from models.common.errors import PerexError
from models.common.validation import validate_model
from models.core.bundle import Progress, Runtime
from models.core.catalog import DEFAULT_MODEL, find_summary_config
from models.core.config import ModelConfig
from models.core.datatypes import Document
from runner.device import resolve_device
from runner.engine import DEFAULT_CONTEXT, RequestContext
from runner.error_reporting import convert_model_error
from runner.inline_engine import InlineEngine

_LEADING_ID = re.compile(r'\{\s*"id"\s*:\s*("(?:[^"\\]|\\.){0,1000}"|-?\d{1,100})\s*[,}]')
_PROBE_SENTENCE = "This sentence shows whether the model works."
# A worker of an existing cluster may have several threads, which share one model.
_MODEL_LOCK = threading.Lock()


class UnusableModelError(Exception):
    """The run's model fails on any text. It is not a PerexError, which would be reported once per record."""

    @property
    def cause(self) -> PerexError:
        error: PerexError = self.args[0]
        return error


@dataclass(frozen=True, slots=True)
class SummarizeTask:
    options: dict[str, Any]
    """The flags of the run, which a record's own options override."""

    @property
    def model(self) -> str:
        return self.options.get("model") or DEFAULT_MODEL

    def __call__(self, chunk: Chunk) -> list[bytes]:
        outputs: dict[int, bytes] = {}
        parsed: list[tuple[RecordLine, dict[str, Any], SummaryRequest]] = []
        for line in chunk:
            try:
                record = line.parse()
                parsed.append((line, record, self._build_request(record)))
            except PerexError as error:
                outputs[line.number] = self.format_failure(line, error)
        with _MODEL_LOCK:
            responses = self._summarize_requests([request for _, _, request in parsed])
        for (line, record, _), response in zip(parsed, responses, strict=True):
            if isinstance(response, PerexError):
                outputs[line.number] = self.format_failure(line, response)
            else:
                outputs[line.number] = serialize_response(
                    record.get("id"), response, _collect_warnings(record)
                )
        return [outputs[line.number] for line in chunk]

    def format_failure(self, line: RecordLine, error: PerexError) -> bytes:
        return serialize_failure(_extract_id(line), line.number, error)

    def _build_request(self, record: dict[str, Any]) -> SummaryRequest:
        record_options = {
            key: record[key] for key in SummaryRequest.model_fields if record.get(key) is not None
        }
        articles = record.get("articles") or [record]
        if isinstance(articles, list) and (
            "articles" in record_options or "text" in normalize_record(record)
        ):
            record_options["articles"] = [normalize_record(a) if isinstance(a, dict) else a for a in articles]
            for article in articles:
                if isinstance(article, dict):
                    check_date_order(article)
        # pandas writes whole numbers as floats once a column has a gap.
        record_options |= {
            key: int(value)
            for key, value in record_options.items()
            if isinstance(value, float) and value.is_integer()
        }
        overridden_keys = LENGTH_OPTIONS if record_options.keys() & LENGTH_OPTIONS else ()
        flags = {key: value for key, value in self.options.items() if key not in overridden_keys}
        return validate_model(SummaryRequest, flags | record_options)

    def _summarize_requests(self, requests: Sequence[SummaryRequest]) -> list[SummaryResponse | PerexError]:
        try:
            return _get_summarizer(self.model).summarize_many(requests)
        except UnusableModelError:
            raise
        except Exception as error:
            if len(requests) == 1:
                return [convert_model_error(error, requests[0].model or DEFAULT_MODEL, "run")]
        return [self._summarize_requests([request])[0] for request in requests]


def _collect_warnings(record: dict[str, Any]) -> list[WarningFields]:
    """Return the warnings of the articles in the valid `record`, each with its article's index."""
    return [
        warning | {"article": index}
        for index, article in enumerate(record.get("articles") or [record])
        if isinstance(article, dict)
        for warning in find_warnings(article)
    ]


def _extract_id(line: RecordLine) -> object:
    """Return the record's id, even if the rest of `line` is malformed."""
    with suppress(PerexError):
        return line.parse().get("id")
    with suppress(ValueError):
        if match := _LEADING_ID.match(line.text or ""):
            record_id = json.loads(match[1])
            to_json(record_id)
            return record_id
    return None


@lru_cache(maxsize=1)
def _get_summarizer(main_model: str) -> Summarizer:
    return Summarizer(_ProbingEngine(main_model))


class _ProbingEngine:
    """Runs each model on a probe sentence first, to distinguish a broken model from a bad record."""

    def __init__(self, main_model: str) -> None:
        self._main_model = main_model
        self._engine: InlineEngine | None = None
        self._load_errors: dict[str, PerexError | None] = {}

    def run(
        self, config: ModelConfig, inputs: Sequence[Any], context: RequestContext = DEFAULT_CONTEXT
    ) -> list[Any]:
        if config.name not in self._load_errors:
            self._load_errors[config.name] = self._probe_model(config)
        if load_error := self._load_errors[config.name]:
            is_required = config.is_auxiliary or config.name == self._main_model
            raise UnusableModelError(load_error) if is_required else load_error
        assert self._engine
        return self._engine.run(config, inputs)

    def _probe_model(self, config: ModelConfig) -> PerexError | None:
        try:
            if not self._engine:
                device = resolve_device(get_batch_device(find_summary_config(self._main_model)))
                self._engine = InlineEngine(Runtime(device, 1, _print_progress))
            probe = _PROBE_SENTENCE if config.is_auxiliary else (Document((_PROBE_SENTENCE,), "en"),)
            self._engine.run(config, [probe])
        except Exception as error:
            return convert_model_error(error, config.name, "loaded")
        gc.freeze()  # The libraries are never freed, so the collector need not traverse them.
        return None


def _print_progress(progress: Progress) -> None:
    _print_once(f"{progress.step.capitalize()} the model: {int((progress.fraction or 0) * 4) * 25}%\n")


@cache
def _print_once(message: str) -> None:
    sys.stderr.write(message)
