"""What the benchmarks share: a measured ratio, a fair way to time it, and a process to do it in."""

import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")


class Figure(NamedTuple):
    """A row of the table. `behind` gives the measurements that the value comes from."""

    name: str
    value: float
    behind: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def missed(self) -> bool:
        return not (self.at_least or 0) <= self.value <= (self.at_most or self.value)

    @property
    def cells(self) -> dict[str, str]:
        bounds = (("≤", self.at_most), ("≥", self.at_least))
        target = "".join(f"{sign} {bound:g}" for sign, bound in bounds if bound)
        value = f"{self.value:.3g}" if self.value < 100 else f"{self.value:,.0f}"
        return {"value": value, "target": target + ", missed" * self.missed, "from": self.behind}

    def __str__(self) -> str:
        return f"| {' | '.join([self.name, *self.cells.values()])} |"


def memory_bytes(field: str) -> int:
    """This process's resident size: `VmRSS` now, or `VmHWM` at its peak."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) * 1024


def seconds(work: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start


def side_by_side(
    *works: Callable[[], Any], rounds: int = 5, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Each one's median time when warm. They take turns, so a busy moment hits them alike."""
    for work in works:
        work()
    times = [[seconds(work, clock) for work in works] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def pinned(cores: int, function: Callable[..., Result], *arguments: Any) -> Result:
    """Calls `function` in a new process, whose thread pools are made for `cores`. Linux only."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(function, *arguments).result()
    finally:
        os.sched_setaffinity(0, allowed)
