"""The article and sentence data types."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator
from pydantic.json_schema import SkipJsonSchema

from app.limits import MAX_CHARACTERS, MAX_FIELD_CHARACTERS
from app.text.dates import normalize_date
from models.common.errors import InputError, TooLargeError

type ShortText = Annotated[str, Field(max_length=MAX_FIELD_CHARACTERS)]


class Article(BaseModel):
    model_config = ConfigDict(frozen=True)

    text: str
    title: ShortText | None = None
    source: ShortText | None = None
    published: ShortText | None = Field(None, description="An ISO 8601 date or time.")
    url: ShortText | None = None

    @field_validator("published", mode="before")
    @classmethod
    def convert_unix_time(cls, value: object) -> object:
        return normalize_date(str(value)) or value if isinstance(value, int | float) else value


class ReadWarning(BaseModel):
    """Something that a reader of the article must know: a missing part, or an embargo."""

    model_config = ConfigDict(frozen=True)

    code: str
    message: str
    params: dict[str, JsonValue] = {}

    def __hash__(self) -> int:
        """Articles are cache keys, and `params` is not hashable."""
        return hash((self.code, self.message))


class ReadArticle(Article):
    """An article from a file or a link."""

    unread_pages: tuple[int, ...] = Field((), description="A PDF's pages that are only pictures, from 1.")
    page_starts: tuple[tuple[int, int], ...] = Field(
        (), description="Each place in a PDF's text where the page changes, and the page from there on."
    )
    warnings: tuple[ReadWarning, ...] = ()
    id: SkipJsonSchema[str | int | float | None] = Field(None, exclude=True)
    """A record's own id, which `perex batch` repeats in its output."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """A span of an article's unmodified text. `start` and `end` are code point offsets."""

    start: int
    end: int
    clean: str
    """The normalized single-line text that models receive and summaries print."""
    is_boilerplate: bool = False
    """Whether it belongs to the page and not to the article: a cookie notice, a caption, a byline."""
    is_heading: bool = False
    speaker: str | None = None
    """In a transcript, who says it."""
    time: str | None = None
    """In a transcript, when its turn or subtitle cue starts, as written: `00:03:17`."""


@dataclass(frozen=True, slots=True)
class SplitArticle:
    lang: str
    sentences: tuple[Sentence, ...]
    title: str | None = None
    """The given title, else the headline or e-mail subject at the top of the text."""


def validate_article_text(article: Article) -> None:
    """Raise InputError if `article.text` has no letter, or exceeds MAX_CHARACTERS."""
    if not any(map(str.isalpha, article.text)):
        raise InputError("article_empty", "The article has no text. Set `text` to a non-empty string.")
    if len(article.text) > MAX_CHARACTERS:
        raise TooLargeError(
            "article_too_long",
            f"The article is over {MAX_CHARACTERS:,} characters long. Add it in parts.",
            limit=MAX_CHARACTERS,
        )
