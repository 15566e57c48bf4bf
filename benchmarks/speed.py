"""ResNet-18's simulation time on one core, as a ratio to ONNX Runtime's float32 time.

Each chip is measured in a new process, so that its time to the first output and its peak memory
include everything. The script fails if a target is missed. It needs Linux, to pin the core.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

RATIO_TARGETS = {"delta": 2.5, "bravo": 4.0}
FIRST_OUTPUT_SECONDS, PEAK_GIGABYTES = 60, 2
SAMPLES, ROUNDS, CALIBRATION_SAMPLES = 8, 7, 32


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_gigabytes() -> float:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e9


def measure(model: str, preset: str) -> dict[str, float]:
    start = time.perf_counter()
    import numpy as np  # imported here, because a user waits for the imports too
    import onnxruntime

    import lt_sdk as lt

    config = lt.get_default_config(preset)
    images = np.random.default_rng(0).standard_normal(
        (CALIBRATION_SAMPLES, 3, 224, 224), np.float32
    )
    graph = lt.transform_graph(lt.import_graph(model, config), config, images)
    lt.run_functional_simulation(graph, images[:1], config)
    figures = {"first_output": time.perf_counter() - start, "peak": peak_gigabytes()}

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)

    def peer() -> None:
        for image in images[:SAMPLES]:
            session.run(None, {"image": image[None]})

    def ours() -> None:
        lt.run_functional_simulation(graph, images[:SAMPLES], config)

    peer()
    rounds = [(seconds(ours), seconds(peer)) for _ in range(ROUNDS)]
    return figures | {
        "ratio": statistics.median(mine / theirs for mine, theirs in rounds),
        "ours": statistics.median(mine for mine, _ in rounds) / SAMPLES,
        "peer": statistics.median(theirs for _, theirs in rounds) / SAMPLES,
    }


def main() -> None:
    import lt_sdk as lt

    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(
        "| chip | times ONNX Runtime | target | ours | ONNX Runtime | file to first output | peak "
        "memory |\n" + "|---" * 7 + "|"
    )
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        model = str(Path(folder, "resnet18.onnx"))
        lt.zoo.resnet18(model)
        for preset, target in RATIO_TARGETS.items():
            found = json.loads(subprocess.check_output([sys.executable, __file__, model, preset]))
            print(
                f"| {preset} | {found['ratio']:.2f} | {target} | {found['ours'] * 1e3:.0f} ms "
                f"| {found['peer'] * 1e3:.0f} ms | {found['first_output']:.0f} s | "
                f"{found['peak']:.2f} GB |",
                flush=True,
            )
            limits = {"ratio": target, "first_output": FIRST_OUTPUT_SECONDS, "peak": PEAK_GIGABYTES}
            missed += [f"{preset} {name}" for name, limit in limits.items() if found[name] > limit]
    if missed:
        sys.exit(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(json.dumps(measure(*sys.argv[1:])))
    else:
        main()
