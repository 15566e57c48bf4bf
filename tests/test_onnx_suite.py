"""The onnx package's own test models, through import, transform and simulation."""

import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
from networks import onnx_runtime
from onnx.backend.test.case.node import collect_testcases

import lt_sdk as lt
from lt_sdk.data.distance import relative_error
from lt_sdk.frontends.onnx.host import within_runtime_opset

pytestmark = pytest.mark.full
LIGHT_MODELS = sorted((Path(onnx.__file__).parent / "backend/test/data/light").glob("*.onnx"))


def as_value(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def variants(case):
    """The case as it is, and with all its inputs but the first as constants."""
    inputs = {
        info.name: as_value(value)
        for info, value in zip(case.model.graph.input, case.data_sets[0][0], strict=False)
    }
    yield "as it is", case.model, inputs
    if len(inputs) > 1 and all(
        isinstance(value, np.ndarray | np.generic) for value in inputs.values()
    ):
        model, (first, *rest) = onnx.ModelProto.FromString(case.model.SerializeToString()), inputs
        model.graph.initializer.extend(
            onnx.numpy_helper.from_array(np.asarray(inputs[name]), name) for name in rest
        )
        yield "with constants", model, {first: inputs[first]}


def matches(outputs, expected, tolerance):
    def one(found, wanted):
        if wanted.dtype.kind in "OU":
            return found.astype(str).tolist() == wanted.astype(str).tolist()
        pair = (each.astype(np.float64) for each in (found, wanted))
        return (found.shape, found.dtype) == (wanted.shape, wanted.dtype) and relative_error(
            *pair
        ) <= tolerance

    return all(
        one(found, np.asarray(as_value(wanted)))
        for found, wanted in zip(outputs.values(), expected, strict=True)
    )


def verdict(model, inputs, expected):
    try:
        graph = lt.transform_graph(lt.import_graph(model), None, inputs)
        outputs = lt.run_functional_simulation(graph, inputs, engine="reference")
        on_device = lt.run_performance_simulation(graph).total_clocks > 0
    except lt.LTError:
        return "refused"
    tolerance = 0.05 if on_device else 2e-3
    if matches(outputs, expected, tolerance):
        return "right on the device" if on_device else "right on the host"
    if any("changes the result" in text or "NaN" in text for text in graph.meta.warnings):
        return "beyond the device's precision, with a warning"
    if any(node.op_type == "Dropout" for node in graph.nodes):
        return "random, on the host"
    copy = within_runtime_opset(onnx.ModelProto.FromString(model.SerializeToString()))
    theirs = onnx_runtime(copy, {name: np.asarray(value) for name, value in inputs.items()})
    return (
        "as ONNX Runtime, which differs"
        if matches(outputs, theirs.values(), tolerance)
        else "WRONG"
    )


def test_node_cases():
    counts, wrong = Counter(), []
    with warnings.catch_warnings(action="ignore"):
        for case in collect_testcases(None):
            for form, model, inputs in variants(case):
                counts[found := verdict(model, inputs, case.data_sets[0][1]), form] += 1
                wrong += [(case.name, form)] if found == "WRONG" else []
    print(
        "",
        *(f"{count:5} {found}, {form}" for (found, form), count in sorted(counts.items())),
        sep="\n",
    )
    assert wrong == []
    assert (
        counts["right on the device", "as it is"] > 500
        and counts["right on the host", "as it is"] > 500
    )


@pytest.mark.filterwarnings("ignore::lt_sdk.LTWarning")
@pytest.mark.parametrize("path", LIGHT_MODELS, ids=lambda path: path.stem)
def test_light_model(path):
    graph = lt.transform_graph(lt.import_graph(path))
    clocks = lt.run_performance_simulation(graph).total_clocks
    print(f"\n{path.stem}: {clocks:,} clocks")
    assert len(LIGHT_MODELS) == 9 and clocks > 10_000
    assert all(row.supported for row in graph.placement() if row.op_type in ("Conv", "Gemm"))
