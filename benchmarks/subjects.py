"""The networks that the speed benchmarks run, with data of the right kind."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx

import lt_sdk as lt
from lt_sdk.proto.tensors import Array
from lt_sdk.zoo.assembly import Assembly

TOKENS = 64


def mobilenet() -> onnx.ModelProto:
    """The shape of MobileNet v1, with random weights."""
    rng, net = np.random.default_rng(0), Assembly()

    def conv(x: str, inputs: int, outputs: int, size: int, stride: int, group: int = 1) -> str:
        shape, name = (outputs, inputs // group, size, size), f"conv{len(net.nodes)}"
        weights = rng.standard_normal(shape) * np.sqrt(2 / np.prod(shape[1:]))
        window: dict[str, Any] = {"strides": [stride] * 2, "pads": [size // 2] * 4, "group": group}
        return net.add("Relu", f"{name}.act", net.add("Conv", name, x, weights, **window))

    x, channels = conv("image", 3, 32, 3, 2), 32
    for width in (64, 128, 128, 256, 256, *[512] * 6, 1024, 1024):
        x = conv(x, channels, channels, 3, 2 if width > max(channels, 64) else 1, channels)
        x, channels = conv(x, channels, width, 1, 1), width
    x = net.add("Flatten", "flatten", net.add("GlobalAveragePool", "pool", x))
    net.add("MatMul", "fc", x, rng.standard_normal((1024, 1000)) / 32)
    return net.finish("mobilenet", (3, 224, 224), 1000)


def model_file(name: str, folder: Path) -> str:
    if name == "MiniLM":
        from huggingface_hub import hf_hub_download

        return hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    builders = {"ResNet-18": lt.zoo.resnet18, "ResNet-50": lt.zoo.resnet50, "MobileNet": mobilenet}
    if not (path := folder / f"{name}.onnx").exists():
        onnx.save(builders[name](), path)
    return str(path)


def samples(path: str, count: int) -> dict[str, Array]:
    rng = np.random.default_rng(0)
    if "MiniLM" not in path:
        return {"image": rng.standard_normal((count, 3, 224, 224), np.float32)}
    ids = rng.integers(1000, 20_000, (count, TOKENS))
    return {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
