"""Data and labels as people hold them give what their arrays give, and reports say what is so."""

import html
import subprocess
import sys
from itertools import repeat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from networks import Net
from scipy.sparse import csr_matrix

import lt_sdk as lt
from lt_sdk.visuals.report_page import report_html

RNG = np.random.default_rng(0)
X, W = (RNG.standard_normal(shape).astype(np.float32) for shape in ((40, 6), (6, 4)))
Y = np.where(np.arange(40) < 30, (X @ W).argmax(1), (X @ W).argmin(1))  # 75% right


def dense(weights=W, shape=("N", 6), then=None):
    net = Net(x=shape)
    y = net("MatMul", "x", weights)
    return net.model(net(then, y) if then else y)


@pytest.fixture(scope="module")
def plain():
    return lt.evaluate(dense(), X, Y)


class Indexed:
    def __len__(self):
        return len(X)

    def __getitem__(self, index):
        return {"x": X[index].tolist(), "idx": index, "label": int(Y[index])}


def assert_same(report, plain):
    np.testing.assert_array_equal(*(next(iter(each.outputs.values())) for each in (report, plain)))
    assert (report.float_accuracy, report.accuracy) == (0.75, plain.accuracy)


HELD = {
    "samples": lambda: [zip(X, Y, strict=True)],
    "batches": lambda: [((X[at : at + 16], Y[at : at + 16]) for at in (0, 16, 32))],
    "beside": lambda: [iter(np.split(X, 4)), iter(np.split(Y, 2))],
    "a list": lambda: [np.split(X, 4), Y.tolist()],
    "a data set": lambda: [Indexed()],
    "a pair": lambda: [(X, Y)],
    "a loader's batch": lambda: [[X, Y]],
    "lists": lambda: [list(zip(X.tolist(), Y.tolist(), strict=True))],
    "sparse": lambda: [csr_matrix(X), Y],
    "a dictionary": lambda: [{"x": X, "labels": Y}],
    "a column": lambda: [pd.DataFrame(X).assign(kind=Y), "kind"],
    "lists of batches": lambda: [np.array_split(X, 3), np.array_split(Y, 3)],
    "batches without labels": lambda: [[[each] for each in np.split(X, 4)], Y],
    "other entries": lambda: [{"image": X, "idx": Y, "path": ["a.png"] * 40, "label": Y}],
    "features named x and y": lambda: [pd.DataFrame(X, columns=list("xyzuvw")), Y],
    "vectors in cells": lambda: [pd.DataFrame({"features": list(X), "label": Y})],
    "a series": lambda: [pd.DataFrame(X), pd.Series(Y)],
}


@pytest.mark.parametrize("form", HELD)
def test_held_data_gives_what_its_arrays_give(form, plain):
    assert_same(lt.evaluate(plain.graph, *HELD[form]()), plain)


def test_an_estimate_reads_only_a_stream_s_first_batch():
    found = lt.estimate(dense(), None, repeat((X[:8], Y[:8])))
    assert found.macs == 8 * W.size


def test_a_metric_gets_labels_that_are_named_or_ragged(plain):
    def named(outputs, labels):
        return (outputs.argmax(1) == labels["kind"]).mean()

    def any_of(outputs, labels):
        return (outputs.argmax(1)[:, None] == labels).any(axis=1).mean()

    for metric, *data in (
        (named, X, {"kind": Y}),
        (named, ((x, {"kind": y}) for x, y in zip(X, Y, strict=True))),
        (any_of, ((X[at], [Y[at]] * (1 + at % 3)) for at in range(40))),
    ):
        assert lt.evaluate(plain.graph, *data, metric=metric).float_metric == 0.75


def test_one_generator_may_both_calibrate_and_run(plain):
    stream = zip(X, Y, strict=True)
    assert_same(lt.evaluate(dense(), stream, calibration_data=stream), plain)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (iter([]), "only once"),
        (iter([(X, Y, Y)]), "3 parts"),
        (iter([(X, Y), X]), "Item 1"),
        ((1 / 0 for _ in X), "ZeroDivisionError"),
        (iter([X, X[:, :5]]), r"shape \(6,\) and of shape \(5,\)"),
        (pd.DataFrame(X).assign(town="Ulm"), "'town'"),
        (iter(["some text"]), "type str"),
    ],
)
def test_what_is_refused_names_its_cause(data, cause, plain):
    with pytest.raises(lt.InputError, match=cause):
        lt.evaluate(plain.graph, data)


@pytest.mark.full
def test_pytorch_s_loaders():
    import torch
    from torch.utils.data import DataLoader, TensorDataset

    module = torch.nn.Linear(6, 4, bias=False)
    module.weight.data = torch.tensor(W.T)
    data, plain = TensorDataset(torch.tensor(X), torch.tensor(Y)), lt.evaluate(module, X, Y)
    assert plain.model == "Linear"
    for held in (data, DataLoader(data, 16), list(DataLoader(data, 16))):
        assert_same(lt.evaluate(module, held), plain)
    assert lt.estimate(module, None, DataLoader(data, 16)).macs == 16 * W.size
    shuffled, loss = DataLoader(data, 16, shuffle=True), torch.nn.functional.cross_entropy
    report = lt.evaluate(plain.graph, shuffled, metric=loss)
    assert report.float_accuracy == 0.75
    assert report.float_metric == pytest.approx(loss(module(data[:][0]), data[:][1]).item(), 1e-5)
    with pytest.raises(lt.InputError, match="shuffles"):
        lt.evaluate(plain.graph, shuffled, Y)


