"""Converts a network to ONNX, and keeps the graph only if its results match torch's."""

import copy
import json
import logging
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors.torch import save
from torch import Tensor, nn

from models.encoder.backend import EncoderSpec
from models.encoder.download import download_model
from models.encoder.embedding_table import MappedTable, find_stored_tables
from models.encoder.lora import merge_adapters
from models.encoder.modernbert_export import prepare_for_export
from models.encoder.network import EncoderInputs, SpanEncoder
from models.encoder.onnx_session import GRAPH_FILE, TABLE_FILE, OnnxSession
from models.encoder.smoothing import smooth_activations
from models.encoder.tokenizer import EncoderTokenizer
from models.encoder.torch_backend import collate_windows
from models.encoder.windows import build_sliding_windows, tokenize_articles

type Sample = Mapping[str, Tensor]

_MAX_FLOAT_ERROR = 0.001
_MAX_INT8_ERROR = 0.25
"""The maximum relative error of an output against torch's."""
_SAMPLE_SENTENCES = (
    "The river rose overnight and closed two roads.",
    "Hasiči ráno odvezli ze zatopené čtvrti třicet lidí.",
    "Nobody was hurt, the mayor said.",
)

logger = logging.getLogger(__name__)


class _SingleWindowEncoder(nn.Module):
    """One window at a time, which needs no mask."""

    def __init__(self, network: SpanEncoder) -> None:
        super().__init__()
        self.network = network

    def forward(self, embeddings: Tensor, spans: Tensor, places: Tensor) -> dict[str, Tensor]:
        """The parameter names are the graph's input names, which cached conversions depend on."""
        outputs: dict[str, Tensor] = self.network(EncoderInputs(embeddings, spans, places))
        return outputs


def export_encoder(spec: EncoderSpec, output_directory: Path) -> None:
    network = spec.build().eval().requires_grad_(False)
    merge_adapters(network)
    tokenizer = EncoderTokenizer(spec.encoder)
    samples = []
    # The longest is traced. The others show that no length was fixed into the graph.
    for sentences in (_SAMPLE_SENTENCES * 5, _SAMPLE_SENTENCES, _SAMPLE_SENTENCES[:1]):
        window = next(build_sliding_windows(tokenize_articles(tokenizer, [sentences], 256), 0))
        embeddings, spans, positions, _ = collate_windows(network, [window])
        positions = nn.functional.pad(positions, (0, network.position_columns - positions.shape[-1]))
        samples.append({"embeddings": embeddings, "spans": spans, "places": positions})
    export_graph(
        _SingleWindowEncoder(network),
        samples,
        output_directory,
        int8=spec.int8,
        prepare=lambda: prepare_for_export(network.transformer),
    )
    if (output_directory / GRAPH_FILE).exists():
        (output_directory / TABLE_FILE).write_text(
            json.dumps(_locate_table(network, download_model(spec.encoder), output_directory))
        )


def export_graph(
    module: nn.Module,
    samples: Sequence[Sample],
    output_directory: Path,
    *,
    int8: bool,
    prepare: Callable[[], None] = lambda: None,
) -> None:
    """Write to `output_directory` the fastest graph of `module` that matches torch on `samples`, or none.

    The second axis of every input is dynamic.
    """
    float_path, int8_path = output_directory / "float32.onnx", output_directory / "int8.onnx"
    with torch.no_grad():
        expected = [module.eval()(**sample) for sample in samples]
    try:
        with _suppress_converter_logs():
            prepare()
            # The tracing exporter takes a tenth of the time of torch.export, and its graph runs faster.
            torch.onnx.export(
                module,
                tuple(samples[0].values()),
                float_path,
                dynamo=False,
                input_names=list(samples[0]),
                output_names=list(expected[0]),
                dynamic_axes={name: [1] for name in (*samples[0], *expected[0])},
            )
        if (error := _measure_error(float_path, samples, expected)) > _MAX_FLOAT_ERROR:
            raise ValueError(f"its results differ from torch's by {error:.1%}")
    except OSError, MemoryError:
        raise
    except Exception as error:  # Any encoder may be named, and each fails to export in its own way.
        logger.warning("This model will run in torch, more slowly. ONNX can't express it: %.400s", error)
    else:
        is_accurate = int8 and _quantize_graph(float_path, int8_path, samples, expected)
        (int8_path if is_accurate else float_path).rename(output_directory / GRAPH_FILE)
    float_path.unlink(missing_ok=True)
    int8_path.unlink(missing_ok=True)


def _quantize_graph(
    float_path: Path, int8_path: Path, samples: Sequence[Sample], expected: Sequence[Sample]
) -> bool:
    """Quantise `float_path` into `int8_path`, and return whether the error is within `_MAX_INT8_ERROR`."""
    model = onnx.load(float_path)
    # The feed-forward expansion layers receive the outlier activations, and cause about half of the error.
    expansion_weights = {
        weight.name
        for weight in model.graph.initializer
        if len(weight.dims) == 2 and weight.dims[1] > 3 * weight.dims[0]
    }
    expansions = [n for n in model.graph.node if n.op_type == "MatMul" and n.input[1] in expansion_weights]

    def try_quantization(source: onnx.ModelProto, excluded_nodes: list[str]) -> bool:
        with _suppress_converter_logs():
            # Without `reduce_range`, sums overflow on processors that lack VNNI.
            quantize_dynamic(
                copy.deepcopy(source),
                int8_path,
                ["MatMul"],
                per_channel=True,
                reduce_range=True,
                nodes_to_exclude=excluded_nodes,
            )
        return _measure_error(int8_path, samples, expected) <= _MAX_INT8_ERROR

    inputs = {name: value.numpy() for name, value in samples[0].items()}
    return (
        try_quantization(model, [])
        or try_quantization(smooth_activations(model, expansions, inputs), [])
        or try_quantization(model, [node.name for node in expansions])
    )


def _measure_error(path: Path, samples: Sequence[Sample], expected: Sequence[Sample]) -> float:
    session, errors = OnnxSession(path), []
    for sample, outputs in zip(samples, expected, strict=True):
        actual = session(list(outputs), **{name: value[0].numpy() for name, value in sample.items()})
        for name, value in outputs.items():
            # A relative error is meaningless near zero, where a logit may be.
            errors.append(np.linalg.norm(actual[name] - value[0].numpy()) / max(1.0, float(value.norm())))
    return float(np.nan_to_num(np.max(errors), nan=np.inf))


def _locate_table(network: SpanEncoder, download_directory: Path, output_directory: Path) -> dict[str, Any]:
    weight = network.embedding_table.get_parameter("weight")
    ids = np.arange(0, len(weight), 1 + len(weight) // 64)
    rows = network.embedding_table(torch.from_numpy(ids)).numpy()
    for table in find_stored_tables(download_directory, list(weight.shape)):
        if np.array_equal(MappedTable(output_directory, **table)[ids], rows):
            return table
    # The download is a pickle, or the encoder scales its embeddings.
    (output_directory / "table.safetensors").write_bytes(
        save({"table": network.embedding_table(torch.arange(len(weight)))})
    )
    return next(find_stored_tables(output_directory, list(weight.shape))) | {"file": "table.safetensors"}


@contextmanager
def _suppress_converter_logs() -> Iterator[None]:
    """Silence the converters' warnings, which the comparison with torch makes redundant."""
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)
