"""Ordinary ONNX models of the kinds that break other tools."""

import json

import numpy as np
import pytest
from networks import assert_close, on_both_engines, transformed


@pytest.mark.full
def test_awkward_models(reference, subtests):
    folders = sorted((reference / "awkward").iterdir())
    assert folders
    for folder in folders:
        with subtests.test(folder.name):
            calibration, inputs, expected = (
                dict(np.load(folder / f"{name}.npz"))
                for name in ("calibration", "inputs", "expected")
            )
            graph = transformed(folder / "model.onnx", calibration)
            assert not graph.meta.warnings
            products = [
                row for row in graph.placement() if row.op_type in ("Conv", "Gemm", "MatMul")
            ]
            assert (
                sum(row.supported for row in products)
                == json.loads((folder / "case.json").read_text())["device_ops"]
            )
            assert_close(on_both_engines(graph, inputs), expected, 0.08)
