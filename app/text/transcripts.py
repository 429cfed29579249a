"""Finds the speaker and time labels of a transcript."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from app.text.article import Sentence
from app.text.boilerplate.detection import has_boilerplate_prefix
from app.text.cleaning import match_lines
from app.text.segmentation.paragraphs import ends_sentence

_TIME = r"(?:\d\d?:)?\d\d?:\d\d"
_FRACTION = r"(?:[.,]\d{1,3})?"
# At most six words, the first capitalised, and optionally a role in parentheses or after a comma.
_NAME = (
    r"[^\W\da-zà-ÿčďěňřšťůž][\w.'’-]{0,30}(?: [\w.'’#&-]{1,30}){0,5}?"
    r"(?: \((?!\d)(?:[^()\n]|\([^()\n]{1,60}\)){1,120}+\))?(?:, [^\W\da-z][^\n:.!?]{1,50})?"
)
_LABELS = [
    re.compile(rf"^[ \t]*+{pattern}[ \t]*+", re.MULTILINE)
    for pattern in (
        # [00:03:17] NAME: text, or the time alone
        rf"(?:[\[(]|(?=\d\d?:\d\d:))(?P<time>{_TIME}){_FRACTION}[\])]?(?=\s)"
        rf"(?: +(?P<speaker>{_NAME}):(?=\s))?",
        # NAME (00:03:17): text
        rf"(?P<speaker>{_NAME}):? +[\[(](?P<time>{_TIME}){_FRACTION}[\])]:?(?=\s)",
        # NAME  3:17, on a line above the text
        rf"(?P<speaker>{_NAME})  +(?P<time>{_TIME})(?=[ \t]*\n)",
        # NAME: text
        rf"(?:>> ?)?(?P<speaker>{_NAME}):(?=\s)",
        # (SPEAKER2) text
        r"[\[(](?P<speaker>[A-Z]{3,20}[ _]?\d{1,3})[\])]",
    )
]
_MIN_TURN_COUNT = 3
_MIN_LABELLED_FRACTION = 0.5


class TurnLabel(NamedTuple):
    start: int
    end: int
    speaker: str | None
    time: str | None


def find_turn_labels(text: str) -> list[TurnLabel]:
    """Return the labels of `text` in order, or none unless they recur as they do in a transcript."""
    lines = text.split("\n")
    line_count = sum(1 for line in lines if line.strip())
    # Every label has a colon or a bracket, and most lines of an article have neither.
    line_starts = [
        start
        for start, line in zip(accumulate((len(line) + 1 for line in lines), initial=0), lines, strict=False)
        if ":" in line or "(" in line or "[" in line
    ]
    candidates = [_find_labels(pattern, text, line_starts) for pattern in _LABELS]
    labels = max(
        (labels for labels in candidates if _is_transcript(text, labels, line_count)), key=len, default=[]
    )
    speaker = None
    for index, label in enumerate(labels):
        # A time alone continues the turn, unless a dash marks a change to an unnamed speaker.
        speaker = label.speaker or (None if text.startswith(("-", "–", ">>"), label.end) else speaker)
        labels[index] = label._replace(speaker=speaker)
    return labels


def assign_turns(
    sentences: Sequence[Sentence], labels: Sequence[TurnLabel], cue_times: Sequence[tuple[int, str]]
) -> list[Sentence]:
    """Return `sentences` with the speaker of the preceding label, and the time of that label or cue."""
    label_offsets, cue_offsets = [label.start for label in labels], [offset for offset, _ in cue_times]
    assigned = []
    for sentence in sentences:
        speaker = time = None
        if label_count := bisect_right(label_offsets, sentence.start):
            _, _, speaker, time = labels[label_count - 1]
        if cue_count := bisect_right(cue_offsets, sentence.start):
            _, time = cue_times[cue_count - 1]
        assigned.append(replace(sentence, speaker=speaker, time=time))
    return assigned


def _find_labels(pattern: re.Pattern[str], text: str, line_starts: Sequence[int]) -> list[TurnLabel]:
    return [
        TurnLabel(*match.span(), match["speaker"], match.groupdict().get("time"))
        for match in match_lines(pattern, text, line_starts)
        if not match["speaker"] or _is_speaker(match["speaker"])
    ]


def _is_speaker(label: str) -> bool:
    """Return whether `label` is a name or a role, and not a clause ("The mayor said") or "Photo"."""
    words = label.partition(" (")[0].partition(",")[0].split()
    is_name = not words[-1].islower() or (
        len(words) == 2 and words[0].lower() not in {"he", "she", "it", "they"}
    )
    is_name = is_name and sum(word.islower() for word in words) * 2 <= len(words)
    return is_name and not has_boilerplate_prefix(f"{label}: ")


def _is_transcript(text: str, labels: list[TurnLabel], line_count: int) -> bool:
    if not labels:
        return False
    turn_counts = Counter(label.speaker for label in labels)
    if labels[0].time:
        return len(labels) >= min(_MIN_TURN_COUNT, line_count / 2)
    repeated_counts = [count for count in turn_counts.values() if count > 1]
    if len(labels) > 1 and len(labels) == line_count and all(str(name).isupper() for name in turn_counts):
        return True
    # A list of terms ("Venue: ...") repeats no label, and an article with updates repeats only one.
    is_dialogue = len(turn_counts) > 1 and sum(repeated_counts) * 2 >= len(labels) >= _MIN_TURN_COUNT
    if not is_dialogue or len(labels) >= line_count * _MIN_LABELLED_FRACTION:
        return is_dialogue
    # Among many other lines, a page's menus and forms repeat labels too, but end no sentence.
    terminated_count = sum(
        ends_sentence(text[max(label.start - 80, 0) : label.start].rstrip()) for label in labels
    )
    return terminated_count * 2 > len(labels) and len(repeated_counts) > 1
