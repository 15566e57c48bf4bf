"""Fine-tuning wins accuracy back, as the simulator measures it on other samples."""

import numpy as np
import optax
import pytest
from networks import Net, assert_identical, configured, onnx_runtime, transformed

import lt_sdk as lt


@pytest.mark.full
@pytest.mark.filterwarnings("ignore:Quantizing")
@pytest.mark.parametrize(
    ("changes", "with_labels"),
    [
        ({"hw_specs.weight_precision": 3, "sim_params.analog_params.weight_noise": 0.2}, False),
        ({"sim_params.analog_params.adc_noise_lsb": 14}, True),
    ],
)
def test_at_least_half_of_a_large_loss_comes_back(example, record, changes, with_labels):
    config, imported = configured("bravo").replace(changes), lt.import_graph(example.model)
    graph = lt.transform_graph(imported, config, example.calibration[:64])
    labels = example.labels[1000:] if with_labels else None
    tuned = lt.fine_tune(graph, example.images[1000:], config, labels)
    exact, before, after = (
        np.mean(
            lt.run_functional_simulation(each, example.images[:1000], chip)["logits"].argmax(1)
            == example.labels[:1000]
        )
        for each, chip in [(imported, None), (graph, config), (tuned, config)]
    )
    figures = {"in float": f"{exact:.1%}", "before": f"{before:.1%}", "after": f"{after:.1%}"}
    record("labels" if with_labels else "the float model", figures)
    assert exact - before >= 0.1 and after - before >= (exact - before) / 2


@pytest.mark.filterwarnings("ignore:This file was exported with noise")
@pytest.mark.full
def test_a_network_with_host_nodes_and_attention_learns_and_exports(tmp_path):
    net = Net(x=["N", 4, 8])
    hidden = net("Tanh", net("MatMul", net("Sin", "x"), net.weights(8, 8, fan_in=8)))
    scores = net("Softmax", net("MatMul", hidden, net("Transpose", hidden, perm=[0, 2, 1])))
    mixed = net("MatMul", net("MatMul", scores, hidden), net.weights(8, 5))
    model = net.model(net("Sin", net("Add", mixed, net.weights(5))))
    config = configured("bravo").replace({"sim_params.analog_params.adc_gain_error": -0.3})
    graph, unseen = transformed(model, net.data(32), config), net.data(50)
    tuned = lt.fine_tune(graph, net.data(150), config, batch_size=4, optimizer=optax.adam(0.02))
    (expected,) = onnx_runtime(model, unseen).values()
    before, after = (lt.run_functional_simulation(each, unseen, config) for each in (graph, tuned))
    errors = [np.linalg.norm(*[y - expected for y in each.values()]) for each in (before, after)]
    assert errors[1] < errors[0] / 2

    for name in ("tuned.lgf", "tuned.onnx"):
        lt.export_graph(tuned, tmp_path / name, config)
        back = lt.import_graph(tmp_path / name)
        assert_identical(lt.run_functional_simulation(back, unseen, config), after)


def test_training_that_does_harm_is_undone():
    net = Net(x=["N", 4])
    data = net.data(8)
    graph = transformed(net.model(net("MatMul", "x", net.weights(4, 4))), data)
    with pytest.warns(lt.LTWarning, match="weights are unchanged"):
        assert lt.fine_tune(graph, data, epochs=2, learning_rate=1) is graph


def test_labels_train_the_scores_behind_a_softmax():
    net = Net(x=["N", 4])
    model, data = net.model(net("Softmax", net("MatMul", "x", net.weights(4, 4)))), net.data(64)
    labels = data["x"].argmax(axis=1)
    tuned = lt.fine_tune(lt.import_graph(model), data, labels=labels, epochs=20, learning_rate=0.2)
    (scores,) = lt.run_functional_simulation(tuned, data).values()
    assert (scores.argmax(axis=1) == labels).mean() > 0.85


@pytest.mark.parametrize("kind", ["soft", "one logit", "tokens", "regression", "own loss"])
def test_each_kind_of_label_is_learnt_from_a_generator(kind):
    net = Net(x=["N", 3, 4] if kind == "tokens" else ["N", 4])
    model = net.model(net("MatMul", "x", net.weights(4, 1 if kind == "one logit" else 4)))
    x = net.data(48)["x"]
    labels = {
        "soft": np.exp(3 * x) / np.exp(3 * x).sum(-1, keepdims=True),
        "one logit": x[..., 0] > 0,
        "tokens": np.where(x[..., 1] > 0.5, -100, x.argmax(-1)),
    }.get(kind, x / 2)
    loss = (lambda y, labels: abs(y + labels).mean()) if kind == "own loss" else None
    data = zip(x, labels, strict=True)
    tuned = lt.fine_tune(lt.import_graph(model), data, epochs=30, learning_rate=0.2, loss=loss)
    report = lt.evaluate(tuned, x, labels)
    if report.accuracy is None:
        (y,) = report.outputs.values()
        np.testing.assert_allclose(y, -labels if loss else labels, atol=0.1)
    else:
        assert report.accuracy > 0.85


@pytest.mark.parametrize("form", ["by name", "first alone"])
def test_a_loss_for_a_model_with_two_outputs(form):
    net = Net(x=["N", 4])
    model = net.model(*(net("MatMul", "x", net.weights(4, 2)) for _ in range(2)))
    graph, x = lt.import_graph(model), net.data(48)["x"]
    first, second = (edge.name for edge in graph.outputs)
    wanted = {first: x[:, :2] / 2, second: x[:, 2:] / 2}
    if form == "by name":
        labels, loss = wanted, lambda y, z: sum(abs(y[name] - z[name]).mean() for name in z)
    else:
        wanted[second] = lt.run_functional_simulation(graph, x)[second]
        labels, loss = wanted[first], lambda y, z: abs(y - z).mean()
    tuned = lt.fine_tune(graph, x, labels=labels, epochs=30, learning_rate=0.2, loss=loss)
    for name, y in lt.run_functional_simulation(tuned, x).items():
        np.testing.assert_allclose(y, wanted[name], atol=0.1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"epochs": 0}, "epochs must be"),
        ({"loss": lambda y, wanted: np.asarray(y).sum()}, "written in jax.numpy"),
        ({"learning_rate": float("nan")}, "learning_rate must be"),
        ({"optimizer": "adam"}, "optimizer must be"),
        ({"labels": {"kind": [0, 1, 2, 3]}}, "need a loss"),
        ({"labels": [0, 1]}, "have 4 samples"),
        ({"labels": [0, 1, 2, 10]}, "classes are 0 to 9"),
    ],
)
def test_bad_arguments(graph, example, arguments, message):
    with pytest.raises(lt.InputError, match=message):
        lt.fine_tune(graph, example.images[:4], **arguments)
