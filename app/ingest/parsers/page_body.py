"""A web page's article text: what trafilatura finds, and the standfirst, parts and posts that it misses."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy

from lxml import etree
from lxml.html import HtmlElement

from app.ingest.parsers.document import format_list_item, format_table_row
from app.ingest.parsers.markup import TextBlock
from app.ingest.parsers.page_metadata import PageMetadata, build_match_key
from app.text.masking import BLOCK_TAGS
from app.text.segmentation.paragraphs import ends_sentence

# trafilatura's downloader, which perex never uses, warns that it lacks SOCKS support.
with warnings.catch_warnings(action="ignore"):
    from trafilatura import bare_extraction

# Embedded posts, and paragraphs that are only a link to another story
_PRUNED_XPATHS = [
    "//blockquote[contains(@class, 'twitter-') or contains(@class, 'instagram-')]",
    "//blockquote[contains(@class, '-embed')]",
    "//p[a[@href] and normalize-space() = normalize-space(a)]",
]
_STANDFIRST_NAME = re.compile(
    r"perex|stand-?first|opener|sub-?(?:title|head)|\bde(?:k|ck)\b|_dek|excerpt|summary|intro|\ble[a]?de?\b|anota[ct]"
    r"|strapline|chapo|vorspann"
)
_PERIPHERAL_NAME = re.compile(
    r"caption|credit|byline|author|autor|comment|disku[sz]|related|recommend|promo|newsletter|share|social|breadcrumb"
    r"|cookie|consent|advert|gallery|popis|foto|photo|video|teaser|sidebar|widget|paywall|subscri"
)
_PERIPHERAL_TAGS = frozenset({"aside", "nav", "footer", "figure", "form"})
_LIVE_NAME = re.compile(r"\blive|live-?(?:blog|post|feed|update)|online|timeline|minut[ayo]\b|minute-by")
_POST_TIME = re.compile(r"\b\d\d?[:.]\d\d\b")
_MIN_KEY_CHARACTERS = 25
_MIN_STANDFIRST_CHARACTERS, _MAX_STANDFIRST_CHARACTERS = 35, 900
_STANDFIRST_WINDOW_BLOCKS = 40
_DESCRIPTION_KEY_CHARACTERS = 40
_HEADER_LINE_COUNT = 5


def extract_paragraphs(
    tree: HtmlElement, metadata: PageMetadata, blocks: Sequence[TextBlock], headline: str, headline_index: int
) -> list[str]:
    """Return the article's paragraphs. `headline_index` is its index in the page's `blocks`, or -1."""
    tree = deepcopy(tree)
    for paragraph in list(tree.iter("p")):  # On a short page trafilatura would end a line at each span.
        etree.strip_tags(paragraph, "span")
    _separate_inline_labels(tree)
    article = bare_extraction(tree, include_comments=False, prune_xpath=_PRUNED_XPATHS)
    raw_lines = [] if article is None or isinstance(article, dict) else (article.text or "").splitlines()
    titles = {build_match_key(title) for title in (headline, metadata.meta.get("og:title", ""))}
    lines = [
        paragraph
        for index, line in enumerate(raw_lines)
        if index >= _HEADER_LINE_COUNT or build_match_key(line) not in titles
        for paragraph in _remove_markdown(line)
    ]
    line_indices = _match_blocks(lines, blocks, headline_index)
    body_indices = sorted({index for index in line_indices if index is not None})
    headline_element = blocks[headline_index].element if headline_index >= 0 else None
    search = _BlockSearch(blocks, headline_index, headline_element, body_indices)
    standfirst = search.find_standfirst(metadata)
    body_key = build_match_key("".join(lines))
    missing = sorted(
        index
        for index in {
            *standfirst,
            *search.find_body_parts(),
            *search.find_list_items(),
            *search.find_live_posts(),
        }
        - set(body_indices)
        if build_match_key(blocks[index].text) not in body_key
    )
    # trafilatura appends the paragraphs that it recovers. The page's order is used if no match is doubtful.
    text_counts = Counter(block.text for block in blocks)
    has_certain_order = all(i > headline_index and text_counts[blocks[i].text] == 1 for i in body_indices)
    # An unmatched line stays behind the matched one before it.
    matched_indices = [i for i in line_indices if i is not None] if has_certain_order else body_indices
    positioned, position = [], matched_indices[0] if matched_indices else len(blocks)
    for line, index in zip(lines, line_indices, strict=True):
        if index is not None:
            position = index if has_certain_order else max(position, index)
        positioned.append((position, line))
    for text, index in {blocks[index].text: index for index in missing}.items():
        if index in standfirst and not ends_sentence(text):
            text += "."  # Without it the standfirst would be detected as a heading.
        elif blocks[index].element.tag == "li":
            text = format_list_item(text)
        positioned.append((-1 if index in standfirst else index, text))
    return [text for _, text in sorted(positioned, key=lambda pair: pair[0])]


def _separate_inline_labels(tree: HtmlElement) -> None:
    """In a list item, trafilatura would merge a label, such as a post's time, with the block that follows."""
    for block in tree.xpath("//li/div[preceding-sibling::*]"):
        label, item = block.getprevious(), block.getparent()
        if label.tag not in BLOCK_TAGS and label.text_content()[-1:].isdigit():
            item.tag = item.getparent().tag = "div"
            label.tag = "p"
            block.tag = "div" if any(child.tag in BLOCK_TAGS for child in block) else "p"


