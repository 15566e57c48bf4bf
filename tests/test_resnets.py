"""Real networks on real photographs. These download their weights."""

import numpy as np
import pytest
from networks import assert_close, assert_identical, configured, on_both_engines, transformed
from photographs import load_photographs

import lt_sdk as lt

pytestmark = [pytest.mark.full, pytest.mark.slow]


@pytest.fixture(scope="module")
def photographs(reference):
    return load_photographs(reference / "imagenet")


def evaluated(name, model, preset, photographs, record):
    images, labels, calibration = photographs
    report = lt.evaluate(model, images, labels, lt.get_default_config(preset), calibration)
    figures = {
        "float's class": f"{report.agreement:.1%}",
        "top-1": f"{report.accuracy:.1%}",
        "top-1 in float": f"{report.float_accuracy:.1%}",
        "latency, clocks": f"{report.latency_clocks:,}",
        "energy": f"{report.energy_pj / 1e9:.1f} mJ",
    }
    record((name, preset), figures)
    assert report.samples == 500 and all(row.supported for row in report.graph.placement())
    on_both_engines(report.graph, images[:1])
    return report


@pytest.mark.parametrize(
    ("preset", "agreement", "loss"), [("delta", 0.95, 0.015), ("bravo", 0.92, 0.02)]
)
def test_resnet18(photographs, record, preset, agreement, loss):
    report = evaluated("ResNet-18", lt.zoo.resnet18(), preset, photographs, record)
    assert report.float_accuracy == pytest.approx(0.790, abs=0.003)
    assert report.agreement >= agreement and abs(report.accuracy - report.float_accuracy) <= loss


def test_resnet50(photographs, record):
    report = evaluated("ResNet-50", lt.zoo.resnet50(), "delta", photographs, record)
    assert report.float_accuracy == pytest.approx(0.924, abs=0.003)
    assert report.agreement >= 0.9


def test_resnet50_on_bravo_from_a_file(tmp_path):
    lt.zoo.resnet50(tmp_path / "resnet50.onnx")
    images = np.random.default_rng(0).standard_normal((2, 3, 224, 224), np.float32)
    graph = transformed(tmp_path / "resnet50.onnx", images, lt.get_default_config("bravo"))
    expected = lt.run_functional_simulation(lt.import_graph(tmp_path / "resnet50.onnx"), images)
    assert_close(lt.run_functional_simulation(graph, images), expected, 0.3)


def test_resnet50_beats_the_published_clocks():
    stats = lt.run_performance_simulation(lt.import_graph(lt.zoo.resnet50()))
    assert stats.macs == pytest.approx(4.09e9, rel=0.01) and stats.total_clocks <= 320_000


def test_resnet18_in_a_small_memory():
    images = np.random.default_rng(0).standard_normal((2, 3, 224, 224), np.float32)
    graph, small = transformed(lt.zoo.resnet18(), images), configured(umem_rows_per_bank=4000)
    assert_identical(
        *(lt.run_functional_simulation(graph, images, each) for each in (small, configured()))
    )
    assert lt.run_performance_simulation(graph, small).wait_clocks["link"] > 1_000_000
