"""Measured figures reach their one place in the reference, and from there the README."""

import shutil

import pytest
from pages import ROOT, quotations, record


def test_the_readme_quotes_the_reference():
    stale = [(place.text, text) for place, text in quotations() if place.text != text]
    assert stale == [], "run: python benchmarks/pages.py"


def test_a_figure_changes_its_own_cell_and_its_quotation_and_nothing_else(tmp_path):
    shutil.copytree(ROOT / "nbs/reference", tmp_path / "nbs/reference")
    shutil.copy(ROOT / "README.md", tmp_path)

    def changed_lines():
        copies = (path for path in sorted(tmp_path.rglob("*")) if path.is_file())
        pairs = ((path, ROOT / path.relative_to(tmp_path)) for path in copies)
        lines = ([path.read_text("utf-8").splitlines() for path in pair] for pair in pairs)
        return [new for each in lines for new, old in zip(*each, strict=True) if new != old]

    record(("ResNet-18", "bravo"), {"float's class": "1.5%"}, write=False, root=tmp_path)
    assert changed_lines() == []
    record(("ResNet-18", "bravo"), {"float's class": "1.5%"}, root=tmp_path)
    headline, figure = changed_lines()
    assert headline.endswith("on `bravo` | 1.5% |") and "| ResNet-18 | bravo | 1.5% | " in figure


@pytest.mark.parametrize(("row", "count"), [("ResNet-19", 0), ("ResNet-18", 2)])
def test_a_figure_needs_exactly_one_place(row, count):
    with pytest.raises(LookupError, match=f"^{count} tables"):
        record(row, {"float's class": "1.5%"}, write=False)
