"""`lt-sdk run`, as a user calls it."""

import json

import numpy as np
import pytest

import lt_sdk as lt
from lt_sdk.cli.main import main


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
        "report.json",
        "trace.json",
    }


def test_the_command_gives_what_the_library_gives(folder, example):
    (folder / "chip.json").write_text('{"preset": "bravo"}', encoding="utf-16")
    files = "NET.ONNX --inputs x.npz --labels y.npy --calibration unnamed.npz --config chip.json"
    assert main(f"run {files} --set hw_specs.dimension=32 --out a/b".split()) == 0

    config = lt.get_default_config("bravo").replace({"hw_specs.dimension": 32})
    expected = lt.evaluate(
        example.model, example.images[:20], example.labels[:20], config, example.calibration[:8]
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
    before = set(folder.iterdir())
    assert main(["run", "--out", "out", *arguments.split()]) == 2
    output = capsys.readouterr()
    assert cause in output.err and output.err.count("\n") == 1 and not output.out
    assert set(folder.iterdir()) == before
