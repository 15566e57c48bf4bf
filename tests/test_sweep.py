"""`lt.sweep` gives what `lt.evaluate` gives, with less work, and survives being killed."""

import json
import shutil
import signal
import subprocess
import sys
from collections import ChainMap, Counter
from pathlib import Path

import numpy as np
import pytest
from networks import Net

import lt_sdk as lt
from lt_sdk.settings.declared import reaches
from lt_sdk.sweeps import stages as sweep_stages
from lt_sdk.sweeps.code import code_digest
from lt_sdk.sweeps.pareto import undominated

FORMATS = Path(__file__).parent / "formats"
CHIP = lt.get_default_config("bravo").replace({"hw_specs.dimension": 8})
BITS, PRICE, SEED = "hw_specs.output_precision", "hw_specs.energy.adc_pj_per_bit", "sim_params.seed"
NOISE = "sim_params.analog_params.adc_noise_lsb"


def classifier(seed=0):
    net = Net(seed, x=["N", 12])
    hidden = net("Relu", net("MatMul", "x", net.weights(12, 10)))
    return net.model(net("MatMul", hidden, net.weights(10, 4)))


MODEL = classifier()
X = np.random.default_rng(1).standard_normal((24, 12)).astype(np.float32)
LABELS = np.arange(24) % 4


pytestmark = pytest.mark.filterwarnings("ignore:The inputs are unlike")  # 8 samples calibrate


def swept(grid, config=CHIP, **options):
    return lt.sweep(MODEL, X, grid, LABELS, config, X[:8], **options)


def assert_is_evaluate(row, config):
    report = lt.evaluate(MODEL, X, LABELS, config, X[:8])
    names = ["accuracy", "agreement", "total_clocks", "latency_clocks", "energy_pj"]
    assert {name: row[name] for name in names} == {name: getattr(report, name) for name in names}
    assert [row["relative_error"]] == list(report.relative_error.values())


@pytest.fixture
def calls(monkeypatch):
    """How often each stage has run."""
    counts = Counter()

    def count(name):
        stage = getattr(sweep_stages, name)
        monkeypatch.setattr(sweep_stages, name, lambda *a: (counts.update([name]), stage(*a))[1])

    for name in ("graph_for", "measure_outputs", "measure_costs"):
        count(name)
    return counts


def test_a_chip_that_is_too_small_is_refused_once(calls):
    cramped = {"hw_specs.umem_rows_per_bank": [1], "hw_specs.umem_num_banks": [1]}
    table = swept(cramped | {PRICE: [1, 2, 3]})
    assert all("umem_rows_per_bank" in row["failure"] for row in table) and calls["graph_for"] == 1


def test_each_stage_runs_once_for_each_distinct_input(calls):
    table = swept({SEED: [0, 1], PRICE: [1, 2, 3], BITS: [3, 8]}, CHIP.replace({NOISE: 1}))
    assert calls == {"graph_for": 2, "measure_outputs": 4, "measure_costs": 6}
    assert [(row[SEED], row[PRICE], row[BITS]) for row in table[:3]] == [
        (0, 1, 3),
        (0, 1, 8),
        (0, 2, 3),
    ]
    assert_is_evaluate(table[-1], CHIP.replace({NOISE: 1, SEED: 1, PRICE: 3, BITS: 8}))
    assert table[0]["relative_error"] != table[6]["relative_error"]
    assert table.designs().column("seeds") == [2] * 6
    assert set(table.pareto().column(PRICE)) == {1}
    assert table.to_pandas().shape == (12, 15)


def another(value):
    if isinstance(value, bool):
        return not value
    return (value * 2 or 1) if isinstance(value, int) else (value * 0.5 or 0.05)


@pytest.mark.full
@pytest.mark.parametrize("stage", ["transform", "outputs", "costs"])
def test_a_stage_ignores_what_a_sweep_takes_it_to_ignore(stage):
    noisy = lt.get_default_config("bravo-noisy").replace(
        {"hw_specs.dimension": 8, "hw_specs.umem_read_ports": 8}
    )
    imported = lt.import_graph(MODEL)
    graph = lt.transform_graph(imported, noisy, X[:8])

    def result(config):
        if stage == "transform":
            return list(lt.transform_graph(imported, config, X[:8]).to_lgf().nodes)
        if stage == "costs":
            return lt.run_performance_simulation(graph, config)
        (output,) = lt.run_functional_simulation(graph, X[:5], config, "reference").values()
        return output.tolist()

    changes = [
        {path: another(value)}
        for path, value in noisy.settings().items()
        if not reaches(path, stage)
        and isinstance(value, int | float)
        and not path.endswith("bit_error_rate")  # only for digital cores
    ]
    usual = result(noisy)
    assert len(changes) > 15
    groups = [dict(ChainMap(*changes[first::8])) for first in range(8)]  # for speed
    assert [group for group in groups if result(noisy.replace(group)) != usual] == []


