"""The TREC Temporal Summarization metrics of one topic, by the rules of 2014."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from models.datasets.trec.judgements import JudgedSentence, JudgedTopic, Match

_UNJUDGED = JudgedSentence("", ())


@dataclass(frozen=True, slots=True)
class TopicMetrics:
    updates: float = 0
    expected_gain: float = 0
    normalised_gain: float = 0
    latency_gain: float = 0
    normalised_latency_gain: float = 0
    comprehensiveness: float = 0
    latency_comprehensiveness: float = 0
    h: float = 0
    verbosity: float = 0
    latency: float = 0

    @property
    def combined(self) -> float:
        """Peluso's metric, computed from a run's means. Unlike H, it has no latency discount."""
        return _compute_harmonic_mean(self.normalised_gain, self.comprehensiveness)


class NuggetTracker:
    """Tracks the nuggets that a run has reported, because each is credited once."""

    def __init__(self, topic: JudgedTopic) -> None:
        self._topic = topic
        self._nugget_words = fmean(_count_words(nugget.text) for nugget in topic.nuggets.values())
        self._reported: set[str] = set()

    def evaluate_sentence(self, sentence_id: str) -> tuple[list[str], float]:
        """Return the unreported nuggets of the sentence `sentence_id`, and its verbosity."""
        sentence = self._topic.judged.get(sentence_id, _UNJUDGED)
        new_nuggets: list[str] = []
        matched: set[int] = set()
        for match in sentence.matches:
            if match.nugget not in self._reported and match.nugget not in new_nuggets:
                new_nuggets.append(match.nugget)
                matched.update(_find_matched_words(sentence.text, match))
        return new_nuggets, 1 + (_count_words(sentence.text) - len(matched)) / self._nugget_words

    def mark_reported(self, nuggets: Iterable[str]) -> None:
        self._reported.update(nuggets)


def compute_metrics(topic: JudgedTopic, updates: Iterable[tuple[str, float]]) -> TopicMetrics:
    """Score `updates`, each a sentence id and its emission time. An empty run scores 0."""
    sorted_updates = sorted(updates, key=lambda update: update[1])
    if not sorted_updates or not topic.nuggets:
        return TopicMetrics(updates=len(sorted_updates))
    tracker = NuggetTracker(topic)
    gain = latency_gain = latency = verbosity = 0.0
    for sentence_id, time in sorted_updates:
        new_nuggets, sentence_verbosity = tracker.evaluate_sentence(sentence_id)
        tracker.mark_reported(new_nuggets)
        verbosity += sentence_verbosity
        for nugget in map(topic.nuggets.__getitem__, new_nuggets):
            gain += nugget.weight
            latency += nugget.compute_timeliness(time)
            latency_gain += nugget.weight * nugget.compute_timeliness(time)

    count = len(sorted_updates)
    weights = sorted((nugget.weight for nugget in topic.nuggets.values()), reverse=True)
    best_gain, total_gain = fmean(weights[:count]), sum(weights)
    return TopicMetrics(
        updates=count,
        expected_gain=gain / verbosity,
        normalised_gain=gain / verbosity / best_gain,
        latency_gain=latency_gain / verbosity,
        normalised_latency_gain=latency_gain / verbosity / best_gain,
        comprehensiveness=gain / total_gain,
        latency_comprehensiveness=latency_gain / total_gain,
        h=_compute_harmonic_mean(latency_gain / verbosity / best_gain, latency_gain / total_gain),
        verbosity=verbosity / count,
        latency=latency / count,
    )


def _count_words(text: str) -> int:
    return text.count(" ") + 1


def _find_matched_words(text: str, match: Match) -> range:
    """Return the word indices of `match` in `text`, shifted left by one as in the track's evaluator."""
    encoded = text.encode()
    return range(max(encoded.count(b" ", 0, match.start + 1) - 1, 0), encoded.count(b" ", 0, match.end))


def _compute_harmonic_mean(first: float, second: float) -> float:
    return 2 * first * second / (first + second) if first + second else 0.0
