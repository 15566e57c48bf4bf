"""lt.search_precision, against lt.evaluate on the configuration that it finds."""

import json

import numpy as np
import pytest
from onnx import numpy_helper
from onnx.parser import parse_model

import lt_sdk as lt
from lt_sdk.studies import search_precision as searching
from lt_sdk.studies.loss import Loss, judge
from lt_sdk.studies.workload import prepare

RNG = np.random.default_rng(0)
X, A, B = (RNG.standard_normal(size, np.float32) for size in [(32, 16), (16, 8), (16, 8)])
Y = X @ A + X @ B / 10


def two_layers():
    model = parse_model("""<ir_version: 8, opset_import: ["" : 17]>
        g (float[N, 16] x) => (float[N, 8] y) {
            [loud] p = MatMul(x, a)  [quiet] q = MatMul(x, b)  y = Add(p, q) }""")
    weights = numpy_helper.from_array(A, "a"), numpy_helper.from_array(B / 10, "b")
    model.graph.initializer.extend(weights)
    return model


def squared_error(outputs, labels):
    return np.square(outputs - labels).mean()


def test_the_bits_go_where_they_matter_and_the_report_is_evaluates():
    config = lt.get_default_config("bravo").replace(
        {"sw_config.layers": {"q*": {"weight_precision": 5}}}
    )
    found = lt.search_precision(two_layers(), X, Y, config, 0.2, metric=squared_error, trials=2)
    loud, quiet = sorted(found.layers, key=lambda row: row["layer"])
    assert quiet["output_precision"] < loud["output_precision"] and quiet["weight_precision"] == 5
    again = lt.evaluate(two_layers(), X, Y, found.config, engine="reference", metric=squared_error)
    assert (again.metric, again.energy_pj) == (found.report.metric, found.report.energy_pj)
    assert again.metric <= 0.2 and again.energy_pj < found.start_energy_pj
    assert json.loads(json.dumps(found.to_dict()))["loss"] == pytest.approx(again.metric, abs=1e-6)


def test_a_uniform_design_wins_where_the_frontier_is_poor(monkeypatch):
    config = lt.get_default_config().replace({"sw_config.dynamic_input_scaling": False})
    search = searching.Search(prepare(two_layers(), X, None, config), config)
    monkeypatch.setattr(searching, "frontier", lambda *_: [search.designs.start])
    found = searching.cheapest(search, 0.1, 3)
    first, second = ({**row, "layer": ""} for row in found.layers)
    assert first == second and found.report.energy_pj < found.start_energy_pj
    assert 0 < found.loss <= found.expected_loss + found.margin <= 0.1


def test_a_product_of_two_activations_is_searched_too():
    model = parse_model("""<ir_version: 8, opset_import: ["" : 17]>
        g (float[N, 2, 4, 4] x) => (float[N, 2, 4, 4] y) { [scores] y = MatMul(x, x) }""")
    found = lt.search_precision(model, X.reshape(-1, 2, 4, 4), max_loss=0.1, trials=1)
    assert 0 < found.loss <= 0.1 and found.report.energy_pj <= found.start_energy_pj


def test_a_loss_that_only_luck_keeps_comes_with_a_warning():
    """The metric is best beyond the float outputs, on the side where this chip errs."""
    widths = {"input_precision": 8, "weight_precision": 4, "output_precision": 32}
    config = lt.get_default_config().replace(
        {"sw_config.layers": {"*": widths}, "sw_config.dynamic_input_scaling": False}
    )
    lucky = lt.evaluate(two_layers(), X, None, config).outputs["y"]
    with pytest.warns(lt.LTWarning, match="No widths are sure"):
        found = lt.search_precision(two_layers(), X, lucky, config, 0, metric=squared_error)
    assert found.loss < 0 < found.expected_loss and "No widths" in found.report.warnings[-1]


@pytest.mark.parametrize("ending", ["Identity", "Softmax", "Sigmoid"])
def test_the_expected_loss_is_that_of_many_more_samples(ending):
    rng, classes = np.random.default_rng(0), 1 if ending == "Sigmoid" else 5
    scores = 2 * rng.standard_normal((200_000, classes), np.float32)
    noisy = scores + rng.standard_normal(scores.shape, np.float32) / 2

    def picks(logits):
        return np.pad(logits, [(0, 0), (int(classes == 1), 0)]).argmax(1)

    labels = picks(scores + (rng.logistic if classes == 1 else rng.gumbel)(size=scores.shape))
    true_loss = (picks(scores) == labels).mean() - (picks(noisy) == labels).mean()
    model = parse_model(f"""<ir_version: 8, opset_import: ["" : 17]>
        g (float[N, {classes}] x) => (float[N, {classes}] y) {{ y = {ending}(x) }}""")
    workload = prepare(model, scores[:1000], labels[:1000])
    found = judge(Loss(workload), prepare(model, noisy[:1000]).float_outputs)
    assert abs(found.expected_loss - true_loss) < found.margin < true_loss / 2


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["delta", "bravo-noisy"])
def test_a_loss_that_no_widths_reach(preset):
    with pytest.raises(lt.ConfigError, match="The least that was found is"):
        config = lt.get_default_config(preset)
        lt.search_precision(
            two_layers(), X, None, config, 0, metric=lambda y, _: squared_error(y, Y), trials=1
        )


@pytest.mark.parametrize(
    ("changes", "kind", "text"),
    [
        ({"max_loss": -1}, lt.ConfigError, "max_loss must be"),
        ({"max_loss": "1%"}, lt.ConfigError, "max_loss must be"),
        (
            {"metric": squared_error, "labels": Y, "metric_goal": "up"},
            lt.ConfigError,
            "metric_goal",
        ),
        ({"trials": 0}, lt.ConfigError, "trials must be"),
        ({"inputs": None}, lt.InputError, "needs inputs"),
        ({"metric": lambda outputs, labels: 1}, lt.InputError, "can't guide a search"),
    ],
)
def test_bad_input(changes, kind, text):
    with pytest.raises(kind, match=text):
        lt.search_precision(two_layers(), **{"inputs": X} | changes)
