"""`lt.estimate` against the detailed scheduler, its speed, and what more cores gain.

python benchmarks/estimate.py [models | systems | random | pieces | attention | speed | cores ...]
"""

import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from onnx.parser import parse_model
from subjects import model_file, samples

import lt_sdk as lt
from lt_sdk.pipeline.shapes import import_shapes, transform_shapes

sys.path.append(str(Path(__file__).parents[1] / "tests"))
networks, randoms = map(import_module, ("networks", "random_networks"))

FIGURES = ("total_clocks", "latency_clocks", "energy_pj")
FAST = {"hw_specs.host_link.kind": "pcie5", "hw_specs.dram.kind": "hbm3"}
SYSTEMS: dict[str, Any] = {
    "4 cores": FAST | {"hw_specs.num_cores": 4},
    "4 cores, 3 MB": FAST | {"hw_specs.num_cores": 4, "hw_specs.sram.capacity_gb": 0.003},
    "1 MB": {"hw_specs.sram.capacity_gb": 0.001},
    "2 chips, 1 MB": FAST | {"hw_specs.num_chips": 2, "hw_specs.sram.capacity_gb": 0.001},
}


def error(graph: lt.LightGraph, config: lt.LightConfig) -> float:
    """The largest of the three figures' errors."""
    graph, _ = transform_shapes(graph, config)
    quick, detailed = lt.estimate(graph), lt.run_performance_simulation(graph)
    errors = (getattr(quick, name) / getattr(detailed, name) - 1 for name in FIGURES)
    return float(max(errors, key=abs))


def imported(name: str) -> lt.LightGraph:
    with tempfile.TemporaryDirectory() as folder:
        return import_shapes(model_file(name, Path(folder)), samples(name, 1))


def models() -> None:
    for name in ("ResNet-18", "ResNet-50", "MobileNet", "MiniLM"):
        graph = imported(name)
        for preset in ("delta", "bravo"):
            print(f"{name} on {preset}: {error(graph, lt.get_default_config(preset)):+.2%}")


def systems() -> None:
    for name, preset in (("ResNet-18", "bravo"), ("MobileNet", "delta")):
        graph, config = imported(name), lt.get_default_config(preset)
        for label, changes in SYSTEMS.items():
            print(f"{name} on {preset}, {label}: {error(graph, config.replace(changes)):+.2%}")


def print_errors(what: str, errors: list[float]) -> None:
    sizes = np.abs(errors)
    print(f"{len(sizes)} {what}: mean {sizes.mean():.2%}", end=", ")
    print(f"worst {sizes.max():.2%} (seed {sizes.argmax()})")


def random() -> None:
    graphs = (lt.import_graph(randoms.random_network(seed)[0]) for seed in range(60))
    print_errors(
        "random programs", [error(g, randoms.random_chip(n)) for n, g in enumerate(graphs)]
    )


def product(m: int, k: int, n: int) -> Any:
    net = networks.Net(x=(m, k))
    return net.model(net("MatMul", "x", net("ConstantOfShape", np.array([k, n]))))


def pieces() -> None:
    errors, links = [], [{}, {"hw_specs.dram.kind": "lpddr5"}, FAST]
    for seed in range(18):
        rng = np.random.default_rng(seed)
        sizes = rng.integers((500, 100, 200), (1500, 400, 900)).tolist()
        chip = {"hw_specs.sram.capacity_gb": 4e-4, "hw_specs.num_cores": rng.choice([1, 4])}
        config = lt.get_default_config(("delta", "bravo")[seed % 2]).replace(chip | links[seed % 3])
        errors.append(error(lt.import_graph(product(*sizes)), config))
    print_errors("random products in 0.4 MB", errors)


def attention() -> None:
    """Decode steps, causal prefills and unmasked ones, in turn."""
    errors, links = [], [{}, {"hw_specs.dram.kind": "lpddr5"}, FAST, FAST]
    for seed in range(24):
        rng, decodes = np.random.default_rng(seed), seed % 3 == 0
        keys = rng.integers(3000, 9000) if decodes else rng.integers(400, 1100)
        shared = rng.integers(1, 7 if decodes else 3)
        heads = shared * rng.choice([1, 2, 4] if decodes else [1, 2])
        chip = {
            "hw_specs.sram.capacity_gb": rng.choice([3e-4, 6e-4, 1.5e-3]),
            "hw_specs.num_cores": rng.choice([1, 1, 4]),
        }
        q, kv = (
            f"float[1, {heads}, {1 if decodes else keys}, 64]",
            f"float[1, {shared}, {keys}, 64]",
        )
        model = parse_model(f"""<ir_version: 8, opset_import: ["" : 23]>
            g ({q} q, {kv} k, {kv} v) => (y) {{
                y = Attention <is_causal = {int(seed % 3 == 1)}> (q, k, v)
            }}""")
        config = lt.get_default_config(("delta", "bravo")[seed % 2])
        errors.append(error(lt.import_graph(model), config.replace(chip | links[seed // 2 % 4])))
    print_errors("attentions in 0.3 to 1.5 MB", errors)


def cores() -> None:
    graph = imported("ResNet-18")
    slow = {"hw_specs.sram.capacity_gb": 0.002, "hw_specs.dram.gb_per_s": 2}
    for label, changes in (("PCIe 5", {}), ("PCIe 5, 2 MB, DRAM at 2 GB/s", slow)):
        config = lt.get_default_config("bravo").replace(
            {"hw_specs.host_link.kind": "pcie5"} | changes
        )
        one, four = (lt.estimate(graph, config.replace({"hw_specs.num_cores": n})) for n in (1, 4))
        gain = one.total_clocks / four.total_clocks
        print(f"ResNet-18 on bravo, {label}: {one.total_clocks:,} clocks on one core", end=", ")
        print(f"{four.total_clocks:,} on four; {gain:.2f} times as fast, bound by {four.bound}")


def milliseconds(config: lt.LightConfig, m: int, k: int, n: int) -> str:
    model, times = product(m, k, n), []
    for _ in range(7):
        start = time.process_time()
        lt.estimate(model, config)
        times.append(time.process_time() - start)
    return f"{min(times) * 1e3:.0f} ms"


def speed() -> None:
    for preset in ("delta", "bravo", "a100"):
        config = lt.get_default_config(preset)
        for size in (256, 16_384):
            print(f"{preset}, {size} x {size}: {milliseconds(config, 1, size, size)}")
        for count in (1, 16, 256):
            took = milliseconds(config.replace({"hw_specs.num_cores": count}), 2048, 4096, 11_008)
            print(f"{preset} with {count} cores, 2048 x 4096 x 11008: {took}")


if __name__ == "__main__":
    parts = {
        each.__name__: each for each in (models, systems, random, pieces, attention, speed, cores)
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
