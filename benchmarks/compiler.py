"""What each of the compiler's optimizations gains, what small memories cost, and compile time.

Clocks don't depend on the computer. The processor time is a ratio to ONNX Runtime's on one core,
and needs Linux, to pin the core. The script fails if a target is missed.
"""

import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

import lt_sdk as lt
from lt_sdk.compiler.optimizations import OPTIMIZATIONS

RESNET50_CLOCKS, COMPILE_INFERENCES, ROUNDS = 320_000, 50, 5
DENSENET = Path(onnx.__file__).parent / "backend/test/data/light/light_densenet121.onnx"
IMAGE = np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)


def seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def transformed(model: Any, preset: str) -> lt.LightGraph:
    return lt.transform_graph(lt.import_graph(model), lt.get_default_config(preset), IMAGE)


def cost(graph: lt.LightGraph, preset: str, changes: dict[str, Any]) -> lt.ExecutionStats:
    return lt.run_performance_simulation(graph, lt.get_default_config(preset).replace(changes))


def print_table(*rows: list[str]) -> None:
    for cells in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def gains(graphs: dict[tuple[str, str], lt.LightGraph]) -> None:
    def row(label: str, *names: str) -> list[str]:
        off = {"sw_config.disabled_optimizations": names}
        found = (cost(graph, preset, off) for (_, preset), graph in graphs.items())
        return [label, *(f"{stats.total_clocks:,}" for stats in found)]

    print_table(
        ["switched off", *(f"{name} on {preset}" for name, preset in graphs)],
        row("nothing"),
        *(row(f"`{name}`", name) for name in OPTIMIZATIONS),
        row("all", *OPTIMIZATIONS),
    )


def small_memories(graph: lt.LightGraph) -> None:
    def row(rows: int, batch: int) -> list[str]:
        changes = {"hw_specs.umem_rows_per_bank": rows, "sim_params.compiled_batch_size": batch}
        stats = cost(graph, "delta", changes)
        traffic = (
            f"{stats.traffic_bytes[route] / 1e6:.1f} MB" for route in ("tmem_in", "tmem_out")
        )
        return [f"{rows:,}", str(batch), f"{stats.total_clocks // batch:,}", *traffic]

    print_table(
        ["rows in each bank", "batch", "clocks for each sample", "from TMEM", "to TMEM"],
        *(row(*each) for each in [(25_318, 1), (6_000, 1), (4_000, 1), (4_000, 3), (1_010, 1)]),
    )


def compile_ratios(model: onnx.ModelProto, graphs: dict[str, lt.LightGraph]) -> dict[str, float]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def peer() -> float:
        return statistics.median(
            seconds(lambda: session.run(None, {"image": IMAGE})) for _ in range(5)
        )

    def ours(graph: lt.LightGraph) -> float:
        return seconds(partial(lt.run_performance_simulation, graph.replace()))  # a copy: no cache

    ratios = {
        preset: statistics.median(ours(graph) / peer() for _ in range(ROUNDS))
        for preset, graph in graphs.items()
    }
    print_table(
        ["chip", "instructions", "ONNX Runtime inferences", "target"],
        *(
            [
                preset,
                f"{len(lt.run_performance_simulation(graph).instructions):,}",
                f"{ratios[preset]:.0f}",
                str(COMPILE_INFERENCES),
            ]
            for preset, graph in graphs.items()
        ),
    )
    return ratios


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    warnings.simplefilter("ignore", lt.LTWarning)
    model, resnet50 = lt.zoo.resnet18(), transformed(lt.zoo.resnet50(), "delta")
    resnet18 = {preset: transformed(model, preset) for preset in ("delta", "bravo")}
    gains(
        {
            ("ResNet-50", "delta"): resnet50,
            ("ResNet-18", "bravo"): resnet18["bravo"],
            ("DenseNet-121", "delta"): transformed(DENSENET, "delta"),
        }
    )
    small_memories(resnet18["delta"])
    ratios = compile_ratios(model, resnet18)
    missed = [
        f"{name} compile time" for name, ratio in ratios.items() if ratio > COMPILE_INFERENCES
    ]
    if cost(resnet50, "delta", {}).total_clocks > RESNET50_CLOCKS:
        missed.append("ResNet-50's clocks")
    if missed:
        sys.exit(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
