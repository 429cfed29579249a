"""Splits an article into sentence spans that omit only white space, invisible characters and markup."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from app.limits import MAX_FIELD_CHARACTERS, MAX_SENTENCES
from app.text.article import Sentence, SplitArticle
from app.text.boilerplate.detection import mark_boilerplate
from app.text.boilerplate.header import find_headline_index, unmark_standfirst
from app.text.boilerplate.paragraph import Paragraph
from app.text.cleaning import TextCleaner, normalize_whitespace, strip_quote_markers
from app.text.envelopes import find_envelope_spans, find_subject
from app.text.language import normalize_lang
from app.text.masking import mask_text
from app.text.segmentation.paragraphs import BULLET, find_paragraph_spans
from app.text.segmentation.rule_splitter import RuleSplitter
from app.text.transcripts import assign_turns, find_turn_labels
from models.common.errors import TooLargeError
from models.nlp.language_detection import detect_language
from models.nlp.tokenization import tokenize_words

_MAX_HEADING_CHARACTERS = 130
_MAX_LEAD_IN_CHARACTERS = 50
_LINE = re.compile(r"\S(?:.*\S)?")

type BoundaryFinder = Callable[[int, int], Iterator[int]]


def split_article(
    text: str, lang: str | None = None, *, splitter: str = "perex", title: str | None = None
) -> SplitArticle:
    """Return the sentences of `text`, with headings and boilerplate marked.

    `lang` is detected if None. `splitter` is "perex" or "pysbd". A first paragraph equal to `title` is a
    heading.
    """
    masked = mask_text(text)
    full_text = normalize_whitespace(masked.text)
    envelope_spans = find_envelope_spans(full_text)
    story_text = strip_quote_markers(_blank_spans(full_text, envelope_spans))
    labels = find_turn_labels(story_text)
    story_text = _blank_spans(story_text, [(label.start, label.end) for label in labels])
    if not any(map(str.isalnum, story_text)):
        story_text, envelope_spans, labels = strip_quote_markers(full_text), [], []
    lang = normalize_lang(lang) if lang else detect_language(story_text)
    cleaner = TextCleaner(masked.text)
    paragraphs = _split_paragraphs(
        cleaner, story_text, lang, _build_boundary_finder(story_text, lang, splitter)
    )
    mark_boilerplate(paragraphs)
    headings = _detect_headings(paragraphs, title)
    turn_offsets = [label.end for label in labels] or [offset for offset, _ in masked.cue_times]
    _unmark_speech(paragraphs, headings, turn_offsets)
    headline = None
    if (headline_index := find_headline_index(paragraphs, headings)) is not None:
        headline = " ".join(paragraphs[headline_index].sentences).lstrip("# ")
        unmark_standfirst(paragraphs, headline_index)
    sentences = [
        Sentence(start, end, clean, kind is not None, is_heading)
        for paragraph, is_heading in zip(paragraphs, headings, strict=True)
        for (start, end), clean, kind in zip(
            paragraph.spans, paragraph.sentences, paragraph.kinds, strict=True
        )
    ]
    if turn_offsets:
        sentences = assign_turns(sentences, labels, masked.cue_times)
    if skipped_spans := [*envelope_spans, *((label.start, label.end) for label in labels)]:
        sentences += _split_skipped_lines(cleaner, full_text, skipped_spans)
        sentences.sort(key=lambda sentence: sentence.start)
        _check_sentence_count(len(sentences))
    if outer := masked.outer_offsets:
        sentences = [
            replace(s, start=outer.get(s.start, s.start), end=outer.get(s.end, s.end)) for s in sentences
        ]
    title = title or (find_subject(full_text) if envelope_spans else None) or headline
    return SplitArticle(lang, tuple(sentences), title and title[:MAX_FIELD_CHARACTERS])


def _blank_spans(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """Return `text` with each of the sorted `spans` replaced by a paragraph break of the same length."""
    parts, offset = list[str](), 0
    for start, end in spans:
        parts += text[offset:start], "\n\n"[: end - start].ljust(end - start)
        offset = end
    return "".join([*parts, text[offset:]])


def _split_skipped_lines(
    cleaner: TextCleaner, text: str, spans: Sequence[tuple[int, int]]
) -> Iterator[Sentence]:
    """Yield each line within `spans` as a boilerplate sentence."""
    for start, end in spans:
        for line in _LINE.finditer(text, start, end):
            if clean := cleaner.clean_span(*line.span()):
                yield Sentence(*line.span(), clean, is_boilerplate=True)


def _unmark_speech(
    paragraphs: Sequence[Paragraph], headings: list[bool], turn_offsets: Sequence[int]
) -> None:
    """From the first turn to the last, "Please subscribe" is no notice and a short line is no heading."""
    for index, paragraph in enumerate(paragraphs if turn_offsets else ()):
        end = paragraph.spans[-1][1]
        if end > turn_offsets[0]:
            headings[index], paragraph.kinds = False, [None] * len(paragraph.kinds)
        if end > turn_offsets[-1]:
            break


def _check_sentence_count(sentence_count: int) -> None:
    if sentence_count > MAX_SENTENCES:
        message = f"The text has over {MAX_SENTENCES:,} sentences. Summarise it in parts."
        raise TooLargeError("too_many_sentences", message, limit=MAX_SENTENCES)


def _build_boundary_finder(normalized_text: str, lang: str, splitter: str) -> BoundaryFinder:
    if splitter == "pysbd":
        from app.text.segmentation.pysbd_splitter import PysbdSplitter

        return PysbdSplitter(normalized_text, lang).find_boundaries
    return RuleSplitter(normalized_text, lang).find_boundaries


def _split_paragraphs(
    cleaner: TextCleaner, normalized_text: str, lang: str, find_boundaries: BoundaryFinder
) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    sentence_count = 0
    for start, paragraph_end in find_paragraph_spans(normalized_text, lang):
        spans, sentences = [], []
        for end in chain(find_boundaries(start, paragraph_end), (paragraph_end,)):
            while start < end and normalized_text[start] in " \n":
                start += 1
            if clean := cleaner.clean_span(start, end):
                spans.append((start, end))
                sentences.append(clean)
                sentence_count += 1
                _check_sentence_count(sentence_count)
            start = end
        if spans:
            previous_end = paragraphs[-1].spans[-1][1] if paragraphs else 0
            follows_blank_line = not paragraphs or normalized_text.count("\n", previous_end, spans[0][0]) > 1
            paragraphs.append(Paragraph(spans, sentences, follows_blank_line))
    return paragraphs


def _detect_headings(paragraphs: Sequence[Paragraph], title: str | None) -> list[bool]:
    """Return whether each paragraph is a heading. A text without any terminator has no headings."""
    if not any(
        paragraph.ends_with_terminator or paragraph.length > _MAX_HEADING_CHARACTERS
        for paragraph in paragraphs
    ):
        return [False] * len(paragraphs)
    headings = [_looks_like_heading(paragraph) for paragraph in paragraphs]
    # A long last line is a sentence without its terminator, since no text follows it.
    headings[-1] = headings[-1] and paragraphs[-1].length <= _MAX_LEAD_IN_CHARACTERS and len(paragraphs) > 1
    if title and len(paragraphs) > 1 and paragraphs[0].length <= len(title) + 10:
        headings[0] = headings[0] or tokenize_words(" ".join(paragraphs[0].sentences)) == tokenize_words(
            title
        )
    return headings


def _looks_like_heading(paragraph: Paragraph) -> bool:
    if paragraph.ends_with_terminator or paragraph.length > _MAX_HEADING_CHARACTERS:
        return False
    # A headline may hold a short sentence, but a long one shows a paragraph that lacks its last stop.
    if any(len(sentence) > _MAX_LEAD_IN_CHARACTERS for sentence in paragraph.sentences[:-1]):
        return False
    if paragraph.sentences[-1][-1] in ":,;":
        return paragraph.length <= _MAX_LEAD_IN_CHARACTERS
    return paragraph.sentences[0][0] == "#" or not BULLET.match(paragraph.sentences[0])
