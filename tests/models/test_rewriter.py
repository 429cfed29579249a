import json
import shutil

import pytest

from models.architectures.rewriter.bundle import validate_rewrite
from models.architectures.rewriter.dataset import read_examples
from models.architectures.rewriter.datatypes import RewriteRequest, RewriteResult, SpanRequest
from models.core.bundle import Runtime, load_bundle
from models.core.catalog import SHIPPED_DIRECTORY, find_config, get_user_models_directory
from models.core.overrides import apply_overrides
from models.training.pipeline import train_model
from tests.models.test_spans import FAST_TRAINING, SENTENCE, train_tiny_spans
from tests.support.tiny_encoder import VOCABULARY, create_tiny_encoder

FLOOD = "the flood injured people in the city today."
SIZES = {
    "t5": {"d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2},
    "pegasus": {
        **{f"{half}_{size}": 2 for half in ("encoder", "decoder") for size in ("layers", "attention_heads")},
        "encoder_ffn_dim": 64,
        "decoder_ffn_dim": 64,
        "max_position_embeddings": 60,
    },
}


def create_tiny_generator(directory, kind):
    import torch
    import transformers

    create_tiny_encoder(directory)  # For its tokenizer.
    special = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 1}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(VOCABULARY), d_model=32, **special, **SIZES[kind]
    )
    torch.manual_seed(0)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(directory)
    return directory


def write_compressions(path, *pairs):
    path.write_text("".join(json.dumps({"text": text, "kept": kept}) + "\n" for text, kept in pairs))
    return str(path)


@pytest.fixture(scope="module")
def trained_spans(tmp_path_factory):
    directory = tmp_path_factory.mktemp("spans")
    train_tiny_spans(directory)
    return get_user_models_directory() / "tiny-spans"


@pytest.fixture
def with_spans(trained_spans):
    shutil.copytree(trained_spans, get_user_models_directory() / "spans")


def test_training_reduces_loss_and_one_bundle_serves_both_requests(tmp_path, with_spans):
    data = write_compressions(tmp_path / "pairs.jsonl", *[(FLOOD, [[0, 24], [42, 43]])] * 4)
    overrides = [
        f"generator.model={create_tiny_generator(tmp_path / 't5', 't5')}",
        *(f"training.{field}=['{data}']" for field in ("data", "validation")),
        *FAST_TRAINING,
    ]
    history = train_model(apply_overrides(find_config("rewriter"), overrides), name="tiny")
    assert history[-1]["loss"] < history[0]["loss"] * 0.8

    bundle = load_bundle(find_config("tiny"), Runtime())
    czech, long = "Povodeň zranila lidi.", FLOOD * 40
    marked, rewritten, *unchanged = bundle(
        [
            SpanRequest(SENTENCE),
            RewriteRequest(FLOOD, ((0, 24),)),
            RewriteRequest(czech, ((0, 7),), "cs"),
            RewriteRequest(long, ((0, 24),)),
        ]
    )
    assert marked.spans[0][0] == 0
    assert rewritten == RewriteResult("The flood injured people.", is_rewrite=True)
    assert unchanged == [RewriteResult(czech, is_rewrite=False), RewriteResult(long, is_rewrite=False)]


def test_pegasus_is_one_line_of_config(tmp_path, with_spans):
    lines = (SHIPPED_DIRECTORY / "rewriter" / "config.toml").read_text(encoding="utf-8").splitlines()
    pegasus = f"generator = {{ model = '{create_tiny_generator(tmp_path, 'pegasus')}' }}"
    (directory := get_user_models_directory() / "pegasus").mkdir()
    changed = "\n".join(pegasus if line.startswith("generator") else line for line in lines)
    (directory / "config.toml").write_text(changed, encoding="utf-8")
    # Untrained, it generates up to its token limit, and a truncated sentence is discarded.
    bundle = load_bundle(find_config("pegasus"), Runtime())
    assert bundle([RewriteRequest(SENTENCE, ((0, 27),))]) == [RewriteResult(SENTENCE, is_rewrite=False)]


@pytest.mark.parametrize(
    ("generated_text", "is_rewrite"),
    [
        ("A ferry sank off Port Alder.", True),
        ("A ferry sank, killing 21 people.", False),
        ("", False),
        (SENTENCE, False),
    ],
)
def test_unfaithful_rewrite_returns_the_source_sentence(generated_text, is_rewrite):
    assert validate_rewrite(RewriteRequest(SENTENCE, ((0, 27),)), generated_text) == RewriteResult(
        generated_text if is_rewrite else SENTENCE, is_rewrite
    )


def test_targets_keep_the_attribution_that_a_compression_drops(tmp_path):
    text = "The old bridge fell at dawn, police said."
    (example,) = read_examples(
        [write_compressions(tmp_path / "pairs.jsonl", (text, [[0, 3], [8, 19], [40, 41]]))]
    )
    assert example.target == "The bridge fell, police said."


def test_the_shipped_models_need_no_training():
    for config in map(find_config, ("spans", "rewriter")):
        assert config.ready
        assert config.job == "story"
