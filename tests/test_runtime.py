"""Batches, subgraphs, and what a run may cost."""

import copy
import gc
import tracemalloc
import weakref

import jax
import numpy as np
import onnx
import pytest
from networks import Net, assert_close, assert_identical, on_both_engines, onnx_runtime, transformed
from random_networks import random_network

import lt_sdk as lt
import lt_sdk.runtime.stages
from lt_sdk.frontends.onnx_table import CONVERTERS
from lt_sdk.ops.functions import UNARY
from lt_sdk.ops.operator import Unary
from lt_sdk.settings.limits import GRAPH_FIELDS


def test_a_second_call_compiles_nothing(example, monkeypatch):
    compiled, events = [], []
    original = lt_sdk.runtime.stages.compile_together
    monkeypatch.setattr(
        lt_sdk.runtime.stages,
        "compile_together",
        lambda *args: compiled.append(1) or original(*args),
    )
    jax.monitoring.register_event_duration_secs_listener(
        lambda event, *_, **__: events.append(event)
    )
    graph = transformed(example.model, example.calibration[:4])

    lt.run_functional_simulation(graph, example.images[:3])
    assert len(compiled) == 1 and any("compile" in event for event in events)
    events.clear()
    lt.run_performance_simulation(graph, lt.get_default_config().replace({"hw_specs.clock_ghz": 2}))
    lt.run_functional_simulation(graph, example.images[:11], lt.get_default_config())
    assert len(compiled) == 1 and not events


def test_memory_does_not_grow_with_the_samples(graph, example):
    def overhead(images):
        tracemalloc.start()
        outputs = lt.run_functional_simulation(graph, images)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - outputs["logits"].nbytes

    images = example.images.astype(np.float64)  # so that converting them all at once would show
    overhead(images[:2])
    assert overhead(images) < overhead(images[:200]) + 100_000


def test_a_dropped_graph_frees_its_programs(example):
    graph = transformed(example.model, example.calibration[:4])
    lt.run_functional_simulation(graph, example.images[:1])
    program = weakref.ref(lt_sdk.runtime.stages.programs_of(graph, lt.get_default_config())[0])
    del graph
    gc.collect()
    assert program() is None


def test_what_is_remembered_of_a_model_gives_way_to_any_change(monkeypatch):
    net = Net(x=("N", 8))
    model, x = net.model(net("Sin", net("MatMul", "x", net.weights(8, 8)))), net.data(4)["x"]
    imported = lt.import_graph(model)

    def check():
        found = lt.evaluate(model, x, engine="reference").graph
        assert (
            found.with_meta(name="").to_lgf() == transformed(model, x).with_meta(name="").to_lgf()
        )
        assert lt.estimate(imported).total_clocks == lt.estimate(model).total_clocks
        return sum(node.supported for node in found.nodes)

    before = check()
    x *= 3
    check()
    model.graph.initializer[0].raw_data = np.eye(8, dtype=np.float32).tobytes()
    check()
    monkeypatch.setitem(UNARY, "sin", np.sin)
    monkeypatch.setitem(CONVERTERS, "Sin", lambda site: site.emit(Unary("sin"), site.input(0)))
    assert check() == before + 1


def test_messages_in_give_messages_out(graph, example):
    request = lt.InferenceInput(inputs=[lt.tensor_to_proto("image", example.images[:3])])
    (result,) = lt.run_functional_simulation(graph, request).results
    assert_identical(
        {result.edge_info.name: lt.tensor_from_proto(result)},
        lt.run_functional_simulation(graph, example.images[:3]),
    )


def test_programs_chain_by_their_tensors_names():
    net = Net(x=("N", 8))
    stem = net("MatMul", "x", net.weights(8, 8))
    waved = net("Sin", stem)
    model, data = net.model(net("Add", stem, waved)), net.data(5)
    graph = transformed(model, data)
    first, second = lt.compile_graph(graph)

    tensors = lt.run_program(first, data)
    by_hand = lt.run_program(second, tensors | {waved: np.sin(tensors[stem])})
    assert_close(by_hand, lt.run_functional_simulation(graph, data), 1e-3)
    assert_close(by_hand, onnx_runtime(model, data), 0.03)


def test_a_fixed_batch_takes_any_number_of_samples():
    net = Net(x=(4, 8))
    weights = net.weights(8, 3)
    model, x = net.model(net("MatMul", "x", weights)), net.weights(10, 8)
    assert_close(
        lt.run_functional_simulation(transformed(model, x), x), {"matmul0:0": x @ weights}, 0.02
    )


