"""aihwkit-lightning with 64-row tiles, one 8-bit pass, an 8-bit ADC and output noise."""

from collections.abc import Callable
from typing import Any

from lt_sdk.proto.tensors import Array


def _resnet18() -> Any:
    """Its shape, with random weights and its batch norms folded away, as ours are."""
    from torch import nn

    def conv(inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
        return nn.Conv2d(inputs, outputs, size, stride, size // 2)

    class Block(nn.Module):  # type: ignore[misc]
        def __init__(self, inputs: int, outputs: int) -> None:
            super().__init__()
            stride = outputs // inputs
            self.first, self.second = conv(inputs, outputs, 3, stride), conv(outputs, outputs, 3)
            self.skip = conv(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

        def forward(self, x: Any) -> Any:
            return (self.second(self.first(x).relu()) + self.skip(x)).relu()

    widths = (64, 64, 64, 128, 128, 256, 256, 512, 512)
    stem = conv(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)
    return nn.Sequential(*stem, *map(Block, widths[:-1], widths[1:]), *head)


def analog(module: Any) -> Any:
    """A module on that chip, in train mode, the only one in which it adds noise."""
    from aihwkit_lightning.nn.conversion import convert_to_analog
    from aihwkit_lightning.simulator.configs import TorchInferenceRPUConfig

    chip = TorchInferenceRPUConfig()
    chip.mapping.max_input_size = 64
    chip.forward.inp_res = chip.forward.out_res = 254
    chip.forward.out_bound, chip.forward.out_noise = 12, 0.01
    ranges = chip.pre_post.input_range
    ranges.enable, ranges.learn_input_range, ranges.init_from_data = True, False, 0
    return convert_to_analog(module, chip).train()


def aihwkit_run(images: Array) -> Callable[[], None]:
    """A function that takes the images through ResNet-18, one at a time."""
    import torch

    torch.set_num_threads(1)
    model = analog(_resnet18())

    def run() -> None:
        with torch.no_grad():
            for image in torch.from_numpy(images):
                model(image[None])

    return run
