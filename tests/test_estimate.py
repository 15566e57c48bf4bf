"""`lt.estimate` against the detailed scheduler, and against counts made by hand."""

import json
import tracemalloc

import numpy as np
import pytest
from networks import Net, configured, on_both_engines, transformed
from pytest import approx
from random_networks import random_chip, random_network

import lt_sdk as lt


def assert_agrees(cost, stats):
    for name in ("total_clocks", "latency_clocks", "energy_pj"):
        assert getattr(cost, name) == approx(getattr(stats, name), rel=0.03), name
    assert (cost.macs, cost.dram_bytes) == (stats.macs + stats.host_macs, stats.dram_bytes)
    assert cost.stats.traffic_bytes == stats.traffic_bytes
    assert sum(cost.layers.column("total_clocks")) == cost.total_clocks


@pytest.mark.parametrize("seed", range(310, 322))
def test_random_programs(seed):
    graph, config = lt.import_graph(random_network(seed)[0]), random_chip(seed)
    assert_agrees(lt.estimate(graph, config), lt.run_performance_simulation(graph, config))


def dense_chain(between, layers=6, size=1024):
    net, x = Net(x=("N", size)), "x"
    for index in range(layers):
        x = net("MatMul", net(between, x) if index else x, net.weights(size, size, fan_in=size))
    return net.model(x), net


@pytest.mark.parametrize("rows", [100, 600, 2700])
def test_weights_that_change_between_subgraphs_cost_what_streamed_ones_do(rows):
    config = configured(umem_rows_per_bank=rows)
    graphs = [lt.import_graph(dense_chain(between)[0]) for between in ("Tanh", "Sin")]
    whole, split = (lt.run_performance_simulation(each, config) for each in graphs)
    assert split.total_clocks == approx(whole.total_clocks, rel=0.06)
    assert split.energy_pj == approx(whole.energy_pj, rel=0.06)
    missing = (6 * 64 * 68 - 8 * rows) * 256
    assert missing <= split.dram_bytes <= missing + 4 * 204 * 256
    assert not any("weights" in text for text in split.caveats)
    assert_agrees(cost := lt.estimate(graphs[1], config), split)
    assert cost.bound == "dram"


def test_subgraphs_that_share_a_chip_give_the_same_outputs():
    model, net = dense_chain("Sin", layers=3, size=256)
    graph, data = transformed(model, net.data(4)), net.data(2)
    tight = configured(umem_rows_per_bank=75)
    assert lt.estimate(graph).dram_bytes == 0 < lt.estimate(graph, tight).dram_bytes
    (found,), (usual,) = (on_both_engines(graph, data, each).values() for each in (tight, None))
    np.testing.assert_array_equal(found, usual)


@pytest.mark.parametrize(
    ("shape", "width", "changes", "bound"),
    [
        ((1, 512), 512, {"hw_specs.timing.link_rows_per_clock": 1}, "weights"),
        ((1, 512), 512, {"hw_specs.umem_rows_per_bank": 60}, "dram"),
        ((1, 400, 512), 512, {}, "link"),
        ((1, 400, 512), 512, {"hw_specs.timing.link_rows_per_clock": 100}, "array"),
    ],
)
def test_the_bound(shape, width, changes, bound):
    net = Net(x=shape)
    model = net.model(net("MatMul", "x", net.weights(shape[-1], width)))
    cost = lt.estimate(model, configured().replace(changes))
    assert cost.bound == bound == json.loads(json.dumps(cost.to_dict()))["bound"]


@pytest.mark.parametrize("dram", [{}, {"hw_specs.dram.kind": "lpddr5"}], ids=["shared", "own"])
def test_a_layer_in_pieces(dram):
    net = Net(x=(640, 256))
    graph = lt.import_graph(net.model(net("MatMul", "x", net.weights(256, 1536))))
    config = configured().replace({"hw_specs.sram.capacity_gb": 3e-4} | dram)
    stats = lt.run_performance_simulation(graph, config)
    assert stats.traffic_bytes["host_out"] == 2 * 640 * 1536 > stats.umem_rows * stats.row_bytes
    assert_agrees(lt.estimate(graph, config), stats)


def test_a_link_that_falls_behind_slowly():
    net = Net(x=(2051, 192))
    graph = lt.import_graph(net.model(net("MatMul", "x", net.weights(192, 256))))
    config = configured("bravo").replace({"hw_specs.sram.capacity_gb": 3e-4})
    assert_agrees(lt.estimate(graph, config), lt.run_performance_simulation(graph, config))


def test_element_wise_work_is_bound_by_the_alus():
    net = Net(x=(1, 400, 128))
    model = net.model(net("Softmax", net("Softmax", "x")))
    fast_link = configured().replace({"hw_specs.timing.link_rows_per_clock": 100})
    assert lt.estimate(model, fast_link).bound == "alu"


