"""Builds a digest: the events of a set of articles, each with its summary."""

from collections.abc import Callable, Sequence

from app.digest.grouping import group_articles
from app.digest.schemas import DigestEvent, DigestRequest, DigestResponse, EventsRequest
from app.limits import MAX_CHARACTERS
from app.summary.request import LENGTH_OPTIONS, SummaryRequest
from app.summary.summarizer import Summarizer
from app.text.article import Article
from app.text.language import normalize_lang
from models.common.errors import InputError, TooLargeError
from models.nlp.tokenization import WORD
from runner.engine import DEFAULT_CONTEXT, RequestContext

DEFAULT_SENTENCE_COUNT = 2


def build_digest(
    summarizer: Summarizer,
    request: DigestRequest,
    context: RequestContext = DEFAULT_CONTEXT,
    on_progress: Callable[[int], object] = lambda article_count: None,
) -> DigestResponse:
    """Return the digest of `request`. `on_progress` counts each article twice: grouped, and summarised."""
    check_digest_size(request.articles)
    for index, article in enumerate(request.articles):
        if not WORD.search(article.text):
            raise InputError("digest_article_empty", f"articles[{index}] has no text. Omit it.", index=index)
    if request.lang:
        normalize_lang(request.lang)
    options = request.model_dump(exclude={"articles"}, exclude_none=True)
    if options.keys().isdisjoint(LENGTH_OPTIONS):
        options["sentences"] = DEFAULT_SENTENCE_COUNT
    events_request = EventsRequest(articles=request.articles, model=request.model)
    events = []
    for event in group_articles(summarizer.analyzer, events_request, context, on_progress):
        articles = tuple(request.articles[index] for index in event["articles"])
        summary = summarizer.summarize(SummaryRequest(articles=articles, **options), context)
        events.append(DigestEvent(**event, summary=summary))
        on_progress(len(articles))
    return DigestResponse(events=events)


def check_digest_size(articles: Sequence[Article]) -> None:
    """Raise TooLargeError if `articles` exceed MAX_CHARACTERS together."""
    if (character_count := sum(len(article.text) for article in articles)) > MAX_CHARACTERS:
        raise TooLargeError(
            "digest_too_long",
            f"The articles have {character_count:,} characters, and a digest accepts at most "
            f"{MAX_CHARACTERS:,}. Send fewer articles per request.",
            count=character_count,
            limit=MAX_CHARACTERS,
        )
