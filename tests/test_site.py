"""The notebooks' links, which need no build, and the check that `make docs` ends with."""

import json
import re
from pathlib import Path

import pytest
from check_site import faults

ROOT = Path(__file__).parents[1]


def prose_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown"]
        text = "\n".join("".join(cell["source"]) for cell in cells)
    return re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.S)


@pytest.mark.full
def test_every_link_of_the_notebooks_and_the_readme_leads_to_a_file():
    links = [
        (path, link)
        for path in [ROOT / "README.md", *ROOT.glob("nbs/**/[!.]*.ipynb")]
        for link in re.findall(r"\]\(([^):#\s]+)[)#]", prose_of(path))
    ]
    assert len(links) > 100
    assert [(path.name, link) for path, link in links if not (path.parent / link).exists()] == []


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, None),
        ({"site/a/b.html": '<a href="c.html">'}, "dead link: c.html"),
        ({"site/a/b.html": '<a href="../../nbs/a/b.ipynb">'}, "dead link"),
        ({"site/a/b.html": '<img src="/road.svg">'}, "dead link: /road.svg"),
        ({"site/a/b.html": '<a href="../#ned">'}, "missing anchor: ../#ned"),
        ({"site/a/b.html": '<script src="//cdn.example/x.js"></script>'}, "needs the network"),
        ({"nbs/03_new.ipynb": ""}, "new.html wasn't built"),
        ({"nbs/a/01_b.ipynb": ""}, "the page of two notebooks"),
        ({"nbs/new.ipynb": "", "site/new.html": ""}, "new.html isn't in the sidebar"),
    ],
)
def test_the_check_finds_each_fault(tmp_path, change, fault):
    sidebar = "".join(f'<a class="sidebar-link" href="{to}">' for to in ("index.html", "a/b.html"))
    files = {
        "nbs/index.ipynb": "",
        "nbs/a/b.ipynb": "",
        "site/index.html": f'{sidebar}<p id="end">',
        "site/a/b.html": '<a href="../index.html#end"><a href="https://example.org">',
    }
    for name, text in (files | change).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    found = list(faults(tmp_path / "site", tmp_path / "nbs"))
    assert [fault in text for text in found] == ([True] if fault else [])
