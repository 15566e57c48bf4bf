"""Several cores, several chips, and layers larger than a chip."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from networks import ENGINES, Net, assert_identical, configured, transformed
from random_networks import random_chip, random_network
from scipy.special import softmax

import lt_sdk as lt
from lt_sdk.compiler.streaming import rows_needed
from lt_sdk.isa.instructions import COLLECTIVES
from lt_sdk.isa.program import constant_rows, constants_of
from lt_sdk.pipeline.shapes import transform_shapes


def changed(config, **hardware):
    return config.replace({f"hw_specs.{name}": value for name, value in hardware.items()})


def every_way(graph, inputs, config):
    """The outputs of both engines, and of the fast one given only the program's bytes."""
    (program,) = lt.compile_graph(graph, config)
    decoded = lt.decode(lt.encode(program))
    for each, engine in ((decoded, "reference"), (program, "jax"), (decoded, "jax")):
        yield lt.run_program(each, inputs, config, engine)


def by_reference(graph, inputs, config):
    return lt.run_functional_simulation(graph, inputs, config, "reference")


def mixed():
    """Each kind of product: plain, grouped, depthwise, and of two activations."""
    net = Net(x=("N", 12, 6, 6))
    y = net("Relu", net.conv("x", 12, 20, 3, 3, pads=[1] * 4))
    y = net.conv(net.conv(y, 20, 20, 3, 3, group=20, pads=[1] * 4), 20, 24, 1, 1, group=2)
    y = net("Reshape", y, np.array([-1, 2, 12, 36]))
    return net.model(net("MatMul", net("Transpose", y, perm=[0, 1, 3, 2]), y)), net


@pytest.mark.parametrize("seed", range(200, 204))
def test_dividing_among_cores_changes_no_bit(seed):
    (model, net), config = random_network(seed, host_nodes=False), random_chip(seed)
    graph, inputs = transformed(model, net.data(2), config), net.data(1)
    divided = changed(config, num_cores=2 + seed % 6)
    assert_identical(by_reference(graph, inputs, divided), by_reference(graph, inputs, config))
    one, many = (lt.run_performance_simulation(graph, each) for each in (config, divided))
    assert many.macs == one.macs


def test_each_core_has_its_own_fabrication_errors():
    net = Net(x=("N", 2, 8))
    twice = np.tile(net.weights(8, 8), 2)
    config = configured("bravo", dimension=8, output_precision=16, max_row_packing=1)
    graph = transformed(net.model(net("MatMul", "x", twice)), net.data(8), config)
    config = config.replace({"sim_params.analog_params.fabrication_variation": 0.1})
    x = np.tile(net.weights(1, 1, 8), (1, 2, 1))
    for cores in (1, 2, 4):
        for found in every_way(graph, {"x": x}, changed(config, num_cores=cores)):
            (y,) = found.values()
            assert len(np.unique(y.reshape(4, 8), axis=0)) == cores


def test_the_engines_agree_on_which_core_computes_what():
    (model, net), config = mixed(), configured("bravo", dimension=8, accumulator_rows=5)
    graph, inputs = transformed(model, net.data(2), config), net.data(2)
    config = config.replace(
        {"sim_params.analog_params.fabrication_variation": 0.1, "sim_params.compiled_batch_size": 2}
    )
    (one,) = by_reference(graph, inputs, config).values()
    (plain,), *fast = (e.values() for e in every_way(graph, inputs, changed(config, num_cores=6)))
    for (found,) in fast:
        assert np.abs(found - plain).mean() < np.abs(one - plain).mean() / 20


def test_a_wrong_division_among_cores_is_refused():
    (model, net), config = mixed(), configured(dimension=8, num_cores=4)
    (program,) = lt.compile_graph(transformed(model, net.data(2), config), config)
    next(each for each in program.binary.instr if each.opcode == each.CONV2D).cores.positions -= 1
    for engine in ENGINES:
        with pytest.raises(lt.ProgramError, match="to no core"):
            lt.run_program(program, net.data(1), config, engine)


def test_cores_speed_up_what_the_array_limits_and_nothing_else():
    net = Net(x=("N", 128, 14, 14))
    model = net.model(net.conv(net("Relu", net.conv("x", 128, 256, 3, 3)), 256, 256, 3, 3))

    def gain(link):
        config = configured("bravo", **{"timing.link_rows_per_clock": link})
        one, four = (lt.estimate(model, changed(config, num_cores=cores)) for cores in (1, 4))
        return one.total_clocks / four.total_clocks

    assert gain(link=100) == pytest.approx(4, rel=0.1) and gain(link=1e-4) < 1.01


def with_rows(config, rows):
    return changed(config, umem_num_banks=1, umem_rows_per_bank=rows)


