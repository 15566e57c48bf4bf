"""A twin's training step beside aihwkit-lightning's, on the same chip."""

import copy
import time
from collections.abc import Callable, Iterator
from typing import Any

from aihwkit_peer import analog
from figures import Figure, pinned, side_by_side
from speed import ONE_PASS


def _networks() -> Iterator[tuple[str, Any, tuple[int, ...]]]:
    from torch import nn

    def stage(inputs: int, outputs: int) -> list[Any]:
        return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)]

    convolutions = *stage(3, 32), *stage(32, 64), *stage(64, 128), nn.Flatten()
    yield "a CNN", nn.Sequential(*convolutions, nn.Linear(2048, 10)), (32, 3, 32, 32)
    hidden = nn.Linear(784, 512), nn.ReLU(), nn.Linear(512, 512), nn.ReLU()
    yield "an MLP", nn.Sequential(*hidden, nn.Linear(512, 10)), (128, 784)


def _step(module: Any, x: Any) -> Callable[[], None]:
    import torch

    optimizer = torch.optim.SGD(module.train().parameters(), 0.01)
    labels = torch.arange(len(x)) % 10

    def step() -> None:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(module(x), labels).backward()
        optimizer.step()

    return step


def figures() -> list[Figure]:
    import torch

    import lt_sdk as lt

    torch.set_num_threads(1)
    torch.manual_seed(0)
    config, found = lt.get_default_config("bravo").replace(ONE_PASS), []
    for name, module, shape in _networks():
        x = torch.randn(shape)
        modules = lt.to_torch(module, config, x), analog(copy.deepcopy(module)), module
        steps = (_step(each, x) for each in modules)
        ours, theirs, plain = side_by_side(*steps, clock=time.process_time)
        title = f"A training step of {name}, aihwkit-lightning times the twin"
        behind = f"{theirs * 1e3:.0f} ms and {ours * 1e3:.0f} ms; {plain * 1e3:.0f} ms in float"
        found.append(Figure(title, theirs / ours, behind, at_least=2))
    return found


if __name__ == "__main__":
    print(*pinned(1, figures), sep="\n")
