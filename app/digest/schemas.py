"""The requests and responses of grouping and of the digest."""

from typing import Annotated, Self, TypedDict

from pydantic import BaseModel, ConfigDict, Field, model_validator

from app.limits import MAX_ARTICLES
from app.summary.request import Options
from app.summary.response import SummaryResponse
from app.text.article import Article, ShortText

type ArticleIndices = Annotated[tuple[Annotated[int, Field(ge=0, strict=True)], ...], Field(min_length=1)]


class EventsRequest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    articles: tuple[Article, ...] = Field(max_length=MAX_ARTICLES)
    events: tuple[ArticleIndices, ...] = Field(
        (), description="Indices of articles that are never split up, nor merged with another such group."
    )
    model: ShortText | None = Field(
        None, description="With one that needs no encoder, only words are compared."
    )

    @model_validator(mode="after")
    def _validate_events(self) -> Self:
        seen = set()
        for index in (index for event in self.events for index in event):
            if index >= len(self.articles):
                raise ValueError(f"events has the index {index}, but there are {len(self.articles)} articles")
            if index in seen:
                raise ValueError(f"events has the index {index} twice")
            seen.add(index)
        return self


class DigestRequest(Options):
    """The options apply to each event. With no length, each gets two sentences."""

    articles: tuple[Article, ...] = Field(min_length=1, max_length=MAX_ARTICLES)


class Event(TypedDict):
    articles: list[int]
    """Ascending indices into the request's articles."""
    title: str


class EventsResponse(TypedDict):
    events: list[Event]


class DigestEvent(Event):
    summary: SummaryResponse
    """Its `article` numbers are indices into this event's `articles`."""


class DigestResponse(TypedDict):
    events: list[DigestEvent]
    """The most widely covered first."""
