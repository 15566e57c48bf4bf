"""Noise through the whole road. Each source's own formula is tested in its notebook."""

import jax
import numpy as np
import pytest
from networks import ENGINES, Net, assert_identical, configured, transformed

import lt_sdk as lt
from lt_sdk.devices.sources import SOURCES


def with_noise(config, **errors):
    return config.replace({f"sim_params.analog_params.{name}": v for name, v in errors.items()})


def run(graph, data, config, engine="jax", **params):
    config = config.replace({f"sim_params.{name}": value for name, value in params.items()})
    return lt.run_functional_simulation(graph, data, config, engine)


@pytest.fixture(scope="module")
def products():
    """One product of each kind, side by side, on a small array with few accumulators."""
    net = Net(x=["N", 6, 5, 5], q=["N", 2, 7, 20], k=["N", 2, 20, 18])
    model = net.model(
        net.conv("x", 6, 20, 3, 3, pads=[1] * 4),
        net.conv("x", 6, 36, 2, 2, group=2),
        net.conv("x", 6, 6, 2, 2, group=6),
        net("MatMul", "q", "k"),
    )
    config = configured("bravo-noisy", dimension=16, accumulator_rows=6, modulator_precision=4)
    config = with_noise(
        config,
        input_transfer=[0, 0.49, 1],
        weight_transfer=[-1, 0.01, 0.98],
        wavelength_crosstalk=0.05,
        thermal_crosstalk=0.05,
        input_noise=0.02,
        weight_noise=0.02,
        fabrication_variation=0.05,
        adc_alternating_offset_lsb=2,
        adc_noise_lsb=2,
    )
    data = net.data(5)
    graph = transformed(model, data, config)
    return graph, data, config, run(graph, data, config)


def test_the_engines_draw_the_same_noise(products):
    graph, data, config, noisy = products
    clean = run(
        graph, data, lt.LightConfig(config.sw_config, config.hw_specs, configured().sim_params)
    )
    for name, plain in run(graph, data, config, "reference", compiled_batch_size=2).items():
        assert (plain != noisy[name]).mean() < 0.002  # a tie, rounded the other way
        assert (clean[name] != noisy[name]).mean() > 0.9


def test_noise_follows_the_sample_and_the_seeds_and_nothing_else(products):
    graph, data, config, noisy = products
    assert_identical(run(graph, data, config, num_runtime_threads=3), noisy)
    later = run(graph, {name: x[3:] for name, x in data.items()}, config, first_sample=3)
    assert_identical(later, {name: y[3:] for name, y in noisy.items()})
    for seed in ("seed", "chip_seed", "first_sample"):
        for name, other in run(graph, data, config, **{seed: 2**40}).items():
            assert (other != noisy[name]).mean() > 0.5
    assert_identical(run(graph, data, config, compiled_batch_size=3), noisy)


@pytest.fixture(scope="module")
def dense():
    net = Net(x=["N", 64])
    model = net.model(
        net("MatMul", "x", net.weights(64, 50)), net("MatMul", "x", net.weights(64, 9))
    )
    config, data = configured("bravo"), net.data(200)
    return transformed(model, data, config), data, config


def test_adc_noise_has_its_size_in_steps(dense):
    graph, data, config = dense
    chosen = next(node.quantization for node in graph.nodes if node.layer == "matmul0")
    low, high = chosen.adc_steps[0] * chosen.input_scale * chosen.weight_scales
    errors = (
        run(graph, data, with_noise(config, adc_noise_lsb=3))["matmul0:0"]
        - run(graph, data, config)["matmul0:0"]
    )
    np.testing.assert_allclose((errors / np.hypot(low, 16 * high)).std(), 3, rtol=0.03)


def test_shot_noise_halves_with_four_times_the_light(dense):
    graph, data, config = dense
    clean, config = run(graph, data, config)["matmul0:0"], with_noise(config, shot_noise=True)
    dim, bright = (
        run(graph, data, config.replace({"hw_specs.energy.laser_power_uw": power}))["matmul0:0"]
        for power in (1, 4)
    )
    np.testing.assert_allclose((dim - clean).std() / (bright - clean).std(), 2, rtol=0.03)


def test_a_new_level_or_seed_compiles_nothing(dense):
    graph, data, config = dense
    events = []
    jax.monitoring.register_event_duration_secs_listener(lambda name, *_, **__: events.append(name))
    first = run(graph, data, with_noise(config, adc_noise_lsb=1, weight_noise=0.01))
    assert any("compile" in name for name in events)
    events.clear()
    louder = with_noise(config, adc_noise_lsb=2, adc_noise_tail=0.2, weight_noise=0.02)
    assert (run(graph, data, louder, seed=5)["matmul0:0"] != first["matmul0:0"]).any()
    assert not events


