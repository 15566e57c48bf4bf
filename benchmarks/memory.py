"""Calibration's memory, on a U-Net and two 720p images."""

import numpy as np
import onnx
from figures import Figure, memory_bytes, pinned
from onnx.parser import parse_model

import lt_sdk as lt

HEIGHT, WIDTH, CHANNELS = 720, 1280, 16


def unet() -> onnx.ModelProto:
    """Two levels, with random weights. Its largest tensor is where the skip connection joins."""
    model = parse_model(f"""<ir_version: 8, opset_import: ["" : 17]>
        unet (float[N, 3, {HEIGHT}, {WIDTH}] x) => (y) <float[4] twice = {{1, 1, 2, 2}}> {{
            a = Conv <pads = [1, 1, 1, 1]> (x, w0)  skip = Relu(a)
            pooled = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (skip)
            b = Conv <pads = [1, 1, 1, 1]> (pooled, w1)  low = Relu(b)
            up = Resize(low, , twice)  joined = Concat <axis = 1> (up, skip)
            c = Conv <pads = [1, 1, 1, 1]> (joined, w2)  high = Relu(c)
            y = Conv <pads = [1, 1, 1, 1]> (high, w3)
        }}""")
    sizes = (CHANNELS, 3), (CHANNELS, CHANNELS), (CHANNELS, 2 * CHANNELS), (3, CHANNELS)
    for index, size in enumerate(sizes):
        weights = np.random.default_rng(index).standard_normal((*size, 3, 3), np.float32) / 8
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, f"w{index}"))
    return model


def figures() -> list[Figure]:
    images = np.random.default_rng(0).standard_normal((2, 3, HEIGHT, WIDTH), np.float32)
    base, largest = memory_bytes("VmRSS"), 4 * 2 * CHANNELS * HEIGHT * WIDTH
    lt.transform_graph(lt.import_graph(unet()), lt.get_default_config("bravo"), images)
    more = memory_bytes("VmHWM") - base
    name = "A U-Net on bravo, calibration's memory over its largest tensor"
    return [Figure(name, more / largest, f"{more / 1e6:.0f} MB and {largest / 1e6:.0f} MB", 10)]


if __name__ == "__main__":
    print(*pinned(1, figures), sep="\n")
