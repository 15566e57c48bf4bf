"""The statistics of our own programs obey the machine's rules."""

import json
from bisect import bisect
from collections import defaultdict
from itertools import pairwise
from operator import itemgetter

import pytest
from networks import Net, configured, transformed
from pytest import approx
from random_networks import random_chip, random_network

import lt_sdk as lt
from lt_sdk.isa.verify import verify


@pytest.fixture(scope="module", params=range(300, 306))
def timed(request):
    """A random network on a random chip: its programs, and their statistics in both schedules."""
    (model, net), config = random_network(request.param), random_chip(request.param)
    graph = transformed(model, net.data(2), config)
    both = [lt.run_performance_simulation(graph, config, steady=each) for each in (False, True)]
    return lt.compile_graph(graph, config), *both, model, config


def spans_of(stats):
    return {
        (each.subgraph, each.pc): (each.start_clk, each.start_clk + each.duration_clks)
        for each in stats.instructions
    }


def test_each_instruction_waits_for_its_dependencies(timed):
    programs, stats, steady, *_ = timed
    spans = spans_of(stats)
    assert list(spans) == [
        (index, pc) for index, each in enumerate(programs) for pc in range(len(each.binary.instr))
    ]
    for shown, clocks in ((stats, stats.latency_clocks), (steady, stats.total_clocks)):
        bars = (*shown.instructions, *shown.host_nodes)
        assert max(each.start_clk + each.duration_clks for each in bars) == clocks
    for (index, pc), (start, end) in spans.items():
        for dependency in programs[index].binary.instr[pc].dependencies:
            began, ended = spans[index, dependency.pc]
            assert (began < start and ended <= end) if dependency.pipelined else ended <= start


def test_the_parts_add_up(timed):
    programs, stats, steady, model, _ = timed
    for name in ("total_clocks", "latency_clocks", "array_clocks", "macs", "energy_pj"):
        assert sum(getattr(each, name) for each in stats.layers) == approx(getattr(stats, name))
    for name in ("wait_clocks", "traffic_bytes", "energy_by_component_pj"):
        for key, total in getattr(stats, name).items():
            assert sum(getattr(each, name).get(key, 0) for each in stats.layers) == approx(total)
    for part in (stats, *stats.layers):
        assert part.array_clocks + sum(part.wait_clocks.values()) == part.total_clocks
        assert part.energy_pj == approx(sum(part.energy_by_component_pj.values()))
        assert 0 <= part.mac_utilization <= part.array_utilization <= 1
    on_array = (each for each in steady.instructions if each.unit_name == "array")
    assert stats.array_clocks == sum(
        each.duration_clks for each in on_array if each.opcode != "apw"
    )
    assert stats.peak_umem_bytes == max(each.peak_umem_bytes for each in stats.layers)
    assert stats.peak_umem_bytes <= max(verify(each)[0] for each in programs) * stats.row_bytes

    known = {"x", *(name for node in model.graph.node for name in (node.name, *node.output))}
    assert {each.name for each in stats.layers} <= known


def test_an_imported_graph_costs_what_the_calibrated_one_does(timed, recwarn):
    _, stats, _, model, config = timed
    assert lt.run_performance_simulation(lt.import_graph(model), config) == stats
    assert not recwarn


@pytest.mark.parametrize("steady", [False, True])
def test_the_trace_agrees_with_the_statistics(timed, steady, tmp_path):
    stats, events = timed[1 + steady], defaultdict(list)
    lt.save_trace(stats, tmp_path / "trace.json")
    for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]:
        assert event.keys() >= {"ph", "name", "pid", "tid"}
        events[event["ph"]].append(event)
    assert events.keys() == set("MXsfC")

    units, tracks = {each["tid"]: each["args"]["name"] for each in events["M"]}, defaultdict(list)
    in_time = sorted([*stats.instructions, *stats.host_nodes], key=lambda each: each.start_clk)
    for bar, each in zip(events["X"], in_time, strict=True):
        assert (bar["ts"] * 1000, bar["dur"] * 1000) == approx((each.start_clk, each.duration_clks))
        assert (units[bar["tid"]], bar["args"]["layer"]) == (each.unit_name, each.layer)
        tracks[bar["tid"]].append((each.start_clk, each.start_clk + each.duration_clks, each))
    for track in tracks.values():
        track.sort(key=itemgetter(0))
        assert all(a[1] <= b[0] for a, b in pairwise(track))

    def under(event):
        track, clock = tracks[event["tid"]], round(event["ts"] * 1000)
        start, end, instruction = track[bisect(track, clock, key=itemgetter(0)) - 1]
        assert start <= clock < end
        return instruction

    for tail, head in zip(events["s"], events["f"], strict=True):
        assert tail["id"] == head["id"] and tail["ts"] < head["ts"]
        assert under(tail).pc in under(head).dependencies
    levels = [each["args"]["bytes"] for each in events["C"]]
    assert (max(levels), min(levels), levels[-1]) == (stats.peak_umem_bytes, 0, 0)


