"""Layers that hide matrix work reach the device, and equal their framework's own results."""

import numpy as np
import onnx
import pytest
from networks import assert_close, onnx_runtime
from onnx import helper, numpy_helper
from onnx.parser import parse_model

import lt_sdk as lt
from lt_sdk.pipeline.simulate import run_in_float


def check(imported, inputs, wanted, macs=None, on_host=(), exactly=1e-4):
    """Exact in float, near on the device, and with all its multiply-accumulates there."""
    graph = lt.transform_graph(imported, None, inputs)
    wanted = dict(zip([edge.name for edge in graph.outputs], map(np.asarray, wanted), strict=True))
    assert_close(run_in_float(graph, inputs, lt.get_default_config()), wanted, exactly)
    assert_close(lt.run_functional_simulation(graph, inputs, engine="reference"), wanted, 0.05)
    left = {row.op_type for row in graph.placement() if not row.supported}
    stats = lt.run_performance_simulation(graph)
    assert on_host is None or left <= set(on_host)
    assert stats.macs and not stats.host_macs and not stats.uncounted_nodes
    assert macs in (None, stats.macs)
    return graph


def normal(*shape, deviation=0.4):
    return np.random.default_rng(shape).normal(0, deviation, shape).astype(np.float32)


def check_onnx(text, inputs, constants=None, opset=17, functions="", **expected):
    types = {"float32": "float", "int32": "int32", "bool": "bool"}
    declared = ", ".join(
        f"{types[x.dtype.name]}{list(x.shape)} {name}" for name, x in inputs.items()
    )
    model = parse_model(
        f'<ir_version: 10, opset_import: ["" : {opset}, "mine" : 1, "com.microsoft" : 1]> '
        f"g ({declared}) => {text} {functions}"
    )
    for name, array in (constants or {}).items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
    return check(lt.import_graph(model), inputs, onnx_runtime(model, inputs).values(), **expected)


@pytest.mark.parametrize(
    "kind, gates, attributes",
    [
        ("LSTM", 4, 'direction = "bidirectional"'),
        ("LSTM", 4, 'direction = "reverse", clip = 0.5'),
        (
            "LSTM",
            4,
            'input_forget = 1, activations = ["HardSigmoid", "Relu", "Softsign"], '
            "activation_alpha = [0.3], activation_beta = [0.4]",
        ),
        ("GRU", 3, 'direction = "bidirectional", linear_before_reset = 1'),
        ("GRU", 3, "clip = 0.7"),
        ("RNN", 1, 'direction = "bidirectional", activations = ["Relu", "Tanh"]'),
    ],
)
def test_onnx_recurrent_layers_with_states_and_lengths(kind, gates, attributes):
    ways, is_lstm = 1 + ("bidirectional" in attributes), kind == "LSTM"
    inputs = {"x": normal(4, 3, 5, deviation=1), "n": np.int32([4, 1, 3]), "h": normal(ways, 3, 6)}
    constants = {"w": normal(ways, 6 * gates, 5), "r": normal(ways, 6 * gates, 6)}
    constants |= {"b": normal(ways, 12 * gates)} | ({"p": normal(ways, 18)} if is_lstm else {})
    outputs, more = ("y, last, c", ", h, p") if is_lstm else ("y, last", "")
    node = f"{outputs} = {kind} <hidden_size = 6, {attributes}> (x, w, r, b, n, h{more})"
    check_onnx(f"({outputs}) {{ {node} }}", inputs, constants, macs=ways * 12 * 6 * gates * 11)


def test_an_onnx_lstm_of_one_step_whose_sequence_is_left_out():
    constants = {"w": normal(1, 8, 5), "r": normal(1, 8, 2)}
    check_onnx(
        '(h) { "", h = LSTM <hidden_size = 2> (x, w, r) }', {"x": normal(1, 1, 5)}, constants
    )


