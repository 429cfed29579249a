"""Boilerplate detection by phrase patterns, then by neighbouring sentences, then by position."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, pairwise, takewhile

from app.text.boilerplate import patterns
from app.text.boilerplate.main_content import mark_comments, mark_outside_body
from app.text.boilerplate.paragraph import Paragraph
from app.text.boilerplate.patterns import Kind

_MAX_BUTTON_CHARACTERS = 15
_MAX_LABEL_CHARACTERS = 90
_MAX_NOTICE_CHARACTERS = 400
_MAX_CAPTION_CHARACTERS = 400
_MAX_HEADLINE_CHARACTERS = 160
_MAX_POST_CHARACTERS = 350
_MAX_TEASER_COUNT = 6
_MAX_SITE_TOPIC_MENTIONS = 2
_MAX_CAPTION_SENTENCES = 3
_TRIM = " .…:!|>»›→-–—•*()[]"
_QUOTES = '"“”„'

_LETTER = re.compile(r"[^\W\d_]")
_NAME = r"[^\W\da-zà-ÿčďěňřšťůž][\w.'’-]*+"
_BYLINE = re.compile(
    rf"(?:(?:Story )?by|By|BY|Von|Par|Por|Připravila?):? {_NAME}"
    rf"(?:[ ,|/&–—-]++(?:{_NAME}|and|for|in|of|the|van|de|on|at|[ap]\.?m\.?"
    r"|\d[\d:.]*+|(?:\w+ )?(?:correspondent|reporter|editor|writer)))++"
)

_PERSON = rf"{_NAME}(?: (?:van |von |de |al-)?{_NAME}){{1,3}}"
_OUTLET = rf"{_NAME}(?: (?:via |for |of )?{_NAME}){{0,5}}"
# What follows a caption in place of a label: "Ida Renn/Ellery Post", or the day that the picture was taken.
_CREDIT = re.compile(
    rf"[(\[]?(?:{_PERSON}(?: ?/ ?| for | via ){_OUTLET}(?: ?/ ?{_OUTLET})*|© ?{_PERSON}.{{0,40}})"
    rf"[)\]]?(?<!\.)|\({_OUTLET}: {_PERSON}\)|\(\d{{1,2}}\. \w+\.? \d{{4}}\)"
)


@cache
def _compile_pattern(source: str) -> re.Pattern[str]:
    """Compile `source` on first use, ignoring its line breaks and their indentation."""
    return re.compile(re.sub(r"\n(?: {4})+", "", source))


def _join_named_groups(sources: Mapping[Kind, str]) -> str:
    return "|".join(f"(?P<{kind.name}>{source})" for kind, source in sources.items())


_LABELS = _join_named_groups(patterns.LABELS)
_PREFIXES = rf"[(\[>»*•-]{{0,2}} ?(?:{_join_named_groups(patterns.PREFIXES)})"
_TIMESTAMP = rf"(?=.*\d)(?:[\d\W]++|(?:{patterns.TIME_WORDS})(?![^\W\d]))++"


def mark_boilerplate(paragraphs: Sequence[Paragraph]) -> None:
    """Set each paragraph's `kinds`. A step that would mark every paragraph is reverted."""
    for step in (_mark_phrases, _mark_neighbours, mark_comments, mark_outside_body):
        previous_kinds = [paragraph.kinds.copy() for paragraph in paragraphs]
        step(paragraphs)
        if all(paragraph.is_boilerplate for paragraph in paragraphs):
            for paragraph, kinds in zip(paragraphs, previous_kinds, strict=True):
                paragraph.kinds = kinds
            return


def has_boilerplate_prefix(text: str) -> bool:
    """Return whether `text` starts like a caption, a byline, a teaser or a notice."""
    return bool(_compile_pattern(_PREFIXES).match(text.lower()))


def _mark_phrases(paragraphs: Sequence[Paragraph]) -> None:
    lowered = [sentence.lower() for paragraph in paragraphs for sentence in paragraph.sentences]
    cue_kinds = _find_cue_matches(lowered)
    index = 0
    for paragraph in paragraphs:
        for sentence_index, sentence in enumerate(paragraph.sentences):
            kind = _classify_sentence(
                sentence, lowered[index], is_full_paragraph=len(paragraph.sentences) == 1
            ) or cue_kinds.get(index)
            if kind and not (kind is Kind.NOTICE and _is_reported(paragraph, sentence_index)):
                paragraph.kinds[sentence_index] = kind
            index += 1
        if _ends_in_credit(paragraph):
            paragraph.kinds[-1] = Kind.CAPTION


