"""`perex digest`. Imports are deferred so that the Runner starts while this process reads its input."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli.files import Format, add_output_options, read_input_articles, resolve_format, write_output
from app.cli.options import add_summary_options, start_cli_engine

if TYPE_CHECKING:
    from app.digest.schemas import DigestResponse
    from runner.supervisor import Supervisor


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE|LINK...")
@add_summary_options
@click.option("--sources/--no-sources", default=True, help="List each event's articles.  [default: on]")
@add_output_options
def digest(
    files: tuple[str, ...], options: dict[str, Any], sources: bool, format: Format | None, output: Path | None
) -> None:
    """Group a set of articles by event, and summarise each event, the most widely covered first.

    The options apply to each event. With no length, each gets two sentences.
    """
    format = resolve_format(format, output, files)
    with start_cli_engine() as engine:
        response = _digest_files(engine, files, options)
    if format == "json":
        from pydantic_core import to_json

        content = to_json(response)
    else:
        from app.digest.export import DigestSection, export_digest

        sections = [DigestSection(event["title"], event["summary"]) for event in response["events"]]
        content = export_digest(sections, format, sources=sources)
    write_output(content if format == "docx" else content.rstrip(b"\n") + b"\n", output)


def _digest_files(engine: Supervisor, files: tuple[str, ...], options: dict[str, Any]) -> DigestResponse:
    from models.core.catalog import DEFAULT_MODEL, find_summary_config

    engine.load(find_summary_config(options.get("model") or DEFAULT_MODEL))

    from tqdm import tqdm

    from app.digest.digest import build_digest
    from app.digest.schemas import DigestRequest
    from app.summary.request import Options
    from app.summary.summarizer import Summarizer
    from models.common.validation import validate_model

    validate_model(Options, options)  # Before waiting for standard input or a link.
    tqdm.set_lock(threading.RLock())  # Its own is a named semaphore, which a kill would leak.
    names = tqdm(files, "Reading", unit=" files", delay=1, leave=False, disable=None)
    articles = [article for name in names for article in read_input_articles(name)]
    request = validate_model(DigestRequest, options | {"articles": articles})
    with tqdm(
        desc="Summarising",
        total=2 * len(articles),
        bar_format="{l_bar}{bar}|",
        delay=1,
        leave=False,
        disable=None,
    ) as progress_bar:
        return build_digest(Summarizer(engine), request, on_progress=progress_bar.update)
