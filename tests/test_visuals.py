"""Displays, plots and explorers on awkward models. tests/test_browser.py opens the pages."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from networks import Net, transformed

import lt_sdk as lt
from lt_sdk.visuals.report_page import report_html
from lt_sdk.visuals.tiling import tiles_of

SCRIPT = "<script>alert(1)</script>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


def scene_of(view):
    return json.loads(re.search('type="application/json">(.*?)</script>', view.html)[1])


def displayed(report):
    graph, config = report.graph, report.config
    return [report, report.stats, graph, graph.placement(), config, *lt.compile_graph(graph)]


def test_every_display_keeps_names_as_text():
    net = Net(**{SCRIPT: ("N", 4)})
    model = net.model(net("Hardmax", net("MatMul", SCRIPT, net.weights(4, 4))))
    model.graph.node[0].name, model.graph.node[1].name = SCRIPT, SCRIPT + "$\\bad$"
    config = lt.get_default_config().replace({"sw_config.host_nodes": [SCRIPT + "$\\bad$"]})
    report = lt.evaluate(model, net.data(2), config=config, engine="reference")
    for html in [report_html(report), *(each._repr_html_() for each in displayed(report))]:
        page = Page(html)
        assert "script" not in page.tags and SCRIPT in "".join(page.texts)
    view = lt.view_graph(report.graph)
    assert Page(view.html).tags.count("script") == 2
    assert scene_of(view)["boxes"][0]["name"] == SCRIPT


def test_displays_are_as_brief_for_a_deep_network_as_for_a_shallow_one():
    def sizes(depth):
        net, x = Net(x=("N", 4)), "x"
        for _ in range(depth):
            x = net("MatMul", x, np.eye(4, dtype=np.float32))
        report = lt.evaluate(net.model(x), net.data(2), engine="reference")
        return np.array([len(each._repr_html_()) for each in displayed(report)])

    assert (sizes(120) < 1.1 * sizes(25)).all()


def test_a_model_that_stays_on_the_host_has_a_report_and_no_plots():
    net = Net(x=("N", 4))
    report = lt.evaluate(net.model(net("Hardmax", "x")), net.data(2))
    assert "hardmax0" in Page(report_html(report)).texts
    assert all(each._repr_html_() for each in displayed(report))
    with pytest.raises(lt.LTError, match="Nothing runs on the device"):
        lt.plot_timeline(report)
    with pytest.raises(lt.LTError, match="No layer of this model has a calibrated range"):
        lt.explore_calibration(net.model(net("Hardmax", "x")), net.data(2))


def test_the_viewer_draws_unused_nodes_and_values_that_are_not_finite():
    net = Net(x=("N", 16))
    masked = net("Add", "x", np.float32([-np.inf, np.nan, *range(14)]))
    net("Neg", "x")
    view = lt.view_graph(net.model(masked, "x"), data=net.data(3))
    scene = scene_of(view)
    assert [box["name"] for box in scene["boxes"]] == ["x", "add0", "neg1", masked, "x"]
    tensor = next(each for each in scene["tensors"] if each["name"] == masked)
    assert sum(tensor["counts"]) == 3 * 14 and "6 NaN or infinite" in tensor["remark"]


def test_an_imported_graph_is_drawn_with_its_shapes():
    net = Net(x=("N", 2, 4, 4))
    scene = scene_of(lt.view_graph(net.model(net("Relu", inner := net.conv("x", 2, 3, 2, 2)))))
    shapes = {each["name"]: each["shape"] for each in scene["tensors"]}
    assert shapes[inner].split("\u00d7") == ["N", "3", "3", "3"]


@pytest.mark.full
def test_nodes_of_pytorch_and_keras_show_their_attributes_and_histograms():
    torch, keras = pytest.importorskip("torch"), pytest.importorskip("keras")
    images = np.random.default_rng(0).standard_normal((2, 8, 8, 8)).astype(np.float32)
    module = torch.nn.Sequential(torch.nn.Conv2d(8, 2, 3, stride=(2, 3)), torch.nn.ReLU()).eval()
    layers = [keras.Input((8, 8, 8)), keras.layers.Conv2D(2, 3, (2, 3), activation="relu")]
    for graph in (
        lt.import_graph(module, example_inputs=images),
        lt.import_graph(keras.Sequential(layers)),
    ):
        scene = scene_of(lt.view_graph(graph, data=images))
        (conv,) = (box for box in scene["boxes"] if box.get("kind") == "product")
        assert any("2 3" in text.replace(",", "") for _, text in conv["attributes"])
        assert sum(scene["tensors"][conv["outputs"][0]]["counts"]) == 2 * 2 * 3 * 2


def test_a_histogram_by_an_imported_name_goes_to_that_layers_result():
    net = Net(x=("N", 2, 4, 4))
    graph = transformed(net.model(output := net.conv("x", 2, 3, 1, 1)), net.data(2))
    scene = scene_of(lt.view_graph(graph, {"conv0": np.arange(70)}))
    assert [each["name"] for each in scene["tensors"] if each.get("edges") == [0, 69]] == [output]


def test_the_viewer_refuses_a_graph_past_its_limit(graph, monkeypatch):
    monkeypatch.setattr("lt_sdk.visuals.viewer.MAX_VIEWED_NODES", 3)
    with pytest.raises(lt.ModelError, match="the viewer draws from 1 to 3"):
        lt.view_graph(graph)


def test_a_digital_chip_is_explored_on_some_of_the_samples():
    net = Net(x=("N", 8))
    model, data = net.model(net("MatMul", "x", net.weights(8, 4))), net.data(300)
    explorer = lt.explore_chip(model, data, config=lt.get_default_config())
    clean = explorer.report
    assert clean.samples == 200 and "200 of the 300 samples" in explorer.html
    explorer.controls["sim_params.analog_params.bit_error_rate"].value = 1e-3
    assert explorer.report.agreement < clean.agreement
    assert explorer.history.column("sim_params.analog_params.bit_error_rate") == [0, 1e-3]
    with pytest.raises(lt.InputError, match="max_samples"):
        lt.explore_chip(model, data, max_samples=0)


@pytest.mark.parametrize(
    ("explore", "result"), [(lt.explore_calibration, "Rounding error"), (lt.explore_chip, "Energy")]
)
def test_an_explorer_shows_a_refusal_and_then_goes_on(explore, result):
    net = Net(x=("N", 8))
    model, data = net.model(net("MatMul", "x", net.weights(8, 4))), net.data(8)
    config = lt.get_default_config().replace({"hw_specs.weight_precision": 14})
    explorer = explore(model, data, config=config)
    explorer.controls["hw_specs.input_precision"].value = 12
    shown = "".join(Page(explorer.html).texts)
    assert "the limit is 32" in shown and explorer.config == config
    assert 'Lower "Input bits"' in shown and result in shown
    assert not [path for path in explorer.controls if "." in path and path in shown]
    explorer.controls["hw_specs.input_precision"].value = 3
    expected = lt.evaluate(model, data, config=config.replace({"hw_specs.input_precision": 3}))
    (error,) = expected.relative_error.values()
    assert f"{error:.2%}" in Page(explorer.html).texts


def test_a_layer_s_clipped_share_is_one_figure_wherever_it_is_shown():
    net = Net(x=("N", 64))
    model, data = net.model(net("MatMul", net("Relu", "x"), net.weights(64, 4))), net.data(16)
    changes = {"sw_config.activation_calibration": "percentile", "sw_config.percentile": 90}
    explorer = lt.explore_calibration(model, data, config=lt.get_default_config().replace(changes))
    report = explorer.report
    (grid,) = (node.quantization for node in report.graph.nodes if node.quantization)
    share = np.mean(np.round(data["x"] / grid.input_scale) > 255)
    assert 0.04 < share == pytest.approx(report.clipping_rates()[0]["input_clipping_rate"])
    assert f"{share:.3%}" in Page(explorer.html).texts
    for view in (
        lt.view_graph(report.graph, data=data),
        lt.view_graph(report.graph, {"relu0": np.maximum(data["x"], 0)}),
    ):
        (box,) = (each for each in scene_of(view)["boxes"] if each.get("range"))
        assert box["clipped"] == dict(box["scales"])["clipped in calibration"] == f"{share:.3%}"


def test_a_report_names_its_model_and_its_preset(tmp_path):
    net = Net(x=("N", 4))
    model = net.model(net("MatMul", "x", net.weights(4, 4)))
    (path := tmp_path / "mine.onnx").write_bytes(model.SerializeToString())
    config = lt.get_default_config("bravo").replace({"hw_specs.output_precision": 6})
    with pytest.warns(lt.LTWarning, match="No calibration data"):
        graph = lt.transform_graph(lt.import_graph(path), config)
    report = lt.evaluate(graph, net.data(2), engine="reference")
    assert [report.to_dict()[key] for key in ("model", "preset")] == ["mine.onnx", "bravo"]
    assert "mine.onnx on bravo, with 1 change<" in report._repr_html_()


def test_the_chip_explorer_has_systems_and_their_datasheets():
    net = Net(x=("N", 32, 8))
    model, data = net.model(net("MatMul", "x", net.weights(8, 4))), net.data(2)
    explorer = lt.explore_chip(model, data, config=lt.get_default_config())
    changes = {"hw_specs.num_cores": 4, "hw_specs.num_chips": 2}
    for path, value in changes.items():
        explorer.controls[path].value = value
    assert explorer.config == (config := lt.get_default_config().replace(changes))
    first, _, last = explorer.history
    assert last["area_mm2"] == lt.datasheet(config).area_mm2 > 2 * first["area_mm2"]
    assert last["tops"] == pytest.approx(8 * first["tops"])
    assert f"{last['area_mm2']:,.1f}" in Page(explorer.html).texts


def test_the_chip_explorer_has_memories_and_a_clock():
    net = Net(x=("N", 512))
    model, data = net.model(net("MatMul", "x", net.weights(512, 384))), net.data(2)
    explorer = lt.explore_chip(model, data, config=lt.get_default_config())
    changes = {"sram.capacity_gb": 0.000125, "dram.gb_per_s": 1, "clock_ghz": 2}
    changes = {f"hw_specs.{name}": value for name, value in changes.items()}
    for path, value in changes.items():
        explorer.controls[path].value = value
    assert explorer.config == lt.get_default_config().replace(changes)
    assert explorer.report.bound == "dram" != explorer.history[0]["bound"]
    assert "SRAM: 125 kB" in Page(explorer.html).texts


@pytest.mark.parametrize(
    "changes",
    [{}, {"hw_specs.num_cores": 4}, {"hw_specs.sram.capacity_gb": 4e-5}],
    ids=["one core", "four cores", "in pieces"],
)
def test_the_tiles_that_are_drawn_cover_each_weight_once(changes):
    net = Net(x=("N", 200, 100))
    model = net.model(net("MatMul", "x", net.weights(100, 300)))
    config = lt.get_default_config("bravo").replace(changes)
    (program,) = lt.compile_graph(lt.transform_graph(lt.import_graph(model), config, net.data(1)))
    vectors = np.zeros((100, 300), int)
    for (rows, columns), count in tiles_of(program)["matmul0"].items():
        assert len(rows) <= 64 and len(columns) <= 64
        vectors[np.ix_(rows, columns)] += count
    assert (vectors == 200).all()
    assert "100 \u00d7 300" in lt.plot_tiles(program, "matmul0").axes[0].get_title("left")


def test_saved_outputs_need_no_kernel_and_no_trust_and_the_guide_s_pictures_are_described():
    for path in Path(__file__).parents[1].glob("nbs/**/[!.]*.ipynb"):
        cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
        for cell in cells if ".ipynb_checkpoints" not in path.parts else ():
            for data in (each.get("data", {}) for each in cell.get("outputs", ())):
                html = "".join(data.get("text/html", ""))
                assert not any("widget" in kind for kind in data), path
                assert "<iframe" not in html or "lt-still" in html, path
                assert 'class="lt-tiles"' not in html or "<i>: </i>" in html, path
                if "image/png" in data and path.parent.name == "guide":
                    assert "#| fig-alt:" in "".join(cell["source"]), path
