"""Reads the articles and writes the output of `perex summarize` and `perex digest`."""

import stat
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from app.export.blocks import sanitize_text
from app.limits import MAX_REQUEST_BYTES
from models.common.errors import DiskFullError, InputError, PerexError, is_disk_full
from models.common.io import open_atomic

if TYPE_CHECKING:
    from app.export.renderers import ExportFormat
    from app.text.article import ReadArticle

type Format = ExportFormat | Literal["json"]

_FORMATS: dict[str, Format] = {
    ".txt": "text",
    ".md": "markdown",
    ".json": "json",
    ".html": "html",
    ".docx": "docx",
}


def add_output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --format and --output to `command`. For `--output -` it receives None, which is standard output."""
    add_format = click.option(
        "--format", type=click.Choice(_FORMATS.values()), help="[default: text, or as --output ends]"
    )
    add_output = click.option(
        "--output",
        "-o",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=lambda context, parameter, path: None if path == Path("-") else path,
        help="Write to this file.",
    )
    return add_format(add_output(command))


def resolve_format(format: Format | None, output: Path | None, files: Sequence[str]) -> Format:
    """Return `format`, or else that of `output`'s suffix. Raise InputError if `output` is one of `files`."""
    format = format or _FORMATS.get(output.suffix.lower() if output else "", "text")
    if format == "docx" and not output and sys.stdout.isatty():
        raise InputError(
            "binary_output_to_terminal",
            "A .docx file can't be shown in a terminal. Add --output summary.docx.",
        )
    if output and output.exists() and any(Path(name).exists() and output.samefile(name) for name in files):
        raise InputError(
            "output_is_input",
            f"--output {output} is one of the articles, and would be lost. Choose another file.",
            output=str(output),
        )
    return format


def write_output(content: bytes, output: Path | None) -> None:
    """Replace `output` atomically, keeping its permissions, or print `content` if `output` is None."""
    if output:
        mode = stat.S_IMODE(output.stat().st_mode) if output.exists() else 0o666
        try:
            with open_atomic(output, mode=mode, compression=None) as file:
                file.write(content)
        except PerexError as error:
            if is_disk_full(error):
                raise DiskFullError from None
            raise
    else:
        click.echo(content, nl=False)


def read_input_articles(name: str) -> list[ReadArticle]:
    """Return the articles in the file or at the link `name`, and print their warnings."""
    articles = _load_articles(name)
    for article in articles:
        if pages := ", ".join(map(str, article.unread_pages)):
            click.echo(f"{name}: these pages are scans or pictures, and were not read: {pages}.", err=True)
        for warning in article.warnings:
            click.echo(sanitize_text(f"{name}: {warning.message}"), err=True)
    return articles


def _load_articles(name: str) -> list[ReadArticle]:
    if name.lower().startswith(("http://", "https://")):
        from app.ingest.urls import fetch_article

        return [fetch_article(name)]

    from app.ingest.files import read_articles

    if name == "-" and sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        click.echo(f"Paste the article, then press {end} on a new line.", err=True)
    with click.open_file(name, "rb") as file:
        content = file.read(MAX_REQUEST_BYTES + 1)
    if name == "-":
        return read_articles(content, "")
    display_name = click.format_filename(name)
    return [
        article.model_copy(update={"source": article.source or display_name})
        for article in read_articles(content, display_name)
    ]
