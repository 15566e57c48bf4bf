"""Each mistake gets an LTError that names its cause, and leaves no file behind."""

import struct
import zlib

import numpy as np
import onnx
import pytest
from networks import Net, configured, transformed

import lt_sdk as lt


@pytest.fixture(scope="module")
def whole_files(example, graph):
    return {".onnx": example.model.read_bytes(), ".lgf": graph.to_lgf().SerializeToString()}


@pytest.mark.parametrize("suffix", [".onnx", ".lgf"])
def test_model_files(suffix, whole_files, tmp_path):
    path, whole = tmp_path / f"net{suffix}", whole_files[suffix]
    with pytest.raises(lt.FileError, match=rf"net\{suffix} does not exist"):
        lt.import_graph(path)
    other = whole_files[".lgf" if suffix == ".onnx" else ".onnx"]
    cuts = [whole[:size] for size in (1, 2, 100, len(whole) // 2, len(whole) - 6, len(whole) - 1)]
    for content in [b"", b"hello\n", b"\x93NUMPY\x01", b"PK\x03\x04" * 9, other, *cuts]:
        path.write_bytes(content)
        with pytest.raises(lt.FileError, match=rf"net\{suffix}.*(empty|cut off|never existed)"):
            lt.import_graph(path)


def test_external_data_comes_whole_from_the_models_folder(example, tmp_path):
    path, data = tmp_path / "model" / "net.onnx", tmp_path / "model" / "weights.bin"
    path.parent.mkdir()
    onnx.save(onnx.load(example.model), path, save_as_external_data=True, location=data.name)
    assert len(lt.import_graph(path).constants) == 8

    model = onnx.load(path, load_external_data=False)
    (tmp_path / data.name).write_bytes(data.read_bytes())
    data.write_bytes(data.read_bytes()[:1000])
    with pytest.raises(lt.FileError, match="external data"):
        lt.import_graph(path)
    for entry in (entry for tensor in model.graph.initializer for entry in tensor.external_data):
        entry.value = f"../{data.name}" if entry.key == "location" else entry.value
    path.write_bytes(model.SerializeToString())
    with pytest.raises(lt.FileError, match="same folder"):
        lt.import_graph(path)


def test_malformed_models():
    net = Net(x=("N", 4))
    with pytest.raises(lt.ModelError, match="reads 'ghost'"):
        lt.import_graph(net.model(net("Add", "x", "ghost")))

    net = Net(x=("N", 4))
    with pytest.raises(lt.ModelError, match="'matmul0' hold NaN"):
        transformed(net.model(net("MatMul", "x", np.full((4, 2), np.nan, np.float32))), net.data(2))

    for op_type, weights in [("NoSuchOp", []), ("MatMul", [np.ones((5, 2), np.float32)])]:
        net = Net(x=("N", 4))
        with pytest.raises(lt.ModelError, match=op_type):
            lt.evaluate(net.model(net(op_type, "x", *weights)), net.data(2))


def test_subgraphs_nested_too_deeply():
    inner = onnx.helper.make_node("Identity", ["x"], ["y"])
    for _ in range(17):
        body = onnx.helper.make_graph(
            [inner], "body", [], [onnx.helper.make_empty_tensor_value_info("y")]
        )
        inner = onnx.helper.make_node("If", ["x"], ["y"], then_branch=body)
    net = Net(x=(1,))
    net.nodes.append(inner)
    with pytest.raises(lt.ModelError, match="limit of 16"):
        lt.import_graph(net.model("y"))


IMAGES = np.zeros((3, 1, 28, 28), np.float32)
BAD_INPUTS = {
    r"named \['image'\].*has \['img'\]": {"img": IMAGES},
    r"has \['image', 'mask'\]": {"image": IMAGES, "mask": IMAGES},
    r"shape \(3, 28, 28\).*\(N, 1, 28, 28\)": IMAGES[:, 0],
    r"shape \(3, 1, 28, 27\)": IMAGES[..., 1:],
    "type uint8.*float32": IMAGES.astype(np.uint8),
    "type complex64": IMAGES.astype(np.complex64),
    "type str": "images.npy",
    "is empty": IMAGES[:0],
    "NaN, first in sample 0": (IMAGES * np.nan).astype("bfloat16"),
    "Pad the samples to one length": [[1.0], [1.0, 2.0]],
    "NaN, first in sample 2": np.concatenate([IMAGES[:2], IMAGES[:1] * np.nan]),
}


@pytest.mark.parametrize("cause", BAD_INPUTS)
def test_inputs_and_calibration_data(cause, example, graph):
    with pytest.raises(lt.InputError, match=cause):
        lt.run_functional_simulation(graph, BAD_INPUTS[cause])
    with pytest.raises(lt.InputError, match=cause):
        lt.run_program(lt.compile_graph(graph)[0], BAD_INPUTS[cause])
    with pytest.raises(lt.InputError, match=cause) as error:
        transformed(example.model, BAD_INPUTS[cause])
    assert "calibration data" in str(error.value)


def test_infinite_calibration_data(example):
    with pytest.raises(lt.InputError, match="infinite value"):
        transformed(example.model, IMAGES + np.inf)


def test_inputs_of_unequal_length():
    net = Net(a=("N", 2), b=("N", 2))
    with pytest.raises(lt.InputError, match="same number of samples"):
        transformed(
            net.model(net("Add", "a", "b")), {"a": net.weights(3, 2), "b": net.weights(4, 2)}
        )


def test_damaged_binaries(graph):
    blob, rng = lt.encode(lt.compile_graph(graph)[0]), np.random.default_rng(0)
    for size in (0, 5, 20, 44, len(blob) // 2, len(blob) - 1):
        with pytest.raises(lt.ProgramError, match=r"empty|cut off"):
            lt.decode(blob[:size])
    for place in [*range(48), *rng.integers(48, len(blob), 50), len(blob) - 1]:
        damaged = bytearray(blob)
        damaged[place] ^= 1 << rng.integers(8)
        with pytest.raises(lt.LTError, match=r"damaged|not an encoded|format version"):
            lt.decode(damaged)


def test_nonsense_under_a_valid_checksum_never_crashes(graph, example):
    blob, rng, refused = lt.encode(lt.compile_graph(graph)[0]), np.random.default_rng(0), 0
    for _ in range(150):
        body = bytearray(blob[:-4])
        struct.pack_into(
            "<I", body, 44 + 4 * rng.integers(400), rng.choice([0, 1, 2, 7, 300, 2**31, 2**32 - 1])
        )
        try:
            program = lt.decode(body + struct.pack("<I", zlib.crc32(body)))
            lt.disassemble(program)
            lt.run_performance_simulation(program)
            lt.run_program(program, example.images[:1], engine="reference")
        except lt.ProgramError:
            refused += 1
    assert refused > 75


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("hw_specs.dimension", 0),
        ("hw_specs.dimension", -4),
        ("hw_specs.dimension", True),
        ("hw_specs.dimension", None),
        ("hw_specs.dimension", 2**40),
        ("hw_specs.output_precision", 1),
        ("hw_specs.umem_rows_per_bank", 0),
        ("hw_specs.umem_read_ports", 1),
        ("hw_specs.core", "quantum"),
        ("hw_specs.core", 7),
        ("hw_specs.clock_ghz", float("inf")),
        ("hw_specs.energy.static_watts", -1),
        ("hw_specs.colour", 1),
        ("sim_params.compiled_batch_size", 0),
        ("sw_config.fuse_operations", "perhaps"),
        ("sw_config.transforms", ["polish"]),
        ("sw_config.activation_calibration", "guess"),
        ("sw_config.adc_calibration", 3),
        ("sw_config.host_nodes", ["conv9"]),
        ("sw_config.host_op_types", ["Matmull"]),
    ],
)
def test_impossible_configurations(field, value, example):
    with pytest.raises(lt.ConfigError, match=field):
        transformed(example.model, IMAGES, lt.get_default_config().replace({field: value}))


def test_a_configuration_edited_in_place_is_checked_too(example):
    config = lt.get_default_config()
    config.hw_specs.num_alus = 0
    with pytest.raises(lt.ConfigError, match=r"hw_specs\.num_alus"):
        lt.import_graph(example.model, config)


def test_other_hardware_is_refused_by_field(graph):
    (program,), other = lt.compile_graph(graph), configured(weight_precision=4)
    for attempt in (
        lambda: lt.run_functional_simulation(graph, IMAGES, other),
        lambda: lt.run_performance_simulation(graph, other),
        lambda: lt.run_program(program, IMAGES, other),
    ):
        with pytest.raises(lt.ConfigError, match="weight_precision was 8 and is now 4"):
            attempt()
    with pytest.raises(lt.ConfigError, match="umem_rows_per_bank"):
        lt.run_program(program, IMAGES, configured(umem_rows_per_bank=10))


def test_running_out_of_memory(graph):
    with pytest.raises(
        lt.CompileError,
        match=r"'dense1.*', which takes 836 rows \(214,016 bytes\).*umem_rows_per_bank",
    ):
        lt.compile_graph(
            graph, configured(umem_rows_per_bank=50).replace({"sw_config.stream_weights": False})
        )
    with pytest.raises(
        lt.CompileError,
        match=r"layer '.*needs \d+ rows.*has 64 \(16,384 bytes\).*umem_rows_per_bank",
    ):
        lt.compile_graph(graph, configured(umem_rows_per_bank=8))


def test_stages_out_of_order(example, graph):
    with pytest.raises(lt.ModelError, match="transform_graph first"):
        lt.compile_graph(lt.import_graph(example.model))
    with pytest.raises(lt.ModelError, match="transformed already"):
        lt.transform_graph(graph)
    with pytest.raises(lt.ProgramError, match="not list"):
        lt.encode(lt.compile_graph(graph))


def test_a_failed_export_leaves_the_old_file(graph, tmp_path, monkeypatch):
    def full_disk(self, content):
        self.touch()
        raise OSError(28, "No space left on device")

    (tmp_path / "net.lgf").write_text("old")
    monkeypatch.setattr(type(tmp_path), "write_bytes", full_disk)
    with pytest.raises(lt.FileError, match="No space left"):
        lt.export_graph(graph, tmp_path / "net.lgf")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"net.lgf": "old"}


def test_arguments_of_the_wrong_kind(graph, example):
    for attempt in (
        lambda: lt.export_graph(graph, 3),
        lambda: lt.load_config(3),
        lambda: lt.import_graph("~no_such_user/net.onnx"),
        lambda: lt.import_graph(b"bytes"),
        lambda: lt.save_trace("trace.json", lt.ExecutionStats()),
        lambda: lt.transform_graph(example.model),
        lambda: lt.run_performance_simulation(graph, "bravo"),
        lambda: lt.run_functional_simulation(graph, IMAGES, engine="fast"),
        lambda: lt.evaluate(graph, IMAGES, labels=[[1], [2, 3], 4]),
    ):
        with pytest.raises(lt.LTError):
            attempt()
