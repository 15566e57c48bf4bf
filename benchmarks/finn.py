"""`net.run` against qonnx's executor, at batch 1,000.

The network is TFC_1W1A where the reference folder is present. Otherwise it is one of the same
shape with random weights, which takes the same time.
"""

import os
from pathlib import Path

import numpy as np
import onnx
from figures import Figure, side_by_side

BATCH, ROUNDS, TARGET = 1000, 15, 40


def stand_in() -> onnx.ModelProto:
    from lt_sdk import finn
    from lt_sdk.finn.numbers import as_image, as_parameter

    rng, bipolar = np.random.default_rng(0), as_image("bipolar")
    layers: list[finn.Layer] = [finn.InputLayer("image", as_image(((1, 28, 28), "float")))]
    for index, shape in enumerate([(64, 784), (64, 64), (64, 64), (10, 64)]):
        weights = as_parameter(rng.choice([-1, 1], shape))
        layers += [
            finn.LinearLayer(f"norm{index}", *rng.normal(size=(2, shape[1]))),
            finn.QuantizationLayer(f"sign{index}", bipolar),
            finn.MatrixVectorLayer(f"dense{index}", weights, out=as_image("float")),
        ]
    return finn.to_qonnx(finn.Network([*layers, finn.OutputLayer("logits")]))


def figures() -> list[Figure]:
    from qonnx.core.modelwrapper import ModelWrapper
    from qonnx.core.onnx_exec import execute_onnx
    from qonnx.util.cleanup import cleanup_model

    from lt_sdk import finn

    beside = Path(__file__).resolve().parents[2] / "shared" / "reference"
    path = Path(os.environ.get("LT_SDK_REFERENCE", beside), "finn", "TFC_1W1A.onnx")
    name, model = ("TFC_1W1A", onnx.load(path)) if path.exists() else ("a stand-in", stand_in())
    net, x = finn.from_qonnx(model), np.random.default_rng(0).random((BATCH, 1, 28, 28), np.float32)
    theirs = cleanup_model(ModelWrapper(model), override_inpsize=BATCH)
    feeds = {theirs.graph.input[0].name: x}
    (expected,) = execute_onnx(theirs, feeds).values()
    np.testing.assert_allclose(np.ravel(np.asarray(net.run(x))), expected.ravel(), atol=1e-4)

    runs = (lambda: net.run(x), lambda: execute_onnx(theirs, feeds))
    ours, qonnx = side_by_side(*runs, rounds=ROUNDS)
    behind = f"{1e3 * ours:.2f} ms; qonnx {1e3 * qonnx:.1f} ms; on {name}"
    title = "A binarized MLP, qonnx's executor times `net.run`"
    return [Figure(title, qonnx / ours, behind, at_least=TARGET)]
