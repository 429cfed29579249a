"""The routes for summarising, and for reading what is to be summarised."""

from typing import Any, TypedDict

from flask import Blueprint, Response, current_app, request
from pydantic import BaseModel, Field

from app.export.renderers import EXTENSIONS, MEDIA_TYPES, ExportFormat
from app.limits import MAX_ARTICLES
from app.model_listing import ModelList, list_models
from app.summary.export import export_summary
from app.summary.request import SummaryRequest
from app.summary.response import SummaryResponse
from app.summary.summarizer import Summarizer
from app.text.article import ReadArticle, ShortText
from app.web.access_control import is_local_request
from app.web.endpoint import Upload, build_download_response, endpoint, get_request_context
from models.core.catalog import DEFAULT_MODEL, find_summary_config
from runner.status import Status
from runner.supervisor import Supervisor

blueprint = Blueprint("api", __name__, url_prefix="/api")


class ExportRequest(SummaryRequest):
    format: ExportFormat = "text"
    sources: bool = Field(False, description="Say where each sentence comes from.")
    published_labels: list[ShortText | None] = Field(
        [], max_length=MAX_ARTICLES, description="For each article, what to print in place of its date."
    )


class CancelRequest(BaseModel):
    request_id: str = Field(min_length=1, max_length=200, description="The request's X-Request-Id header.")


class LoadRequest(BaseModel):
    model: ShortText | None = None


class FetchRequest(BaseModel):
    url: ShortText


class Cancelled(TypedDict):
    cancelled: str


def _get_engine() -> Supervisor:
    engine: Supervisor = current_app.extensions["engine"]
    return engine


def _build_summary(summary_request: SummaryRequest) -> SummaryResponse:
    summarizer: Summarizer = current_app.extensions["summarizer"]
    return summarizer.summarize(summary_request, get_request_context())


@blueprint.post("/summarize")
@endpoint(body=SummaryRequest, response_type=SummaryResponse)
def summarize(body: SummaryRequest) -> SummaryResponse:
    """Summarise one article, or several on one event.

    The optional header X-Client-Id names the caller for scheduling, and X-Request-Id names the request
    for cancelling.
    """
    return _build_summary(body)


@blueprint.post("/export")
@endpoint(body=ExportRequest, media_types=tuple(MEDIA_TYPES.values()))
def export(body: ExportRequest) -> Response:
    """Summarise, and return the summary as a file."""
    content = export_summary(
        _build_summary(body), body.format, sources=body.sources, published_labels=body.published_labels
    )
    return build_download_response(content, f"summary.{EXTENSIONS[body.format]}", MEDIA_TYPES[body.format])


@blueprint.post("/cancel")
@endpoint(body=CancelRequest, response_type=Cancelled)
def cancel(body: CancelRequest) -> Cancelled:
    """Cancel a request, which then fails with status 409."""
    _get_engine().cancel(body.request_id)
    current_app.extensions["summarizer"].cancel(body.request_id)
    return Cancelled(cancelled=body.request_id)


@blueprint.get("/models")
@endpoint(response_type=ModelList)
def models() -> ModelList:
    """List the models that summarise, best first."""
    return list_models()


@blueprint.post("/load")
@endpoint(body=LoadRequest, response_type=Status)
def load(body: LoadRequest) -> Status:
    """Start loading a model, once no request needs another."""
    _get_engine().load(find_summary_config(body.model or DEFAULT_MODEL))
    return _get_engine().status


@blueprint.get("/status")
@endpoint(response_type=Status)
def status() -> Status:
    """Say what the Runner is doing."""
    return _get_engine().status


@blueprint.post("/read")
@endpoint(file=True, response_type=ReadArticle)
def read(file: Upload) -> ReadArticle:
    """Read the article in a file that holds one."""
    from app.ingest.files import read_file

    return read_file(file.content, file.name)


@blueprint.post("/read/all")
@endpoint(file=True, response_type=list[ReadArticle])
def read_all(file: Upload) -> list[ReadArticle]:
    """Read the articles in any file: also an e-mail with attachments, a table, JSON or a saved feed."""
    from app.ingest.files import read_articles

    return read_articles(file.content, file.name)


@blueprint.post("/fetch")
@endpoint(body=FetchRequest, response_type=ReadArticle)
def fetch(body: FetchRequest) -> ReadArticle:
    """Fetch the article at a link."""
    from app.ingest.urls import fetch_article

    current_app.extensions["link_rate_limit"].consume(request.remote_addr)
    return fetch_article(body.url, from_user=is_local_request())


@blueprint.get("/openapi.json")
@endpoint(response_type=dict[str, Any])
def openapi() -> dict[str, Any]:
    """Describe this API."""
    from app.web.openapi import build_openapi_spec

    if "openapi" not in current_app.extensions:
        current_app.extensions["openapi"] = build_openapi_spec(current_app)
    description: dict[str, Any] = current_app.extensions["openapi"]
    return description