def _remove_markdown(line: str) -> list[str]:
    """trafilatura writes lists and tables as Markdown."""
    line = line.strip()
    if line.startswith("|"):
        return format_table_row(line.split("|")) if line.strip("|- ") else []
    return [format_list_item(line[2:]) if line.startswith("- ") else line]


def _match_blocks(lines: Sequence[str], blocks: Sequence[TextBlock], headline_index: int) -> list[int | None]:
    """Return the index of each line's block, preferring one below the headline, or None."""
    indices_by_key: dict[str, int] = {}
    for index in (*range(headline_index + 1, len(blocks)), *range(headline_index + 1)):
        for block_line in blocks[index].text.split("\n"):
            if len(block_line) >= _MIN_KEY_CHARACTERS:
                indices_by_key.setdefault(build_match_key(block_line), index)
    return [indices_by_key.get(build_match_key(line)) for line in lines]


def get_names(element: HtmlElement) -> str:
    """Return the attributes by which a page says what `element` is for, in lower case."""
    return " ".join(
        element.get(name, "") for name in ("class", "id", "itemprop", "data-testid", "data-gu-name")
    ).lower()


def _get_signature(element: HtmlElement) -> tuple[str | None, ...]:
    parent = element.getparent()
    return (
        element.tag,
        element.get("class"),
        *((None, None) if parent is None else (parent.tag, parent.get("class"))),
    )


