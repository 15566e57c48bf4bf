"""explain finds a fault that was put there, and its totals are the simulator's."""

import numpy as np
import pytest
from networks import Net, configured, transformed
from photographs import load_photographs

import lt_sdk as lt

FAULTS = {
    "weights": lambda layer: {"sw_config.layers": {layer: {"weight_precision": 3}}},
    "input_rounding": lambda layer: {
        "sw_config.layers": {layer: {"input_precision": 3, "activation_calibration": "max_abs"}}
    },
    "clipping": lambda layer: {
        "sw_config.layers": {layer: {"activation_calibration": "percentile"}},
        "sw_config.percentile": 60,
    },
    "adc": lambda layer: {"sw_config.layers": {layer: {"output_precision": 3}}},
    "weight_noise": lambda layer: {"sim_params.layers": {layer: {"weight_noise": 0.2}}},
    "adc_noise_lsb": lambda layer: {"sim_params.layers": {layer: {"adc_noise_lsb": 20}}},
}


@pytest.mark.filterwarnings("ignore:Quantizing")
@pytest.mark.parametrize("cause", FAULTS)
def test_each_cause_is_found(cause):
    net = Net(x=["N", 40])
    hidden = net("Floor", net("Mul", net("MatMul", "x", net.weights(40, 70)), 9.0))  # on the host
    model = net.model(net("MatMul", net("Relu", hidden), net.weights(70, 30)))
    config = configured("bravo").replace(FAULTS[cause]("matmul4"))
    explanation = lt.explain(lt.import_graph(model), net.data(40), config)
    assert (explanation[0]["name"], explanation[0]["cause"]) == ("matmul4", cause)
    assert explanation[0][cause] == pytest.approx(explanation[0]["own_error"], rel=0.15)
    (output,) = explanation.outputs
    assert max(explanation.accumulated.columns[2:], key=output.get) == cause


def test_the_totals_are_the_simulators_for_every_kind_of_product():
    net = Net(x=["N", 6, 5, 5])
    model = net.model(
        net.conv("x", 6, 36, 2, 2, group=2, strides=[2, 2]),
        net.conv("x", 6, 6, 3, 3, group=6, pads=[1] * 4),
    )
    changes = {"sw_config.dynamic_input_scaling": True, "sim_params.analog_params.adc_noise_lsb": 2}
    config, data = configured("bravo", dimension=8).replace(changes), net.data(3)
    graph = transformed(model, data, config)
    found = lt.run_functional_simulation(graph, data, config)
    exact = lt.run_functional_simulation(lt.import_graph(model), data)
    for row in lt.explain(graph, data, config).outputs:
        error = np.linalg.norm(found[row["name"]] - exact[row["name"]])
        expected = error / np.linalg.norm(exact[row["name"]])
        assert row["accumulated_error"] == pytest.approx(expected, rel=0.01)


@pytest.mark.full
@pytest.mark.filterwarnings("ignore:Quantizing")
@pytest.mark.parametrize(
    ("preset", "layer", "cause"),
    [("delta", "layer2.1.conv1", "weights"), ("bravo", "layer3.0.conv2", "adc_noise_lsb")],
)
def test_a_spoilt_layer_of_resnet18_comes_first(reference, preset, layer, cause):
    _, _, images = load_photographs(reference / "imagenet")
    config = configured(preset).replace(FAULTS[cause](layer))
    explanation = lt.explain(
        transformed(lt.zoo.resnet18(), images[:8], config), images[8:10], config
    )
    print(f"\n{explanation}")
    assert (explanation[0]["name"], explanation[0]["cause"]) == (layer, cause)
