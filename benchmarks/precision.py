"""Each layer's own widths against uniform ones: python benchmarks/precision.py PHOTOGRAPHS

ResNet-18 runs on bravo. The search sees every other photograph, and the rest judge what it found.
"""

import argparse
from pathlib import Path
from typing import Any

from photographs import load_photographs

import lt_sdk as lt
from lt_sdk.ir.graph import LightGraph
from lt_sdk.studies.choices import Design
from lt_sdk.studies.evaluate import score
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


def figures(graph: LightGraph, unseen: Workload) -> dict[str, Any]:
    outputs = lt.run_functional_simulation(graph, unseen.inputs)
    stats = lt.run_performance_simulation(graph)
    return {
        "by the bit, mJ": sum(stats.energy_by_component_pj[each] for each in BY_THE_BIT) / 1e9,
        "in all, mJ": stats.energy_pj / 1e9,
        **judge(Loss(unseen), outputs)._asdict(),
        "agreement": score(unseen, outputs).agreement,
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
    ours = figures(found.report.graph, unseen)
    print("Found, on unseen photographs:", ours, flush=True)

    def compare(design: Design) -> None:
        theirs = figures(search.designs.graph_of(design), unseen)
        saving = 1 - ours["by the bit, mJ"] / theirs["by the bit, mJ"]
        print(tuple(design["fc"]), theirs, f"The search saves {saving:.0%}.", flush=True)

    compare(search.designs.start)
    print("The best uniform design is", tuple((best := best_uniform(search).design)["fc"]))
    if best != search.designs.start:
        compare(best)
    for each in search.trials:
        if len(widths := {tuple(choice) for choice in each.design.values()}) == 1:
            print("Seen:", *widths, dict(zip(Trial._fields[2:], each[2:], strict=True)))


if __name__ == "__main__":
    main()
