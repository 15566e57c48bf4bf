"""Each supported operator reaches the device, and means what it means to ONNX Runtime."""

from functools import partial

import numpy as np
import pytest
from networks import Net, assert_close, configured, on_both_engines, onnx_runtime, transformed

import lt_sdk as lt
from lt_sdk.frontends.onnx_table import CONVERTERS
from lt_sdk.pipeline.simulate import run_in_float

IMAGE, ROWS = (6, 9, 8), (5, 20)
SIGNED = "Abs Neg Sign Exp Tanh Erf Sigmoid Softplus Softsign Mish HardSwish HardSigmoid LeakyRelu "
SIGNED += "Elu Selu Gelu Relu Identity Dropout Softmax LogSoftmax"
CEILING = {"kernel_shape": [3, 3], "strides": [2, 3], "pads": [1, 1, 1, 1], "ceil_mode": 1}


def positive(net):
    return net("Add", net("Abs", "x"), 0.5)


def recurrent(kind, gates, net):
    matrices = (net.weights(1, 4 * gates, 4, fan_in=8) for _ in "WR")
    steps = net(kind, net("Transpose", "x", perm=[1, 0, 2]), *matrices, hidden_size=4)
    return net("Transpose", steps, perm=[2, 0, 1, 3])


CASES = {
    "conv": (
        IMAGE,
        lambda n: n.conv("x", 6, 40, 3, 2, strides=[2, 1], pads=[0, 2, 1, 0], dilations=[1, 3]),
    ),
    "conv same": (IMAGE, lambda n: n.conv("x", 6, 4, 4, 3, strides=[2, 2], auto_pad="SAME_LOWER")),
    "conv pointwise": (
        IMAGE,
        lambda n: n.conv(n.conv("x", 6, 18, 1, 1, group=3), 18, 5, 1, 1, strides=[2, 2]),
    ),
    "conv groups": (
        IMAGE,
        lambda n: n.conv(n.conv("x", 6, 12, 3, 3, group=6), 12, 70, 3, 3, group=2),
    ),
    "conv depthwise": (
        (40, 9, 8),
        lambda n: n.conv("x", 40, 40, 5, 5, group=40, pads=[2] * 4, strides=[2, 1]),
    ),
    "conv 1d and 3d": (
        (3, 4, 5, 6),
        lambda n: n.conv(n("Reshape", n.conv("x", 3, 4, 2, 2, 3), [0, 4, -1]), 4, 3, 5),
    ),
    "max pool": (IMAGE, lambda n: n("MaxPool", n("Sub", "x", 3.0), **CEILING)),
    "average pools": (
        IMAGE,
        lambda n: [n("AveragePool", "x", count_include_pad=flag, **CEILING) for flag in (0, 1)],
    ),
    "global pools": (IMAGE, lambda n: [n("GlobalAveragePool", "x"), n("GlobalMaxPool", "x")]),
    "gemm": (
        (20,),
        lambda n: n(
            "Gemm", "x", n.weights(40, 20), n.weights(1, 40), transB=1, alpha=-0.5, beta=2.0
        ),
    ),
    "matmul": (
        ROWS,
        lambda n: [
            n("MatMul", "x", n.weights(20, 3)),
            n("MatMul", "x", n.weights(20)),
            n("MatMul", n.weights(7, 5), "x"),
        ],
    ),
    "matmul stacks": ((1, 5, 20), lambda n: n("MatMul", "x", n.weights(3, 20, 40))),
    "matmul of activations": (
        (2, 5, 20),
        lambda n: n("MatMul", "x", n("Transpose", n("Tanh", "x"), perm=[0, 1, 3, 2])),
    ),
    "activations": (ROWS, lambda n: [n(op_type, "x") for op_type in SIGNED.split()]),
    "positive functions": (
        ROWS,
        lambda n: [n(op_type, positive(n)) for op_type in ("Log", "Sqrt", "Reciprocal")],
    ),
    "with parameters": (
        ROWS,
        lambda n: [
            n("Pow", "x", 3.0),
            n("Clip", "x", -0.5, 1.0),
            n("Clip", "x", "", 0.5),
            n("PRelu", "x", n.weights(20)),
        ],
    ),
    "arithmetic": (
        ROWS,
        lambda n: [
            n(op, *pair)
            for op in ("Add", "Sub", "Mul", "Div")
            for pair in [(n.weights(5, 1), positive(n)), ("x", positive(n))]
        ],
    ),
    "variadic": (
        ROWS,
        lambda n: [
            n(op, "x", n.weights(20), n("Abs", "x")) for op in ("Sum", "Mean", "Max", "Min")
        ],
    ),
    "reductions": (
        IMAGE,
        lambda n: [
            n(f"Reduce{kind}", positive(n), axes, keepdims=len(axes) % 2)
            for kind in ("Mean", "Sum", "Max", "Min")
            for axes in ([-1], [1, 3])
        ],
    ),
    "softmax axes": ((20, 3, 40), lambda n: [n("Softmax", "x", axis=axis) for axis in (1, 2, 3)]),
    "layer norm": (
        ROWS,
        lambda n: n("LayerNormalization", "x", n.weights(5, 20), n.weights(5, 20), axis=1),
    ),
    "batch norm": (
        IMAGE,
        lambda n: n("BatchNormalization", "x", *n.weights(3, 6), np.abs(n.weights(6))),
    ),
    "reshapes": (
        IMAGE,
        lambda n: [
            n("Flatten", "x"),
            n("Squeeze", n("Unsqueeze", "x", [1, 3]), [1]),
            n("Cast", "x", to=11),
        ],
    ),
    "concat": (
        ROWS,
        lambda n: [n("Concat", "x", n("Neg", "x"), "x", axis=axis) for axis in (1, -1)],
    ),
    "slices": (
        IMAGE,
        lambda n: [
            n("Slice", "x", [-2, 1], [-99, 99], [1, -1], [-2, 3]),
            *n("Split", "x", [2, 7], axis=2, outputs=2),
        ],
    ),
    "pad": (
        IMAGE,
        lambda n: n.conv(n("Pad", n.conv("x", 6, 3, 1, 1), [0, 1, 2, 0, 0, 0, 1, 3]), 4, 2, 3, 3),
    ),
    "transposed": (IMAGE, lambda n: n("ConvTranspose", "x", n.weights(6, 2, 2, 3), strides=[2, 1])),
    "einsum": (ROWS, lambda n: n("Einsum", "x", n.weights(20, 3), equation="btd,dk->bkt")),
    "rms norm": (ROWS, lambda n: n("RMSNormalization", "x", n.weights(20))),
    "attention": ((2, 3, 4), lambda n: n("Attention", "x", "x", "x", is_causal=1)),
    **{
        kind: ((2, 4), partial(recurrent, kind, gates))
        for kind, gates in {"RNN": 1, "GRU": 3, "LSTM": 4}.items()
    },
    "requantize": (
        ROWS,
        lambda n: n(
            "DequantizeLinear", n("QuantizeLinear", "x", 0.01, np.uint8(7)), 0.01, np.uint8(7)
        ),
    ),
}


