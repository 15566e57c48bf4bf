"""PyTorch's own quantized modules, and Brevitas's. The oracle is the module itself."""

import warnings

import pytest

import lt_sdk as lt

torch = pytest.importorskip("torch")
nn, ao = torch.nn, torch.ao.quantization
pytestmark = pytest.mark.full


def assert_on_device(model, x, macs, tolerance):
    with torch.no_grad():
        expected = model.eval()(x)
    graph = lt.transform_graph(lt.import_graph(model, example_inputs=x), calibration_data=x)
    (found,) = lt.run_functional_simulation(graph, x, engine="reference").values()
    assert (torch.from_numpy(found) - expected).norm() <= tolerance * expected.norm()
    assert lt.run_performance_simulation(graph).macs == macs
    return graph


class Block(nn.Module):
    MACS = 16 * 4 * 9 * (2 + 2) + 16 * 3

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.enter, self.leave = ao.QuantStub(), ao.DeQuantStub()
        self.stem = nn.Sequential(nn.Conv2d(2, 4, 3, padding=1), nn.BatchNorm2d(4), nn.ReLU())
        self.branch = nn.Sequential(
            nn.Conv2d(4, 4, 3, padding=1, groups=2, bias=False), nn.Hardswish(), nn.BatchNorm2d(4)
        )
        self.skip = torch.ao.nn.quantized.FloatFunctional()
        self.head = nn.Sequential(nn.MaxPool2d(2), nn.Flatten(), nn.Linear(16, 3))

    def forward(self, x):
        x = self.stem(self.enter(x))
        return self.leave(self.head(self.skip.add_relu(x, self.branch(x))))


def eager(model, x):
    model = ao.fuse_modules(model.eval(), ["stem.0", "stem.1", "stem.2"])
    model.qconfig = ao.get_default_qconfig()
    return ao.quantize(model, lambda observed: observed(x), ())


def fx(model, x):
    from torch.ao.quantization import quantize_fx

    observed = quantize_fx.prepare_fx(model.eval(), ao.get_default_qconfig_mapping(), (x,))
    observed(x)
    return quantize_fx.convert_fx(observed)


def in_training(model, x):
    model.qconfig = ao.get_default_qat_qconfig()
    model = ao.prepare_qat(model)
    model(x)
    return model.apply(ao.disable_observer)


@pytest.mark.parametrize("quantize", [eager, fx, in_training])
def test_a_statically_quantized_module_keeps_its_scales(quantize):
    model, x = Block(), torch.randn(8, 2, 4, 4)
    with warnings.catch_warnings(action="ignore"):
        model = quantize(model, x)
    graph = assert_on_device(model, x, Block.MACS, tolerance=0.05)
    carried = [node.quantization.carried_bits for node in graph.nodes if node.op_type == "Conv"]
    assert carried == [8, 8]
    assert quantize is not eager or lt.estimate(model, inputs=x[:1]).macs == Block.MACS


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.words, self.out = nn.Embedding(9, 4), nn.Linear(5, 3, bias=False)
        self.memory, self.cell = nn.LSTM(4, 6, batch_first=True), nn.GRUCell(6, 5)

    def forward(self, tokens):
        return self.out(self.cell(self.memory(self.words(tokens))[0][:, -1]))


def test_a_dynamically_quantized_module():
    kinds = dict.fromkeys((nn.Linear, nn.LSTM, nn.GRUCell), ao.default_dynamic_qconfig)
    with warnings.catch_warnings(action="ignore"):
        model = ao.quantize_dynamic(
            Tagger(), kinds | {"words": ao.float_qparams_weight_only_qconfig}
        )
    graph = lt.import_graph(model, example_inputs=(x := torch.randint(9, (4, 2))))
    found = torch.from_numpy(lt.run_functional_simulation(graph, x)["output"])
    assert (found - model(x)).norm() < 0.03 * model(x).norm()


def test_a_brevitas_module_gives_its_own_results():
    qnn = pytest.importorskip("brevitas.nn")
    from brevitas.quant import Int16Bias

    class Residual(nn.Module):
        def __init__(self):
            super().__init__()
            kept = {"return_quant_tensor": True}
            self.enter, self.act = qnn.QuantIdentity(bit_width=4, **kept), qnn.QuantReLU(**kept)
            self.conv = qnn.QuantConv2d(2, 2, 3, padding=1, weight_scaling_per_output_channel=True)
            self.norm = nn.BatchNorm2d(2)
            self.pool = qnn.TruncAvgPool2d(
                2, 2, bit_width=4, float_to_int_impl_type="FLOOR", **kept
            )
            self.dense = qnn.QuantLinear(8, 3, weight_bit_width=2, bias_quant=Int16Bias)

        def forward(self, images):
            x = self.enter(images)
            x = self.pool(self.act(x + self.enter(self.norm(self.conv(x)))))
            return self.dense(x.view(x.size(0), -1))

    torch.manual_seed(0)
    model, x = Residual(), torch.randn(8, 2, 4, 4)
    model(x)
    graph = assert_on_device(model, x, 16 * 36 + 24, tolerance=1e-5)
    assert [edge.name for edge in graph.inputs + graph.outputs] == ["images", "output"]
    assert lt.estimate(model, inputs=x[:1]).macs == 16 * 36 + 24
    assert not any(getattr(each, "export_mode", False) for each in model.modules())
