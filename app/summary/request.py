"""The summary options, shared by the page, the API, the command line and batches."""

from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from app.limits import MAX_ARTICLES, MAX_EDITS
from app.text.article import Article, ShortText

LENGTH_OPTIONS = ("sentences", "words", "characters", "percent", "threshold")

type Count = Annotated[int, Field(ge=1, le=10**9, strict=True)]
type Probability = Annotated[float, Field(ge=0, le=1, strict=True)]


class Options(BaseModel):
    """Everything that does not depend on the text."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sentences: Count | None = Field(None, description="Exactly this many sentences, if there are enough.")
    words: Count | None = Field(None, description="At most this many words, in whole sentences.")
    characters: Count | None = Field(None, description="At most this many characters, spaces included.")
    percent: float | None = Field(None, gt=0, le=100, strict=True, description="At most this share of words.")
    threshold: Probability | Literal["auto"] | None = Field(None, description="The least score to accept.")
    model: ShortText | None = None
    lang: str | None = Field(None, max_length=20, description="A language code. Detected when left out.")
    focus: ShortText | None = Field(None, description="A question or a name to steer the summary towards.")
    splitter: Literal["perex", "pysbd"] = "perex"
    compare: bool = Field(False, description="Also say who else reports each sentence, and who disagrees.")
    revise: bool = Field(False, description="Allow shortening a sentence, and a bracketed name or date.")
    by_date: bool = Field(False, description="Put the lines of older articles first, whatever their order.")

    @field_validator("threshold", mode="wrap")
    @classmethod
    def _validate_threshold(cls, value: object, handler: ValidatorFunctionWrapHandler) -> object:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError('Specify "auto" or a probability from 0 to 1') from None

    @model_validator(mode="after")
    def _validate_single_length(self) -> Self:
        if len(given := [name for name in LENGTH_OPTIONS if getattr(self, name) is not None]) > 1:
            raise ValueError(f"Specify one length, not {' and '.join(given)} at once")
        return self


class SentenceRef(BaseModel):
    """Names a sentence by its article and by where it starts."""

    model_config = ConfigDict(frozen=True)

    article: int = Field(ge=0)
    start: int = Field(ge=0)


type SentenceRefs = Annotated[tuple[SentenceRef, ...], Field(max_length=MAX_EDITS)]


class SummaryRequest(Options):
    articles: tuple[Article, ...] = Field(max_length=MAX_ARTICLES)
    pinned: SentenceRefs = Field((), description="Sentences that must be in the summary.")
    struck: SentenceRefs = Field((), description="Sentences that must not be.")
    restored: SentenceRefs = Field((), description="Sentences that are not page furniture after all.")
    unrevised: SentenceRefs = Field((), description="With `revise`: sentences that must stay unchanged.")
