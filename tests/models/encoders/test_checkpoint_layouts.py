"""Tiny random models with the files of the theses' checkpoints: a pickle, and no tokenizer.json."""

import io
import json
from pathlib import Path

import pytest
import sentencepiece
import torch
import transformers
from safetensors.torch import load_file

from models.architectures.rewriter.config import GeneratorConfig
from models.architectures.rewriter.network import SentenceGenerator
from models.encoder.backend import ReferenceRuntime
from models.encoder.frozen import FrozenEncoder
from tests.support.tiny_encoder import VOCABULARY, WORDS


@pytest.mark.parametrize(
    ("kind", "tokenizer_settings"),
    [("bert", {"do_lower_case": False}), ("longformer", {"do_lower_case": False}), ("bert", None)],
    ids=["Czert", "Czert-long", "SpanBERT"],
)
def test_a_wordpiece_checkpoint_keeps_case_and_accents(get_encoder, tmp_path, kind, tokenizer_settings):
    source = Path(get_encoder(kind))
    (tmp_path / "config.json").write_bytes((source / "config.json").read_bytes())
    torch.save(load_file(source / "model.safetensors"), tmp_path / "pytorch_model.bin")
    (tmp_path / "vocab.txt").write_text("\n".join(VOCABULARY), encoding="utf-8")
    if tokenizer_settings:
        (tmp_path / "tokenizer_config.json").write_text(json.dumps(tokenizer_settings))
    encoder = FrozenEncoder(ReferenceRuntime(), str(tmp_path))
    [ids] = encoder.tokenizer.encode(["požár Ř"])
    assert [VOCABULARY[index] for index in ids] == ["požár", "Ř"]
    expected = FrozenEncoder(ReferenceRuntime(), str(source)).embed_sentences(["požár Ř"])
    assert encoder.embed_sentences(["požár Ř"]) == pytest.approx(expected)


def test_a_pegasus_checkpoint_with_only_a_sentencepiece_model_loads(tmp_path):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(WORDS.splitlines()),
        model_writer=(spiece := io.BytesIO()),
        vocab_size=40,
        hard_vocab_limit=False,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        minloglevel=2,
    )
    (tmp_path / "spiece.model").write_bytes(spiece.getvalue())
    (tmp_path / "tokenizer_config.json").write_text('{"model_max_length": 60}')
    sizes = {
        f"{side}_{size}": 2
        for side in ("encoder", "decoder")
        for size in ("layers", "attention_heads", "ffn_dim")
    }
    config = transformers.PegasusConfig(vocab_size=200, d_model=16, max_position_embeddings=60, **sizes)
    config.save_pretrained(tmp_path)
    torch.save(
        transformers.PegasusForConditionalGeneration(config).state_dict(), tmp_path / "pytorch_model.bin"
    )
    generator = SentenceGenerator(GeneratorConfig(model=str(tmp_path)))
    prompt = generator.build_prompt("police said the river rose", ((0, 11),))
    assert len(prompt) > 2 and prompt[-1] == config.eos_token_id
    assert len(generator.generate_sentences([prompt])) == 1
