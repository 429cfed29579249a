"""Converts an incident into encoder windows, for both training and scoring."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.architectures.classifiers.config import Config
from models.architectures.classifiers.lexical_features import compute_lexical_features
from models.core.datatypes import Floats, Incident
from models.encoder.tokenizer import EncoderTokenizer
from models.encoder.windows import (
    Window,
    average_by_sentence,
    build_context_windows,
    build_sentence_windows,
    build_sliding_windows,
    tokenize_articles,
)


def build_windows(incident: Incident, tokenizer: EncoderTokenizer, config: Config) -> list[Window]:
    text = tokenize_articles(tokenizer, [document.sentences for document in incident], config.max_tokens)
    if config.lexical_features:
        text = replace(text, positions=np.hstack([text.positions, compute_lexical_features(incident)]))
    match config.input_kind:
        case "sentence":
            return list(build_sentence_windows(text))
        case "context":
            return list(build_context_windows(text))
        case "incident":
            return list(build_sliding_windows(text, config.overlap))


def get_sentence_positions(windows: Sequence[Window]) -> Floats:
    return average_by_sentence(windows, [window.positions for window in windows])
