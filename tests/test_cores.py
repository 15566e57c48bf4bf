"""A core of one's own, all the way along the road; and settings for layers by pattern."""

import jax
import numpy as np
import pytest
from networks import ENGINES, Net, assert_identical, configured, on_both_engines, transformed

import lt_sdk as lt

pytestmark = pytest.mark.filterwarnings("ignore::lt_sdk.LTWarning")


@lt.core("leaky")
class Leaky(lt.Core):
    sag: float = 0.0
    spread: float = 0.0
    hiss: float = 0.0
    glow: float = 0.0
    write_ns: float = 10.0

    def program(self, weights, site):
        return weights * (1 + self.spread * site.normal()) - self.sag * weights.max()

    def multiply(self, inputs, cells, site):
        return inputs @ cells + self.glow * inputs.sum(axis=1)[:, None] + self.hiss * site.normal()

    def program_ns(self, chip):
        return self.write_ns

    def static_watts(self, chip):
        return {"heaters": 2.0}


def leaky(dimension=16, **parameters):
    changes = {f"hw_specs.core_parameters.{name}": value for name, value in parameters.items()}
    return configured("bravo", core="leaky", dimension=dimension).replace(changes)


@pytest.fixture(scope="module")
def dense():
    net = Net(x=["N", 20])
    hidden = net("Relu", net("MatMul", "x", net.weights(20, 40)))
    model, data = net.model(net("MatMul", hidden, net.weights(40, 5))), net.data(64)
    return model, data, transformed(model, data, leaky())


@pytest.mark.full
def test_both_engines_cut_the_same_tiles_for_every_kind_of_product():
    net = Net(x=["N", 6, 4, 4], q=["N", 2, 5, 20], k=["N", 2, 20, 18])
    model = net.model(
        net.conv("x", 6, 36, 2, 2, group=2),
        net.conv("x", 6, 6, 2, 2, group=6),
        net("MatMul", "q", "k"),
    )
    data = net.data(2)
    graph = transformed(model, data, leaky())
    ideal = lt.run_functional_simulation(graph, data, leaky())
    photonic = configured("bravo", dimension=16)
    assert_identical(ideal, on_both_engines(transformed(model, data, photonic), data, photonic))
    for name, bent in on_both_engines(graph, data, leaky(sag=0.25, glow=2)).items():
        assert (bent != ideal[name]).mean() > 0.8


@pytest.mark.parametrize("engine", ENGINES)
def test_programmed_errors_stay_and_those_of_a_pass_are_fresh(dense, engine):
    _, data, graph = dense
    twice = {"x": data["x"][[0, 0]]}

    def run(config):
        (output,) = lt.run_functional_simulation(graph, twice, config, engine).values()
        return output

    held = run(leaky(spread=0.2))
    assert (held[0] == held[1]).all() and (held != run(leaky())).any()
    assert (held == run(leaky(spread=0.2).replace({"sim_params.seed": 1}))).all()
    assert (held != run(leaky(spread=0.2).replace({"sim_params.chip_seed": 1}))).any()
    assert np.not_equal(*run(leaky(hiss=50))).any()


def test_its_noise_has_its_size_and_a_new_parameter_compiles_nothing():
    net = Net(x=["N", 16])
    model, data = net.model(net("MatMul", "x", net.weights(16, 30))), net.data(200)
    graph, events = transformed(model, data, leaky()), []
    (clean,) = lt.run_functional_simulation(graph, data, leaky()).values()
    jax.monitoring.register_event_duration_secs_listener(lambda name, *_, **__: events.append(name))
    (noisy,) = lt.run_functional_simulation(graph, data, leaky(hiss=40)).values()
    chosen = graph.nodes[0].quantization
    in_sums = (noisy - clean) / (chosen.input_scale * chosen.weight_scales)
    np.testing.assert_allclose(in_sums.std(), 40 * np.hypot(1, 16), rtol=0.05)
    assert not events


def test_it_is_explained_tuned_swept_and_costed(dense):
    model, data, graph = dense
    assert lt.explain(graph, data, leaky(sag=0.2), max_batches=2)[0]["cause"] == "leaky.program"

    grid = {"hw_specs.core_parameters.hiss": [0, 100], "hw_specs.core_parameters.write_ns": [1e4]}
    quiet, loud = lt.sweep(model, data, grid, None, leaky(), data)
    assert loud["relative_error"] > 3 * quiet["relative_error"]
    assert loud["total_clocks"] > 9 * 10_000  # 2 x 3 tiles, and 3 x 1

    report = lt.evaluate(graph, data, config=leaky(sag=0.05))
    assert report.stats.energy_by_component_pj["heaters"] == pytest.approx(
        2e3 * report.total_clocks
    )
    tuned = lt.fine_tune(graph, data, leaky(sag=0.05))
    (after,) = lt.run_functional_simulation(tuned, data, leaky(sag=0.05)).values()
    (exact,), (before,) = report.float_outputs.values(), report.outputs.values()
    assert np.linalg.norm(after - exact) < 0.7 * np.linalg.norm(before - exact)


def test_a_core_that_cannot_be_programmed_at_run_time_leaves_attention_to_the_host():
    @lt.core("slow")
    class Slow(lt.Core):
        runtime_weights = False

    net = Net(q=["N", 3, 4], k=["N", 4, 3])
    graph = transformed(net.model(net("MatMul", "q", "k")), net.data(2), configured(core="slow"))
    (row,) = graph.placement()
    assert not row.supported and "run time" in row.reason


