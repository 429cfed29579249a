"""Applies the HTML and CSS formatting that changes what a text says: hidden, struck, raised, Symbol font."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lxml.html import HtmlElement

from app.ingest.parsers.runs import RunFormat
from app.text.masking import BLOCK_TAGS

type _Effect = Literal["struck", "hidden", "superscript", "subscript", "symbol"]

_SMALL_FONT = r"(?=.*font-size\s*:\s*(?:(?:x+-)?small|[4-8]\d%|0?\.[4-8]\d*r?em))"
_STYLE_EFFECTS: dict[_Effect, re.Pattern[str]] = {
    "struck": re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,40}line-through"),
    "hidden": re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all"),
    "superscript": re.compile(
        rf"vertical-align\s*:\s*super|\A{_SMALL_FONT}.*(?:vertical-align\s*:\s*(?:text-)?top|(?<!-)top\s*:\s*-)",
        re.DOTALL,
    ),
    "subscript": re.compile(r"vertical-align\s*:\s*sub\b"),
    "symbol": re.compile(r"""(?<!-)font-family\s*:\s*["']?symbol\b"""),
}
_TAG_EFFECTS: dict[str, _Effect] = {
    "s": "struck", "strike": "struck", "del": "struck", "sup": "superscript", "sub": "subscript",
}  # fmt: skip
# A saved page lacks its external style sheets, so the usual class names stand in for them.
_CLASS_EFFECTS: dict[_Effect, re.Pattern[str]] = {
    "struck": re.compile(
        r"(?:(?:text|is|u|decoration)-)?(?:line-through|strike(?:-?(?:through|out))?|struck)|deleted"
    ),
    "superscript": re.compile(r"sup|super(?:script)?|align-super|mso(?:foot|end)notereference"),
    "subscript": re.compile(r"subscript|align-sub"),
}
_HOVER_CARD_CLASS = re.compile(
    r"(?:tooltip|popover|popup|rollover|hover)[\w-]{0,20}?(?:text|content|body|block|box|card)\b"
    r"|sr-only|visually-?hidden|screen-reader"
)
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_CSS_SEGMENT = re.compile(r"([^{}]*+)([{}]|\Z)")
_PLAIN_SELECTOR = re.compile(r"[\w\s.#>-]{1,200}+")
_SELECTOR_PART = re.compile(r"[.#]?[\w-]+")
_MAX_DECLARATION_CHARACTERS = 1_000
_MAX_RULES_PER_CLASS = 10
_SPACES = re.compile(r"[ \t\r\n]+")


class _StyleRule(NamedTuple):
    effect: _Effect
    own_parts: frozenset[str]
    """The tag, `.class` and `#id` that the element must have."""
    ancestor_parts: frozenset[str]


def apply_text_effects(tree: HtmlElement, *, keeps_hidden_blocks: bool) -> None:
    """Delete struck and hidden text from `tree`, and write raised, lowered and Symbol text in Unicode.

    Pages hide blocks that a script reveals later, so they need `keeps_hidden_blocks`.
    """
    rules = _index_style_rules(tree)
    for element in reversed(list(tree.iterdescendants("*"))):
        is_block = element.tag in BLOCK_TAGS
        effect = _get_declared_effect(element)
        if effect is None and element.attrib and element.tag != "body":
            effect = _match_style_rules(element, rules) or (None if is_block else _infer_effect(element))
        is_kept = (
            effect == "hidden" and keeps_hidden_blocks and (is_block or element.find(".//p") is not None)
        )
        if effect in {"struck", "hidden"} and not is_kept:
            element.clear(keep_tail=True)
            element.tag = "div" if is_block else "span"
        elif effect == "symbol" and not is_block:
            _format_element(element, RunFormat(font="symbol"))
        elif (effect == "superscript" or effect == "subscript") and not is_block:
            _format_element(element, RunFormat(alignment=effect))


