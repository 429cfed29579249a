"""Finds the quotations that run over several sentences, from their quotation marks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# An opening mark that stays unclosed for more sentences than this is a typing error, not a long speech.
_MAX_QUOTATION_SENTENCES = 8

# Most marks open in one language and close in another, so their position decides.
# Each pattern starts with the mark itself, which lets `re` skip to it.
_DOUBLE_MARK = re.compile(r"""[„"“”«»](?:(?P<opening>(?<=„)|(?<![^\s(\[—–:-].)(?=[^\s,;:)]))|)""")
_SINGLE_MARK = re.compile(
    r"['‘‚’](?:(?P<opening>(?<!’)(?<![^\s(\[].)(?=[^\W\d]))|(?<!‚)(?!\w)(?:(?<=[.,!?…].)|(?P<apostrophe>)))"
)
_ONLY_QUOTED = re.compile(r"""["„“«»'‘‚][^"„“”«»]*(?:["“”«»]|[.!?…]['’‘])\.?""")


class QuotationState(NamedTuple):
    """How one sentence lies in the quotations of its article."""

    starts_inside: bool = False
    ends_inside: bool = False
    is_unbalanced: bool = False
    """It has a quotation mark whose partner is nowhere in the article."""


def find_quotation_states(sentences: Sequence[str]) -> list[QuotationState]:
    """Return the state of each of an article's consecutive `sentences`."""
    inside = set[int]()  # The sentences after which a quotation is still open.
    unbalanced = set[int]()
    for pattern in (_DOUBLE_MARK, _SINGLE_MARK):
        opened_at: int | None = None
        # After "'lucky'" or "players'" the quotation may have ended, unless a certain closing mark follows.
        may_be_closed = False
        for index, sentence in enumerate(sentences):
            for mark in pattern.finditer(sentence):
                if mark.lastgroup == "apostrophe":
                    may_be_closed = True
                    continue
                is_opening = mark.lastgroup == "opening"
                if opened_at is not None:
                    # English reopens a running quotation at the start of each paragraph.
                    is_new = is_opening and (may_be_closed or (mark.start() > 0 and opened_at < index))
                    if is_new or index - opened_at >= _MAX_QUOTATION_SENTENCES:
                        unbalanced.update([] if may_be_closed else [opened_at])
                        opened_at = None
                if is_opening:
                    opened_at = index if opened_at is None else opened_at
                elif opened_at is None:
                    unbalanced.add(index)
                else:
                    inside.update(range(opened_at, index))
                    opened_at = None
                may_be_closed = False
        if opened_at is not None and not may_be_closed:
            unbalanced.add(opened_at)
    return [
        QuotationState(index - 1 in inside, index in inside, index in unbalanced)
        for index in range(len(sentences))
    ]


def is_only_quotation(text: str) -> bool:
    """Return whether `text` is a quotation with nothing outside its marks, so that it names no speaker."""
    return bool(_ONLY_QUOTED.fullmatch(text))
