"""The statistics of our own programs obey the machine's rules."""

import json
from collections import defaultdict
from itertools import pairwise

import pytest
from networks import Net, assert_identical, configured, on_both_engines, transformed
from random_networks import random_chip, random_network

import lt_sdk as lt


@pytest.mark.parametrize("seed", range(300, 306))
def test_statistics_and_trace_are_consistent(seed, tmp_path):
    (model, net), config = random_network(seed), random_chip(seed)
    graph = transformed(model, net.data(2), config)
    stats, programs = lt.run_performance_simulation(graph, config), lt.compile_graph(graph, config)

    places = [
        (index, pc) for index, each in enumerate(programs) for pc in range(len(each.binary.instr))
    ]
    assert [(each.subgraph, each.pc) for each in stats.instructions] == places
    spans = {
        (each.subgraph, each.pc): (each.start_clk, each.start_clk + each.duration_clks)
        for each in stats.instructions
    }
    assert max(end for _, end in spans.values()) == stats.latency_clocks
    for (index, pc), (start, end) in spans.items():
        for dependency in programs[index].binary.instr[pc].dependencies:
            began, ended = spans[index, dependency.pc]
            assert (began < start and ended <= end) if dependency.pipelined else ended <= start
    assert stats.energy_pj == pytest.approx(sum(stats.energy_by_component_pj.values()))

    lt.save_trace(stats, tmp_path / "trace.json")
    bars = [
        each
        for each in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
        if each["ph"] == "X"
    ]
    tracks = defaultdict(list)
    for bar, (start, end) in zip(bars, spans.values(), strict=True):
        assert (bar["ts"], bar["dur"]) == pytest.approx((start / 1000, (end - start) / 1000))
        tracks[bar["tid"]].append((start, end))
    assert all(a[1] <= b[0] for track in tracks.values() for a, b in pairwise(sorted(track)))


def test_one_dense_layer_by_hand():
    net = Net(x=("N", 128))
    graph = transformed(net.model(net("MatMul", "x", net.weights(128, 10))), net.data(2))
    stats = lt.run_performance_simulation(graph)
    move, issue = 10 + 167, 10 + 4
    # Weights load while the input moves in. In a steady stream, they are all that is waited for.
    assert stats.latency_clocks == issue + move + issue + 20 + issue + move
    assert stats.total_clocks == issue + 69 + 10 + 5 + 20 + issue + issue + move


@pytest.mark.parametrize(
    "change",
    [
        {"hw_specs.wavelengths": 1},
        {"hw_specs.timing.weight_change_gap_ns": 500},
        {"hw_specs.timing.link_rows_per_clock": 0.001},
        {"hw_specs.umem_num_banks": 32},
        {"sw_config.fuse_operations": False},
    ],
    ids=str,
)
def test_a_slower_machine_takes_longer(example, change):
    config = configured("bravo")
    graph = transformed(example.model, example.calibration[:2], config)
    usual, slower = (
        lt.run_performance_simulation(graph, each) for each in (config, config.replace(change))
    )
    assert slower.total_clocks > usual.total_clocks and slower.energy_pj > usual.energy_pj


def test_each_adc_bit_doubles_its_energy(example):
    def adc_energy(bits):
        graph = transformed(
            example.model, example.calibration[:2], configured("bravo", output_precision=bits)
        )
        return lt.run_performance_simulation(graph).energy_by_component_pj["adc"]

    assert adc_energy(10) == pytest.approx(4 * adc_energy(8)) and adc_energy(8) > 0


@pytest.mark.parametrize("rows_per_bank", [80, 110])
def test_streamed_weights_cost_clocks_and_change_no_result(graph, example, rows_per_bank):
    small, images = configured(umem_rows_per_bank=rows_per_bank), example.images[:2]
    (program,) = lt.compile_graph(graph, small)
    expected = lt.run_functional_simulation(graph, images)
    assert_identical(on_both_engines(graph, images, small), expected)
    assert_identical(lt.run_program(lt.decode(lt.encode(program)), images, small), expected)

    rows = program.manifest.streamed.stop - program.manifest.streamed.start
    assert 0 < rows < len(program.constants)
    assert lt.run_performance_simulation(graph, small).total_clocks > rows * 2000 / 12
