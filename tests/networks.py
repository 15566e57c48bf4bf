"""Small ONNX models for the tests, with ONNX Runtime as their oracle."""

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

import lt_sdk as lt

ENGINES = ["jax", "reference"]


class Net:
    """An ONNX model under construction. Inputs are given as name=shape."""

    def __init__(self, seed=0, opset=20, **inputs):
        self.rng, self.opset, self.inputs = np.random.default_rng(seed), opset, inputs
        self.nodes, self.constants = [], []

    def weights(self, *shape, fan_in=1):
        return (self.rng.standard_normal(shape) / np.sqrt(fan_in)).astype(np.float32)

    def _name(self, value):
        if isinstance(value, str):
            return value
        array = np.float32(value) if isinstance(value, float) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def __call__(self, op_type, *inputs, outputs=1, **attributes):
        name = f"{op_type.lower()}{len(self.nodes)}"
        results = [f"{name}:{index}" for index in range(outputs)]
        names = [self._name(each) for each in inputs]
        self.nodes.append(helper.make_node(op_type, names, results, name, **attributes))
        return results[0] if outputs == 1 else results

    def conv(self, x, channels, filters, *kernel, group=1, **attributes):
        fan_in = channels // group * np.prod(kernel)
        weights = self.weights(filters, channels // group, *kernel, fan_in=fan_in)
        return self("Conv", x, weights, self.weights(filters, fan_in=9), group=group, **attributes)

    def model(self, *outputs):
        inputs = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
            for name, shape in self.inputs.items()
        ]
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "test", inputs, results, self.constants)
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", self.opset)], ir_version=10
        )

    def data(self, samples):
        return {
            name: self.weights(*(samples if size == "N" else size for size in shape))
            for name, shape in self.inputs.items()
        }


def onnx_runtime(model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return dict(
        zip([each.name for each in session.get_outputs()], session.run(None, inputs), strict=True)
    )


def configured(preset="delta", **hardware):
    return lt.get_default_config(preset).replace(
        {f"hw_specs.{name}": value for name, value in hardware.items()}
    )


def transformed(model, data, config=None):
    return lt.transform_graph(lt.import_graph(model), config, data)


def assert_close(found, expected, tolerance):
    """The same names, shapes and types, and a relative L2 error within `tolerance`."""
    assert list(found) == list(expected)
    for name, wanted in expected.items():
        assert (found[name].shape, found[name].dtype) == (wanted.shape, wanted.dtype), name
        error = np.linalg.norm(found[name].astype(float) - wanted)
        assert error <= tolerance * np.linalg.norm(wanted.astype(float)), name


def assert_identical(found, expected):
    assert {name: (array.shape, array.tobytes()) for name, array in found.items()} == {
        name: (array.shape, array.tobytes()) for name, array in expected.items()
    }


def on_both_engines(graph, data, config=None):
    fast, plain = (lt.run_functional_simulation(graph, data, config, engine) for engine in ENGINES)
    assert_identical(fast, plain)
    return fast
