"""The TREC assessors' judgements. They are used for training and scoring, never by a run."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from models.datasets.trec.corpus import Topic, find_year_directories, read_table, read_topics

_HALF_VALUE_SECONDS = 6 * 60 * 60


@dataclass(frozen=True, slots=True)
class Nugget:
    """A fact that a run should report."""

    time: int
    importance: int
    text: str

    @property
    def weight(self) -> float:
        return math.exp(self.importance - 3)

    def compute_timeliness(self, emission_time: float) -> float:
        """Return the latency discount at `emission_time`: 1 on time, 0.5 six hours late, up to 2 if early."""
        return 1 - 2 / math.pi * math.atan((emission_time - self.time) / _HALF_VALUE_SECONDS)


@dataclass(frozen=True, slots=True)
class Match:
    """The span of a sentence that states a nugget. Offsets count UTF-8 bytes."""

    nugget: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class JudgedSentence:
    text: str
    matches: tuple[Match, ...]
    duplicate: bool = False
    """The text and matches are those of the sentence that this one duplicates."""


@dataclass(frozen=True, slots=True)
class JudgedTopic:
    topic: Topic
    nuggets: dict[str, Nugget]
    judged: dict[str, JudgedSentence]
    """By `PoolSentence.id`."""


def read_judged_topics(directory: Path) -> list[JudgedTopic]:
    """Return the topics of one year's `directory`, or of all years below it."""
    return [topic for year in find_year_directories(directory) for topic in _read_year(year)]


def _read_year(directory: Path) -> list[JudgedTopic]:
    nuggets = read_table(directory, "nuggets", 6, lambda f: (f[1], Nugget(int(f[2]), int(f[3]), f[5])))
    matches = read_table(directory, "matches", 6, lambda f: (f[1], Match(f[2], int(f[3]), int(f[4]))))
    originals = read_table(directory, "updates_sampled", 7, lambda f: (f[1], f[5]))
    return [
        _build_judged_topic(
            topic,
            {nugget_id: nugget for nugget_id, nugget in nuggets.get(topic.id, ()) if nugget.importance > 0},
            matches.get(topic.id, []),
            dict(originals[topic.id]),
        )
        for topic in read_topics(directory)
    ]


def _build_judged_topic(
    topic: Topic, nuggets: dict[str, Nugget], matches: list[tuple[str, Match]], originals: dict[str, str]
) -> JudgedTopic:
    texts = {sentence.id: sentence.text for sentence in topic.sentences}
    matches_by_sentence = defaultdict(list)
    for sentence, match in matches:
        if match.nugget in nuggets:
            matches_by_sentence[sentence].append(match)
    judged = {}
    for sentence in texts:
        original = originals[sentence] if originals.get(sentence) in texts else sentence
        judged[sentence] = JudgedSentence(
            texts[original], tuple(matches_by_sentence[original]), original != sentence
        )
    return JudgedTopic(topic, nuggets, judged)
