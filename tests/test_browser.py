"""The viewer, the report and an explorer, used in Chromium as a person would use them."""

import json
import os
import re
import secrets
import subprocess
import sys
import time
from dataclasses import replace
from itertools import pairwise

import chromium
import nbformat
import numpy as np
import pytest
from networks import Net, transformed
from playwright.sync_api import expect, sync_playwright

import lt_sdk as lt
from lt_sdk.visuals.report_page import report_html

pytestmark = pytest.mark.full
PATIENCE_MS = 120_000  # a limit for a busy machine, not a measure of speed
expect.set_options(timeout=PATIENCE_MS)

SCRIPT = "<script>alert(1)</script>"
HOSTILE = [SCRIPT, '"><img src=x onerror=alert(2)>', "<!--<script>", "&lt; $x^2$ 层", "__proto__"]


@pytest.fixture(scope="module")
def browser():
    if not (path := chromium.find()):
        pytest.skip(chromium.MISSING)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page from a file, which must raise nothing, alert nothing and fetch nothing."""
    page, trouble = browser.new_page(viewport={"width": 1200, "height": 800}, offline=True), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))

    def opened(html):
        (path := tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert not trouble


@pytest.fixture(scope="module")
def mixed(example):
    """The embedded CNN in three subgraphs, with ranges that clip a hundredth of the values."""
    config = lt.get_default_config().replace(
        {
            "sw_config.host_nodes": ["pool1"],
            "sw_config.activation_calibration": "percentile",
            "sw_config.percentile": 99,
        }
    )
    return lt.transform_graph(lt.import_graph(example.model), config, example.calibration[:32])


def box(page, name):
    return page.get_by_role("button", name=name, exact=True).and_(page.locator(".node"))


def find(page, text):
    page.locator("#search").fill(text)
    page.locator("#search").press("Enter")


def places(page):
    """Each box's rectangle on the screen, by its name."""
    return page.evaluate("""() => Object.fromEntries([...document.querySelectorAll(".box")].map(
        (box) => [box.getAttribute("aria-label"), box.getBoundingClientRect().toJSON()]))""")


def test_a_click_shows_the_reason_the_scales_and_the_clipping(show, mixed, example):
    page = show(lt.view_graph(mixed, data=example.calibration[:32]).html)
    panel = page.locator("#panel")
    expect(page.locator(".node.device")).to_have_count(len(mixed.nodes) - 1)
    expect(panel).to_be_hidden()

    box(page, "pool1").click()
    for text in ("On the host:", "sw_config.host_nodes", "kernel_shape", "1\u00d716\u00d728"):
        expect(panel).to_contain_text(text)

    node = next(each for each in mixed.nodes if each.name == "conv2/Conv")
    find(page, node.name)
    scale = node.quantization.input_scale
    expect(panel).to_contain_text(f"clipping range0 to {255 * scale:.3g}input scale{scale:.4g}")
    expect(panel.locator("figure").first.locator(".limit")).to_have_count(2)
    assert panel.locator(".bar.clipped").count() > 0
    assert 0.7 < float(re.search(r"About (.*?)%", panel.inner_text())[1]) < 1.4

    panel.locator("button.jump").first.click()
    expect(panel.locator("h2")).to_have_text(mixed.producers[node.inputs[0]].name)
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()


def test_colours_tell_the_place_and_the_kind(show, mixed):
    page = show(lt.view_graph(mixed).html)

    def fill(name, part):
        return box(page, name).locator(part).evaluate("each => getComputedStyle(each).fill")

    assert fill("pool1", ".body") != fill("pool2/Pool", ".body") == fill("conv1/Conv", ".body")
    assert fill("pool1", ".stripe") == fill("pool2/Pool", ".stripe")
    assert fill("pool1", ".stripe") != fill("conv1/Conv", ".stripe")


def test_the_users_own_histogram_is_drawn_bar_for_bar(show, mixed):
    page = show(lt.view_graph(mixed, {"pool1": ([3, 0, 5000], [0, 1, 2, 10])}).html)
    box(page, "pool1").click()
    bars = page.locator("#panel figure .bar title")
    expect(bars).to_have_text(["0 to 1: 3", "2 to 10: 5,000"])


