"""Compares the calibration methods on ResNet-18: python benchmarks/calibration.py PHOTOGRAPHS"""

import argparse
from pathlib import Path

from photographs import load_photographs

import lt_sdk as lt
from lt_sdk.calibration.methods import METHODS
from lt_sdk.data.distance import relative_error

FIELDS = {"delta": "sw_config.activation_calibration", "bravo": "sw_config.adc_calibration"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path)
    images, labels, calibration = load_photographs(parser.parse_args().photographs)
    model = lt.import_graph(lt.zoo.resnet18())
    expected = lt.run_functional_simulation(model, images)["logits"]
    print(
        "| chip | setting | method | error of the logits | float's class | top-1 |\n"
        + "|---" * 6
        + "|"
    )
    for preset, field in FIELDS.items():
        for method in METHODS:
            config = lt.get_default_config(preset).replace({field: method})
            graph = lt.transform_graph(model, config, calibration)
            logits = lt.run_functional_simulation(graph, images, config)["logits"]
            agreement, top1 = (
                (logits.argmax(1) == each).mean() for each in (expected.argmax(1), labels)
            )
            error = relative_error(logits, expected)
            print(
                f"| {preset} | `{field}` | `{method}` | {error:.2%} | {agreement:.1%} | "
                f"{top1:.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