def _ends_in_credit(paragraph: Paragraph) -> bool:
    last = paragraph.sentences[-1]
    is_short = len(last) <= _MAX_LABEL_CHARACTERS and 1 < len(paragraph.sentences) <= _MAX_CAPTION_SENTENCES
    return is_short and not paragraph.ends_with_terminator and bool(_CREDIT.fullmatch(last))


def _classify_sentence(sentence: str, lowered: str, *, is_full_paragraph: bool) -> Kind | None:
    if len(lowered) > _MAX_NOTICE_CHARACTERS:
        return None
    # "Home." inside a paragraph is prose, and so is an answer in an interview.
    if is_full_paragraph and len(lowered) <= _MAX_LABEL_CHARACTERS:
        if not _LETTER.search(lowered):
            return Kind.BYLINE if ":" in lowered else Kind.OTHER
        if match := _compile_pattern(_LABELS).fullmatch(lowered.strip(_TRIM)):
            return Kind[str(match.lastgroup)]
        if _BYLINE.fullmatch(sentence) or _compile_pattern(_TIMESTAMP).fullmatch(lowered):
            return Kind.BYLINE
    if match := _compile_pattern(_PREFIXES).match(lowered):
        return Kind[str(match.lastgroup)]
    return None


def _find_cue_matches(lowered: Sequence[str]) -> dict[int, Kind]:
    """Return the kind of each sentence in `lowered` that matches a cue pattern, by index.

    A substring search over the joined text excludes most sentences before any regex runs.
    """
    text = "\n".join(lowered)
    starts = [0, *accumulate(len(sentence) + 1 for sentence in lowered)]

    def find_sentence_indices(cue: str) -> Iterator[int]:
        offset = text.find(cue)
        while offset >= 0:
            yield (index := bisect_right(starts, offset) - 1)
            offset = text.find(cue, starts[index + 1])

    def matches_pattern(index: int, source: str) -> bool:
        return len(lowered[index]) <= _MAX_NOTICE_CHARACTERS and bool(
            _compile_pattern(source).search(lowered[index])
        )

    kinds_by_index = {
        index: kind
        for cue, (kind, source) in patterns.CUES.items()
        for index in find_sentence_indices(cue)
        if matches_pattern(index, source)
    }
    for topic in patterns.SITE_TOPICS:
        # A story about cookies or subscriptions mentions them often, and not only to its reader.
        mentions = [index for index in find_sentence_indices(topic) if index not in kinds_by_index]
        if len(mentions) <= _MAX_SITE_TOPIC_MENTIONS and all(
            matches_pattern(index, patterns.SITE_VOICE) for index in mentions
        ):
            kinds_by_index |= dict.fromkeys(mentions, Kind.NOTICE)
    return kinds_by_index


def _is_reported(paragraph: Paragraph, sentence_index: int) -> bool:
    """Return whether the sentence at `sentence_index` is quoted or reported speech."""
    sentence = paragraph.sentences[sentence_index]
    if sentence[0] in _QUOTES or sentence[-1] in _QUOTES or sentence.rstrip(".")[-1:] in _QUOTES:
        return True
    before = "".join(paragraph.sentences[max(0, sentence_index - 4) : sentence_index])
    inside_quotation = sum(map(before.count, _QUOTES)) % 2 == 1
    return inside_quotation or bool(_compile_pattern(patterns.REPORTED_SPEECH).search(sentence.lower()))


