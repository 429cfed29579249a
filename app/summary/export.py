"""Builds the blocks of an exported summary, with its sources and comparison."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from app.export.blocks import Block
from app.export.labels import get_label
from app.export.renderers import ExportFormat, render_blocks
from app.summary.response import Comparison, SummaryResponse, list_line_indices

_PREVIEW_CHARACTERS = 70


def export_summary(
    response: SummaryResponse,
    format: ExportFormat,
    *,
    sources: bool,
    published_labels: Sequence[str | None] = (),
) -> bytes:
    """Return `response` as a file in `format`. With `sources`, each sentence cites its article."""
    if format == "text" and not sources:
        return response["summary"].encode(errors="replace")
    return render_blocks(
        build_summary_blocks(response, sources=sources, published_labels=published_labels),
        format,
        _translate_label(response, "Summary"),
        response["lang"],
    )


def _translate_label(response: SummaryResponse, key: str) -> str:
    return get_label(key, response["lang"])


def build_summary_blocks(
    response: SummaryResponse,
    *,
    sources: bool,
    published_labels: Sequence[str | None] = (),
    list_all_sources: bool = False,
) -> list[Block]:
    """Return the summary's lines and comparison and, with `sources`, the cited articles or all of them.

    `published_labels` are printed in place of the articles' ISO dates, in the order of the articles.
    """
    if any(published_labels):
        response = response.copy()
        response["articles"] = [
            article | {"published": label} if label else article
            for article, label in zip(
                response["articles"], chain(published_labels, repeat(None)), strict=False
            )
        ]
    selected = list_line_indices(response)
    blocks = [
        Block("paragraph", f"{line} [{response['sentences'][index]['article'] + 1}]" if sources else line)
        for line, index in zip(response["summary"].split("\n"), selected, strict=False)
    ]
    cited = {response["sentences"][index]["article"] for index in selected}
    if comparison := response.get("comparison"):
        blocks += _build_support_blocks(response, comparison, selected, numbered=sources)
        blocks += _build_disagreement_blocks(response, comparison, numbered=sources)
        cited |= _get_compared_articles(response, comparison)
    if list_all_sources:
        cited = set(range(len(response["articles"])))
    if sources:
        blocks.append(Block("heading", _translate_label(response, "Sources")))
        blocks += [_build_source_block(response, article) for article in sorted(cited)]
    return blocks


def _get_compared_articles(response: SummaryResponse, comparison: Comparison) -> set[int]:
    sentences = [other for support in comparison["support"] for other in support["others"]]
    sentences += [
        claim["sentence"] for disagreement in comparison["disagreements"] for claim in disagreement["claims"]
    ]
    return {response["sentences"][index]["article"] for index in sentences}.union(*comparison["copies"])


def _build_source_block(response: SummaryResponse, index: int) -> Block:
    article = response["articles"][index]
    details = filter(None, (article["title"], article["source"], article["published"]))
    description = ", ".join(details) or _build_preview(response, index)
    return Block("item", f"[{index + 1}] {description}", article["url"] or "")


def _build_preview(response: SummaryResponse, index: int) -> str:
    """Identify the article at `index`, which has no title or source, by its first words."""
    texts = (s["text"] for s in response["sentences"] if s["article"] == index and not s.get("furniture"))
    words = textwrap.shorten(next(texts, "")[:500], _PREVIEW_CHARACTERS, placeholder="…")
    return f"{_translate_label(response, 'Article')} {index + 1}: {words}"


def _format_article_name(response: SummaryResponse, index: int, *, numbered: bool) -> str:
    article = response["articles"][index]
    if name := article["source"] or article["title"]:
        return f"{name} [{index + 1}]" if numbered else name
    return f"{_translate_label(response, 'Article')} {index + 1}"


def _build_support_blocks(
    response: SummaryResponse, comparison: Comparison, selected: list[int], *, numbered: bool
) -> Iterator[Block]:
    if len(response["articles"]) < 2:
        return
    yield Block("heading", _translate_label(response, "Who else says it"))
    positions = {index: position for position, index in enumerate(selected, start=1)}
    for support in comparison["support"]:
        articles = [response["sentences"][other]["article"] for other in support["others"]]
        names = ", ".join(_format_article_name(response, article, numbered=numbered) for article in articles)
        count = f"{_translate_label(response, 'independent sources')}: {support['sources']}"
        others = f"{names} ({count})" if names else _translate_label(response, "no other article")
        yield Block(
            "item", f"{_translate_label(response, 'Sentence')} {positions[support['sentence']]}: {others}"
        )
    for group in comparison["copies"]:
        names = ", ".join(_format_article_name(response, article, numbered=numbered) for article in group)
        yield Block("item", f"{_translate_label(response, 'Copies of one story')}: {names}")


def _build_disagreement_blocks(
    response: SummaryResponse, comparison: Comparison, *, numbered: bool
) -> Iterator[Block]:
    if comparison["disagreements"]:
        yield Block("heading", _translate_label(response, "Where they disagree"))
    for disagreement in comparison["disagreements"]:
        yield Block("paragraph", f"{_translate_label(response, disagreement['subject'])}:")
        for claim in disagreement["claims"]:
            article = response["sentences"][claim["sentence"]]["article"]
            origin = (
                _format_article_name(response, article, numbered=numbered),
                response["articles"][article]["published"],
            )
            yield Block("item", f"{claim['text']} – {', '.join(filter(None, origin))}")
