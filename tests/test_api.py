"""Each public name has a whole docstring and an example. test_notebooks.py runs the examples."""

import builtins
import symtable
from dataclasses import dataclass
from pathlib import Path

import pytest
from api_pages import file_name, group_of, page, source
from docstrings import faults, public_names

NOTEBOOKS = Path(__file__).parents[1] / "nbs"
GROUPS = [group_of(path) for path in sorted(NOTEBOOKS.glob("api/*.ipynb"))]
NAMES = public_names()


def test_every_docstring_is_whole():
    assert [fault for name, thing in NAMES.items() for fault in faults(name, thing)] == []


def test_every_name_has_one_example_and_one_page():
    assert sorted(name for group in GROUPS for name in group.examples) == sorted(NAMES)
    assert len(set(map(file_name, NAMES))) == len(NAMES)


def names_read(scope):
    own = {each.get_name() for each in scope.get_symbols() if each.is_global()}
    return own.union(*map(names_read, scope.get_children()))


def test_every_example_shows_something_and_needs_only_its_set_up():
    for group in GROUPS:
        for name, cells in group.examples.items():
            code = [cell for cell in cells if cell["cell_type"] == "code"]
            assert any(cell["outputs"] for cell in code), f"{name} has no saved output"
            scope = symtable.symtable("\n".join(map(source, [group.set_up, *code])), name, "exec")
            defined = {each.get_name() for each in scope.get_symbols() if each.is_local()}
            assert names_read(scope) - defined - set(dir(builtins)) == set(), name


def test_a_page_has_the_signature_the_arguments_and_the_example():
    pages = {
        name: "\n".join(map(source, page(name, NAMES[name], group, NOTEBOOKS)))
        for group in GROUPS
        for name in group.examples
    }
    for part in ("    engine='jax',\n    *,\n", "| `metric` | A function", "report = lt.evaluate("):
        assert part in pages["lt.evaluate"]
    assert "(../studies/04_evaluate.ipynb)" in pages["lt.evaluate"]
    assert "| `name` | Unique in its network. |" in pages["lt.finn.ConvolutionLayer"]  # inherited
    assert "| `dimension` | its rows" in pages["lt.HardwareSpecs"]
    assert "| `latency_clocks` | from a run's first input" in pages["lt.ExecutionStats"]


def bare(x): ...


def outdated(x, y) -> int:
    """Adds.

    Args:
        x: One.
        z: Another.
    """


@dataclass
class Result:
    """An answer.

    Attributes:
        gone: It was removed.
    Methods: scaled, lost
    """

    value: int

    def scaled(self, factor):
        "A larger one."


@pytest.mark.parametrize(
    ("thing", "endings"),
    [
        (bare, ["no docstring"]),
        (dataclass(type("Bare", (), {})), ["no docstring"]),
        (outdated, ["its argument y", "no argument z", "what it returns"]),
        (Result, ["field value", "attribute gone", "argument factor", "lost with a docstring"]),
    ],
)
def test_each_gap_is_found(thing, endings):
    found = list(faults("it", thing))
    assert len(found) == len(endings) and all(map(str.endswith, found, endings)), found
