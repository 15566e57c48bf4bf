"""A transformed graph as an ONNX file: the simulator's outputs, in ONNX Runtime, and back again."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from networks import Net, assert_identical, configured, transformed
from onnx import numpy_helper
from onnx.parser import parse_model

import lt_sdk as lt
from lt_sdk.exporters.onnx_collapse import collapse
from lt_sdk.exporters.onnx_expand import expand
from lt_sdk.frontends.onnx.importer import from_onnx
from lt_sdk.runtime import onnx_operator, onnx_session, session
from lt_sdk.runtime.onnx_nodes import is_custom

FORMATS = Path(__file__).parent / "formats"


def run(running, inputs):
    names = [each.name for each in running.get_outputs()]
    return dict(zip(names, running.run(None, inputs), strict=True))


def exported(graph, *feeds):
    """The model, once it is known to be valid, exact and reversible."""
    model = collapse(graph)
    onnx.checker.check_model(model)
    running = session(model)
    for inputs in feeds:
        found = run(running, inputs)
        expected = lt.run_functional_simulation(graph, inputs, engine="reference")
        assert [(name, each.dtype) for name, each in found.items()] == [
            (name, each.dtype) for name, each in expected.items()
        ]
        assert_identical(found, expected)
    assert sum(map(is_custom, model.graph.node)) == len(lt.compile_graph(graph))
    # An exported file takes no other shapes, so it doesn't hold the imported model.
    assert expand(from_onnx(model)).to_lgf() == graph.replace(recipe=None).to_lgf()
    return model


def parsed(text, opset=17, dtype=np.float32):
    """A model in which `w` is a 4 x 4 matrix of weights."""
    model = parse_model(f'<ir_version: 8, opset_import: ["" : {opset}]> g {text}')
    weights = np.random.default_rng(0).standard_normal((4, 4)).astype(dtype)
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    return model


def samples(count, *shape, dtype=np.float32):
    return np.random.default_rng(count).standard_normal((count, *shape)).astype(dtype)


def host_types(model):
    return [node.op_type for node in model.graph.node if not is_custom(node)]


def pinned(*op_types):
    return lt.get_default_config().replace({"sw_config.host_op_types": op_types})


@pytest.fixture(scope="module")
def small():
    model = parsed(
        "(float[N,4] x) => (float[N,4] y) { h = MatMul(x, w) f = Floor(h) y = MatMul(f, w) }"
    )
    model.doc_string, model.producer_name, model.model_version = "Two layers", "someone", 7
    model.metadata_props.add(key="task", value="none")
    return model, transformed(model, {"x": samples(8, 4)})


def test_the_ends_and_the_metadata_are_the_originals(small):
    original, graph = small
    model = exported(graph, {"x": samples(1, 4)}, {"x": samples(7, 4)})
    onnx.checker.check_model(model, full_check=True)
    assert host_types(model) == ["Floor"] and not model.graph.initializer
    assert (model.graph.input, model.graph.output) == (original.graph.input, original.graph.output)
    for field in ("doc_string", "producer_name", "model_version", "metadata_props"):
        assert getattr(model, field) == getattr(original, field)


@pytest.mark.full
def test_awkward_models(reference, subtests):
    for folder in sorted((reference / "awkward").iterdir()):
        with subtests.test(folder.name):
            calibration, inputs = (
                dict(np.load(folder / f"{name}.npz")) for name in ("calibration", "inputs")
            )
            for edge in lt.import_graph(folder / "model.onnx").inputs:
                if edge.batch_axis == 0 and isinstance(edge.shape[0], int):  # as in the original
                    inputs[edge.name] = inputs[edge.name][: edge.shape[0]]
            model = exported(transformed(folder / "model.onnx", calibration), inputs)
            assert "Loop" not in host_types(model) or folder.name == "subgraph_capture"


# A model, the operators kept on the host, and the host's nodes (None: a loop; ...: either).
CASES = {
    "baked reshape": (
        """(float[N,3,4] x) => (float[N,12] y) <int64[1] rest = {-1}> {
        h = MatMul(x, w) f = Floor(h)
        n = Shape <end = 1> (x) t = Concat <axis = 0> (n, rest) y = Reshape(f, t) }""",
        ["Reshape"],
        ["Floor", "Reshape"],
    ),
    "samples on axis 1 from the host": (
        """(float[N,3,4] x) => (float[3,N,4] y) {
        h = MatMul(x, w) y = Transpose <perm = [1,0,2]> (h) }""",
        ["Transpose"],
        ["Transpose"],
    ),
    "time first, and outputs that are read again": (
        """(float[N,3,4] x) => (float[3,N,4] y, float[3,N,4] h, float[3,N,4] c)
        <int64 axis = {0}> { t = Transpose <perm = [1,0,2]> (x)
        h = MatMul(t, w) c = CumSum(h, axis) y = MatMul(c, w) }""",
        [],
        None,
    ),
    "a squeeze that takes one sample's axis": (
        "(float[N,3,4] x) => (y) { h = MatMul(x, w) s = Squeeze(h) f = Floor(s) y = Neg(f) }",
        ["Neg"],
        None,
    ),
    "branches that read outer tensors": (
        """(float[N,3,4] x) => (float[3,N,4] y) <bool yes = {1}, int64 two = {2}> {
        t = Transpose <perm = [1,0,2]> (x) h = MatMul(t, w)
        i = If(yes) <then_branch = a () => (float[?,?,?] p) { p = Floor(h) },
                     else_branch = b () => (float[?,?,?] q) { q = Neg(h) }>
        y = Loop(two, yes, i) <body = c (int64 k, bool go, float[?,?,?] s)
            => (bool on, float[?,?,?] r) { on = Identity(go) r = Add(s, h) }> }""",
        [],
        None,
    ),
    "a branch that a constant decides": (
        """(float[N,3,4] x) => (float[N,3,4] y) <bool yes = {1}> { h = MatMul(x, w)
        y = If(yes) <then_branch = a () => (float[?,3,4] p) { p = Floor(h) },
                     else_branch = b () => (float[?,3,4] q) { q = Neg(h) }> }""",
        [],
        ["Floor"],
    ),
    "branches that the data decides": (
        """(float[N,3,4] x) => (float[N,3,4] y) { h = MatMul(x, w)
        top = ReduceMax <keepdims = 0> (h) yes = Equal(top, top)
        y = If(yes) <then_branch = a () => (float[?,3,4] p) { p = Floor(h) },
                     else_branch = b () => (float[?,3,4] q) { q = Neg(h) }> }""",
        [],
        None,
    ),
    "integer results": (
        """(float[N,3,4] x) => (int64[N,3,1] y, float[N,3,4] h) {
        h = MatMul(x, w) y = ArgMax <axis = 2> (h) }""",
        [],
        ["ArgMax"],
    ),
    "products on the host": (
        """(float[N,3,4] x) => (float[N,3,4] y) { e = Sin(x) a = MatMul(e, w) h = Tanh(a)
        y = MatMul(h, w) }""",
        ["MatMul"],
        ...,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_any_number_of_samples(case):
    text, on_host, expected = CASES[case]
    graph = transformed(parsed(text), {"x": samples(8, 3, 4)}, pinned(*on_host))
    found = host_types(exported(graph, *({"x": samples(count, 3, 4)} for count in (1, 3, 37))))
    assert expected is ... or ("Loop" in found if expected is None else found == expected)


@pytest.mark.parametrize("opset", [7, 11, 21])
def test_the_loop_works_in_old_and_new_opsets(opset):
    text = """(float[N,3,4] x) => (float[3,N,4] y) {
        t = Transpose <perm = [1,0,2]> (x) h = MatMul(t, w) y = Floor(h) }"""
    graph = transformed(parsed(text, opset), {"x": samples(8, 3, 4)})
    assert "Loop" in host_types(exported(graph, {"x": samples(5, 3, 4)}))


@pytest.mark.parametrize(("name", "dtype"), [("float16", np.float16), ("double", np.float64)])
def test_other_float_types(name, dtype):
    text = f"""({name}[N,4] x) => ({name}[N,4] y) {{
        s = Sin(x) h = MatMul(s, w) f = Sin(h) m = MatMul(f, w) a = Sin(m) y = Max(a, s, f) }}"""
    graph = transformed(parsed(text, dtype=dtype), {"x": samples(8, 4, dtype=dtype)}, pinned("Max"))
    exported(graph, {"x": samples(50, 4, dtype=dtype)})


def test_host_nodes_are_not_fused_into_other_roundings():
    net = Net(x=("N", 600), s=("N", 3, 64))
    dense = net("Add", net("MatMul", "x", net.weights(600, 50)), net.weights(50))
    normal = net("LayerNormalization", net("Add", "s", net("Floor", "s")), *net.weights(2, 64))
    gelu = net("Gelu", net("Add", "s", net.weights(64)))
    model = net.model(dense, normal, gelu, net("Tanh", dense))
    config = pinned("MatMul", "Add", "LayerNormalization", "Gelu")
    exported(transformed(model, net.data(4), config), net.data(1), net.data(7))


def test_many_ends_a_shared_input_and_sessions_that_stay_open(small):
    first, x = session(collapse(small[1])), {"x": samples(2, 4)}
    before = run(first, x)
    net = Net(shared=(4,), **{f"x{index}": ("N", 4) for index in range(5)})
    outputs = [net("MatMul", net("Add", f"x{i}", "shared"), net.weights(4, 2)) for i in range(5)]
    graph = transformed(net.model(*reversed(outputs)), net.data(8))
    model = exported(graph, net.data(3))
    assert len(model.graph.node) == 1
    assert_identical(run(first, x), before)
    with pytest.raises(lt.InputError, match="same number of samples"):
        session(model).run(None, net.data(3) | {"x0": samples(1, 4)})


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("(float[N,3,4] x) => (y) { h = MatMul(x, w) y = Softmax <axis = 0> (h) }", (5, 3, 4)),
        ("(float[N,T,4] x) => (y) { y = MatMul(x, w) }", (8, 5, 4)),
    ],
)
def test_a_size_that_the_transform_fixed_is_declared(text, other):
    data = {"x": samples(8, 3, 4)}
    model = exported(transformed(parsed(text), data), data)
    with pytest.raises(lt.InputError, match="invalid dimensions"):
        session(model).run(None, {"x": samples(*other)})


def test_a_shape_baked_into_the_branch_not_tried():
    text = """(float[N,4] x, bool flag) => (float[N,4] y) { h = MatMul(x, w) s = Shape(x)
        y = If(flag) <then_branch = a () => (float[1,4] p) { p = Floor(h) },
                      else_branch = b () => (float[1,4] q) { q = Reshape(h, s) }> }"""
    feeds = [{"x": samples(5, 4), "flag": np.array(flag)} for flag in (True, False)]
    exported(transformed(parsed(text), feeds[0]), *feeds)


def test_a_batch_that_has_to_be_fixed_is_declared_with_a_warning():
    text = "(float[N,4] x) => (y, z) { y = MatMul(x, w) s = Shape(x) z = ConstantOfShape(s) }"
    graph = transformed(parsed(text), {"x": samples(8, 4)})
    with pytest.warns(lt.LTWarning, match="fixed batch"):
        model = exported(graph, {"x": samples(1, 4)})
    assert model.graph.input[0].type.tensor_type.shape.dim[0].dim_value == 1


def test_the_file_carries_the_whole_chip(small):
    graph, config = small[1], configured(clock_ghz=0.25, umem_rows_per_bank=512)
    back = expand(from_onnx(collapse(graph, config)))
    assert back.hardware == config.hw_specs and back.placement() == graph.placement()
    assert lt.run_performance_simulation(back) == lt.run_performance_simulation(graph, config)
    with pytest.raises(lt.ConfigError, match=r"hw_specs\.dimension"):
        collapse(graph, configured("bravo"))


def test_a_second_run_or_session_compiles_nothing(small, monkeypatch):
    model, x, options = collapse(small[1]), {"x": samples(2, 4)}, onnxruntime.SessionOptions()
    first = session(model, options)
    expected = run(first, x)
    monkeypatch.setattr(onnx_operator, "compile_subgraph", None)
    for running in (first, session(model, options)):
        assert_identical(run(running, x), expected)


@pytest.mark.parametrize("mode", ["ORT_SEQUENTIAL", "ORT_PARALLEL"])
def test_each_thread_gets_its_own_failure(small, mode):
    options = onnxruntime.SessionOptions()
    options.execution_mode, options.log_severity_level = getattr(onnxruntime.ExecutionMode, mode), 4
    running = session(collapse(small[1]), options)
    expected = lt.run_functional_simulation(small[1], samples(40, 4))

    def work(index):
        x = samples(40, 4)
        if index % 2:
            assert_identical(run(running, {"x": x}), expected)
        else:
            x[index] = np.nan
            with pytest.raises(lt.InputError, match=rf"NaN, first in sample {index}\."):
                running.run(None, {"x": x})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(24)))


@pytest.mark.parametrize(
    ("raised", "seen"), [(MemoryError, lt.ModelError), (KeyboardInterrupt, KeyboardInterrupt)]
)
def test_any_failure_is_an_exception(small, monkeypatch, raised, seen):
    def fail(*args):
        raise raised

    model, x = collapse(small[1]), {"x": samples(2, 4)}
    monkeypatch.setattr(onnx_operator, "Batches", fail)
    with pytest.raises(seen):
        session(model).run(None, x)
    plain = onnxruntime.InferenceSession(model.SerializeToString(), onnx_session.with_operator())
    with pytest.raises(Exception, match="lt_sdk_operator_failed"):
        plain.run(None, x)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("lgf", lambda each: setattr(each, "s", each.s[:-40]), "damaged"),
        ("lgf", lambda each: setattr(each, "s", b"\xff\xfe"), "damaged"),
        ("lgf", lambda each: setattr(each, "name", "other"), "damaged"),
        ("format_version", lambda each: setattr(each, "i", 2), "has format version 2"),
    ],
)
def test_a_damaged_or_newer_node_is_refused(small, name, change, message):
    model = collapse(small[1])
    change(next(each for each in model.graph.node[0].attribute if each.name == name))
    with pytest.raises(lt.FileError, match=message):
        session(model).run(None, {"x": samples(2, 4)})
    with pytest.raises(lt.FileError, match=message):
        expand(from_onnx(model))


def test_only_an_untouched_export_is_expanded(small):
    plain, model = from_onnx(small[0]), collapse(small[1])
    assert expand(plain) is plain
    model.graph.node[1].op_type = "Ceil"
    with pytest.raises(lt.ModelError, match="was changed after"):
        expand(from_onnx(model))


def test_the_version_1_file_runs_and_imports_in_a_new_process():
    script = """
import os, sys, numpy as np, onnx, lt_sdk as lt
from lt_sdk.frontends.onnx.importer import from_onnx
from lt_sdk.exporters.onnx_expand import expand
assert "onnxruntime_extensions" not in sys.modules
stored, choice = np.load("v1_collapsed.npz"), "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"
before = os.environ.get(choice)
(found,) = lt.runtime.session("v1_collapsed.onnx").run(None, {"x": stored["x"]})
graph = expand(from_onnx(onnx.load("v1_collapsed.onnx")))
assert np.array_equal(found, stored["y"]) and os.environ.get(choice) == before
assert np.array_equal(lt.run_functional_simulation(graph, stored["x"])["y"], stored["y"])
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=FORMATS)


def test_only_a_session_needs_the_extensions(graph, example, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime_extensions", None)
    monkeypatch.setattr(onnx_session, "_library", onnx_session._library.__wrapped__)
    model, images = lt.export_graph(graph), example.images[:2]
    assert_identical(
        lt.run_functional_simulation(lt.import_graph(model), images),
        lt.run_functional_simulation(graph, images),
    )
    with pytest.raises(lt.LTError, match="pip install onnxruntime-extensions"):
        lt.runtime.session(model)
