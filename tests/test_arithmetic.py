"""The device's numbers against the machine model's rules, written out again with plain loops."""

import numpy as np
import pytest
from ml_dtypes import bfloat16
from networks import Net, assert_close, configured, on_both_engines, onnx_runtime, transformed

import lt_sdk as lt


def stored(x):
    return np.asarray(x, np.float32).astype(bfloat16).astype(np.float32)


def sixteen_bits(x):
    fraction, exponent = np.frexp(x)
    return np.ldexp(np.round(fraction * 2**16), exponent - 16)


def by_the_rules(x, weights, quantization, chip):
    scale, zero_point = np.float32(quantization.input_scale), quantization.zero_point
    codes = np.clip(np.round(stored(x) * (1 / scale)) + zero_point, -128, 127).astype(int)
    total = np.zeros((len(x), weights.shape[1]), np.float32)
    for tile, start in enumerate(range(0, len(weights), chip.dimension)):
        rows = slice(start, start + chip.dimension)
        weight_scale = np.abs(weights[rows]).max(axis=0) / np.float32(
            2 ** (chip.weight_precision - 1) - 1
        )
        weight_codes = np.round(weights[rows] / weight_scale).astype(int)
        if chip.core == "digital":
            sums = (codes[:, rows] - zero_point) @ weight_codes
        else:
            sums = -(zero_point + 128) * weight_codes.sum(axis=0)
            high, low = np.divmod(codes[:, rows] + 128, 16)
            for part, shift, step in zip(
                (low, high), (1, 16), quantization.adc_steps[tile], strict=True
            ):
                reading = np.round((part @ weight_codes).astype(np.float32) * (1 / step))
                sums = sums + np.clip(reading, -128, 127) * step * shift
        total += (sixteen_bits(sums) * stored(scale * weight_scale)).astype(np.float32)
    return stored(total)


@pytest.mark.parametrize("preset", ["delta", "bravo"])
@pytest.mark.parametrize("signed", [True, False])
def test_a_product_follows_the_rules_bit_for_bit(preset, signed):
    net = Net(x=("N", 300))
    config = lt.get_default_config(preset).replace({"sw_config.bias_correction": False})
    weights = net.weights(300, 400)
    model, x = net.model(net("MatMul", "x", weights)), net.data(40)["x"]
    x = x if signed else np.abs(x)
    graph = transformed(model, x[:20], config)
    quantization = graph.nodes[0].quantization
    assert quantization.zero_point == (0 if signed else -128)
    (found,) = on_both_engines(graph, x[15:] * 1.5, config).values()
    np.testing.assert_array_equal(
        found, by_the_rules(x[15:] * 1.5, weights, quantization, config.hw_specs)
    )


def error_of(example, config):
    report = lt.evaluate(example.model, example.images[:40], None, config, example.calibration[:32])
    return report.relative_error["logits"]


@pytest.mark.parametrize(
    ("preset", "field"),
    [
        ("bravo", "output_precision"),
        ("delta", "output_precision"),
        ("delta", "weight_precision"),
        ("delta", "input_precision"),
        ("delta", "pool_precision"),
    ],
)
def test_fewer_bits_cost_accuracy(example, preset, field):
    assert error_of(example, configured(preset, **{field: 3})) > 3 * error_of(
        example, configured(preset)
    )


@pytest.mark.parametrize("method", ["max_abs", "percentile", "mse", "kl"])
def test_every_calibration_method_works(example, method):
    changes = {"sw_config.activation_calibration": method, "sw_config.adc_calibration": method}
    assert error_of(example, configured("bravo").replace(changes)) < 0.1


def test_a_models_own_scales_are_kept_and_need_no_data(recwarn):
    net = Net(x=("N", 30))
    x = net(
        "DequantizeLinear", net("QuantizeLinear", "x", 0.0123, np.uint8(100)), 0.0123, np.uint8(100)
    )
    codes = net.rng.integers(-90, 90, (30, 4)).astype(np.int8)
    model = net.model(
        net("MatMul", x, net("DequantizeLinear", codes, np.float32([0.1, 0.2, 0.3, 0.4])))
    )
    graph = transformed(model, None)
    (quantization,) = (node.quantization for node in graph.nodes if node.quantization)

    assert (quantization.input_scale, quantization.zero_point) == (np.float32(0.0123), -28)
    np.testing.assert_array_equal(quantization.weight_codes, codes)
    assert not [each for each in recwarn if each.category is lt.LTWarning]
    data = {"x": stored(net.data(20)["x"])}
    assert_close(on_both_engines(graph, data), onnx_runtime(model, data), 0.005)


@pytest.mark.parametrize(
    ("between", "after"),
    [
        ((), ("Pad", [0, 0, 1, 0, 0, 1])),
        ((), ("Relu",)),
        (("Identity",), ()),
        (("Clip", np.int8(-7), np.int8(7)), ()),
    ],
)
def test_scales_are_kept_across_nodes_that_keep_the_grid(between, after):
    net = Net(x=("N", 3, 8))
    x = net("QuantizeLinear", "x", 0.25, np.int8(0))
    x = net(
        "DequantizeLinear", net(between[0], x, *between[1:]) if between else x, 0.25, np.int8(0)
    )
    model = net.model(net.conv(net(after[0], x, *after[1:]) if after else x, 3, 4, 3))
    data = {"x": stored(net.data(6)["x"])}
    graph = transformed(model, data)
    assert [node.quantization.input_scale for node in graph.nodes if node.quantization] == [0.25]
    assert_close(on_both_engines(graph, data), onnx_runtime(model, data), 0.01)


def test_a_relu_that_exists_only_as_clipping_still_counts_in_float(tmp_path):
    net = Net(x=("N", 8))
    x = net("DequantizeLinear", net("QuantizeLinear", "x", 0.02, np.uint8(0)), 0.02, np.uint8(0))
    model, data = net.model(net("MatMul", x, net.weights(8, 8))), net.data(20)
    lt.export_graph(transformed(model, data), tmp_path / "net.lgf")
    assert_close(
        lt.evaluate(tmp_path / "net.lgf", data).float_outputs, onnx_runtime(model, data), 1e-5
    )