@pytest.mark.parametrize(
    "size, taps, groups, attributes",
    [
        ((5,), (3,), 1, "strides = [4], output_padding = [2]"),
        ((3, 4), (3, 2), 2, "strides = [2, 3], dilations = [2, 1], pads = [1, 0, 2, 1]"),
        ((3, 4), (3, 3), 4, 'strides = [2, 2], auto_pad = "SAME_UPPER"'),
        ((3, 4), (3, 3), 1, 'strides = [2, 2], auto_pad = "SAME_LOWER"'),
        ((3, 3), (3, 3), 1, "strides = [3, 2], output_shape = [10, 6]"),
        ((2, 3, 2), (2, 1, 3), 2, "strides = [2, 1, 1]"),
    ],
)
def test_onnx_transposed_convolutions_multiply_no_zeros(size, taps, groups, attributes):
    text = f"(y) {{ y = ConvTranspose <group = {groups}, {attributes}> (x, w, b) }}"
    constants = {"w": normal(4, 3, *taps), "b": normal(3 * groups)}
    check_onnx(text, {"x": normal(1, 4, *size)}, constants, macs=12 * np.prod(size + taps))


def test_onnx_einsum_attention_and_rms_norm():
    text = """(y, keys, values, z) {
        n = RMSNormalization <epsilon = 0.01> (x, g)
        q = Einsum <equation = "...d,dk"> (n, w)
        k = Einsum <equation = "btd,de,ek->btk"> (n, w, v)
        y, keys, values = Attention <q_num_heads = 4, kv_num_heads = 2, softcap = 2.0>
            (q, k, k, mask, past, past)
        z = Attention <is_causal = 1, scale = 0.7> (past, past, past)
    }"""
    inputs = {"x": normal(1, 3, 8), "past": normal(1, 2, 2, 2), "mask": normal(1, 1, 3, 5) > -0.2}
    check_onnx(text, inputs, {"g": normal(8), "w": normal(8, 8), "v": normal(8, 4)}, opset=23)


def test_onnx_functions_inside_functions():
    functions = """
        <domain: "mine", opset_import: ["" : 17]>
        Layer <slope> (a, w) => (b) { h = MatMul(a, w)  b = LeakyRelu <alpha: float = @slope> (h) }
        <domain: "mine", opset_import: ["" : 17, "mine" : 1]>
        Block (a, w) => (b) { h = mine.Layer <slope = 0.5> (a, w)  b = Sin(h) }"""
    text = "(y) { h = mine.Block(x, w)  y = mine.Block(h, w) }"
    inputs, constants = {"x": normal(1, 6)}, {"w": normal(6, 6)}
    check_onnx(text, inputs, constants, functions=functions, macs=72, on_host=["Sin"])


def test_an_onnx_loop_of_known_length_is_written_out():
    text = """(last, all) { last, all = Loop(n, go, x) <body = b (int64 i, bool c, float[1, 6] a)
        => (bool d, float[1, 6] z, float[1, 6] t) {
        d = Less(i, two)  h = MatMul(a, w)  z = Tanh(h)  t = Neg(z)
    }> }"""
    constants = {"w": normal(6, 6), "n": np.int64(9), "two": np.int64(2), "go": np.array(True)}
    check_onnx(text, {"x": normal(1, 6)}, constants, macs=3 * 36)


def test_a_branch_that_the_shapes_decide_and_a_loop_inside_a_loop():
    text = """(y) {
        sizes = Shape(x)  size = Gather(sizes, one)  thin = Equal(size, one)
        h = If(thin) <then_branch = a () => (u) { u = Squeeze(x, axes) },
                      else_branch = b () => (v) { v = Identity(x) }>
        y = Loop(two, , h) <body = b (int64 i, bool c, float[1, 6] a) => (bool d, float[1, 6] z) {
            d = Identity(c)
            z = Loop(two, , a) <body = b (int64 j, bool e, float[1, 6] p) => (bool f, q) {
                f = Identity(e)  q = MatMul(p, w)
            }>
        }>
    }"""
    constants = {"w": normal(6, 6), "one": np.int64(1), "two": np.int64(2), "axes": np.int64([1])}
    check_onnx(text, {"x": normal(1, 1, 6)}, constants, macs=4 * 36)


def test_a_product_after_an_operator_that_only_onnx_runtime_has():
    text = """(y) { n = SimplifiedLayerNormalization(x, g)  h = MatMul(n, w)
        a = com.microsoft.BiasGelu(h, g)  y = MatMul(a, w) }"""
    constants, theirs = {"w": normal(6, 6), "g": normal(6)}, ["SimplifiedLayerNormalization"]
    check_onnx(text, {"x": normal(1, 2, 6)}, constants, macs=144, on_host=[*theirs, "BiasGelu"])


