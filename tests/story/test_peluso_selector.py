import numpy as np
import pytest

from app.analysis import SentenceAnalyzer
from app.engine import start_engine
from app.story.tracking.peluso_selector import THESIS_RULE
from app.story.tracking.tracker import StoryTracker, create_selector
from tests.story.sample_articles import FERRY, FERRY_QUERY, track_articles

FIRST = np.array([1.0, 0.0])


def build_unit_vector(cosine):
    return np.array([cosine, (1 - cosine**2) ** 0.5])


@pytest.mark.parametrize(
    ("cosine", "updates", "emitted"),
    [
        (0, 0, True),
        (0.1, 1, False),
        (0.3, 1, True),
        (0.6, 1, False),
        (0.2001, 183, True),
        (0.2001, 184, False),
    ],
)
def test_emission_rule_bounds(cosine, updates, emitted):
    assert THESIS_RULE.should_emit(build_unit_vector(cosine), [FIRST] * updates) == emitted


def test_the_shipped_pipeline_runs_in_the_runner():
    with start_engine() as engine:
        analyze = SentenceAnalyzer(engine).analyze
        tracker = StoryTracker(create_selector("thesis", FERRY_QUERY, engine, analyze), analyze)
        updates = [update for result in track_articles(FERRY, tracker=tracker) for update in result.updates]
    assert updates[0].sentence.index == 0
    assert len(updates) > 1
    assert any(update.is_rewrite for update in updates)
    for update in updates:
        assert update.is_rewrite == (update.text != update.sentence.analyzed.text)
        assert {word for word in update.text.split() if word.isdigit()} <= set(update.sentence.analyzed.words)
