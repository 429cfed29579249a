"""Windows, pooling, batches and the cache of converted models."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

from models.common.errors import ModelError
from models.core.bundle import Runtime
from models.encoder.backend import ReferenceRuntime
from models.encoder.conversion_cache import get_cached_directory
from models.encoder.frozen import FrozenEncoder, build_frozen_spec
from models.encoder.tokenizer import EncoderTokenizer
from models.encoder.torch_backend import TorchBackend
from models.encoder.windows import (
    build_context_windows,
    build_sentence_windows,
    build_sliding_windows,
    tokenize_articles,
)
from tests.support.tiny_encoder import VOCABULARY

SENTENCES = ["fire.", "The river rose and closed a road.", "Požár " * 200, "", "tea [SEP] cat"]
lengths = st.lists(st.integers(0, 70), min_size=1, max_size=25)


@pytest.fixture(scope="module")
def tokenizer(get_encoder):
    return EncoderTokenizer(get_encoder())


@given(lengths, st.integers(8, 64), st.integers(0, 80))
def test_every_token_has_exactly_one_output(tokenizer, counts, max_tokens, overlap):
    text = tokenize_articles(tokenizer, [["fire " * count for count in counts]], max_tokens)
    for windows in map(
        list,
        (build_sentence_windows(text), build_context_windows(text), build_sliding_windows(text, overlap)),
    ):
        token_counts = np.zeros(len(counts), int)
        for window in windows:
            assert len(window.ids) <= max_tokens
            for sentence_index, (start, end) in zip(window.sentence_indices, window.spans, strict=True):
                assert (
                    start >= 0
                    and [window.ids[start], window.ids[end - 1]] == tokenizer.bos_ids + tokenizer.eos_ids
                )
                token_counts[sentence_index] += end - start - 2
        assert token_counts.tolist() == counts


def test_a_context_is_centred_and_shifted_at_the_ends(tokenizer):
    windows = list(
        build_context_windows(tokenize_articles(tokenizer, [["tea cat"] * 6, ["tea cat"] * 3], 12))
    )
    assert {len(window.ids) for window in windows} == {12}
    assert [windows[index].spans.tolist() for index in (0, 4, 8)] == [[[0, 4]], [[4, 8]], [[8, 12]]]
    assert windows[7].positions.tolist() == [[1, 1]]


def test_overlapping_windows_have_context_on_both_sides(tokenizer):
    windows = list(build_sliding_windows(tokenize_articles(tokenizer, [["tea cat"] * 30], 40), 16))
    assert all(window.spans[0, 0] == 8 for window in windows[1:])
    assert all(len(window.ids) - window.spans[-1, 1] == 8 for window in windows[:-1])


def test_a_special_token_in_an_article_is_text(tokenizer):
    assert tokenizer.eos_ids[0] not in tokenizer.encode(["tea [SEP] cat"])[0]


@pytest.mark.parametrize("pooling", ["cls", "pooler", "mean", "max"])
def test_pooling_covers_only_the_span(get_encoder, tokenizer, pooling):
    network = build_frozen_spec(get_encoder(), pooling, int8=False).build()
    (window,) = build_sliding_windows(
        tokenize_articles(tokenizer, [["fire flood.", "tea", "cat garden road"]], 64), 0
    )
    (output,) = TorchBackend(network, Runtime())([window], ["vectors"])
    for vector, (start, end) in zip(output["vectors"], window.spans, strict=True):
        span_tokens = network.transformer(torch.tensor(window.ids)[None]).last_hidden_state[0, start:end]
        pooled = {
            "cls": span_tokens[0],
            "pooler": network.transformer.pooler(span_tokens[None])[0],
            "mean": span_tokens.mean(0),
        }
        assert np.allclose(vector, pooled.get(pooling, span_tokens.amax(0)), atol=1e-5)


def test_batches_shrink_when_memory_runs_out(get_encoder, tokenizer):
    network, capacity = build_frozen_spec(get_encoder(), "mean", int8=False).build(), 130
    windows = list(build_sentence_windows(tokenize_articles(tokenizer, [SENTENCES * 3], 128)))
    expected = TorchBackend(network, Runtime(), reference=True)(windows, ["vectors"])

    def raise_if_too_large(module, arguments):
        if arguments[0].embeddings.shape[:2].numel() > capacity:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    network.register_forward_pre_hook(raise_if_too_large)
    backend = TorchBackend(network, Runtime())
    backend.batch_tokens = 4096
    for actual, expected_output in zip(backend(windows, ["vectors"]), expected, strict=True):
        assert np.allclose(actual["vectors"], expected_output["vectors"], atol=1e-5)
    capacity = 0
    with pytest.raises(ModelError) as failure:
        backend(windows, ["vectors"])
    assert failure.value.code == "device_out_of_memory"


def test_token_vectors_cover_the_whole_sentence(get_encoder, tokenizer):
    frozen = FrozenEncoder(Runtime(), get_encoder(), pooling="mean")
    counts = [len(ids) for ids in tokenizer.encode(SENTENCES)]
    assert [len(rows) for rows in frozen.embed_tokens(SENTENCES)] == counts
    assert frozen.embed_sentences([]).shape == (0, 32)


@pytest.mark.parametrize("form", ["bfloat16", "pickle and vocabulary"])
def test_encoders_load_as_they_are_published(get_encoder, tmp_path, form):
    directory = Path(shutil.copytree(get_encoder(), tmp_path / "encoder"))
    weights = load_file(Path(get_encoder(), "model.safetensors"))
    if form == "bfloat16":
        save_file(
            {name: tensor.bfloat16() for name, tensor in weights.items()}, directory / "model.safetensors"
        )
    else:
        torch.save(weights, directory / "pytorch_model.bin")
        (directory / "vocab.txt").write_text("\n".join(VOCABULARY), encoding="utf-8")
        (directory / "model.safetensors").unlink()
        (directory / "tokenizer.json").unlink()
    expected = FrozenEncoder(ReferenceRuntime(), get_encoder()).embed_sentences(SENTENCES)
    actual = FrozenEncoder(Runtime(), str(directory), int8=False).embed_sentences(SENTENCES)
    assert np.allclose(actual, expected, atol=0.005)


def test_a_damaged_conversion_is_regenerated(get_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("PEREX_CACHE", str(tmp_path))
    expected = FrozenEncoder(Runtime(), get_encoder()).embed_sentences(SENTENCES)
    (graph,) = tmp_path.rglob("*.onnx")
    graph.write_bytes(graph.read_bytes()[:999])
    with pytest.raises(ModelError) as failure:
        FrozenEncoder(Runtime(), get_encoder())
    assert failure.value.code == "conversion_damaged"
    assert np.array_equal(FrozenEncoder(Runtime(), get_encoder()).embed_sentences(SENTENCES), expected)


def test_the_cache_is_populated_once_atomically_and_stays_bounded(tmp_path, monkeypatch):
    monkeypatch.setenv("PEREX_CACHE", str(tmp_path))
    calls = []

    def populate(output_directory):
        (output_directory / "first").touch()
        calls.append(output_directory)
        time.sleep(0.05)
        if len(calls) == 1:
            raise OSError(28, "No space left on device")
        (output_directory / "second").touch()

    with pytest.raises(ModelError) as failure:
        get_cached_directory("model", populate)
    assert failure.value.code == "cache_unwritable"
    with ThreadPoolExecutor(4) as pool:
        counts = set(
            pool.map(lambda _: len(list(get_cached_directory("model", populate).iterdir())), range(4))
        )
    assert counts == {2} and len(calls) == 2
    for number in range(50):
        get_cached_directory(f"model{number}", lambda output_directory: None)
    assert sum(path.is_dir() for path in (tmp_path / "converted").iterdir()) == 32