def test_dragging_pans_and_the_wheel_zooms_about_the_pointer(show, mixed):
    page = show(lt.view_graph(mixed).html)
    before = places(page)["conv1/Conv"]
    page.mouse.move(before["x"] + 30, before["y"] + 10)
    page.mouse.down()
    page.mouse.move(before["x"] - 70, before["y"] + 60, steps=4)
    page.mouse.up()
    moved = places(page)["conv1/Conv"]
    assert (moved["x"], moved["y"]) == pytest.approx((before["x"] - 100, before["y"] + 50), abs=1)
    expect(page.locator("#panel")).to_be_hidden()  # a drag is no click

    page.mouse.move(moved["x"], moved["y"])
    unzoomed = page.locator("#world").get_attribute("transform")
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    expect(page.locator("#world")).not_to_have_attribute("transform", unzoomed)
    zoomed = places(page)["conv1/Conv"]
    assert zoomed["width"] > 1.2 * moved["width"]
    assert (zoomed["x"], zoomed["y"]) == pytest.approx((moved["x"], moved["y"]), abs=1)


def test_subgraphs_collapse_and_a_search_opens_them(show, mixed):
    page = show(lt.view_graph(mixed).html)
    page.get_by_label("Collapse Device subgraph").first.click()
    expect(box(page, "conv1/Conv")).to_have_count(0)
    page.locator(".folded").click()
    expect(box(page, "conv1/Conv")).to_be_in_viewport()

    page.get_by_text("Collapse all").click()
    expect(page.locator(".folded")).to_have_count(3)
    expect(page.locator(".link")).to_have_count(4)
    find(page, "DENSE2/mat")
    expect(box(page, "dense2/MatMul")).to_be_in_viewport()
    expect(page.locator(".folded")).to_have_count(2)
    page.locator("#search").fill("no such node")
    expect(page.locator("#found")).to_have_text("0 found")


@pytest.fixture(scope="module")
def hostile_report():
    net = Net(**{SCRIPT + "in": ("N", 8)})
    x = SCRIPT + "in"
    for _ in HOSTILE[1:]:
        x = net("MatMul", x, net.weights(8, 8, fan_in=8))
    x = net("Hardmax", x)
    for node, name in zip(net.nodes, HOSTILE[::-1], strict=True):
        node.name = name
    return lt.evaluate(net.model(x), net.data(4), engine="reference")


def test_names_are_shown_as_text_in_the_viewer(show, hostile_report):
    page = show(lt.view_graph(hostile_report.graph).html)
    expect(box(page, SCRIPT).locator(".name")).to_have_text(SCRIPT)
    for node in hostile_report.graph.nodes:
        box(page, node.name).click()
        expect(page.locator("#panel h2")).to_have_text(node.name)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_names_are_shown_as_text_in_the_report_and_its_viewer_works(show, hostile_report):
    page = show(report_html(replace(hostile_report, warnings=(SCRIPT,))))
    expect(page.locator(".lt-warning")).to_have_text(SCRIPT)
    assert set(HOSTILE) <= set(page.locator("td").all_text_contents())
    assert page.locator("script").count() == 0
    widths = page.locator("img").evaluate_all("all => all.map((each) => each.naturalWidth)")
    assert len(widths) == 3 and min(widths) > 500
    page.locator("iframe").scroll_into_view_if_needed()
    viewer = page.frame_locator("iframe")
    find(viewer, SCRIPT + "in")
    expect(viewer.locator("#panel h2")).to_have_text(SCRIPT + "in")


def residual(net, x):
    for _ in range(250):
        x = net("Add", net("Tanh", net("Relu", x)), net("Sigmoid", x))
    return x


def wide(net, x):
    return net("Sum", *(net("Relu", x) for _ in range(999)))


def tangled(net, x):
    made = [x]
    for _ in range(1000):
        made.append(net("Add", made[-1], made[net.rng.integers(len(made))]))
    return made[-1]


