"""Tiny random encoders in local directories, which replace a download.

Use `str(create_tiny_encoder(directory))` wherever a config names an encoder.
"""

import string
from pathlib import Path

SPECIALS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
LETTERS = string.ascii_letters + string.digits + "áčďéěíňóřšťúůýžÁČĎÉĚÍŇÓŘŠŤÚŮÝŽ"
WORDS = """the a of in on and to was were said police fire flood storm people killed injured city river road
weather nice today tea cat garden se na je že byl policie požár povodeň lidí město řeka počasí"""
VOCABULARY = list(
    dict.fromkeys([*SPECIALS, *string.punctuation, *LETTERS, *(f"##{c}" for c in LETTERS), *WORDS.split()])
)
KINDS = {
    "bert": {},
    "xlm-roberta": {"type_vocab_size": 1},
    "longformer": {"attention_window": 8, "sep_token_id": 2},
    "modernbert": {
        "local_attention": 8,
        "global_attn_every_n_layers": 2,
        "cls_token_id": 0,
        "sep_token_id": 2,
    },
}


def create_tiny_encoder(directory: Path, kind: str = "bert", *, positions: int = 130) -> Path:
    """Write a deterministic two-layer encoder of hidden size 32 to `directory`, and return that."""
    import numpy as np
    import torch
    import transformers

    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(VOCABULARY),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=positions,
        bos_token_id=0,
        pad_token_id=1,
        eos_token_id=2,
        **KINDS[kind],
    )
    model = transformers.AutoModel.from_config(config)
    # NumPy promises that this generator never changes, so weights trained on this encoder stay valid.
    rng = np.random.RandomState(0)
    for name, parameter in sorted(model.named_parameters()):
        if parameter.ndim > 1:
            std = 0.5 if "word_emb" in name or "tok_emb" in name else 0.08
            parameter.data = torch.tensor(rng.normal(0, std, parameter.shape), dtype=torch.float32)
    transformers.logging.disable_progress_bar()
    model.save_pretrained(directory)
    vocabulary = {token: index for index, token in enumerate(VOCABULARY)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(directory)
    return directory
