"""The photonic presets on real networks.

python benchmarks/photonics.py speed [PRESET ...]
python benchmarks/photonics.py gain FOLDER [IMAGES]
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def cpu_seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def speed(*presets: str) -> None:
    """ResNet-18 on one core. The first call programs the tiles and compiles the network."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    import numpy as np
    import onnxruntime

    import lt_sdk as lt
    from lt_sdk.cores.noise import Noise
    from lt_sdk.funcsim.engines import engine_for

    model, options = lt.zoo.resnet18(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feed = {"image": np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)}

    def measure(preset: str) -> str:
        config = lt.get_default_config(preset)
        graph = lt.transform_graph(lt.import_graph(model), config, feed)
        engine = engine_for(lt.compile_graph(graph)[0], "jax")
        programming = cpu_seconds(lambda: engine.with_noise(Noise(config)))
        works = (lambda: lt.run_functional_simulation(graph, feed), lambda: session.run(None, feed))
        ours, theirs = np.min([[cpu_seconds(each) for each in works] for _ in range(3)], axis=0)
        return (
            f"{ours / theirs:.1f} x ONNX Runtime's {theirs:.3f} s; programming {programming:.1f} s"
        )

    for preset in presets or ("broadcast", "mesh", "rings", "pcm", "coherent"):
        print(preset, measure(preset), flush=True)


def gain(folder: str, images: str = "500") -> None:
    """ResNet-50 on lightmatter, with the gain before its ADCs at 1 and at 8."""
    from photographs import load_photographs

    import lt_sdk as lt

    photographs, labels, calibration = load_photographs(Path(folder))
    some, graph = slice(None, None, len(labels) // int(images)), lt.import_graph(lt.zoo.resnet50())
    config, grid = lt.get_default_config("lightmatter"), {"hw_specs.devices.adc_gain": [1, 8]}
    print(lt.sweep(graph, photographs[some], grid, labels[some], config, calibration[:1]))


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"speed": speed, "gain": gain}
    commands[sys.argv[1]](*sys.argv[2:])
