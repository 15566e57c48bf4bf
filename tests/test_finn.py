"""FINN networks on their own: running, files, lowering and streamlining."""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from random_finn import TYPES, assert_same, by_the_book, random_network, values

import lt_sdk as lt
from lt_sdk import finn
from lt_sdk.finn.bits import counter_for
from lt_sdk.finn.running import forward

FORMATS = Path(__file__).parent / "formats"


def in_numpy(net, x):
    """The same kernels as net.run, without the time that XLA takes to compile."""
    images = forward(net, {"x": x})
    return {layer.name: images[layer.name] for layer in net.outputs}


@pytest.mark.parametrize("seed", range(2 * len(TYPES)))
def test_random_networks_follow_the_specification_in_every_form(seed, tmp_path):
    net, x, expected = random_network(seed)
    net.save(tmp_path / "net.json")
    assert finn.load(tmp_path / "net.json") == net
    lean = finn.streamline(net)
    for form in (net, lean, finn.lower(net), finn.streamline(finn.lower(lean))):
        assert_same(in_numpy(form, x), expected)
        assert [form[layer.name].img for layer in net.outputs] == [each.img for each in net.outputs]
    if seed % 6 == 0:
        assert_same(net.run(x), expected)


def norm_and_threshold(rng, pool):
    """Scales that float32 must round, with each threshold exactly where some sum lands."""
    a, b = np.float32(rng.normal(size=(2, 12)))
    a[:2] = 0
    landed = np.float32(rng.integers(-6, 7, (3, 12))) * a + b
    stages = [finn.LinearLayer("norm", a, b), finn.ThresholdLayer("act", landed)]
    if pool is not None:
        stages.insert(pool, finn.PoolingLayer("pool", "MAX", 2))
    conv = finn.ConvolutionLayer(
        "conv", (rng.integers(-2, 2, (12, 2, 2, 2)), "int2"), acctype="int32", out="float"
    )
    layers = [finn.InputLayer("x", ((2, 5, 5), "int2")), conv, *stages, finn.OutputLayer("y")]
    return finn.Network(layers)


@pytest.mark.parametrize("pool", [None, 0, 1, 2])
def test_thresholds_become_integers_exactly(pool):
    rng = np.random.default_rng(pool)
    net, x = norm_and_threshold(rng, pool), rng.integers(-2, 2, (300, 2, 5, 5))
    lean = finn.streamline(net)
    np.testing.assert_array_equal(lean.run(x), net.run(x))
    np.testing.assert_array_equal(net.run(x), in_numpy(net, x.astype(np.int8))["y"])
    assert all(layer.result.dtype != "float" for layer in lean.layers)
    assert lean["conv"].acctype.bits <= 7


@pytest.mark.parametrize("last", ["threshold", "bipolar", "int3"])
def test_scales_of_any_sign_on_a_float_input_are_absorbed(last):
    x = np.float32(np.arange(-40, 41)[:, None, None, None] / 10 + np.zeros((4, 1, 1)))
    linear = finn.LinearLayer("norm", [0.3, -0.7, 0, -1], [0.1, 0.7, 1, 0])
    landed = np.float32([[1], [-2]]) * np.float32(linear.A) + np.float32(linear.B)
    act = (
        finn.ThresholdLayer("act", landed)
        if last == "threshold"
        else finn.QuantizationLayer("act", last)
    )
    net = finn.Network(
        [finn.InputLayer("x", ((4, 1, 1), "float")), linear, act, finn.OutputLayer("y")]
    )
    lean = finn.streamline(net)
    np.testing.assert_array_equal(lean.run(x), net.run(x))
    assert [layer.name for layer in lean.layers if layer.result.dtype == "float"] == ["x"]


