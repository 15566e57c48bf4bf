"""Models as their authors call them, on inputs of any shape, against the models themselves."""

import numpy as np
import pytest
from networks import Net, assert_close, assert_identical, onnx_runtime, transformed
from onnx.parser import parse_model

import lt_sdk as lt
from lt_sdk.runtime import stages


def run(graph, inputs):
    return lt.run_functional_simulation(graph, inputs, engine="reference")


def evaluated(model, inputs, wanted, **options):
    """The report's float outputs are the model's own, and the device's are near them."""
    report = lt.evaluate(model, inputs, engine="reference", **options)
    wanted = dict(zip(report.outputs, map(np.asarray, wanted), strict=True))
    assert_close(report.float_outputs, wanted, 1e-4)
    assert_close(report.outputs, wanted, 0.05)
    assert not [text for text in report.warnings if "own results" in text]
    return report


@pytest.mark.parametrize("preset", ["delta", "bravo"])
def test_attention_takes_other_lengths_and_compiles_once_for_each(preset, monkeypatch, tmp_path):
    net, compiled, usual = Net(x=("N", "T", 8)), [], stages.compile_together
    monkeypatch.setattr(stages, "compile_together", lambda *a: compiled.append(1) or usual(*a))
    query = net("MatMul", "x", net.weights(8, 8) / 16)
    weights = net("Softmax", net("MatMul", query, net("Transpose", "x", perm=[0, 2, 1])))
    model, config = net.model(net("MatMul", weights, "x")), lt.get_default_config(preset)
    calibration = net.weights(32, 12, 8)
    graph = transformed(model, calibration, config)
    for length, samples in [(2, 3), (30, 2), (2, 1), (30, 3)]:
        x = {"x": net.weights(samples, length, 8)}
        assert_close(found := run(graph, x), onnx_runtime(model, x), 0.05)
    assert len(compiled) == 2
    report = lt.evaluate(model, x, None, config, calibration, "reference")
    assert_identical(report.outputs, found)
    lt.export_graph(graph, tmp_path / "graph.lgf")
    assert_close(run(lt.import_graph(tmp_path / "graph.lgf"), x), onnx_runtime(model, x), 0.05)


def test_a_size_that_the_model_cannot_take_is_refused():
    net = Net(x=("N", "width"))
    graph = transformed(net.model(net("MatMul", "x", net.weights(4, 2))), net.weights(3, 4))
    with pytest.raises(lt.InputError, match=r"doesn't run on the shapes \{'x': \(3, 5\)\}"):
        run(graph, net.weights(3, 5))


def test_a_huge_fixed_batch_is_run_in_small_ones():
    net = Net(x=(789_444, 28, 28))
    weights, x = net.weights(784, 3), net.weights(70, 28, 28)
    model = net.model(net("MatMul", net("Reshape", "x", [789_444, 784]), weights))
    assert evaluated(model, x, [x.reshape(70, -1) @ weights]).samples_per_run == 64
    with pytest.warns(lt.LTWarning, match="random data"):
        assert lt.evaluate(model, engine="reference").samples == 8 * 64


def test_a_product_after_a_loop_is_on_the_device_while_its_shape_holds():
    model = parse_model("""<ir_version: 8, opset_import: ["" : 17]>
    g (float[N, 2] x, int64 n) => (y) <float[2, 1] w = {1, 2}, int64[2] pairs = {-1, 2}> {
        long = Loop(n, , x) <body = b (int64 i, bool c, float[?, ?] a) => (bool d, float[?, ?] z) {
            d = Identity(c)  z = Concat <axis = 1> (a, a)
        }>
        rows = Reshape(long, pairs)
        y = Gemm(rows, w)
    }""")
    inputs = {"x": np.float32([[1, 2], [3, -4], [2, 2]]), "n": np.array(2)}
    report = evaluated(model, inputs, onnx_runtime(model, inputs).values())
    assert report.stats.macs == 8
    with pytest.raises(lt.InputError, match=r"gives the shape \(1, 4\) here, and \(1, 8\)"):
        run(report.graph, inputs | {"n": np.array(1)})


@pytest.fixture
def torch():
    import torch

    torch.manual_seed(0)
    return torch


def module(torch, forward, **parts):
    made = type("Net", (torch.nn.Module,), {"forward": forward})()
    for name, part in parts.items():
        setattr(made, name, part)
    return made.eval()


def called(torch, model, inputs, **options):
    args = inputs if isinstance(inputs, tuple) else (inputs,)
    with torch.no_grad():
        wanted = model(**inputs) if isinstance(inputs, dict) else model(*args)
    return evaluated(model, inputs, torch.utils._pytree.tree_leaves(wanted), **options)


@pytest.mark.full
def test_a_python_loop_over_axis_0(torch):
    def forward(self, x):
        return torch.stack([self.dense(x[t] + self.place[t]) for t in range(len(x))])

    place = torch.nn.Parameter(torch.randn(6, 8))
    model = module(torch, forward, dense=torch.nn.Linear(8, 8), place=place)
    x = torch.randn(6, 3, 8)
    graph = called(torch, model, x, calibration_data=torch.randn(4, 9, 8)).graph
    assert_close(run(graph, x[:3]), {"output": model(x[:3]).detach().numpy()}, 0.05)
    with pytest.raises(lt.InputError, match="fails on the example"):
        run(graph, x[..., :5])


@pytest.mark.full
@pytest.mark.filterwarnings("ignore:PyTorch traced this model")
def test_what_only_many_samples_show(torch):
    def forward(self, x):
        return self.dense(x if x.shape[0] < 40 else -x)

    called(torch, module(torch, forward, dense=torch.nn.Linear(4, 2)), torch.randn(40, 4))