def test_weights_in_files_of_their_own_are_never_opened(tmp_path):
    size, net = 2**16, Net(x=("N", 2**16))
    model = net.model(net("MatMul", "x", "w"))
    weights = model.graph.initializer.add(name="w", dims=[size, size], data_type=1, data_location=1)
    weights.external_data.add(key="location", value="absent.bin")
    weights.external_data.add(key="length", value=str(4 * size**2))
    (tmp_path / "large.onnx").write_bytes(model.SerializeToString())
    tracemalloc.start()
    cost = lt.estimate(tmp_path / "large.onnx", inputs=(3, size))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (cost.macs, cost.stats.samples) == (3 * size**2, 3) and peak < 20e6
    assert cost.dram_bytes == approx(size**2 * 68 / 64, rel=0.02)


def test_open_sizes_come_from_the_inputs():
    net = Net(x=("N", "T", 64))
    model = net.model(net("MatMul", "x", net.weights(64, 80)))
    for inputs in (np.empty((1, 9, 64)), {"x": (1, 9, 64)}, [np.empty((1, 9, 64))]):
        assert lt.estimate(model, inputs=inputs).macs == 9 * 64 * 80
    for inputs, words in [(None, "all its sizes"), ({"y": (1,)}, "'y'"), (3.5, "or a shape")]:
        with pytest.raises(lt.InputError, match=words):
            lt.estimate(model, inputs=inputs)


def test_a_network_of_integers_needs_no_assumption():
    example = lt.zoo.fashion_mnist_binarized()
    stats = lt.run_performance_simulation(transformed(example.model, example.calibration[:2]))
    assert_agrees(cost := lt.estimate(example.model), stats)
    assert not cost.assumptions


def test_work_on_the_host_is_counted_as_on_the_device():
    net = Net(x=("N", 6, 9, 9))
    x = net.conv("x", 6, 8, 3, 3, group=2, dilations=[2, 1])
    x = net("MatMul", x, net("Transpose", x, perm=[0, 1, 3, 2]))
    model = net.model(net("Gemm", net("Flatten", x), net.weights(10, 200), transB=1))
    on_host = configured().replace({"sw_config.host_op_types": ["Conv", "MatMul", "Gemm"]})
    by_hand = 8 * 5 * 7 * 27 + 8 * 5 * 5 * 7 + 200 * 10
    assert lt.estimate(model).macs == lt.estimate(model, on_host).stats.host_macs == by_hand
    assert "cover 0% of the model" in repr(lt.estimate(model, on_host))


@pytest.mark.full
@pytest.mark.parametrize("preset", ["delta", "bravo"])
def test_a_module_on_the_meta_device_costs_what_the_real_one_does(preset):
    torch = pytest.importorskip("torch")

    def build():
        nn = torch.nn
        layer = nn.TransformerEncoderLayer(128, 4, 256, batch_first=True)
        return nn.Sequential(nn.Conv1d(3, 20, 1), nn.BatchNorm1d(20), nn.ReLU(), layer)

    torch.manual_seed(0)
    module, x, config = build(), torch.randn(1, 3, 128), configured(preset)
    for each in module.parameters():
        torch.nn.init.normal_(each, std=0.1)
    with torch.device("meta"):
        cost = lt.estimate(build(), config, torch.empty(1, 3, 128))
    graph = lt.transform_graph(lt.import_graph(module, example_inputs=x), config, x)
    stats = lt.run_performance_simulation(graph)
    assert_agrees(lt.estimate(module, config, x.to("meta")), stats)
    assert_agrees(cost, stats)
    assert module.training


@pytest.mark.full
def test_host_work_in_pytorch_and_tensorflow():
    torch, keras = pytest.importorskip("torch"), pytest.importorskip("keras")
    nn = torch.nn
    module = nn.Sequential(nn.Conv1d(4, 6, 3), nn.ConvTranspose1d(6, 2, 3), nn.Linear(10, 5))
    layers = [keras.layers.Conv2D(6, 3), keras.layers.DepthwiseConv2D(2), keras.layers.Dense(5)]
    model = keras.Sequential([keras.Input((8, 8, 4)), *layers])
    cases = [
        (module, torch.empty(1, 4, 10), 6 * 8 * 12 + 6 * 8 * 6 + 2 * 10 * 5),
        (model, None, 36 * 6 * 36 + 25 * 6 * 4 + 25 * 6 * 5),
    ]
    for each, inputs, by_hand in cases:
        names = [row.name for row in lt.import_graph(each, example_inputs=inputs).placement()]
        on_host = configured().replace({"sw_config.host_nodes": names})
        assert lt.estimate(each, on_host, inputs).stats.host_macs == by_hand
        stats = lt.estimate(each, inputs=inputs).stats
        assert stats.macs + stats.host_macs == by_hand
