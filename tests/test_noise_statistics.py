"""Each random source's variance and tails, and what its draws do and don't share."""

import jax
import numpy as np
import pytest
from networks import Net, configured, transformed
from scipy import stats

import lt_sdk as lt
from lt_sdk.cores.core import Core
from lt_sdk.cores.noise import Noise, TileNoise
from lt_sdk.cores.product import column_sums
from lt_sdk.devices.random import Address, fold, key_of

UNIT_AMPERES = 100e-6 * 2**-0.5 / (64 * 15 * 31)  # on bravo, whose bandwidth is 0.5 GHz
VALUE, LIGHT = 10, 3000
DEVIATIONS = {  # each source's setting, and what it does to VALUE on bravo
    "input_noise": (0.05, 0.05 * 15),
    "laser_rin_per_hz": (1e-11, VALUE * (1e-11 * 0.5e9) ** 0.5),
    "weight_noise": (0.05, 0.05 * 31),
    "fabrication_variation": (0.05, VALUE * 0.05),
    "drift_per_sqrt_hour": (0.02, VALUE * 0.02 * 9**0.5),
    "shot_noise": (True, (2 * 1.602e-19 * 0.5e9 * LIGHT / UNIT_AMPERES) ** 0.5),
    "tia_noise_pa_per_sqrt_hz": (5, 5e-12 * 0.5e9**0.5 / UNIT_AMPERES),
    "adc_noise_lsb": (2, 2),
}


def with_sources(config, *names, **others):
    errors = {name: DEVIATIONS[name][0] for name in names} | others
    errors |= {"hours_since_calibration": 9} if "drift_per_sqrt_hour" in names else {}
    return config.replace({f"sim_params.analog_params.{k}": v for k, v in errors.items()})


def drawn(*names, rows=2**16, **others):
    """What some sources of one stage add to rows x 64 values."""
    noise = Noise(with_sources(configured("bravo"), *names, **others))
    core, keys = lt.Core.of(noise.chip), noise.keys([0])
    tile = TileNoise(core, noise.sources, noise.levels("", core), *keys, keys.chip).at_tile(0, rows)
    values = np.full((rows, 64), VALUE, np.float32)
    return tile.on(noise.sources[0].stage, values, 0, light=lambda: 0 * values + LIGHT) - VALUE


def assert_tails(errors, distribution, levels):
    for level in levels:
        low, high = stats.poisson.interval(0.9999, errors.size * distribution.sf(level))
        assert 0 < low <= (errors > level).sum() <= high
        assert low <= (errors < -level).sum() <= high


@pytest.mark.parametrize("name", DEVIATIONS)
def test_a_source_has_its_variance_and_a_gaussians_tails(name):
    errors = drawn(name) / DEVIATIONS[name][1]
    np.testing.assert_allclose([errors.mean(), errors.std()], [0, 1], atol=0.002)
    assert_tails(errors, stats.norm, [1, 2, 3, 4, 4.4])
    assert abs(errors).max() > 4.7


def test_an_adcs_heavy_tails_are_students():
    errors = drawn("adc_noise_lsb", adc_noise_tail=1 / 8) / 2
    np.testing.assert_allclose(errors.std(), 1, atol=0.003)
    assert_tails(errors, stats.t(8, scale=(6 / 8) ** 0.5), [1, 3, 5, 7])


@pytest.mark.parametrize(
    "names",
    [
        ("input_noise", "laser_rin_per_hz"),
        ("weight_noise", "fabrication_variation", "drift_per_sqrt_hour"),
        ("shot_noise", "tia_noise_pa_per_sqrt_hz"),
    ],
)
def test_the_variances_of_sources_add(names):
    expected = sum(DEVIATIONS[name][1] ** 2 for name in names)
    np.testing.assert_allclose(drawn(*names, rows=2**13).var(), expected, rtol=0.01)


def normals(key, rows=2**14, columns=64, first=0, scattered=False):
    down, across = np.arange(rows, dtype=np.uint32), np.arange(columns, dtype=np.uint32)
    return Address(key, down[:, None], across + np.uint32(first), scattered).normal()