def squeezed(graph, config, share):
    """A chip with only a share of the UMEM that the largest layer needs whole, if that will do."""
    loops = lt.compile_graph(graph, config)[0].loops
    rows = int(share * max(rows_needed(nest, loops) for nest in loops.nests))
    try:
        lt.compile_graph(graph, with_rows(config, max(rows, 1)))
    except lt.CompileError as error:
        rows = int(str(error).rstrip(".").split()[-1])
    return with_rows(config, rows)


@pytest.mark.parametrize("seed", range(300, 304))
def test_pieces_change_no_bit(seed):
    (model, net), config = random_network(seed, host_nodes=False), random_chip(seed)
    graph, inputs = transformed(model, net.data(2), config), net.data(1)
    tight = squeezed(graph, config, (0.8, 0.4)[seed % 2])
    assert_identical(by_reference(graph, inputs, tight), by_reference(graph, inputs, config))


@pytest.mark.slow
def test_pieces_have_the_whole_layer_s_noise_on_both_engines():
    net = Net(x=("N", 6, 8, 8))
    model = net.model(net.conv("x", 6, 20, 3, 3, pads=[1] * 4))
    config = configured("bravo", dimension=8).replace(
        {"sim_params.analog_params.adc_noise_lsb": 3, "sim_params.compiled_batch_size": 2}
    )
    graph, inputs = transformed(model, net.data(2), config), net.data(2)
    expected = by_reference(graph, inputs, config)
    for found in every_way(graph, inputs, squeezed(graph, config, 0.6)):
        assert_identical(found, expected)


