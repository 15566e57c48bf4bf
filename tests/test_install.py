"""The package works away from the checkout, with only the requirements that it declares."""

import json
import shutil
import subprocess
import sys
import venv
from configparser import ConfigParser
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


@pytest.mark.full
def test_a_wheel_built_from_the_source_distribution_runs_the_example(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "_docs", "_proc", "*.egg-info", "build", "nbs"),
    )
    subprocess.run(
        [sys.executable, "-m", "build", "-o", tmp_path, source], check=True, capture_output=True
    )
    shutil.rmtree(source)
    (wheel,), settings = tmp_path.glob("*.whl"), ConfigParser()
    settings.read(ROOT / "settings.ini")
    assert wheel.name.startswith(f"lt_sdk-{settings['DEFAULT']['version']}-")

    venv.create(tmp_path / "env", with_pip=True)
    subprocess.run([tmp_path / "env/bin/pip", "install", wheel], check=True, capture_output=True)
    subprocess.run([tmp_path / "env/bin/lt-sdk", "run", "--out", "out"], cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "out/report.json").read_text())["accuracy"] >= 0.88

    script = "import lt_sdk as lt; lt.zoo.resnet18()"
    result = subprocess.run(
        [tmp_path / "env/bin/python", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert 'pip install ".[zoo]"' in result.stderr


def test_the_embedded_data_is_small():
    assert 0 < sum(path.stat().st_size for path in (ROOT / "data").iterdir()) < 5_000_000


def test_every_requirement_is_locked_within_its_range_and_no_index_is_named():
    settings = ConfigParser()
    settings.read(ROOT / "settings.ini")
    locked = [Requirement(line) for line in (ROOT / "constraints.txt").read_text().splitlines()]
    assert not any(each.url for each in locked)
    lists = (text for key, text in settings["DEFAULT"].items() if key.endswith("requirements"))
    for wanted in (Requirement(line) for text in lists for line in text.strip().splitlines()):
        pins = [each for each in locked if each.name == canonicalize_name(wanted.name)]
        versions = [pin.version for each in pins for pin in each.specifier]
        assert versions and all(each in wanted.specifier for each in versions), wanted