@pytest.mark.parametrize("engine", ENGINES)
def test_one_layer_can_be_noisy_or_quiet(dense, engine):
    graph, data, config = dense
    data = {"x": data["x"][:4]}
    clean = run(graph, data, config)
    alone = run(graph, data, config, engine, layers={"matmul1": {"adc_noise_lsb": 3}})
    noisy = with_noise(config, adc_noise_lsb=3)
    spared = run(graph, data, noisy, engine, layers={"matmul0": {"adc_noise_lsb": 0}})
    assert_identical(spared, alone)
    assert [(alone[name] == clean[name]).all() for name in clean] == [True, False]


def test_a_source_of_your_own(dense, monkeypatch):
    graph, data, config = dense
    monkeypatch.setitem(SOURCES, "dead", None)

    @lt.noise_source("dead", acts_on="steps")
    def dead_columns(steps, level, site):
        return steps * (site.columns >= level)

    data, config = {"x": data["x"][:4]}, with_noise(config, custom={"dead": 2})
    fast, plain = (run(graph, data, config, engine) for engine in ENGINES)
    assert_identical(fast, plain)
    assert (fast["matmul0:0"].std(axis=0) == 0).tolist() == [True] * 2 + [False] * 48


def test_bit_errors_on_a_digital_core():
    net = Net(x=["N", 64])
    model, data = net.model(net("MatMul", "x", net.weights(64, 50))), net.data(100)
    graph, config = transformed(model, data), with_noise(configured(), bit_error_rate=0.01)
    fast, plain = (run(graph, data, config, engine) for engine in ENGINES)
    assert_identical(fast, plain)
    signs = np.abs(fast["matmul0:0"] - run(graph, data, configured())["matmul0:0"])
    step = graph.nodes[0].quantization.input_scale * graph.nodes[0].quantization.weight_scales
    np.testing.assert_allclose((signs > 0.75 * 2**18 * step).mean(), 5 * 0.01, atol=0.01)


def test_noise_reaches_a_program_and_an_exported_model(dense):
    graph, data, config = dense
    config = with_noise(config, adc_noise_lsb=3).replace({"sim_params.seed": 9})
    expected = run(graph, data, config)
    assert_identical(lt.run_program(lt.compile_graph(graph, config)[0], data, config), expected)
    session = lt.runtime.session(exported := lt.export_graph(graph, None, config))
    assert_identical(lt.run_functional_simulation(lt.import_graph(exported), data), expected)
    assert_identical(dict(zip(expected, session.run(None, data), strict=True)), expected)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sim_params.layers": {"matmul": {"input_noise": 1}}}, "Did you mean 'matmul"),
        ({"sim_params.analog_params.bit_error_rate": 0.1}, "error of a digital core"),
        ({"sim_params.analog_params.custom": {"hum": 1}}, "'hum' is not a known source"),
        ({"sim_params.analog_params.input_transfer": [1]}, "at least two points"),
        (
            {"sim_params.analog_params.shot_noise": True, "hw_specs.energy.laser_power_uw": 0},
            "no light reaches it",
        ),
    ],
)
def test_noise_that_could_not_act_is_refused(dense, changes, message):
    graph, data, config = dense
    with pytest.raises(lt.LTError, match=message):
        run(graph, data, config.replace(changes))


@pytest.mark.filterwarnings("ignore::lt_sdk.LTWarning")
def test_reports_and_sweeps_tell_of_drift_without_a_time():
    net, hours = Net(x=["N", 4]), "sim_params.analog_params.hours_since_calibration"
    model, data = net.model(net("MatMul", "x", net.weights(4, 4))), net.data(2)
    config = with_noise(configured("bravo"), drift_per_sqrt_hour=0.1)
    report = lt.evaluate(model, data, None, config, data)
    assert "no effect while hours_since_calibration is 0" in report.warnings[0]
    table = lt.sweep(model, data, {hours: [0, 1]}, None, config, data)
    assert table.column("warnings") == [report.warnings[0], None]


@pytest.mark.parametrize("errors", [{}, {"adc_noise_lsb": 2}, {"input_noise": 0.05}], ids=str)
def test_the_engines_agree_on_a_depthwise_kernel_of_two_tiles_with_one_channel_over(errors):
    net, config = Net(x=["N", 17, 9, 8]), configured("bravo", dimension=16)
    model, data = net.model(net.conv("x", 17, 17, 3, 6, group=17, dilations=[2, 1])), net.data(2)
    graph, config = transformed(model, data, config), with_noise(config, **errors)
    (fast,), (plain,) = (
        run(graph, data, config, e, compiled_batch_size=2).values() for e in ENGINES
    )
    assert (fast != plain).mean() <= 0.002 * len(errors)
