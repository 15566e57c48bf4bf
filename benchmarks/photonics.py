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
    """ResNet-50 in lightmatter's arithmetic, at 8 bits and without the receiver's noise."""
    from photographs import load_photographs

    import lt_sdk as lt

    photographs, labels, calibration = load_photographs(Path(folder))
    some, model = slice(None, None, len(labels) // int(images)), lt.import_graph(lt.zoo.resnet50())
    quiet = {"shot_noise": False, "tia_noise_pa_per_sqrt_hz": 0, "laser_rin_per_hz": 0}
    config = lt.get_default_config("lightmatter").replace(
        {f"hw_specs.{name}_precision": 8 for name in ("input", "weight", "output")}
        | {f"sim_params.analog_params.{name}": each for name, each in quiet.items()}
    )
    for each in (8, 1):
        chip = config.replace({"hw_specs.devices.adc_gain": each})
        graph = lt.transform_graph(model, chip, calibration[:1])
        (scores,) = lt.run_functional_simulation(graph, photographs[some]).values()
        print(f"gain {each}: top-1 {(scores.argmax(1) == labels[some]).mean():.0%}", flush=True)


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"speed": speed, "gain": gain}
    commands[sys.argv[1]](*sys.argv[2:])
