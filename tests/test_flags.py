"""The effect of each threading and debugging flag, and of a setting that comes too late."""

import threading

import numpy as np
import pytest
from networks import ENGINES, Net, assert_identical, configured, onnx_runtime, transformed

import lt_sdk as lt
from lt_sdk.calibration import methods
from lt_sdk.funcsim.engines import DeviceRun
from lt_sdk.isa.instructions import writes

CHECKSUMS = {"sw_config.debug_info.collect_checksums": True}
HISTOGRAMS = {"sw_config.sweep_info.convert_graph_to_debug_mode": True}


@pytest.fixture(scope="module")
def small():
    """Constant and run-time weights, several tiles, a pool, and a node on the host between."""
    net = Net(x=("N", 3, 6, 6))
    image = net("MaxPool", net("Relu", net.conv("x", 3, 20, 3, 3)), kernel_shape=[2, 2])
    rows = net("Reshape", image, [0, 20, 9])
    scores = net("MatMul", rows, net("Transpose", rows, perm=[0, 2, 1]))
    flat = net("Flatten", net("Relu", net("Mul", scores, 0.1)))
    model = net.model(net("Add", net("MatMul", flat, net.weights(400, 30)), net.weights(30)))
    config = configured("bravo", dimension=16).replace({"sw_config.host_nodes": ["mul6"]})
    return model, net.data(3), config


@pytest.fixture(scope="module")
def ready(small):
    return transformed(*small)


def meeting(function, count):
    """`function`, whose first calls wait until `count` threads are in it; and the threads seen."""
    barrier, seen = threading.Barrier(count), set()

    def waiting(*arguments):
        if threading.get_ident() not in seen and len(seen) < count:
            seen.add(threading.get_ident())
            barrier.wait(60)
        seen.add(threading.get_ident())
        return function(*arguments)

    return waiting, seen


@pytest.mark.parametrize("threads", [1, 3])
def test_num_threads_scales(small, threads, monkeypatch):
    model, data, _ = small
    expected, (method, seen) = transformed(model, data), meeting(methods.mse, threads)
    monkeypatch.setitem(methods.METHODS, "mse", method)
    graph = transformed(
        model, data, configured().replace({"sw_config.num_threads_scales": threads})
    )
    assert len(seen) == threads and graph.to_lgf().nodes == expected.to_lgf().nodes


@pytest.mark.parametrize("threads", [1, 3])
def test_num_runtime_threads(small, ready, threads, monkeypatch):
    _, data, config = small
    expected = lt.run_functional_simulation(ready, data, engine="reference")
    call, seen = meeting(DeviceRun.__call__, threads)
    monkeypatch.setattr(DeviceRun, "__call__", call)
    config = config.replace({"sim_params.num_runtime_threads": threads})
    assert_identical(lt.run_functional_simulation(ready, data, config, "reference"), expected)
    assert len(seen) == threads and type(expected) is dict


def test_checksums_agree_between_the_engines(small, ready):
    _, data, config = small
    tight = {"hw_specs.umem_rows_per_bank": 100, "sim_params.compiled_batch_size": 2}
    config = config.replace(CHECKSUMS | tight)
    fast, plain = (lt.run_functional_simulation(ready, data, config, each) for each in ENGINES)
    assert fast.checksums == plain.checksums
    assert_identical(fast, lt.run_functional_simulation(ready, data, engine="reference"))
    programs = lt.compile_graph(ready, config)
    instructions = [each for program in programs for each in program.binary.instr]
    for row, instruction in zip(fast.checksums, instructions, strict=True):
        assert (row["checksum"] is not None) == (
            bool(writes(instruction)) or row["opcode"] == "ldw"
        )
    assert {"phasify", "pool"} < set(fast.checksums.column("opcode")) and len(programs) == 2
    assert programs[1].manifest.tmem_constants  # so moves of weights are among them


def test_checksums_follow_the_data_and_not_the_threads(small, ready):
    _, data, config = small

    def checksums(x, threads):
        changed = config.replace(CHECKSUMS | {"sim_params.num_runtime_threads": threads})
        return lt.run_functional_simulation(ready, x, changed, "reference").checksums

    rows = checksums(data["x"], 1)
    assert rows == checksums(data["x"], 3) and rows[-1] != checksums(data["x"][::-1], 1)[-1]
    first = lt.run_program(lt.compile_graph(ready)[0], data, config.replace(CHECKSUMS), "reference")
    assert first.checksums == [row for row in rows if row["program"] == 0]


