"""Every architecture, trained for a few steps on a tiny encoder."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from models.common.errors import InputError, ModelError
from models.core.bundle import Runtime, load_bundle
from models.core.catalog import SHIPPED_DIRECTORY, get_user_models_directory, read_config
from models.core.overrides import apply_overrides
from models.core.weights import read_weights
from models.datasets.labelled import read_labelled_incidents
from models.encoder.backend import ReferenceRuntime
from models.training.pipeline import train_model
from tests.models.encoders.samples import UNSEEN, UNSEEN_NEWS, build_incident
from tests.support.tiny_encoder import create_tiny_encoder

CLASSIFIERS = ["ssc", "ssc-ctx", "msc", "rnn"]
TRAINED = [*CLASSIFIERS, "sts-cluster"]
GPU = "cuda:0" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
LONG = build_incident(
    ["nice tea today."] * 70 + ["cat garden " * 200], ["garden road."] * 9 + ["fire flood killed."]
)


def score_incident(config, runtime=None, text=UNSEEN):
    return load_bundle(config, runtime or Runtime())([text])[0]


def get_top_two(scores):
    return set(np.argsort(-scores.probabilities)[:2].tolist())


@pytest.mark.parametrize("name", TRAINED)
def test_the_loss_falls(train_tiny_model, name):
    _, history = train_tiny_model(name)
    assert history[-1]["loss"] < 0.7 * history[0]["loss"]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_reloaded_weights_find_the_news_in_unseen_text(train_tiny_model, name):
    scores = score_incident(train_tiny_model(name)[0])
    assert get_top_two(scores) == UNSEEN_NEWS
    assert np.allclose(np.linalg.norm(scores.vectors, axis=1), 1, atol=1e-4)


def test_reloaded_similarity_separates_topics(train_tiny_model):
    scores = score_incident(train_tiny_model("sts-cluster")[0])
    cosines = abs(scores.vectors @ scores.vectors.T)
    assert cosines[2, 5] > 0.7 > cosines[2, 0]
    assert scores.clustering.method == "agglomerative"


def test_kmeans_needs_no_training(get_encoder):
    config = apply_overrides(
        read_config(SHIPPED_DIRECTORY / "kmeans"), [f"encoder={get_encoder()}", "pooling=mean"]
    )
    scores = score_incident(
        config, text=build_incident(["tea cat.", "cat tea.", "tea tea cat.", "flood storm."])
    )
    assert scores.clustering.method == "kmeans"
    assert scores.probabilities.argmin() == 3
    with pytest.raises(InputError, check=lambda error: error.code == "model_not_trainable"):
        train_model(config)


@pytest.mark.parametrize("name", TRAINED)
def test_onnx_agrees_with_torch_at_every_length(train_tiny_model, name, caplog):
    config, _ = train_tiny_model(name)
    optimized, reference = load_bundle(config, Runtime()), load_bundle(config, ReferenceRuntime())
    texts = [UNSEEN, LONG, build_incident(["fire."]), build_incident([""])]
    for text, actual, expected in zip(texts, optimized(texts), reference(texts), strict=True):
        assert len(actual.probabilities) == sum(len(document.sentences) for document in text)
        assert (actual.vectors * expected.vectors).sum(1).min() > 0.95
        if name in CLASSIFIERS:
            assert np.allclose(actual.probabilities, expected.probabilities, atol=0.06)
    assert not caplog.records


@pytest.mark.parametrize("name", TRAINED)
def test_scores_depend_neither_on_other_requests_nor_on_threads(train_tiny_model, name):
    config, _ = train_tiny_model(name)
    single_scores = score_incident(config, Runtime(threads=1))
    batched_scores = load_bundle(config, Runtime(threads=3))([LONG, UNSEEN, LONG])[1]
    assert np.array_equal(single_scores.probabilities, batched_scores.probabilities)
    assert np.array_equal(single_scores.vectors, batched_scores.vectors)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_last_sentence_of_a_long_text_can_win(train_tiny_model, name):
    probabilities = score_incident(train_tiny_model(name)[0], text=LONG).probabilities
    assert probabilities.argmax() == len(probabilities) - 1


def test_the_end_of_a_long_sentence_is_read(train_tiny_model):
    endings = build_incident(["cat garden " * 300 + "tea " * 100, "cat garden " * 300 + "fire " * 100])
    neutral_probability, news_probability = score_incident(
        train_tiny_model("ssc")[0], text=endings
    ).probabilities
    assert news_probability > neutral_probability


def test_probabilities_are_calibrated_despite_thinning(train_tiny_model, data_files):
    config, _ = train_tiny_model("ssc-ctx")
    records = list(read_labelled_incidents(data_files["labelled"]))
    scores = load_bundle(config, Runtime())([record.incident for record in records])
    probabilities = np.concatenate([incident_scores.probabilities for incident_scores in scores])
    assert config.training.balancing == "thin"
    assert probabilities.mean() == pytest.approx(0.25, abs=0.04)
    assert (probabilities >= scores[0].threshold).mean() == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [
        (
            "msc",
            "modernbert",
            ("pooling=max", "metadata=true", "lexical_features=true", "training.balancing=weight"),
        ),
        ("msc", "longformer", ("training.loss=focal", "training.schedule=cosine")),
        ("ssc", "xlm-roberta", ("pooling=pooler", "adapter_rank=0", "training.data_provider=articles")),
        ("msc", "bert", ("training.freeze_encoder=true", "training.learning_rate=0.1")),
        ("rnn", "bert", ("lexical_features=true",)),
        ("rnn", "bert", ("tensor_provider=context", "metadata=true", "training.schedule=constant")),
    ],
)
def test_other_encoders_and_options(train_tiny_model, name, kind, options, caplog):
    config, _ = train_tiny_model(name, *options, kind=kind)
    optimized, reference = load_bundle(config, Runtime()), load_bundle(config, ReferenceRuntime())
    assert get_top_two(optimized([UNSEEN])[0]) == UNSEEN_NEWS
    assert np.allclose(optimized([LONG])[0].probabilities, reference([LONG])[0].probabilities, atol=0.06)
    assert ("will run in torch" in caplog.text) == (kind == "longformer")


def test_rnn_fntn_keeps_the_encoder_that_it_started_from(train_tiny_model, build_tiny_config):
    source, _ = train_tiny_model("ssc-ctx")
    copy = shutil.copytree(source.directory, get_user_models_directory() / "ssc-ctx")
    train_model(build_tiny_config("rnn-fntn", "training.start_from=ssc-ctx"))
    shutil.rmtree(copy)
    config = read_config(get_user_models_directory() / "rnn-fntn")
    derived_weights, source_weights = read_weights(config), read_weights(source)
    adapters = [name for name in source_weights if name.endswith(".up")]
    assert adapters and all(
        source_weights[name].any() and np.array_equal(derived_weights[name], source_weights[name])
        for name in adapters
    )
    assert get_top_two(score_incident(config, ReferenceRuntime())) == UNSEEN_NEWS


def test_a_converted_model_needs_neither_torch_nor_the_hub_nor_a_socket(train_tiny_model):
    config, _ = train_tiny_model("rnn")
    expected = score_incident(config).probabilities
    program = f"""
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
from pathlib import Path
from models.core.bundle import Runtime, load_bundle
from models.core.catalog import read_config
from models.core.datatypes import Document
bundle = load_bundle(read_config(Path({str(config.directory)!r})), Runtime())
print(bundle([{UNSEEN!r}])[0].probabilities.tolist())
assert not {{"torch", "transformers", "huggingface_hub", "sklearn"}} & sys.modules.keys()
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert output.returncode == 0, output.stderr
    assert json.loads(output.stdout) == expected.tolist()


