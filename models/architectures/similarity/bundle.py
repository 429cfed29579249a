"""Returns sentence vectors and the method by which selection clusters them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from models.architectures.similarity.config import Config
from models.core.bundle import ModelBundle, Runtime
from models.core.datatypes import Clustering, Floats, Incident, Scores, list_sentences, normalize_rows
from models.encoder.backend import EncoderSpec, encode_incidents
from models.encoder.backend_factory import open_backend
from models.encoder.frozen import build_frozen_spec
from models.encoder.tokenizer import EncoderTokenizer
from models.encoder.windows import build_sentence_windows, tokenize_articles

if TYPE_CHECKING:
    from models.encoder.network import SpanEncoder


def load(config: Config, runtime: Runtime) -> ModelBundle[Incident, Scores]:
    def build_network() -> SpanEncoder:
        from models.architectures.similarity.network import build_siamese_encoder
        from models.training.state_dict import load_trained_weights

        load_trained_weights(network := build_siamese_encoder(config), config)
        return network

    tokenizer = EncoderTokenizer(config.encoder, runtime.on_progress)
    if config.needs_weights:
        identity = (config.weights_path, config.pooling, config.trained_layers, config.adapter_rank)
        spec = EncoderSpec(config.encoder, build_network, identity, config.int8)
        clustering = Clustering("agglomerative", config.mapping, config.representative, config.cutoff)
    else:
        spec = build_frozen_spec(config.encoder, config.pooling, int8=config.int8)
        clustering = Clustering("kmeans")
    backend = open_backend(spec, runtime)

    def score_incidents(incidents: Sequence[Incident]) -> list[Scores]:
        texts = (
            tokenize_articles(tokenizer, [list_sentences(incident)], config.max_tokens)
            for incident in incidents
        )
        outputs = encode_incidents(
            backend, [list(build_sentence_windows(text)) for text in texts], ["vectors"]
        )
        incident_vectors = [normalize_rows(output["vectors"]) for output in outputs]
        return [
            Scores(_rank_by_centrality(vectors), vectors, clustering=clustering)
            for vectors in incident_vectors
        ]

    return score_incidents


def _rank_by_centrality(vectors: Floats) -> Floats:
    """Return, for each of `vectors`, the fraction of vectors that are no closer to their centroid."""
    similarities = (vectors * vectors.mean(0)).sum(1)
    return (np.searchsorted(np.sort(similarities), similarities, side="right") / (len(vectors) + 1)).astype(
        np.float32
    )