@pytest.mark.parametrize("per_gate", [(), (12,)])
def test_onnx_runtimes_quantized_lstm(per_gate):
    text = """(y, h) { y, h = com.microsoft.DynamicQuantizeLSTM
        <hidden_size = 3, direction = "bidirectional"> (x, w, r, , , , , , s, z, s, z) }"""
    constants = {name: np.uint8(64 + 40 * normal(2, n, 12)) for name, n in (("w", 5), ("r", 3))}
    constants["s"] = 0.01 + abs(normal(2, *per_gate)) / 100
    constants["z"] = np.full((2, *per_gate), 64, np.uint8)
    check_onnx(text, {"x": normal(3, 1, 5)}, constants, macs=2 * 12 * (15 + 6), exactly=0.02)


def test_packed_weights_of_eight_bits():
    text = (
        "(y) { y = com.microsoft.MatMulNBits <K = 16, N = 3, bits = 8, block_size = 16>(x, w, s) }"
    )
    constants = {"w": np.uint8(128 + 80 * normal(3, 1, 16)), "s": normal(3)}
    check_onnx(text, {"x": normal(1, 16)}, constants, macs=48)


def test_int8_codes_that_are_reshaped_stay_on_the_device():
    text = """(y) {
        h = MatMul(x, w)  q = QuantizeLinear(h, s, z)  r = Reshape(q, shape)  t = Transpose(r)
        d = DequantizeLinear(t, s, z)  y = MatMul(d, v)
    }"""
    constants = {"w": normal(4, 6), "v": normal(2, 3), "shape": np.int64([2, 3])}
    graph = check_onnx(
        text, {"x": normal(1, 4)}, constants | {"s": np.float32(0.005), "z": np.int8(3)}
    )
    assert len(lt.compile_graph(graph)) == 1
    assert [node.quantization.carried_bits for node in graph.nodes if node.quantization] == [0, 8]


def test_external_data_in_a_hugging_face_cache(tmp_path):
    x, y = (helper.make_tensor_value_info(name, 1, [1, 4]) for name in "xy")
    weights = numpy_helper.from_array(normal(4, 4), "w")
    graph = helper.make_graph([helper.make_node("MatMul", "xw", "y")], "g", [x], [y], [weights])
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots/main/onnx"
    blobs.mkdir()
    snapshot.mkdir(parents=True)
    options = {"save_as_external_data": True, "location": "model.data", "size_threshold": 0}
    onnx.save(helper.make_model(graph), blobs / "model.onnx", **options)
    for name, blob in {"model.onnx": "1f", "model.data": "2e"}.items():
        (blobs / name).rename(blobs / blob)
        (snapshot / name).symlink_to(f"../../../blobs/{blob}")
    assert np.array_equal(lt.import_graph(snapshot / "model.onnx").constants["w"], normal(4, 4))
    (blobs / "2e").rename(tmp_path / "elsewhere")
    (blobs / "2e").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(lt.LTError, match="points outside"):
        lt.import_graph(snapshot / "model.onnx")


