"""Draws the README's picture: what a dimmer laser does to three photonic cores."""

import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import lt_sdk as lt

PICTURE = Path(__file__).resolve().parents[1] / "nbs/laser.png"
COLOURS = {"broadcast": "#0b6aa8", "rings": "#d97706", "mesh": "#2b7a4b"}
LASER, WATTS = "hw_specs.devices.laser_wall_watts", np.logspace(-3, 1, 9).tolist()
IMAGES = 300


def main() -> None:
    warnings.simplefilter("ignore", lt.LTWarning)  # of the dimmest lasers, which are the point
    model, images, labels, calibration = lt.zoo.fashion_mnist()
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.4, 2.8), layout="constrained")
    for preset, colour in COLOURS.items():
        chip, grid = lt.get_default_config(preset), {LASER: WATTS}
        table = lt.sweep(model, images[:IMAGES], grid, labels[:IMAGES], chip, calibration[:32])
        style = {"color": colour, "marker": "o", "markersize": 3.5, "label": preset}
        left.semilogx(WATTS, 100 * np.array(table.column("accuracy")), **style)
        right.loglog(WATTS, np.array(table.column("energy_pj")) / 1e6, **style)
    left.axhline(100 * table[0]["float_accuracy"], color="#64748b", linestyle=":", label="float")
    left.set(ylabel="accuracy, %", ylim=(0, 100))
    right.set(ylabel="energy for each image, µJ")
    left.legend(frameon=False, loc="lower right")
    for axes in (left, right):
        axes.set(xlabel="laser at the wall, W")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PICTURE, dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