class _BlockSearch:
    """Finds the blocks of the article among those that the extractor left out."""

    def __init__(
        self,
        blocks: Sequence[TextBlock],
        headline_index: int,
        headline_element: HtmlElement | None,
        body_indices: Sequence[int],
    ) -> None:
        self._blocks, self._first_index, self._body_indices = blocks, headline_index + 1, body_indices
        anchors = [blocks[index].element for index in body_indices[len(body_indices) // 2 :][:1]]
        anchors += () if headline_element is None else (headline_element,)
        # The names of these elements describe the page, not the block.
        self._wrappers = {ancestor for anchor in anchors for ancestor in anchor.iterancestors()}

    def _iterate_containers(self, index: int) -> Iterator[HtmlElement]:
        element = self._blocks[index].element
        while element is not None and element not in self._wrappers:
            yield element
            element = element.getparent()

    def _is_content(self, index: int) -> bool:
        """Return whether the block is mostly unlinked text outside captions, asides and comments."""
        element, text = self._blocks[index]
        link_length = sum(len(link.text_content()) for link in element.iterfind("a"))
        return link_length * 2 < len(text) and not any(
            container.tag in {"a", *_PERIPHERAL_TAGS} or _PERIPHERAL_NAME.search(get_names(container))
            for container in self._iterate_containers(index)
        )

    def find_standfirst(self, metadata: PageMetadata) -> list[int]:
        """Return the blocks near the headline that the page's description, names or layout mark as such."""
        descriptions = (
            *map(metadata.meta.get, ("og:description", "description")),
            metadata.get_linked_text("description"),
        )
        keys = {
            build_match_key(text)[:_DESCRIPTION_KEY_CHARACTERS]
            for text in descriptions
            if text and len(text) > 30
        }
        later_indices = [index for index in self._body_indices if index >= self._first_index]
        body_start = later_indices[0] if later_indices else len(self._blocks)
        start = self._first_index or max(body_start - 5, 0)
        window = [
            index
            for index in range(start, min(body_start + 1, len(self._blocks)))[:_STANDFIRST_WINDOW_BLOCKS]
            if _MIN_STANDFIRST_CHARACTERS <= len(self._blocks[index].text) <= _MAX_STANDFIRST_CHARACTERS
        ]
        described = [i for i in window if any(key in build_match_key(self._blocks[i].text) for key in keys)]
        window = [index for index in window if self._is_content(index)]
        named = [
            i
            for i in window
            if any(_STANDFIRST_NAME.search(get_names(c)) for c in self._iterate_containers(i))
        ]
        adjacent = [i for i in window if i < start + 4 and self._first_index and self._is_lead_paragraph(i)]
        matches = [*named[:1], *described[:1]] or adjacent[:1]
        # A standfirst can be a list of points.
        parents = {
            self._blocks[i].element.getparent() for i in matches if self._blocks[i].element.tag == "li"
        }
        return [*matches, *(index for index in window if self._blocks[index].element.getparent() in parents)]

    def _is_lead_paragraph(self, index: int) -> bool:
        element, text = self._blocks[index]
        is_subheading = element.tag in {"h2", "h3"} and index == self._first_index
        return len(text.split()) >= 8 and (ends_sentence(text) or is_subheading)

    def find_body_parts(self) -> Iterator[int]:
        """Yield the paragraphs that are marked up exactly as the body's are, as after an advertisement."""
        lengths: Counter[tuple[str | None, ...]] = Counter()
        for index in self._body_indices:
            lengths[_get_signature(self._blocks[index].element)] += len(self._blocks[index].text)
        signature = max(lengths, key=lengths.__getitem__, default=())
        if not any(signature[1::2]):  # Without a class, it matches unrelated paragraphs.
            return
        for index in range(self._first_index, len(self._blocks)):
            element, text = self._blocks[index]
            if _get_signature(element) == signature and ends_sentence(text) and self._is_content(index):
                yield index

    def find_list_items(self) -> Iterator[int]:
        """Yield the items of the lists that stand between two of the body's paragraphs, as their siblings."""
        parents = {self._blocks[index].element.getparent() for index in self._body_indices}
        for index in range(min(self._body_indices, default=0), max(self._body_indices, default=0)):
            element = self._blocks[index].element
            is_item = element.tag == "li" and index >= self._first_index
            if is_item and element.getparent().getparent() in parents and self._is_content(index):
                yield index

    def find_live_posts(self) -> list[int]:
        """Return the times and paragraphs of a live report, if it has several timed posts."""
        indices = [
            index
            for index in range(self._first_index, len(self._blocks))
            if any(_LIVE_NAME.search(get_names(c)) for c in self._iterate_containers(index))
            and self._is_content(index)
        ]
        texts = {index: self._blocks[index].text for index in indices}
        times = [index for index, text in texts.items() if _POST_TIME.search(text[:30])]
        posts = [index for index, text in texts.items() if ends_sentence(text)]
        return [*posts, *(i for i in times if len(texts[i]) < 30)] if min(len(times), len(posts)) > 1 else []