@pytest.mark.full
def test_another_image_size(torch):
    nn = torch.nn
    model = nn.Sequential(nn.Conv2d(2, 4, 3, 2), nn.ReLU(), nn.AdaptiveAvgPool2d(1))
    imported = lt.import_graph(model, example_inputs=torch.randn(2, 2, 6, 6))
    graph, x = lt.transform_graph(imported, None, torch.randn(8, 2, 6, 6)), torch.randn(2, 2, 9, 4)
    assert_close(run(graph, x), {"output": model(x).detach().numpy()}, 0.05)


@pytest.mark.full
def test_time_first_with_a_state_and_labels(torch):
    def forward(self, x, state):
        return self.head(self.rnn(x, state)[0][-1])

    model = module(torch, forward, rnn=torch.nn.LSTM(4, 4), head=torch.nn.Linear(4, 3))
    inputs = torch.randn(3, 5, 4), (torch.randn(1, 5, 4), torch.randn(1, 5, 4))
    report = called(torch, model, inputs, labels=model(*inputs).argmax(1))
    assert (report.samples, report.float_accuracy, report.stats.host_macs) == (5, 1, 0)


@pytest.mark.full
def test_masks_and_plain_keywords(torch):
    def forward(self, mask, x, heat=1.0, axes=(1,), extra=None):
        return self.encoder(x, mask).mean(axes) / heat

    layer = torch.nn.TransformerEncoderLayer(8, 2, 8, batch_first=True)
    model = module(torch, forward, encoder=torch.nn.TransformerEncoder(layer, 1))
    mask = torch.nn.Transformer.generate_square_subsequent_mask(4)
    inputs = {"x": torch.randn(4, 4, 8), "heat": 2.0, "mask": mask, "axes": (1,), "extra": None}
    graph = called(torch, model, inputs).graph
    assert [edge.batch_axis for edge in graph.inputs] == [None, 0]
    with pytest.raises(lt.InputError, match=r"heat=2\.0"):
        run(graph, inputs | {"heat": 3.0})


@pytest.mark.full
def test_batch_statistics(torch):
    norm = torch.nn.BatchNorm1d(4, track_running_stats=False)
    called(torch, torch.nn.Sequential(torch.nn.Linear(6, 4), norm).eval(), torch.randn(8, 6))


@pytest.mark.full
@pytest.mark.parametrize("lengths", [[2, 1, 4, 3], [2, 1, 3, 3]])
def test_packed_sequences(torch, lengths):
    rnn = torch.nn.utils.rnn

    def forward(self, x, lengths):
        y, (_, c) = self.rnn(rnn.pack_padded_sequence(x, lengths, True, enforce_sorted=False))
        return rnn.pad_packed_sequence(y, batch_first=True)[0], c[1]

    model = module(torch, forward, rnn=torch.nn.LSTM(3, 4, bidirectional=True))
    stats = called(torch, model, (torch.randn(4, 4, 3), lengths)).stats
    assert stats.macs and not stats.host_macs and not stats.uncounted_nodes


@pytest.mark.full
def test_lengths_as_a_list_and_a_result_that_stays_packed(torch):
    def state(self, x, lengths):
        return self.rnn(pack(x, lengths.tolist(), True, False))[1][0]

    def data(self, x, lengths):
        return self.rnn(pack(x, lengths, True, False))[0].data

    pack = torch.nn.utils.rnn.pack_padded_sequence
    inputs, rnn = (torch.randn(4, 3, 2), torch.tensor([2, 1, 3, 2])), torch.nn.GRU(2, 3)
    stats = called(torch, module(torch, state, rnn=rnn), inputs).stats
    assert stats.macs and not stats.host_macs
    with pytest.raises(lt.ModelError, match="pad_packed_sequence"):
        lt.import_graph(module(torch, data, rnn=rnn), example_inputs=inputs)


@pytest.mark.full
def test_a_packed_argument_and_result(torch):
    rnn, model = torch.nn.utils.rnn, torch.nn.GRU(3, 4)
    x = rnn.pack_sequence([torch.randn(length, 3) for length in (3, 2, 1)])
    with torch.no_grad():
        y, h = model(x)
    evaluated(model, x, [*rnn.pad_packed_sequence(y, batch_first=True), h])


@pytest.mark.full
def test_a_keras_subclass_that_loops_over_axis_0():
    import keras
    import tensorflow as tf

    class Steps(keras.Model):
        def __init__(self):
            super().__init__()
            self.dense = keras.layers.Dense(3)

        def call(self, x):
            return tf.stack([self.dense(step + t) for t, step in enumerate(tf.unstack(x))])

    keras.utils.set_random_seed(0)
    model, x = Steps(), np.random.default_rng(0).normal(size=(4, 2, 5)).astype("float32")
    graph = evaluated(model, x, [model(x)]).graph
    model.dense.bias.assign([1, 2, 3])
    with pytest.raises(lt.InputError, match="weights have changed"):
        run(graph, x[:3])


@pytest.mark.full
def test_tensorflow_arguments_that_are_plain_or_shared():
    import tensorflow as tf

    net = Net()
    weights, x, shift = net.weights(4, 3), net.weights(8, 4), net.weights(3)

    @tf.function
    def model(x, shift, mode="cool", kept=3, extra=None):
        return (x @ weights + shift)[:, :kept] * (2 if mode == "hot" else 1)

    evaluated(model, (x, shift), [model(x, shift)])
    named = {"x": x, "shift": shift, "mode": "hot", "kept": 2, "extra": None}
    graph = evaluated(model, tuple(named.values()), [model(**named)]).graph
    assert_close(run(graph, named), {"output_0": model(**named).numpy()}, 0.05)
    with pytest.raises(lt.InputError, match="kept=2"):
        run(graph, named | {"kept": 1})
