"""Against what Lightelligence published for its own simulator."""

import csv
from math import prod

import numpy as np
import pytest

import lt_sdk as lt
from lt_sdk.isa.instructions import may_overlap
from lt_sdk.perfsim.durations import duration
from lt_sdk.perfsim.scheduler import Job, schedule
from lt_sdk.proto.subgraph_binary_pb2 import OPUInstruction as Instruction

DELTA = lt.get_default_config("delta").hw_specs
TOTALS = {
    "mnist_cnn": 5_036,
    "resnet_50": 362_821,
    "mobilenet_v2": 325_034,
    "efficientnet_b0": 261_372,
}
NAMES = {
    "mnist_cnn": "MNIST CNN",
    "resnet_50": "ResNet-50 v1.5",
    "mobilenet_v2": "MobileNetV2, width 1.4",
    "efficientnet_b0": "EfficientNet-B0",
}
SECOND_PROGRAM = {"mobilenet_v2": 148}  # that file holds two, and its total covers the second


def distance_of(found, published):
    gaps = np.log(found.clip(min=1e-30)) - np.log(published.clip(min=1e-30))
    return np.abs(gaps - np.median(gaps, axis=1, keepdims=True)).mean()


def test_mnist_outputs(reference, record):
    images = np.load(reference / "mnist/test_set.npz")["images"] / np.float32(255)
    published = np.load(reference / "mnist/published_outputs.npz")["device_probabilities"]
    graph = lt.transform_graph(lt.import_graph(reference / "mnist/mnist_cnn_pinned.onnx"))
    found = lt.run_functional_simulation(graph, images)["probabilities"]

    distance = distance_of(found, published)
    exact = lt.run_functional_simulation(
        lt.import_graph(reference / "mnist/mnist_cnn.onnx"), images
    )
    in_float = distance_of(exact["probabilities"], published)
    agreement = (found.argmax(1) == published.argmax(1)).mean()
    stats = lt.run_performance_simulation(graph)
    record("images with the published class", {"result": f"{agreement:.2%}"})
    record("distance from the published outputs", {"result": f"{distance:.3f}"})
    record("the float network's distance", {"result": f"{in_float:.1f}"})
    record("clocks of our own program", {"result": f"{stats.total_clocks:,}"})
    assert len(found) == 10_000 and agreement >= 0.998 and distance <= 0.20 < in_float
    assert all(row.supported for row in graph.placement())
    assert stats.total_clocks <= TOTALS["mnist_cnn"]


def as_instruction(row):
    """A published row as one of our instructions, with all that its timing depends on."""
    op, steps = row["op"].upper(), int(row["fused"])
    source, destination = (
        [int(size) for size in row[side].split("x") if size] for side in ("source", "destination")
    )
    if op == "LDW":  # its published rows count the scales as 8
        return Instruction(opcode=op, sources=[{"shape": [source[0] - 8, source[1]]}])
    if op in ("APW", "NOOP"):
        return Instruction(opcode=op)
    if op in ("MEAN", "REDUCE_SUM"):
        op = "REDUCE"
    elif op not in Instruction.Opcode.keys():  # noqa: SIM118
        op, steps = "ELEMENTWISE", steps + 1
    return Instruction(
        opcode=op,
        sources=[{"shape": source}],
        destination={"shape": destination},
        positions={"stop": prod(destination[:-1])},
        columns=None if op in ("RESHAPE", "MOVE") else {"stop": min(128, destination[-1])},
        accumulates=row["writes_back"] == "1",
        stores=row["writes_back"] == "1",
        steps=[{}] * steps,
    )


def published_rows(reference, network):
    with (reference / "delta" / f"{network}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_every_published_duration(reference):
    rows = [row for network in TOTALS for row in published_rows(reference, network)]
    assert len(rows) == 5_875
    assert [
        row for row in rows if duration(as_instruction(row), DELTA) != int(row["duration_clks"])
    ] == []


@pytest.mark.parametrize("network", TOTALS)
def test_published_total(reference, record, network):
    first = SECOND_PROGRAM.get(network, 0)
    rows = published_rows(reference, network)[first:]
    instructions = [as_instruction(row) for row in rows]
    for row, instruction in zip(rows, instructions, strict=True):
        for pc in (int(pc) - first for pc in row["depends_on"].split()):
            instruction.dependencies.add(
                pc=pc, pipelined=may_overlap(instructions[pc], instruction)
            )
    total = max(
        slot.end for slot in schedule([Job.of(each, DELTA) for each in instructions], DELTA)
    )
    record(NAMES[network], {"published": f"{TOTALS[network]:,}", "ours": f"{total:,}"})
    assert total == pytest.approx(TOTALS[network], rel=0.02)
