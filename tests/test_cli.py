"""`lt-sdk`, as a user calls it."""

import csv
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from networks import Net
from PIL import Image

import lt_sdk as lt
from lt_sdk.cli.main import COMMANDS, main, make_parser


@pytest.fixture
def folder(tmp_path, monkeypatch, example):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "NET.ONNX").write_bytes(example.model.read_bytes())
    np.savez("x.npz", image=example.images[:20])
    np.savez("unnamed.npz", example.calibration[:8])
    np.savez("misnamed.npz", picture=example.images[:20])
    np.save("y.npy", example.labels[:20])
    np.save("few.npy", example.labels[:5])
    np.save("pickled.npy", np.array([{}]))
    return tmp_path


def report_in(folder):
    return json.loads((folder / "report.json").read_text())


def test_the_embedded_example(folder, capsys):
    assert main(["run", "--out", "out"]) == 0
    report = report_in(folder / "out")
    assert report["accuracy"] >= 0.88 and report["warnings"] == []
    assert f"{report['total_clocks']:,} clocks" in capsys.readouterr().out
    assert {path.name for path in (folder / "out").iterdir()} == {
        "outputs.npz",
        "report.html",
        "report.json",
        "trace.json",
    }
    assert f"{report['total_clocks']:,}" in Path("out/report.html").read_text(encoding="utf-8")


@pytest.mark.full
def test_the_command_gives_what_the_library_gives(folder, example):
    (folder / "chip.json").write_text('{"preset": "bravo"}', encoding="utf-16")
    files = "NET.ONNX --inputs x.npz --labels y.npy --calibration unnamed.npz --config chip.json"
    assert main(f"run {files} --set hw_specs.dimension=32 --out a/b".split()) == 0

    config = lt.get_default_config("bravo").replace({"hw_specs.dimension": 32})
    expected = lt.evaluate(
        "NET.ONNX", example.images[:20], example.labels[:20], config, example.calibration[:8]
    )
    assert report_in(folder / "a/b") == expected.to_dict()
    np.testing.assert_array_equal(np.load("a/b/outputs.npz")["logits"], expected.outputs["logits"])

    lt.export_graph(expected.graph, "net.lgf")
    assert main(["run", "net.lgf", "--inputs", "x.npz", "--out", "again"]) == 0
    np.testing.assert_array_equal(
        np.load("again/outputs.npz")["logits"], expected.outputs["logits"]
    )


def test_a_model_without_data_runs_with_a_warning(folder, capsys):
    assert main(["run", "NET.ONNX", "--out", "out"]) == 0
    assert "scales come from random data" in report_in(folder / "out")["warnings"][0]
    assert "scales come from random data" in capsys.readouterr().out


def test_compile_then_disassemble_then_view(folder, capsys, example):
    build = "compile NET.ONNX --calibration unnamed.npz --hardware bravo --out build"
    assert main(f"{build} --set sw_config.host_op_types=MaxPool".split()) == 0
    assert len(list(Path("build").glob("*.opu"))) == 3
    assert main(build.split()) == 0
    assert {path.name for path in Path("build").iterdir()} == {"graph.lgf", "program0.opu"}

    config = lt.get_default_config("bravo")
    graph = lt.transform_graph(lt.import_graph(example.model), config, example.calibration[:8])
    (program,) = lt.compile_graph(graph, config)
    assert Path("build/program0.opu").read_bytes() == lt.encode(program)
    capsys.readouterr()
    for file in ("build/program0.opu", "build/graph.lgf"):
        assert main(["disassemble", file]) == 0
        assert capsys.readouterr().out == lt.disassemble(program) + "\n"

    assert main(["view", "build/graph.lgf", "--calibration", "x.npz"]) == 0
    assert main(["view", "NET.ONNX", "--as-imported", "--out", "plain.html"]) == 0
    assert ", 0 on the device" in Path("plain.html").read_text(encoding="utf-8")
    assert ", 0 on the device" not in Path("graph.html").read_text(encoding="utf-8")


