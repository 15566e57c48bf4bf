"""Slicing, dynamic scaling, TIA gains and single layers' widths, against ONNX Runtime."""

import numpy as np
import pytest
from networks import Net, assert_identical, configured, on_both_engines, onnx_runtime, transformed

import lt_sdk as lt


def errors(model, data, config, calibration=None):
    found = on_both_engines(transformed(model, calibration or data, config), data, config)
    expected = onnx_runtime(model, data)
    return np.array([np.linalg.norm(found[n] - y) / np.linalg.norm(y) for n, y in expected.items()])


@pytest.fixture(scope="module")
def twins():
    net = Net(x=["N", 150])
    weights = net.weights(150, 30)
    return net.model(net("MatMul", "x", weights), net("MatMul", "x", weights)), net.data(40)


@pytest.mark.parametrize("preset", ["delta", "bravo"])
def test_dynamic_scaling_follows_inputs_that_calibration_never_saw(preset):
    net = Net(x=["N", 6, 5, 5], q=["N", 2, 7, 20], k=["N", 2, 20, 18])
    model = net.model(
        net("Conv", net("Relu", "x"), net.weights(8, 3, 3, 3), group=2, pads=[1] * 4),
        net("Conv", "x", net.weights(6, 1, 5, 5), group=6, pads=[2] * 4),
        net("MatMul", "q", "k"),
    )
    usual, config = net.data(4), configured(preset, dimension=16)
    large = {name: 50 * x for name, x in net.data(2).items()}
    assert errors(model, large, config, usual).min() > 0.5
    dynamic = config.replace({"sw_config.dynamic_input_scaling": True})
    assert errors(model, large, dynamic, usual).max() < {"delta": 0.012, "bravo": 0.08}[preset]


def test_slicing_changes_nothing_on_a_digital_core_but_the_clocks(twins):
    model, data = twins
    whole, sliced = (transformed(model, data, configured(modulator_precision=n)) for n in (0, 3))
    assert_identical(on_both_engines(sliced, data), on_both_engines(whole, data))
    slower, faster = (lt.run_performance_simulation(each) for each in (sliced, whole))
    assert slower.total_clocks > faster.total_clocks and slower.energy_pj > faster.energy_pj


@pytest.mark.parametrize(
    ("preset", "own", "ratios"),
    [
        ("delta", {"input_precision": 4}, (6, 16)),
        ("delta", {"weight_precision": 4}, (6, 16)),
        ("delta", {"input_precision": 12, "weight_precision": 12}, (0, 0.4)),
        ("delta", {"output_precision": 4}, (6, 16)),
        ("bravo", {"weight_precision": 10, "output_precision": 12}, (0, 0.5)),
    ],
)
def test_one_layer_has_its_own_widths(twins, preset, own, ratios, tmp_path):
    model, data = twins
    config = configured(preset).replace({"sw_config.layers": {"matmul1": own}})
    usual, changed = errors(model, data, config)
    assert ratios[0] < changed / usual < ratios[1]
    graph = transformed(model, data, config)
    lt.export_graph(graph, tmp_path / "net.lgf")
    (program,) = lt.compile_graph(lt.import_graph(tmp_path / "net.lgf"))
    assert lt.encode(program) == lt.encode(lt.decode(lt.encode(lt.compile_graph(graph)[0])))


@pytest.mark.filterwarnings("ignore:Quantizing")
def test_one_layer_has_its_own_calibration(twins):
    model, data = twins
    own = {"matmul1": {"activation_calibration": "percentile"}}
    config = configured().replace({"sw_config.layers": own, "sw_config.percentile": 50})
    usual, clipped = (
        node.quantization.input_scale for node in transformed(model, data, config).nodes
    )
    np.testing.assert_allclose(clipped * 127, 0.6745, rtol=0.05)  # a normal's median magnitude
    assert usual * 127 > 3


def test_tia_gains_give_the_adc_only_their_ranges(twins):
    model, data = twins
    config = configured("bravo").replace({"sw_config.select_tia_gains": True})
    steps = transformed(model, data, config).nodes[0].quantization.adc_steps
    assert set((steps.ravel() * 127 / (64 * 15 * 31)).round(2)) <= set(np.float32([0.2, 0.4]))
    finer = config.replace({"hw_specs.optics.tia_gains": [0.2, 1, 2, 4]})
    assert errors(model, data, finer)[0] < 0.7 * errors(model, data, config)[0]


def test_a_pool_takes_only_an_input_precision():
    net = Net(x=["N", 2, 4, 4])
    model, data = net.model(net("MaxPool", "x", kernel_shape=[2, 2])), net.data(9)
    coarse = configured().replace({"sw_config.layers": {"maxpool0": {"input_precision": 4}}})
    assert errors(model, data, coarse) > 8 * errors(model, data, configured())
    wrong = configured().replace({"sw_config.layers": {"maxpool0": {"weight_precision": 4}}})
    with pytest.raises(lt.ConfigError, match="is a pool"):
        transformed(model, data, wrong)
