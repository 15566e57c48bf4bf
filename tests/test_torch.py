"""PyTorch models in and out again, with PyTorch itself as the oracle."""

import copy
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from networks import assert_close, assert_identical

import lt_sdk as lt
from lt_sdk.exporters import torch_export
from lt_sdk.exporters.torch_export import to_torch
from lt_sdk.frontends.torch.importer import from_torch, read_pt2
from lt_sdk.pipeline.simulate import run_in_float

pytestmark = pytest.mark.full
torch = nn = F = None


@pytest.fixture(autouse=True)
def _torch():
    global torch, nn, F
    import torch

    nn, F = torch.nn, torch.nn.functional
    torch.manual_seed(0)


def module(forward, **parts):
    made = type("Net", (nn.Module,), {"forward": forward})()
    for name, part in parts.items():
        setattr(made, name, part)
    return made


def arrays(tensors):
    return {name: tensor.detach().numpy() for name, tensor in tensors.items()}


def expected(model, graph, inputs):
    results = torch.utils._pytree.tree_leaves(copy.deepcopy(model).eval()(**copy.deepcopy(inputs)))
    tensors = [each for each in results if each is not None]
    return arrays(dict(zip([edge.name for edge in graph.outputs], tensors, strict=True)))


def check(model, inputs, imported=None, tolerance=0.05):
    """Right in float before and after the transforms, and near on the device."""
    imported, data = imported or from_torch(model, inputs), arrays(inputs)
    wanted = expected(model, imported, inputs)
    assert_close(lt.run_functional_simulation(imported, data), wanted, 1e-5)
    graph = lt.transform_graph(imported, None, data)
    assert_close(run_in_float(graph, data, lt.get_default_config()), wanted, 1e-4)
    if tolerance:
        assert_close(lt.run_functional_simulation(graph, data), wanted, tolerance)
    return graph


def on_host(graph):
    return [row.op_type for row in graph.placement() if not row.supported]


def cnn():
    def forward(self, image):
        x = self.stem(image)
        y = self.block(x)
        y += x
        x = torch.cat([F.relu(y, inplace=True), F.avg_pool2d(x, 3, 1, 1)], 1)
        return self.head(torch.flatten(self.pool(x), 1))

    model = module(
        forward,
        stem=nn.Sequential(
            nn.Conv2d(3, 8, 3, 1, 1), nn.BatchNorm2d(8), nn.ReLU(True), nn.MaxPool2d(2)
        ),
        block=nn.Sequential(
            nn.Conv2d(8, 8, 3, padding=1, groups=8), nn.Hardswish(), nn.Conv2d(8, 8, 1)
        ),
        pool=nn.AdaptiveAvgPool2d(1),
        head=nn.Sequential(nn.Dropout(), nn.Linear(16, 5)),
    )
    model(torch.randn(8, 3, 8, 8) * 3 + 1)  # so that the batch norm has statistics
    return model


def test_a_cnn_in_training_mode_reaches_the_device_and_is_left_unchanged():
    model, x = cnn(), torch.randn(7, 3, 8, 8)
    before, seed = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    imported = from_torch(model, x[:1].double().numpy())
    assert all(each.training for each in model.modules())
    assert torch.equal(seed, torch.get_rng_state())
    assert_identical(arrays(model.state_dict()), arrays(before))
    assert imported.meta.framework == "torch" and "stem.0/conv2d" in dict(imported.meta.origins)
    assert [(edge.name, edge.batch_axis) for edge in imported.inputs] == [("image", 0)]
    graph = check(model, {"image": x}, imported)
    assert on_host(graph) == [] and len(lt.compile_graph(graph)) == 1