def test_failures_are_recorded_and_harm_no_other_point(monkeypatch):
    def fragile(workload, config, transform=sweep_stages.graph_for):
        if config.hw_specs.output_precision == 5:
            raise MemoryError("no room")
        return transform(workload, config)

    monkeypatch.setattr(sweep_stages, "graph_for", fragile)
    cramped = {"hw_specs.umem_rows_per_bank": 1, "hw_specs.umem_num_banks": 1}
    table = swept([{BITS: 99}, {BITS: 5}, cramped, {"sw_config.adc_calibration": "mes"}, {}])
    causes = ["must be from 2 to 32", "MemoryError: no room", "on-chip memory", "mean 'mse'?"]
    for row, cause in zip(table, causes, strict=False):
        assert cause in row["failure"] and row["accuracy"] is None
    assert_is_evaluate(table[-1], CHIP)
    assert len(table.pareto()) == 1 and "no room" in repr(table)


@pytest.mark.parametrize(
    ("grid", "options", "cause"),
    [
        ({"hw_specs.dimensoin": [8]}, {}, "Did you mean 'hw_specs.dimension'"),
        ({BITS: []}, {}, "no values"),
        ({BITS: [4], BITS.upper(): [5]}, {}, "twice"),
        ([4, 5], {}, "Expected a grid"),
        ({"preset": ["delta"]}, {}, "only one of them"),
        ({"preset": ["detla"]}, {}, "Did you mean 'delta'"),
        ({BITS: [4]}, {"client": "localhost"}, "distributed.Client"),
        ({BITS: [4]}, {"store": __file__}, "is a file"),
    ],
)
def test_a_mistake_stops_the_sweep_before_any_point(grid, options, cause, calls):
    with pytest.raises(lt.LTError, match=cause):
        swept(grid, **options)
    assert not calls


def test_presets_without_data_give_costs_and_one_warning():
    with pytest.warns(lt.LTWarning, match="random data") as caught:
        table = lt.sweep(MODEL, None, {"preset": ["delta", "bravo"]})
    assert len(caught) == 1 and table[0]["energy_pj"] != table[1]["energy_pj"]
    assert table.plot().axes[0].get_ylabel() == "agreement"


def test_a_killed_sweep_goes_on_where_it_stopped(tmp_path, calls):
    script = f"""
import os, signal, test_sweep
from lt_sdk.sweeps.store import Store
def save_then_die(*arguments, save=Store.save):
    save(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)
Store.save = save_then_die
test_sweep.swept({{test_sweep.BITS: [4, 6]}}, store={str(tmp_path)!r})
"""
    killed = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent)
    assert killed.returncode == -signal.SIGKILL
    (first,) = (tmp_path / "points").iterdir()

    table = swept({BITS: [6, 4]}, store=tmp_path)
    assert calls["graph_for"] == 1
    first.write_text(first.read_text()[:40])
    assert swept({BITS: [6, 4]}, store=tmp_path) == table and calls["graph_for"] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((classifier(seed=1), X, LABELS, X[:8]), "its model."),
        ((MODEL, X[::-1], LABELS, X[:8]), "its inputs."),
        ((MODEL, X, None, X[:9]), "its labels and calibration data."),
    ],
)
def test_a_store_of_something_else_is_refused_and_left_alone(tmp_path, arguments, cause):
    swept({BITS: [99]}, store=tmp_path)
    before, (model, data, labels, calibration) = (tmp_path / "sweep.json").read_text(), arguments
    with pytest.raises(lt.FileError, match=cause):
        lt.sweep(model, data, {}, labels, CHIP, calibration, store=tmp_path)
    assert (tmp_path / "sweep.json").read_text() == before


