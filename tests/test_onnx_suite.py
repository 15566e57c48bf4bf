"""The onnx package's own test models, through import, transform and simulation.

Each node case's verdict is pinned in onnx_verdicts.csv. To renew all of it, or some families:

    python tests/test_onnx_suite.py [FAMILY ...]
"""

import csv
import importlib
import multiprocessing
import pkgutil
import sys
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from networks import onnx_runtime
from onnx.backend.test.case import node as node_cases

import lt_sdk as lt
from lt_sdk.data.distance import relative_error
from lt_sdk.frontends.onnx.host import within_runtime_opset

pytestmark = [pytest.mark.full, pytest.mark.slow]
TABLE = Path(__file__).with_name("onnx_verdicts.csv")
FAMILIES = [each.name for each in pkgutil.iter_modules(node_cases.__path__) if not each.ispkg]
FAMILIES += [
    f"ai_onnx_ml.{each.name}"
    for each in pkgutil.iter_modules([f"{node_cases.__path__[0]}/ai_onnx_ml"])
]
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
        steps = lt.run_performance_simulation(graph).instructions
    except lt.LTError as error:
        return f"refused: {type(error).__name__}"
    on_device = any(step.unit_name != "host" for step in steps)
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


def verdicts(family):
    """A row for each case of one of onnx's modules: family, case, form and verdict."""
    with warnings.catch_warnings(action="ignore"):
        first = len(node_cases._NodeTestCases)
        importlib.import_module(f"{node_cases.__name__}.{family}")  # which makes its cases
        return sorted(
            [family, case.name, form, verdict(model, inputs, case.data_sets[0][1])]
            for case in node_cases._NodeTestCases[first:]
            for form, model, inputs in variants(case)
        )


def pinned():
    return list(csv.reader(TABLE.read_text().splitlines()))


@pytest.mark.parametrize("family", FAMILIES)
def test_node_cases(family):
    found = verdicts(family)
    assert [row for row in found if row[-1] == "WRONG"] == []
    advice = f"If the change is meant, run: python tests/test_onnx_suite.py {family}"
    assert found == [row for row in pinned() if row[0] == family], advice


def test_every_pinned_verdict_is_counted_on_the_page(record):
    counts = Counter((row[3].partition(":")[0], row[2]) for row in pinned())
    for (found, form), count in counts.items():
        record(found, {form: f"{count:,}"})
    assert {form for _, form in counts} == {"as it is", "with constants"}


@pytest.mark.filterwarnings("ignore::lt_sdk.LTWarning")
@pytest.mark.parametrize("path", LIGHT_MODELS, ids=lambda path: path.stem)
def test_light_model(record, path):
    graph = lt.transform_graph(lt.import_graph(path))
    clocks = lt.run_performance_simulation(graph).total_clocks
    if path.stem != "light_densenet121":  # whose clocks the compiler's benchmark gives
        record(f"`{path.stem.removeprefix('light_')}`", {"clocks": f"{clocks:,}"})
    assert len(LIGHT_MODELS) == 9 and clocks > 10_000
    assert all(row.supported for row in graph.placement() if row.op_type in ("Conv", "Gemm"))


def renew(families):
    if unknown := set(families) - set(FAMILIES):
        sys.exit(f"onnx has no family {sorted(unknown)}. They are: {', '.join(FAMILIES)}")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        rows = [row for found in pool.map(verdicts, families) for row in found]
    rows += [row for row in pinned() if row[0] in FAMILIES and row[0] not in families]
    with TABLE.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(sorted(rows))
    for (found, form), count in sorted(Counter((row[3], row[2]) for row in rows).items()):
        print(f"{count:5} {found}, {form}")
    sys.exit(", ".join(f"{row[1]} is wrong" for row in rows if row[3] == "WRONG") or None)


if __name__ == "__main__":
    renew(sys.argv[1:] or FAMILIES)
