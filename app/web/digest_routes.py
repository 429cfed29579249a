"""The routes for grouping articles by event, and for the digest."""

from flask import Blueprint, Response, current_app
from pydantic import BaseModel, ConfigDict, Field

from app.digest.digest import build_digest, check_digest_size
from app.digest.export import DigestSection, export_digest
from app.digest.grouping import group_articles
from app.digest.schemas import DigestRequest, DigestResponse, EventsRequest, EventsResponse
from app.export.renderers import EXTENSIONS, MEDIA_TYPES, ExportFormat
from app.limits import MAX_ARTICLES
from app.summary.request import SummaryRequest
from app.summary.summarizer import Summarizer
from app.text.article import ShortText
from app.web.endpoint import build_download_response, endpoint, get_request_context

blueprint = Blueprint("digest", __name__, url_prefix="/api")


class ExportedEvent(SummaryRequest):
    title: ShortText = ""
    published_labels: list[ShortText | None] = Field(
        [], max_length=MAX_ARTICLES, description="For each article, what to print in place of its date."
    )


class DigestExportRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    events: list[ExportedEvent] = Field(min_length=1, max_length=MAX_ARTICLES)
    format: ExportFormat = "text"
    sources: bool = Field(True, description="List each event's articles, and cite them by number.")


def _get_summarizer() -> Summarizer:
    summarizer: Summarizer = current_app.extensions["summarizer"]
    return summarizer


@blueprint.post("/events")
@endpoint(body=EventsRequest, response_type=EventsResponse)
def group_events(body: EventsRequest) -> EventsResponse:
    """Group articles by event. The given events come first, in their order."""
    return EventsResponse(events=group_articles(_get_summarizer().analyzer, body, get_request_context()))


@blueprint.post("/digest")
@endpoint(body=DigestRequest, response_type=DigestResponse)
def create_digest(body: DigestRequest) -> DigestResponse:
    """Group articles by event and summarise each event, the most widely covered first."""
    return build_digest(_get_summarizer(), body, get_request_context())


@blueprint.post("/digest/export")
@endpoint(body=DigestExportRequest, media_types=tuple(MEDIA_TYPES.values()))
def export_events(body: DigestExportRequest) -> Response:
    """Summarise the given events, in their order, and give them as one file."""
    check_digest_size([article for event in body.events for article in event.articles])
    summarizer, context = _get_summarizer(), get_request_context()
    sections = [
        DigestSection(event.title, summarizer.summarize(event, context), event.published_labels)
        for event in body.events
    ]
    content = export_digest(sections, body.format, sources=body.sources)
    return build_download_response(content, f"digest.{EXTENSIONS[body.format]}", MEDIA_TYPES[body.format])