def layers():
    """Rows of the table, by the rank of their input."""
    mask = torch.rand(6, 7) > 0.5
    return {
        3: [
            nn.Conv1d(4, 6, 3, stride=2, padding=2, dilation=2, groups=2),
            nn.Conv1d(4, 2, 4, padding="same", bias=False),
            nn.MaxPool1d(2, ceil_mode=True),
            nn.AvgPool1d(3, 2, 1),
            nn.AdaptiveAvgPool1d(4),
            nn.AdaptiveMaxPool1d(2),
            nn.BatchNorm1d(4, affine=False),
            lambda x: torch.einsum("bij,bkj->bik", x, x),
            lambda x: torch.baddbmm(x[:, :, :4], x, x.mT, beta=0.5, alpha=2),
            lambda x: torch.addmm(x[:, 0, :3], x[:, 1], mask[:, :3].float(), beta=2),
            lambda x: x @ mask[:, 0].float(),
        ],
        4: [
            nn.Conv2d(4, 3, (2, 3), stride=(2, 1), padding="valid"),
            nn.MaxPool2d(3, 2, 1, ceil_mode=True),
            nn.MaxPool2d(2, 1, dilation=2),
            nn.AvgPool2d(3, 2, 1, ceil_mode=True),
            nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False),
            *(nn.AdaptiveAvgPool2d(size) for size in [(3, 1), (4, 3), (None, None), 8]),
            *(nn.AdaptiveMaxPool2d(size) for size in [1, (4, 2)]),
            *(nn.GELU(), nn.GELU("tanh"), nn.SiLU(), nn.Hardsigmoid(), nn.ReLU6(), nn.Mish()),
            *(nn.ELU(0.5), nn.SELU(), nn.LeakyReLU(0.2), nn.PReLU(4), nn.Softplus(), nn.Tanh()),
            *(nn.Hardtanh(-0.5, 2), nn.Softmax(1), nn.LogSoftmax(-2), nn.Sigmoid(), nn.Dropout2d()),
            *(nn.LayerNorm([6, 7]), nn.GroupNorm(2, 4), nn.ZeroPad2d((1, 0, 2, 3))),
            lambda x: torch.sub(1 - x, x.abs().sqrt(), alpha=3) / (x**2 + 1).rsqrt(),
            lambda x: torch.rsub(x, x.exp(), alpha=2) * mask,
            lambda x: torch.max(x, -x).clamp(max=1) + x.clamp(min=0.5),
            lambda x: x.masked_fill(mask, 2.0) + x.masked_fill(mask, -torch.inf).exp(),
            lambda x: x.mean((-1, 1)) + x.sum(1).amax(-1) + x.min(3)[0][:, -1],
            lambda x: x[:, -3:, 1::2, -99:5].permute(0, -1, 1, 2),
            lambda x: torch.stack([*x.unbind(1)[::-1], x.split([1, 3], 1)[1][:, 1]], -1),
            lambda x: x.chunk(3, -1)[2].expand(-1, -1, -1, 3),
        ],
        5: [
            nn.Conv3d(4, 2, 2, padding=1),
            nn.MaxPool3d(2),
            nn.AvgPool3d(2),
            nn.AdaptiveAvgPool3d(2),
        ],
    }


def side_by_side(functions):
    for weight in nn.ModuleList(f for f in functions if isinstance(f, nn.Module)).parameters():
        nn.init.normal_(weight)
    named = {f"f{index}": function for index, function in enumerate(functions)}
    return module(lambda self, x: {name: getattr(self, name)(x) for name in named}, **named)


@pytest.mark.parametrize("rank", [3, 4, 5])
def test_the_table_against_pytorch(rank):
    x = torch.randn((3, 4, 6, 7, 4)[:rank])
    assert on_host(check(side_by_side(layers()[rank]), {"x": x})) == []


def test_forms_that_the_table_lacks_stay_on_the_host_with_a_reason():
    functions = {
        "rounding_mode='floor'": lambda x: torch.div(x, 0.3, rounding_mode="floor"),
        "divisor_override=3": nn.AvgPool2d(2, divisor_override=3),
        "mode='reflect'": nn.ReflectionPad2d(1),
        "other than zeros": nn.ConstantPad2d(1, 2.0),
        "beta=3": nn.Softplus(3),
        "exponent is a tensor": lambda x: 2**x,
        "can't compute its output": lambda x: x.max(1),
        "no aten.select_scatter": lambda x: x.select_scatter(x[:, 1], 1, 0),
        "no aten.as_strided": lambda x: x.as_strided((len(x), 3), (32, 2)),
    }
    graph = check(side_by_side(list(functions.values())), {"x": torch.randn(3, 2, 4, 4)})
    reasons = " ".join(row.reason for row in graph.placement() if not row.supported)
    assert [reason for reason in functions if reason not in reasons] == []


