"""Every notebook runs from top to bottom, with its inline tests."""

import multiprocessing
import os
import re
from pathlib import Path

import pytest
from run_notebook import run_and_exit

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(
    path.relative_to(ROOT).as_posix()
    for path in (ROOT / "nbs").rglob("*.ipynb")
    if ".ipynb_checkpoints" not in path.parts
)

# `make test` must stay quick, so these run under the other targets.
LONG = re.compile(
    r"/index\.|/api/0[1245]_|/guide/(?!0[16]_)|/zoo/.*training|/cores/\d+_mesh"
    r"|/visuals/\d+_(displays|explore_)"
    r"|/studies/\d+_(causes|explain|gradients|fine_tune|distortion)"
)
LONGEST = ("guide/13_language_models.ipynb", "09_downloads.ipynb", "11_choosing_widths.ipynb")

# Forking each notebook's process from one that has done the imports saves seconds every time.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["pytest", "nbdev.test", "lt_sdk", "matplotlib.pyplot"])


def run_logged(notebook, log):
    with log.open("w") as file:
        os.dup2(file.fileno(), 2)
        run_and_exit(notebook)


def failure_of(notebook, tmp_path):
    process = PROCESSES.Process(target=run_logged, args=(notebook, tmp_path / "log"))
    process.start()
    process.join()
    return f"exit {process.exitcode}\n{(tmp_path / 'log').read_text()}" if process.exitcode else ""


def marked(notebook):
    if notebook.endswith(LONGEST):
        return pytest.param(notebook, marks=pytest.mark.slow)
    heavy = re.search(
        r"_(torch|tf)[_.]|/(torch|tensorflow|twin|language)/|_llm|_language_models", notebook
    )
    return pytest.param(
        notebook, marks=[pytest.mark.full] if heavy or LONG.search(notebook) else []
    )


@pytest.mark.parametrize("notebook", [marked(notebook) for notebook in NOTEBOOKS])
def test_notebook(notebook, tmp_path):
    if failure := failure_of(ROOT / notebook, tmp_path):
        pytest.fail(failure, pytrace=False)


def test_a_failing_inline_test_is_noticed(tmp_path):
    text = (ROOT / "nbs/errors/00_kinds.ipynb").read_text(encoding="utf-8")
    (tmp_path / "broken.ipynb").write_text(text.replace("== 1", "== 2"), encoding="utf-8")
    assert "AssertionError" in failure_of(tmp_path / "broken.ipynb", tmp_path)