def attention(length, causal=True, heads=4, shared=2, size=8):
    """Attention with grouped queries, written out as transformers' models do."""
    net = Net(q=("N", heads, length, size), **dict.fromkeys("kv", ("N", shared, length, size)))

    def repeated(x):
        x = net("Concat", *[net("Unsqueeze", x, np.array([2]))] * (heads // shared), axis=2)
        return net("Reshape", x, np.array([-1, heads, length, size]))

    scores = net("MatMul", "q", net("Transpose", repeated("k"), perm=[0, 1, 3, 2]))
    scores = net("Mul", scores, size**-0.5)
    future = np.triu(np.ones((length, length), bool), 1)
    if causal == "filled":  # as masked_fill is converted
        for op_type, free in (("Min", np.inf), ("Max", -np.inf)):
            scores = net(op_type, scores, np.where(future, -1e9, free).astype(np.float32))
    elif causal:
        scores = net("Add", scores, np.float32(-1e30) * future + np.float32(0))
    return net.model(net("MatMul", net("Softmax", scores), repeated("v"))), net


@pytest.mark.parametrize(("preset", "mask"), [("delta", "filled"), ("bravo", "added")])
def test_tiled_attention_changes_no_bit_and_its_scores_stay_on_the_chip(preset, mask):
    (model, net), config = attention(260, mask), configured(preset, dimension=64)
    graph, inputs = transformed(model, net.data(1), config), net.data(1)
    expected, tight = by_reference(graph, inputs, config), with_rows(config, 9000)
    assert_identical(by_reference(graph, inputs, tight), expected)
    whole, tiled = (lt.run_performance_simulation(graph, each) for each in (config, tight))
    assert tiled.macs == whole.macs == 2 * 4 * 8 * 260 * 261 // 2
    assert (
        0.5 < tiled.energy_by_component_pj["array"] / whole.energy_by_component_pj["array"] < 0.75
    )
    assert tiled.traffic_bytes["tmem_out"] == 0 and tiled.dram_bytes < 260 * 260 / 10  # nor a mask
    (nest,) = (each for each in lt.compile_graph(graph, tight)[0].loops.nests if each.pieces)
    assert [each.weights.blocks for each in nest.chain if each.weights] == [2, 2]


def in_float(inputs, hidden):
    q, k, v = (inputs[name].astype(np.float64) for name in "qkv")
    k, v = (each.repeat(q.shape[1] // k.shape[1], axis=1) for each in (k, v))
    scores = q @ k.swapaxes(2, 3) / np.sqrt(q.shape[-1])
    return softmax(np.where(hidden, -np.inf, scores), axis=-1) @ v


def distance(found, expected):
    (found,) = found.values()
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def products(graph, config):
    """The multiply-accumulates that the array really does."""
    listed = lt.compile_graph(graph, config)[0].binary.instr
    spans = ((e.positions, e.depth, e.columns) for e in listed if e.opcode == e.MATMUL)
    return sum(np.prod([span.stop - span.start for span in each]) for each in spans)


def test_keys_that_do_not_fit_come_in_blocks_and_the_scores_stay_on_the_chip():
    (model, net), config = attention(40, heads=2, shared=1), configured(dimension=8)
    graph, inputs = transformed(model, net.data(1), config), net.data(1)
    tight, future = with_rows(config, 200), np.triu(np.ones((40, 40), bool), 1)
    assert distance(by_reference(graph, inputs, tight), in_float(inputs, future)) < 0.02
    assert lt.run_performance_simulation(graph, tight).traffic_bytes["tmem_out"] == 0
    assert 0.5 < products(graph, tight) / products(graph, config) < 0.7


def decode_step(keys, size=8, hidden=0):
    """Two heads of one query share their keys, of which the first may be `hidden`."""
    net = Net(q=("N", 1, 2, size), **dict.fromkeys("kv", ("N", 1, keys, size)))
    scores = net("Mul", net("MatMul", "q", net("Transpose", "k", perm=[0, 1, 3, 2])), size**-0.5)
    mask = np.where(np.arange(keys) < hidden, -np.inf, 0).astype(np.float32)
    scores = net("Add", scores, mask) if hidden else scores
    return net.model(net("MatMul", net("Softmax", scores), "v")), net


@pytest.mark.slow
def test_a_running_softmax_survives_hidden_blocks_and_hundreds_of_equal_ones():
    (model, net), config = decode_step(2400, size=4, hidden=20), configured(dimension=4)
    inputs = net.data(1)
    inputs["q"] *= 0
    inputs["v"] += np.linspace(0, 8, 2400, dtype=np.float32)[:, None]
    graph, tight = transformed(model, inputs, config), with_rows(config, 80)
    (nest,) = (each for each in lt.compile_graph(graph, tight)[0].loops.nests if each.pieces)
    assert nest.pieces.grid.count > 512  # A plain bfloat16 sum stops growing at 256.
    expected = in_float(inputs, np.arange(2400) < 20)
    assert distance(by_reference(graph, inputs, tight), expected) < 0.01


@pytest.mark.full
def test_the_engines_agree_on_a_running_softmax_with_noise():
    (model, net), config = decode_step(320), configured("bravo", dimension=32)
    config = config.replace({"sim_params.analog_params.adc_noise_lsb": 1})
    graph, inputs = transformed(model, net.data(1), config), net.data(1)
    found = by_reference(graph, inputs, tight := with_rows(config, 300))
    assert_identical(lt.run_functional_simulation(graph, inputs, tight), found)
    assert distance(found, in_float(inputs, False)) < 0.2


def test_an_adc_that_was_fitted_to_one_scale_sends_the_scores_off_the_chip():
    (model, net), config = attention(32, heads=2, shared=1), configured("bravo", dimension=8)
    graph, inputs = transformed(model, net.data(1), config), net.data(1)
    tight = with_rows(config, 120)
    assert_identical(by_reference(graph, inputs, tight), by_reference(graph, inputs, config))
    assert lt.run_performance_simulation(graph, tight).traffic_bytes["tmem_out"] > 2 * 32 * 32 * 2


def test_a_long_context_is_read_once_and_costed_from_as_many_pieces():
    config, kept = changed(configured("bravo"), **{"sram.capacity_gb": 0.001}), set()
    for keys in (2**15, 2**17):
        graph, _ = transform_shapes(lt.import_graph(decode_step(keys, size=128)[0]), config)
        traffic = lt.estimate(graph).stats.traffic_bytes
        assert (traffic["host_in"], traffic["tmem_out"]) == (2 * 128 * (2 * keys + 2), 0)
        (nest,) = (each for each in lt.compile_graph(graph)[0].loops.nests if each.pieces)
        kept.add(len(list(nest.pieces.grid.some())))
    assert len(kept) == 1


def transformer_layer(width=16, heads=2, length=5):
    net, size = Net(x=("N", length, width)), width // heads

    def dense(x, rows, columns):
        sums = net("MatMul", x, net.weights(rows, columns, fan_in=rows))
        return net("Add", sums, net.weights(columns))

    def by_head(*order):
        split = net("Reshape", dense("x", width, width), np.array([-1, length, heads, size]))
        return net("Transpose", split, perm=order)

    scores = net("Softmax", net("MatMul", by_head(0, 2, 1, 3), by_head(0, 2, 3, 1)))
    mixed = net("Transpose", net("MatMul", scores, by_head(0, 2, 1, 3)), perm=[0, 2, 1, 3])
    x = net("Add", "x", dense(net("Reshape", mixed, np.array([-1, length, width])), width, width))
    hidden = net("Gelu", dense(x, width, 2 * width))
    return net.model(net("Add", x, dense(hidden, 2 * width, width))), net


@pytest.fixture(scope="module")
def layer():
    (model, net), config = transformer_layer(), configured(dimension=8)
    return transformed(model, net.data(8), config), net.data(1), config


def test_a_transformer_layer_on_two_chips_has_two_all_reduces(layer):
    graph, inputs, one = layer
    two = changed(one, num_chips=2, num_cores=2)
    (program,) = lt.compile_graph(graph, two)
    exchanges = [each.opcode for each in program.binary.instr if each.opcode in COLLECTIVES]
    assert exchanges == [program.binary.instr[0].ALL_REDUCE] * 2
    assert constant_rows(program) < 0.6 * constant_rows(lt.compile_graph(graph, one)[0])
    assert len({lt.run_performance_simulation(graph, each).macs for each in (one, two)}) == 1

    (expected,), (found,) = (by_reference(graph, inputs, each).values() for each in (one, two))
    assert np.linalg.norm(found - expected) < 0.02 * np.linalg.norm(expected)
    twins = replace(program, constants=np.vstack([constants_of(program, 0)] * 2))
    (wrong,) = lt.run_program(twins, inputs, two, "reference").values()
    assert np.linalg.norm(wrong - expected) > 0.2 * np.linalg.norm(expected)


def test_each_chip_takes_its_own_heads_of_earlier_keys():
    net, one = Net(x=("N", 1, 16), past=("N", 2, 30, 8)), configured(dimension=8)
    new = net("Reshape", net("MatMul", "x", net.weights(16, 16)), np.array([-1, 2, 1, 8]))
    keys = net("Transpose", net("Concat", "past", new, axis=2), perm=[0, 1, 3, 2])
    graph = transformed(net.model(net("MatMul", new, keys)), net.data(2), one)
    inputs, two = net.data(1), changed(one, num_chips=2)
    (program,) = lt.compile_graph(graph, two)
    assert sum(each.opcode in COLLECTIVES for each in program.binary.instr) == 1  # the output's
    expected = by_reference(graph, inputs, one)
    for found in (*every_way(graph, inputs, two), by_reference(graph, inputs, with_rows(two, 80))):
        assert_identical(found, expected)


def test_each_chip_has_its_own_errors_on_both_engines():
    net = Net(x=("N", 8))
    config = configured("bravo", dimension=8, output_precision=16, num_chips=2)
    hidden = net("MatMul", "x", np.tile(net.weights(8, 8), 2))
    biased = net("Add", hidden, net.weights(16))
    model = net.model(hidden, net("MatMul", biased, net.weights(16, 4)))
    graph, inputs = transformed(model, net.data(8), config), net.data(1)
    np.testing.assert_array_equal(*by_reference(graph, inputs, config)[hidden].reshape(2, 8))
    noisy = config.replace({"sim_params.analog_params.fabrication_variation": 0.1})
    plain, *fast = every_way(graph, inputs, noisy)
    assert np.abs(np.subtract(*plain[hidden].reshape(2, 8))).max() > 0.05
    for found, name in itertools.product(fast, plain):
        np.testing.assert_allclose(found[name], plain[name], rtol=0.01, atol=0.01)


@pytest.mark.parametrize("seed", range(500, 504))
def test_any_network_runs_on_several_chips(seed):
    (model, net), config = random_network(seed, host_nodes=False), configured()
    graph, inputs = transformed(model, net.data(2), config), net.data(1)
    several = changed(config, num_chips=2 + seed % 3)  # too narrow for an all-reduce, so exact
    assert_identical(by_reference(graph, inputs, several), by_reference(graph, inputs, config))


def test_what_cannot_fit_is_refused_before_calibration(monkeypatch):
    monkeypatch.delattr("lt_sdk.pipeline.transform._with_scales")
    net = Net(x=("N", 40_000))
    with pytest.raises(lt.CompileError, match=r"'softmax0'.* needs 3\d\d rows.* has 200 "):
        transformed(net.model(net("Softmax", "x")), net.data(1), with_rows(configured(), 200))


def test_an_input_that_is_read_again_crosses_the_host_s_link_once():
    net = Net(x=("N", 60, 16))
    model, config = net.model(net("MatMul", "x", net.weights(16, 96))), configured(dimension=8)
    graph, inputs = transformed(model, net.data(1), config), net.data(1)
    tight = changed(with_rows(config, 200), **{"dram.kind": "hbm3"})
    assert_identical(by_reference(graph, inputs, tight), by_reference(graph, inputs, config))
    traffic = lt.run_performance_simulation(graph, tight).traffic_bytes
    assert traffic["host_in"] == traffic["tmem_out"] == 60 * 16 * 2


def test_a_product_of_activations_in_pieces_does_not_read_a_factor_again_for_each_row():
    net = Net(q=(1, 2, 2048, 128), k=(1, 2, 128, 2048))
    cost = lt.estimate(net.model(net("MatMul", "q", "k")), with_rows(configured(), 4000))
    assert cost.stats.traffic_bytes["host_in"] < 8 * 2 * (2 * 2 * 2048 * 128)