def test_a_binary_image_that_is_padded_with_zeros_stays_in_integers():
    rng = np.random.default_rng(0)
    net = finn.Network(
        [
            finn.InputLayer("x", ((2, 4, 4), "uint1")),
            finn.QuantizationLayer("float", "float"),
            finn.LinearLayer("signs", 2, -1),
            finn.PaddingLayer("pad", 1),
            finn.ConvolutionLayer("conv", rng.choice([-1, 1], (3, 2, 3, 3))),
            finn.ThresholdLayer("act", [[0, 2, -2]]),
            finn.OutputLayer("y"),
        ]
    )
    lean, x = finn.streamline(net), rng.integers(0, 2, (200, 2, 4, 4))
    np.testing.assert_array_equal(lean.run(x), net.run(x))
    assert all(layer.result.dtype != "float" for layer in lean.layers)


ACTIVATIONS = {
    "bipolar": lambda rng: finn.QuantizationLayer("act", "bipolar"),
    "ternary": lambda rng: finn.QuantizationLayer("act", "int2", narrow=True),
    "four levels": lambda rng: finn.ThresholdLayer("act", rng.integers(-4, 5, (3, 70)) / 4),
}


@pytest.mark.parametrize(
    ("activation", "source", "kind", "shape"),
    [
        ("bipolar", "float", finn.MatrixVectorLayer, (6, 420)),
        ("bipolar", "int3", finn.ConvolutionLayer, (6, 70, 2, 2)),
        ("ternary", "float", finn.MatrixMatrixLayer, (6, 70)),
        ("four levels", "uint8", finn.MatrixVectorLayer, (6, 420)),
    ],
)
@pytest.mark.parametrize("interleaved", [False, True])
def test_counting_bits_gives_the_layers_own_sums(activation, source, kind, shape, interleaved):
    rng = np.random.default_rng(0)
    layers = [
        finn.InputLayer("x", ((70, 2, 3), source), interleaved=interleaved),
        finn.QuantizationLayer("float", "float", 64 if source == "uint8" else 1),
        finn.LinearLayer("norm", *rng.integers(-4, 5, (2, 140)) / 4),
        ACTIVATIONS[activation](rng),
        kind("product", rng.choice([-1, 1], shape)),
        finn.OutputLayer("y"),
    ]
    x = expected = values(rng, source, (20, 70, 2, 3))
    for layer in (net := finn.Network(layers)).layers[1:-1]:
        expected = by_the_book(layer, expected, interleaved)
    assert counter_for(net, net["product"]).stairs.source == "x"
    np.testing.assert_array_equal(net.run(x), expected)

    # Behind a pool that changes nothing, the bits are packed by XLA.
    behind = finn.Network([*layers[:4], finn.PoolingLayer("same", "MAX", 1), *layers[4:]])
    np.testing.assert_array_equal(behind.run(x), expected)


def test_a_sum_of_infinities_is_scaled_as_zero_before_its_sign_is_counted():
    layers = [
        finn.InputLayer("x", ((2, 1, 1), "float")),
        finn.MatrixVectorLayer("first", [[1, -1]] * 64),
        finn.LinearLayer("norm", 1, 0.5),
        finn.QuantizationLayer("sign", "bipolar"),
        finn.MatrixVectorLayer("second", [[1] * 64]),
    ]
    net = finn.Network([*layers, finn.OutputLayer("y")])
    assert net.run([[np.inf, np.inf], [0, np.inf]]).ravel().tolist() == [64, -64]


def test_a_scale_and_a_shift_of_integers_round_twice():
    layers = [
        finn.InputLayer("x", ((1, 1, 1), "int8")),
        finn.QuantizationLayer("float", "float"),
        finn.LinearLayer("norm", a := np.float32(0.7341181), b := np.float32(-1.1436615)),
    ]
    net, x = finn.Network([*layers, finn.OutputLayer("y")]), np.arange(-128, 128)
    np.testing.assert_array_equal(net.run(x[:, None]).ravel(), np.float32(x) * a + b)


def test_a_large_batch_goes_through_in_parts(monkeypatch):
    monkeypatch.setattr("lt_sdk.finn.running.VALUES_AT_ONCE", 5000)
    net, x, expected = random_network(1, depth=3)
    assert_same(
        net.run(np.tile(x, (9, 1, 1, 1))),
        {k: np.tile(v, (9, 1, 1, 1)) for k, v in expected.items()},
    )