@pytest.mark.parametrize("build", [residual, wide, tangled])
def test_a_thousand_nodes_are_laid_out_and_can_be_reached(show, build):
    net = Net(x=(1, 4))
    graph = lt.import_graph(net.model(build(net, "x")))
    page = show(lt.view_graph(graph).html)
    expect(page.locator(".node.host")).to_have_count(1000)

    at = places(page)
    for node in graph.nodes:
        parents = (graph.producers[name].name for name in node.inputs if name != "x")
        assert all(at[parent]["bottom"] < at[node.name]["top"] for parent in parents)
    ordered = sorted(at.values(), key=lambda place: (round(place["top"]), place["left"]))
    assert all(a["bottom"] < b["top"] or a["right"] < b["left"] for a, b in pairwise(ordered))
    if build is residual:
        assert np.ptp([place["left"] for name, place in at.items() if "add" in name]) < 1

    find(page, last := graph.nodes[-1].name)
    expect(box(page, last)).to_be_in_viewport()
    expect(page.locator("#panel h2")).to_have_text(last)
    page.get_by_text("Fit", exact=True).click()
    assert all(0 < p["left"] < 1200 and 0 < p["top"] < 800 for p in places(page).values())


def test_the_strip_leads_to_the_far_end_of_a_deep_network(show):
    net = Net(x=(1, 4))
    graph = transformed(net.model(residual(net, "x")), None)
    page = show(lt.view_graph(graph).html)
    last = box(page, graph.nodes[-1].name)
    expect(last).not_to_be_in_viewport()
    strip = page.locator("#strip")
    strip.click(position={"x": 8, "y": strip.bounding_box()["height"] - 2})
    expect(last).to_be_in_viewport()


CELLS = [
    """import ipywidgets, lt_sdk as lt
example = lt.zoo.fashion_mnist()
data = example.model, example.images[:64], example.labels[:64]
explorer = lt.explore_chip(*data, calibration_data=example.calibration[:16])
explorer""",
    """viewer, label = lt.view_graph(explorer.report.graph).widget(420), ipywidgets.Label()
viewer.observe(lambda change: setattr(label, "value", f"Python saw {change.new}"), "selected")
button = ipywidgets.Button(description="Choose dense2")
button.on_click(lambda _: setattr(viewer, "selected", "dense2/MatMul"))
ipywidgets.VBox([button, label, viewer])""",
    """lt.view_graph(explorer.report.graph)""",
]


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook in a JupyterLab of our own, on a free port of localhost."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "try.ipynb")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    token, home = secrets.token_hex(16), tmp_path / "jupyter"
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",  # these three would reach for the internet
    ]
    with (log := tmp_path / "lab.log").open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=tmp_path,
            env=os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token},
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 120
        while "is running at" not in log.read_text() or not list(home.glob("jpserver-*.html")):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        url = json.loads(next(home.glob("jpserver-*.json")).read_text())["url"]
        yield f"{url}lab/tree/try.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(60)


def test_the_chip_explorer_and_the_viewer_in_jupyterlab(browser, lab, example):
    page = browser.new_page(viewport={"width": 1400, "height": 2000})
    page.set_default_timeout(PATIENCE_MS)
    page.goto(lab)
    expect(page.get_by_text("| Idle")).to_be_visible()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    results = page.locator(".widget-html .lt")
    expect(results).to_contain_text("At the start")

    for label, key in (("ADC noise, LSB", "End"), ("ADC bits", "ArrowLeft")):
        page.locator(".widget-slider", has_text=label).locator(".noUi-handle").press(key)
        expect(results.locator("tbody tr").first).to_contain_text(label)
    changes = {"sim_params.analog_params.adc_noise_lsb": 32, "hw_specs.output_precision": 7}
    config = lt.get_default_config("bravo-noisy").replace(changes)
    data = example.model, example.images[:64], example.labels[:64]
    report = lt.evaluate(*data, config, example.calibration[:16])
    assert report.accuracy < report.float_accuracy - 0.1
    figures = results.locator(".lt-tiles b").all_inner_texts()
    error = report.relative_error["logits"]
    assert figures[:3] == [f"{report.accuracy:.1%}", f"{error:.2%}", f"{report.total_clocks:,}"]

    widget, plain = page.frame_locator("iframe").first, page.frame_locator("iframe").last
    box(widget, "conv1/Conv").click()
    expect(page.get_by_text("Python saw conv1/Conv")).to_be_visible()
    page.get_by_role("button", name="Choose dense2").click()
    expect(widget.locator("#panel h2")).to_have_text("dense2/MatMul")
    box(plain, "conv1/Conv").click()
    expect(plain.locator("#panel")).to_contain_text("clipping range")
    page.close()
