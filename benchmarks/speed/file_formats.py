"""Writes the same paragraphs in each format that perex reads but does not export."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from html import escape
from itertools import batched

from tests.ingest.documents import build_email, build_odt, build_xlsx

_PARAGRAPHS_PER_RECORD = 10


def _wrap_paragraphs(paragraphs: Sequence[str], tag: str = "p") -> str:
    return "".join(f"<{tag}>{escape(paragraph)}</{tag}>" for paragraph in paragraphs)


def _group_texts(paragraphs: Sequence[str]) -> list[str]:
    return ["\n".join(group) for group in batched(paragraphs, _PARAGRAPHS_PER_RECORD, strict=False)]


def _write_rtf(paragraphs: Sequence[str]) -> str:
    text = "\\par\n".join(
        "".join(c if c.isascii() and c not in "\\{}" else f"\\u{ord(c)}?" for c in p) for p in paragraphs
    )
    return f"{{\\rtf1\\ansi {text}}}"


def _write_subrip(paragraphs: Sequence[str]) -> str:
    cues = batched(" ".join(paragraphs).split(), 10, strict=False)
    times = (f"{index // 3600:02}:{index // 60 % 60:02}:{index % 60:02}" for index in range(10**6))
    return "".join(
        f"{number}\n{time},000 --> {time},900\n{' '.join(words)}\n\n"
        for number, (words, time) in enumerate(zip(cues, times, strict=False), 1)
    )


def _write_csv(paragraphs: Sequence[str]) -> str:
    csv.writer(output := io.StringIO()).writerows([("id", "text"), *enumerate(_group_texts(paragraphs))])
    return output.getvalue()


def _write_rss(paragraphs: Sequence[str]) -> str:
    items = "".join(
        f"<item><description>{escape(text)}</description></item>" for text in _group_texts(paragraphs)
    )
    return f'<rss version="2.0"><channel>{items}</channel></rss>'


WRITERS: dict[str, Callable[[Sequence[str]], str | bytes]] = {
    "odt": lambda paragraphs: build_odt(_wrap_paragraphs(paragraphs, "text:p")),
    "rtf": _write_rtf,
    "eml": lambda paragraphs: build_email(_wrap_paragraphs(paragraphs), "html"),
    "srt": _write_subrip,
    "nitf": lambda paragraphs: f"<nitf><body.content>{_wrap_paragraphs(paragraphs)}</body.content></nitf>",
    "json": lambda paragraphs: json.dumps([{"text": text} for text in _group_texts(paragraphs)]),
    "csv": _write_csv,
    "xlsx": lambda paragraphs: build_xlsx(
        [[f"<t>{escape(text)}</t>"] for text in ("text", *_group_texts(paragraphs))]
    ),
    "rss": _write_rss,
}