def test_the_version_1_files_give_the_outputs_that_they_gave():
    net, stored = finn.load(FORMATS / "v1_finn.json"), dict(np.load(FORMATS / "v1_finn_io.npz"))
    assert len({layer.type for layer in net.layers}) == 11
    assert_same(net.run(stored.pop("x")), stored)
    published = Path(__file__).parents[1] / "data" / "finn_network.schema.json"
    document = json.loads((FORMATS / "v1_finn.json").read_text(encoding="utf-8"))
    jsonschema.validate(document, json.loads(published.read_text()))


def image(channels, size, dtype):
    return {"shape": [channels, size, size], "dtype": dtype}


@pytest.fixture
def by_hand():
    """A network's two files as someone would write them, before they are saved."""
    layers = [
        {"name": "image", "type": "InputLayer", "produce": ["x"], "img": image(3, 8, "uint8")},
        {
            **{"name": "conv0", "type": "ConvolutionLayer", "consume": ["x"], "produce": ["sums"]},
            **{"in": image(3, 8, "uint8"), "out": image(4, 6, "int16"), "W": {"dtype": "int2"}},
            **{"stride": [1, 1], "acctype": "int16"},
        },
        {
            **{"name": "äct 层", "type": "ThresholdLayer", "consume": ["conv0"], "produce": ["y"]},
            **{"img": image(4, 6, "int16"), "num_threshold_levels": 3, "T": {"dtype": "int16"}},
        },
        {"name": "result", "type": "OutputLayer", "consume": ["y"], "img": image(4, 6, "uint8")},
    ]
    arrays = {"conv0_W": np.ones((4, 3, 3, 3)), "äct 层_T": np.array([[1], [27], [28]])}
    return {"format_version": 1, "layers": layers}, arrays


def saved(folder, document, arrays, **how):
    text = json.dumps(document, indent=1, ensure_ascii=False)
    (folder / "net.json").write_text(text, **{"encoding": "utf-8", **how})
    np.savez(folder / "net.npz", **arrays)
    return folder / "net.json"


@pytest.mark.parametrize(
    "how", [{"encoding": "utf-8-sig", "newline": "\r\n"}, {"encoding": "utf-16"}]
)
def test_files_as_people_save_them(by_hand, tmp_path, how):
    document, arrays = by_hand
    clean = finn.load(saved(tmp_path, document, arrays))
    document["layers"].reverse()
    assert finn.load(saved(tmp_path, document, arrays, **how)) == clean
    assert set(clean.run(np.ones((1, 3, 8, 8))).flat) == {2}


def test_produce_may_name_the_next_layer(by_hand, tmp_path):
    document, arrays = by_hand
    for layer, reader in zip(document["layers"], document["layers"][1:], strict=False):
        layer["produce"], reader["consume"] = [reader["name"]], [layer["name"]]
    net = finn.load(saved(tmp_path, document, arrays))
    for form in (net, finn.lower(net), finn.streamline(net)):
        assert set(form.run(np.ones((1, 3, 8, 8))).flat) == {2}