def test_debug_mode_has_the_devices_values(small, ready):
    model, data, config = small
    config = config.replace({"sim_params.analog_params.adc_noise_lsb": 1})
    plain = lt.run_functional_simulation(ready, data, config, "reference")
    found = lt.run_functional_simulation(ready, data, config.replace(HISTOGRAMS), "reference")
    assert_identical(found, plain)
    assert list(found.histograms) == [row.name for row in ready.placement() if row.supported]
    assert found.histograms["add10"].peak == np.abs(found["add10:0"]).max()
    watched = type(model).FromString(model.SerializeToString())
    watched.graph.output.add(name="conv0:0")
    conv, histogram = onnx_runtime(watched, data)["conv0:0"], found.histograms["conv0"]
    assert histogram.seen == conv.size and not found.histograms["relu1"].has_negative
    assert histogram.share_above(1) == pytest.approx(np.mean(np.abs(conv) > 1), abs=0.02)
    for graph in (ready, lt.import_graph(model)):
        assert len(lt.view_graph(graph, found.histograms).html) > len(lt.view_graph(graph).html)


def test_a_graph_stays_in_debug_mode_and_counts_no_filler():
    net = Net(x=(4, 8))
    model, x = net.model(net("MatMul", "x", net.weights(8, 5))), net.weights(6, 8)
    graph = transformed(model, x, configured().replace(HISTOGRAMS | CHECKSUMS))
    found = lt.run_functional_simulation(graph, x, configured())
    assert found.histograms["matmul0"].seen == 30 and found.checksums[-1]["checksum"]


def test_debug_dir(small, tmp_path):
    model, data, config = small
    config = config.replace(CHECKSUMS | {"sw_config.debug_info.debug_dir": tmp_path / "a" / "b"})
    graph = transformed(model, data, config)
    outputs = lt.run_functional_simulation(graph, data, config, "reference")
    folder = tmp_path / "a" / "b"
    stages = sorted(folder.glob("*.lgf"))
    assert [path.stem[3:] for path in stages[2:-3]] == config.sw_config.transforms
    first, *_, last = (lt.import_graph(path).to_lgf() for path in stages)
    assert (first, last) == (lt.import_graph(model).to_lgf(), graph.to_lgf())
    for number, program in enumerate(lt.compile_graph(graph)):
        text = (folder / f"program_{number}_disassembly.txt").read_text()
        assert text == lt.disassemble(program) + "\n"
        lines = (folder / f"program_{number}_memory_map.txt").read_text().splitlines()
        buffers = [(memory, *map(int, rest[:4])) for memory, *rest in map(str.split, lines[1:])]
        assert all(f"{memory.lower()}@{address}[" in text for memory, address, *_ in buffers)
        for index, (memory, address, rows, born, dies) in enumerate(buffers):
            over = [b for b in buffers[index + 1 :] if b[0] == memory and b[1] < address + rows]
            assert all(other[3] >= dies or other[4] <= born for other in over)
    written = [line.split()[3] for line in (folder / "checksums.txt").read_text().splitlines()]
    assert written == [str(each) for each in outputs.checksums.column("checksum")]


def test_a_graph_never_chooses_where_files_go(small, ready, tmp_path):
    config = small[2].replace({"sw_config.debug_info.debug_dir": tmp_path / "out"})
    lt.compile_graph(ready.with_meta(software=config.sw_config.SerializeToString()))
    assert not list(tmp_path.iterdir())
    (tmp_path / "out").write_text("a file")
    with pytest.raises(lt.FileError, match="out"):
        lt.compile_graph(ready, config)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("sw_config.dynamic_input_scaling", True),
        ("sw_config.layers", {"conv0": {"weight_precision": 8}}),
        ("sw_config.select_tia_gains", True),
        ("sw_config.bias_correction", False),
        ("sw_config.adc_calibration", "kl"),
    ],
)
def test_a_setting_that_comes_too_late_is_named(small, ready, field, value):
    with pytest.warns(lt.LTWarning, match=f"{field} = .* has no effect") as caught:
        lt.run_performance_simulation(ready, small[2].replace({field: value}))
    assert [each.filename for each in caught] == [__file__]


def test_the_layers_entries_in_another_order_are_another_setting():
    net, entries = Net(x=("N", 8)), [("*", 3), ("matmul0", 8)]
    model, data = net.model(net("MatMul", "x", net.weights(8, 8))), net.data(4)
    fine, coarse = (
        configured().replace({"sw_config.layers": {k: {"weight_precision": n} for k, n in each}})
        for each in (entries, entries[::-1])
    )
    graphs = [lt.evaluate(model, data, None, e, engine="reference").graph for e in (fine, coarse)]
    assert [graph.nodes[0].quantization.weight_bits for graph in graphs] == [8, 3]
    with pytest.warns(lt.LTWarning, match="layers = .* has no effect"):
        lt.compile_graph(graphs[0], coarse)


@pytest.mark.filterwarnings("error::lt_sdk.errors.LTWarning")
def test_defaults_and_later_settings_are_not_too_late(small, ready):
    model, data, config = small
    optics = {"hw_specs.optics.tia_gains": [1, 2]}
    lt.compile_graph(ready, configured("bravo", dimension=16).replace(optics | CHECKSUMS))
    graph = transformed(model, data, config.replace({"sw_config.select_tia_gains": True}))
    with pytest.warns(lt.LTWarning, match="tia_gains = .* has no effect"):
        lt.compile_graph(graph, config.replace(optics))
