"""Fitted settings, run through the whole simulator, against the errors that they were fitted to."""

from dataclasses import replace

import numpy as np
import pytest
from networks import Net, configured, transformed
from scipy import stats

import lt_sdk as lt

CODES_PER_LSB = 64


def simulated(expected, settings):
    """What a chip with these settings reads, in LSB, where its columns' sums are `expected`.

    One pass through the identity gives the positive part, and through its negative the rest.
    """
    chip = configured("bravo", dimension=128, input_precision=13, dac_precision=13)
    x, eye = np.float32(np.hstack([expected, -expected]).clip(min=0)), np.eye(expected.shape[1])
    net = Net(x=x.shape)
    graph = transformed(net.model(net("MatMul", "x", np.float32(np.vstack([eye, -eye])))), x, chip)
    (node,) = graph.nodes
    steps = np.full_like(node.quantization.adc_steps, 31 * CODES_PER_LSB)
    pinned = replace(node.quantization, input_scale=1 / CODES_PER_LSB, adc_steps=steps)
    graph = graph.replace(nodes=(replace(node, quantization=pinned),))
    config = chip.replace(settings | {"sw_config.bias_correction": False})
    (found,) = lt.run_functional_simulation(graph, x, config).values()
    return found.round()


def test_a_simulated_chip_gives_its_settings_back():
    levels = {
        "adc_gain_error": -0.1,
        "adc_offset_lsb": -0.7,
        "adc_alternating_offset_lsb": 0.4,
        "adc_noise_lsb": 0.6,
        "adc_noise_tail": 0.2,
    }
    settings = {f"sim_params.analog_params.{name}": level for name, level in levels.items()}
    expected = np.random.default_rng(0).normal(0, 8, (2048, 64))
    fit = lt.fit_noise(expected / 100, simulated(expected, settings) / 100, lsb=0.01)
    assert fit.settings == pytest.approx(settings, abs=0.02) and fit.ks_distance < 0.005


def test_a_real_photonic_chip(reference, record):
    data = np.load(reference / "silicon/lightmatter_errors.npz")
    (first, second), (observed, held_out) = (np.split(data[k], 2) for k in ("expected", "observed"))
    fit = lt.fit_noise(first, observed)
    found, real = simulated(second, fit.settings) - second, held_out - second
    distance = stats.ks_2samp(found.ravel(), real.ravel()).statistic
    for row, figure in {
        "fitted gain": f"{fit.gain:.3f}",
        "fitted offsets": f"{fit.offset:.2f} ± {abs(fit.alternating_offset):.2f}",
        "fitted noise": f"deviation {fit.deviation:.2f}; {fit.distribution}",
        "deviation of the measured errors": f"{real.std():.3f}",
        "deviation of the simulated errors": f"{found.std():.3f}",
        "Kolmogorov-Smirnov distance between them": f"{distance:.3f}",
    }.items():
        record(row, {"result": figure})
    assert found.std() == pytest.approx(real.std(), rel=0.05) and distance <= 0.03
    assert fit.ks_distance < fit.gaussian_ks_distance