@pytest.mark.parametrize("batch", ["N", 6])
def test_samples_that_interact_are_never_run_apart(batch):
    net = Net(x=(batch, 8))
    model, data = net.model(net("Sub", "x", net("ReduceMean", "x", [0]))), net.data(6)
    graph = transformed(model, data)
    assert_close(lt.run_functional_simulation(graph, data), onnx_runtime(model, data), 0.02)
    fewer = {"x": data["x"][:5]}
    if batch == "N":
        assert_close(lt.run_functional_simulation(graph, fewer), onnx_runtime(model, fewer), 0.02)
    else:
        with pytest.raises(lt.InputError, match="exactly 6 samples, not 5"):
            lt.run_functional_simulation(graph, fewer)


def test_outputs_keep_their_samples_wherever_the_model_puts_them():
    net = Net(x=("N", 3, 4), shared=(4,))
    total = net("Add", "x", "shared")
    outputs = [
        net("Transpose", total, perm=[1, 0, 2]),
        net("Reshape", total, [-1, 4]),
        net("Neg", "shared"),
        net("Neg", net.weights(2)),
        "x",
    ]
    model, data = net.model(*outputs), net.data(5)
    assert_close(
        lt.run_functional_simulation(transformed(model, data), data),
        onnx_runtime(model, data),
        0.01,
    )


def test_other_symbols_take_their_size_from_the_calibration_data():
    net = Net(x=("N", "length", 4))
    model, x = net.model(net("Relu", "x")), net.weights(2, 7, 4)
    graph = transformed(model, x)
    assert_close(lt.run_functional_simulation(graph, x), onnx_runtime(model, {"x": x}), 0.01)
    assert graph.inputs[0].shape == (1, 7, 4)


def test_without_data_the_report_repeats_the_warning(example):
    with pytest.warns(lt.LTWarning, match="random data") as caught:
        report = lt.evaluate(example.model)
    assert str(caught[0].message) in report.warnings and "random data" in str(report)


def test_a_transformed_graph_is_evaluated_as_it_is(graph, example):
    report = lt.evaluate(graph, example.images[:50], example.labels[:50])
    expected = onnx_runtime(onnx.load(example.model), {"image": example.images[:50]})
    assert report.graph is graph
    assert_close(report.float_outputs, expected, 1e-5)
    assert report.accuracy == np.mean(report.outputs["logits"].argmax(1) == example.labels[:50])


def test_programs_chain_when_their_samples_are_not_on_axis_0():
    net = Net(x=("N", 8))
    turned = net("Transpose", net("MatMul", "x", net.weights(8, 5)))
    waved = net("Sin", turned)
    model, data = net.model(net("Transpose", net("Add", turned, waved))), net.data(3)
    first, second = lt.compile_graph(transformed(model, data))

    tensors = lt.run_program(first, data)
    assert tensors[turned].shape == (3, 5, 1)
    tensors[waved] = np.sin(tensors[turned])
    outputs = lt.run_program(second, {edge.name: tensors[edge.name] for edge in second.inputs})
    assert_close(outputs, onnx_runtime(model, data), 0.03)


@pytest.mark.parametrize("length", ["N", 6])
def test_a_running_sum_is_noticed_even_in_silence(length):
    net = Net(x=(length, 4))
    model, data = net.model(net("CumSum", net("Relu", "x"), 0)), net.data(6)
    graph = transformed(model, np.zeros((6, 4), np.float32))
    assert_close(lt.run_functional_simulation(graph, data), onnx_runtime(model, data), 0.01)
    assert graph.meta.samples_interact


@pytest.mark.parametrize("then_dense", [False, True])
def test_a_bare_squeeze_takes_any_number_of_samples(then_dense):
    net = Net(x=("N", 3, 4, 4))
    y = net("Squeeze", net("GlobalAveragePool", "x"))
    model = net.model(net("Gemm", y, net.weights(3, 2)) if then_dense else y)
    data = net.data(9)
    graph, inputs = transformed(model, data), {"x": data["x"][:5]}
    assert_close(lt.run_functional_simulation(graph, inputs), onnx_runtime(model, inputs), 0.03)


def test_token_numbers_passed_as_floats_stay_exact():
    net = Net(x=("N", 4, 1))
    tokens = net("Cast", net("Add", net("Squeeze", "x", [2]), 1.0), to=7)
    model = net.model(net("MatMul", net("Gather", net.weights(5000, 6), tokens), net.weights(6, 2)))
    data = {"x": net.rng.integers(0, 4999, (9, 4, 1)).astype(np.float32)}
    graph = transformed(model, data)
    assert [row.op_type for row in graph.placement() if row.supported] == ["MatMul"]
    assert_close(lt.run_functional_simulation(graph, data), onnx_runtime(model, data), 0.02)


def test_raw_features_are_centred_on_the_host():
    net = Net(x=("N", 3))
    model = net.model(net("MatMul", net("Sub", "x", np.float32([2000, 0, 0])), net.weights(3, 2)))
    data = {"x": net.data(30)["x"] + np.float32([2000, 0, 0])}
    graph = transformed(model, data)
    assert [row.supported for row in graph.placement()] == [False, True] and not graph.meta.warnings
    assert_close(lt.run_functional_simulation(graph, data), onnx_runtime(model, data), 0.03)


