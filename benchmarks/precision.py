"""Each layer's own widths against uniform ones: python benchmarks/precision.py PHOTOGRAPHS

ResNet-18 runs on bravo. The search sees every other photograph, and the rest judge what it found.
"""

import argparse
from pathlib import Path

from photographs import load_photographs

import lt_sdk as lt
from lt_sdk.ir.graph import LightGraph
from lt_sdk.studies.choices import Design
from lt_sdk.studies.evaluate import Workload, prepare, score
from lt_sdk.studies.search_precision import Search, cheapest, total, trials_along
from lt_sdk.sweeps.pareto import undominated

MAX_LOSS, TRIALS = 0.01, 6
BY_THE_BIT = ("array", "dac", "adc")


def uniform_designs(search: Search) -> list[Design]:
    """One choice for every layer, wherever no other is both cheaper and closer to float."""
    common = sorted(set.intersection(*(set(each) for each in search.energy.values())))
    designs = [dict.fromkeys(search.energy, choice) for choice in common]
    costs = [(total(each, search.distortion), total(each, search.energy)) for each in designs]
    return [designs[index] for index in undominated(costs)]


def judge(name: str, graph: LightGraph, unseen: Workload, *losses: float) -> float:
    """Prints how a design does, and gives the energy of its array and converters."""
    scores = score(unseen, lt.run_functional_simulation(graph, unseen.inputs))
    stats = lt.run_performance_simulation(graph)
    by_the_bit = sum(stats.energy_by_component_pj[each] for each in BY_THE_BIT)
    print(
        f"{name}: {by_the_bit / 1e9:.2f} mJ in the array and its converters, "
        f"{stats.energy_pj / 1e9:.2f} mJ in all. Seen: {losses[0]:.1%} lost, {losses[1]:.1%} "
        f"expected. Unseen: {scores.accuracy:.1%} right, {scores.float_accuracy:.1%} in float, "
        f"{scores.agreement:.1%} agreement, {scores.relative_error['logits']:.1%} error.",
        flush=True,
    )
    return by_the_bit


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
    print(found.trials, found.layers, sep="\n\n")
    (winner, *_) = sorted(found.trials, key=lambda x: abs(x["energy_pj"] - found.report.energy_pj))
    ours = judge("Found", found.report.graph, unseen, found.loss, winner["expected_loss"])
    for trial in trials_along(search, uniform_designs(search), MAX_LOSS, TRIALS):
        name = f"Uniform {tuple(trial.design['fc'])}"
        graph = search.designs.graph_of(trial.design)
        theirs = judge(name, graph, unseen, trial.loss, trial.expected_loss)
        print(
            f"    The search saves {1 - ours / theirs:.0%} of that array's and converters' energy."
        )


if __name__ == "__main__":
    main()
