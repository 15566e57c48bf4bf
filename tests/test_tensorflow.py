"""TensorFlow, Keras and TensorFlow Lite models, checked against TensorFlow itself."""

import importlib
import subprocess
import sys

import numpy as np
import pytest

import lt_sdk as lt
from lt_sdk.exporters.tf_export import LGF_ATTRIBUTE, to_tensorflow
from lt_sdk.frontends.tensorflow.importer import from_tensorflow, read_tensorflow
from lt_sdk.frontends.tensorflow.tflite import read_tflite
from lt_sdk.pipeline.simulate import run_in_float
from lt_sdk.proto.lgf_pb2 import LGF
from lt_sdk.runtime import stages

pytestmark = pytest.mark.full
CONFIG = lt.get_default_config()


@pytest.fixture(scope="module")
def tf():
    return importlib.import_module("tensorflow")


@pytest.fixture(scope="module")
def keras(tf):
    return importlib.import_module("keras")


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def traced(tf, function, x, batch=None):
    spec = tf.TensorSpec((batch, *x.shape[1:]), name="x")
    return from_tensorflow(tf.function(function, autograph=False).get_concrete_function(spec))


def on_host(graph):
    return {row.op_type: row.reason for row in graph.placement() if not row.supported}


def check(imported, x, expected):
    """All of it is on the device, with TensorFlow's meaning and the device's precision."""
    graph = lt.transform_graph(imported, CONFIG, x)
    assert on_host(graph) == {}
    (floats,) = run_in_float(graph, {graph.inputs[0].name: x}, CONFIG).values()
    np.testing.assert_allclose(floats, expected, atol=1e-4, rtol=1e-4)
    (result,) = lt.run_functional_simulation(graph, x, CONFIG, engine="reference").values()
    assert np.linalg.norm(result - expected) <= 0.06 * np.linalg.norm(expected)


LAYERS = {
    "conv": lambda k, x: k.Conv2D(5, (3, 2), strides=2, padding="same")(x),
    "dilated": lambda k, x: k.Conv2D(5, 3, dilation_rate=(2, 3), padding="same")(x),
    "grouped": lambda k, x: k.Conv2D(6, 3, groups=2)(x),
    "depthwise": lambda k, x: k.DepthwiseConv2D(3, depth_multiplier=2, dilation_rate=2)(x),
    "separable": lambda k, x: k.SeparableConv2D(3, 3, strides=2, activation="relu6")(x),
    "causal": lambda k, x: k.Conv1D(3, 3, dilation_rate=2, padding="causal")(k.Reshape((-1, 4))(x)),
    "volume": lambda k, x: k.MaxPool3D()(k.Conv3D(3, 2)(k.Reshape((8, 7, 4, 1))(x))),
    "batch_norm": lambda k, x: k.BatchNormalization()(k.Conv2D(3, 1)(x)),
    "layer_norm": lambda k, x: k.LayerNormalization()(k.Dense(16)(x)),
    "pools": lambda k, x: k.AvgPool2D(3, 2, "same")(k.MaxPool2D(2, 1, "same")(x)),
    "head": lambda k, x: k.Dense(3, activation="softmax")(k.GlobalAvgPool2D()(x)),
    "activations": lambda k, x: k.Concatenate()(
        [
            k.Activation(name)(x)
            for name in (
                "gelu",
                "silu",
                "selu",
                "elu",
                "hard_silu",
                "mish",
                "leaky_relu",
                "softsign",
                "log_softmax",
            )
        ]
    ),
    "borders": lambda k, x: k.Flatten()(k.Cropping2D((1, 2))(k.ZeroPadding2D(((0, 2), (3, 1)))(x))),
    "unrolled": lambda k, x: k.SimpleRNN(4, unroll=True)(k.Reshape((4, 56))(x / 4)),
    "attention": lambda k, x: k.MultiHeadAttention(2, 4)(y := k.Reshape((14, 16))(x), y),
}


@pytest.mark.parametrize("name", LAYERS)
def test_keras_layers(keras, name):
    x, data = keras.Input((8, 7, 4)), normal(3, 8, 7, 4)
    model = keras.Model(x, LAYERS[name](keras.layers, x))
    for weight in model.weights:
        values = normal(*weight.shape) / 4
        weight.assign(0.5 + np.abs(values) if "variance" in weight.name else values)
    check(from_tensorflow(model), data, model(data).numpy())


