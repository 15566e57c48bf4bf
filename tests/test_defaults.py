"""What a graph does when it is told nothing: its configuration, its data, each layer's scaling."""

import importlib

import numpy as np
import pytest
from networks import Net, assert_close, assert_identical, on_both_engines, onnx_runtime, transformed

import lt_sdk as lt
from lt_sdk.calibration.bias import with_corrections_added
from lt_sdk.pipeline.simulate import run_in_float
from lt_sdk.proto.inference_pb2 import InferenceInput
from lt_sdk.proto.tensors import tensor_to_proto

run, NOISY = lt.run_functional_simulation, lt.get_default_config("bravo-noisy")


def dense(scale=1):
    net = Net(x=("N", 16))
    model = net.model(net("MatMul", "x", net.weights(16, 8, fan_in=16)))
    return model, {"x": net.data(12)["x"] * np.float32(scale)}


def reloaded(graph, path, config=None):
    lt.export_graph(graph, path, config)
    return lt.import_graph(path)


def test_the_noise_goes_wherever_the_graph_does(tmp_path):
    model, data = dense()
    graph = transformed(model, data, config := NOISY.replace({"sim_params.seed": 5}))
    (name, noisy), *_ = (expected := run(graph, data, config)).items()
    assert (noisy != run(graph, data, lt.get_default_config("bravo"))[name]).any()
    for each in (graph, *(reloaded(graph, tmp_path / name) for name in ("a.lgf", "a.onnx"))):
        assert_identical(run(each, data, engine="reference"), expected)
    program = lt.decode(lt.encode(lt.compile_graph(graph)[0]))
    assert_identical(lt.run_program(program, data, engine="reference"), expected)
    np.testing.assert_array_equal(lt.runtime.session(tmp_path / "a.onnx").run(None, data)[0], noisy)
    assert lt.explain(graph, data, max_batches=1)[0]["adc_noise_lsb"] > 0

    quiet = transformed(model, data, lt.get_default_config("bravo"))
    assert_identical(run(reloaded(quiet, tmp_path / "b.lgf", config), data), expected)


@pytest.mark.filterwarnings("ignore:No calibration data", "ignore:Fine-tuning")
def test_a_graph_without_data_is_calibrated_on_each_calls_inputs(tmp_path):
    (model, large), (_, small) = dense(300), dense(1 / 300)
    graph = transformed(model, None)
    for each in (graph, *(reloaded(graph, tmp_path / name) for name in ("a.lgf", "a.onnx"))):
        for data in (large, small, large):
            found = run(each, data, engine="reference")
            assert_identical(found, run(transformed(model, data), data, engine="reference"))
            assert_close(found, onnx_runtime(model, data), 0.03)
    assert lt.explain(graph, large, max_batches=1)[0]["own_error"] < 0.03
    assert lt.fine_tune(graph, large, epochs=1).imported is None


@pytest.mark.filterwarnings("ignore:No calibration data")
def test_fixed_scales_from_random_data_are_refused_where_they_would_be_used():
    model, data = dense()
    graph = transformed(model, None)
    program = lt.decode(lt.encode(lt.compile_graph(graph)[0]))
    session = lt.runtime.session(lt.export_graph(graph))
    with pytest.raises(lt.ModelError, match="saw no calibration data"):
        lt.run_program(program, data, engine="reference")
    with pytest.raises(lt.ModelError, match="saw no calibration data"):
        session.run(None, data)


@pytest.mark.full
@pytest.mark.filterwarnings("ignore:No calibration data")
@pytest.mark.parametrize("framework", ["torch", "keras"])
def test_a_model_exported_without_data_is_calibrated_on_its_inputs(framework):
    package, x = importlib.import_module(framework), dense(300)[1]["x"]
    if framework == "torch":
        model, given = package.nn.Linear(16, 4).requires_grad_(False), package.tensor(x)
        imported = lt.import_graph(model, example_inputs=given)
    else:
        model, given = package.Sequential([package.Input((16,)), package.layers.Dense(4)]), x
        imported = lt.import_graph(model)
    graph = lt.transform_graph(imported)
    ((name, expected),), found = run(graph, x).items(), lt.export_graph(graph)(given)
    np.testing.assert_array_equal(found if framework == "torch" else found[name], expected)
    assert_close({name: expected}, {name: np.asarray(model(given))}, 0.03)