def test_operations_are_counted_as_in_the_model():
    net = Net(x=("N", 6, 9, 9))
    x = net.conv(net.conv("x", 6, 200, 3, 3, strides=[2, 2], group=2), 200, 200, 2, 2, group=200)
    stats = lt.run_performance_simulation(lt.import_graph(net.model(x)))
    macs = {each.name: each.macs for each in stats.layers if each.macs}
    assert macs == {"conv0": 4 * 4 * 200 * 27, "conv1": 3 * 3 * 200 * 4}


def test_transfers_between_subgraphs_and_the_host_s_own_work_are_counted(example):
    whole, split = (
        lt.evaluate(
            example.model,
            example.images[:2],
            config=configured().replace({"sw_config.host_op_types": kinds}),
            engine="reference",
        )
        for kinds in ([], ["MaxPool"])
    )
    pooled = 2 * (28 * 28 * 16 + 14 * 14 * 32)
    assert split.stats.traffic_bytes["host_out"] - whole.stats.traffic_bytes["host_out"] == pooled
    assert split.total_clocks > whole.total_clocks and not whole.stats.caveats
    # Each pool reads its floats and writes a quarter as many, at 20 bytes a nanosecond.
    assert split.stats.wait_clocks["host"] == 2 * 1000 + 2 * pooled * 1.25 / 20
    assert split.stats.energy_by_component_pj["host"] == approx(
        50e3 * split.stats.wait_clocks["host"]
    )
    assert sum(row["total_clocks"] for row in split.to_dict()["layers"]) == split.total_clocks


@pytest.mark.parametrize(
    ("change", "passes", "wavelengths"),
    [
        ({}, 2, 4),
        ({"wavelengths": 1}, 2, 1),
        ({"dac_precision": 2}, 4, 4),
        ({"dac_precision": 8}, 1, 4),
        ({"modulator_precision": 4}, 4, 4),
    ],
    ids=str,
)
def test_passes_and_wavelengths_set_the_array_s_time(change, passes, wavelengths):
    net = Net(x=("N", 400, 64))
    graph = lt.import_graph(net.model(net("MatMul", "x", net.weights(64, 64))))
    stats = lt.run_performance_simulation(graph, configured("bravo", **change))
    assert stats.array_clocks == 400 * passes // wavelengths + 40


def test_the_gap_between_weight_changes_is_a_wait_for_weights():
    net = Net(x=("N", 640))
    graph = lt.import_graph(net.model(net("MatMul", "x", net.weights(640, 64))))
    slow, slower = (
        lt.run_performance_simulation(
            graph, configured("bravo").replace({"hw_specs.timing.weight_change_gap_ns": gap})
        )
        for gap in (2000, 3000)
    )
    assert slower.total_clocks - slow.total_clocks == 10 * 1000
    assert slower.wait_clocks["weights"] - slow.wait_clocks["weights"] == 10 * 1000


@pytest.mark.parametrize("between", ["Tanh", "Sin"])
def test_the_gap_is_kept_from_one_run_to_the_next_and_across_subgraphs(between):
    net = Net(x=("N", 64))
    x = net(between, net("MatMul", "x", net.weights(64, 64)))
    graph = lt.import_graph(net.model(net("MatMul", x, net.weights(64, 64))))
    config = configured("bravo").replace({"hw_specs.timing.weight_change_gap_ns": 100_000})
    stats = lt.run_performance_simulation(graph, config, steady=True)
    assert stats.total_clocks == 200_000 == max(end for _, end in spans_of(stats).values())
    assert 100_000 < stats.latency_clocks < 101_000


@pytest.mark.parametrize(("preset", "tiles", "levels"), [("delta", 2, 7), ("bravo", 4, 6)])
def test_dynamic_scaling_takes_clocks_and_energy(preset, tiles, levels):
    net = Net(x=("N", 10, 256))
    graph = lt.import_graph(net.model(net("MatMul", "x", net.weights(256, 40))))
    fixed, dynamic = (
        lt.run_performance_simulation(
            graph, configured(preset).replace({"sw_config.dynamic_input_scaling": each})
        )
        for each in (False, True)
    )
    assert dynamic.array_clocks - fixed.array_clocks == tiles * (levels + 2)
    assert dynamic.total_clocks > fixed.total_clocks
    more = dynamic.energy_by_component_pj["alu"] - fixed.energy_by_component_pj["alu"]
    assert more == 10 * (256 + tiles * 40) * 16 * 2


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
