"""`perex summarize`. Imports are deferred so that the Runner starts while this process reads its input."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli.files import Format, add_output_options, read_input_articles, resolve_format, write_output
from app.cli.options import add_summary_options, start_cli_engine
from app.export.blocks import sanitize_text
from models.common.errors import InputError

if TYPE_CHECKING:
    from app.summary.request import SentenceRef
    from app.summary.response import SummaryResponse
    from runner.supervisor import Supervisor


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE|LINK]...")
@add_summary_options
@click.option("--pin", multiple=True, metavar="WORDS", help="Keep the sentence with these words.")
@click.option("--strike", multiple=True, metavar="WORDS", help="Leave out the sentences with these words.")
@click.option("--restore", multiple=True, metavar="WORDS", help="These sentences are not page furniture.")
@click.option("--sources", is_flag=True, help="Say where each sentence comes from.")
@add_output_options
def summarize(
    files: tuple[str, ...],
    options: dict[str, Any],
    pin: tuple[str, ...],
    strike: tuple[str, ...],
    restore: tuple[str, ...],
    sources: bool,
    format: Format | None,
    output: Path | None,
) -> None:
    """Summarise one article, or several on one event.

    Each is a text, Markdown, HTML, .docx or PDF file, or a link. With "-" or no file, reads standard input.
    """
    format = resolve_format(format, output, files)
    with start_cli_engine() as engine:
        edits = {"pinned": pin, "struck": strike, "restored": restore}
        response = _summarize_files(engine, files or ("-",), options, edits)
    content = _format_response(response, format, sources=sources)
    write_output(content, output)
    if response.get("focus_found") is False:
        click.echo("The text never mentions the focus, so this is its ordinary summary.", err=True)
    if response.get("below_threshold"):
        click.echo("The summary has a sentence that scores below --threshold.", err=True)
    for denial in dict.fromkeys(omission["denial"] for omission in response.get("omitted_denials", [])):
        text = sanitize_text(response["sentences"][denial]["text"])
        click.echo(f"The summary has an allegation, and this denial did not fit: {text}", err=True)
    if response["over_length"]:
        click.echo("The summary is longer than asked for, since sentences are never cut.", err=True)


def _summarize_files(
    engine: Supervisor, files: tuple[str, ...], options: dict[str, Any], edits: dict[str, tuple[str, ...]]
) -> SummaryResponse:
    from models.core.catalog import DEFAULT_MODEL, find_summary_config

    engine.load(find_summary_config(options.get("model") or DEFAULT_MODEL))

    from app.summary.request import Options, SummaryRequest
    from app.summary.summarizer import Summarizer
    from models.common.validation import validate_model

    validate_model(Options, options)  # Before waiting for standard input or a link.
    fields = options | {"articles": [article for name in files for article in read_input_articles(name)]}
    summarizer = Summarizer(engine)
    response = summarizer.summarize(validate_model(SummaryRequest, fields))
    if any(edits.values()):
        for kind, quotes in edits.items():
            fields[kind] = [
                reference
                for quote in quotes
                for reference in _find_sentences(response, quote, unique=kind == "pinned")
            ]
        response = summarizer.summarize(validate_model(SummaryRequest, fields))
    return response


def _find_sentences(response: SummaryResponse, quote: str, *, unique: bool) -> list[SentenceRef]:
    """Return the sentences that contain `quote`, ignoring case, spacing and punctuation; one if `unique`."""
    from app.summary.request import SentenceRef
    from models.nlp.normalization import normalize_words

    phrase = f" {normalize_words(quote)} "
    matches = [s for s in response["sentences"] if phrase in f" {normalize_words(s['text'])} "]
    if not matches:
        raise InputError(
            "words_not_found",
            f"No sentence has the words {quote!r}. Copy a few whole words from one.",
            words=quote,
        )
    if unique and (count := len({normalize_words(sentence["text"]) for sentence in matches})) > 1:
        raise InputError(
            "ambiguous_pin",
            f"{count} sentences have the words {quote!r}. Pass more words of the one to pin.",
            words=quote,
            count=count,
        )
    return [SentenceRef(article=s["article"], start=s["start"]) for s in (matches[:1] if unique else matches)]


def _format_response(response: SummaryResponse, format: Format, *, sources: bool) -> bytes:
    """Return `response` as bytes, so that the output is UTF-8 whatever the terminal's encoding."""
    if format == "json":
        from pydantic_core import to_json

        return to_json(response) + b"\n"

    from app.summary.export import export_summary

    content = export_summary(response, format, sources=sources or "comparison" in response)
    return content if format == "docx" else content.rstrip(b"\n") + b"\n"
