"""How the time to transform a chain of equal layers, and to run it once, grows with its length."""

import time

import numpy as np
from figures import Figure

import lt_sdk as lt
from lt_sdk.zoo.assembly import Assembly

WIDTH = 16
TRANSFORM_TARGET, FIRST_OUTPUT_TARGET = 15, 3  # for ten times the layers


def seconds_for(layers: int) -> tuple[float, float]:
    """Processor time from the model to its transformed graph, and from there to a first output."""
    rng, net, x = np.random.default_rng(0), Assembly(), "image"
    for index in range(layers):
        rotation = np.linalg.qr(rng.standard_normal((WIDTH, WIDTH)))[0]
        x = net.add("Abs", f"abs{index}", net.add("MatMul", f"dense{index}", x, rotation))
    model, data = net.finish("chain", (WIDTH,), WIDTH), rng.standard_normal((8, WIDTH))
    start = time.process_time()
    graph = lt.transform_graph(lt.import_graph(model), None, data)
    transformed = time.process_time()
    lt.run_functional_simulation(graph, data[:1])
    return transformed - start, time.process_time() - transformed


def figures() -> list[Figure]:
    def growth(name: str, long: float, short: float, target: float) -> Figure:
        return Figure(name, long / short, f"{long:.2f} s and {short:.2f} s", target)

    seconds_for(5)
    few, many, most = map(seconds_for, (50, 500, 5000))
    return [
        growth("Import and transform, 5,000 layers over 500", most[0], many[0], TRANSFORM_TARGET),
        growth("Graph to first output, 500 layers over 50", many[1], few[1], FIRST_OUTPUT_TARGET),
        growth("Model to output, 500 layers over 50", sum(many), sum(few), FIRST_OUTPUT_TARGET),
    ]