def _mark_neighbours(paragraphs: Sequence[Paragraph]) -> None:
    """Propagate kinds: from a credit to its caption, within a notice, and from "Read also" to headlines."""
    marked = [index for index, paragraph in enumerate(paragraphs) if any(paragraph.kinds)]
    for index in marked:
        paragraph = paragraphs[index]
        first, last = paragraph.kinds[0], paragraph.kinds[-1]
        first_sentence = paragraph.sentences[0].lower()
        if first_sentence[-1] in ")]" and len(paragraph.sentences) > 1:
            first = None  # The bracket shows where it ends.
        is_caption = last is Kind.CAPTION or (
            first is Kind.CAPTION and _compile_pattern(_PREFIXES).match(first_sentence)
        )
        if is_caption and paragraph.length <= _MAX_CAPTION_CHARACTERS:
            paragraph.mark_sentences(Kind.CAPTION)
            if first is Kind.CAPTION and index and _is_uncredited_caption(paragraphs, index - 1):
                paragraphs[index - 1].mark_sentences(Kind.OTHER)
        elif last is Kind.POST:
            _mark_post(paragraph, paragraphs[max(index - 1, 0)])
        elif (
            last
            and len(paragraph.sentences) <= 3
            and _compile_pattern(patterns.BIOGRAPHY).match(first_sentence)
        ):
            paragraph.mark_sentences(Kind.OTHER)
        elif first is Kind.TEASER and paragraph.length <= _MAX_HEADLINE_CHARACTERS:
            paragraph.mark_sentences(Kind.TEASER)
            if _compile_pattern(_LABELS).fullmatch(first_sentence.strip(_TRIM)):
                _mark_teasers(paragraph, paragraphs[index + 1 : index + 2 + _MAX_TEASER_COUNT])
        elif Kind.NOTICE in paragraph.kinds and paragraph.length <= 2 * _MAX_NOTICE_CHARACTERS:
            _mark_rest_of_notice(paragraph)


def _mark_post(signature_paragraph: Paragraph, before: Paragraph) -> None:
    """Mark an embedded post, whose "we" would otherwise be attributed to the publisher."""
    is_standalone_signature = (
        len(signature_paragraph.sentences) == 1 and signature_paragraph.sentences[0][0] in "—–-"
    )
    post = before if is_standalone_signature else signature_paragraph
    if post.length <= _MAX_POST_CHARACTERS:
        post.mark_sentences(Kind.OTHER)


def _mark_rest_of_notice(paragraph: Paragraph) -> None:
    """Mark the sentences adjacent to a notice while they address the reader."""
    count = len(paragraph.sentences)
    for sentence_index, neighbour in (*pairwise(range(count - 1, -1, -1)), *pairwise(range(count))):
        sentence = paragraph.sentences[neighbour]
        if paragraph.kinds[sentence_index] is not Kind.NOTICE or _is_reported(paragraph, neighbour):
            continue
        is_button = neighbour == count - 1 and len(sentence) < _MAX_BUTTON_CHARACTERS
        if is_button or _compile_pattern(patterns.ADDRESSES_READER).search(sentence.lower()):
            paragraph.kinds[neighbour] = Kind.NOTICE


def _is_headline(paragraph: Paragraph) -> bool:
    return paragraph.length <= _MAX_HEADLINE_CHARACTERS and (
        not paragraph.ends_with_terminator or paragraph.sentences[-1][-1] == "?"
    )


def _is_short_line(paragraph: Paragraph) -> bool:
    return len(paragraph.sentences) == 1 and paragraph.length <= _MAX_HEADLINE_CHARACTERS


def _is_uncredited_caption(paragraphs: Sequence[Paragraph], index: int) -> bool:
    """Return whether the paragraph above a credit is unterminated, or forms a block of two lines with it."""
    caption, credit, *following = paragraphs[index : index + 3]
    is_block = caption.follows_blank_line and not credit.follows_blank_line
    is_block = is_block and any(paragraph.follows_blank_line for paragraph in following)
    return _is_headline(caption) or (is_block and _is_short_line(caption) and len(credit.sentences) == 1)


def _mark_teasers(heading: Paragraph, following: Sequence[Paragraph]) -> None:
    """Mark the headlines below `heading`: unterminated lines, or all of a block that blank lines enclose."""
    block = list(takewhile(lambda paragraph: not paragraph.follows_blank_line, following))
    is_list = (
        heading.follows_blank_line and 0 < len(block) < len(following) and all(map(_is_short_line, block))
    )
    for paragraph in block if is_list else takewhile(_is_headline, following[:_MAX_TEASER_COUNT]):
        paragraph.mark_sentences(Kind.OTHER)