@pytest.mark.parametrize(
    ("index", "changes", "message"),
    [
        (1, {"type": "Conv"}, "layer 'conv0', field 'type': 'Conv' is not one of"),
        (1, {"bias": 1}, "layer 'conv0': the field 'bias' is unknown"),
        (1, {"acctype": None}, "layer 'conv0': 'acctype' is a required"),
        (1, {"acctype": "int8"}, "'conv0', field 'acctype': int8 could overflow"),
        (1, {"acctype": "int12"}, "field 'acctype': 'int12' is not one of"),
        (1, {"stride": [0, 1]}, "field 'stride'"),
        (1, {"stride": [10**30, 1]}, "field 'stride'"),
        (1, {"out": image(4, 7, "int16")}, "'conv0', field 'out'"),
        (1, {"in": image(3, 8, "int8")}, "'conv0', field 'in': it says 3x8x8 int8"),
        (1, {"consume": ["y"]}, "cycle"),
        (1, {"consume": ["nothing"]}, "no layer produces 'nothing'"),
        (1, {"consume": ["x", "x"]}, "field 'consume'"),
        (1, {"produce": ["x"]}, "field 'produce': the name 'x' is taken"),
        (0, {"img": image(3, 10**6, "uint8")}, "'image', field 'img'.*limit"),
        (2, {"num_threshold_levels": 2}, "field 'num_threshold_levels'"),
        (2, {"T": {"dtype": "int8"}}, "field 'T': its type is int8"),
        (2, {"name": "conv0"}, "'conv0', field 'name': it is a duplicate"),
        (3, {"name": "image"}, "'image', field 'name': it is a duplicate"),
    ],
)
def test_a_faulty_layer_is_named(by_hand, tmp_path, index, changes, message):
    document, arrays = by_hand
    changed = document["layers"][index] | changes
    document["layers"][index] = {key: value for key, value in changed.items() if value is not None}
    with pytest.raises(lt.LTError, match=rf"net\.json.*{message}"):
        finn.load(saved(tmp_path, document, arrays))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"conv0_W": None}, "'conv0_W' is missing"),
        ({"conv1_W": np.ones(1)}, "'conv1_W' belongs to no layer"),
        ({"conv0_W": np.ones((4, 27))}, "'conv0', field 'W': its shape"),
        ({"conv0_W": np.ones((4, 2, 3, 3))}, "'conv0', field 'W'"),
        ({"conv0_W": np.full((4, 3, 3, 3), 2)}, "'W': it holds 2, which is outside its type int2"),
        ({"conv0_W": np.full((4, 3, 3, 3), 0.5)}, "'W': it holds 0.5"),
        ({"conv0_W": np.full((4, 3, 3, 3), np.nan)}, "'W': it holds nan"),
        ({"conv0_W": np.array(["a"])}, "'W': expected numbers"),
        ({"conv0_W": np.array([{}])}, "never unpickled"),
        ({"äct 层_T": np.ones((3, 5))}, "field 'T'"),
    ],
)
def test_a_faulty_array_is_named(by_hand, tmp_path, changes, message):
    document, arrays = by_hand
    arrays = {key: value for key, value in (arrays | changes).items() if value is not None}
    with pytest.raises(lt.LTError, match=message):
        finn.load(saved(tmp_path, document, arrays))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format_version": 2, "graph": 0}', "format version 2"),
        ('{"format_version": 1, "layers": [', "isn't valid JSON"),
        ('{"format_version": 1, "layers": [], "layers": []}', "given twice"),
        ('{"format_version": 1, "layers": []}', "no InputLayer"),
        ('{"format_version": 1, "layers": [3]}', "layer number 1"),
        ('{"layers": []}', "format_version"),
        ("[]", "top level"),
        pytest.param("[" * 100_000, "nested", id="deep"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    (tmp_path / "net.json").write_text(text)
    with pytest.raises(lt.LTError, match=message):
        finn.load(tmp_path / "net.json")


def test_a_missing_array_file_is_named(by_hand, tmp_path):
    saved(tmp_path, *by_hand).with_suffix(".npz").unlink()
    with pytest.raises(lt.FileError, match=r"net\.npz does not exist"):
        finn.load(tmp_path / "net.json")


def test_saving_replaces_only_a_networks_own_arrays(by_hand, tmp_path):
    path, net = saved(tmp_path, *by_hand), random_network(1, depth=3)[0]
    net.save(path)
    assert finn.load(path) == net
    np.savez(tmp_path / "mnist.npz", images=np.arange(3))
    with pytest.raises(lt.FileError, match=r"would replace .*mnist\.npz"):
        net.save(tmp_path / "mnist.json")
    assert list(np.load(tmp_path / "mnist.npz")) == ["images"]
    assert not (tmp_path / "mnist.json").exists()
