"""The simulators run the program, so a fault in it must show in both."""

import numpy as np
import pytest
from networks import ENGINES, Net, configured, transformed

import lt_sdk as lt
from lt_sdk.proto.subgraph_binary_pb2 import OPUInstruction as Instruction


@pytest.fixture(scope="module", params=["delta", "bravo"])
def block(request):
    """A residual block of several tiles: a fresh program for it, inputs, and the right outputs."""
    net, config = Net(x=("N", 6, 5, 5)), configured(request.param, dimension=16, column_groups=1)
    skip = net("Tanh", net.conv("x", 6, 20, 1, 1))
    joined = net("Add", net.conv(net("Neg", skip), 20, 20, 1, 2, pads=[0, 0, 0, 1]), skip)
    model = net.model(net("Softmax", net("AveragePool", joined, kernel_shape=[2, 2]), axis=1))
    graph, inputs = transformed(model, net.data(8), config), net.data(1)
    (expected,) = lt.run_functional_simulation(graph, inputs, config).values()
    return lambda: lt.compile_graph(graph, config)[0], inputs, expected


def is_noticed(program, inputs, expected, engine):
    try:
        (found,) = lt.run_program(program, inputs, engine=engine).values()
    except lt.ProgramError:
        return True
    return not np.array_equal(found, expected)


def operands(instruction):
    steps = [step.operand for step in instruction.steps if step.HasField("operand")]
    stores = instruction.HasField("destination") and (
        instruction.stores or not instruction.HasField("positions")
    )
    return [*instruction.sources, *steps, *([instruction.destination] if stores else [])]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_unharmed_program_passes(block, engine):
    fresh, inputs, expected = block
    assert not is_noticed(fresh(), inputs, expected, engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_dropping_any_instruction(block, engine):
    fresh, inputs, expected = block
    for pc in range(len(fresh().binary.instr)):
        program = fresh()
        program.binary.instr[pc].Clear()  # a noop, which keeps the dependencies' numbers right
        assert is_noticed(program, inputs, expected, engine), pc


@pytest.mark.parametrize("engine", ENGINES)
def test_corrupting_any_address(block, engine):
    fresh, inputs, expected = block
    for pc, instruction in enumerate(fresh().binary.instr):
        for index in range(len(operands(instruction))):
            program = fresh()
            operands(program.binary.instr[pc])[index].address += 1
            assert is_noticed(program, inputs, expected, engine), (pc, index)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("offset", [0, 3])
def test_overlapping_two_live_tensors(block, engine, offset):
    fresh, inputs, expected = block
    program = fresh()
    negate = next(
        each for each in program.binary.instr if each.steps and each.steps[0].function == "neg"
    )
    skip, negated = negate.sources[0].address, negate.destination.address
    for instruction in program.binary.instr:
        for operand in operands(instruction):
            if operand.address == negated and operand.memory == operand.UMEM:
                operand.address = skip + offset
    assert is_noticed(program, inputs, expected, engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_program_edited_after_it_ran_is_not_served_from_the_cache(block, engine):
    fresh, inputs, expected = block
    program = fresh()
    lt.run_program(program, inputs, engine=engine)
    next(each for each in program.binary.instr if each.opcode == Instruction.POOL).function = "max"
    assert is_noticed(program, inputs, expected, engine)
