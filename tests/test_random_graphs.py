"""Random networks on random chips: the engines agree, and both stay close to ONNX Runtime."""

import pytest
from networks import assert_close, assert_identical, on_both_engines, onnx_runtime, transformed
from random_networks import random_chip, random_network

import lt_sdk as lt
from lt_sdk.pipeline.simulate import run_in_float


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(8, 30))]
)
def test_engines_agree_and_follow_onnx_runtime(seed):
    (model, net), config = random_network(seed), random_chip(seed)
    data = net.data(16)
    graph, inputs = transformed(model, data, config), {"x": data["x"][:2]}
    expected = onnx_runtime(model, inputs)

    assert all(row.supported == (row.op_type != "Sin") for row in graph.placement())
    assert_close(run_in_float(graph, inputs, config), expected, 1e-5)
    coarse = config.hw_specs.core == "photonic" or config.hw_specs.weight_precision < 8
    assert_close(on_both_engines(graph, inputs, config), expected, 0.15 if coarse else 0.05)
    stats = lt.run_performance_simulation(graph, config)
    assert 0 < stats.total_clocks <= stats.latency_clocks


@pytest.mark.full
@pytest.mark.parametrize("seed", range(200, 206))
def test_fusion_batching_and_threads_change_no_result(seed):
    (model, net), config = random_network(seed), lt.get_default_config(["delta", "bravo"][seed % 2])
    data = net.data(5)
    graph = transformed(model, data, config)
    other = config.replace(
        {
            "sw_config.fuse_operations": False,
            "sim_params.compiled_batch_size": 3,
            "sim_params.num_runtime_threads": 1,
        }
    )
    assert_identical(
        lt.run_functional_simulation(graph, data, other),
        lt.run_functional_simulation(graph, data, config),
    )


@pytest.mark.parametrize("left_out", sorted(set(lt.get_default_config().sw_config.transforms)))
def test_any_pass_may_be_left_out(left_out):
    (model, net), config = random_network(5), lt.get_default_config()
    config = config.replace(
        {"sw_config.transforms": [name for name in config.sw_config.transforms if name != left_out]}
    )
    data = net.data(4)
    outputs = lt.run_functional_simulation(
        transformed(model, data, config), data, config, "reference"
    )
    assert_close(outputs, onnx_runtime(model, data), 0.05)
