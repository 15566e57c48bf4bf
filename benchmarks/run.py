"""Runs the timed benchmarks, and writes each figure into the docs. Fails if a target is missed.

python benchmarks/run.py [PART ...]
"""

import argparse
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import speed
from figures import Figure, pinned
from pages import record

PACKAGES = "jax", "numpy", "onnxruntime", "aihwkit-lightning", "qonnx"


def _figures_of(module: str) -> list[Figure]:
    return list(import_module(module).figures())


def _alone(module: str) -> Callable[[Path], Iterable[Figure]]:
    return lambda folder: pinned(1, _figures_of, module)


PARTS = {
    "bravo": speed.on_bravo,
    "delta": speed.on_delta,
    "cores": speed.two_cores,
    "networks": speed.other_networks,
    **{name: _alone(name) for name in ("memory", "finn", "compiler", "chains", "training")},
}


def _record_the_computer() -> None:
    text = Path("/proc/cpuinfo").read_text()
    name = next(iter(re.findall(r"model name\s*: (.*)", text)), platform.machine())
    vectors = next((each for each in ("avx512_vnni", "avx512f", "avx2") if each in text), "no AVX2")
    record("processor", {"measured with": f"{name}, {vectors}"})
    record("packages", {"measured with": ", ".join(f"{each} {version(each)}" for each in PACKAGES)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[[], *PARTS], help="all of them by default")
    parts, missed = parser.parse_args().parts or PARTS, []
    _record_the_computer()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TQDM_DISABLE="1", PYTHONWARNINGS="ignore")  # of random calibration data
        os.environ.update(LT_SDK_CACHE="off", JAX_COMPILATION_CACHE_DIR="")
        for figure in (each for part in parts for each in PARTS[part](Path(folder))):
            record(figure.name, figure.cells)
            missed += [figure.name] * figure.missed
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