def own_core(**body):
    lt.core("own")(type("Own", (lt.Core,), body))
    return configured("bravo", core="own", dimension=16)


def test_a_core_that_is_defined_again_replaces_the_old_one(dense):
    model, data, _ = dense
    graph, sizes = transformed(model, data, own_core()), []
    for gain, parameters in [(1, {}), (0.5, {"spare": float})]:
        body = {"__annotations__": parameters, "spare": 0}
        config = own_core(**body, program=lambda self, weights, site, gain=gain: weights * gain)
        (output,) = lt.run_functional_simulation(graph, data, config).values()
        sizes.append(output)
    (plain,) = lt.run_functional_simulation(graph, data, config, "reference").values()
    assert (sizes[1] == plain).all() and (sizes[0] != plain).mean() > 0.9


def test_whole_parameters_stay_python_numbers(dense):
    model, data, _ = dense
    config = own_core(
        __annotations__={"rounds": int},
        rounds=1,
        program=lambda self, weights, site: sum(weights for _ in range(self.rounds)),
        pass_clocks=lambda self, vectors, chip: 100.5 * len(range(self.rounds)),
    )
    path, some = "hw_specs.core_parameters.rounds", {"x": data["x"][:4]}
    once, twice = lt.sweep(model, some, {path: [1, 2]}, None, config, data)
    assert twice["relative_error"] > 5 * once["relative_error"]
    assert twice["total_clocks"] > once["total_clocks"]
    with pytest.raises(lt.ConfigError, match=r"rounds is 1\.5.*whole number"):
        config.replace({path: 1.5})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"program_pj": lambda self, cells, chip: 3.0}, "program_pj .* must give a dict"),
        ({"program_ns": lambda self, chip: -5}, "program_ns .* not negative"),
        ({"devices": lambda self, chip: {"memristor": 5}}, "areas_mm2 .* memristor_um2"),
        ({"__annotations__": {"width": float}, "width": 3.0}, "'width' .* a name that lt.Core"),
        ({"multiply": lambda self, x, cells, site: (x @ cells).T}, "multiply .* gives the shape"),
    ],
)
def test_a_faulty_core_is_refused_by_its_method(dense, body, message):
    model, data, _ = dense
    with pytest.raises(lt.ConfigError, match=message):
        graph = transformed(model, data, config := own_core(**body))
        lt.run_functional_simulation(graph, data, config, "reference")


def test_unknown_cores_and_parameters_are_refused_by_name():
    with pytest.raises(lt.ConfigError, match="Did you mean 'leaky'"):
        configured(core="leeky")
    with pytest.raises(lt.ConfigError, match="Did you mean 'hiss'"):
        leaky(his=1)


def test_a_later_pattern_wins_also_after_saving(dense, tmp_path):
    model, data, _ = dense
    entries = {"matmul2": {"weight_precision": 3}, "mat*": {"weight_precision": 5}}
    for layers, bits in [(entries, [5, 5]), (dict(reversed(entries.items())), [5, 3])]:
        lt.save_config(configured().replace({"sw_config.layers": layers}), tmp_path / "chip.json")
        graph = transformed(model, data, lt.load_config(tmp_path / "chip.json"))
        assert [n.quantization.weight_bits for n in graph.nodes if n.quantization] == bits
    with pytest.raises(lt.ConfigError, match=r"matches none. Did you mean 'matmul"):
        transformed(model, data, configured().replace({"sw_config.layers": {"*.mlp": {}}}))


def test_a_pattern_sets_the_noise_of_the_layers_that_it_matches(dense):
    _, data, graph = dense
    everywhere = leaky().replace({"sim_params.analog_params.adc_noise_lsb": 3})
    by_pattern = leaky().replace({"sim_params.layers": {"matmul?": {"adc_noise_lsb": 3}}})
    runs = [lt.run_functional_simulation(graph, data, each) for each in (everywhere, by_pattern)]
    assert_identical(*runs)


def test_a_faster_clock_is_a_noisier_one_unless_the_bandwidth_is_set(dense):
    _, data, graph = dense

    def noise(**changes):
        config = leaky().replace({f"hw_specs.{k}": v for k, v in changes.items()})
        noisy = config.replace({"sim_params.analog_params.tia_noise_pa_per_sqrt_hz": 15})
        (a,), (b,) = (
            lt.run_functional_simulation(graph, data, c).values() for c in (config, noisy)
        )
        return (a - b).std()

    assert noise(clock_ghz=4) / noise() == pytest.approx(2, rel=0.1)
    assert noise(clock_ghz=4, **{"optics.bandwidth_ghz": 0.5}) == noise()


@pytest.mark.parametrize("change", [{"dimension": 32}, {"dimension": 200}, {"clock_ghz": 5}])
def test_size_and_clock_leave_the_memories_and_the_link_alone(change):
    def physical(chip):
        link = chip.timing.link_rows_per_clock * chip.clock_ghz
        return np.multiply([chip.umem_rows_per_bank, chip.tmem_rows, link], chip.dimension)

    before, after = configured("bravo").hw_specs, configured("bravo", **change).hw_specs
    np.testing.assert_allclose(physical(after), physical(before), rtol=1e-4)
    assert configured("bravo", **change, tmem_rows=77).hw_specs.tmem_rows == 77
