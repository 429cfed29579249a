import json
import lzma
from dataclasses import replace

import numpy as np
import pytest

from app.story.tracking.trec_run import run_relevance_model
from models.architectures.relevance.novelty import UpdateHistory
from models.architectures.relevance.simulation import TopicSimulation
from models.architectures.relevance.stream_features import StreamFeatures
from models.core.catalog import find_config
from models.core.overrides import apply_overrides
from models.datasets.trec.corpus import PoolSentence, Topic, read_topics
from models.nlp.sentence_analysis import analyze_sentence
from models.training.pipeline import train_model
from tests.story.test_tracker import MULTILING
from tests.support.trec_dataset import HOUR, START, get_document_id, write_trec_directory


@pytest.fixture(scope="module")
def pool():
    """A real story as a TREC topic."""
    with lzma.open(MULTILING) as lines:
        [story] = [r for r in map(json.loads, lines) if r["id"] == "multiling-en-M002"]
    sentences = (
        PoolSentence(f"d{number}", index, START + 5 * HOUR * number, text + ".")
        for number, article in enumerate(story["articles"])
        for index, text in enumerate(article["text"].replace("\n", " ").split(". "))
    )
    return Topic("1", "british sailors iran", tuple(sentences))


def list_emitted_sentences(topic, model="relevance"):
    return [sentence for sentence, _ in run_relevance_model(topic, find_config(model), detail=4)]


def test_updates_do_not_depend_on_later_sentences(pool):
    expected = list_emitted_sentences(pool)
    assert len(expected) > 5
    for last in (expected[0], expected[len(expected) // 2], expected[-1]):
        truncated = replace(pool, sentences=pool.sentences[: pool.sentences.index(last) + 1])
        assert list_emitted_sentences(truncated) == expected[: expected.index(last) + 1]


def test_simulation_features_equal_tracker_features(pool):
    rng = np.random.default_rng(0)
    steps = TopicSimulation(pool).run_policies(lambda features: rng.random(3) < 0.3, 3)
    stream, history = StreamFeatures(pool.query), UpdateHistory()
    for sentences in pool.iterate_documents():
        stream.start_article(sentences[0].time, "en")
        for sentence in sentences:
            if candidate := stream.add_sentence(
                analyze_sentence(sentence.text, "en", sentence.time), sentence.number
            ):
                step, novelty = next(steps), history.compute_novelty(candidate)
                np.testing.assert_allclose(step.features[1], novelty.features, atol=1e-6)
                assert step.is_repeat[1] == novelty.is_repeat
                if step.emitted[1]:
                    history.add_update(sentence, candidate.terms, candidate.timestamp)
    assert next(steps, None) is None


def test_trained_model_emits_only_matched_sentences(tmp_path):
    directory = write_trec_directory(tmp_path / "trec", topics=(1, 2, 3))
    data = [f"training.{field}={json.dumps([str(directory)])}" for field in ("data", "validation")]
    overrides = [*data, "training.steps=4", "training.penalty=0.5"]
    history = train_model(apply_overrides(find_config("relevance"), overrides), name="mine")
    assert history[-1]["H"] > 0.5
    emitted = [sentence.document for sentence in list_emitted_sentences(read_topics(directory)[0], "mine")]
    assert get_document_id(0) in emitted
    assert not {get_document_id(1), get_document_id(5)} & set(emitted)
