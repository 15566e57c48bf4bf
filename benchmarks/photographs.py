"""Reads a folder of 224 x 224 photographs, each named after its ImageNet class: 042.jpg."""

from pathlib import Path

import numpy as np
from PIL import Image

from lt_sdk.proto.tensors import Array

MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
CALIBRATION_IMAGES = 32


def load_photographs(folder: Path) -> tuple[Array, Array, Array]:
    """The images as the zoo's ResNets take them, their labels, and some of them to calibrate on."""
    paths = sorted(folder.glob("*.jpg"))
    images = np.empty((len(paths), 3, 224, 224), np.float32)
    for image, path in zip(images, paths, strict=True):
        with Image.open(path) as file:
            image[:] = ((np.asarray(file.convert("RGB")) / 255 - MEAN) / DEVIATION).transpose(
                2, 0, 1
            )
    spread = np.linspace(0, len(paths) - 1, CALIBRATION_IMAGES).astype(int)
    return images, np.array([int(path.stem) for path in paths]), images[spread]
