"""However a program is optimized, squeezed or reordered, its outputs stay the same."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from networks import Net, assert_identical, configured, transformed
from random_networks import random_chip, random_network

import lt_sdk as lt
from lt_sdk.compiler.optimizations import OPTIMIZATIONS
from lt_sdk.compiler.streaming import rows_needed
from lt_sdk.isa.verify import verify


def without(config, *names):
    return config.replace({"sw_config.disabled_optimizations": names})


def with_rows(config, rows):
    return config.replace({"hw_specs.umem_num_banks": 1, "hw_specs.umem_rows_per_bank": rows})


def fewest_rows(graph, config):
    """The tightest UMEM in which no layer is cut into pieces, or that the compiler asks for."""
    if config.sw_config.stream_weights:
        loops = lt.compile_graph(graph, config)[0].loops
        return max(rows_needed(nest, loops) for nest in loops.nests)
    with pytest.raises(lt.CompileError) as error:
        lt.compile_graph(graph, with_rows(config, 1))
    return int(str(error.value).rstrip(".").split()[-1])


def bottlenecks():
    """A small ResNet, in which each optimization has something to do."""
    net = Net(x=("N", 16, 16, 16))
    x = net("Relu", net.conv("x", 16, 64, 1, 1))
    for stride in (1, 1, 2):
        y = net("Relu", net.conv(x, 64, 16, 1, 1))
        y = net("Relu", net.conv(y, 16, 16, 3, 3, pads=[1] * 4, strides=[stride] * 2))
        y = net.conv(y, 16, 64, 1, 1)
        skip = x if stride == 1 else net.conv(x, 64, 64, 1, 1, strides=[2, 2])
        x = net("Relu", net("Add", y, skip))
    pooled = net("MaxPool", x, kernel_shape=[2, 2])
    features = net("Flatten", net("GlobalAveragePool", pooled))
    return net.model(net("Gemm", features, net.weights(64, 10, fan_in=64))), net


@pytest.fixture(scope="module", params=["delta", "bravo-noisy"])
def resnet(request):
    (model, net), config = bottlenecks(), configured(request.param, dimension=16)
    config = config.replace({"hw_specs.column_groups": 2, "hw_specs.timing.link_rows_per_clock": 1})
    graph, inputs = transformed(model, net.data(2), config), net.data(1)
    plain = lt.run_functional_simulation(
        graph, inputs, without(config, *OPTIMIZATIONS), "reference"
    )
    return graph, config, inputs, plain


def test_the_optimized_program_gives_the_plain_one_s_outputs(resnet):
    graph, config, inputs, plain = resnet
    assert_identical(lt.run_functional_simulation(graph, inputs, config, "reference"), plain)
    if config.hw_specs.core == "digital":  # Every noise source is slow to trace.
        assert_identical(lt.run_functional_simulation(graph, inputs, config), plain)


@pytest.mark.parametrize("name", OPTIMIZATIONS)
def test_each_optimization_saves_clocks_and_changes_no_bit(resnet, name):
    graph, config, inputs, plain = resnet
    off = without(config, name)
    assert_identical(lt.run_functional_simulation(graph, inputs, off, "reference"), plain)
    clocks = [lt.run_performance_simulation(graph, each).latency_clocks for each in (config, off)]
    assert clocks[0] < clocks[1]


def rewritten(model, rng):
    """The same network, with its commuting operands swapped and its nodes in a random order."""
    twin, known = copy.deepcopy(model), {each.name for each in model.graph.initializer}
    waiting, known = list(model.graph.node), known | {"", *(e.name for e in model.graph.input)}
    del twin.graph.node[:]
    while waiting:
        ready = [index for index, node in enumerate(waiting) if known.issuperset(node.input)]
        twin.graph.node.append(waiting.pop(rng.choice(ready)))
        known.update((node := twin.graph.node[-1]).output)
        if node.op_type in ("Add", "Mul", "Max", "Min") and len(node.input) == 2:
            node.input.reverse()
    return twin


@pytest.mark.parametrize("seed", [None, *range(100, 106)])
def test_the_order_of_operands_and_nodes_changes_nothing(seed):
    model, net = bottlenecks() if seed is None else random_network(seed, host_nodes=False)
    config, data = configured(dimension=16), net.data(2)
    graphs = [transformed(each, data, config) for each in (model, rewritten(model, net.rng))]
    first, second = (lt.run_performance_simulation(each, config) for each in graphs)
    assert first.total_clocks == second.total_clocks
    assert first.latency_clocks == second.latency_clocks
    assert_identical(*(lt.run_functional_simulation(g, data, config, "reference") for g in graphs))


def test_an_unknown_optimization_is_refused_with_the_nearest(graph):
    with pytest.raises(lt.ConfigError, match=r"disabled_optimizations.*'subsample_first'"):
        lt.compile_graph(graph, without(lt.get_default_config(), "subsample"))


@pytest.mark.parametrize("tmem_rows", [0, 700, 10**6])
def test_spilling_costs_clocks_and_changes_no_bit(resnet, tmem_rows):
    graph, config, inputs, plain = resnet
    config = config.replace({"hw_specs.tmem_rows": tmem_rows})
    tight = with_rows(config, rows := fewest_rows(graph, config))
    (program,) = lt.compile_graph(graph, tight)
    assert verify(program)[0] <= rows
    decoded = lt.decode(lt.encode(program))
    assert_identical(lt.run_program(decoded, inputs, tight, "reference"), plain)

    roomy, slow = (
        lt.run_performance_simulation(graph, each) for each in (with_rows(config, 10**5), tight)
    )
    extra = {route: slow.traffic_bytes[route] - size for route, size in roomy.traffic_bytes.items()}
    assert (extra["tmem_in"] > 0, extra["host_in"] > 0) == (tmem_rows > 0, tmem_rows < 10**6)
    assert slow.total_clocks > roomy.total_clocks and slow.peak_umem_bytes <= rows * 32
    with pytest.raises(lt.CompileError, match="even with streaming"):
        lt.compile_graph(graph, with_rows(config, 9))


def long_skips():
    """Four tensors that wait, as in a U-Net, while others are made."""
    net, x, waiting = Net(x=("N", 16, 6, 6)), "x", []
    for _ in range(4):
        waiting.append(x := net("Tanh", net.conv(x, 16, 16, 1, 1)))
    for skip in reversed(waiting):
        x = net("Mul", net.conv(x, 16, 16, 1, 1), skip)
    return net.model(net("Add", x, "x")), net


@pytest.mark.parametrize(("preset", "route"), [("delta", "tmem"), ("bravo", "host")])
def test_activations_spill_on_both_engines(preset, route):
    model, net = long_skips()
    config = configured(preset, dimension=16, tmem_rows=10**6 * (route == "tmem"))
    config = config.replace({"sim_params.analog_params.adc_noise_lsb": float(preset == "bravo")})
    graph, inputs = transformed(model, net.data(2), config), net.data(1)
    tight = with_rows(config, fewest_rows(graph, config))
    for engine in ("jax", "reference"):
        assert_identical(
            *(lt.run_functional_simulation(graph, inputs, each, engine) for each in (tight, config))
        )
    roomy, spilling = (lt.run_performance_simulation(graph, each) for each in (config, tight))
    assert spilling.traffic_bytes[f"{route}_out"] > roomy.traffic_bytes[f"{route}_out"]
    assert spilling.total_clocks == spilling.latency_clocks  # no rows are free for the next input


def test_weights_stream_before_any_activation_spills(graph, example):
    image, clocks = example.images[:1], []
    expected = lt.run_functional_simulation(graph, image, engine="reference")
    for rows in (2000, 880, 640):
        small = with_rows(lt.get_default_config(), rows)
        assert_identical(lt.run_functional_simulation(graph, image, small, "reference"), expected)
        stats = lt.run_performance_simulation(graph, small)
        assert stats.traffic_bytes["tmem_out"] == 0
        assert stats.total_clocks > stats.traffic_bytes["tmem_in"] / 256 * 2000 / 12
        clocks.append(stats.total_clocks)
    assert clocks[0] < clocks[1] < clocks[2]


def test_a_larger_batch_reuses_the_weights_that_it_loaded():
    net = Net(x=("N", 256))
    graph = transformed(net.model(net("MatMul", "x", net.weights(256, 2000))), net.data(2))
    small = with_rows(configured(accumulator_rows=4), 800)
    one, eight = (
        lt.run_performance_simulation(
            graph, small.replace({"sim_params.compiled_batch_size": size})
        )
        for size in (1, 8)
    )
    assert 0 < one.traffic_bytes["tmem_in"] <= eight.traffic_bytes["tmem_in"] <= 2 * 16 * 68 * 256
    assert (eight.samples, eight.macs) == (8, 8 * one.macs)
    assert eight.inferences_per_second > 6 * one.inferences_per_second


def in_order(program, order):
    binary = lt.OPUBinary(instr=[program.binary.instr[pc] for pc in order])
    for instruction in binary.instr:
        instruction.ClearField("dependencies")
    return replace(program, binary=binary)


def shuffled(program, rng):
    """The same instructions in a random order that their dependencies allow."""
    turns = []
    for instruction in program.binary.instr:
        earliest = max((turns[each.pc] for each in instruction.dependencies), default=0)
        turns.append(earliest + 1 + rng.pareto(0.5))
    return in_order(program, np.argsort(turns, kind="stable"))


def as_scheduled(program):
    starts = [each.start_clk for each in lt.run_performance_simulation(program).instructions]
    return in_order(program, np.argsort(starts, kind="stable"))


@pytest.mark.parametrize("seed", range(100, 112))
@pytest.mark.full
def test_no_dependency_is_missing_even_on_reused_memory(seed):
    (model, net), config = random_network(seed, host_nodes=False), random_chip(seed)
    graph, inputs = transformed(model, net.data(4), config), net.data(1)
    unstreamed = config.replace({"sw_config.stream_weights": False})
    plain, packed, tight = (
        lt.compile_graph(graph, each)[0]
        for each in (
            without(config, *OPTIMIZATIONS),
            with_rows(unstreamed, fewest_rows(graph, unstreamed)),
            with_rows(config, fewest_rows(graph, config)),
        )
    )
    expected = lt.run_program(plain, inputs, engine="reference")

    assert_identical(lt.run_program(lt.decode(lt.encode(tight)), inputs), expected)
    for program in (packed, tight):
        for reordered in (as_scheduled(program), *(shuffled(program, net.rng) for _ in range(2))):
            assert_identical(lt.run_program(reordered, inputs, engine="reference"), expected)


def test_random_orders_would_show_a_missing_dependency(graph, example):
    (program,), rng = lt.compile_graph(graph), np.random.default_rng(0)
    next(each for each in program.binary.instr if each.opcode == each.POOL).ClearField(
        "dependencies"
    )
    with pytest.raises(lt.ProgramError, match="never written"):
        for _ in range(20):
            lt.run_program(shuffled(program, rng), example.images[:1], engine="reference")
