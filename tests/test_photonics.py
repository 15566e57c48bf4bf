"""Cores that are built from devices, against formulas and other people's figures."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import jax
import numpy as np
import pytest
from networks import ENGINES, Net, assert_close, configured, onnx_runtime, transformed
from scipy.stats import unitary_group

import lt_sdk as lt
from lt_sdk.cores.mesh import Mesh
from lt_sdk.cores.noise import TileNoise
from lt_sdk.cores.own_physics import program_all
from lt_sdk.devices.power import adc_um2, surveyed_adc_pj
from lt_sdk.devices.random import plain_site
from lt_sdk.visuals.explore_chip import sliders_for

CORES = ["broadcast", "mesh", "rings", "pcm", "coherent"]


def with_devices(config, **figures):
    return config.replace({f"hw_specs.devices.{name}": each for name, each in figures.items()})


def read(reference, name):
    return json.loads((reference / "photonics" / f"{name}.json").read_text(encoding="utf-8"))


def assert_within(tolerance, pairs, record, row, column="agreement"):
    """Each of some figures, as (ours, theirs)."""
    ours, theirs = np.transpose(pairs)
    worst = np.abs(ours / theirs - 1).max()
    record(row, {column: f"within {100 * worst:.2g}%"})
    assert worst <= tolerance, pairs


def record_both(record, row, form, ours, theirs):
    record(row, {"ours": form.format(ours), "theirs": form.format(theirs)})


def test_the_datasheet_gives_the_worked_budgets(reference, record):
    names = "loss_db unit_current_ua total_current_ua noise_ua noise_in_products relative_error"
    pairs = []
    for case in read(reference, "worked_examples")["cores"]:
        config = configured(case["core"].replace("dynamic", "coherent"), dimension=case["N"])
        losses = {"waveguide_db_per_cm": 0, "mzi_loss_db": case.get("mzi_loss_db", 0.99)}
        sheet = lt.datasheet(with_devices(config, laser_wall_watts=1, **losses))
        pairs += [(getattr(sheet, name), case[name]) for name in names.split()]
        pairs.append((sheet.effective_bits, case["bits"]))
        assert ("No usable signal" in repr(sheet)) == (case["relative_error"] > 1)
    assert_within(0.01, pairs, record, "Losses, currents and bits of the five cores")


def test_it_finds_the_laser_for_some_bits_or_that_there_is_none(reference):
    for case in read(reference, "worked_examples")["link"]:
        sheet = lt.datasheet(configured("broadcast", clock_ghz=case["ghz"]))
        watts = sheet.laser_watts_for(case["bits"])
        found = watts and sheet.total_current_ua * watts / sheet.laser_watts
        assert found == (case["full_scale_ua"] and pytest.approx(case["full_scale_ua"], rel=0.01))


def test_the_default_adc_is_the_surveys_median(reference, record):
    lines = (reference / "photonics/adc_survey.csv").read_text(encoding="utf-8").splitlines()
    chip, ratios = configured("broadcast").hw_specs, {"energy_pj": [], "area_mm2": []}
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        bits, chip.clock_ghz = float(row["enob"]), float(row["rate_gsps"])
        ours = {"energy_pj": surveyed_adc_pj(bits, chip), "area_mm2": adc_um2(bits, chip) / 1e6}
        for name, each in ours.items():
            if row[name] and 4 <= bits <= 12:
                ratios[name].append(float(row[name]) / each)
    for row, each in zip(("An ADC's energy", "An ADC's area"), ratios.values(), strict=True):
        median, scatter = np.median(each), np.exp(np.log(each).std())
        found = f"the median converter has {median:.2f} of ours; they scatter {scatter:.1f}-fold"
        record(row, {"agreement": found})
    assert [np.median(each) for each in ratios.values()] == pytest.approx([1, 1], rel=0.25)


@pytest.mark.parametrize("name", [*CORES, "lightening-b", "lightmatter"])
def test_outputs_have_the_noise_of_the_budget(record, name):
    sheet = lt.datasheet(configured(name))
    rows = sheet.config.hw_specs.dimension
    rng, net = np.random.default_rng(0), Net(x=("N", 400, rows))
    balanced = rng.permuted(np.tile([[1], [-1]], (rows // 2, 64)), axis=0)
    weights = np.float32(rng.uniform(-1, 1, (rows, 64)) if name == "mesh" else balanced)
    data = {"x": np.ones((1, 400, rows), np.float32)}
    config = configured(name, output_precision=16).replace(
        {"sw_config.dynamic_input_scaling": False, "sw_config.bias_correction": False}
    )
    config = with_devices(config, adc_gain=1, laser_wall_watts=sheet.laser_watts)
    graph = transformed(net.model(net("MatMul", "x", weights)), data, config)
    engine = "jax" if config.hw_specs.core == "coherent" else "reference"  # whichever is quicker
    (found,) = lt.run_functional_simulation(graph, data, config, engine).values()
    chosen, core = graph.nodes[0].quantization, lt.Core.of(config.hw_specs)
    product = chosen.input_scale * core.input_full_scale * core.weight_full_scale
    variance = (found[0] / (product * chosen.weight_scales)).var(axis=0).mean()
    pairs = [(variance**0.5, sheet.noise_in_products)]
    assert_within(0.1, pairs, record, f"`{name}`", "simulated noise, against the budget's")


def test_tiles_are_programmed_once_and_alike_in_both_engines(monkeypatch):
    net = Net(x=("N", 40, 20))
    model, data = net.model(net("MatMul", "x", net.weights(20, 24))), net.data(3)
    config = with_devices(configured("rings", num_cores=4), ring_drift_kelvin=0.2)
    graph, calls, program = transformed(model, data, config), [], TileNoise.program
    plain = lt.run_functional_simulation(graph, data, config, "reference")
    monkeypatch.setattr(TileNoise, "program", lambda *given: calls.append(1) or program(*given))
    assert_close(fast := lt.run_functional_simulation(graph, data, config), plain, 0.005)
    first = len(calls)
    lt.run_functional_simulation(graph, data, config.replace({"sim_params.seed": 1}))
    assert len(calls) == first > 0
    other = lt.run_functional_simulation(graph, data, config.replace({"sim_params.chip_seed": 1}))
    assert all((other[name] - each).std() > 0.05 * each.std() for name, each in fast.items())


def test_meshes_can_be_programmed_on_several_threads():
    mesh = lt.Core.of(configured("mesh").hw_specs)
    tiles = np.float32(np.random.default_rng(0).normal(size=(16, 32 * 16)))
    site = replace(plain_site(mesh, *tiles.shape), depth=16)
    with ThreadPoolExecutor(4) as pool:
        held = list(pool.map(lambda _: program_all(mesh, tiles, site), range(20)))
    assert all((each == held[0]).all() for each in held)


@pytest.mark.parametrize("size", [16, *(pytest.param(n, marks=pytest.mark.slow) for n in (32, 64))])
def test_a_mesh_has_the_errors_of_real_weights(reference, record, size):
    tiles = np.float32(np.random.default_rng(0).normal(size=(size, 32 * size)))
    exact = with_devices(configured("mesh", dimension=size), phase_dac_bits=20)
    chips = np.arange(32, dtype=np.uint32).repeat(size) * 1_000_003
    cases, pairs = read(reference, "mesh_errors")["real_gaussian_matrix_by_svd"], []
    for case in (each for each in cases if each["N"] == size):
        for column in {"homodyne", "corrected"} & case.keys():
            config = with_devices(
                exact,
                splitter_error_rad=case.get("sigma", 0),
                phase_error_rad=case.get("phase_noise_rad", 0),
                correct_splitters=column == "corrected",
            )
            mesh = lt.Core.of(config.hw_specs)
            site = replace(plain_site(mesh, *tiles.shape), chip_key=chips, depth=size)
            error = np.linalg.norm(program_all(mesh, tiles, site)[:-1] - tiles)
            pairs.append((error / np.linalg.norm(tiles), case[column]))
    assert_within(0.15, pairs, record, f"Real weights on a mesh of {size}")


@pytest.mark.slow
def test_a_mesh_has_the_errors_of_random_unitaries(reference, record):
    rng, laws = np.random.default_rng(0), read(reference, "mesh_errors")
    unitaries = unitary_group.rvs(64, 24, rng).astype(np.complex64)
    draws = np.float32(rng.normal(size=(2, 24, 3, 64, 64)))
    build = jax.jit(jax.vmap(Mesh.built, (None, 0, 0, 0)))
    exact = {"splitter_error_rad": 0, "phase_error_rad": 0, "phase_dac_bits": 20}

    def error(**figures):
        mesh = lt.Core.of(
            with_devices(configured("mesh", dimension=64), **exact | figures).hw_specs
        )
        built = np.asarray(build(mesh, unitaries, *draws))
        if "mesh_imbalance_db" in figures:  # A gain that all paths share is no error.
            built = built * np.vdot(built, unitaries) / np.vdot(built, built)
        return np.linalg.norm(built - unitaries) / np.linalg.norm(unitaries)

    (other,) = (case for case in laws["haar_other"] if case["N"] == 64)
    pairs = [
        (error(splitter_error_rad=case["sigma"], correct_splitters=known), case[column])
        for case in laws["haar_splitters"]
        if case["N"] == 64 and case["sigma"] >= 0.01
        for column, known in (("uncorrected", False), ("corrected", True))
    ] + [
        (error(phase_error_rad=0.01), other["phase_noise_0p01_rad"]),
        (error(phase_dac_bits=8), other["phase_dac_8_bits"]),
        (error(mesh_imbalance_db=0.2), other["error_from_0p2_db_per_mzi_after_gain_fit"]),
    ]
    assert_within(0.15, pairs, record, "Complex unitaries on a mesh of 64")


@pytest.mark.parametrize("bits", [4, 8])
def test_lightening_b_has_its_authors_area_and_power(reference, record, bits):
    theirs = read(reference, "lightening_transformer")["results"][f"LT_B_{bits}"]
    widths = dict.fromkeys(["input_precision", "weight_precision", "output_precision"], bits)
    sheet = lt.datasheet(configured("lightening-b", **widths))
    area, power = theirs["area_mm2"]["total"], theirs["power_mw"]["total"] / 1e3
    record_both(record, f"area at {bits} bits", "{:.2f} mm²", sheet.area_mm2, area)
    record_both(record, f"peak power at {bits} bits", "{:.3f} W", sheet.power_w, power)
    assert (sheet.area_mm2, sheet.power_w) == pytest.approx((area, power), rel=0.01)
    assert sheet.loss_db == pytest.approx(theirs["insertion_loss_db"])


def deit_tiny():
    net = Net(image=("N", 3, 224, 224))

    def linear(x, rows, columns):
        return net("Add", net("MatMul", x, net.weights(rows, columns)), net.weights(columns))

    def norm(x):
        return net("LayerNormalization", x, net.weights(192), net.weights(192))

    def heads(x, order):
        return net("Transpose", net("Reshape", x, [0, 197, 3, 64]), perm=order)

    patches = net("Conv", "image", net.weights(192, 3, 16, 16), strides=[16, 16])
    x = net("Transpose", net("Reshape", patches, [0, 192, 196]), perm=[0, 2, 1])
    x = net("Add", net("Pad", x, [0, 1, 0, 0, 0, 0]), net.weights(197, 192))
    for _ in range(12):
        q, k, v = net("Split", linear(norm(x), 192, 576), axis=2, num_outputs=3, outputs=3)
        scores = net("Softmax", net("MatMul", heads(q, [0, 2, 1, 3]), heads(k, [0, 2, 3, 1])))
        mixed = net("Transpose", net("MatMul", scores, heads(v, [0, 2, 1, 3])), perm=[0, 2, 1, 3])
        x = net("Add", x, linear(net("Reshape", mixed, [0, 197, 192]), 192, 192))
        x = net("Add", x, linear(net("Gelu", linear(norm(x), 192, 768)), 768, 192))
    return net.model(linear(net("Gather", norm(x), 0, axis=1), 192, 1000))


@pytest.mark.slow
def test_lightening_b_runs_deit_as_its_authors_say(reference, record):
    results = read(reference, "lightening_transformer")["results"]["LT_B_4"]
    layers = results["workloads"]["deit-t/197"]
    theirs = [
        (1 if name in ("embed", "head") else 12) * np.array([x["clocks"], x["compute_mj"]["total"]])
        for name, layer in layers.items()
        for x in layer.get("one_instance", {}).values()
    ]
    clocks, millijoules = np.sum(theirs, axis=0)
    stats = lt.estimate(deit_tiny(), config := configured("lightening-b")).stats
    parts = ("laser", "dac", "modulator", "filter", "detector", "tia", "adc", "adder")
    ours = sum(stats.energy_by_component_pj[part] for part in parts) / 1e9
    all_clocks = layers["total"]["latency_ms"] * config.hw_specs.clock_ghz * 1e6
    for row, figures in {
        "clocks of matrix work": ("{:,.0f}", stats.array_clocks, clocks),
        "energy in optics and converters": ("{:.3f} mJ", ours, millijoules),
        "clocks in all": ("{:,.0f}", stats.total_clocks, all_clocks),
        "energy in all": ("{:.2f} mJ", stats.energy_pj / 1e9, layers["total"]["energy_mj"]),
    }.items():
        record_both(record, f"DeiT-T's {row}", *figures)
    assert stats.host_macs == 0 and stats.array_clocks == pytest.approx(clocks, rel=0.05)
    assert ours == pytest.approx(millijoules, rel=0.1)


def test_lightmatters_budget_predicts_its_measured_noise(reference, record):
    chip = read(reference, "measured_chips")["lightmatter"]
    sheet, stated = lt.datasheet(configured("lightmatter")), chip["second_hand"]
    assert sheet.tops == pytest.approx(stated["tops"], rel=1e-3)
    codes = sheet.noise_in_products * stated["gain"] * 1023 / 128
    errors = chip["repository"]["errors"]
    measured = errors["residual_std_without_offsets"]
    most = max(errors["residual_std_by_expected_magnitude"].values())
    found = f"{codes:.2f} codes predicted, and {measured:.1f} to {most:.1f} measured"
    record("Shot and amplifier noise from the laser", {"agreement": found})
    assert 0.5 < codes / measured < 2


def test_lightmatter_computes_in_block_floating_point():
    net = Net(x=("N", 6, 256))
    model, data = net.model(net("MatMul", "x", weights := net.weights(256, 8))), net.data(1)
    quiet = {"shot_noise": False, "tia_noise_pa_per_sqrt_hz": 0, "laser_rin_per_hz": 0}
    config = with_devices(configured("lightmatter"), adc_gain=0.25).replace(
        {f"sim_params.analog_params.{name}": each for name, each in quiet.items()}
    )
    x, w = data["x"].reshape(6, 2, 128).swapaxes(0, 1), weights.reshape(2, 128, 8)
    of_x, of_w = np.abs(x).max(axis=2, keepdims=True), np.abs(w).max(axis=1, keepdims=True)
    dots = (np.round(x / of_x * 511) / 511) @ (np.round(w / of_w * 63) / 63)
    expected = (np.round(0.25 * dots * 1023 / 128) * 128 / 1023 / 0.25 * of_x * of_w).sum(axis=0)
    graph = transformed(model, data, config)
    (found,) = lt.run_functional_simulation(graph, data, config, "reference").values()
    assert np.median(np.abs(found - expected)) < 0.1 * np.median(
        np.abs(data["x"] @ weights - found)
    )


@pytest.mark.parametrize(("name", "on_device"), [("mesh", False), ("coherent", True)])
def test_attention_needs_a_core_that_is_quick_to_program(name, on_device):
    net = Net(q=["N", 3, 4], k=["N", 4, 3])
    graph = transformed(net.model(net("MatMul", "q", "k")), net.data(2), configured(name))
    (row,) = graph.placement()
    assert row.supported == on_device and (on_device or "run time" in row.reason)


def test_a_depthwise_layer_takes_a_tile_for_each_channel_where_columns_share_their_inputs():
    net = Net(x=("N", 5, 4, 4))
    model, data = net.model(net.conv("x", 5, 5, 3, 3, group=5)), net.data(2)
    graph = transformed(model, data, config := configured("broadcast"))
    found = lt.run_functional_simulation(graph, data, config, "reference")
    assert_close(found, onnx_runtime(model, data), 0.1)
    tiles = [
        sum(
            each.opcode == "apw" for each in lt.run_performance_simulation(model, chip).instructions
        )
        for model in [lt.import_graph(model)]
        for chip in (config, configured("bravo"))
    ]
    assert tiles == [5, 1]


def test_a_phase_change_chip_is_costed_by_part_and_wears_out():
    net = Net(x=("N", 32))
    model, config = net.model(net("MatMul", "x", net.weights(32, 48))), configured("pcm")
    stats = lt.run_performance_simulation(transformed(model, net.data(4), config))
    assert stats.lifetime_inferences == pytest.approx(3800 / 6)
    assert stats.area_mm2 == pytest.approx(lt.datasheet(config).area_mm2)
    assert stats.total_clocks > 6 * 16 * 1000
    rows = lt.layer_costs(stats, detailed=True)
    assert sum(rows.column("pcm_cell_pj")) == pytest.approx(32 * 48 * 67_811, rel=1e-3)
    assert sum(rows.column("detector_pj")) == pytest.approx(2 * 48 * 2.2)
    assert lt.estimate(model, config).to_dict()["lifetime_inferences"] == pytest.approx(3800 / 6)
    assert lt.estimate(model, configured("rings")).to_dict()["lifetime_inferences"] is None


def test_a_simulation_without_light_names_the_part_to_blame():
    net = Net(x=("N", 8))
    model, data = net.model(net("MatMul", "x", net.weights(8, 4))), net.data(2)
    config = with_devices(configured("broadcast"), modulator_loss_db=30)
    with pytest.warns(lt.LTWarning, match="No usable signal.*modulator_loss_db"):
        lt.run_functional_simulation(transformed(model, data, config), data, config, "reference")


@pytest.mark.parametrize(
    "figure", [{"laser_efficiency": 1.5}, {"mzi_loss_db": -1}, {"laser_wall_watts": float("nan")}]
)
def test_what_physics_forbids_is_refused_by_name(figure):
    with pytest.raises(lt.ConfigError, match=next(iter(figure))):
        with_devices(configured("mesh"), **figure)


def test_a_chip_has_sliders_for_its_own_devices_only():
    def own(name):
        paths = [path.rpartition(".")[2] for path in sliders_for(configured(name))]
        return {"laser_power_uw", "laser_wall_watts", "ring_drift_kelvin"} & set(paths)

    assert own("delta") == set() and own("bravo") == {"laser_power_uw"}
    assert own("rings") == {"laser_wall_watts", "ring_drift_kelvin"}


@pytest.mark.slow
@pytest.mark.parametrize("name", CORES[1:])
def test_each_core_is_explained_swept_and_traced(name, tmp_path):
    net = Net(x=("N", 20))
    model, data = net.model(net("MatMul", "x", net.weights(20, 24))), net.data(16)
    graph = transformed(model, data, config := configured(name))
    assert_close(*(lt.run_functional_simulation(graph, data, config, e) for e in ENGINES), 0.01)
    (row,) = lt.explain(graph, data, config, max_batches=4)
    assert row[f"{name}.{'multiply' if name == 'coherent' else 'program'}"] > 0
    grid = {"hw_specs.devices.laser_wall_watts": [0.5 if name == "pcm" else 0.03, 20]}
    dim, bright = lt.sweep(graph, data, grid, None, config)
    assert dim["relative_error"] > bright["relative_error"]
    assert dim["energy_pj"] < bright["energy_pj"] and dim["area_mm2"] > 100
    assert (dim["lifetime_inferences"] is None) == (name != "pcm")
    lt.save_trace(lt.run_performance_simulation(graph), tmp_path / "trace.json")
    assert (tmp_path / "trace.json").stat().st_size
