"""Memories, links, the host, cores and the preset a100, against formulas and measurements."""

import json

import numpy as np
import pytest
from networks import Net, configured, on_both_engines, transformed
from pytest import approx
from test_estimate import assert_agrees

import lt_sdk as lt


def dense(m, k, n):
    """A product whose weights are only a shape."""
    net = Net(x=(m, k))
    size = np.int64([k, n])
    return net.model(net("MatMul", "x", net("ConstantOfShape", size)))


def system(preset="delta", **groups):
    changes = {f"hw_specs.{g}.{name}": v for g, own in groups.items() for name, v in own.items()}
    return configured(preset).replace(changes)


SMALL_SRAM = {"capacity_gb": 1e-3}


def test_streamed_weights_take_dram_s_time_and_energy():
    model, dram = dense(1, 4096, 4096), {"capacity_gb": 1, "gb_per_s": 10, "pj_per_byte": 30}
    cost = lt.estimate(model, system(sram=SMALL_SRAM, dram=dram, host_link={"kind": "pcie5"}))
    assert cost.bound == "dram" and cost.dram_bytes == approx(4096**2 * 68 / 64 - 1e6, rel=0.01)
    assert cost.total_clocks == approx(cost.dram_bytes / 10, rel=0.02)
    ports, energy = 2 * 2 * 4096, cost.stats.energy_by_component_pj
    assert (energy["dram"], energy["link"]) == (30 * cost.dram_bytes + 88 * ports, 91 * ports)
    half = lt.estimate(model, system(sram=SMALL_SRAM, dram=dram | {"efficiency": 0.5}))
    assert half.total_clocks == approx(2 * cost.total_clocks, rel=0.02)


def test_dram_with_its_own_link_changes_no_result():
    net = Net(x=("N", 256))
    model = net.model(net("MatMul", net("MatMul", "x", net.weights(256, 256)), net.weights(256, 8)))
    graph, data = transformed(model, net.data(2)), net.data(1)
    tight = configured(umem_rows_per_bank=35)
    own = tight.replace({"hw_specs.dram.kind": "hbm3"})
    (found,), (usual,) = (on_both_engines(graph, data, each).values() for each in (own, tight))
    np.testing.assert_array_equal(found, usual)
    fast, slow = (lt.run_performance_simulation(graph, each) for each in (own, tight))
    assert fast.dram_bytes == slow.dram_bytes > 0 and fast.total_clocks < slow.total_clocks / 10
    assert "dram" in {each.unit_name for each in fast.instructions}


def test_a_slow_sram_holds_the_array_back():
    stats = lt.estimate(
        dense(400, 128, 128), system(sram={"gb_per_s": 8}, host_link={"gb_per_s": 1e4})
    ).stats
    assert stats.array_clocks == 400 * 2 * 128 * 2 / 8


@pytest.mark.parametrize("preset", ["delta", "a100"])
def test_a_model_larger_than_dram_is_refused_with_both_sizes(preset):
    config = system(preset, sram=SMALL_SRAM, dram={"capacity_gb": 0.01})
    needed = "0.01[67]" if preset == "delta" else "0.03"
    with pytest.raises(lt.CompileError, match=f"about {needed}.* there are 0.01 GB"):
        lt.estimate(dense(1, 4096, 4096), config)


def test_weights_beyond_an_unsized_dram_are_bound_by_the_host_s_link():
    cost = lt.estimate(dense(1, 16384, 8192), system(dram={"gb_per_s": 2000}))
    assert cost.bound == "link" and "hw_specs.dram.capacity_gb" in repr(cost)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"dram": {"kind": "hbm9"}}, "kind of hw_specs.dram"),
        ({"chip_link": {"kind": "hbm3"}}, "kind of hw_specs.chip_link"),
        ({"host_link": {"gb_per_s": 0}}, "must be from"),
        ({"dram": {"count": 4}}, "needs a kind"),
        ({"sram": {"capacity_gb": 0}}, "not one row"),
    ],
)
def test_an_impossible_part_is_refused(change, words):
    with pytest.raises(lt.ConfigError, match=words):
        system(**change)


