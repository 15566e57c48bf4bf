"""The functional simulator's time, as a ratio to a peer's in the same process."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from figures import Figure, pinned, seconds, side_by_side

SAMPLES, CALIBRATION_SAMPLES = 8, 32
ADC_NOISE = {"sim_params.analog_params.adc_noise_lsb": 0.5}
ONE_PASS = {**ADC_NOISE, "hw_specs.dac_precision": 8}


class Subject:
    """A network on a chip. The library is imported here, because a user waits for that too."""

    def __init__(self, name: str, path: str, preset: str, changes: Mapping[str, Any] = {}) -> None:
        from subjects import samples

        import lt_sdk as lt

        self.lt, self.path, self.config = lt, path, lt.get_default_config(preset).replace(changes)
        self.data = samples(name, CALIBRATION_SAMPLES)
        self.graph = lt.transform_graph(lt.import_graph(path), self.config, self.data)

    def ours(self, count: int = SAMPLES, config: Any = None) -> Callable[[], Any]:
        data = {name: array[:count] for name, array in self.data.items()}
        return lambda: self.lt.run_functional_simulation(self.graph, data, config or self.config)

    def peer(self) -> Callable[[], Any]:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(self.path, options)
        feeds = [{name: x[n : n + 1] for name, x in self.data.items()} for n in range(SAMPLES)]
        return lambda: [session.run(None, feed) for feed in feeds]

    def ratio(self, name: str, at_most: float | None = None, config: Any = None) -> Figure:
        ours, theirs = side_by_side(self.ours(config=config), self.peer())
        return Figure(f"{name}, times ONNX Runtime", ours / theirs, _each(ours, theirs), at_most)


def _each(*times: float, count: int = SAMPLES) -> str:
    return " and ".join(f"{1e3 * each / count:.0f} ms" for each in times)


def _peak_gigabytes() -> float:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e9


def _resnet18(path: str, preset: str) -> list[Figure]:
    start, name = time.perf_counter(), f"ResNet-18 on {preset}"
    subject = Subject("ResNet-18", path, preset)
    subject.ours(1)()
    found = [
        Figure(f"{name}, seconds from file to first output", time.perf_counter() - start, "", 60),
        Figure(f"{name}, peak GB up to then", _peak_gigabytes(), "", 2),
    ]
    found.insert(0, subject.ratio(name, {"delta": 1.7, "bravo": 3}[preset]))
    if preset == "bravo":
        found.append(subject.ratio(f"{name} with ADC noise", 8, subject.config.replace(ADC_NOISE)))
        noisy = subject.lt.get_default_config("bravo-noisy")
        return [*found, subject.ratio(f"{name}-noisy", config=noisy)]
    few, many = side_by_side(subject.ours(3), subject.ours(30), rounds=5)
    return [*found, Figure("Ten times the samples", many / few, _each(many, few, count=1), 11)]


def _against_aihwkit(path: str) -> list[Figure]:
    from aihwkit_peer import aihwkit_run

    subject = Subject("ResNet-18", path, "bravo", ONE_PASS)
    images = subject.data["image"][:SAMPLES]
    ours, theirs, plain = side_by_side(
        subject.ours(), aihwkit_run(images), subject.peer(), rounds=3
    )
    name = "ResNet-18, one 8-bit pass with ADC noise"
    return [
        Figure(
            f"{name}, aihwkit-lightning times ours", theirs / ours, _each(theirs, ours), None, 5
        ),
        Figure("aihwkit-lightning there, times ONNX Runtime", theirs / plain, _each(theirs, plain)),
    ]


def _on_delta(name: str, path: str) -> Figure:
    return Subject(name, path, "delta").ratio(f"{name} on delta")


def _all_samples(path: str) -> float:
    return side_by_side(Subject("ResNet-18", path, "delta").ours(CALIBRATION_SAMPLES))[0]


def _first_call(path: str, dimension: int) -> float:
    return seconds(Subject("ResNet-18", path, "delta", {"hw_specs.dimension": dimension}).ours(1))


def figures() -> Iterator[Figure]:
    from subjects import model_file

    with tempfile.TemporaryDirectory() as folder:
        path = model_file("ResNet-18", Path(folder))
        for preset in ("delta", "bravo"):
            yield from pinned(1, _resnet18, path, preset)
        yield from pinned(1, _against_aihwkit, path)
        if len(os.sched_getaffinity(0)) > 1:
            one, two = (pinned(cores, _all_samples, path) for cores in (1, 2))
            behind = _each(one, two, count=CALIBRATION_SAMPLES)
            yield Figure("ResNet-18 on delta, two cores' throughput", one / two, behind, None, 1.6)
        small, usual = (pinned(1, _first_call, path, size) for size in (16, 128))
        behind = f"{small:.1f} s and {usual:.1f} s"
        yield Figure("First call on 16 rows, times that on 128", small / usual, behind)
        for name in ("ResNet-50", "MiniLM", "MobileNet"):
            yield pinned(1, _on_delta, name, model_file(name, Path(folder)))
