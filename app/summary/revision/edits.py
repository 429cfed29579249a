"""Applies edits to a sentence's cleaned text, and maps them to offsets in the untouched article."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from app.summary.response import Revision
from app.text.article import Sentence


class Edit(NamedTuple):
    """Replaces `start` to `end` of the cleaned sentence."""

    start: int
    end: int
    replacement: str = ""


def finalize_edits(text: str, edits: Iterable[Edit]) -> list[Edit]:
    """Return the disjoint `edits` in order, with the word after a deleted opening capitalised."""
    ordered = sorted(edits)
    end = prefix_edit_count = 0
    for edit in ordered:
        if edit.start != end or edit.replacement:
            break
        end, prefix_edit_count = edit.end, prefix_edit_count + 1
    if not prefix_edit_count:
        return ordered
    # A word such as "iPhone" keeps its case.
    first_word = text[end:].partition(" ")[0]
    is_lowercase = first_word[:1].islower() and not first_word[1:2].isupper()
    prefix_edit = Edit(0, end + 1, text[end].upper()) if is_lowercase else Edit(0, end)
    return [prefix_edit, *ordered[prefix_edit_count:]]


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """Return `text` with the ordered, disjoint `edits` applied."""
    for start, end, replacement in reversed(edits):
        text = text[:start] + replacement + text[end:]
    return text


def map_to_source(edits: Iterable[Edit], sentence: Sentence, article_text: str) -> tuple[Revision, ...]:
    """Return `edits` in offsets of `article_text`, which may have line breaks that the cleaned text lacks."""
    source = article_text[sentence.start : sentence.end]
    offsets = list(range(len(sentence.clean) + 1))
    if source != sentence.clean:
        offsets[-1] = len(source)
        opcodes = SequenceMatcher(None, sentence.clean, source, autojunk=False).get_opcodes()
        for _, clean_start, clean_end, source_start, source_end in opcodes:
            for distance in range(clean_end - clean_start):
                offsets[clean_start + distance] = min(source_start + distance, source_end)
    return tuple(
        Revision(start=sentence.start + offsets[start], end=sentence.start + offsets[end], replacement=text)
        for start, end, text in edits
    )