def test_a_product_on_the_host_takes_its_time_and_energy():
    config = system(host={"gmacs_per_s": 2, "watts": 10, "node_ns": 500})
    cost = lt.estimate(dense(100, 64, 80), config.replace({"sw_config.host_op_types": ["MatMul"]}))
    nanoseconds = 500 + 100 * 64 * 80 / 2
    assert (cost.total_clocks, cost.latency_clocks, cost.bound) == (
        nanoseconds,
        nanoseconds,
        "host",
    )
    assert cost.energy_pj == approx((10 + 20) * nanoseconds * 1e3)


@pytest.mark.parametrize("sram", [{}, {"capacity_gb": 2e-4}], ids=["resident", "spilled"])
def test_four_cores(sram, tmp_path):
    net = Net(x=(1, 64, 12, 12))
    graph = lt.import_graph(net.model(net.conv(net.conv("x", 64, 256, 3, 3), 256, 256, 1, 1)))
    one = system("bravo", sram=sram, host_link={"gb_per_s": 1000})
    four = one.replace({"hw_specs.num_cores": 4})
    alone, stats = lt.estimate(graph, one), lt.run_performance_simulation(graph, four)
    assert_agrees(lt.estimate(graph, four), stats)
    lasers = [
        each.energy_by_component_pj["laser"] / each.total_clocks for each in (alone.stats, stats)
    ]
    assert lasers[1] == approx(4 * lasers[0]) and stats.total_clocks < alone.total_clocks / 2
    lt.save_trace(stats, tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    lanes = {each["args"]["name"] for each in events if each["ph"] == "M"}
    assert lanes >= {"link_in", *(f"core{n} array" for n in range(4))}


def test_the_datasheet_counts_cores_memories_and_links():
    config = system("bravo", dram={"kind": "hbm3", "count": 2})
    larger = config.replace({"hw_specs.num_cores": 4, "hw_specs.num_chips": 2})
    sheets = [lt.datasheet(each) for each in (config, larger)]
    one, many = ({row["part"]: row for row in each.parts} for each in sheets)
    assert sheets[1].tops == approx(8 * sheets[0].tops)
    assert many["laser"]["power_w"] == approx(8 * one["laser"]["power_w"])
    assert (many["dram"]["area_mm2"], many["dram"]["power_w"]) == approx((60, 4 * 819 * 32e-3))
    assert "chip link" in many.keys() - one.keys()


def test_a100_against_measured_products(reference):
    rows = json.loads((reference / "systems/measured.json").read_text())["rows"]
    config, errors = configured("a100"), []
    for row in (r for r in rows if (r["setup"], r["op"]) == ("a100_vidur", "matmul")):
        m, k, n = (row["shape"][each] for each in "mkn")
        cost = lt.estimate(dense(m, k, n), config)
        assert cost.macs == m * k * n and cost.dram_bytes >= 2 * (m * k + k * n + m * n)
        assert cost.bound == ("dram" if m <= 128 else "array")
        errors.append(abs(cost.total_clocks / 1.41e9 / row["seconds"] - 1))
    assert len(errors) == 20 and np.mean(errors) < 0.1 and max(errors) < 0.3


@pytest.mark.full
def test_a100_against_measured_llama_layers(reference):
    pytest.importorskip("torch")
    import gpu

    rows = json.loads((reference / "systems/measured.json").read_text())["rows"]
    layers = [r for r in rows if r["setup"] == "a100_composite" and r["shape"]["batch"] > 1]
    assert [each["shape"]["chips"] for each in layers] == [1, 8]
    assert all(abs(gpu.error(row, configured("a100"))) < 0.15 for row in layers)


def test_a100_runs_a_model_too(example):
    report = lt.evaluate(
        example.model, example.images[:2], config=configured("a100"), engine="reference"
    )
    assert max(report.relative_error.values()) < 0.02
    assert_agrees(lt.estimate(report.graph), report.stats)
    assert {each.opcode for each in report.stats.instructions} == {"kernel"}
