"""The viewer, the report and the explorers, used in Chromium as a person would use them."""

import json
import os
import re
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import chromium
import nbformat
import numpy as np
import onnx
import pytest
from networks import Net, transformed
from playwright.sync_api import expect, sync_playwright

import lt_sdk as lt
from lt_sdk.visuals.report_page import report_html
from lt_sdk.zoo.resnets import build_resnet

pytestmark = pytest.mark.full
PATIENCE_MS = 120_000  # a limit for a busy machine, not a measure of speed
expect.set_options(timeout=PATIENCE_MS)

PHONE = {"width": 390, "height": 800}
OVERHANG = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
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
    expect(panel).to_contain_text(f"clipping range0 to {255 * scale:.3g}scalingstatic")
    expect(panel).to_contain_text(f"input scale{scale:.4g}")
    expect(panel.locator("figure").first.locator(".limit")).to_have_count(2)
    assert panel.locator(".bar.clipped").count() > 0
    share = f"{node.quantization.clipping_rate:.3%}"  # on the same data, the same figure
    for text in (f"clipped in calibration{share}", f"About {share} of these values are clipped"):
        expect(panel).to_contain_text(text)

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


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.id")


def test_tab_reaches_every_box_and_leads_back_out(show, mixed):
    page = show(lt.view_graph(mixed).html)
    page.locator("#fold").focus()
    stops = page.locator("#world [role=button]").evaluate_all("all => all.map((x) => x.ariaLabel)")
    assert len(stops) == len(mixed.nodes) + 2 + 3
    for stop in stops:
        page.keyboard.press("Tab")
        assert focused(page) == stop
    expect(page.locator(":focus")).to_be_in_viewport()
    for _ in stops:
        page.keyboard.press("Shift+Tab")
    assert focused(page) == "fold"


def test_space_presses_the_arrows_pan_and_the_focus_is_never_lost(show, mixed):
    page = show(lt.view_graph(mixed).html)
    page.get_by_label("Collapse Device subgraph").first.press("Space")
    expect(page.locator(".folded")).to_be_focused()
    page.keyboard.press("Enter")
    assert focused(page) == "Collapse Device subgraph"

    box(page, "conv1/Conv").press("Space")
    expect(page.locator("#panel h2")).to_have_text("conv1/Conv")
    before = places(page)["conv1/Conv"]
    for key in ("ArrowDown", "ArrowLeft"):
        page.keyboard.press(key)
    moved = places(page)["conv1/Conv"]
    assert moved["y"] < before["y"] - 20 and moved["x"] > before["x"] + 20
    page.keyboard.press("+")
    assert places(page)["conv1/Conv"]["width"] > 1.2 * moved["width"]

    for key, then in (("Enter", "panel"), ("Tab", "Close"), ("Escape", "conv1/Conv")):
        page.keyboard.press(key)
        assert focused(page) == then
    still = places(page)
    page.locator("#search").press_sequentially("- ")
    page.keyboard.press("ArrowLeft")
    assert page.locator("#search").input_value() == "- " and places(page) == still


def test_a_search_knows_the_model_s_own_names_and_types(show):
    ones = np.ones(4, np.float32)
    state = {"fc.weight": np.ones((3, 4), np.float32), "fc.bias": ones[:3]}
    for conv, norm, channels in [("conv1", "bn1", 3)] + [
        (f"layer1.0.conv{n}", f"layer1.0.bn{n}", 4) for n in (1, 2)
    ]:
        state[f"{conv}.weight"] = np.ones((4, channels, 3, 3), np.float32)
        state |= {f"{norm}.{x}": ones for x in ("weight", "bias", "running_mean", "running_var")}
    graph = transformed(build_resnet(state, "tiny"), np.ones((1, 3, 224, 224), np.float32))
    page, panel = (page := show(lt.view_graph(graph).html)), page.locator("#panel")
    for wanted, shown in [
        ("relu", "Relu"),
        ("batchnorm", "BatchNormalization"),
        ("batch_norm", "BatchNormalization"),
        ("gemm", "Gemm"),
        ("layer1.0.bn2", "layer1.0.bn2"),
    ]:
        page.keyboard.press("Escape")
        find(page, wanted)
        expect(panel).to_contain_text(shown)


WIDGET = """async ([code, frame, early]) => {
    const state = { frame, selected: "" }, heard = (window.heard = []);
    let changed;
    const set = (key, value) => state[key] !== value && ((state[key] = value), changed());
    const model = (window.model = {
        get: (key) => state[key], set, on: (_, then) => (changed = then),
        save_changes: () => heard.push(state.selected),
    });
    const { default: widget } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
    widget.render({ model, el: document.body });
    set("selected", early);
}"""


