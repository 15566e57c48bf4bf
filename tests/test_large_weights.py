"""Weights past protobuf's 2 GB: with the limit made small, and once at full size."""

import pickle

import numpy as np
import onnx
import pytest
from networks import Net, assert_close, assert_identical, onnx_runtime

import lt_sdk as lt
from lt_sdk.cli.main import main
from lt_sdk.data import files

LIMIT = 20_000


def lookup(rows, width, folder):
    """A table on the host and a product on the device, saved with external data."""
    net = Net(x=("N", 1))
    table = np.resize(net.weights(101, width), (rows, width))
    weights, x = net.weights(width, 64), np.float32([[0], [rows // 2], [rows - 1]])
    found = net("Gather", "table", net("Cast", "x", to=onnx.TensorProto.INT64))
    model = net.model(net("MatMul", found, weights))
    table.tofile(folder / "table.bin")
    stored = model.graph.initializer.add(name="table", data_type=1, dims=table.shape)
    stored.data_location = onnx.TensorProto.EXTERNAL
    stored.external_data.add(key="location", value="table.bin")
    (folder / "net.onnx").write_bytes(model.SerializeToString())
    return {"x": x}, {model.graph.output[0].name: table[x.astype(int)] @ weights}


def check_round_trips(folder, inputs, expected):
    imported = lt.import_graph(folder / "net.onnx")
    assert_close(lt.run_functional_simulation(imported, inputs), expected, 1e-5)
    lt.export_graph(imported, folder / "again.onnx")
    assert (folder / "again.onnx").stat().st_size < LIMIT
    graph = lt.transform_graph(lt.import_graph(folder / "again.onnx"), None, inputs)
    assert_close(found := lt.run_functional_simulation(graph, inputs), expected, 0.02)
    lt.export_graph(graph, path := folder / "net.lgf")
    assert path.stat().st_size > files.MAX_FILE_BYTES
    for copy in (lambda: lt.import_graph(path), lambda: pickle.loads(pickle.dumps(graph))):
        assert_identical(lt.run_functional_simulation(copy(), inputs), found)


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", LIMIT)


def test_weights_past_the_limit_import_run_and_save(tmp_path, small_limit):
    check_round_trips(tmp_path, *lookup(1000, 16, tmp_path))


@pytest.mark.slow
def test_weights_past_2_gb_import_run_and_save(tmp_path):
    check_round_trips(tmp_path, *lookup(2**23 + 2**18, 64, tmp_path))


def test_a_large_file_s_damage_is_noticed(tmp_path, small_limit):
    lookup(1000, 16, tmp_path)
    lt.export_graph(lt.import_graph(tmp_path / "net.onnx"), path := tmp_path / "net.pb")
    whole, size = path.read_bytes(), path.stat().st_size
    assert lt.import_graph(path).constants["table"].shape == (1000, 16)
    flipped = (
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (9, 15, 40, size - 99)
    )
    for damaged in (*flipped, whole[:12], whole[: size // 2], whole[:-6], b"?" + whole):
        path.write_bytes(damaged)
        with pytest.raises(lt.FileError, match=r"net\.pb"):
            lt.import_graph(path)


def test_a_large_program_is_read_from_its_file(tmp_path, small_limit, capsys):
    net = Net(x=(1, 256))
    model = net.model(net("MatMul", "x", net.weights(256, 128)))
    graph = lt.transform_graph(lt.import_graph(model), None, inputs := net.data(1))
    lt.export_graph(graph, tmp_path / "net.lgf")
    again = lt.import_graph(tmp_path / "net.lgf")
    assert_close(lt.run_functional_simulation(again, inputs), onnx_runtime(model, inputs), 0.02)
    (path := tmp_path / "net.opu").write_bytes(lt.encode(*lt.compile_graph(again)))
    assert path.stat().st_size > LIMIT
    main(["disassemble", str(path)])
    assert "matmul" in capsys.readouterr().out
