import os
from functools import partial
from pathlib import Path

import jax
import pages
import pytest

import lt_sdk as lt

# Tests and notebooks compile many of the same programs, so their processes share XLA's results.
CACHE = {
    "jax_compilation_cache_dir": str(Path(__file__).parents[1] / ".xla_cache"),
    "jax_persistent_cache_min_compile_time_secs": 0.05,
}
for name, value in CACHE.items():
    if name.upper() not in os.environ:
        os.environ[name.upper()] = str(value)
        jax.config.update(name, value)


def pytest_addoption(parser):
    parser.addoption("--write-figures", action="store_true", help="into the reference's tables")


@pytest.fixture(scope="session")
def record(pytestconfig):
    """Prints a row of measured figures, and with --write-figures puts them on their page."""
    return partial(pages.record, write=pytestconfig.getoption("--write-figures"))


@pytest.fixture(scope="session")
def reference():
    """The folder of other people's results, which isn't ours to distribute."""
    beside = Path(__file__).parents[2] / "shared" / "reference"
    folder = Path(os.environ.get("LT_SDK_REFERENCE", beside))
    if not folder.is_dir():
        pytest.skip("the published reference data is absent; set LT_SDK_REFERENCE to its folder")
    return folder


@pytest.fixture(scope="session")
def example():
    return lt.zoo.fashion_mnist()


@pytest.fixture(scope="session")
def graph(example):
    """The embedded CNN, transformed for delta."""
    return lt.transform_graph(lt.import_graph(example.model), None, example.calibration[:32])
