"""Exports a story as a document or as an Atom feed."""

import uuid
from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, tostring

from app.export.blocks import Block, sanitize_text
from app.export.labels import get_label
from app.export.renderers import ExportFormat, render_blocks
from app.story.storage.schemas import ArticleEntry, Story, StoryToll, StoryUpdate

_MAX_FEED_UPDATES = 200


def export_story(
    story: Story, tolls: Sequence[StoryToll], updates: Sequence[StoryUpdate], format: ExportFormat
) -> bytes:
    lang = updates[0]["lang"] if updates else "en"
    blocks = [Block("heading", story["query"])]
    for toll in tolls:
        step = toll["history"][-1]
        source = None if step["entered"] else step["sources"][0]["article"]
        number = f"{step['value']:,.0f}".replace(",", "\N{NO-BREAK SPACE}" if lang == "cs" else ",")
        qualifier = "" if step["qualifier"] == "exact" else get_label(step["qualifier"], lang)
        count = f"{qualifier} {number}".strip()
        credit = _format_credit(source, lang) if source else get_label("entered", lang)
        text = f"{get_label(toll['subject'], lang).capitalize()}: {count} ({credit})"
        blocks.append(Block("item", text, (source and source["url"]) or ""))
    sorted_updates = sorted(updates, key=lambda u: (u["article"]["time"], u["article"]["id"], u["start"]))
    for day, day_updates in groupby(
        sorted_updates, key=lambda update: _get_displayed_time(update["article"]).partition("T")[0]
    ):
        blocks.append(Block("heading", day))
        blocks += [
            Block("item", _format_update(update), update["article"]["url"] or "") for update in day_updates
        ]
    return render_blocks(blocks, format, story["query"], lang)


def build_atom_feed(
    story: Story, story_uuid: uuid.UUID, updates: Sequence[StoryUpdate], root_url: str
) -> bytes:
    page_url = f"{root_url}static/stories.html#{story['id']}"
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = updates[-1]["told"] if updates else story["created"]
    _add_children(feed, id=story_uuid.urn, title=story["query"], updated=updated)
    _add_children(SubElement(feed, "author"), name="perex")
    SubElement(feed, "link", href=page_url)
    SubElement(feed, "link", rel="self", href=f"{root_url}api/stories/{story['id']}/atom")
    for update in reversed(updates[-_MAX_FEED_UPDATES:]):
        entry = SubElement(feed, "entry")
        _add_children(entry, id=uuid.uuid5(story_uuid, str(update["id"])).urn, updated=update["told"])
        _add_children(entry, title=_format_title(update), content=_format_update(update))
        link = Block("item", "", update["article"]["url"] or "").link
        SubElement(entry, "link", href=link or f"{page_url}/{update['article']['id']}")
    document: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return document


def _get_displayed_time(article: ArticleEntry) -> str:
    return article["published"] or article["added"]


def _add_children(parent: Element, **children: str) -> None:
    for name, text in children.items():
        SubElement(parent, name).text = sanitize_text(text)


def _format_title(update: StoryUpdate) -> str:
    flags = {"rewrite": update["is_rewrite"], "contradicted": update["contradicted_by"]}
    return (
        "".join(f"[{get_label(key, update['lang'])}] " for key, flag in flags.items() if flag)
        + update["text"]
    )


def _format_update(update: StoryUpdate) -> str:
    text = f"{_format_title(update)} ({_format_credit(update['article'], update['lang'])})"
    original = f" [{get_label('original', update['lang'])}: {update['original']}]"
    return text + original if update["is_rewrite"] else text


def _format_credit(article: ArticleEntry, lang: str) -> str:
    day, _, clock = _get_displayed_time(article).partition("T")
    time = f"{day} {clock[: len('09:30')]} UTC" if clock else day
    if not article["published"]:
        time = f"{get_label('undated', lang)} {time}"
    return ", ".join(filter(None, (article["source"] or article["title"], time)))
