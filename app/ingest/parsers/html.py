"""A web page's article, with its headline, source and date."""

from collections.abc import Iterator

from app.ingest.parsers import page_obstacles
from app.ingest.parsers.document import Document, join_paragraphs
from app.ingest.parsers.markup import convert_html_to_text, extract_blocks, parse_html
from app.ingest.parsers.page_body import extract_paragraphs
from app.ingest.parsers.page_metadata import (
    PageMetadata,
    build_match_key,
    find_headline,
    find_published,
    find_source,
    find_url,
    read_metadata,
    select_title,
)
from app.ingest.parsers.text_effects import apply_text_effects

# JSON-LD often adds captions, so its body replaces the visible one only when it is much longer.
_MIN_BODY_LENGTH_RATIO = 1.5
_COMPARED_KEY_CHARACTERS = 60


def parse_documents(content: bytes) -> list[Document]:
    tree = parse_html(content)
    metadata = read_metadata(tree)
    apply_text_effects(tree, keeps_hidden_blocks=True)
    headline, headline_element = find_headline(tree, metadata)
    if headline_element is not None:
        page_obstacles.remove_other_stories(tree, headline_element)
    is_paid, has_other_pages = page_obstacles.remove_gates(tree, metadata), page_obstacles.remove_pagers(tree)
    blocks = list(extract_blocks(tree))
    headline_elements = set(() if headline_element is None else headline_element.iter())
    headline_index = max(
        (i for i, block in enumerate(blocks) if block.element in headline_elements), default=-1
    )
    paragraphs = extract_paragraphs(tree, metadata, blocks, headline, headline_index)
    text = join_paragraphs(_add_linked_text(paragraphs, metadata))
    page_obstacles.check_is_article(text, tree)
    document = Document(
        text,
        select_title(headline, metadata),
        find_source(metadata, headline),
        find_published(tree, metadata, blocks, max(headline_index, 0)),
        find_url(tree, metadata),
        warnings=page_obstacles.build_warnings(text, is_paid=is_paid, has_other_pages=has_other_pages),
    )
    return [document]


def _add_linked_text(paragraphs: list[str], metadata: PageMetadata) -> Iterator[str]:
    """Yield `paragraphs`, with the body and the live posts that only the page's JSON-LD has."""
    linked_body = convert_html_to_text(metadata.get_linked_text("articleBody"))
    if len(linked_body) > sum(map(len, paragraphs)) * _MIN_BODY_LENGTH_RATIO:
        linked_key = build_match_key(linked_body)
        standfirst = [
            p for p in paragraphs[:1] if build_match_key(p)[:_COMPARED_KEY_CHARACTERS] not in linked_key
        ]
        paragraphs = [*standfirst, linked_body]
    yield from paragraphs
    posts = metadata.linked_data.get("liveBlogUpdate")
    visible_key = build_match_key("".join(paragraphs)) if posts else ""
    for post in posts if isinstance(posts, list) else ():
        text = convert_html_to_text(str(post.get("articleBody", ""))) if isinstance(post, dict) else ""
        if build_match_key(text)[:_COMPARED_KEY_CHARACTERS] not in visible_key:
            yield text
