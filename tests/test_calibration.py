"""Bias correction, the methods and the clipping rates, through the whole road."""

import numpy as np
import pytest
from networks import Net, assert_identical, configured, on_both_engines, onnx_runtime, transformed

import lt_sdk as lt
from lt_sdk.calibration.methods import METHODS
from lt_sdk.pipeline.simulate import run_in_float
from lt_sdk.runtime.ranges import measure_ranges

COARSE = configured(weight_precision=4)
CORRECTED = COARSE.replace({"sw_config.bias_correction": True})
LAYERS = {
    "no bias": ((96,), lambda net: net("MatMul", "x", net.weights(96, 40))),
    "bias": ((96,), lambda net: net("Gemm", "x", net.weights(96, 40), net.weights(40))),
    "scalar": ((96,), lambda net: net("Add", 0.5, net("MatMul", "x", net.weights(96, 40)))),
    "grouped": ((8, 6, 6), lambda net: net.conv("x", 8, 12, 3, 3, group=2, pads=[1] * 4)),
    "depthwise": ((8, 6, 6), lambda net: net.conv("x", 8, 8, 3, 3, group=8)),
}


def layer_and_data(kind, mean=2):
    shape, make = LAYERS[kind]
    net = Net(x=("N", *shape))
    return net.model(make(net)), {"x": net.data(64)["x"] + np.float32(mean)}


@pytest.mark.parametrize("kind", LAYERS)
def test_bias_correction_removes_each_columns_mean_error(kind):
    model, data = layer_and_data(kind)
    (expected,) = onnx_runtime(model, data).values()

    def mean_error(config):
        (found,) = lt.run_functional_simulation(transformed(model, data, config), data).values()
        return np.linalg.norm((found - expected).mean(axis=(0, *range(2, found.ndim))))

    assert mean_error(CORRECTED) < 0.1 * mean_error(COARSE)


@pytest.mark.parametrize("kind", ["bias", "grouped", "depthwise"])
def test_an_envelope_holds_every_sum_that_a_percentile_would_clip(kind):
    model, data = layer_and_data(kind, mean=0)
    bravo = configured("bravo").replace({"sw_config.percentile": 95})

    def clipped(method):
        graph = transformed(model, data, bravo.replace({"sw_config.adc_calibration": method}))
        return measure_ranges(graph, data).rows[0]["adc_clipping_rate"]

    assert clipped("envelope") == 0 < clipped("percentile")


def test_a_correction_is_stored_and_leaves_the_float_meaning_alone(tmp_path):
    model, data = layer_and_data("no bias")
    graph, plain = (transformed(model, data, each) for each in (CORRECTED, COARSE))
    assert_identical(run_in_float(graph, data, CORRECTED), run_in_float(plain, data, COARSE))
    found = on_both_engines(graph, data)
    for name in ("net.lgf", "net.onnx"):
        lt.export_graph(graph, tmp_path / name)
        assert_identical(
            lt.run_functional_simulation(lt.import_graph(tmp_path / name), data), found
        )
    (row,) = lt.explain(graph, data, max_batches=4)
    assert row["weights"] < 0.6 * lt.explain(plain, data, max_batches=4)[0]["weights"]


@pytest.mark.filterwarnings("ignore:No calibration data")
def test_nothing_is_corrected_without_evidence():
    model, centred = layer_and_data("no bias", mean=0)
    for data in (centred, {"x": centred["x"][:1] + 2}, None):
        assert transformed(model, data, CORRECTED).nodes[0].quantization.correction is None


@pytest.mark.parametrize("method", METHODS)
def test_each_method_serves_activations_and_adcs(method, example):
    changes = {"sw_config.activation_calibration": method, "sw_config.adc_calibration": method}
    graph = transformed(
        example.model, example.calibration[:8], configured("bravo").replace(changes)
    )
    images = example.images[:2]
    found = lt.run_functional_simulation(graph, images, engine="reference")["logits"]
    expected = onnx_runtime(lt.export_graph(lt.import_graph(example.model)), {"image": images})
    assert np.linalg.norm(found - expected["logits"]) < 0.3 * np.linalg.norm(expected["logits"])


def test_clipping_rates_are_those_of_the_data():
    net = Net(x=("N", 64))
    model, x = net.model(net("MatMul", "x", net.weights(64, 30))), net.data(400)["x"].clip(min=0)
    changes = {f"sw_config.{kind}_calibration": "percentile" for kind in ("activation", "adc")}
    config = configured("bravo").replace(changes | {"sw_config.percentile": 95})
    report = lt.evaluate(model, x[:32], None, config, x)
    chosen, x = report.graph.nodes[0].quantization, x[:32]
    codes = np.round(x / chosen.input_scale)
    high, low = np.divmod(codes.clip(max=255), 16)
    readings = np.round(np.stack([low, high]) @ chosen.weight_codes / chosen.adc_steps[0, :, None])
    (row,) = report.clipping_rates()
    assert row["input_clipping_rate"] == pytest.approx((codes > 255).mean(), rel=0.03)
    assert row["adc_clipping_rate"] == pytest.approx((np.abs(readings) > 127).mean(), rel=0.03)
    assert row["scaling"] == "static"
    assert report.to_dict()["clipping_rates"] == [row] != lt.clipping_rates(report.graph)
    assert f"{row['input_clipping_rate']:.2%} of the inputs of 'matmul0'" in repr(report)
