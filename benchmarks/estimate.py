"""`lt.estimate` against the detailed scheduler, its speed, and what more cores gain.

Each part writes its rows of the system model's page:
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
from pages import record
from subjects import model_file, samples

import lt_sdk as lt
from lt_sdk.pipeline.shapes import import_shapes, transform_shapes

sys.path.append(str(Path(__file__).parents[1] / "tests"))
networks, randoms = map(import_module, ("networks", "random_networks"))

FIGURES = ("total_clocks", "latency_clocks", "energy_pj")
FAST = {"hw_specs.host_link.kind": "pcie5", "hw_specs.dram.kind": "hbm3"}
SYSTEMS: list[dict[str, Any]] = [
    FAST | {"hw_specs.num_cores": 4},
    FAST | {"hw_specs.num_cores": 4, "hw_specs.sram.capacity_gb": 0.003},
    {"hw_specs.sram.capacity_gb": 0.001},
    FAST | {"hw_specs.num_chips": 2, "hw_specs.sram.capacity_gb": 0.001},
]
BY = " \N{MULTIPLICATION SIGN} "


def error(graph: lt.LightGraph, config: lt.LightConfig) -> float:
    """The largest of the three figures' errors."""
    graph, _ = transform_shapes(graph, config)
    quick, detailed = lt.estimate(graph), lt.run_performance_simulation(graph)
    errors = (getattr(quick, name) / getattr(detailed, name) - 1 for name in FIGURES)
    return float(max(errors, key=abs))


def imported(name: str) -> lt.LightGraph:
    with tempfile.TemporaryDirectory() as folder:
        return import_shapes(model_file(name, Path(folder)), samples(name, 1))


def record_errors(row: str, errors: list[float]) -> None:
    print(*(f"{each:+.2%}" for each in errors))
    sizes = np.abs(errors)
    figures = {"mean error": f"{sizes.mean():.2%}", "worst": f"{sizes.max():.2%}"}
    record(row, {"cases": str(len(sizes))} | figures)


def models() -> None:
    graphs = map(imported, ("ResNet-18", "ResNet-50", "MobileNet", "MiniLM"))
    configs = [lt.get_default_config(preset) for preset in ("delta", "bravo")]
    errors = [error(graph, config) for graph in graphs for config in configs]
    record_errors("ResNet-18, ResNet-50, MobileNet and MiniLM, on `delta` and `bravo`", errors)


def systems() -> None:
    errors = []
    for name, preset in (("ResNet-18", "bravo"), ("MobileNet", "delta")):
        graph, config = imported(name), lt.get_default_config(preset)
        errors += [error(graph, config.replace(changes)) for changes in SYSTEMS]
    record_errors(
        "ResNet-18 and MobileNet with four cores, two chips, or 1 to 3 MB of SRAM", errors
    )


def random() -> None:
    graphs = (lt.import_graph(randoms.random_network(seed)[0]) for seed in range(60))
    errors = [error(graph, randoms.random_chip(seed)) for seed, graph in enumerate(graphs)]
    record_errors("random networks on random chips", errors)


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
    record_errors("random products in 0.4 MB of SRAM, on one or four cores", errors)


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
    record_errors("random attentions in 0.3 to 1.5 MB of SRAM", errors)


def cores() -> None:
    graph = imported("ResNet-18")
    slow = {"hw_specs.sram.capacity_gb": 0.002, "hw_specs.dram.gb_per_s": 2}
    for label, changes in (("all on the chip", {}), ("2 MB of SRAM, DRAM at 2 GB/s", slow)):
        config = lt.get_default_config("bravo").replace(
            {"hw_specs.host_link.kind": "pcie5"} | changes
        )
        one, four = (lt.estimate(graph, config.replace({"hw_specs.num_cores": n})) for n in (1, 4))
        figures = {
            "clocks on one core": f"{one.total_clocks:,}",
            "on four": f"{four.total_clocks:,}",
            "gain": f"{one.total_clocks / four.total_clocks:.2f}",
            "bound": f"`{four.bound}`",
        }
        record(label, figures)


def milliseconds(config: lt.LightConfig, m: int, k: int, n: int) -> str:
    model, times = product(m, k, n), []
    for _ in range(7):
        start = time.process_time()
        lt.estimate(model, config)
        times.append(time.process_time() - start)
    return f"{min(times) * 1e3:.0f} ms"


def speed() -> None:
    def time_row(row: str, sizes: tuple[int, int, int], changes: dict[str, int]) -> None:
        for preset in ("delta", "bravo", "a100"):
            config = lt.get_default_config(preset).replace(changes)
            record(row, {f"`{preset}`": milliseconds(config, *sizes)})

    for sizes in ((1, 256, 256), (1, 16_384, 16_384), large := (2048, 4096, 11_008)):
        time_row(BY.join(f"{size:,}" for size in sizes), sizes, {})
    time_row("the same on 256 cores", large, {"hw_specs.num_cores": 256})


if __name__ == "__main__":
    parts = {
        each.__name__: each for each in (models, systems, random, pieces, attention, speed, cores)
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
