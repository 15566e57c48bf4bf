"""`lt.estimate` against the detailed scheduler: `python benchmarks/estimate.py [PART ...]`."""

import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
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


def random() -> None:
    errors = {
        seed: abs(
            error(lt.import_graph(randoms.random_network(seed)[0]), randoms.random_chip(seed))
        )
        for seed in range(60)
    }
    worst = max(errors, key=errors.__getitem__)
    print(f"60 random programs: mean {np.mean([*errors.values()]):.2%}", end=", ")
    print(f"worst {errors[worst]:.2%} (seed {worst})")


def milliseconds(config: lt.LightConfig, m: int, k: int, n: int) -> str:
    net, times = networks.Net(x=(m, k)), []
    model = net.model(net("MatMul", "x", net("ConstantOfShape", np.array([k, n]))))
    for _ in range(3):
        start = time.process_time()
        lt.estimate(model, config)
        times.append(time.process_time() - start)
    return f"{min(times) * 1e3:.0f} ms"


def speed() -> None:
    for preset in ("delta", "bravo", "a100"):
        config = lt.get_default_config(preset)
        for size in (256, 16_384):
            print(f"{preset}, {size} x {size}: {milliseconds(config, 1, size, size)}")
        for cores in (1, 16, 256):
            took = milliseconds(config.replace({"hw_specs.num_cores": cores}), 2048, 4096, 11_008)
            print(f"{preset} with {cores} cores, 2048 x 4096 x 11008: {took}")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (models, systems, random, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
