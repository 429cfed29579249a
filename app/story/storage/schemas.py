"""The response schemas of the story API. Times are ISO 8601."""

from typing import Any, Literal, TypedDict

from app.story.tracking.datatypes import Method, Reason


class Story(TypedDict):
    id: int
    query: str
    method: Method
    detail: int
    created: str
    seen: int
    """The id of the last update that the reader has seen."""
    edition: int
    """Rises when updates are taken back. Within one edition they are only added."""
    updates: int
    unseen: int
    articles: int
    """Articles that were read and are about the story."""
    waiting: int
    """Articles that are stored and not yet read."""
    set_aside: int
    """Articles that seem to be about something else, or could not be read."""
    own_set_aside: int
    """Those of them that did not come from a feed."""
    failing_feeds: int
    struck_counts: int
    skipped_entries: int
    """Feed entries that were not read, because one poll brought too many."""
    pruned_articles: int
    """Old off-topic feed entries that were deleted. None of them was ever accepted."""
    skipped_pages: int
    """Feed entries whose page kept failing, and of which only the teaser was read."""


class ArticleEntry(TypedDict):
    id: int
    state: Literal["waiting", "read", "off_topic", "failed"]
    title: str | None
    source: str | None
    url: str | None
    published: str | None
    """None if the article came without a date."""
    added: str
    time: str
    """Its position on the timeline. A date without a time of day follows noon and that day's articles."""
    late: bool


class ListedArticle(ArticleEntry):
    updates: int
    opening: str


class FullArticle(ArticleEntry):
    text: str


class Added(TypedDict):
    id: int
    repeated: bool
    """The story had this text already."""


class StoryUpdate(TypedDict):
    id: int
    text: str
    lang: str
    reason: Reason
    is_rewrite: bool
    """A model wrote `text`."""
    original: str | None
    """The source's own words, for a rewrite."""
    start: int
    end: int
    """The source sentence in its article's text."""
    told: str
    contradicted_by: int | None
    """The id of a later update that denies or retracts it."""
    article: ArticleEntry


class StorySentence(TypedDict):
    text: str
    lang: str
    article: ArticleEntry
    start: int
    end: int


class TollSource(TypedDict):
    article: ArticleEntry
    start: int
    end: int


class TollStep(TypedDict):
    value: float
    qualifier: str
    text: str
    """The sentence of its first source."""
    sources: list[TollSource]
    """The first to report it comes first. Empty for a count that only the user has entered."""
    entered: str | None
    """When the user entered it."""


class StruckCount(TypedDict):
    subject: str
    value: float


class StoryToll(TypedDict):
    subject: str
    value: float
    history: list[TollStep]


class Feed(TypedDict):
    id: int
    url: str
    title: str | None
    state: Literal["checking", "working", "malformed", "failing"]
    """A malformed feed is read as far as it can be."""
    error: str | None
    """Why the last check failed."""
    code: str | None
    params: dict[str, Any]
    stopped: bool
    """The site has closed the feed (error 410), so it is checked only on request."""
    checked: str | None
    due: str


class StoryDetails(Story):
    feeds: list[Feed]
    struck: list[StruckCount]
    error: str | None
    """Why its waiting articles are not being read, or its feeds not polled."""
    code: str | None
    params: dict[str, Any]
