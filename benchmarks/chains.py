"""How import and transform time grows with the number of nodes."""

import time

import numpy as np
from figures import Figure

import lt_sdk as lt
from lt_sdk.zoo.assembly import Assembly

LENGTHS, WIDTH = (500, 5000), 16
GROWTH_TARGET = 15  # for ten times the nodes


def seconds_for(nodes: int) -> float:
    rng, net, x = np.random.default_rng(0), Assembly(), "image"
    for index in range(nodes // 2):
        rotation = np.linalg.qr(rng.standard_normal((WIDTH, WIDTH)))[0]
        x = net.add("Abs", f"abs{index}", net.add("MatMul", f"dense{index}", x, rotation))
    model, data = net.finish("chain", (WIDTH,), WIDTH), rng.standard_normal((8, WIDTH))
    start = time.perf_counter()
    lt.transform_graph(lt.import_graph(model), None, data)
    return time.perf_counter() - start


def figures() -> list[Figure]:
    seconds_for(10)
    short, long = map(seconds_for, LENGTHS)
    name = f"Import and transform, {LENGTHS[1]:,} nodes over {LENGTHS[0]}"
    return [Figure(name, long / short, f"{long:.1f} s and {short:.1f} s", GROWTH_TARGET)]
