"""SubRip and WebVTT subtitles, as a transcript with one `[time] Speaker: sentence` a line."""

import html
import io
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from app.ingest.parsers.document import Document, build_damaged_error, check_character_count
from app.text.segmentation.rule_splitter import RuleSplitter
from models.nlp.language_detection import detect_language

_VOICE_TAG = re.compile(r"<v(?:\.[\w.-]+)?\s+([^>]{1,100})>")
_LINE_OR_VOICE_BREAK = re.compile(r"\n|(?<=.)(?=<v[ .])")
_FORMATTING = re.compile(r"<rt>[^<]*</rt>|</?[a-zA-Z\d][^<>]{0,200}>|\{\\[^{}]{0,100}\}")
_SOUND = re.compile(r"\[[^\[\]\d]{1,40}\]|\([^()a-z\d]{5,40}\)|^\([^()\d]{1,40}\)$|[♪♫]")
_SPEAKER_CHANGE = re.compile(
    r"(?P<dash>>>+ ?|[-–] ?(?=[^\W\da-z]))?"
    r"(?:(?P<name>(?:[^\W\da-zà-ÿčďěňřšťůž][\w.'’-]*+ ?){1,4}\d{0,2}):(?:\s+|$))?"
)
# Automatic captions have no punctuation, so a longer run of text is divided at a cue.
_MAX_SENTENCE_CHARACTERS = 500
_UNPUNCTUATED_CHARACTERS = 150


class _CueLine(NamedTuple):
    turn_number: int
    speaker: str | None
    time: str
    text: str


def parse_documents(content: bytes) -> list[Document]:
    text = content.decode().lstrip()
    try:
        captions = webvtt.from_buffer(io.StringIO(text), format="vtt" if text.startswith("WEBVTT") else "srt")
    except MalformedFileError, MalformedCaptionError, ValueError:
        raise build_damaged_error("subtitle") from None
    lines = list(_read_lines(captions))
    check_character_count(sum(len(line.text) for line in lines))
    lang = detect_language(" ".join(line.text for line in lines))
    turns = (list(turn) for _, turn in groupby(lines, key=lambda line: line.turn_number))
    return [Document("\n".join(line for turn in turns for line in _format_turn(turn, lang)))]


def _read_lines(captions: webvtt.WebVTT) -> Iterator[_CueLine]:
    turn_number, speaker, previous_text = 0, None, ""
    for caption in captions.captions:
        for index, raw_line in enumerate(_LINE_OR_VOICE_BREAK.split(caption.raw_text.strip())):
            voice = _VOICE_TAG.search(raw_line)
            text = " ".join(_SOUND.sub("", html.unescape(_FORMATTING.sub("", raw_line)).strip()).split())
            change = _SPEAKER_CHANGE.match(text)
            assert change
            name = html.unescape(voice[1]).strip() if voice else change["name"]
            if name != speaker if name else change["dash"]:
                turn_number, speaker = turn_number + 1, name
            text = text if voice else text[change.end() :]
            # Roll-up captions start each cue with the last line of the one before.
            if text and (index or text != previous_text):
                yield _CueLine(turn_number, speaker, caption.start.partition(".")[0], text)
            previous_text = text or previous_text


def _format_turn(lines: list[_CueLine], lang: str) -> Iterator[str]:
    text = " ".join(line.text for line in lines)
    offsets = [0, *accumulate(len(line.text) + 1 for line in lines)]
    speaker = lines[0].speaker
    prefix = f"{speaker[0].upper()}{speaker[1:]}: " if speaker else "– " if lines[0].turn_number else ""
    start = 0
    for boundary in (*RuleSplitter(text, lang).find_boundaries(0, len(text)), len(text)):
        is_unpunctuated = boundary - start > _MAX_SENTENCE_CHARACTERS
        while start < boundary:
            end = boundary
            if is_unpunctuated:
                next_index = min(bisect_right(offsets, start + _UNPUNCTUATED_CHARACTERS), len(lines))
                end = min(offsets[next_index], boundary)
            yield f"[{lines[bisect_right(offsets, start) - 1].time}] {prefix}{text[start:end].strip()}"
            start = end + text.startswith(" ", end)
            prefix = prefix if speaker else ""