FUNCTIONS = {
    "explicit_padding": lambda tf, x: tf.nn.conv2d(
        x, normal(2, 3, 4, 3), (2, 1), [[0, 0], [1, 2], [0, 3], [0, 0]]
    ),
    "fused_norm": lambda tf, x: tf.compat.v1.nn.fused_batch_norm(
        x, *np.abs(normal(4, 4)), is_training=False
    )[0],
    "channel_bias": lambda tf, x: tf.nn.bias_add(x, normal(6), "NCHW"),
    "products": lambda tf, x: tf.matmul(x, tf.tanh(x), transpose_b=True),
    "einsum": lambda tf, x: tf.einsum("...ij,jkl->...lik", x, normal(4, 2, 3)),
    "slices": lambda tf, x: (
        x[:, -2, tf.newaxis, ..., 3:0:-2] * tf.slice(x, [0, 1, 0, 2], [-1, 1, -1, 2])
    ),
    "splits": lambda tf, x: (
        tf.concat(tf.split(x, [1, 3], -1)[::-1], 3) - tf.concat(tf.split(x, 2, 1)[::-1], 1)
    ),
    "stacks": lambda tf, x: tf.stack(tf.unstack(x, axis=2)[::-1], -1),
    "reductions": lambda tf, x: tf.reduce_sum(x, (1, -1)) * tf.reduce_min(tf.reduce_max(x, 1), 2),
    "arithmetic": lambda tf, x: tf.add_n([x, tf.exp(x) / (1 + x**2), tf.sqrt(tf.abs(x))]),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_operators(tf, name):
    x, function = normal(3, 6, 5, 4), lambda x: FUNCTIONS[name](tf, x)
    check(traced(tf, function, x), x, function(tf.constant(x)).numpy())


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda tf, x: tf.pad(x, [[0, 0], [1, 1], [0, 0], [0, 0]], constant_values=2), "zeros"),
        (lambda tf, x: tf.nn.max_pool(x, [1, 1, 1, 2], [1, 1, 1, 2], "VALID"), "channels"),
        (lambda tf, x: tf.einsum("biij,jk->bik", x, normal(4, 2)), "diagonal"),
    ],
)
def test_other_forms_stay_on_the_host(tf, function, reason):
    x = normal(2, 4, 4, 4)
    graph = lt.transform_graph(traced(tf, lambda x: function(tf, x), x), CONFIG, x)
    assert reason in "".join(on_host(graph).values())
    result = lt.run_functional_simulation(graph, x)["output_0"]
    np.testing.assert_allclose(result, function(tf, x), atol=1e-5)


def mixed(tf):
    """ONNX has no Lgamma. The loop's list is made before the first product, and filled after."""

    def function(x):
        hidden = tf.math.lgamma(tf.abs(x @ normal(8, 6)) + 2)
        sums = tf.transpose(tf.scan(lambda a, b: a / 2 + b, tf.transpose(hidden)))
        y = tf.reshape(sums, tf.shape(hidden)) @ normal(6, 3)
        return {"y": y, "turned": tf.transpose(hidden), "best": tf.argmax(y, 1), "again": x}

    return function


