"""Each layer's own widths against uniform ones: python benchmarks/precision.py PHOTOGRAPHS

ResNet-18 runs on bravo. The search sees every other photograph, and the rest judge what it found.
"""

import argparse
from pathlib import Path

from pages import record
from photographs import load_photographs

import lt_sdk as lt
from lt_sdk.studies.choices import Design
from lt_sdk.studies.loss import Loss, judge
from lt_sdk.studies.search_precision import (
    Search,
    Trial,
    challenge,
    cheapest,
    total,
    uniform_designs,
)
from lt_sdk.studies.workload import Workload, prepare

MAX_LOSS, TRIALS = 0.01, 6
BY_THE_BIT = ("array", "dac", "adc")


def best_uniform(search: Search) -> Trial:
    """The cheapest that passes the search's own test, going down or up from the chip's widths."""
    uniform, start = uniform_designs(search.energy), search.designs.start
    if search.trial(start).passes(MAX_LOSS):
        challenge(search, total(start, search.energy), MAX_LOSS, TRIALS)
    else:
        own = total(start, search.distortion)
        safer = (each for each in uniform if total(each, search.distortion) < own)
        for design in sorted(safer, key=lambda each: total(each, search.energy)):
            if search.trial(design).passes(MAX_LOSS):
                break
    passing = (each for each in search.trials if each.design in uniform and each.passes(MAX_LOSS))
    return min(passing, key=lambda each: each.energy_pj)


def by_the_bit(stats: lt.ExecutionStats) -> float:
    return sum(stats.energy_by_component_pj[each] for each in BY_THE_BIT)


def widths(design: Design) -> str:
    inputs, weights, outputs, dynamic = design["fc"]
    return f"{inputs}, {weights} and {outputs}" + ", scaled at run time" * dynamic


def figures(graph: lt.LightGraph, unseen: Workload, ours: lt.ExecutionStats) -> dict[str, str]:
    stats = lt.run_performance_simulation(graph)
    lost = judge(Loss(unseen), lt.run_functional_simulation(graph, unseen.inputs))
    return {
        "array and converters": f"{by_the_bit(stats) / 1e9:.1f} mJ",
        "of which the search saves": f"{1 - by_the_bit(ours) / by_the_bit(stats):.0%}",
        "in all": f"{stats.energy_pj / 1e9:.1f} mJ",
        "points lost": f"{100 * lost.loss:.1f}",
        "expected": f"{100 * lost.expected_loss:.1f} ± {100 * lost.margin:.1f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path)
    images, labels, _ = load_photographs(parser.parse_args().photographs)
    model, config = lt.import_graph(lt.zoo.resnet18()), lt.get_default_config("bravo")
    seen, unseen = (
        prepare(model, images[at::2], labels[at::2], config, images[::16]) for at in (0, 1)
    )

    # This is lt.search_precision, in two steps so that the uniform trials share its calibration.
    found = cheapest(search := Search(seen, config), MAX_LOSS, TRIALS)
    print(found.layers, found.trials, sep="\n\n", flush=True)
    ours = found.report.stats
    record("the search's", figures(found.report.graph, unseen, ours))
    best, start = best_uniform(search).design, search.designs.start
    for row, design in (("the best uniform one", best), ("the preset", start)):
        graph = search.designs.graph_of(design)
        record(row, {"input, weight and ADC bits": widths(design)} | figures(graph, unseen, ours))


if __name__ == "__main__":
    main()
