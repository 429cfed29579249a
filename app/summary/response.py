"""The result type of the page, the API, the command line and batches."""

from typing import NotRequired, TypedDict

# Typed dictionaries, not models: a long report has thousands of sentences, and they go straight to JSON.


class Revision(TypedDict):
    """Replaces the article's text from `start` to `end`."""

    start: int
    end: int
    replacement: str


class ResponseSentence(TypedDict):
    article: int
    start: int
    end: int
    text: str
    """The article's text from `start` to `end`, untouched."""
    score: float
    selected: bool
    furniture: NotRequired[bool]
    repeats: NotRequired[int]
    """The index of the sentence that stands for this one, which has the same words."""
    speaker: NotRequired[str]
    time: NotRequired[str]
    """In a transcript: who says it and when. The summary prints both before the sentence."""
    off_focus: NotRequired[bool]
    """With a focus: the sentence is selected as context or to fill the length, and is no close match."""
    revisions: NotRequired[list[Revision]]
    """How the summary's line differs from `text`."""


class ResponseArticle(TypedDict):
    lang: str
    title: str | None
    source: str | None
    published: str | None
    url: str | None


class Support(TypedDict):
    """Who else says what one summary sentence says. Sentences are indices into `sentences`."""

    sentence: int
    others: list[int]
    """The closest sentence of each other article that reports the same thing."""
    sources: int
    """How many independent sources say it, its own included."""


class Claim(TypedDict):
    sentence: int
    value: float
    text: str
    """The quantity as the article writes it."""


class Disagreement(TypedDict):
    subject: str
    """`dead`, `injured`, `missing`, `displaced`, `magnitude`, or the counted thing in the article's words."""
    claims: list[Claim]


class Comparison(TypedDict):
    copies: list[list[int]]
    """Groups of articles that are one wire story."""
    support: list[Support]
    disagreements: list[Disagreement]


class OmittedDenial(TypedDict):
    """An allegation in the summary, and the denial that did not fit. Both are indices into `sentences`."""

    sentence: int
    denial: int


class SummaryResponse(TypedDict):
    model: str
    lang: str
    summary: str
    """One sentence a line."""
    words: int
    characters: int
    over_length: bool
    """No sentence fits the length, or the pinned ones exceed it."""
    articles: list[ResponseArticle]
    sentences: list[ResponseSentence]
    order: NotRequired[list[int]]
    """With `by_date`: the index in `sentences` of each line of `summary`."""
    focus_found: NotRequired[bool]
    """With a focus: whether the text mentions it. If not, the summary is the usual one."""
    omitted_denials: NotRequired[list[OmittedDenial]]
    below_threshold: NotRequired[bool]
    """With a numeric `threshold`: the summary has an unpinned sentence that scores less."""
    comparison: NotRequired[Comparison]


def list_line_indices(response: SummaryResponse) -> list[int]:
    """Return the index in `sentences` of each line of the summary."""
    sentences = response["sentences"]
    return response.get("order") or [
        index for index, sentence in enumerate(sentences) if sentence["selected"]
    ]
