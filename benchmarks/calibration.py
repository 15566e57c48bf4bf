"""Compares the calibration methods: python benchmarks/calibration.py PHOTOGRAPHS

Each figure is the relative L2 error, against float, of ResNet-18's logits or MiniLM's embeddings.
"""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pages import record
from photographs import load_photographs
from sentences import embeddings, load_minilm

import lt_sdk as lt
from lt_sdk.calibration.methods import METHODS
from lt_sdk.data.distance import relative_error
from lt_sdk.proto.tensors import Array

Trial = Callable[[lt.LightConfig], float | None]
DYNAMIC = "sw_config.dynamic_input_scaling"
BASES = {
    # Left open, only the default method would get to choose each layer's scaling.
    ("ResNet-18", "delta"): {DYNAMIC: False},
    ("MiniLM", "delta"): {DYNAMIC: False},
    # MiniLM's static input scales would hide all that its ADCs do.
    ("MiniLM", "bravo"): {DYNAMIC: True},
}
FIELDS = {"delta": "sw_config.activation_calibration", "bravo": "sw_config.adc_calibration"}
SWITCH = {True: "on", False: "off"}
EVERY = 10  # of the photographs that aren't calibrated on


def trial(model: Any, inputs: Any, calibration: Any, result: Callable[..., Array]) -> Trial:
    imported = lt.import_graph(model)
    expected = result(lt.run_functional_simulation(imported, inputs))

    def error(config: lt.LightConfig) -> float | None:
        graph = lt.transform_graph(imported, config, calibration)
        return relative_error(result(lt.run_functional_simulation(graph, inputs)), expected)

    return error


def resnet18(folder: Path) -> Trial:
    images, _, calibration = load_photographs(folder)
    seen = {each.tobytes() for each in calibration}
    others = [image for image in images if image.tobytes() not in seen]
    return trial(lt.zoo.resnet18(), np.stack(others[::EVERY]), calibration, lambda y: y["logits"])


def minilm(folder: Path) -> Trial:
    path, inputs, calibration = load_minilm()
    return trial(path, inputs, calibration, lambda outputs: embeddings(outputs, inputs))


def compare(name: str, error: Trial, preset: str) -> None:
    base = lt.get_default_config(preset).replace(BASES.get((name, preset), {}))
    changes: list[tuple[str, Any]] = [(FIELDS[preset], method) for method in METHODS]
    for field, value in [
        *changes,
        ("sw_config.bias_correction", not base.sw_config.bias_correction),
    ]:
        found = error(base.replace({field: value}))
        column = f"{name}, {'ADCs' if preset == 'bravo' else 'activations'}"
        if isinstance(value, bool):
            record(
                "`mse`, with bias correction switched", {column: f"{SWITCH[value]}: {found:.2%}"}
            )
        else:
            record(f"`{value}`", {column: f"{found:.2%}"})


def main() -> None:
    networks = {"ResNet-18": resnet18, "MiniLM": minilm}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path)
    parser.add_argument("--network", choices=networks)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "Quantizing", lt.LTWarning)
    for name in [arguments.network] if arguments.network else networks:
        error = networks[name](arguments.photographs)
        for preset in FIELDS:
            compare(name, error, preset)


if __name__ == "__main__":
    main()
