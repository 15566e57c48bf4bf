"""Batches, subgraphs, and what a run may cost."""

import gc
import tracemalloc
import weakref

import jax
import numpy as np
import onnx
import pytest
from networks import Net, assert_close, assert_identical, onnx_runtime, transformed

import lt_sdk as lt
import lt_sdk.runtime.stages


def test_a_second_call_compiles_nothing(example, monkeypatch):
    compiled, events = [], []
    original = lt_sdk.runtime.stages.compile_subgraph
    monkeypatch.setattr(
        lt_sdk.runtime.stages,
        "compile_subgraph",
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
    with pytest.raises(lt.InputError, match="exactly 6 samples, not 5"):
        lt.run_functional_simulation(graph, data["x"][:5])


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
    with pytest.raises(lt.InputError, match=r"expects \(N, 7, 4\)"):
        lt.run_functional_simulation(graph, x[:, :5])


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
