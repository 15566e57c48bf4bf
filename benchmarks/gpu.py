"""The preset a100 against measured latencies: `python benchmarks/gpu.py MEASURED.json [OP ...]`.

Each row becomes an ordinary PyTorch module on the meta device, and goes through `lt.estimate`.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pages import record
from torch import Tensor, nn
from torch.nn import functional

import lt_sdk as lt

LABELS = {
    "matmul": "matrix product",
    "layer": "a layer of Llama-3-8B, or of Llama-2-70B on eight chips; prefill and decode",
    "attention": "attention; prefill and decode",
    "all_reduce": "all-reduce among two or eight chips",
}
OTHERS = "RMS norm, RoPE, gated SiLU, add"
DEVICE_CLOCK = ("a100_vidur", "a100_vllm", "a100_composite")
LLAMAS = {"Llama-3-8B": (4096, 14336, 32, 8), "Llama-2-70B": (8192, 28672, 64, 8)}
HEAD = 128


class Function(nn.Module):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.function(*inputs)


def rope(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, dim=-1)
    return x * cos + torch.cat((-second, first), dim=-1) * sin


def attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    causal = q.shape[-2] > 1
    return functional.scaled_dot_product_attention(q, k, v, is_causal=causal, enable_gqa=True)


class LlamaLayer(nn.Module):  # type: ignore[misc]
    """A decode step is given the keys and values of the earlier tokens."""

    def __init__(self, hidden: int, inner: int, heads: int, kv_heads: int) -> None:
        super().__init__()
        self.before, self.between = nn.RMSNorm(hidden), nn.RMSNorm(hidden)
        widths = (heads * HEAD, kv_heads * HEAD, kv_heads * HEAD, inner, inner)
        self.q, self.k, self.v, self.gate, self.up = (nn.Linear(hidden, n, False) for n in widths)
        self.o, self.down = nn.Linear(heads * HEAD, hidden, False), nn.Linear(inner, hidden, False)

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor, *past: Tensor) -> Any:
        h = self.before(x)
        q, k, v = (f(h).unflatten(-1, (-1, HEAD)).transpose(1, 2) for f in (self.q, self.k, self.v))
        q, k = rope(q, cos, sin), rope(k, cos, sin)
        if past:
            k, v = torch.cat((past[0], k), dim=2), torch.cat((past[1], v), dim=2)
        x = x + self.o(attend(q, k, v).transpose(1, 2).flatten(2))
        h = self.between(x)
        return x + self.down(functional.silu(self.gate(h)) * self.up(h))


def workload(op: str, shape: dict[str, Any]) -> tuple[nn.Module, list[Any]]:
    """A module, and the shapes of its inputs."""
    if op == "matmul":
        return nn.Linear(shape["k"], shape["n"], False), [(shape["m"], shape["k"])]
    if op == "all_reduce":
        block = nn.Sequential(nn.Linear(1024, 1024, False), nn.Linear(1024, 1024, False))
        return block, [(shape["bytes"] // 2048, 1024)]
    if op == "attention":
        q = (shape["batch"], shape["heads"], shape["queries"], HEAD)
        kv = (shape["batch"], shape["kv_heads"], shape["context"], HEAD)
        return Function(attend), [q, kv, kv]
    if op == "layer":
        sizes, batch, queries = LLAMAS[shape["model"]], shape["batch"], shape["queries"]
        past = [(batch, sizes[3], shape["context"] - 1, HEAD)] * 2 * (shape["phase"] == "decode")
        return LlamaLayer(*sizes), [(batch, queries, sizes[0]), *[(queries, HEAD)] * 2, *past]
    size = shape["rows"], shape["cols"]
    vectors: dict[str, tuple[nn.Module, list[Any]]] = {
        "rmsnorm": (nn.RMSNorm(size[1]), [size]),
        "add": (Function(torch.add), [size] * 2),
        "silu_mul": (Function(lambda a, b: functional.silu(a) * b), [size] * 2),
        "rope": (Function(rope), [(size[0], size[1] // HEAD, HEAD), *[(size[0], 1, HEAD)] * 2]),
    }
    return vectors[op]


def estimated(row: dict[str, Any], config: lt.LightConfig) -> lt.Estimate:
    with torch.device("meta"):
        module, shapes = workload(row["op"], row["shape"])
        inputs = tuple(map(torch.empty, shapes))
    chips = config.replace({"hw_specs.num_chips": row["shape"].get("chips", 1)})
    return lt.estimate(module, chips, inputs)


def error(row: dict[str, Any], config: lt.LightConfig) -> float:
    stats = estimated(row, config).stats
    exchanging = stats.wait_clocks["link"] - stats.dram_clocks
    clocks = exchanging if row["op"] == "all_reduce" else stats.latency_clocks
    return clocks / config.hw_specs.clock_ghz / 1e9 / float(row["seconds"]) - 1


def main(path: str, *ops: str) -> None:
    config, errors = lt.get_default_config("a100"), defaultdict(list)
    for row in json.loads(Path(path).read_text())["rows"]:
        if row["setup"] in DEVICE_CLOCK and row["op"] in (ops or [row["op"]]):
            errors[LABELS.get(row["op"], OTHERS)].append(found := error(row, config))
            print(row["op"], *row["shape"].values(), f"{found:+.1%}")
    for label, each in errors.items():
        sizes = np.abs(each)
        figures = {"mean error": f"{sizes.mean():.1%}", "worst": f"{sizes.max():.0%}"}
        record(label, {"rows": str(len(sizes))} | figures, write=not ops)


if __name__ == "__main__":
    main(*sys.argv[1:])