def build(case):
    shape, make = CASES[case]
    net = Net(opset=23 if case in ("rms norm", "attention") else 20, x=("N", *shape))
    outputs = make(net)
    return net.model(*([outputs] if isinstance(outputs, str) else outputs)), net


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("preset", "tolerance"), [("delta", 0.03), ("bravo", 0.07)])
def test_operator(case, preset, tolerance):
    (model, net), config = build(case), configured(preset, dimension=16)
    data = net.data(12)
    graph, inputs = transformed(model, data, config), {"x": data["x"][:3]}
    expected = onnx_runtime(model, inputs)
    assert [row for row in graph.placement() if not row.supported] == []
    assert_close(run_in_float(graph, inputs, config), expected, 1e-5)
    assert_close(on_both_engines(graph, inputs, config), expected, tolerance)


def test_every_row_of_the_table_has_a_case():
    assert set(CONVERTERS) <= {node.op_type for case in CASES for node in build(case)[0].graph.node}


HOST_CASES = {
    "the device has no Floor": lambda n: n("Floor", "x"),
    "other than zeros": lambda n: n("Pad", "x", [0, 0, 1, 0, 0, 1], mode="edge"),
    "can't compute its output": lambda n: (
        n("MaxPool", "x", kernel_shape=[2], outputs=2)[0] and "maxpool0:1"
    ),
    "exponent is computed": lambda n: n("Pow", 2.0, "x"),
    "has type int32": lambda n: n("Cast", "x", to=6),
    "isn't known before": lambda n: n(
        "Relu",
        n("Compress", "x", n("Greater", n("ReduceMax", "x", [0, 1], keepdims=0), -99.0), axis=2),
    ),
}


@pytest.mark.parametrize("reason", HOST_CASES)
def test_what_the_device_cannot_do_stays_on_the_host_with_its_reason(reason):
    net = Net(x=("N", *ROWS))
    model, data = net.model(HOST_CASES[reason](net)), net.data(1)
    graph = transformed(model, data)
    assert reason in graph.placement()[-1].reason and not graph.placement()[-1].supported
    assert_close(lt.run_functional_simulation(graph, data), onnx_runtime(model, data), 0)


def test_engines_agree_on_extreme_values():
    net = Net(x=("N", 8))
    outputs = [
        net(op, "x", net("Neg", net("Slice", "x", [-1], [-99], [1], [-1])))
        for op in ("Add", "Mul", "Div", "Max")
    ]
    model = net.model(
        *outputs,
        net("Exp", "x"),
        net("ReduceMean", "x", [1]),
        net("MatMul", "x", net.weights(8, 3)),
    )
    graph = transformed(model, net.data(4))
    pool = np.float32(
        [0, -0.0, 1e-45, 1.2e-38, -1.3e-38, 1e-20, 1, -3, 1e20, 3.4e38, -3.4e38, np.inf]
    )
    x = net.rng.choice(pool, (200, 8))
    fast, plain = (
        lt.run_functional_simulation(graph, x, engine=name) for name in ("jax", "reference")
    )
    for name in fast:
        np.testing.assert_array_equal(fast[name], plain[name], err_msg=name)
