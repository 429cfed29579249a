"""The routes for following stories."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated, Literal

from flask import Blueprint, Flask, Response, current_app, request
from pydantic import BaseModel, ConfigDict, Field

from app.export.renderers import EXTENSIONS, MEDIA_TYPES, ExportFormat
from app.limits import MAX_ARTICLES
from app.story.service import StoryService
from app.story.storage.schemas import (
    Added,
    Feed,
    FullArticle,
    ListedArticle,
    Story,
    StoryDetails,
    StorySentence,
    StoryToll,
    StoryUpdate,
)
from app.story.storage.story_repository import MAX_ID
from app.story.tracking.datatypes import Method
from app.story.tracking.update_selector import DEFAULT_DETAIL, DETAIL_LEVELS
from app.summary.request import Options
from app.text.article import Article, ReadArticle, ShortText
from app.web.access_control import is_local_request
from app.web.endpoint import Upload, build_download_response, endpoint, get_request_context
from models.common.paths import get_data_directory
from runner.engine import Engine

blueprint = Blueprint("stories", __name__)

_STORY_PATH = f"/api/stories/<int(max={MAX_ID}):story>"
_ARTICLE_PATH = f"{_STORY_PATH}/articles/<int(max={MAX_ID}):article>"
_ATOM_MEDIA_TYPE = "application/atom+xml"
_MAX_COUNT = 10**10
_Subject = Literal["dead", "injured", "missing", "displaced"]

type Id = Annotated[int, Field(ge=0, le=MAX_ID)]
type Detail = Annotated[
    int,
    Field(
        ge=min(DETAIL_LEVELS),
        le=max(DETAIL_LEVELS),
        strict=True,
        description="How much to hear, from little to all.",
    ),
]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewStory(_Strict):
    query: ShortText
    method: Method = "perex"
    detail: Detail = DEFAULT_DETAIL


class StoryChange(_Strict):
    query: ShortText | None = None
    method: Method | None = None
    detail: Detail | None = None
    seen: Id | None = Field(None, description="The id of the last update that the reader has seen.")


class NewArticles(_Strict):
    articles: tuple[Article, ...] = Field(min_length=1, max_length=MAX_ARTICLES)
    include: bool = Field(False, description="Read them even if they seem to be about something else.")


class NewFeed(_Strict):
    url: ShortText


class EnteredCount(_Strict):
    subject: _Subject
    value: int = Field(ge=0, le=_MAX_COUNT, strict=True)
    entered: bool = Field(True, description="False takes the count back.")


class Strike(_Strict):
    subject: _Subject
    value: float = Field(ge=0, allow_inf_nan=False, strict=True)
    struck: bool = Field(True, description="False brings the count back.")


class UpdatesQuery(_Strict):
    after: Id = Field(0, description="Only updates with a higher id.")


class ArticlesQuery(_Strict):
    set_aside: bool = Field(False, description="Only those that are off the topic or could not be read.")
    before: Id = Field(MAX_ID, description="Only articles with a lower id.")
    limit: int = Field(100, ge=1, le=MAX_ARTICLES)


class SummaryQuery(_Strict):
    sentences: int = Field(5, ge=1, le=100)
    model: ShortText | None = None


class ExportQuery(_Strict):
    format: ExportFormat = "text"


@contextmanager
def run_story_service(app: Flask, engine: Engine) -> Iterator[None]:
    service = app.extensions["stories"] = StoryService(
        get_data_directory() / "stories.sqlite", engine, app.extensions["summarizer"].analyzer
    )
    with service.run_in_background():
        yield


def _get_service() -> StoryService:
    service: StoryService = current_app.extensions["stories"]
    return service


@blueprint.get("/api/stories")
@endpoint(response_type=list[Story])
def list_stories() -> list[Story]:
    """List the stories, newest first."""
    return _get_service().list_stories()


@blueprint.post("/api/stories")
@endpoint(body=NewStory, response_type=Story, status=201)
def start_story(body: NewStory) -> Story:
    """Start following a story."""
    return _get_service().create_story(body.query, body.method, body.detail)


@blueprint.post("/api/stories/read")
@endpoint(file=True, response_type=list[ReadArticle])
def read_story_file(file: Upload) -> list[ReadArticle]:
    """Read the articles in a document, a saved RSS or Atom feed, JSON or JSON Lines. Stores nothing."""
    from app.ingest.files import read_articles

    return read_articles(file.content, file.name)


@blueprint.get(_STORY_PATH)
@endpoint(response_type=StoryDetails)
def get_story(story: int) -> StoryDetails:
    """Give a story with its feeds."""
    return _get_service().get_details(story)


@blueprint.patch(_STORY_PATH)
@endpoint(body=StoryChange, response_type=Story)
def change_story(story: int, body: StoryChange) -> Story:
    """Set how much to hear from now on, or mark updates as seen.

    A new query or method has all the story's articles decided again.
    """
    return _get_service().update_story(story, **body.model_dump())


@blueprint.post(f"{_STORY_PATH}/reread")
@endpoint(response_type=Story, status=202)
def reread_story(story: int) -> Story:
    """Decide all of a story's articles again, oldest first. An update that is emitted again keeps its id."""
    return _get_service().reprocess_story(story)


@blueprint.delete(_STORY_PATH)
@endpoint(response_type=list[Story])
def delete_story(story: int) -> list[Story]:
    """Delete a story and erase its text. Gives the stories that are left."""
    _get_service().delete_story(story)
    return _get_service().list_stories()


