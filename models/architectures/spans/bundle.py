import zlib
from collections.abc import Sequence

import numpy as np
import torch

from models.architectures.spans.config import Config
from models.architectures.spans.datatypes import SpanPrediction, SpanRequest, Spans
from models.architectures.spans.labels import OUTSIDE, extract_spans, split_words
from models.architectures.spans.network import SpanClassifier
from models.core.bundle import ModelBundle, Runtime
from models.core.datatypes import Floats, normalize_rows
from models.encoder.lora import merge_adapters
from models.nlp.tokenization import get_stop_words, stem_words, tokenize_words
from models.training.state_dict import load_trained_weights

_VECTOR_DIMENSIONS = 2048


def load(config: Config, runtime: Runtime) -> ModelBundle[SpanRequest, SpanPrediction]:
    network = load_network(config, runtime)
    # One sentence per pass: padding could move a word's probability across the threshold.
    return lambda requests: [predict_spans(network, [request])[0] for request in requests]


def predict_spans(network: SpanClassifier, requests: Sequence[SpanRequest]) -> list[SpanPrediction]:
    tokenized = [split_words(request.text) for request in requests]
    nonempty = [
        (words, request.query) for words, request in zip(tokenized, requests, strict=True) if words.texts
    ]
    labels = iter(network.predict(nonempty) if nonempty else ())
    spans = [extract_spans(words, next(labels) != OUTSIDE) if words.texts else () for words in tokenized]
    return [
        SpanPrediction(request_spans, _compute_stem_vector(request, request_spans))
        for request, request_spans in zip(requests, spans, strict=True)
    ]


def load_network(config: Config, runtime: Runtime) -> SpanClassifier:
    if runtime.threads:
        torch.set_num_threads(runtime.threads)
    network = SpanClassifier(config, runtime.on_progress)
    load_trained_weights(network, config)
    merge_adapters(network)
    return network.to(runtime.device).eval()


def _compute_stem_vector(request: SpanRequest, spans: Spans) -> Floats:
    """Return normalised stem counts of `spans`. Encoder cosines would exceed the emission rule's range."""
    span_words = [word for start, end in spans for word in tokenize_words(request.text[start:end])]
    content_words = [word for word in span_words if word not in get_stop_words(request.lang)]
    buckets = [
        zlib.crc32(stem.encode()) % _VECTOR_DIMENSIONS for stem in stem_words(content_words, request.lang)
    ]
    return normalize_rows(np.bincount(buckets, minlength=_VECTOR_DIMENSIONS).astype(np.float32))