@pytest.mark.full
def test_tensorflow_s_data_sets(plain):
    import tensorflow as tf

    data = tf.data.Dataset.from_tensor_slices((X, Y))
    for held in (data, data.batch(16)):
        assert_same(lt.evaluate(plain.graph, held), plain)
    with pytest.raises(lt.InputError, match="Give it an end"):
        lt.evaluate(plain.graph, data.repeat())


@pytest.mark.full
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory in Linux's units")
def test_memory_does_not_grow_with_a_stream():
    script = """
import resource, numpy as np, lt_sdk as lt
from networks import Net
net = Net(x=("N", 64, 1024))
model = net.model(net("MatMul", net("ReduceMax", "x", [1], keepdims=0), net.weights(1024, 4)))
for batches in (20, 220):
    lt.evaluate(model, (np.full((8, 64, 1024), at, np.float32) for at in range(batches)))
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parent)
    short, long = map(int, printed.split())
    assert long - short < 150  # of 400 MB more data


@pytest.mark.parametrize("then", [None, "Sigmoid"])
def test_one_logit(then):
    labels = (X @ W[:, 0] > 0) ^ (np.arange(40) < 4)
    assert lt.evaluate(dense(W[:, :1], then=then), X, labels).float_accuracy == 0.9


def test_a_label_for_each_token_or_pixel():
    labels = np.where(np.arange(40) < 35, Y, -100).reshape(5, 8)
    report = lt.evaluate(dense(shape=("N", 8, 6)), X.reshape(5, 8, 6), labels)
    assert report.float_accuracy == 30 / 35

    net = Net(x=("N", 6, 4, 4))  # as many classes as rows and columns
    model = net.model(net("Conv", "x", W.T.reshape(4, 6, 1, 1)))
    images = X[:32].reshape(2, 4, 4, 6).transpose(0, 3, 1, 2)
    assert lt.evaluate(model, images, Y[:32].reshape(2, 4, 4)).float_accuracy == 30 / 32


def test_no_classes_are_claimed_for_an_embedding_or_a_regression(plain):
    embedding, regression = lt.evaluate(plain.graph, X), lt.evaluate(plain.graph, X, X @ W)
    for report in (embedding, regression):
        assert "Agreement" not in str(report) + report._repr_html_()
    assert regression.agreement is None and "Agreement" in str(plain)


def test_an_infinite_input_leaves_the_other_samples_error(plain):
    x = X.copy()
    x[3, 0] = np.inf
    report = lt.evaluate(dense(), x)
    (error,) = report.relative_error.values()
    assert 0 < error < 0.05 and "infinite input" in str(report)


def test_misnumbered_labels_are_named(plain):
    right = (X @ W).argmax(1)
    with pytest.raises(lt.InputError, match="start at 1"):
        lt.evaluate(plain.graph, X, right + 1)
    assert "start at 1" in str(lt.evaluate(plain.graph, X[right < 3], right[right < 3] + 1))
    assert "another order" in str(lt.evaluate(plain.graph, X, np.array([2, 0, 1, 3])[right]))


@pytest.mark.filterwarnings("ignore::lt_sdk.LTWarning")
def test_every_form_of_a_report_has_every_warning_and_the_host_s_share():
    net = Net(x=("N", 6))
    model = net.model(net("MatMul", net("MatMul", "x", W), net.weights(4, 18)))
    config = lt.get_default_config().replace({"sw_config.host_nodes": [model.graph.node[1].name]})
    report, (row,) = lt.evaluate(model, X, None, config), lt.sweep(model, X, {}, None, config)
    pages = [html.unescape(each) for each in (report._repr_html_(), report_html(report))]
    assert len(report.warnings) >= 2 and report.to_dict()["warnings"] == list(report.warnings)
    assert row["warnings"] == " ".join(report.warnings) and "25% of the model's" in row["warnings"]
    for text in (str(report), *pages):
        assert all(text.count(each) == 1 for each in report.warnings)
        assert text.index("25% of the model's") < text.index("Interval")


@pytest.mark.filterwarnings("ignore::lt_sdk.LTWarning")
@pytest.mark.parametrize(("factor", "cause"), [(255, "larger"), (1 / 255, "smaller")])
def test_clipping_is_that_of_the_evaluated_inputs(factor, cause, plain):
    report, (row,) = lt.evaluate(plain.graph, X * factor), lt.sweep(plain.graph, X * factor, {})
    (layer,) = report.clipping_rates()
    assert layer["input_clipping_rate"] > 0.9 if factor > 1 else layer["range_use"] < 0.01
    assert f"times {cause}" in str(report) and f"times {cause}" in row["warnings"]


@pytest.mark.filterwarnings("ignore::lt_sdk.LTWarning")
def test_a_graph_that_saw_no_data_is_reported_as_calibrated_on_the_inputs():
    report = lt.evaluate(lt.transform_graph(lt.import_graph(dense())), X * 100)
    direct = lt.evaluate(dense(), X * 100)
    assert report.relative_error == pytest.approx(direct.relative_error, rel=1e-4)
    assert report.warnings == direct.warnings
