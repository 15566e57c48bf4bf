"""Models with layers larger than the chip: what they cost, and that they run.

python benchmarks/large_layers.py [--run]

It writes their clocks into the system model's page, and with --run their errors too.
"""

import sys

import torch
from pages import record
from torch import nn
from transformers import WhisperConfig
from transformers.models.whisper.modeling_whisper import WhisperEncoder

import lt_sdk as lt
from lt_sdk.data.distance import relative_error


class UNet(nn.Module):  # type: ignore[misc]
    """Two levels: four convolutions at 32 and 64 channels, with a skip connection."""

    def __init__(self) -> None:
        super().__init__()
        sizes = ((3, 32), (32, 64), (96, 32), (32, 3))
        self.convs = nn.ModuleList(nn.Conv2d(*each, 3, padding=1) for each in sizes)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        skip = self.convs[0](image).relu()
        low = self.convs[1](nn.functional.max_pool2d(skip, 2)).relu()
        joined = torch.cat([nn.functional.interpolate(low, scale_factor=2), skip], 1)
        return self.convs[3](self.convs[2](joined).relu())


class Encoder(nn.Module):  # type: ignore[misc]
    """Whisper-tiny's encoder, with random weights."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = WhisperEncoder(WhisperConfig())

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        return self.encoder(mel).last_hidden_state


def measure(name: str, model: nn.Module, x: torch.Tensor, run: bool) -> None:
    graph = lt.import_graph(model.eval(), example_inputs=x)
    for preset in ("delta", "bravo"):
        config, row = lt.get_default_config(preset), (name, f"`{preset}`")
        record(row, {"clocks": f"{lt.estimate(graph, config).total_clocks:,}"})
        if run:
            ready = lt.transform_graph(graph, config, x.numpy())
            (found,) = lt.run_functional_simulation(ready, x.numpy(), config).values()
            error = relative_error(found, model(x).detach().numpy())
            record(row, {"error against float": f"{error:.1%}"})


if __name__ == "__main__":
    torch.manual_seed(0)
    for name, model, shape in (
        ("a U-Net at 720p", UNet(), (1, 3, 720, 1280)),
        ("Whisper-tiny's encoder", Encoder(), (1, 80, 3000)),
    ):
        measure(name, model, torch.randn(shape), "--run" in sys.argv)
