import json

import numpy as np
import pytest
import torch

from models.architectures.coverage.dataset import build_example, concatenate_examples
from models.architectures.coverage.loss import compute_logits
from models.architectures.coverage.network import forward
from models.architectures.coverage.numpy_ops import NumpyOperations
from models.architectures.coverage.torch_network import Network
from models.common.errors import InputError
from models.core.bundle import Runtime, load_bundle
from models.core.catalog import find_config, read_config
from models.core.datatypes import Document
from models.core.overrides import apply_overrides
from models.core.weights import read_weights
from models.datasets.labelled import LabelledIncident
from models.training.pipeline import train_model
from tests.support.tiny_encoder import create_tiny_encoder


def build_record(number):
    """The news is the sentence on the flood, wherever it stands."""
    text = [f"The cat c{number} had tea.", "The weather is nice today.", f"A garden g{number} was nice."]
    news, position = f"The flood killed {number} people in the city.", number % 4
    text.insert(position, news)
    label = [[int(row == position) for row in range(4)]]
    return {"text": [text], "label": label, "perm": label, "lang": "en", "summaries": [news]}


def build_flood_config(tmp_path, **changes):
    data = tmp_path / "data.jsonl"
    data.write_text("\n".join(json.dumps(build_record(number)) for number in range(120)))
    training = {"data": [str(data)], "validation": [str(data)], "shares": [], "warmup_steps": 5} | changes
    fields = {f"training.{key}": new for key, new in training.items()}
    fields["encoder"] = str(create_tiny_encoder(tmp_path / "encoder"))
    return apply_overrides(find_config("fast"), [f"{key}={json.dumps(new)}" for key, new in fields.items()])


def test_training_lowers_the_loss_and_the_weights_reload(tmp_path):
    config = build_flood_config(tmp_path, steps=60, validate_every=20, start_from="")
    history = train_model(config, name="mine", output_url=str(tmp_path / "mine"))
    assert history[-1]["loss"] < history[0]["loss"] / 2

    bundle = load_bundle(read_config(tmp_path / "mine"), Runtime())
    [scores] = bundle([LabelledIncident(**build_record(502)).incident])
    assert scores.probabilities.argmax() == 2


def test_training_resumes_from_a_shipped_model(tmp_path):
    config = build_flood_config(tmp_path, steps=1, learning_rate=1e-3, start_from="fast")
    train_model(config, name="mine", output_url=str(tmp_path / "mine"))
    shipped, trained = read_weights(config), read_weights(read_config(tmp_path / "mine"))
    assert np.array_equal(trained["vocabulary"], shipped["vocabulary"])
    assert 0 < np.abs(trained["layers.word_weight"] - shipped["layers.word_weight"]).max() < 0.01


def test_start_from_rejects_a_model_of_another_shape(tmp_path):
    config = apply_overrides(build_flood_config(tmp_path, start_from="perex", steps=1), ["width=16"])
    with pytest.raises(InputError) as raised:
        train_model(config, name="mine", output_url=str(tmp_path / "mine"))
    assert raised.value.code == "incompatible_start_model"


def test_numpy_forward_matches_torch():
    torch.manual_seed(0)
    network = Network(torch.randn(1, 4), width=8, rounds=2, dropout=0).eval()
    batch = concatenate_examples(
        [build_example(LabelledIncident(**build_record(number))) for number in range(3)]
    )
    batch.features.keys[:] = 0
    with torch.no_grad():
        expected = compute_logits(network, batch.features)
    layers = {name: weights.detach().numpy() for name, weights in network.layers.items()}
    actual = forward(NumpyOperations(), layers, batch.features, network.meanings.detach().numpy())
    for actual_logits, expected_logits in zip(actual, expected, strict=True):
        np.testing.assert_allclose(actual_logits, expected_logits, atol=1e-4)


@pytest.mark.parametrize("sentences", [("🏆",), ("—", "A word."), ("Ένα.", "一。", "x" * 5000)], ids=len)
def test_every_sentence_gets_a_score(sentences):
    [scores] = load_bundle(find_config("fast"), Runtime())([(Document(sentences, "xx"),)])
    assert len(scores.probabilities) == len(sentences)
    assert np.isfinite(scores.coverage.odds).all()


def test_a_long_text_is_scored_in_chunks_with_nearly_the_same_result(monkeypatch):
    sentences = tuple(sentence for number in range(100) for sentence in build_record(number)["text"][0])
    incident = (Document(sentences[:300], "en"), Document(sentences[300:], "en"))
    bundle = load_bundle(find_config("fast"), Runtime())
    [expected] = bundle([incident])
    chunk_sizes = []

    def record_forward(operations, weights, features, embeddings):
        chunk_sizes.append(len(features.words))
        return forward(operations, weights, features, embeddings)

    monkeypatch.setattr("models.architectures.coverage.chunking.CHUNK_WORDS", 700)
    monkeypatch.setattr("models.architectures.coverage.scorer.forward", record_forward)
    [actual] = bundle([incident])
    assert len(chunk_sizes) == 4 and max(chunk_sizes) < 740
    assert np.abs(actual.probabilities - expected.probabilities).mean() < 0.01
    assert np.abs(np.log(actual.coverage.odds / expected.coverage.odds)).mean() < 0.15