PRODUCTS = {"aten.linear", "aten.bmm", "aten.baddbmm", "aten.scaled_dot_product_attention"}


@pytest.mark.parametrize("batch_first", [True, False])
def test_a_transformer_layer_is_all_on_the_device(batch_first):
    model = nn.TransformerEncoderLayer(16, 2, 32, activation="gelu", batch_first=batch_first)
    with torch.no_grad():  # where PyTorch would take its fused kernel
        imported = from_torch(model.eval(), torch.randn(5, 6, 16))
    graph = check(model, {"src": torch.randn(5, 6, 16)}, imported)
    assert on_host(graph) == [] and graph.meta.samples_interact != batch_first


def test_attention_with_masks():
    def forward(self, x, padding, shared):
        heads = x.unflatten(-1, (4, 4)).transpose(1, 2)
        attend = F.scaled_dot_product_attention
        blind = ~padding[:, None, :, None] & ~padding[:, None, None, :]  # some rows see nothing
        return (
            self.layer(x, src_key_padding_mask=padding),
            *self.attention(x, x, x, attn_mask=shared),
            attend(heads, heads, heads, attn_mask=blind, scale=0.3),
            attend(heads, heads[:, :2], heads[:, 2:], is_causal=True, enable_gqa=True),
        )

    model = module(
        forward,
        layer=nn.TransformerEncoderLayer(16, 2, 32, batch_first=True, norm_first=True),
        attention=nn.MultiheadAttention(16, 2, batch_first=True),
    )
    padding = torch.arange(6) >= torch.tensor([[6], [4], [2], [5]])
    shared = torch.ones(6, 6, dtype=torch.bool).triu(1)
    graph = check(model, {"x": torch.randn(4, 6, 16), "padding": padding, "shared": shared})
    assert not PRODUCTS & set(on_host(graph)) and len(lt.compile_graph(graph)) == 1
    assert [edge.batch_axis for edge in graph.inputs] == [0, 0, None]


def odd():
    """ONNX has no lgamma."""

    def forward(self, x, gain=2):
        hidden = self.first(x)
        logits = self.second(torch.lgamma(hidden.abs() + 2)) * gain + hidden[:, :3]
        return {"logits": logits, "more": (logits.argmax(1), None, [x, logits.T])}

    return module(forward, first=nn.Linear(8, 16), second=nn.Linear(16, 3))


