"""The notebooks' links, the check that `make docs` ends with, and the built site in Chromium."""

import json
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import chromium
import pytest
from api_pages import file_name
from check_site import faults
from docstrings import public_names
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[1]
SIDEBAR = "".join(f'<a class="sidebar-link" href="{to}">' for to in ("index.html", "a/b.html"))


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
        ({"site/a/b.html": '<iframe srcdoc="<html><nav class="x"></html>">'}, "cut short"),
        (
            {"site/index.html": f'{SIDEBAR}<a id="end" class="sidebar-link" href="./">'},
            "sidebar twice",
        ),
        ({"nbs/03_new.ipynb": ""}, "new.html wasn't built"),
        ({"nbs/a/01_b.ipynb": ""}, "the page of two notebooks"),
        ({"nbs/new.ipynb": "", "site/new.html": ""}, "new.html isn't in the sidebar"),
    ],
)
def test_the_check_finds_each_fault(tmp_path, change, fault):
    files = {
        "nbs/index.ipynb": "",
        "nbs/a/b.ipynb": "",
        "site/index.html": f'{SIDEBAR}<p id="end">',
        "site/a/b.html": '<a href="../index.html#end"><a href="https://example.org">',
    }
    for name, text in (files | change).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    found = list(faults(tmp_path / "site", tmp_path / "nbs"))
    assert [fault in text for text in found] == ([True] if fault else [])


SITE = ROOT / "_docs"


@pytest.fixture
def address():
    """The built site, served, since its search doesn't work from a file."""
    if not SITE.is_dir():
        pytest.skip("there is no site yet; run `make docs`")
    files = partial(SimpleHTTPRequestHandler, directory=SITE)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def tab(address):
    if not (browser := chromium.find()):
        pytest.skip(chromium.MISSING)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser).new_page(base_url=address)


@pytest.mark.full
def test_a_search_for_a_name_finds_its_page_first(tab):
    tab.goto("/index.html")
    tab.locator(".aa-Input").press_sequentially("evaluate")
    expect(tab.locator(".search-result-title").first).to_have_text("lt.evaluate", timeout=30_000)
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/api/evaluate.html*")
    expect(tab.locator("main tr", has_text="calibration_data").first).to_be_visible()


@pytest.mark.slow
def test_every_name_is_found_first(tab):
    tab.goto("/index.html")
    first = """async query => {
        const found = await fuseSearch(query, await readSearchData(), {limit: 20});
        return found[0].href.split("?")[0];
    }"""
    for name in public_names():
        for query in (name, name.rpartition(".")[2]):
            assert tab.evaluate(first, query) == f"api/{Path(file_name(name)).stem}.html", query


@pytest.mark.slow
def test_no_page_scrolls_sideways_on_a_phone(tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    widths = {}
    for page in sorted(SITE.rglob("*.html")):
        tab.goto(name := page.relative_to(SITE).as_posix())
        widths[name] = tab.evaluate("document.documentElement.scrollWidth")
    assert {name: width for name, width in widths.items() if width > 390} == {}