def test_a_graph_that_is_compiled_again_is_saved_with_the_new_chip(folder):
    first = "compile NET.ONNX --calibration unnamed.npz --hardware bravo --out a"
    for command in (first, "compile a/graph.lgf --hardware bravo-noisy --out b"):
        assert main(command.split()) == 0
    (program,) = lt.compile_graph(lt.import_graph("b/graph.lgf"))
    assert program.manifest.sim_params == lt.get_default_config("bravo-noisy").sim_params
    assert Path("b/program0.opu").read_bytes() == lt.encode(program)


def test_a_printed_configuration_reads_back(folder, capsys):
    assert main(["config", "Bravo", "--set", "hw_specs.dimension=32"]) == 0
    Path("chip.json").write_text(text := capsys.readouterr().out, encoding="utf-16")
    assert main(["config", "chip.json", "--out", "copy.json"]) == 0
    expected = lt.get_default_config("bravo").replace({"hw_specs.dimension": 32})
    assert lt.load_config("copy.json") == expected

    Path("chip.json").write_text(text.replace("issue_window", "isue_window"))
    assert main(["config", "chip.json"]) == 2
    assert "Did you mean 'hw_specs.timing.issue_window'?" in capsys.readouterr().err


def colour_model(last):
    """Scores each picture by its mean red, green and blue."""
    net = Net(x=["N", 6, 8, 3] if last else ["N", 3, 6, 8])
    model = net.model(net("ReduceMean", "x", [1, 2] if last else [2, 3], keepdims=0))
    onnx.save(onnx.shape_inference.infer_shapes(model), "colour.onnx")


def paint(name, colour, size=(8, 6)):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(name)


@pytest.mark.parametrize("last", [False, True])
def test_a_folder_of_images_with_labels_from_its_subfolders(folder, capsys, last):
    colour_model(last)
    paint("pics/a red/1.PNG", (255, 0, 51))
    paint("pics/b green/deep/2.bmp", (0, 255, 0), size=(50, 20))
    paint("pics/c blue/3.png", (0, 255, 102))
    Path("pics/a red/Thumbs.db").write_text("litter")
    Path("pics/notes.txt").write_text("not a picture")
    command = "run colour.onnx --inputs pics --preprocess unit --mean 0,0.2,0 --std 0.5 --out out"
    assert main(command.split()) == 0

    report, (found,) = report_in(folder / "out"), np.load("out/outputs.npz").values()
    np.testing.assert_allclose(found, [[2, -0.4, 0.4], [0, 1.6, 0], [0, 1.6, 0.8]], atol=0.02)
    assert report["accuracy"] == 2 / 3 and report["images"][1] == "b green/deep/2.bmp"
    assert "notes.txt" in report["warnings"][-2] and "0 'a red', 1 'b" in report["warnings"][-1]
    assert "(pixel / 255 - 0,0.2,0) / 0.5" in capsys.readouterr().out


@pytest.mark.full
def test_images_give_what_their_arrays_give(folder, example):
    Path("pics").mkdir()
    for index, image in enumerate(example.images[:20]):
        Image.fromarray(np.rint(image[0] * 255).astype(np.uint8)).save(f"pics/{index:02}.png")
    np.savez("both.npz", image=example.images[:20], labels=example.labels[:20])
    assert main(shlex.split("run NET.ONNX --inputs both.npz --labels both.npz --out a")) == 0
    assert (
        main(shlex.split("run NET.ONNX --inputs pics --preprocess unit --labels y.npy --out b"))
        == 0
    )
    assert report_in(folder / "a")["accuracy"] == report_in(folder / "b")["accuracy"]
    np.testing.assert_array_equal(*(np.load(f"{out}/outputs.npz")["logits"] for out in "ab"))