def with_outliers():
    "Two layers: one sees large tokens and channels, and one the tame outputs of a tanh."
    net = Net(x=("N", 8, 64))
    sizes = np.float32(np.where(np.arange(64) % 32 == 3, 200, 1))
    first = net("MatMul", "x", net.weights(64, 64, fan_in=64) / sizes[:, None])
    hidden = net("Tanh", net("Add", first, net.weights(64)))
    model = net.model(net("MatMul", hidden, net.weights(64, 16, fan_in=64)))
    return model, *({"x": (net.data(8)["x"] + 1) * sizes} for _ in range(2))


def test_each_layer_gets_the_scaling_that_it_needs(tmp_path):
    model, calibration, data = with_outliers()
    graph, expected = transformed(model, calibration), onnx_runtime(model, data)
    assert lt.clipping_rates(graph).column("scaling") == ["dynamic, balanced", "static"]
    assert_close(found := on_both_engines(graph, data), expected, 0.05)
    assert_close(run_in_float(graph, data, lt.get_default_config()), expected, 1e-4)
    assert_identical(run(reloaded(graph, tmp_path / "a.onnx"), data, engine="reference"), found)
    assert with_corrections_added(graph) is graph


@pytest.mark.filterwarnings("ignore:Quantizing")
@pytest.mark.parametrize(
    ("overall", "own", "expected"),
    [
        (False, {}, ["static", "static"]),
        (True, {}, ["dynamic", "dynamic"]),
        (True, {"dynamic_input_scaling": False}, ["static", "dynamic"]),
        (False, {"dynamic_input_scaling": True}, ["dynamic", "static"]),
        (None, {"activation_calibration": "max_abs"}, ["static", "static"]),
    ],
)
def test_the_users_scaling_wins(overall, own, expected):
    model, calibration, _ = with_outliers()
    changes = {"sw_config.layers": {"matmul0": own}} if own else {}
    changes |= {} if overall is None else {"sw_config.dynamic_input_scaling": overall}
    graph = transformed(model, calibration, lt.get_default_config().replace(changes))
    assert lt.clipping_rates(graph).column("scaling") == expected


@pytest.mark.parametrize("bits", [4, 8])
@pytest.mark.filterwarnings("ignore:Quantizing")
def test_a_convolutional_network_keeps_one_scale_for_each_layer(example, bits):
    config = lt.get_default_config().replace({"hw_specs.input_precision": bits})
    graph = transformed(example.model, example.calibration[:16], config)
    assert set(lt.clipping_rates(graph).column("scaling")) == {"static"}


def test_rounding_is_cured_whatever_else_is_warned_of():
    net = Net(x=("N", 8))
    tame = net("Tanh", net("Sub", net("Mul", "x", 2.0), 4000.0))
    model = net.model(net("MatMul", tame, net.weights(8, 4, fan_in=8)))
    data = {"x": net.data(16)["x"] / 2 + 2000}
    with pytest.warns(lt.LTWarning, match="Another matter"):
        graph = lt.transform_graph(
            lt.import_graph(model).with_warning("Another matter"), None, data
        )
    assert [row.supported for row in graph.placement()] == [False, False, True, True]
    assert_close(run(graph, data, engine="reference"), onnx_runtime(model, data), 0.03)


def test_what_a_product_spoils_is_warned_of():
    net = Net(x=("N", 2))
    model = net.model(net("MatMul", "x", np.float32([[1], [-1]])))
    with pytest.warns(lt.LTWarning, match="bfloat16.*'matmul0'"):
        graph = transformed(model, net.data(16)["x"] + 2000)
    assert graph.placement()[0].supported


def test_a_message_is_answered_with_checksums_and_histograms():
    model, data = dense()
    flags = ("debug_info.collect_checksums", "sweep_info.convert_graph_to_debug_mode")
    config = lt.get_default_config().replace({f"sw_config.{flag}": True for flag in flags})
    graph, message = transformed(model, data, config), InferenceInput()
    message.inputs.append(tensor_to_proto("x", data["x"]))
    reply, plain = (run(graph, each, engine="reference") for each in (message, data))
    assert [row.checksum or None for row in reply.checksums] == plain.checksums.column("checksum")
    assert list(reply.histograms["matmul0"].counts) == plain.histograms["matmul0"].counts.tolist()