@blueprint.post(f"{_STORY_PATH}/articles")
@endpoint(body=NewArticles, response_type=list[Added], status=202)
def add_articles(story: int, body: NewArticles) -> list[Added]:
    """Store articles, which are then read oldest first until the story's `waiting` is 0.

    /api/stories/read and /api/fetch turn a file or a link into articles.
    """
    return _get_service().add_articles(story, body.articles, include=body.include)


@blueprint.get(f"{_STORY_PATH}/articles")
@endpoint(query=ArticlesQuery, response_type=list[ListedArticle])
def list_articles(story: int, query: ArticlesQuery) -> list[ListedArticle]:
    """List a story's articles, the last added first, without those that its feeds brought in vain."""
    return _get_service().list_articles(
        story, limit=query.limit, excluded=query.set_aside, before_id=query.before
    )


@blueprint.get(_ARTICLE_PATH)
@endpoint(response_type=FullArticle)
def get_article(story: int, article: int) -> FullArticle:
    """Give an article with its text."""
    return _get_service().get_article(story, article)


@blueprint.delete(_ARTICLE_PATH)
@endpoint(response_type=Story)
def remove_article(story: int, article: int) -> Story:
    """Erase an article. An update whose fact another article reports is credited to that one."""
    return _get_service().remove_article(story, article)


@blueprint.post(f"{_ARTICLE_PATH}/include")
@endpoint(response_type=FullArticle, status=202)
def include_article(story: int, article: int) -> FullArticle:
    """Have an article read that perex took to be about something else."""
    return _get_service().include_article(story, article)


@blueprint.post(f"{_STORY_PATH}/feeds")
@endpoint(body=NewFeed, response_type=list[Feed], status=201)
def add_feed(story: int, body: NewFeed) -> list[Feed]:
    """Follow an RSS or Atom feed. Gives the story's feeds."""
    current_app.extensions["link_rate_limit"].consume(request.remote_addr)
    return _get_service().add_feed(story, body.url, trusted=is_local_request())


@blueprint.delete(f"{_STORY_PATH}/feeds/<int(max={MAX_ID}):feed>")
@endpoint(response_type=list[Feed])
def remove_feed(story: int, feed: int) -> list[Feed]:
    """Stop following a feed. Its articles stay."""
    return _get_service().remove_feed(story, feed)


@blueprint.post(f"{_STORY_PATH}/poll")
@endpoint(response_type=Story, status=202)
def poll_feeds(story: int) -> Story:
    """Check a story's feeds now."""
    current_app.extensions["link_rate_limit"].consume(request.remote_addr)
    return _get_service().request_poll(story)


@blueprint.get(f"{_STORY_PATH}/updates")
@endpoint(query=UpdatesQuery, response_type=list[StoryUpdate])
def list_updates(story: int, query: UpdatesQuery) -> list[StoryUpdate]:
    """List a story's updates in order of emission."""
    return _get_service().list_updates(story, query.after)


@blueprint.get(f"{_STORY_PATH}/tolls")
@endpoint(response_type=list[StoryToll])
def list_tolls(story: int) -> list[StoryToll]:
    """Give the dead, injured, missing and displaced, each with its history and sources."""
    return _get_service().list_tolls(story)


@blueprint.post(f"{_STORY_PATH}/tolls/strike")
@endpoint(body=Strike, response_type=list[StoryToll])
def strike_count(story: int, body: Strike) -> list[StoryToll]:
    """Leave a wrong count out of the tolls, the timeline and the exports, also when it is repeated."""
    return _get_service().strike_count(story, body.subject, body.value, struck=body.struck)


@blueprint.post(f"{_STORY_PATH}/tolls/enter")
@endpoint(body=EnteredCount, response_type=list[StoryToll])
def enter_count(story: int, body: EnteredCount) -> list[StoryToll]:
    """Set a toll to a count that you have confirmed. Later reports continue from it."""
    return _get_service().enter_count(story, body.subject, body.value, entered=body.entered)


@blueprint.get(f"{_STORY_PATH}/summary")
@endpoint(query=SummaryQuery, response_type=list[StorySentence])
def summarize_story(story: int, query: SummaryQuery) -> list[StorySentence]:
    """Summarise the story so far, from its event on, without outdated tolls and retracted claims."""
    summarize = partial(current_app.extensions["summarizer"].summarize, context=get_request_context())
    return _get_service().summarize_story(story, Options(**query.model_dump()), summarize)


@blueprint.get(f"{_STORY_PATH}/export")
@endpoint(query=ExportQuery, media_types=tuple(MEDIA_TYPES.values()))
def export_timeline(story: int, query: ExportQuery) -> Response:
    """Give a story's tolls and timeline as a file."""
    content = _get_service().export_timeline(story, query.format)
    return build_download_response(
        content, f"story-{story}.{EXTENSIONS[query.format]}", MEDIA_TYPES[query.format]
    )


@blueprint.get(f"{_STORY_PATH}/atom")
@endpoint(media_types=(_ATOM_MEDIA_TYPE,))
def updates_feed(story: int) -> Response:
    """Give a story's latest updates as an Atom feed."""
    return Response(_get_service().export_atom_feed(story, request.url_root), mimetype=_ATOM_MEDIA_TYPE)