def test_the_widget_follows_quick_choices_and_reports_only_the_user_s(show, mixed):
    page, widget = show("<body>"), lt.view_graph(mixed).widget()
    page.evaluate(WIDGET, [widget._esm, widget.frame, "pool1"])  # before the frame has loaded
    viewer = page.frame_locator("iframe")
    expect(viewer.locator("#panel h2")).to_have_text("pool1")
    page.evaluate("['conv1/Conv', 'conv2/Conv'].forEach((name) => model.set('selected', name))")
    expect(viewer.locator("#panel h2")).to_have_text("conv2/Conv")
    box(viewer, "dense1/MatMul").press("Space")
    page.wait_for_function("heard.includes('dense1/MatMul')")
    assert page.evaluate("heard") == ["dense1/MatMul"]


@pytest.fixture(scope="module")
def hostile_report():
    net = Net(**{SCRIPT + "in": ("N", 8)})
    x = SCRIPT + "in"
    for _ in HOSTILE[1:]:
        x = net("MatMul", x, net.weights(8, 8, fan_in=8))
    x = net("Hardmax", x)
    for node, name in zip(net.nodes, HOSTILE[::-1], strict=True):
        node.name = name
    (model := net.model(x)).graph.name = SCRIPT * 3
    return lt.evaluate(model, net.data(4), engine="reference")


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
    assert len(widths) == 4 and min(widths) > 500
    page.locator("iframe").scroll_into_view_if_needed()
    viewer = page.frame_locator("iframe")
    find(viewer, SCRIPT + "in")
    expect(viewer.locator("#panel h2")).to_have_text(SCRIPT + "in")

    expect(page.locator("h1")).to_have_text(f"{SCRIPT * 3} on delta")
    find(viewer, "MatMul")
    share = hostile_report.clipping_rates()[0]["input_clipping_rate"]
    expect(viewer.locator("figcaption").first).to_contain_text(f"About {share:.3%}")
    page.set_viewport_size(PHONE)
    assert page.evaluate(OVERHANG) == 0


def test_the_keyboard_goes_through_the_report_into_its_viewer_and_out_again(show, hostile_report):
    page = show(report_html(hostile_report))
    viewer, summaries = page.frame_locator("iframe"), page.locator("summary")
    expect(viewer.locator(".node").first).to_be_attached()
    for key, details in zip(("Enter", "Space"), page.locator("details").all(), strict=False):
        page.keyboard.press("Tab")
        expect(details.locator("summary")).to_be_focused()
        page.keyboard.press(key)
        expect(details.locator("table")).to_be_visible()
    page.keyboard.press("Tab")
    expect(viewer.locator("#search")).to_be_focused()
    for _ in range(viewer.locator("header button, [role=button]").count() + 1):
        page.keyboard.press("Tab")
    expect(summaries.last).to_be_focused()
    summaries.last.click()
    expect(page.get_by_role("cell", name="hw_specs.dimension")).to_be_visible()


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
    """import time, ipywidgets, numpy as np, lt_sdk as lt
from lt_sdk.data.workers import with_progress
for _ in with_progress(range(10**6), 10**6, "Waiting"):
    time.sleep(0.1)
    if lt.data.files.as_path("seen").exists():
        break""",
    """explorer = lt.explore_chip("net.onnx", np.load("x.npy"), np.load("y.npy"))
explorer""",
    """viewer, label = lt.view_graph(explorer.report.graph).widget(420), ipywidgets.Label()
viewer.observe(lambda change: setattr(label, "value", f"Python saw {change.new}"), "selected")
button = ipywidgets.Button(description="Choose y")
button.on_click(lambda _: setattr(viewer, "selected", explorer.report.graph.outputs[0].name))
ipywidgets.VBox([button, label, viewer])""",
    """lt.view_graph(explorer.report.graph)""",
    """wide = lt.get_default_config().replace({"hw_specs.weight_precision": 14})
lt.explore_calibration("net.onnx", np.load("x.npy"), config=wide)""",
]


@pytest.fixture
def files(tmp_path):
    """A one-layer classifier and its data, where the notebook finds them."""
    net = Net(x=("N", 16))
    weights = net.weights(16, 8)
    onnx.save(net.model(net("MatMul", "x", weights)), tmp_path / "net.onnx")
    x = net.rng.standard_normal((64, 16)).astype(np.float32)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y := (x @ weights).argmax(axis=1))
    return tmp_path / "net.onnx", x, y


