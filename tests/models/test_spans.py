import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.architectures.spans.bundle import load_network
from models.architectures.spans.dataset import read_splits
from models.architectures.spans.datatypes import SpanRequest
from models.architectures.spans.labels import (
    FIRST,
    INSIDE,
    LAST,
    ONLY,
    OUTSIDE,
    build_word_mask,
    compute_token_metrics,
    encode_labels,
    extract_spans,
    split_words,
)
from models.architectures.spans.training_task import evaluate_classifier
from models.common.errors import InputError
from models.core.bundle import Runtime, load_bundle
from models.core.catalog import find_config
from models.core.overrides import apply_overrides
from models.training.pipeline import train_model
from tests.support.tiny_encoder import create_tiny_encoder
from tests.support.trec_dataset import write_trec_directory

SENTENCE = "A ferry sank off Port Alder on Monday, killing 12 people."


FAST_TRAINING = [
    f"training.{field}"
    for field in (
        "steps=60",
        "warmup_steps=1",
        "validate_every=20",
        "learning_rate=0.02",
        "precision=float32",
    )
]


def train_tiny_spans(directory, *overrides, kind="bert"):
    data = write_trec_directory(directory / "trec", topics=(1, 2, 3))
    fields = [
        f"encoder={create_tiny_encoder(directory / 'encoder', kind)}",
        f"training.data=['{data}']",
        *FAST_TRAINING,
    ]
    return train_model(apply_overrides(find_config("spans"), [*fields, *overrides]), name="tiny-spans")


def test_gold_spans_are_widened_to_words_and_merged():
    words = split_words(SENTENCE)
    spans = extract_spans(words, build_word_mask(words, [(3, 5), (6, 10), (48, 52), (20, 20)]))
    assert [SENTENCE[start:end] for start, end in spans] == ["ferry sank", "12 people"]


def test_tokenised_text_has_the_same_words():
    untokenised, tokenised = 'It ("the ferry") sank.', "It -LRB- `` the ferry '' -RRB- sank ."
    assert split_words(untokenised).texts == split_words(tokenised).texts


def test_five_way_labels():
    mask = np.array([1, 0, 1, 1, 1, 0, 1, 1], dtype=bool)
    assert encode_labels(mask, "five-way").tolist() == [
        ONLY,
        OUTSIDE,
        FIRST,
        INSIDE,
        LAST,
        OUTSIDE,
        FIRST,
        LAST,
    ]


@given(st.lists(st.booleans(), min_size=1, max_size=12))
def test_mask_round_trips_through_spans(mask):
    words = split_words("žluť " * len(mask))
    assert build_word_mask(words, extract_spans(words, np.array(mask))).tolist() == mask


def test_the_thesis_accuracy_rewards_marking_everything():
    metrics = compute_token_metrics([np.array([0, 0, 0, 1])], [np.ones(4, dtype=int)])
    assert metrics == {"precision": 0.25, "recall": 1, "f1": 0.4, "span_accuracy": 1}


def test_topics_are_split_80_10_10(tmp_path):
    parts = read_splits([str(write_trec_directory(tmp_path, topics=range(1, 21)))])
    topics = [{example.topic for example in part} for part in parts]
    assert list(map(len, topics)) == [16, 2, 2]
    assert len(set.union(*topics)) == 20


def test_too_few_topics(tmp_path):
    with pytest.raises(InputError) as raised:
        read_splits([str(write_trec_directory(tmp_path))])
    assert raised.value.code == "too_few_topics"


@pytest.mark.parametrize(
    ("kind", "overrides"),
    [("bert", []), ("xlm-roberta", ["labels=five-way", "with_query=true", "max_tokens=32"])],
)
def test_training_reduces_loss_and_weights_reload(tmp_path, kind, overrides):
    history = train_tiny_spans(tmp_path, *overrides, kind=kind)
    assert history[-1]["loss"] < history[0]["loss"] / 2
    config = find_config("tiny-spans")
    reloaded = evaluate_classifier(
        load_network(config, Runtime()), read_splits(config.training.data)[1], config.labels
    )
    assert reloaded["f1"] == max(row["f1"] for row in history) == 1

    bundle = load_bundle(config, Runtime())
    marked, empty, long = bundle(
        [SpanRequest(SENTENCE, "port alder ferry"), SpanRequest(" "), SpanRequest(f"{SENTENCE} \u200b " * 40)]
    )
    assert marked.spans == ((0, len("A ferry sank")),)
    assert marked.vector @ marked.vector == pytest.approx(1)
    assert empty.spans == ()
    assert not empty.vector.any()
    assert all(start < end for start, end in long.spans)
