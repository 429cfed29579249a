from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from models.architectures.analysis.config import Config
from models.architectures.analysis.decoding import decode_analyses
from models.architectures.analysis.static_model import StaticAnalyzer
from models.core.analysis import SentenceAnalysis
from models.core.bundle import ModelBundle, Runtime
from models.core.datatypes import normalize_rows
from models.core.weights import read_weights

if TYPE_CHECKING:
    from models.architectures.analysis.network import AnalysisNetwork

_OUTPUT_NAMES = ("topics", "facts", "logits", "tokens")


def load(config: Config, runtime: Runtime) -> ModelBundle[str, SentenceAnalysis]:
    return StaticAnalyzer(read_weights(config)) if config.is_static else _load_encoder_bundle(config, runtime)


def load_network(config: Config) -> AnalysisNetwork:
    from models.architectures.analysis.network import AnalysisNetwork
    from models.training.state_dict import load_trained_weights

    load_trained_weights(network := AnalysisNetwork(config), config)
    return network


def _load_encoder_bundle(config: Config, runtime: Runtime) -> ModelBundle[str, SentenceAnalysis]:
    # The Interface loads the static model, and must not pay for these imports.
    from models.architectures.analysis.inputs import encode_texts
    from models.encoder.backend import EncoderSpec
    from models.encoder.backend_factory import open_backend
    from models.encoder.tokenizer import EncoderTokenizer

    tokenizer = EncoderTokenizer(config.encoder, runtime.on_progress)
    backend = open_backend(EncoderSpec.from_config(config, lambda: load_network(config)), runtime)

    def analyze_texts(texts: Sequence[str]) -> list[SentenceAnalysis]:
        if not texts:
            return []
        encoded_texts = encode_texts(tokenizer, texts, config.max_tokens)
        outputs = backend([encoded.window for encoded in encoded_texts], _OUTPUT_NAMES)
        topics, facts, label_logits = (
            np.concatenate([output[name] for output in outputs]) for name in ("topics", "facts", "logits")
        )
        token_logits = [
            output["tokens"][encoded.subword_indices]
            for encoded, output in zip(encoded_texts, outputs, strict=True)
        ]
        return decode_analyses(
            normalize_rows(topics),
            normalize_rows(facts),
            label_logits,
            np.concatenate(token_logits),
            np.concatenate([encoded.offsets for encoded in encoded_texts]),
            list(map(len, token_logits)),
        )

    return analyze_texts
