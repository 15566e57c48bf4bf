"""Integer graphs come out exact on a digital core. The oracle is Python's own arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from networks import configured, on_both_engines

import lt_sdk as lt
from lt_sdk.calibration.adc import calibrate_adcs
from lt_sdk.ir.graph import LightGraph, Meta
from lt_sdk.ops.builder import Builder
from lt_sdk.ops.integer import IntegerConv, IntegerMatMul, IntegerMaxPool, Threshold
from lt_sdk.ops.layout import Reshape
from lt_sdk.ops.operator import Binary
from lt_sdk.ops.windows import Window
from lt_sdk.proto.tensors import Edge
from lt_sdk.transforms.fold_phasify import fold_phasify


def building(dtype, *shape):
    x = Edge("x", dtype, (1, *shape), batch_axis=0)
    return Builder(LightGraph((), (x,), (x,), meta=Meta(framework="onnx")))


def for_device(builder, config):
    graph = builder.finish().replace(outputs=(replace(builder.edges["y"], batch_axis=0),))
    graph = calibrate_adcs(fold_phasify(graph, config), config, observe=None, real_data=False)
    return graph.with_meta(
        hardware=config.hw_specs.SerializeToString(), software=config.sw_config.SerializeToString()
    )


def dense(low, high, matrix, config):
    builder = building("int32", len(matrix))
    operands = ["x", builder.constant("w", matrix)]
    builder.add(IntegerMatMul(low=low, high=high), operands, ("dense",), "y", "int32")
    return for_device(builder, config)


@pytest.mark.parametrize(
    ("low", "high", "largest", "hardware"),
    [
        (0, 1, 1, {}),
        (0, 255, 128, {}),
        (-32768, 32767, 200, {}),
        (3, 200, 32768, {"dimension": 16}),
        (-(2**22), 2**22, 1, {"input_precision": 3, "weight_precision": 2}),
    ],
)
def test_wide_operands_are_sliced_exactly(low, high, largest, hardware):
    rng = np.random.default_rng(0)
    matrix = rng.integers(-largest, max(largest, 2), (150, 20))
    matrix[:, 0] = -largest
    x = rng.integers(low, high + 1, (4, 150), np.int32)
    x[0], x[1] = low, high
    graph = dense(low, high, matrix, configured(**hardware))
    np.testing.assert_array_equal(on_both_engines(graph, x)["y"], x @ matrix)


def test_the_adc_is_set_for_the_worst_case_and_costs_only_when_sums_outgrow_it():
    rng = np.random.default_rng(0)
    matrix, x = rng.choice([-1, 1], (150, 20)), rng.integers(0, 2, (20, 150), np.int32)
    x[0] = matrix[:, 0] > 0
    exact, coarse = (
        on_both_engines(dense(0, 1, matrix, configured("bravo", output_precision=bits)), x)["y"]
        for bits in (8, 4)
    )
    np.testing.assert_array_equal(exact, x @ matrix)
    assert 0 < np.abs(coarse - exact).max() <= 3 * 3.5  # half a step in each of three tiles


@pytest.mark.parametrize("batch", [1, 3])
def test_a_threshold_network(batch):
    rng, builder = np.random.default_rng(0), building("uint8", 6, 6, 3)
    kernels, bias = rng.integers(-128, 128, (27, 20)), rng.integers(-9999, 9999, (1, 1, 1, 20))
    thresholds = np.sort(rng.integers(-70_000, 70_000, (3, 1, 1, 1, 20)), axis=0)
    same = Window((3, 3), (1, 1), (1, 1), (1, 1), (1, 1), (0, 0)).geometry
    halve = Window((2, 2), (2, 2), (1, 1), (0, 0), (0, 0), (0, 0)).geometry
    value = "x"
    for operator, constants, dtype in [
        (IntegerConv(**same, low=0, high=255), [kernels], "int32"),
        (Binary("add"), [bias], "int32"),
        (IntegerMaxPool(**halve), [], "int32"),
        (Threshold(2, -3), [thresholds], "int8"),
    ]:
        operands = [value, *(builder.constant("c", each) for each in constants)]
        value = builder.add(operator, operands, ("layer",), dtype=dtype)
    builder.add(Reshape((1, 180)), [value], ("flatten",), "y")
    config = configured(dimension=16).replace({"sim_params.compiled_batch_size": batch})
    graph, x = for_device(builder, config), rng.integers(0, 256, (4, 6, 6, 3), np.uint8)

    padded = np.pad(x.astype(int), [(0, 0), (1, 1), (1, 1), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
    sums = np.einsum("nhwcij,ijcf->nhwf", windows, kernels.reshape(3, 3, 3, 20)) + bias
    pooled = sums.reshape(4, 3, 2, 3, 2, 20).max(axis=(2, 4))
    expected = (2 * (pooled >= thresholds).sum(axis=0) - 3).reshape(4, -1)
    np.testing.assert_array_equal(on_both_engines(graph, x, config)["y"], expected)
    program = lt.decode(lt.encode(lt.compile_graph(graph, config)[0]))
    np.testing.assert_array_equal(lt.run_program(program, x)["y"], expected)
    assert lt.run_performance_simulation(graph, config).total_clocks > 0
