"""The photonic presets on real networks, written into the photonic model's page.

python benchmarks/photonics.py speed [PRESET ...]
python benchmarks/photonics.py gain FOLDER [IMAGES]
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pages import record

PRESETS = ("broadcast", "mesh", "rings", "pcm", "coherent", "lightening-b", "lightmatter")


def cpu_seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def speed(*presets: str) -> None:
    """ResNet-18 on one core: the best of three runs, and programming its tiles before them."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    import numpy as np
    import onnxruntime

    import lt_sdk as lt
    from lt_sdk.cores.noise import Noise
    from lt_sdk.funcsim.engines import engine_for

    model, options = lt.zoo.resnet18(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    imported = lt.import_graph(model)
    feed = {"image": np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)}

    def measure(preset: str) -> dict[str, str]:
        config = lt.get_default_config(preset)
        graph = lt.transform_graph(imported, config, feed)
        engine = engine_for(lt.compile_graph(graph)[0], "jax")
        programming = cpu_seconds(lambda: engine.with_noise(Noise(config)))
        works = (lambda: lt.run_functional_simulation(graph, feed), lambda: session.run(None, feed))
        ours, theirs = np.min([[cpu_seconds(each) for each in works] for _ in range(3)], axis=0)
        return {
            "times ONNX Runtime": f"{ours / theirs:.1f}",
            "programming, s": f"{programming:.1f}",
        }

    for preset in presets or PRESETS:
        record(f"`{preset}`", measure(preset))


def gain(folder: str, images: str = "20") -> None:
    """ResNet-50's top-1 on lightmatter, with the gain before its ADCs at 1 and at 8."""
    import numpy as np
    from photographs import load_photographs

    import lt_sdk as lt

    photographs, labels, calibration = load_photographs(Path(folder))
    some = np.arange(int(images)) * len(labels) // int(images)
    model, preset = lt.import_graph(lt.zoo.resnet50()), lt.get_default_config("lightmatter")
    watts_for_each = preset.hw_specs.devices.laser_wall_watts / preset.hw_specs.devices.adc_gain
    quiet = {"shot_noise": False, "tia_noise_pa_per_sqrt_hz": 0, "laser_rin_per_hz": 0}
    eight_bits = {f"hw_specs.{name}_precision": 8 for name in ("input", "weight", "output")}
    simulated = eight_bits | {f"sim_params.analog_params.{k}": v for k, v in quiet.items()}

    def right(graph: lt.LightGraph, config: lt.LightConfig | None = None) -> str:
        (scores,) = lt.run_functional_simulation(graph, photographs[some], config).values()
        return f"{(scores.argmax(1) == labels[some]).sum()} of {len(some)}"

    record("ResNet-50 in float", dict.fromkeys(("gain 1", "gain 8"), right(model)))
    for each in (1, 8):
        chip, column = preset.replace({"hw_specs.devices.adc_gain": each}), f"gain {each}"
        lit = chip.replace({"hw_specs.devices.laser_wall_watts": (watts := watts_for_each * each)})
        graph = lt.transform_graph(model, chip, calibration[:1])
        record("the preset, with nothing else changed", {column: right(graph, chip)})
        record(
            "the preset, with its laser in proportion to the gain",
            {column: f"{right(graph, lit)}, with {watts:.3g} W"},
        )
        graph = lt.transform_graph(model, chip.replace(simulated), calibration[:1])
        record("8-bit operands and ADCs, no noise", {column: right(graph)})


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"speed": speed, "gain": gain}
    commands[sys.argv[1]](*sys.argv[2:])
