"""Scores sentences with a trained classifier."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from models.architectures.classifiers.calibration import Calibration
from models.architectures.classifiers.config import Config
from models.architectures.classifiers.tensor_providers import build_windows, get_sentence_positions
from models.core.bundle import ModelBundle, Runtime
from models.core.datatypes import Floats, Incident, Scores, normalize_rows
from models.core.weights import build_weights_error, read_weights
from models.encoder.backend import EncoderSpec, ReferenceRuntime, encode_incidents
from models.encoder.backend_factory import open_backend
from models.encoder.tokenizer import EncoderTokenizer

if TYPE_CHECKING:
    from pathlib import Path

    from models.architectures.classifiers.network import Classifier

type Head = Callable[[Floats, Floats], Floats]


def load(config: Config, runtime: Runtime) -> ModelBundle[Incident, Scores]:
    if (saved := read_weights(config).get("calibration")) is None:
        raise build_weights_error(config, "they were trained with another config")
    calibration = Calibration(*saved.tolist())

    @cache
    def build_network() -> Classifier:
        from models.architectures.classifiers.network import Classifier
        from models.training.state_dict import load_trained_weights

        load_trained_weights(network := Classifier(config), config)
        return network

    tokenizer = EncoderTokenizer(config.encoder, runtime.on_progress)
    spec = EncoderSpec.from_config(config, build_network, long_windows=config.input_kind == "incident")
    head = _open_recurrent_head(spec, build_network, runtime) if config.is_recurrent else None
    backend = open_backend(spec, runtime)
    outputs = ["vectors"] if head else ["vectors", "logits"]
    build_network.cache_clear()

    def score_incidents(incidents: Sequence[Incident]) -> list[Scores]:
        windows = [build_windows(incident, tokenizer, config) for incident in incidents]
        scores = []
        for incident_windows, rows in zip(windows, encode_incidents(backend, windows, outputs), strict=True):
            vectors = rows["vectors"]
            logits = head(vectors, get_sentence_positions(incident_windows)) if head else rows["logits"]
            # Training and context make an incident's vectors similar. Centring them lets the cosine
            # separate a repeat from another sentence on the same story.
            centred_vectors = normalize_rows(vectors - vectors.sum(0) / (len(vectors) + 1))
            scores.append(Scores(calibration.apply(logits), centred_vectors, threshold=calibration.threshold))
        return scores

    return score_incidents


def _open_recurrent_head(
    spec: EncoderSpec, build_network: Callable[[], Classifier], runtime: Runtime
) -> Head:
    """Return the GRU head, on the CPU: it is sequential, so a GPU is no faster."""
    from models.encoder.onnx_session import GRAPH_FILE, OnnxSession, open_converted

    def export_to_onnx(output_directory: Path) -> None:
        from models.architectures.classifiers.recurrent_head import export_head

        export_head(build_network(), output_directory)

    if not isinstance(runtime, ReferenceRuntime) and (
        session := open_converted(
            ("recurrent-head", *spec.identity),
            export_to_onnx,
            lambda directory: OnnxSession(directory / GRAPH_FILE),
            runtime,
        )
    ):
        return lambda vectors, positions: session(["logits"], vectors=vectors, positions=positions)["logits"]

    from models.architectures.classifiers.recurrent_head import build_torch_head

    return build_torch_head(build_network())
