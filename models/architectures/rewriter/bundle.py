"""Bundles the span classifier with the rewriter, so that a story needs no model swap."""

from models.architectures.rewriter.config import Config
from models.architectures.rewriter.datatypes import RewriteRequest, RewriteResult, SpanPrediction, SpanRequest
from models.architectures.rewriter.faithfulness import find_violation
from models.architectures.rewriter.network import SentenceGenerator
from models.common.errors import InputError
from models.core.bundle import ModelBundle, Runtime, load_bundle
from models.core.catalog import find_config
from models.encoder.lora import merge_adapters
from models.nlp.tokenization import tokenize_words
from models.training.state_dict import load_trained_weights


def load(
    config: Config, runtime: Runtime
) -> ModelBundle[SpanRequest | RewriteRequest, SpanPrediction | RewriteResult]:
    spans = find_config(config.spans)
    if spans.architecture != "spans":
        raise InputError(
            "not_a_span_classifier",
            f"{config.name}: spans={config.spans!r} is not a span classifier. Correct the field.",
            model=config.name,
            spans=config.spans,
        )
    span_bundle: ModelBundle[SpanRequest, SpanPrediction] = load_bundle(spans, runtime)
    generator = load_generator(config, runtime)

    def rewrite_sentence(request: RewriteRequest) -> RewriteResult:
        prompt = generator.build_prompt(request.text, request.spans)
        is_supported = (
            request.spans
            and request.lang in config.generator.languages
            and len(prompt) <= generator.max_tokens
        )
        return validate_rewrite(request, generator.generate_sentences([prompt])[0] if is_supported else "")

    return lambda requests: [
        span_bundle([request])[0] if isinstance(request, SpanRequest) else rewrite_sentence(request)
        for request in requests
    ]


def load_generator(config: Config, runtime: Runtime) -> SentenceGenerator:
    generator = SentenceGenerator(config.generator, runtime.on_progress)
    if config.needs_weights:
        load_trained_weights(generator, config)
        merge_adapters(generator)
    return generator.to(runtime.device).eval()


def validate_rewrite(request: RewriteRequest, generated_text: str) -> RewriteResult:
    """Return `generated_text` if it is a faithful rewrite of `request.text`, otherwise `request.text`."""
    if tokenize_words(generated_text) in ([], tokenize_words(request.text)) or find_violation(
        request.text, generated_text, request.lang
    ):
        return RewriteResult(request.text, is_rewrite=False)
    return RewriteResult(generated_text, is_rewrite=True)
