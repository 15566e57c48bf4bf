"""lt.search_precision, against lt.evaluate on the configuration that it finds."""

import json

import numpy as np
import pytest
from onnx import numpy_helper
from onnx.parser import parse_model

import lt_sdk as lt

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