def test_host_nodes_survive_lgf(tf, tmp_path):
    x = normal(5, 8)
    graph = lt.transform_graph(traced(tf, mixed(tf), x), CONFIG, x)
    assert "no Lgamma" in on_host(graph)["Lgamma"] and "MatMul" not in on_host(graph)
    outputs, expected = lt.run_functional_simulation(graph, x), mixed(tf)(tf.constant(x))["y"]
    assert np.linalg.norm(outputs["y"] - expected) < 0.05 * np.linalg.norm(expected)
    lt.export_graph(graph, tmp_path / "graph.lgf")
    np.save(tmp_path / "x.npy", x)
    script = """
import sys, numpy as np, lt_sdk as lt, lt_sdk.exporters.tf_export
import lt_sdk.frontends.tensorflow.framework
from lt_sdk.frontends.tensorflow.table import CONVERTERS
assert {"Conv2D", "Relu", "Pad", "SpaceToBatchND"} < set(CONVERTERS)
assert "tensorflow" not in sys.modules
np.savez("y.npz", **lt.run_functional_simulation(lt.import_graph("graph.lgf"), np.load("x.npy")))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    np.testing.assert_equal(dict(np.load(tmp_path / "y.npz")), outputs)


def test_export_without_transforms(tf):
    x = normal(5, 8)
    results = to_tensorflow(traced(tf, mixed(tf), x), CONFIG)(x=x)
    for name, expected in mixed(tf)(tf.constant(x)).items():
        np.testing.assert_allclose(results[name], expected, atol=1e-5)


@pytest.mark.parametrize("batch", [None, 2])
def test_export_equals_the_simulation(tf, batch, monkeypatch):
    x, config = normal(7, 8), CONFIG.replace({"sim_params.compiled_batch_size": batch or 1})
    graph = lt.transform_graph(traced(tf, mixed(tf), x, batch), config, x)
    function, programs = to_tensorflow(graph, config), lt.compile_graph(graph, config)
    monkeypatch.setattr(stages, "compile_together", None)
    for count in (1, 4, 7):
        results = {name: value.numpy() for name, value in function(x[:count]).items()}
        np.testing.assert_equal(results, lt.run_functional_simulation(graph, x[:count], config))
    assert function.experimental_get_tracing_count() == 1
    library = function.get_concrete_function().graph.as_graph_def().library
    nodes = [node for body in library.function for node in body.node_def]
    held = [node.attr[LGF_ATTRIBUTE].s for node in nodes if node.op == "PyFunc"]
    assert len(held) == len(programs) > 1 and "Lgamma" in {node.op for node in nodes}
    for blob in held:
        assert all(node.supported for node in lt.import_graph(LGF.FromString(blob)).nodes)
    with pytest.raises(lt.LTError, match="hw_specs"):
        to_tensorflow(graph, lt.get_default_config("bravo"))


def test_names_in_every_format(tf, keras, tmp_path):
    left, right = keras.Input((4,), name="Zeta"), keras.Input((4,), name="alpha")
    difference = keras.layers.Subtract(name="gap")([left, right])
    model = keras.Model([left, right], [keras.layers.Dense(2, name="score")(left), difference])
    data = {"Zeta": normal(3, 4), "alpha": normal(3, 4)[::-1].copy()}
    expected = dict(zip(("score", "gap"), model(list(data.values())), strict=True))
    serve = tf.function(lambda a, b: dict(zip(expected, model([a, b]), strict=True)))
    specs = [tf.TensorSpec((None, 4), name=name) for name in data]
    tf.saved_model.save(model, tmp_path / "saved", serve.get_concrete_function(*specs))
    model.save(tmp_path / "model.keras")
    model.save(tmp_path / "model.h5")
    for name in ("model.keras", "model.h5", "saved", "saved/saved_model.pb"):
        graph = read_tensorflow(tmp_path / name)
        assert {edge.name: edge.batch_axis for edge in graph.inputs} == dict.fromkeys(data, 0)
        for outputs in (
            lt.run_functional_simulation(graph, data),
            to_tensorflow(graph, CONFIG)(**data),
        ):
            assert set(outputs) == set(expected)
            for key, value in expected.items():
                np.testing.assert_allclose(outputs[key], value, atol=1e-5)
    with pytest.raises(tf.errors.InvalidArgumentError, match="same number of samples"):
        to_tensorflow(lt.transform_graph(graph, CONFIG, data), CONFIG)(normal(2, 4), normal(3, 4))


@pytest.mark.parametrize("suffix", [".keras", ".h5"])
def test_code_in_a_file_is_refused(keras, tmp_path, suffix):
    path = tmp_path / f"model{suffix}"
    keras.Sequential([keras.Input((2,)), keras.layers.Lambda(lambda x: x * 2)]).save(path)
    with pytest.raises(lt.LTError, match=r"(?s)never run from a file.*Lambda"):
        read_tensorflow(path)


@pytest.mark.parametrize("name", ["a.h5", "a.keras", "saved_model.pb", "a.pb", "a.tflite"])
@pytest.mark.parametrize("content", [None, b"", b"not a model at all", b"\x1c\0\0\0TFL3\0\0"])
def test_bad_files(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(lt.LTError, match=name):
        (read_tflite if name.endswith("lite") else read_tensorflow)(tmp_path / name)


def test_models_that_cannot_be_frozen(tf, keras):
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer([1], [2.0]), 0.0)
    with pytest.raises(lt.LTError, match="look-up tables"):
        traced(tf, lambda x: table.lookup(tf.cast(x, tf.int32)), normal(1, 2))
    with pytest.raises(lt.LTError, match="doesn't declare its inputs"):
        from_tensorflow(keras.Sequential([keras.layers.Dense(2)]))


def test_tflite_operator_without_a_translation(tf, tmp_path):
    function = tf.function(tf.linalg.cholesky).get_concrete_function(tf.TensorSpec((4, 4)))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function], tf.Module())
    converter.allow_custom_ops = True
    (tmp_path / "model.tflite").write_bytes(converter.convert())
    with pytest.raises(lt.LTError, match=r"can't translate.*Cholesky"):
        read_tflite(tmp_path / "model.tflite")


def test_a_pinned_dilated_convolution_stays_on_the_host(keras):
    layer, x = keras.layers.DepthwiseConv2D(3, dilation_rate=2), normal(2, 7, 7, 2)
    model = keras.Sequential([keras.Input(x.shape[1:]), layer])
    config = CONFIG.replace({"sw_config.host_op_types": ["DepthwiseConv2dNative"]})
    graph = lt.transform_graph(from_tensorflow(model), config, x)
    assert "host_op_types" in on_host(graph)["DepthwiseConv2dNative"]
    (result,) = lt.run_functional_simulation(graph, x, config).values()
    np.testing.assert_allclose(result, model(x), atol=0.02)


def products_on_device(graph):
    rows = [
        row
        for row in graph.placement()
        if "Conv" in row.op_type or row.op_type in ("MatMul", "Gemm")
    ]
    assert all(row.reason == "runs on the device" for row in rows)
    return len(rows)


@pytest.mark.parametrize(
    "name", ["pretrainedResnet.h5", "pretrainedResnet.tflite", "pretrainedResnet_quant.tflite"]
)
def test_published_resnets(reference, record, name):
    path = reference / "tensorflow" / name
    images = np.load(reference / "cifar10_test_200.npz")["images"].astype(np.float32)
    expected = np.load(path.with_name(f"{path.stem}_expected.npz"))["classes"]
    imported = read_tensorflow(path) if path.suffix == ".h5" else read_tflite(path)
    if quantized := "quant" in name:
        images = (images - 128).astype(np.int8)
    graph = lt.transform_graph(imported, CONFIG, None if quantized else images[:32])
    assert products_on_device(graph) == 10 and not graph.meta.warnings
    ((key, outputs),) = lt.run_functional_simulation(graph, images).items()
    agreement = (outputs.argmax(1) == expected).mean()
    record(f"`{name}`", {"the same class": f"{agreement:.1%}"})
    assert agreement >= 0.9 and outputs.dtype == images.dtype
    np.testing.assert_equal(to_tensorflow(graph, CONFIG)(images[:3])[key].numpy(), outputs[:3])


def test_published_keyword_spotter(tf, reference):
    folder, x = reference / "tensorflow" / "kws_ref_model", 5 * normal(32, 49, 10, 1)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        saved = tf.compat.v1.saved_model.load(session, ["serve"], str(folder))
        signature = saved.signature_def["serving_default"]
        ((name, feed),), ((key, fetch),) = signature.inputs.items(), signature.outputs.items()
        expected = session.run(fetch.name, {feed.name: x})
    imported = read_tensorflow(folder)
    floats = lt.run_functional_simulation(imported, {name: x})[key]
    np.testing.assert_allclose(floats, expected, atol=1e-4)
    graph = lt.transform_graph(imported, CONFIG, x)
    assert products_on_device(graph) == 10
    error = np.linalg.norm(lt.run_functional_simulation(graph, x)[key] - expected) / np.linalg.norm(
        expected
    )
    print(f"kws_ref_model: relative error {error:.1%}; on the host: {list(on_host(graph))}")
    assert error < 0.08