def _get_declared_effect(element: HtmlElement) -> _Effect | None:
    if effect := _TAG_EFFECTS.get(element.tag):
        return effect
    if element.get("hidden") is not None:
        return "hidden"
    if element.tag == "font" and element.get("face", "").lower() == "symbol":
        return "symbol"
    return _parse_style_effect(style) if (style := element.get("style")) else None


def _parse_style_effect(declarations: str) -> _Effect | None:
    declarations = declarations[:_MAX_DECLARATION_CHARACTERS].lower()
    return next((effect for effect, pattern in _STYLE_EFFECTS.items() if pattern.search(declarations)), None)


def _infer_effect(element: HtmlElement) -> _Effect | None:
    """Return the effect that the inline `element` has by its class, its role or a footnote link."""
    classes = element.get("class", "").lower()
    for effect, pattern in _CLASS_EFFECTS.items():
        if any(map(pattern.fullmatch, classes.split())):
            return effect
    parent, previous = element.getparent(), element.getprevious()
    preceding_text = (parent.text if previous is None else previous.tail) or ""
    # A hover card follows its trigger, in an inline wrapper that can have a similar class.
    follows_trigger = parent.tag not in BLOCK_TAGS and (previous is not None or preceding_text.strip())
    if element.get("role") == "tooltip" or (follows_trigger and _HOVER_CARD_CLASS.search(classes)):
        return "hidden"
    is_note_link = element.get("href", "").startswith("#") and (element.text or "").isdecimal()
    return "superscript" if is_note_link and preceding_text[-1:].strip() else None


def _index_style_rules(tree: HtmlElement) -> dict[str, list[_StyleRule]]:
    """Return the style sheets' rules that have an effect, by a class of the element that they select."""
    rules: dict[str, list[_StyleRule]] = defaultdict(list)
    for sheet in tree.xpath("//style[not(@media) or @media='all' or @media='screen']/text()"):
        for selectors, declarations in _iterate_css_rules(sheet):
            effect = _parse_style_effect(declarations)
            for selector in filter(_PLAIN_SELECTOR.fullmatch, selectors.split(",")) if effect else ():
                *ancestors, own = selector.replace(">", " ").split() or [""]
                own_parts = _SELECTOR_PART.findall(own)
                class_name = next((part[1:] for part in own_parts if part[0] == "."), None)
                if effect and class_name and len(rules[class_name]) < _MAX_RULES_PER_CLASS:
                    ancestor_parts = frozenset(_SELECTOR_PART.findall(" ".join(ancestors)))
                    rules[class_name].append(_StyleRule(effect, frozenset(own_parts), ancestor_parts))
    return dict(rules)


def _iterate_css_rules(sheet: str) -> Iterator[tuple[str, str]]:
    """Yield (selectors, declarations) of the top-level rules. Those in `@media` are conditional."""
    depth, selectors = 0, ""
    for text, brace in _CSS_SEGMENT.findall(_CSS_COMMENT.sub("", sheet)):
        if brace == "{":
            depth, selectors = depth + 1, text.rpartition(";")[2]
        else:
            if depth == 1 and text:
                yield selectors, text
            depth = max(depth - 1, 0)


def _match_style_rules(element: HtmlElement, rules: dict[str, list[_StyleRule]]) -> _Effect | None:
    for class_name in element.get("class", "").split():
        for rule in rules.get(class_name, ()):
            if rule.own_parts <= _collect_selector_parts(element) and (
                not rule.ancestor_parts
                or not rule.ancestor_parts.difference(*map(_collect_selector_parts, element.iterancestors()))
            ):
                return rule.effect
    return None


def _collect_selector_parts(element: HtmlElement) -> set[str]:
    return {element.tag, f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())}


def _format_element(element: HtmlElement, run_format: RunFormat) -> None:
    text = run_format.format_text("".join(element.itertext()))
    element.clear(keep_tail=True)
    # lxml parses control characters, but does not accept them in an assignment.
    text = "".join(filter(str.isprintable, _SPACES.sub(" ", text.replace("\xa0", " "))))
    element.tag, element.text = "span", text