def test_neither_the_values_nor_the_sizes_of_neighbours_are_related():
    here, beside = normals(key_of(3)), normals(fold(key_of(3), "tile", 64))
    pairs = [(here[:, lag:], here[:, :-lag]) for lag in range(1, 33)]
    for a, b in [*pairs, (here[1:], here[:-1]), (here, beside)]:
        assert abs((a * b).mean()) < 4 / a.size**0.5
        assert abs(((a * a - 1) * (b * b - 1)).mean() / 2) < 0.015  # what the pools leave
    np.testing.assert_allclose(here.sum(axis=1).var(), 64, rtol=0.04)


def test_a_row_that_is_wider_than_the_pools_does_not_repeat():
    (row,) = normals(key_of(0), rows=1, columns=100_000)
    assert len(np.unique(abs(row))) > 0.99 * len(row)


def test_a_number_depends_only_on_its_address():
    whole = normals(key_of(0), 50, 40_000)
    for scattered in (False, True):
        part = jax.jit(lambda key, each=scattered: normals(key, 50, 20_000, 20_000, each))
        np.testing.assert_array_equal(part(key_of(0)), whole[:, 20_000:])


@pytest.fixture(scope="module")
def alike():
    """Layers whose tiles and columns are all the same: two of one tile, and one of four."""
    net, signs = Net(x=["N", 128, 128], long=["N", 128, 512]), np.resize([1.0, -1.0], (512, 1))
    weights = np.float32(signs * np.ones(128))
    operands = [("x", weights[:128]), ("x", 2 * weights[:128]), ("long", weights)]
    model = net.model(*(net("MatMul", *each) for each in operands))
    config = configured("bravo", dimension=128, output_precision=12)
    data = {name: np.full_like(x, 0.5) for name, x in net.data(4).items()}
    tiled = {"x": (x := net.data(4)["x"]), "long": np.tile(x, 4)}
    return transformed(model, tiled, config), data, config


STAYING = {"vectors", "samples", "layers", "tiles"}
SHARED = dict.fromkeys(DEVIATIONS, frozenset()) | {
    "input_noise": {"columns"},
    "laser_rin_per_hz": {"columns"},
    "weight_noise": {"vectors"},
    "fabrication_variation": STAYING,
    "drift_per_sqrt_hour": STAYING,
}


@pytest.mark.parametrize("name", DEVIATIONS)
def test_a_draw_is_shared_only_where_the_physics_shares_it(alike, name):
    graph, data, config = alike
    noisy = lt.run_functional_simulation(graph, data, with_sources(config, name), "reference")
    one, other, long = noisy.values()  # Without noise, all are zero.

    def correlation(a, b):
        return np.corrcoef(a.ravel(), b.ravel())[0, 1]

    found = {
        "columns": correlation(one[..., 1:], one[..., :-1]),
        "vectors": correlation(one[:, 1:], one[:, :-1]),
        "samples": correlation(one[1:], one[:-1]),
        "layers": correlation(one, other),
        "tiles": (long.var() / one.var() - 4) / 12,
    }
    expected = {axis: float(axis in SHARED[name]) for axis in found}
    assert found == pytest.approx(expected, abs=0.2 if SHARED[name] else 0.02)


def test_each_tap_channel_and_vector_of_a_depthwise_product_has_its_own_input_noise():
    noise = Noise(with_sources(configured("bravo"), "input_noise"))
    core, (key, chip) = Core.of(noise.chip), noise.keys([0])
    tile = TileNoise(core, noise.sources, noise.levels("", core), key, chip, chip, depthwise=True)
    codes, weights = np.zeros((4000, 9 * 16), np.int32), np.ones((1, 9, 16), np.int8)
    driven, _ = column_sums(core, codes, weights, lambda driven, _: driven, tile)
    for values in (driven, driven.reshape(500, -1)[:, ::9]):
        related = np.corrcoef(values.T) - np.eye(values.shape[1])
        assert abs(related).max() < 5 / len(values) ** 0.5