def test_a_sweep_writes_its_table_and_resumes(folder, monkeypatch):
    colour_model(last=False)
    paint("pics/0/a.png", "red")
    command = (
        "sweep colour.onnx --inputs pics --preprocess raw --set hw_specs.dimension=8 --out out"
    )
    axes = [
        "--vary",
        "preset=delta, bravo",
        "--vary",
        'sw_config.host_op_types=[[], ["Add", "Abs"]]',
    ]
    assert main([*command.split(), *axes]) == 0
    rows = list(csv.DictReader((text := Path("out/sweep.csv").read_text()).splitlines()))
    assert [row["preset"] for row in rows] == ["delta", "delta", "bravo", "bravo"]
    assert {(row["hw_specs.dimension"], row["accuracy"]) for row in rows} == {("8", "1.0")}
    assert rows[1]["sw_config.host_op_types"] == '["Add", "Abs"]'
    assert Image.open("out/pareto.png").width > 500

    monkeypatch.setattr("lt_sdk.sweeps.stages.graph_for", None)
    Path("out/sweep.csv").unlink()
    assert main([*command.split(), *axes]) == 0 and Path("out/sweep.csv").read_text() == text


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_the_help_are_valid(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    lines = capsys.readouterr().out.partition("examples:\n")[2].replace("\\\n", "").splitlines()
    assert len(lines) >= 2
    for line in lines:
        assert make_parser().parse_args(shlex.split(line.partition(">")[0])[1:]).command


def assert_refused(folder, capsys, arguments, cause):
    before = set(folder.iterdir())
    assert main(arguments.split()) == 2
    output = capsys.readouterr()
    assert cause in output.err and output.err.count("\n") == 1 and not output.out
    assert set(folder.iterdir()) == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run --inputs pics", "--preprocess unit"),
        ("run --inputs x.npz --preprocess unit", "for a folder of images"),
        ("run --inputs pics --preprocess imagenet", "1 channel"),
        ("run --inputs pics --preprocess unit --std 0", "--std above 0"),
        ("run --inputs pics --preprocess unit --image-size 9", "can't be 9 x 9"),
        ("run --inputs pics --preprocess unit --labels y.npy", "10.png sorts before 2.png"),
        ("run --inputs broken --preprocess unit", "3.jpg"),
        ("run --inputs empty --preprocess unit", "holds no images"),
        ("compile --out y.npy/build", "y.npy is a file"),
        ("disassemble NET.ONNX", "lt-sdk compile first"),
        ("disassemble x.npz", "In x.npz: These bytes are not"),
        ("disassemble pics", "is a folder"),
        ("view NET.ONNX --out NET.ONNX", "ends in .html"),
        ("sweep --vary hw_specs.dimensoin=8 --out out", "Did you mean 'hw_specs.dimension'?"),
        ("sweep --vary hw_specs.dimension=8 --vary hw_specs.dimension=9", "twice"),
        ("sweep --vary hw_specs.dimension=[8,", "JSON list"),
        ("sweep --vary preset=delta --hardware bravo", "only one"),
        ("sweep --inputs x.npz --vary hw_specs.dimension=0,big", "Every point failed"),
        ("config brave", "Did you mean 'bravo'?"),
        ("config chip.json", "chip.json does not exist"),
    ],
)
def test_a_mistake_in_any_command(folder, capsys, arguments, cause):
    for name in ("pics/2.png", "pics/10.png", "broken/2.png"):
        paint(name, "grey")
    shutil.copy("y.npy", "broken/3.jpg")
    Path("empty").mkdir()
    assert_refused(folder, capsys, arguments, cause)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.onnx", "absent.onnx does not exist"),
        ("x.npz", "not an ONNX file"),
        ("--inputs NET.ONNX", "isn't a NumPy file"),
        ("--inputs misnamed.npz", "['picture']"),
        ("--inputs pickled.npy", "never unpickled"),
        ("--inputs x.npz --labels few.npy", "20 samples"),
        ("NET.ONNX --labels y.npy", "without the inputs"),
        ("--hardware brave", "Did you mean 'bravo'?"),
        ("--config x.npz", "configuration x.npz"),
        ("--set dimension", "FIELD=VALUE"),
        ("--set hw_specs.dimension=big", "whole number"),
        ("--inputs x.npz --set hw_specs.umem_rows_per_bank=9", "Out of on-chip memory"),
        ("--out y.npy", "needs a folder"),
    ],
)
def test_a_mistake_is_one_message_and_status_2(folder, capsys, arguments, cause):
    assert_refused(folder, capsys, f"run --out out {arguments}", cause)


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("run --out out", "trace.json"),
        ("compile --out out", "graph.lgf"),
        ("view --out out/a.html", "a.html"),
        ("sweep --vary preset=delta --out out", "sweep.csv"),
    ],
)
def test_an_unwritable_output_is_found_before_the_model_is_read(folder, capsys, command, file):
    Path("out", file).mkdir(parents=True)
    assert_refused(folder, capsys, f"{command} absent.onnx", f"Can't write out/{file}")
