import json
import lzma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.architectures.analysis.dataset import read_examples
from models.architectures.analysis.decoding import find_token_offsets
from models.architectures.analysis.metrics import evaluate_heads
from models.common.errors import InputError
from models.core.bundle import Runtime, load_bundle
from models.core.catalog import SHIPPED_DIRECTORY, find_config, read_config
from models.core.overrides import apply_overrides
from models.encoder.backend import ReferenceRuntime
from models.training.pipeline import train_model

RECORDS = [
    {"text": "storm killed people.", "labels": ["standalone"], "counts": [[13, 19, "dead", "total"]]},
    {"text": "nice tea today.", "labels": ["small_talk"], "counts": [], "deletions": [[8, 14]]},
    {"a": "storm killed people.", "b": "flood killed people.", "score": 6},
    {"a": "storm killed people.", "b": "nice tea today.", "score": 0},
]


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


@pytest.mark.parametrize("name", ["analysis", "analysis-static"])
def test_every_head_learns_and_the_stored_model_reloads(
    name, tmp_path, get_encoder, data_files, emulate_gpu_backend
):
    labels = write_records(tmp_path / "labels.jsonl", RECORDS)
    training = {
        "data": [labels],
        "validation": [labels],
        "corpus": [data_files["labelled"]],
        "head_steps": 30,
    }
    training |= {"steps": 50, "batch_size": 6, "warmup_steps": 1, "learning_rate": 0.02, "teacher": ""}
    overrides = [f"training.{field}={json.dumps(value)}" for field, value in training.items()]
    overrides += [f"encoder={get_encoder()}", "adapter_rank=4", "hash_buckets=512", "int8=false"]
    train_model(apply_overrides(read_config(SHIPPED_DIRECTORY / name), overrides), name="tiny")

    bundle = load_bundle(find_config("tiny"), Runtime())
    results = evaluate_heads(bundle, read_examples([labels], "."))
    assert {head: confusion.f1 for head, confusion in results.items()} == dict.fromkeys(
        ["standalone", "small_talk", "count_subject", "count_role", "deletion", "same_fact"], 1
    )
    texts = ["storm killed people.", "nice tea today. " * 200, ""]
    reference = load_bundle(find_config("tiny"), ReferenceRuntime())
    for actual, expected in zip(bundle(texts), reference(texts), strict=True):
        assert actual.labels == pytest.approx(expected.labels, abs=1e-3)
    with emulate_gpu_backend():
        half_precision = load_bundle(find_config("tiny"), ReferenceRuntime())
    for actual, expected in zip(half_precision(texts), reference(texts), strict=True):
        assert actual.labels == pytest.approx(expected.labels, abs=0.05)


def test_references_resolve_to_articles_and_summaries(tmp_path):
    record = {"id": "r1", "articles": [{"text": "First. Second."}], "summaries": ["A standfirst."]}
    (tmp_path / "news.jsonl.xz").write_bytes(lzma.compress(json.dumps(record).encode()))
    reference = {"source": "news", "id": "r1", "labels": []}
    rows = [reference | {"start": 7, "end": 14}, reference | {"summary": 0, "start": 2, "end": 12}]
    examples = read_examples([write_records(tmp_path / "labels.jsonl", rows)], str(tmp_path))
    assert examples.tagged_texts == ["Second.", "standfirst"]

    with pytest.raises(InputError) as raised:
        read_examples([write_records(tmp_path / "other.jsonl", [reference | {"id": "r2"}])], str(tmp_path))
    assert raised.value.code == "label_source_missing"


@pytest.fixture(scope="module")
def static_bundle():
    return load_bundle(read_config(SHIPPED_DIRECTORY / "analysis-static"), Runtime())


@given(st.lists(st.text(max_size=60), min_size=1, max_size=4))
def test_a_static_analysis_is_independent_of_its_batch(static_bundle, texts):
    for text, batched in zip(texts, static_bundle(texts), strict=True):
        [single] = static_bundle([text])
        assert batched.labels == pytest.approx(single.labels, abs=1e-4)
        assert np.linalg.norm(batched.fact_vector) == pytest.approx(1, abs=1e-4)
        assert np.array_equal(batched.token_offsets, find_token_offsets(text))
        assert len(batched.token_offsets) == len(batched.deletion_probabilities)
        assert all(0 <= count.start < count.end <= len(text) for count in batched.counts)
