"""The functional simulator's time, as a ratio to a peer's in the same process."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from figures import Figure, memory_bytes, pinned, seconds, side_by_side
from subjects import model_file, samples

import lt_sdk as lt

SAMPLES, MANY = 8, 32
ADC_NOISE = {"sim_params.analog_params.adc_noise_lsb": 0.5}
ONE_PASS = {**ADC_NOISE, "hw_specs.dac_precision": 8}


class Subject:
    """A network on a chip. How many samples it is calibrated on doesn't change its speed."""

    def __init__(
        self, path: str, preset: str, changes: Mapping[str, Any] = {}, calibration: int = 2
    ) -> None:
        self.path, self.config = path, lt.get_default_config(preset).replace(changes)
        self.data = samples(path, MANY)
        start, some = time.process_time(), self._first(calibration)
        self.graph = lt.transform_graph(lt.import_graph(path), self.config, some)
        self.transform_s = time.process_time() - start

    def _first(self, count: int) -> dict[str, Any]:
        return {name: array[:count] for name, array in self.data.items()}

    def ours(self, count: int = SAMPLES, config: Any = None) -> Callable[[], Any]:
        data = self._first(count)
        return lambda: lt.run_functional_simulation(self.graph, data, config or self.config)

    def peer(self) -> Callable[[], Any]:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(self.path, options)
        feeds = [{name: x[n : n + 1] for name, x in self.data.items()} for n in range(SAMPLES)]
        return lambda: [session.run(None, feed) for feed in feeds]

    def ratio(self, name: str, at_most: float | None = None, config: Any = None) -> Figure:
        ours, theirs = side_by_side(self.ours(config=config), self.peer())
        behind = f"{_ms(ours)}; ONNX Runtime {_ms(theirs)}"
        return Figure(f"{name}, times ONNX Runtime", ours / theirs, behind, at_most)


def _ms(total: float, count: int = SAMPLES) -> str:
    return f"{1e3 * total / count:.0f} ms"


def _first_output(subject: Subject, name: str, at_most: float | None) -> Figure:
    first = seconds(subject.ours(1))
    (peer,) = side_by_side(subject.peer())
    behind = f"{subject.transform_s:.1f} s to transform and {first:.1f} s to run"
    value = (subject.transform_s + first) / (peer / SAMPLES)
    return Figure(name, value, f"{behind}; ONNX Runtime {_ms(peer)}", at_most)


def _bravo(path: str, cache: str) -> list[Figure]:
    os.environ["LT_SDK_CACHE"] = cache
    subject, name = Subject(path, "bravo", calibration=MANY), "ResNet-18 on bravo"
    return [
        _first_output(subject, f"{name}, from file to first output, in inferences", 300),
        Figure(f"{name}, peak GB up to the first output", memory_bytes("VmHWM") / 1e9, "", 2),
        subject.ratio(name, 1.7),
        subject.ratio(f"{name} with ADC noise", 3, subject.config.replace(ADC_NOISE)),
        subject.ratio(f"{name}-noisy", 10, lt.get_default_config("bravo-noisy")),
    ]


def _bravo_again(path: str, cache: str) -> Figure:
    os.environ["LT_SDK_CACHE"] = cache
    subject = Subject(path, "bravo", calibration=MANY)
    return _first_output(subject, "The same in the next process, which loads XLA's code", None)


def _against_aihwkit(path: str, count: int = 2) -> list[Figure]:
    from aihwkit_peer import aihwkit_run

    subject = Subject(path, "bravo", ONE_PASS)
    works = subject.ours(count), aihwkit_run(subject.data["image"][:count]), subject.peer()
    ours, theirs, plain = side_by_side(*works, rounds=3)
    peer, times = f"aihwkit-lightning {_ms(theirs, count)}", (theirs / count) / (plain / SAMPLES)
    name = "ResNet-18, one 8-bit pass with ADC noise, aihwkit-lightning times ours"
    return [
        Figure(name, theirs / ours, f"{_ms(ours, count)}; {peer}", at_least=5),
        Figure(
            "aihwkit-lightning there, times ONNX Runtime",
            times,
            f"{peer}; ONNX Runtime {_ms(plain)}",
        ),
    ]


def on_bravo(folder: Path) -> Iterator[Figure]:
    path = model_file("ResNet-18", folder)
    yield from pinned(1, _bravo, path, str(folder))
    yield pinned(1, _bravo_again, path, str(folder))
    yield from pinned(1, _against_aihwkit, path)


def _products_alone(subject: Subject, positions: int = 784, size: int = 128) -> Figure:
    """The least that any exact simulator can take, if XLA is to multiply for it."""
    count = round(lt.estimate(subject.graph, subject.config).macs / (positions * size**2))
    x, tiles = jnp.ones((positions, size), np.int8), jnp.ones((count, size, size), np.int8)

    @jax.jit
    def products(x: jax.Array, tiles: jax.Array) -> jax.Array:
        def one(_: jax.Array, tile: jax.Array) -> tuple[jax.Array, None]:
            return jnp.matmul(x, tile, preferred_element_type=np.int32), None

        return jax.lax.scan(one, x.astype(np.int32), tiles)[0]

    bare, peer = side_by_side(
        lambda: [products(x, tiles).block_until_ready() for _ in range(SAMPLES)], subject.peer()
    )
    name = "XLA's 8-bit products alone, as many as ResNet-18 has, times ONNX Runtime"
    return Figure(name, bare / peer, f"{_ms(bare)}; ONNX Runtime {_ms(peer)}")


def _delta(path: str) -> list[Figure]:
    subject = Subject(path, "delta")
    usual = seconds(subject.ours(1))
    small = seconds(Subject(path, "delta", {"hw_specs.dimension": 16}).ours(1))
    few, many = side_by_side(subject.ours(3), subject.ours(30), rounds=3)
    return [
        subject.ratio("ResNet-18 on delta", 1),
        _products_alone(subject),
        Figure("Ten times the samples", many / few, f"{_ms(many, 1)} and {_ms(few, 1)}", 11),
        Figure(
            "First call on 16 rows, times that on 128",
            small / usual,
            f"{small:.1f} s and {usual:.1f} s",
        ),
    ]


def on_delta(folder: Path) -> list[Figure]:
    return pinned(1, _delta, model_file("ResNet-18", folder))


def _all_samples(path: str) -> float:
    return side_by_side(Subject(path, "delta").ours(MANY), clock=time.perf_counter)[0]


def two_cores(folder: Path) -> Iterator[Figure]:
    if len(os.sched_getaffinity(0)) > 1:
        one, two = (pinned(n, _all_samples, model_file("ResNet-18", folder)) for n in (1, 2))
        behind = f"{_ms(one, MANY)} and {_ms(two, MANY)}"
        yield Figure("ResNet-18 on delta, two cores' throughput", one / two, behind, at_least=1.8)


def _others(folder: Path) -> list[Figure]:
    cases = [("MobileNet", "delta", 1.6), ("MiniLM", "delta", None), ("ResNet-50", "delta", None)]
    cases += [("MobileNet", "bravo", None), ("MobileNet", "bravo-noisy", None)]
    return [
        Subject(model_file(name, folder), preset).ratio(f"{name} on {preset}", target)
        for name, preset, target in cases
    ]


def other_networks(folder: Path) -> list[Figure]:
    return pinned(1, _others, folder)
