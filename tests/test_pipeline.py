"""The ways into and out of the road, through the public names."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from networks import Net, assert_close, assert_identical, onnx_runtime, transformed

import lt_sdk as lt


def test_a_saved_graph_gives_the_same_outputs_in_a_new_process(graph, example, tmp_path):
    lt.export_graph(graph, tmp_path / "net.lgf")
    np.save(tmp_path / "x.npy", example.images[:4])
    script = """
import numpy as np, lt_sdk as lt
np.savez("y.npz", **lt.run_functional_simulation(lt.import_graph("net.lgf"), np.load("x.npy")))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert_identical(
        dict(np.load(tmp_path / "y.npz")), lt.run_functional_simulation(graph, example.images[:4])
    )


def test_a_transformed_graph_goes_out_as_onnx_and_comes_back(graph, example, tmp_path):
    path, inputs = tmp_path / "net.onnx", {"image": example.images[:4]}
    lt.export_graph(graph, path)
    expected = lt.run_functional_simulation(graph, inputs)
    assert_identical({"logits": lt.runtime.session(path).run(None, inputs)[0]}, expected)
    for model in (path, lt.export_graph(graph)):
        assert_identical(lt.run_functional_simulation(lt.import_graph(model), inputs), expected)


def test_an_untransformed_graph_comes_back_with_its_metadata():
    net = Net(b=("N", 2), a=("N", 2))
    model = net.model(net("Sub", "a", "b"), net("Add", "a", net.weights(2)))
    model.doc_string, model.model_version = "two ways", 7
    onnx.helper.set_model_props(model, {"licence": "none"})
    assert lt.export_graph(lt.import_graph(model)) == model


@pytest.mark.parametrize(
    "edges",
    [
        {"x": (None, 7, 4)},
        {"x": ("N", np.int64(7), -1)},
        [lt.EdgeInfo(name="x", shape={"dims": [{}, {"size": 7}, {}]})],
    ],
)
def test_input_edges_stand_in_for_data(edges):
    net = Net(x=("N", "length", 4))
    model = net.model(net("MatMul", "x", net.weights(4, 3)))
    with pytest.raises(lt.InputError, match="Can't make up data"):
        transformed(model, None)
    with pytest.warns(lt.LTWarning, match="random data"):
        graph = lt.transform_graph(lt.import_graph(model, input_edges=edges))
    inputs = {"x": net.weights(3, 7, 4, fan_in=4)}
    assert_close(lt.run_functional_simulation(graph, inputs), onnx_runtime(model, inputs), 0.05)


@pytest.mark.parametrize(
    "edges", [{"y": (1, 4)}, {"x": (1, 5)}, {"x": (0, 4)}, {"x": (1.5, 4)}, {"x": 4}, "x"]
)
def test_wrong_input_edges(edges):
    net = Net(x=("N", 4))
    with pytest.raises(lt.InputError, match="input_edges"):
        lt.import_graph(net.model(net("Relu", "x")), input_edges=edges)


@pytest.mark.parametrize("opset", [7, 9, 11, 13, 18])
def test_older_opsets(opset):
    net = Net(x=("N", 3, 6, 6), opset=opset)
    x = net("Relu", net.conv("x", 3, 4, 3, 3))
    x = net("Clip", x, max=1.0) if opset < 11 else net("Clip", x, 0.0, 1.0)
    x = net("ReduceMean", x, axes=[3]) if opset < 18 else net("ReduceMean", x, [3])
    model, data = net.model(net("Softmax", x, axis=1)), net.data(4)
    graph = transformed(model, data)
    assert all(row.supported for row in graph.placement())
    assert_close(
        lt.run_functional_simulation(graph, data, engine="reference"),
        onnx_runtime(model, data),
        0.02,
    )


def test_a_pickled_pytorch_file_is_refused_unread(tmp_path):
    with pytest.raises(lt.FileError, match="never loaded"):
        lt.import_graph(tmp_path / "weights.pth")
