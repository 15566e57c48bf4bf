"""`net.run` against qonnx's executor, at batch 1,000 on one core. It needs Linux, to pin the core.

The network is TFC_1W1A where the reference folder is present. Otherwise it is one of the same
shape with random weights, which takes the same time.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx

BATCH, ROUNDS, TARGET = 1000, 15, 10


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


def seconds(run: Callable[[], object]) -> float:
    start = time.process_time()
    run()
    return time.process_time() - start


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # before any thread pool is sized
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

    rounds = [
        (seconds(lambda: net.run(x)), seconds(lambda: execute_onnx(theirs, feeds)))
        for _ in range(ROUNDS)
    ]
    ours, qonnx = (1000 * statistics.median(each) for each in zip(*rounds, strict=True))
    print("| network | times as fast | target | net.run | qonnx |\n" + "|---" * 5 + "|")
    print(f"| {name} | {qonnx / ours:.1f} | {TARGET} | {ours:.2f} ms | {qonnx:.1f} ms |")
    if qonnx / ours < TARGET:
        sys.exit("Missed: net.run's speed")


if __name__ == "__main__":
    main()