@pytest.mark.full
@pytest.mark.filterwarnings("ignore:LSTM with projections")
def test_pytorch_layers(subtests):
    import torch
    from torch import nn

    class Calling(nn.Module):
        def __init__(self, layer, call=None):
            super().__init__()
            self.layer, self.call = layer, call or (lambda layer, x: layer(x))

        def forward(self, x):
            return self.call(self.layer, x)

    def with_state(layer, x):
        return layer(x, x[:, :2, :4].transpose(0, 1).contiguous())

    def twice(cell, x):
        return cell(x[:, 1], cell(x[:, 0]))

    def on_waves(layer, x):
        return torch.view_as_real(layer(torch.complex(x, x.flip(1))))

    def other_names(layer, x):
        y = torch.linalg.multi_dot([torch.inner(x, layer.weight), layer.weight, layer.weight])
        return torch.addmv(x[:, 0], torch.linalg.matmul(y, layer.weight), layer.bias, alpha=2)

    torch.manual_seed(0)
    first, waves = {"batch_first": True}, ["aten.flip", "aten.complex", "aten.view_as_real"]
    cases = [
        (Calling(nn.LSTM(6, 5, 2, bidirectional=True, proj_size=3, **first)), (4, 6), None),
        (Calling(nn.LSTM(6, 5, bias=False, proj_size=3, **first)), (1, 6), 20 * 6 + 15),
        (Calling(nn.GRU(6, 4, bidirectional=True, **first), with_state), (3, 6), 2 * 3 * 120),
        (Calling(nn.RNN(6, 4, 2, nonlinearity="relu", **first), with_state), (3, 6), 3 * 72),
        (Calling(nn.GRUCell(6, 4, bias=False), twice), (2, 6), 12 * 16),
        (Calling(nn.RNNCell(6, 4), twice), (2, 6), 4 * 16),
        (Calling(nn.ConvTranspose1d(4, 6, 3, 2, 3, 1, groups=2, dilation=2)), (4, 5), 5 * 36),
        (Calling(nn.ConvTranspose3d(2, 2, 2, (1, 2, 3))), (2, 2, 3, 2), 12 * 32),
        (Calling(nn.Bilinear(6, 4, 3), lambda mix, x: mix(x, x[..., :4])), (2, 6), 2 * 72),
        (Calling(nn.Conv1d(4, 2, 3, dtype=torch.cfloat), on_waves), (4, 5), 4 * 3 * 24),
        (Calling(nn.Sequential(nn.RMSNorm(6), nn.Linear(6, 2))), (6,), 12),
        (Calling(nn.Linear(2, 2), other_names), (2,), None),
    ]
    for model, shape, macs in cases:
        with subtests.test(str(model.layer)), torch.no_grad():
            x = torch.randn(4, *shape)
            wanted = torch.utils._pytree.tree_leaves(model(x))
            check(lt.import_graph(model, example_inputs=x), {"x": x.numpy()}, wanted, macs, waves)


@pytest.mark.full
@pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")
def test_keras_layers(subtests, tmp_path):
    import keras
    from keras import layers

    keras.utils.set_random_seed(0)
    first = {"data_format": "channels_first"}
    cases = [
        ([layers.Bidirectional(layers.LSTM(3, return_sequences=True)), layers.GRU(2)], (3, 4)),
        ([layers.GRU(3, reset_after=False, go_backwards=True, return_sequences=True)], (2, 4)),
        ([layers.Masking(), layers.SimpleRNN(3)], (3, 4)),
        ([layers.Conv1DTranspose(3, 3, 2, "same")], (3, 4)),
        ([layers.Conv2DTranspose(3, (3, 2), (2, 3), "same")], (2, 3, 4)),
        ([layers.Conv3DTranspose(2, 2, 3)], (2, 2, 2, 2)),
        ([layers.Conv2D(4, 2, **first), layers.MaxPool2D(**first)], (2, 5, 5)),
        ([layers.Dense(8), layers.EinsumDense("abc,cde->abde", (3, 2, 2))], (3, 4)),
    ]
    for stack, shape in cases:
        with subtests.test(stack[0].name):
            model, x = keras.Sequential([keras.Input(shape, name="x"), *stack]), normal(4, *shape)
            x[0, -1], has_host_nodes = 0, isinstance(stack[0], layers.Masking | layers.Dense)
            if isinstance(stack[0], layers.Dense):
                model.quantize("int8")
            on_host = None if has_host_nodes else ()
            check(lt.import_graph(model), {"x": x}, [model(x)], on_host=on_host)
    model = keras.Sequential([keras.Input((3, 4), name="x"), layers.LSTM(2)])
    model.export(tmp_path / "saved", verbose=False)
    check(lt.import_graph(tmp_path / "saved"), {"x": x}, [model(x)], macs=8 * (12 + 4))


@pytest.mark.full
def test_a_file_as_keras_2_wrote_it(tmp_path):
    import h5py
    import keras
    from keras import layers

    keras.utils.set_random_seed(0)
    steps = keras.Input((2, 4), name="x")
    read = layers.Bidirectional(layers.SimpleRNN(2, return_sequences=True), name="a_b")(steps)
    model, x = keras.Model(steps, layers.DepthwiseConv1D(2)(read)), normal(4, 2, 4)
    model.save(tmp_path / "old.h5")
    with h5py.File(tmp_path / "old.h5", "r+") as file:
        text = file.attrs["model_config"].replace('"a_b"', '"a/b"')
        text = text.replace('"unroll"', '"time_major": false, "unroll"')
        file.attrs["model_config"] = text.replace('"strides"', '"groups": 1, "strides"')
    check(lt.import_graph(tmp_path / "old.h5"), {"x": x}, [model(x)])