def test_a_version_1_store_opens_and_a_newer_one_is_refused(tmp_path, calls):
    folder, x = (
        shutil.copytree(FORMATS / "v1_sweep", tmp_path / "a"),
        np.load(FORMATS / "v1.npz")["x"],
    )
    (point,) = (folder / "points").iterdir()
    stored = json.loads(text := point.read_text())["results"]
    unrecorded = dict.fromkeys(("area_mm2", "lifetime_inferences", "library"))
    assert lt.load_sweep(folder) == [stored | unrecorded]

    with pytest.warns(lt.LTWarning) as told:
        (row,) = lt.sweep(FORMATS / "v1.lgf", x, {PRICE: [3]}, store=folder)
    assert "Another version" in str(told[0].message) and calls["measure_costs"] == 1
    assert row["relative_error"] == pytest.approx(stored["relative_error"], rel=1e-4)
    assert point.read_text() == text and len(lt.load_sweep(folder)) == 2

    for text, cause in [('{"format_version": 2}', "format version 2"), ("[]", "damaged")]:
        (folder / "sweep.json").write_text(text)
        with pytest.raises(lt.FileError, match=cause):
            lt.sweep(FORMATS / "v1.lgf", x, {PRICE: [3]}, store=folder)


CELL = """
import functools, jax, numpy as np
GAINS, KINDS = np.array([0.5, 2]), {"a", "b", "c"}
class Model:
    power = 1
    @property
    def slope(self): return GAINS[0] ** self.power
@functools.cache
def slope(offset=0.25): return Model().slope + offset + len(KINDS)
def make(share):
    scaled = jax.jit(lambda x: share * x)
    return lambda sums, level, site: sums - scaled(sums) * level * slope()
droop = make(0.125)
"""
EDITS = {
    "0.5, 2": "0.7, 2",
    "power = 1": "power = 2",
    "0.25": "0.3",
    "0.125": "0.2",
    "s - ": "s + ",
}


def defined(cell):
    exec(cell, scope := {"__name__": "__main__"})
    return scope["droop"]


def test_a_digest_of_code_follows_every_edit_and_no_process():
    cells = [CELL, *(CELL.replace(old, new) for old, new in EDITS.items())]
    digests = [code_digest(defined(cell)) for cell in cells]
    script = f"{CELL}\nfrom lt_sdk.sweeps.code import code_digest\nprint(code_digest(droop))"
    assert len(set(digests)) == len(cells)
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == digests[0]


def test_a_store_follows_an_edited_noise_source(tmp_path, calls):
    config, errors = CHIP.replace({"sim_params.analog_params.custom": {"sag": 0.5}}), []
    for cell in (CELL, CELL, CELL.replace("0.125", "0.25")):
        lt.noise_source("sag")(defined(cell))
        (row,) = swept({SEED: [0]}, config, store=tmp_path)
        errors.append(row["relative_error"])
    assert errors[0] == errors[1] < errors[2] and calls["measure_outputs"] == 2
    assert_is_evaluate(row, config)


@pytest.mark.parametrize(("sign", "goal"), [(1, "min"), (-1, "max")])
def test_the_front_is_ranked_by_a_metric_whichever_way_it_goes(sign, goal, tmp_path):
    (targets,) = lt.run_functional_simulation(lt.import_graph(MODEL), X).values()
    lt.sweep(MODEL, X, {BITS: [3]}, targets, CHIP, X, store=tmp_path, metric=lambda y, t: 7)

    def metric(y, targets):
        return sign * np.square(y - targets).mean()

    table = lt.sweep(MODEL, X, {BITS: [3, 8]}, targets, CHIP, X, store=tmp_path, metric=metric)
    report = lt.evaluate(MODEL, X, targets, CHIP.replace({BITS: 3}), X, metric=metric)
    assert table[0]["metric"] == report.metric and table.column("metric_goal") == [goal] * 2
    assert table.pareto()[0][BITS] == 8 and table.plot().axes[0].get_ylabel() == "metric"


@pytest.mark.parametrize("seed", range(5))
def test_the_front_is_what_the_definition_says(seed):
    losses = np.random.default_rng(seed).integers(0, 6, (60, 3))
    beaten = [any((b <= a).all() and (b < a).any() for b in losses) for a in losses]
    assert sorted(undominated(losses)) == [index for index in range(60) if not beaten[index]]
