"""What each of the compiler's optimizations gains, what small memories cost, and compile time.

Run on its own, it writes the tables of clocks, which don't depend on the computer.
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from figures import Figure, side_by_side
from pages import record

import lt_sdk as lt
from lt_sdk.compiler.optimizations import OPTIMIZATIONS

COMPILE_INFERENCES = 50
DENSENET = Path(onnx.__file__).parent / "backend/test/data/light/light_densenet121.onnx"
IMAGE = np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)


def transformed(model: Any, preset: str) -> lt.LightGraph:
    return lt.transform_graph(lt.import_graph(model), lt.get_default_config(preset), IMAGE)


def cost(graph: lt.LightGraph, preset: str, changes: dict[str, Any]) -> lt.ExecutionStats:
    return lt.run_performance_simulation(graph, lt.get_default_config(preset).replace(changes))


def gains(graphs: dict[tuple[str, str], lt.LightGraph]) -> None:
    rows = {
        "nothing": [],
        **{f"`{name}`": [name] for name in OPTIMIZATIONS},
        "all": [*OPTIMIZATIONS],
    }
    for row, names in rows.items():
        for (network, preset), graph in graphs.items():
            stats = cost(graph, preset, {"sw_config.disabled_optimizations": names})
            record(row, {f"{network} on {preset}": f"{stats.total_clocks:,}"})


def small_memories(graph: lt.LightGraph) -> None:
    for rows, batch in [(25_318, 1), (6_000, 1), (4_000, 1), (4_000, 3), (1_010, 1)]:
        changes = {"hw_specs.umem_rows_per_bank": rows, "sim_params.compiled_batch_size": batch}
        stats = cost(graph, "delta", changes)
        figures = {
            "clocks for each sample": f"{stats.total_clocks // batch:,}",
            "from TMEM": f"{stats.traffic_bytes['tmem_in'] / 1e6:.1f} MB",
            "to TMEM": f"{stats.traffic_bytes['tmem_out'] / 1e6:.1f} MB",
        }
        record((f"{rows:,}", str(batch)), figures)


def _compile_time(model: onnx.ModelProto, preset: str) -> Figure:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    graph = transformed(model, preset)
    ours, ten = side_by_side(
        lambda: lt.run_performance_simulation(graph.replace()),  # a copy has no cached program
        lambda: [session.run(None, {"image": IMAGE}) for _ in range(10)],
    )
    name = f"Compiling and timing ResNet-18 on {preset}, times ONNX Runtime"
    return Figure(
        name, 10 * ours / ten, f"{1e3 * ours:.0f} ms and {100 * ten:.0f} ms", COMPILE_INFERENCES
    )


def figures() -> list[Figure]:
    return [_compile_time(lt.zoo.resnet18(), preset) for preset in ("delta", "bravo")]


def main() -> None:
    warnings.simplefilter("ignore", lt.LTWarning)
    gains(
        {
            ("ResNet-50", "delta"): transformed(lt.zoo.resnet50(), "delta"),
            ("ResNet-18", "bravo"): transformed(lt.zoo.resnet18(), "bravo"),
            ("DenseNet-121", "delta"): transformed(DENSENET, "delta"),
        }
    )
    small_memories(transformed(lt.zoo.resnet18(), "delta"))


if __name__ == "__main__":
    main()
