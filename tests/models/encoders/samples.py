"""Toy data with a rule that a tiny encoder can learn: disasters are news, and gardens are not."""

import random

from models.core.datatypes import Document

NEWS_WORDS = ["fire", "flood", "storm", "killed", "injured", "police", "požár", "povodeň"]
FILLER_WORDS = ["weather", "nice", "today", "tea", "cat", "garden", "počasí", "road"]


def _generate_sentence(rng, words):
    return " ".join(rng.choices(words, k=rng.randint(3, 7))) + "."


def generate_labelled_records(count=24, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        label = [rng.sample([1, 0, 0, 0], 4) for _ in range(2)]
        text = [
            [_generate_sentence(rng, NEWS_WORDS if is_selected else FILLER_WORDS) for is_selected in row]
            for row in label
        ]
        perm = [[is_selected * (index + 1) for is_selected in row] for index, row in enumerate(label)]
        yield {"text": text, "label": label, "perm": perm}


def generate_pair_records(count=64):
    rng = random.Random(0)
    for _ in range(count):
        first, second = rng.choices([NEWS_WORDS, FILLER_WORDS], k=2)
        yield {
            "a": _generate_sentence(rng, first),
            "b": _generate_sentence(rng, second),
            "score": 6 * (first is second),
        }


def build_incident(*articles):
    return tuple(Document(tuple(sentences), "en") for sentences in articles)


UNSEEN = build_incident(
    ["nice tea today.", "cat garden weather nice.", "storm flood killed injured.", "garden road tea."],
    ["weather today nice cat.", "police fire požár killed."],
)
UNSEEN_NEWS = {2, 5}