def test_a_chip_with_an_untransformed_graph_gets_a_warning(example):
    with pytest.warns(lt.LTWarning, match="float model's outputs"):
        lt.run_functional_simulation(
            lt.import_graph(example.model), example.images[:1], lt.get_default_config("bravo")
        )


def test_settings_that_come_too_late_are_reported(graph, example):
    config = lt.get_default_config().replace({"sw_config.activation_calibration": "kl"})
    (warning,) = lt.evaluate(graph, example.images[:2], config=config).warnings
    assert "sw_config.activation_calibration = mse" in warning


@pytest.mark.filterwarnings("ignore::lt_sdk.LTWarning")  # Some settings come too late.
@pytest.mark.full
def test_a_warm_compile_gives_what_a_cold_one_gives(graph):
    usual = lt.get_default_config()
    for path, value in usual.settings().items():
        if isinstance(value, int | float) and path.split(".")[-1] not in GRAPH_FIELDS:
            others = {bool: not value, int: value + 1, float: 0.9 * value or 0.25}
            config = usual.replace({path: others[type(value)]})
            lt.compile_graph(graph, usual)
            (warm,), (cold,) = (
                lt.compile_graph(each, config) for each in (graph, copy.deepcopy(graph))
            )
            assert lt.encode(warm) == lt.encode(cold), path


def test_a_mask_before_a_pool_leaves_the_pool_to_the_host():
    net = Net(x=("N", 2, 8))
    masked = net("Add", "x", np.float32([0, -1e9] * 4))
    model = net.model(net("MaxPool", masked, kernel_shape=[2], strides=[2]))
    graph = transformed(model, data := net.data(4))
    assert "quantizing" in graph.placement()[1].reason and not graph.meta.warnings
    assert_close(lt.run_functional_simulation(graph, data), onnx_runtime(model, data), 0.01)


def test_a_mask_of_minus_infinity_may_be_an_input():
    net = Net(x=("N", 8), mask=("N", 8))
    model = net.model(
        net("Softmax", net("Add", net("MatMul", "x", net.weights(8, 8, fan_in=8)), "mask"))
    )
    data = net.data(6) | {"mask": np.triu(np.full((6, 8), -np.inf, np.float32), 2)}
    assert_close(
        lt.run_functional_simulation(transformed(model, data), data),
        onnx_runtime(model, data),
        0.02,
    )


def test_host_nodes_of_the_newest_opset_run():
    net = Net(x=("N", 4), opset=onnx.defs.onnx_opset_version())
    weights = net.weights(4, 3)
    model, data = net.model(net("Sin", net("Gemm", "x", weights))), net.data(5)
    graph = transformed(model, data)
    assert [row.supported for row in graph.placement()] == [True, False] and not graph.meta.warnings
    assert_close(
        lt.run_functional_simulation(graph, data), {"sin1:0": np.sin(data["x"] @ weights)}, 0.03
    )


@pytest.mark.full
def test_a_chain_of_5000_nodes():
    net, x = Net(x=("N", 4)), "x"
    for _ in range(5000):
        x = net("Neg", x)
    data = {"x": np.float32([[1, 2, 3, 4]])}
    graph = transformed(net.model(x), data)
    assert_identical(lt.run_functional_simulation(graph, data, engine="reference"), {x: data["x"]})
    assert lt.run_performance_simulation(graph).total_clocks > 5000


def test_a_program_of_several_segments_runs_as_one(monkeypatch):
    monkeypatch.setattr("lt_sdk.funcsim.segments.LONGEST", 2)
    for seed in (3, 13):
        model, net = random_network(seed, host_nodes=False)
        on_both_engines(transformed(model, data := net.data(2)), data)


def test_samples_that_interact_behind_an_argmax_are_noticed():
    for seed in range(5):
        net = Net(seed, x=("N", 8))
        centred = net("Sub", "x", net("ReduceMean", "x", [0]))
        model = net.model(net("ArgMax", net("MatMul", centred, net.weights(8, 2)), axis=1))
        assert transformed(model, net.data(40)).meta.samples_interact


def test_rounding_is_noticed_behind_an_argmax():
    net = Net(x=("N", 4))
    model = net.model(
        net("ArgMax", net("MatMul", net("Sub", "x", 1013.0), net.weights(4, 3)), axis=1)
    )
    graph = transformed(model, net.data(8)["x"] * 5 + 1013)
    assert [row.supported for row in graph.placement()] == [False, True, False]
    assert "bfloat16" in graph.placement()[0].reason and not graph.meta.warnings
