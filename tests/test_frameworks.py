"""PyTorch and TensorFlow through the public names. Their own files test them in depth."""

import numpy as np
import pytest
from networks import assert_close

import lt_sdk as lt
from lt_sdk.cli.main import main

pytestmark = pytest.mark.full
IMAGES = np.random.default_rng(0).standard_normal((6, 3, 8, 8), np.float32)


def check_the_road(sources, expected, tmp_path):
    """Each source gives a graph that is close to `expected` and can't become ONNX."""
    for source, options in sources:
        graph = lt.transform_graph(lt.import_graph(source, **options), None, IMAGES)
        (found,) = lt.run_functional_simulation(graph, IMAGES).values()
        assert all(row.supported for row in graph.placement())
        assert_close({"y": found}, {"y": expected}, 0.03)
    with pytest.raises(lt.FileError, match="give no path"):
        lt.export_graph(graph, tmp_path / "net.onnx")
    np.save(tmp_path / "x.npy", IMAGES)
    assert main(["run", str(source), "--inputs", str(tmp_path / "x.npy")]) == 0
    return lt.export_graph(graph), found


def test_pytorch(tmp_path):
    import torch
    from torch import nn

    torch.manual_seed(0)
    module, x = (
        nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(), nn.Flatten(), nn.Linear(144, 5)),
        torch.tensor(IMAGES),
    )
    torch.export.save(torch.export.export(module.eval(), (x[:1],)), tmp_path / "net.pt2")
    sources = [(module, {"example_inputs": x[:2]}), (tmp_path / "net.pt2", {})]
    exported, simulated = check_the_road(sources, module(x).detach().numpy(), tmp_path)

    np.testing.assert_array_equal(exported(x).numpy(), simulated)
    assert lt.evaluate(module, x.clone().requires_grad_()).relative_error["output"] < 0.03
    with pytest.raises(lt.LTError, match="example"):
        lt.import_graph(module)


def test_a_branch_on_large_batches_gets_a_warning():
    import torch

    class Branching(torch.nn.Module):
        def forward(self, x):
            return x * 2 if x.shape[0] >= 16 else x * 3

    with pytest.warns(lt.LTWarning, match="at most 15"):
        lt.import_graph(Branching(), example_inputs=torch.ones(2, 3))


def test_dynamic_range_tflite_takes_any_number_of_samples(tmp_path):
    import keras
    import tensorflow as tf

    keras.utils.set_random_seed(0)
    model, x = (
        keras.Sequential([keras.Input((192,)), keras.layers.Dense(16)]),
        IMAGES.reshape(6, -1),
    )
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    (tmp_path / "net.tflite").write_bytes(converter.convert())
    (found,) = lt.evaluate(tmp_path / "net.tflite", x[:4], calibration_data=x).outputs.values()
    assert_close({"y": found}, {"y": model(x[:4]).numpy()}, 0.03)


def test_tensorflow(tmp_path):
    import keras

    keras.utils.set_random_seed(0)
    layers = [
        keras.layers.Conv2D(4, 2, activation="relu"),
        keras.layers.Flatten(),
        keras.layers.Dense(5),
    ]
    model = keras.Sequential([keras.Input(IMAGES.shape[1:]), *layers])
    model.save(tmp_path / "net.keras")
    model.export(tmp_path / "saved", verbose=False)
    sources = [(source, {}) for source in (model, tmp_path / "net.keras", tmp_path / "saved")]
    exported, simulated = check_the_road(sources, model(IMAGES).numpy(), tmp_path)

    (found,) = exported(IMAGES).values()
    np.testing.assert_array_equal(found.numpy(), simulated)