def test_an_operator_that_onnx_lacks_runs_in_pytorch_also_from_lgf(tmp_path):
    x = torch.randn(6, 8)
    graph = check(odd(), {"x": x})
    assert [edge.name for edge in graph.outputs] == ["logits", "more_0", "more_2_0", "more_2_1"]
    assert on_host(graph) == ["aten.lgamma", "aten.argmax"]
    lt.export_graph(graph, tmp_path / "odd.lgf")
    np.save(tmp_path / "x.npy", x.numpy())
    script = """
import sys, numpy as np, lt_sdk as lt
from lt_sdk.frontends.torch import framework, importer, table
from lt_sdk.exporters import torch_export
assert "aten.conv2d" in table.CONVERTERS and "torch" not in sys.modules
np.savez("y.npz", **lt.run_functional_simulation(lt.import_graph("odd.lgf"), np.load("x.npy")))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert_identical(np.load(tmp_path / "y.npz"), lt.run_functional_simulation(graph, x.numpy()))


def test_control_flow_recurrence_and_shapes_that_depend_on_data():
    def forward(self, tokens):
        x = self.lstm(self.embed(tokens))[0][:, -1]
        x = torch.cond(tokens.min() >= 0, lambda x: x.sin(), lambda x: x.cos(), (x,))
        return self.head(x), tokens + tokens[tokens < 0].sum()

    model = module(
        forward,
        embed=nn.Embedding(500, 4),
        lstm=nn.LSTM(4, 4, batch_first=True),
        head=nn.Linear(4, 3),
    )
    graph = check(model, {"tokens": torch.randint(500, (4, 3))})
    assert "higher_order.cond" in on_host(graph)
    assert {row.name: row.supported for row in graph.placement()}["head/linear"]


@pytest.mark.parametrize("size", [1, 2])
def test_a_module_that_fixes_its_batch_still_takes_any_number_of_samples(size):
    model = module(lambda self, x: self.dense(x.reshape(size, 6)), dense=nn.Linear(6, 3))
    x, config = torch.randn(5, 2, 3), lt.get_default_config()
    imported, wanted = from_torch(model, x[:size]), {"output": model.dense(x.flatten(1))}
    assert imported.inputs[0].shape == (size, 2, 3) and not imported.meta.warnings
    assert_close(arrays({"output": to_torch(imported, config)(x)}), arrays(wanted), 1e-5)
    graph = lt.transform_graph(imported, config, x.numpy())
    found = lt.run_functional_simulation(graph, x.numpy())
    assert_close(found, arrays(wanted), 0.05)
    assert_identical(arrays({"output": to_torch(graph, config)(x)}), found)


def test_a_module_that_treats_one_sample_differently_is_not_given_a_symbolic_batch():
    model, x = module(lambda self, x: x + 1 if len(x) == 1 else x * 2), torch.randn(1, 4)
    imported = from_torch(model, x)
    assert imported.inputs[0].shape == (1, 4) and imported.meta.samples_interact
    assert_identical(lt.run_functional_simulation(imported, x.numpy()), arrays({"output": x + 1}))


def test_what_export_cannot_see_gets_a_warning():
    by_size = module(lambda self, x: x * 2 if x.shape[0] < 5 else x * 3)
    assert from_torch(by_size, torch.ones(2, 2)).meta.samples_interact
    assert not from_torch(module(lambda self, x: x.view(len(x), 2)), torch.ones(2, 2)).meta.warnings
    rng = np.random.default_rng(0)
    noisy = module(lambda self, x: x + float(rng.random()))
    assert "doesn't give the module's own" in from_torch(noisy, torch.ones(2, 2)).meta.warnings[0]
    training = from_torch(torch.export.export(cnn(), (torch.ones(2, 3, 8, 8),)))
    assert ["training mode" in text for text in training.meta.warnings] == [True, True]


@pytest.mark.parametrize(
    "example, message",
    [
        (None, "give example_inputs"),
        (np.ones((2, 5)), "fails on the example"),
        (np.ones((0, 4)), "is empty"),
        ({"y": np.ones((2, 4))}, r"don't fit forward\(input\)"),
        ((np.ones((2, 4)),) * 2, "too many"),
        ("x.npy", "no tensor"),
    ],
)
def test_wrong_example_inputs(example, message):
    with pytest.raises(lt.LTError, match=message):
        from_torch(nn.Linear(4, 2), example)


def test_models_that_cannot_be_imported():
    with pytest.raises(lt.LTError, match="not OrderedDict"):
        from_torch(nn.Linear(4, 2).state_dict(), torch.ones(1, 4))
    with pytest.raises(lt.LTError, match=r"through torch\.export"):
        from_torch(module(lambda self, x: x if x.sum() > 0 else -x), torch.ones(2, 4))
    with pytest.raises(lt.LTError, match="lies in memory"):
        from_torch(module(lambda self, x: x.T.as_strided((2,), (1,))), torch.ones(2, 4))


@pytest.mark.parametrize("form", ["fixed", "dynamic", "decomposed"])
def test_a_pt2_file_is_read_without_unpickling(form, tmp_path, monkeypatch):
    model, x = cnn().eval(), torch.randn(5, 3, 8, 8)
    shapes = None if form == "fixed" else [{0: torch.export.Dim("batch")}]
    program = torch.export.export(model, (x[:2],), dynamic_shapes=shapes)
    torch.export.save(
        program.run_decompositions() if form == "decomposed" else program, tmp_path / "net.pt2"
    )
    with monkeypatch.context() as patch:
        patch.setattr(torch, "load", None)
        imported = read_pt2(tmp_path / "net.pt2")
    assert on_host(check(model, {"image": x}, imported)) == []


def test_bad_pt2_files(tmp_path):
    buffer, path = io.BytesIO(), tmp_path / "net.pt2"
    shapes = [{0: torch.export.Dim("batch")}]
    torch.export.save(
        torch.export.export(nn.Linear(4, 2), (torch.ones(2, 4),), dynamic_shapes=shapes), buffer
    )

    def edited(old, new):
        result = io.BytesIO()
        with zipfile.ZipFile(buffer) as source, zipfile.ZipFile(result, "w") as target:
            for name in source.namelist():
                target.writestr(name, source.read(name).replace(old.encode(), new.encode()))
        return result.getvalue()

    checkpoint = io.BytesIO()
    torch.save(nn.Linear(4, 2), checkpoint)
    for content, message in [
        (b"", "is empty"),
        (b"some text", "not a .pt2 file"),
        (buffer.getvalue()[:-200], "cut off"),
        (checkpoint.getvalue(), "would have to be unpickled"),
        (edited(json.dumps({"use_pickle": False})[1:-1], '"use_pickle": true'), "pickled object"),
        (edited("Symbol(", "print("), "treat as code"),
        (edited("torch.ops.aten.linear.default", "torch.load"), "treat as code"),
        (edited("aten.linear", "mine.linear"), "import the package"),
    ]:
        path.write_bytes(content)
        with pytest.raises(lt.LTError, match=message):
            read_pt2(path)
    with pytest.raises(lt.LTError, match="does not exist"):
        read_pt2(tmp_path / "absent.pt2")


def test_an_untransformed_graph_goes_back_unchanged():
    model, x = odd(), torch.randn(5, 8)
    back = to_torch(from_torch(model, (x[:2], 3)), lt.get_default_config())
    torch.testing.assert_close(back(x, gain=3), model(x, 3), rtol=0, atol=0)
    for args, message in [((x, 4), "gain=3"), ((), "takes the arguments"), ((x.T,), "has shape")]:
        with pytest.raises(lt.LTError, match=message):
            back(*args)


@pytest.mark.parametrize("preset, together", [("delta", 1), ("bravo", 4)])
def test_a_transformed_graph_goes_back_as_custom_operators(preset, together, monkeypatch):
    import jax

    config = lt.get_default_config(preset).replace({"sim_params.compiled_batch_size": together})
    x = torch.randn(7, 8)
    graph = lt.transform_graph(from_torch(odd(), x), config, x.numpy())
    back, wanted = to_torch(graph, config), lt.run_functional_simulation(graph, x.numpy(), config)
    with torch.profiler.profile() as profile:
        back(x[:1])
    calls = [event.name for event in profile.events()]
    assert (calls.count("lt_sdk::subgraph"), calls.count("aten::lgamma")) == (2, 1)
    assert "aten::linear" not in calls

    compilations = []

    def listen(event, duration, **_):
        compilations.extend([event] if "compile" in event else [])

    monkeypatch.setattr(torch_export, "compile_subgraph", None)
    jax.monitoring.register_event_duration_secs_listener(listen)
    result = back(x=x)
    jax.monitoring.unregister_event_duration_listener(listen)
    best, nothing, [same, turned] = result["more"]
    found = dict(zip(wanted, [result["logits"], best, same, turned], strict=True))
    assert_identical(arrays(found), wanted)
    assert nothing is None and compilations == []
    with pytest.raises(lt.LTError, match=r"hw_specs\.dimension"):
        to_torch(graph, config.replace({"hw_specs.dimension": 32}))
