"""QONNX in and out, and FINN networks on the device. The oracles are qonnx and net.run."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest
from networks import ENGINES, configured
from onnx.parser import parse_model
from qonnx.core.modelwrapper import ModelWrapper
from qonnx.core.onnx_exec import execute_onnx
from qonnx.transformation.infer_shapes import InferShapes
from random_finn import TYPES, assert_same, random_network

import lt_sdk as lt
from lt_sdk import finn
from lt_sdk.zoo.assembly import Assembly

pytestmark = pytest.mark.filterwarnings("error::lt_sdk.LTWarning")
FORMATS = Path(__file__).parent / "formats"
PRODUCTS = ("Conv", "MatMul", "Gemm", "ConvolutionLayer", "MatrixVectorLayer", "MatrixMatrixLayer")


def on_delta(model, x, config=None, engine="jax"):
    graph = lt.transform_graph(lt.import_graph(model), config)
    products = [row for row in graph.placement() if row.op_type in PRODUCTS]
    assert products and all(row.reason == "runs on the device" for row in products)
    return lt.run_functional_simulation(graph, x, engine=engine)


def only(outputs):
    (array,) = outputs.values() if isinstance(outputs, dict) else [outputs]
    return array.reshape(len(array), -1)


@pytest.mark.parametrize("seed", [seed for seed, kind in enumerate(TYPES) if "32" not in kind][::2])
def test_qonnx_runs_what_we_write_and_we_read_it_back(seed):
    net, x, expected = random_network(seed, depth=6)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = finn.to_qonnx(finn.lower(net) if seed % 4 else net, batch_size=len(x))
    onnx.checker.check_model(model)
    if not caught:  # Integers beyond float32 are warned of.
        assert_same(execute_onnx(ModelWrapper(model), {"x": np.float32(x)}), expected)
        back = finn.from_qonnx(model).run(x)
        back = back if isinstance(back, dict) else dict.fromkeys(expected, back)
        assert_same({name: back[name].reshape(expected[name].shape) for name in back}, expected)


def check_on_the_device(seed, engine):
    net, x, expected = random_network(seed)
    net = [net, finn.streamline(net), finn.lower(net)][seed % 3]
    imported = lt.LightGraph.from_lgf(lt.import_graph(net).to_lgf())
    assert_same(lt.run_functional_simulation(imported, x), expected)
    graph = lt.transform_graph(imported, configured(dimension=16) if seed % 2 else None)
    outputs = lt.run_functional_simulation(graph, x[:4], engine=engine)
    assert_same(outputs, {name: array[:4] for name, array in expected.items()})
    assert all(outputs[each.name].dtype == each.img.dtype.storage for each in net.outputs)
    on_host = [net[row.name] for row in graph.placement() if not row.supported]
    assert all(layer.W.dtype == "float" for layer in on_host if layer.type in PRODUCTS)


@pytest.mark.parametrize("seed", range(len(TYPES)))
def test_random_networks_are_exact_on_delta(seed):
    check_on_the_device(seed, "jax" if seed % 11 == 0 else "reference")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 160))
def test_more_random_networks_are_exact_on_delta(seed):
    check_on_the_device(seed, "jax")


class Export(Assembly):
    """Models with the nodes that Brevitas writes. Its scales here are powers of two."""

    def __init__(self):
        super().__init__()
        self.rng = np.random.default_rng(0)

    def __call__(self, op_type, *inputs, **attributes):
        return self.add(op_type, f"{op_type}_{len(self.nodes)}", *inputs, **attributes)

    def quant(self, x, scale, bits, zero=0, **form):
        form = {"signed": 1, "narrow": 0, "domain": "qonnx.custom_op.general", **form}
        return self("Quant", x, np.asarray(scale), np.asarray(zero), np.asarray(bits), **form)

    def weights_of(self, *shape):
        scales = 2.0 ** self.rng.integers(-3, -1, (shape[0], *[1] * (len(shape) - 1)))
        return self.quant(self.rng.normal(0, 0.4, shape), scales, 3, narrow=1)

    def conv(self, x, *shape, **window):
        y = self(
            "Conv", x, self.weights_of(*shape), self.rng.integers(-4, 4, shape[0]) / 8, **window
        )
        statistics = [*self.rng.normal(size=(3, shape[0])), self.rng.uniform(1, 9, shape[0])]
        return self("BatchNormalization", y, *statistics)

    def closed(self, x, features):
        self("Gemm", self("Flatten", x), self.weights_of(5, features), np.arange(5), transB=1)
        model = self.finish("export", (2, 6, 6), 5)
        for info in (*model.graph.input, *model.graph.output):
            info.type.tensor_type.shape.dim[0].dim_value = 8
        model.opset_import.add(domain="qonnx.custom_op.general", version=1)
        return model


def plain(net, x):
    x = net.quant(net("Relu", net.conv(x, 4, 2, 3, 3, pads=[1] * 4)), 0.25, 3, signed=0)
    return net("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), 36


def awkward(net, x):
    x = net(
        "Clip", net.conv(x, 4, 2, 2, 2, pads=[0, 1, 1, 0], dilations=[2, 1]), *np.array([-1, 2])
    )
    x = net.quant(x, 0.25, 5, zero=3, rounding_mode="FLOOR")
    x = net.quant(net.conv(x, 3, 4, 1, 1, strides=[2, 2]), 2**-8, 10)
    return net(
        "Transpose",
        net("Relu", net.quant(net("Add", x, np.array(2)), 2**-6, 8, signed=0)),
        perm=[0, 2, 3, 1],
    ), 27


def signs(net, x):
    x = net(
        "BipolarQuant", net.conv(x, 4, 2, 3, 3), np.array(0.5), domain="qonnx.custom_op.general"
    )
    x = net("Sign", net("Conv", x, net.rng.choice([-0.5, 0.5], (3, 4, 3, 3)), pads=[1] * 4))
    return net.quant(net("GlobalAveragePool", x), 2**-4, 4), 3


def residual(net, x):
    y = net.quant(net("Relu", net.conv(x, 4, 2, 3, 3, pads=[1] * 4)), 0.25, 4, signed=0)
    y = net.add("Add", "culprit", net.conv(y, 2, 4, 3, 3, pads=[1] * 4), x)
    return net.quant(net("Relu", y), 0.25, 4, signed=0), 72


def grouped(net, x):
    y = net.add("Conv", "culprit", x, net.weights_of(4, 1, 3, 3), group=2)
    return net.quant(y, 2.0 ** np.arange(-2, 2).reshape(1, 4, 1, 1), 4), 64


def channels_last(net, x):
    turned = net("Transpose", x, perm=[0, 3, 1, 2])
    y = net.add("Conv", "culprit", turned, net.weights_of(3, 6, 1, 3))
    return net.quant(net("MatMul", net.quant(y, 0.5, 4), net.quant(np.eye(4), 0.5, 3)), 1, 3), 24


def bare_relu(net, x):
    return net.add("Relu", "culprit", net("Conv", x, net.weights_of(3, 2, 5, 5))), 12


@pytest.mark.parametrize(
    "body", [plain, awkward, signs, residual, grouped, channels_last, bare_relu]
)
def test_brevitas_style_exports(body):
    net, x = Export(), np.random.default_rng(1).normal(size=(8, 2, 6, 6)).astype(np.float32)
    model = net.closed(*body(net, net.quant("image", 0.125, 5)))
    expected = execute_onnx(ModelWrapper(model).transform(InferShapes()), {"image": x})["logits"]
    assert len(np.unique(expected, axis=0)) > 4
    results = [on_delta(model, x, engine="reference")]
    results.append(lt.run_functional_simulation(lt.import_graph(model), x))
    if any(node.name == "culprit" for node in model.graph.node):
        with pytest.raises(lt.ModelError, match="Node 'culprit'"):
            finn.from_qonnx(model)
    else:
        results += [finn.from_qonnx(model).run(x), finn.streamline(finn.from_qonnx(model)).run(x)]
    for result in results:
        np.testing.assert_array_equal(only(result), expected)


@pytest.fixture(scope="module")
def binarized():
    example = lt.zoo.fashion_mnist_binarized()
    net = finn.streamline(finn.from_qonnx(example.model))
    return example.model, net, example.images[:2]


@pytest.mark.parametrize(
    "source", [pytest.param(0, marks=pytest.mark.full), 1], ids=["qonnx", "finn"]
)
def test_the_road_keeps_every_bit(binarized, source, tmp_path):
    _, net, x = binarized
    graph = lt.transform_graph(lt.import_graph(binarized[source]))
    (program,) = lt.compile_graph(graph)
    assert "threshold" in lt.disassemble(program)
    for name in ("net.lgf", "net.onnx"):
        lt.export_graph(graph, tmp_path / name)
    for engine, name in zip(ENGINES, ("net.lgf", "net.onnx"), strict=True):
        outputs = lt.run_functional_simulation(lt.import_graph(tmp_path / name), x, engine=engine)
        np.testing.assert_array_equal(only(outputs), only(net.run(x)))
    (exported,) = lt.runtime.session(tmp_path / "net.onnx").run(None, {"image": x})
    np.testing.assert_array_equal(only(exported), only(net.run(x)))


def test_a_network_file_on_the_road(tmp_path):
    layers = [
        finn.InputLayer("pixels", ((3, 1, 1), "int4")),
        finn.MatrixVectorLayer("dense", [[1, 2, 3]]),
    ]
    net, x = finn.Network([*layers, finn.OutputLayer("sum")]), np.full((1, 3, 1, 1), 7)
    net.save(tmp_path / "net.json")
    imported = lt.import_graph(tmp_path / "net.json")
    assert [edge.name for edge in (*imported.inputs, *imported.outputs)] == ["pixels", "sum"]
    lt.export_graph(imported, tmp_path / "again.json")
    assert finn.load(tmp_path / "again.json") == net
    lt.export_graph(imported, tmp_path / "plain.onnx")
    assert lt.runtime.session(tmp_path / "plain.onnx").run(None, {"pixels": np.int8(x)}) == [42]

    config = lt.get_default_config().replace({"sw_config.host_nodes": ["dense"]})
    assert not lt.transform_graph(imported, config).placement()[0].supported
    with pytest.raises(lt.InputError, match="'pixels' holds 8, which is outside its type int4"):
        lt.run_functional_simulation(lt.transform_graph(imported), x + 1)


def test_a_report_says_nothing_of_calibration_unless_an_adc_used_it():
    layers = [
        finn.InputLayer("x", ((2, 1, 1), "uint4")),
        finn.MatrixVectorLayer("dense", np.eye(2)),
    ]
    net, x = finn.Network([*layers, finn.OutputLayer("y")]), np.arange(8).reshape(4, 2, 1, 1)
    for chip, told in (("delta", False), ("bravo", True)):
        report = lt.evaluate(net, x, config=lt.get_default_config(chip), engine="reference")
        assert any("calibration" in text for text in report.warnings) == told


def test_several_inputs_with_awkward_names(tmp_path):
    net = finn.Network(
        [
            finn.InputLayer("/ä", ((2, 1, 2), "bipolar"), interleaved=True),
            finn.MatrixVectorLayer("/ä/Cast", [[1, 2, 4, 8]]),
            finn.OutputLayer("/ä/Cast/IntegerMatMul"),
            finn.InputLayer("<b>", ((1, 1, 1), "uint32")),
            finn.OutputLayer("<b>/Cast"),
        ]
    )
    x = {"/ä": np.reshape([1, 1, -1, -1], (1, 2, 1, 2)), "<b>": np.full((1, 1, 1, 1), 2**32 - 1)}
    net.save(tmp_path / "net.json")
    for outputs in (net.run(x), on_delta(tmp_path / "net.json", x, engine="reference")):
        assert [outputs[each.name].item() for each in net.outputs] == [1 - 2 + 4 - 8, 2**32 - 1]


def published(reference, name):
    stored = np.load(reference / "finn" / f"{name}_expected.npz")
    if "inputs" in stored:
        return stored["inputs"], stored["outputs"]
    if name.startswith("TFC"):
        pixels = np.load(reference / "mnist" / "test_set.npz")["images"][:1000]
        return pixels.reshape(-1, 1, 28, 28) / np.float32(255), stored["logits"]
    pixels = np.load(reference / "cifar10_test_200.npz")["images"].transpose(0, 3, 1, 2)
    return np.float32(np.round((pixels / 255 * 2 - 1) * 128).clip(-128, 127)), stored["logits"]


@pytest.mark.parametrize("name", ["TFC_1W1A", "TFC_2W2A"])
def test_the_published_tfc_networks(reference, name):
    (x, expected), path = published(reference, name), reference / "finn" / f"{name}.onnx"
    net = finn.from_qonnx(path)
    lean = finn.streamline(net)
    for result in (net.run(x), lean.run(x), on_delta(lean, x)):
        np.testing.assert_allclose(only(result), expected, atol=1e-4)
    for model in (path, net):
        np.testing.assert_allclose(
            only(on_delta(model, x[:4], engine="reference")), expected[:4], atol=1e-4
        )
    floats = [layer.type for layer in lean.layers if layer.source.dtype == "float"]
    assert floats == ["InputLayer", "ThresholdLayer", "LinearLayer", "OutputLayer"]


def test_the_published_multithreshold_network(reference):
    x, classes = published(reference, "tfc_multithreshold")
    path = reference / "finn" / "tfc_multithreshold.onnx"
    with pytest.warns(lt.LTWarning, match="scores before 'TopK_0'"):
        net = finn.from_qonnx(path)
    for scores in (net.run(x), on_delta(finn.streamline(net), x, engine="reference")):
        np.testing.assert_array_equal(only(scores).argmax(1), classes)
    np.testing.assert_array_equal(only(on_delta(path, x, engine="reference"))[:, 0], classes)


@pytest.mark.full
def test_the_published_cnv_network(reference):
    (x, expected), path = published(reference, "cnv_w1a1"), reference / "finn" / "cnv_w1a1.onnx"
    net, lean = finn.from_qonnx(path), finn.streamline(finn.from_qonnx(path, input_type="int8"))
    for result in (net.run(x), on_delta(path, x), on_delta(net, x), on_delta(lean, np.int8(x))):
        np.testing.assert_array_equal(only(result), expected)


@pytest.mark.parametrize(
    ("layout", "rank"),
    [(layout, rank) for layout in ("", "NC", "NCHW") for rank in (2, 3, 4, 5)]
    + [("NWC", 3), ("NWC", 4), ("NHWC", 4), ("NHWC", 5)],
)
def test_multithreshold_finds_the_channels_as_qonnx_does(layout, rank):
    shape, rng = ",".join("3" * rank), np.random.default_rng(0)
    model = parse_model(f"""<ir_version: 8, opset_import: ["" : 17, "qonnx.custom_op.general" : 1]>
        g (float[{shape}] x) => (float[{shape}] y) <float[3, 2] t = {{-2, -1, 0, 0.5, 1, 2}}> {{
            y = qonnx.custom_op.general.MultiThreshold
                <out_dtype = "UINT2", data_layout = "{layout}"> (x, t)
        }}""")
    x = rng.normal(size=(3,) * rank).astype(np.float32)
    expected, imported = execute_onnx(ModelWrapper(model), {"x": x}), lt.import_graph(model)
    for graph in (imported, lt.transform_graph(imported)):
        assert_same(lt.run_functional_simulation(graph, x), expected)


def test_a_product_that_is_cut_into_digits_counts_once():
    weights = np.random.default_rng(0).integers(-31, 32, (64, 16))
    layers = [finn.InputLayer("x", ((16, 1, 1), "float")), finn.MatrixVectorLayer("fc", weights)]
    graph = lt.transform_graph(lt.import_graph(finn.Network([*layers, finn.OutputLayer("y")])))
    assert sum(node.op_type == "IntegerMatMul" for node in graph.nodes) > 1
    assert lt.run_performance_simulation(graph).macs == weights.size


def test_version_1_graphs_of_a_network_give_the_outputs_that_they_gave(tmp_path):
    stored = dict(np.load(FORMATS / "v1_finn_io.npz"))
    imported, transformed = (
        lt.import_graph(FORMATS / f"v1_finn_{each}.lgf") for each in ("imported", "transformed")
    )
    x = stored.pop("x")
    for graph in (imported, lt.transform_graph(imported), transformed):
        assert_same(lt.run_functional_simulation(graph, x, engine="reference"), stored)
    lt.export_graph(imported, tmp_path / "net.json")
    assert finn.load(tmp_path / "net.json") == finn.load(FORMATS / "v1_finn.json")
    assert transformed.inputs[0].values == imported.inputs[0].values is not None