@pytest.mark.parametrize("override", ["adapter_rank=4", "metadata=true", "trained_layers=1"])
def test_weights_of_another_config_are_refused(train_tiny_model, override):
    with pytest.raises(ModelError, match="another config"):
        score_incident(apply_overrides(train_tiny_model("ssc")[0], [override]))


def test_damaged_weights_raise_model_error(train_tiny_model, tmp_path):
    config = read_config(shutil.copytree(train_tiny_model("ssc")[0].directory, tmp_path / "ssc"))
    config.weights_path.write_bytes(config.weights_path.read_bytes()[:-100])
    with pytest.raises(ModelError, match=r"weights\.safetensors can't be used.*perex train ssc"):
        score_incident(config)


def test_a_model_of_format_1_still_opens(tmp_path):
    directory = shutil.copytree(Path(__file__).parent / "format1", tmp_path / "old")
    create_tiny_encoder(directory / "encoder")
    expected = json.loads((directory / "expected.json").read_text())
    assert score_incident(read_config(directory), ReferenceRuntime()).probabilities == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize("name", TRAINED)
def test_half_precision_batches_agree_with_the_reference(train_tiny_model, name, emulate_gpu_backend):
    config, _ = train_tiny_model(name)
    expected = score_incident(config, ReferenceRuntime())
    with emulate_gpu_backend():
        actual = score_incident(config, ReferenceRuntime())
    assert (actual.vectors * expected.vectors).sum(1).min() > 0.99
    assert not np.array_equal(actual.vectors, expected.vectors)
    assert name not in CLASSIFIERS or np.allclose(actual.probabilities, expected.probabilities, atol=0.02)


@pytest.mark.skipif(GPU is None, reason="needs a GPU")
@pytest.mark.parametrize("name", TRAINED)
def test_a_gpu_agrees_with_the_cpu(train_tiny_model, name):
    config, _ = train_tiny_model(name)
    bundle = load_bundle(config, Runtime(GPU))
    for actual, text in zip(bundle([UNSEEN, LONG]), [UNSEEN, LONG], strict=True):
        expected = score_incident(config, ReferenceRuntime(), text)
        assert (actual.vectors * expected.vectors).sum(1).min() > 0.99
        assert name not in CLASSIFIERS or np.allclose(actual.probabilities, expected.probabilities, atol=0.02)
        assert np.array_equal(actual.probabilities, bundle([text])[0].probabilities)


@pytest.mark.skipif(GPU is None, reason="needs a GPU")
@pytest.mark.parametrize("name", TRAINED)
def test_a_gpu_trains(build_tiny_config, name):
    history = train_model(build_tiny_config(name, "training.precision=auto"), device=GPU)
    assert history[-1]["loss"] < history[0]["loss"]
