"""Moves outlier channels from a layer's inputs into its weights (SmoothQuant, Xiao et al. 2023)."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper


def smooth_activations(
    model: onnx.ModelProto, nodes: Sequence[onnx.NodeProto], inputs: Mapping[str, np.ndarray]
) -> onnx.ModelProto:
    """Return an equivalent of `model` whose MatMul `nodes` lose less in int8, as calibrated on `inputs`."""
    maxima = _measure_channel_maxima(model, {node.name: node.input[0] for node in nodes}, inputs)
    model = copy.deepcopy(model)
    weights = {weight.name: weight for weight in model.graph.initializer}
    for index, node in reversed(list(enumerate(model.graph.node))):
        if node.name not in maxima:
            continue
        weight = weights[node.input[1]]
        scales = np.sqrt(np.maximum(maxima[node.name] / np.median(maxima[node.name]), 1))
        weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight) * scales[:, None], weight.name))
        factors, smoothed = f"{node.name}/factors", f"{node.name}/smoothed"
        model.graph.initializer.append(numpy_helper.from_array(1 / scales, factors))
        scaling = helper.make_node("Mul", [node.input[0], factors], [smoothed], f"{node.name}/Mul")
        node.input[0] = smoothed
        model.graph.node.insert(index, scaling)
    return model


def _measure_channel_maxima(
    model: onnx.ModelProto, tensor_names: Mapping[str, str], inputs: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Return for each key of `tensor_names` the largest magnitude in each channel of its tensor."""
    probe = copy.deepcopy(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in set(tensor_names.values()))
    session = onnxruntime.InferenceSession(probe.SerializeToString(), providers=["CPUExecutionProvider"])
    feed = {graph_input.name: inputs[graph_input.name] for graph_input in session.get_inputs()}
    tensors = session.run(list(tensor_names.values()), feed)
    return {
        key: np.abs(tensor).reshape(-1, tensor.shape[-1]).max(0)
        for key, tensor in zip(tensor_names, tensors, strict=True)
    }
