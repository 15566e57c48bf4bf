"""Whole quantized models on the device. The oracles are qonnx's executor and ONNX's runtimes."""

import numpy as np
import onnxruntime
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from qonnx.core.datatype import DataType
from qonnx.core.modelwrapper import ModelWrapper
from qonnx.core.onnx_exec import execute_onnx
from qonnx.transformation.infer_shapes import InferShapes

import lt_sdk as lt
from lt_sdk import finn

GENERAL, LAST = "qonnx.custom_op.general", "qonnx.custom_op.channels_last"
MICROSOFT = "com.microsoft"


class Model:
    """Nodes for four samples. Those named `here...` must run on the device."""

    def __init__(self, *shape, dtype=np.float32):
        self.rng, self.nodes, self.constants, self.macs = np.random.default_rng(0), [], [], 0
        self.x = self.rng.normal(size=(4, *shape)).astype(dtype)

    def __call__(self, op_type, *inputs, name="node", **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        name += str(len(self.nodes))
        self.nodes.append(helper.make_node(op_type, names, [name], name, **attributes))
        return name

    def here(self, *arguments, macs=0, **attributes):
        self.macs += macs
        return self(*arguments, name="here", **attributes)

    def constant(self, values):
        typed = isinstance(values, np.ndarray | np.generic) and values.dtype != np.float64
        array = np.asarray(values, None if typed else np.float32)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def quant(self, x, scale, bits=4, signed=1, zero=0):
        form = {"signed": signed, "narrow": 0, "rounding_mode": "ROUND", "domain": GENERAL}
        return self("Quant", x, scale, zero, bits, **form)

    def weights(self, *shape, scale=0.125):
        return self.quant(self.rng.normal(0, 0.4, shape), scale)

    def closed(self, y, dtype=1, version=1, opset=13):
        kind = helper.np_dtype_to_tensor_dtype(self.x.dtype)
        x, y = helper.make_tensor_value_info("x", kind, self.x.shape), (y, dtype, None)
        graph = helper.make_graph(self.nodes, "g", [x], [helper.make_tensor_value_info(*y)])
        graph.initializer.extend(self.constants)
        domains = {
            node.domain: {GENERAL: version, LAST: opset}.get(node.domain, 1) for node in self.nodes
        }
        opsets = [helper.make_opsetid(*each) for each in (domains | {"": opset}).items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def on_device(self, model, engine="reference", config=None):
        graph = lt.transform_graph(lt.import_graph(model), config, self.x)
        assert not [row for row in graph.placement() if "here" in row.name and not row.supported]
        assert lt.run_performance_simulation(graph, config).macs == len(self.x) * self.macs
        (y,) = lt.run_functional_simulation(graph, self.x, config, engine).values()
        return y


def by_qonnx(model, x):
    shaped = ModelWrapper(model, make_deepcopy=True)
    del shaped.graph.node[:]
    for node in model.graph.node:  # Its channels-last nodes must know their inputs' shapes.
        shaped = shaped.transform(InferShapes(), cleanup=False) if node.domain == LAST else shaped
        shaped.graph.node.append(node)
        if node.op_type == "Im2Col":
            shaped.set_tensor_datatype(node.input[0], DataType["FLOAT32"])
    (y,) = execute_onnx(shaped.transform(InferShapes()), {"x": x}).values()
    assert len(np.unique(y)) > 3
    return y


def conv(net, x, channels=3, **more):
    return net.here(
        "Conv", x, net.weights(3, channels, 3, 3), pads=[1] * 4, macs=36 * 27 * channels, **more
    )


def residual(net, x):
    a, b = net.quant(conv(net, x), 0.11), net.quant(x, 0.07, signed=0)
    return net.quant(net("Relu", net.here("Add", a, b)), 0.093, signed=0)


def residual_after_a_batch_norm(net, x):
    statistics = [np.array([0.7, -1.3, 0]), *net.rng.uniform(0.5, 1, (3, 3))]
    y = net.here("Sub", net("BatchNormalization", conv(net, x), *statistics), x)
    return net.quant(net("Relu", y), 0.13, signed=0)


def depthwise_with_a_scale_for_each_channel(net, x):
    y = net.quant(conv(net, x), np.reshape([0.11, 0.23, 0.37], (1, 3, 1, 1)), zero=2)
    return net.quant(conv(net, y, channels=1, group=3), 0.31)


def padded_average(net, x):
    y = net.here("AveragePool", net("Add", x, 0.375), kernel_shape=[3, 3], pads=[1] * 4)
    return net.quant(y, 0.0713)


def squeeze_and_excite(net, x):
    gate = net.quant(net.here("GlobalAveragePool", x), 0.0513)
    return net.quant(net.here("Mul", x, gate), 0.0313)


def concatenated(net, x):
    y = net.here("Concat", x, net.quant(conv(net, x), 0.5), axis=1)
    return conv(net, y, channels=6)


def truncated(net, x, *terms):
    y = net("Mul", net.here("AveragePool", x, kernel_shape=[3, 3], strides=[3, 3]), 9)
    return net.here("Trunc", y, 0.25, 0, *(terms or (8, 6)), rounding_mode="FLOOR", domain=GENERAL)


def truncated_and_saturated(net, x):
    return truncated(net, x, 8, 1, 3)


def finns_average(net, x):
    form = {"stride": 2, "kernel": 2, "ibits": 4, "obits": 4, "signed": 1}
    return net.here("QuantAvgPool2d", net("Mul", x, 4), domain=GENERAL, **form)


def attention(net, x):
    keys = net("Transpose", net.quant(conv(net, x), 0.5), perm=[0, 1, 3, 2])
    scores = net.quant(net("Softmax", net.here("MatMul", x, keys, macs=3 * 6**3)), 1 / 16, signed=0)
    return net.here("MatMul", scores, x, macs=3 * 6**3)


def three_axes(net, x):
    y = net("Reshape", x, np.array([4, 2, 3, 3, 6]))
    window = {"dilations": [1, 1, 2], "pads": [1, 0, 0, 0, 0, 1], "group": 2}
    return net.here("Conv", y, net.weights(4, 1, 2, 2, 2), macs=4 * 30 * 8, **window)


def transposed(net, x):
    w = net.quant(net.rng.normal(size=(3, 2, 3, 3)), np.reshape([3, 5], (1, 2, 1, 1)) / 256, bits=8)
    y = net.here("ConvTranspose", x, w, np.array([0.5, -1]), strides=[2, 2], macs=36 * 54)
    return net.quant(y, 0.5)


def channels_last(net, x):
    net.x = net.x[:1]  # qonnx runs these nodes on one sample only
    window = {"kernel_shape": [2, 2], "strides": [1, 1], "pads": [0] * 4, "domain": LAST}
    y = net.here(
        "Conv",
        x,
        net.weights(5, 2, 2, 6),
        np.arange(5) / 8,
        dilations=[1, 1],
        macs=10 * 120,
        **window,
    )
    y = net.here("BatchNormalization", y, *net.rng.uniform(0.5, 1, (4, 5)), domain=LAST)
    return net.quant(net.here("MaxPool", y, **window), 0.25, bits=6)


def xnor(net, x):
    bits = net("MultiThreshold", net("Flatten", x), [[0.1]], out_dtype="BINARY", domain=GENERAL)
    weights = net.rng.integers(0, 2, (108, 5)) * 1.0
    return net.here("XnorPopcountMatMul", bits, weights, domain=GENERAL, macs=540)


def lowered(net, x):
    net.x = net.x[:1]
    form = {
        "kernel_size": [2, 3],
        "stride": [1, 2],
        "dilations": [2, 1],
        "pad_amount": [1, 0, 0, 1],
    }
    windows = net.here("Im2Col", x, input_shape="(1,3,6,6)", domain=GENERAL, **form)
    return net.here("MatMul", windows, net.weights(36, 5), macs=2 * 3 * 180)


def minifloats(net, x):
    form = {"has_inf": 0, "has_nan": 0, "has_subnormal": 1, "saturation": 1, "domain": GENERAL}
    y = net("FloatQuant", net("Mul", x, 1.3), 0.5, 2, 1, 1, 4, **form)
    w = net("FloatQuant", net.rng.normal(size=(6, 5)), 0.25, 3, 2, 3, 99, **form)
    return net.here("MatMul", y, w, macs=18 * 30)


BODIES = [
    *(residual, residual_after_a_batch_norm, depthwise_with_a_scale_for_each_channel),
    *(padded_average, squeeze_and_excite, concatenated, attention, three_axes),
    *(truncated, truncated_and_saturated, finns_average, channels_last, xnor, minifloats),
    *(lowered, transposed),
]


@pytest.mark.parametrize("body", BODIES)
def test_qonnx_models_are_exact_on_the_device(body):
    net = Model(3, 6, 6)
    y = body(net, net.quant("x", 0.25))
    model = net.closed(y, version=2 if body is truncated_and_saturated else 1)
    expected = by_qonnx(model, net.x)
    for engine in ("reference", "jax")[: 1 + (body in (attention, squeeze_and_excite, truncated))]:
        np.testing.assert_array_equal(net.on_device(model, engine), expected)
    np.testing.assert_array_equal(
        lt.run_functional_simulation(lt.import_graph(model), net.x)[y], expected
    )
    if body in (truncated, truncated_and_saturated, finns_average, xnor):
        read = finn.from_qonnx(model)
        for form in (read, finn.streamline(read)):
            np.testing.assert_array_equal(form.run(net.x).reshape(expected.shape), expected)


def test_a_residual_network_takes_about_the_clocks_of_its_float_twin(monkeypatch):
    def clocks():
        net = Model(3, 6, 6)
        y = net("GlobalAveragePool", residual(net, net.quant("x", 0.25)))
        return lt.run_performance_simulation(lt.import_graph(net.closed(y))).total_clocks

    quantized = clocks()
    monkeypatch.setattr(Model, "quant", lambda self, x, *terms, **form: x)
    assert quantized < 2 * clocks()


def test_a_photonic_core_with_wide_converters_multiplies_two_activations_exactly():
    net, config = Model(3, 6, 6), lt.get_default_config("bravo")
    model = net.closed(attention(net, net.quant("x", 0.25)))
    found = net.on_device(model, config=config.replace({"hw_specs.output_precision": 14}))
    np.testing.assert_array_equal(found, by_qonnx(model, net.x))


def integer_matmul(net):
    w = net.rng.integers(-127, 128, (6, 5), np.int8)
    return net.here(
        "MatMulInteger", "x", w, net("ReduceMax", "x", keepdims=0), np.int8(3), macs=540
    ), 6


def integer_conv(net):
    w = net.rng.integers(0, 256, (4, 3, 2, 2), np.uint8)
    return net.here(
        "ConvInteger", "x", w, np.uint8(9), np.uint8(130), pads=[1] * 4, macs=49 * 48
    ), 6


def linear_layers(net):
    w, bias = net.rng.integers(-127, 128, (6, 1, 3, 3), np.int8), np.int32([-900, 0, 1, 2, 3, 5000])
    scales, zero = 2.0 ** net.rng.integers(-9, -6, 6), np.uint8(100)
    terms = "x", 0.5, zero, w, scales, np.zeros(6, np.int8), 1, zero, bias
    y = net.here("QLinearConv", *terms, group=3, pads=[1] * 4, macs=36 * 54)
    v = net.rng.integers(-127, 128, (6, 5), np.int8)
    return net.here("QLinearMatMul", y, 1, zero, v, 2**-8, np.int8(0), 1, zero, macs=36 * 30), 2


@pytest.mark.parametrize("body", [integer_matmul, integer_conv, linear_layers])
def test_onnxs_integer_products_are_exact_on_the_device(body):
    # ONNX Runtime's sums of uint8 times int8 saturate on processors without VNNI.
    net = Model(3, 6, 6)
    net.x = net.rng.integers(0, 256, net.x.shape, np.uint8)
    model = net.closed(*body(net))
    (expected,) = ReferenceEvaluator(model).run(None, {"x": net.x})
    found = net.on_device(model)
    assert found.dtype == expected.dtype
    np.testing.assert_array_equal(found, expected)


def fused_gemm(net):
    w, zero = net.rng.integers(0, 256, (5, 6), np.uint8), np.uint8(120)
    x = net("QuantizeLinear", "x", 0.02, zero)
    x = net("QLinearAdd", x, 0.02, zero, x, 0.02, zero, 0.05, zero, domain=MICROSOFT)
    terms = x, 0.05, zero, w, 0.01, zero, np.int32([9, -900, 0, 1, 2]), 0.03, zero
    return net.here("QGemm", *terms, transB=1, alpha=0.7, domain=MICROSOFT, macs=30), 2


def signed_gemm(net):
    w, zero = net.rng.integers(-63, 64, (6, 5), np.int8), np.int8(0)
    terms = net("QuantizeLinear", "x", 0.05, zero), 0.05, zero, w, 0.01, zero, np.ones(5, np.int32)
    return net.here("QGemm", *terms, 0.03, zero, domain=MICROSOFT, macs=30), 3


def fused_dynamic(net):
    terms = net.rng.integers(0, 256, (6, 5), np.uint8), 0.01, np.uint8(120), np.arange(5.0)
    return net.here("DynamicQuantizeMatMul", "x", *terms, domain=MICROSOFT, macs=30), 1


@pytest.mark.parametrize("body", [fused_gemm, signed_gemm, fused_dynamic])
def test_onnx_runtimes_fused_products(body):
    net = Model(6)
    model = net.closed(*body(net))
    (expected,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": net.x})
    (on_host,) = lt.run_functional_simulation(lt.import_graph(model), net.x).values()
    np.testing.assert_array_equal(on_host, expected)
    margin = 1e-5 * (body is fused_dynamic)
    np.testing.assert_allclose(net.on_device(model), expected, rtol=0, atol=margin)


@pytest.mark.parametrize("zeros", [False, True])
def test_packed_weights_take_the_ordinary_road(zeros):
    net = Model(40)
    packed, scales = net.rng.integers(0, 256, (5, 3, 8), np.uint8), net.rng.uniform(0.5, 1, 15)
    more = [net.rng.integers(0, 256, 10, np.uint8)] * zeros
    form = {"K": 40, "N": 5, "bits": 4, "block_size": 16, "domain": MICROSOFT}
    model = net.closed(net.here("MatMulNBits", "x", packed, scales, *more, macs=200, **form))
    (expected,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": net.x})
    assert np.linalg.norm(net.on_device(model) - expected) < 0.02 * np.linalg.norm(expected)


def test_an_accumulator_is_sized_for_the_values_that_can_arrive():
    def network(acctype):
        dense = finn.MatrixVectorLayer("dense", np.ones((2, 1024)), acctype=acctype)
        bits = [finn.InputLayer("x", ((1024, 1, 1), "uint8")), finn.ThresholdLayer("bits", [[1]])]
        return finn.Network([*bits, dense, finn.OutputLayer("y")])

    assert network("int16").run(np.full((1, 1024), 255)).ravel().tolist() == [1024, 1024]
    assert network(None)["dense"].acctype.bits == 16
    with pytest.raises(lt.ModelError, match=r"int8 could overflow.* from 0 to 1,024"):
        network("int8")


@pytest.mark.parametrize("dtype", ["int4", "int16"])
def test_an_average_of_integers_is_rounded_down_in_every_form(dtype):
    pool = finn.PoolingLayer("pool", "AVG", 3, 1, out=dtype)
    net = finn.Network([finn.InputLayer("x", ((2, 4, 4), dtype)), pool, finn.OutputLayer("y")])
    x = np.random.default_rng(0).integers(*finn.NumberType(dtype).span, (4, 2, 4, 4))
    expected = np.lib.stride_tricks.sliding_window_view(x, (3, 3), (2, 3)).sum((4, 5)) // 9
    graph = lt.transform_graph(imported := lt.import_graph(net))
    assert any(node.op_type == "IntegerSumPool" for node in graph.nodes)
    results = [
        lt.run_functional_simulation(each, x, engine="reference")["y"] for each in (imported, graph)
    ]
    exported = by_qonnx(finn.to_qonnx(net, batch_size=4), np.float32(x))
    for found in (net.run(x), finn.streamline(net).run(x), exported, *results):
        np.testing.assert_array_equal(found, expected)
