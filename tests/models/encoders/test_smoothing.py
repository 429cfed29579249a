import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

from models.encoder.smoothing import smooth_activations


def test_smoothing_preserves_the_product_and_reduces_its_int8_error(tmp_path):
    rng = np.random.default_rng(0)
    inputs, weight = rng.standard_normal((1, 20, 16), np.float32), rng.standard_normal((16, 64), np.float32)
    inputs[..., 3] *= 200
    weight[3] /= 200
    node = helper.make_node("MatMul", ["x", "weight"], ["y"], "expansion")
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "xy")
    graph = helper.make_graph([node], "layer", [x], [y], [numpy_helper.from_array(weight, "weight")])
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    smoothed = smooth_activations(model, [node], {"x": inputs})

    def measure_error(source):
        [outputs] = onnxruntime.InferenceSession(source).run(None, {"x": inputs})
        return np.abs(outputs - inputs @ weight).mean()

    assert measure_error(smoothed.SerializeToString()) < 1e-4
    for name, source in {"plain": model, "smoothed": smoothed}.items():
        quantize_dynamic(source, tmp_path / name, per_channel=True, reduce_range=True)
    assert measure_error(tmp_path / "smoothed") < measure_error(tmp_path / "plain") / 4
