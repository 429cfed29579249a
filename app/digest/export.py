"""Renders a digest as a file: a heading for each event, then its summary and its sources."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from app.export.blocks import Block
from app.export.labels import get_label
from app.export.renderers import ExportFormat, render_blocks
from app.summary.export import build_summary_blocks
from app.summary.response import SummaryResponse


class DigestSection(NamedTuple):
    title: str
    summary: SummaryResponse
    published_labels: Sequence[str | None] = ()


def export_digest(sections: Sequence[DigestSection], format: ExportFormat, *, sources: bool) -> bytes:
    """Return `sections`, of which there is at least one, as a file in `format`."""
    [(lang, _)] = Counter(section.summary["lang"] for section in sections).most_common(1)
    blocks = []
    for number, (title, summary, labels) in enumerate(sections, start=1):
        blocks.append(Block("heading", title.strip() or f"{get_label('Event', lang)} {number}"))
        # Only events are headings, so that the document's outline lists them.
        blocks += [
            replace(block, kind="paragraph", text=f"{block.text}:") if block.kind == "heading" else block
            for block in build_summary_blocks(
                summary, sources=sources, published_labels=labels, list_all_sources=True
            )
        ]
    content = render_blocks(blocks, format, get_label("Digest", lang), lang)
    return content.lstrip(b"\n") if format == "text" else content
