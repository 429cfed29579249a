"""An article's quotations and names, found on first use."""

from collections.abc import Sequence
from functools import cached_property

from app.text.name_mentions import NameMention, find_name_mentions
from app.text.quotations import QuotationState, find_quotation_states


class ArticleSyntax:
    """Each property has one entry for each of `sentences`. `headings` says which of those are headings."""

    def __init__(self, sentences: Sequence[str], headings: Sequence[bool], lang: str) -> None:
        self._sentences, self._headings, self._lang = sentences, headings, lang

    @cached_property
    def quotation_states(self) -> list[QuotationState]:
        return find_quotation_states(self._sentences)

    @cached_property
    def name_mentions(self) -> list[list[NameMention]]:
        # A heading's capitals do not mark names.
        pairs = zip(self._sentences, self._headings, strict=True)
        return find_name_mentions(["" if is_heading else text for text, is_heading in pairs], self._lang)
