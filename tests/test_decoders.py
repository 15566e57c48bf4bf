"""A cache that stays on the device, and one block that stands for many."""

import re

import numpy as np
import pytest
from networks import Net, assert_close, assert_identical, configured, transformed
from pytest import approx
from test_division import by_reference, changed, every_way, with_rows

import lt_sdk as lt
from lt_sdk.isa.instructions import COLLECTIVES
from lt_sdk.proto.subgraph_binary_pb2 import Operand

HBM = {"dram.kind": "hbm3", "host_link.kind": "pcie5"}


def decoder(blocks=1, tokens=1, past=0, heads=4, shared=2, size=8, batch=1, hollow=False):
    """Blocks of grouped attention and a dense layer, then a head; and inputs for them."""
    width, context = heads * size, past + tokens
    caches = {f"past{n}": (batch, shared, past, size) for n in range(2 * blocks if past else 0)}
    net, x, kept = Net(x=(batch, tokens, width), **caches), "x", []

    def dense(x, columns, rows=width):
        shape = rows, columns
        w = net("ConstantOfShape", np.array(shape)) if hollow else net.weights(*shape, fan_in=rows)
        return net("Add", net("MatMul", x, w), net.weights(columns, fan_in=9))

    def by_head(x, count):
        split = net("Reshape", dense(x, count * size), np.array([batch, tokens, count, size]))
        return net("Transpose", split, perm=[0, 2, 1, 3])

    def remembered(new):
        kept.append(net("Concat", f"past{len(kept)}", new, axis=2) if past else new)
        wide = net(
            "Concat", *[net("Unsqueeze", kept[-1], np.array([2]))] * (heads // shared), axis=2
        )
        return net("Reshape", wide, np.array([batch, heads, context, size]))

    for block in range(blocks):
        first, h = len(net.nodes), net("Tanh", x)
        keys = net("Transpose", remembered(by_head(h, shared)), perm=[0, 1, 3, 2])
        scores = net("MatMul", by_head(h, heads), keys)
        if tokens > 1:
            scores = net("Add", scores, np.triu(np.full((tokens, context), -1e30, "f"), past + 1))
        mixed = net("MatMul", net("Softmax", scores), remembered(by_head(h, shared)))
        mixed = net("Transpose", mixed, perm=[0, 2, 1, 3])
        x = net("Add", x, dense(net("Reshape", mixed, np.array([batch, tokens, width])), width))
        x = net("Add", x, dense(net("Relu", dense(x, 4 * width)), width, 4 * width))
        for node in net.nodes[first:]:
            node.name = f"blocks.{block}.{node.name}"
    last = net("Slice", x, *np.array([[-1], [tokens], [1]]))
    graph = lt.import_graph(net.model(dense(last, 2 * width), *kept))
    return graph.with_meta(held=(*caches, *kept)), None if hollow else net.data(1)


def stack(count, **sizes):
    graph, _ = decoder(hollow=True, **sizes)
    return graph.with_meta(repeats=(("blocks.0", count),))


@pytest.mark.parametrize(
    ("sizes", "rows"),
    [({"past": 21}, 9000), ({"past": 21}, 75), ({"tokens": 3, "past": 1}, 99), ({"tokens": 9}, 90)],
)
def test_holding_the_cache_changes_no_bit(sizes, rows):
    (model, inputs), config = decoder(heads=2, shared=1, **sizes), configured(dimension=8)
    graph = lt.transform_graph(model, config, inputs)
    expected = by_reference(graph.with_meta(held=()), inputs, config)
    assert_identical(by_reference(graph, inputs, with_rows(config, rows)), expected)


@pytest.mark.parametrize(("shared", "chips"), [(2, 2), (2, 4), (1, 2)])
def test_each_chip_holds_its_own_heads_and_gathers_none(shared, chips):
    (model, inputs), one = decoder(past=5, shared=shared), configured(dimension=8)
    graph, several = lt.transform_graph(model, one, inputs), changed(one, num_chips=chips)
    (program,) = lt.compile_graph(graph, several)
    exchanges = [each.opcode for each in program.binary.instr if each.opcode in COLLECTIVES]
    assert len(exchanges) == 3  # two sums in the block, and the head's outputs
    assert np.prod(program.manifest.inputs[-1].buffer.shape) == 6 * 8
    assert_close(by_reference(graph, inputs, several), by_reference(graph, inputs, one), 0.03)
    assert lt.estimate(graph, several).macs == lt.estimate(graph, one).macs


def test_a_cache_in_dram_runs_on_both_engines_and_from_its_bytes():
    net, one = Net(x=(1, 1, 16), past=(1, 2, 30, 8)), configured(dimension=8)
    new = net("Reshape", net("MatMul", "x", net.weights(16, 16)), np.array([1, 2, 1, 8]))
    keys = net("Concat", "past", new, axis=2)
    model = net.model(keys, net("MatMul", new, net("Transpose", keys, perm=[0, 1, 3, 2])))
    graph = transformed(model, inputs := net.data(1), one)
    expected, two = by_reference(graph, inputs, one), with_rows(changed(one, num_chips=2), 60)
    graph = graph.with_meta(held=("past", keys))
    (program,) = lt.compile_graph(graph, two)
    assert program.manifest.inputs[1].buffer.memory == Operand.TMEM
    for found in every_way(graph, inputs, two):
        assert_identical(found, expected)
    program.manifest.inputs[1].held.parts = 1
    with pytest.raises(lt.ProgramError, match="'past' doesn't match its buffer"):
        lt.decode(lt.encode(program))


def test_copied_heads_are_gathered_where_they_must_be_whole():
    (model, inputs), one = decoder(past=5), configured(dimension=8)
    graph = lt.transform_graph(model.with_meta(held=("past0", "past1")), one, inputs)
    found, expected = (by_reference(graph, inputs, changed(one, num_chips=n)) for n in (4, 1))
    assert_close(found, expected, 0.03)


@pytest.mark.parametrize("chips", [1, 2, 4])
@pytest.mark.parametrize("preset", ["delta", "a100"])
def test_a_step_reads_the_cache_once_from_dram(preset, chips):
    small = HBM | {"umem_rows_per_bank": 1500} if preset == "delta" else {}
    config, sizes = configured(preset, num_chips=chips, **small), {"size": 128, "batch": 8}
    short, long = (lt.estimate(stack(3, past=n - 1, **sizes), config) for n in (1024, 2048))
    more = 3 * 2 * 8 * max(2, chips) * 1024 * 128 * 2  # blocks, keys and values, batch, heads
    assert long.dram_bytes - short.dram_bytes == approx(more, rel=0.03)
    assert long.stats.traffic_bytes["host_in"] == short.stats.traffic_bytes["host_in"]
    assert long.macs - short.macs == 3 * 2 * 8 * 4 * 1024 * 128


def test_a_cache_stays_in_sram_if_there_is_room():
    cost = lt.estimate(stack(3, past=500, size=128))
    assert (cost.dram_bytes, cost.stats.traffic_bytes["host_in"]) == (0, 2 * 512)


@pytest.mark.parametrize("preset", ["delta", "a100"])
def test_causal_attention_counts_the_pairs_that_are_seen(preset):
    width, tokens = 4 * 64, 300
    weights, pairs = tokens * (1 + 0.5 + 0.5 + 1 + 8) * width**2, tokens * (tokens + 1) // 2
    cost = lt.estimate(stack(5, tokens=tokens, size=64), configured(preset))
    assert cost.macs == 5 * (weights + 2 * pairs * width) + 2 * width**2


@pytest.mark.parametrize("phase", [{"past": 255}, {"tokens": 64}], ids=["decode", "prefill"])
@pytest.mark.parametrize(
    "config",
    [
        configured(),
        configured(umem_rows_per_bank=4000, **HBM),
        configured(umem_rows_per_bank=500, **HBM),
        configured(umem_rows_per_bank=4000),
        configured("a100"),
        configured("pcm", **HBM),
    ],
    ids=["fits", "partly", "streams", "slow link", "a100", "attention on the host"],
)
def test_one_block_costs_what_all_do(config, phase):
    sizes = {"size": 128} | phase
    whole = lt.estimate(decoder(4, hollow=True, **sizes)[0], config)
    one = lt.estimate(stack(4, **sizes), config)
    assert one.macs == whole.macs
    within = 0.03 if "past" in phase else 0.04  # Blocks differ in which rows their tensors reuse.
    for name in ("total_clocks", "latency_clocks", "energy_pj", "dram_bytes"):
        assert getattr(one, name) == approx(getattr(whole, name), rel=within), name
    assert sum(one.layers.column("macs")) == one.macs


@pytest.mark.parametrize("preset", ["delta", "a100"])
def test_every_block_s_weights_and_cache_need_room(preset):
    config, graph = configured(preset, **{"dram.capacity_gb": 1}), stack(100, past=2047, size=256)
    weights, cache = 100 * 11 * 1024**2, 100 * 2 * 2 * 2048 * 256 * 2
    each, sram = (2 * 34 / 32, 0) if preset == "a100" else (68 / 64, 50e6)

    def refusal(graph):
        with pytest.raises(lt.CompileError) as caught:
            lt.estimate(graph, config)
        found = re.search(r"\(([\d,]+) bytes\).* (\d+) such chips", str(caught.value))
        return int(found[1].replace(",", "")), int(found[2])

    size, chips = refusal(graph)
    assert size == approx(weights * each + cache - sram, rel=0.04)
    assert lt.estimate(graph, changed(config, num_chips=chips)).macs
    with pytest.raises(lt.CompileError):
        lt.estimate(graph, changed(config, num_chips=chips // 2))
    more = refusal(graph.with_meta(idle_weights=10**9))[0] - size
    assert more == approx(10**9 * each, rel=0.03)


def test_causal_attention_counts_the_same_on_the_host():
    net = Net(opset=23, x=(1, 2, 9, 4))
    model = net.model(net("Attention", "x", "x", "x", is_causal=1))
    device, host = (lt.estimate(model, configured(name)).stats for name in ("delta", "pcm"))
    assert device.macs == host.host_macs == 2 * 2 * 4 * 45