@pytest.fixture
def lab(tmp_path, hostile_report, monkeypatch):
    """The address of a notebook in a JupyterLab of our own, on a free port of localhost."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    saved = (hostile_report, lt.view_graph(hostile_report.graph))  # by someone else, so untrusted
    for cell, shown in zip(notebook.cells, saved, strict=False):
        cell.outputs = [nbformat.v4.new_output("display_data", {"text/html": shown._repr_html_()})]
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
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
        with suppress(subprocess.TimeoutExpired):  # it can hang once its kernel has stopped
            server.wait(20)
        server.kill()


def menu(page, name, command):
    page.get_by_role("menuitem", name=name, exact=True).click()
    page.locator(".lm-Menu").get_by_text(command, exact=True).click()


def use_the_calibration_explorer(page):
    results = page.locator(".widget-html .lt", has_text="Rounding error")
    clipped = results.locator(".lt-tiles b").first
    bits, percentile = (
        page.locator(".widget-slider", has_text=label).last.locator(".noUi-handle")
        for label in ("Input bits", "Percentile")
    )
    (method := page.get_by_label("Method")).press_sequentially("perc")  # R is also a shortcut
    expect(method).to_have_value("percentile")
    expect(percentile.locator("xpath=ancestor-or-self::*[@disabled]")).to_have_count(0)
    percentile.press("Home")
    expect(clipped).to_have_text(re.compile(r"(9|10)\.\d+%"))  # all beyond the 90th percentile

    before = clipped.inner_text()
    bits.press("End")
    expect(results.locator(".lt-warning").first).to_contain_text('Lower "Input bits"')
    expect(clipped).to_have_text(before)
    bits.press("Home")
    expect(results).not_to_contain_text("last setting that worked")


def test_a_session_in_jupyterlab(browser, lab, files, hostile_report, tmp_path):
    page = browser.new_page(viewport={"width": 1400, "height": 3600})
    page.set_default_timeout(PATIENCE_MS)
    page.goto(lab)
    interval = page.locator(".lt-tiles > div", has_text="Interval")
    expect(interval).to_contain_text(
        f"Interval: {hostile_report.total_clocks:,} ", use_inner_text=True
    )
    expect(page.get_by_role("cell", name="Hardmax").last).to_be_visible()
    expect(page.get_by_text("trust the notebook")).to_be_visible()

    expect(page.get_by_text("| Idle")).to_be_visible()
    menu(page, "Run", "Run All Cells")
    bar = page.locator(".jp-OutputArea-output", has_text="Waiting:")
    expect(bar).to_be_visible()
    (tmp_path / "seen").touch()
    expect(bar).to_have_count(0)

    results = page.locator(".widget-html .lt").first
    latest = results.locator("tbody tr").first
    expect(latest).to_contain_text("At the start")
    page.locator(".widget-slider", has_text="ADC noise, LSB").locator(".noUi-handle").press("End")
    expect(latest).to_contain_text("ADC noise, LSB: 32")
    config = lt.get_default_config("bravo-noisy")
    report = lt.evaluate(*files, config.replace({"sim_params.analog_params.adc_noise_lsb": 32}))
    assert report.accuracy < report.float_accuracy - 0.1
    (error,) = report.relative_error.values()
    figures = results.locator(".lt-tiles b").all_inner_texts()
    assert figures[:3] == [f"{report.accuracy:.1%}", f"{error:.2%}", f"{report.total_clocks:,}"]

    (chips := page.get_by_label("Chip", exact=True)).press("ArrowDown")
    expect(latest).to_contain_text("Chip: delta")
    chips.select_option("rings")
    expect(latest).to_contain_text("Chip: rings")
    expect(results).to_contain_text(f"{lt.datasheet(lt.get_default_config('rings')).area_mm2:,.1f}")
    track = page.locator(".widget-slider", has_text="Ring drift").locator(".noUi-base")
    track.click(position={"x": track.bounding_box()["width"] - 2, "y": 2})
    expect(latest).to_contain_text("Ring drift, K: 1")
    page.locator(".widget-slider", has_text="Cores").locator(".noUi-handle").press("ArrowRight")
    expect(latest).to_contain_text("Cores: 2")

    widget, plain = page.frame_locator("iframe").first, page.frame_locator("iframe").last
    box(widget, "matmul0/MatMul").click()
    expect(page.get_by_text("Python saw matmul0/MatMul")).to_be_visible()
    page.get_by_role("button", name="Choose y").click()
    expect(page.get_by_text(f"Python saw {report.graph.outputs[0].name}")).to_be_visible()
    expect(widget.locator("#panel h2")).to_have_text(report.graph.outputs[0].name)
    box(plain, "matmul0/MatMul").press("Space")
    expect(plain.locator("#panel")).to_contain_text("clipping range")
    expect(page.get_by_text("trust the notebook")).to_be_hidden()
    use_the_calibration_explorer(page)

    with page.expect_response(lambda reply: reply.request.method == "PUT" and "try" in reply.url):
        menu(page, "File", "Save Notebook")
    (left,) = nbformat.read(tmp_path / "try.ipynb", 4).cells[0].outputs
    assert left.data == {"text/plain": ""}  # no widget to miss after a reload
    page.close()
