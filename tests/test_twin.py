"""lt.to_torch, against the compiled program and against PyTorch itself."""

import copy
import io

import numpy as np
import pytest

import lt_sdk as lt
from lt_sdk.settings.names import CORES

pytestmark = pytest.mark.full
torch = pytest.importorskip("torch")
nn, functional = torch.nn, torch.nn.functional
checkpoint = pytest.importorskip("torch.utils.checkpoint").checkpoint

BRAVO = lt.get_default_config("bravo")
NOISY = BRAVO.replace({"sim_params.analog_params.adc_noise_lsb": 2})


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def compiled(module, x, config, calibration, engine="reference"):
    graph = lt.transform_graph(lt.import_graph(module, example_inputs=x), config, calibration)
    (y,) = lt.run_functional_simulation(graph, x, config, engine).values()
    return torch.tensor(y)


def error(found, wanted):
    return ((found - wanted).norm() / wanted.norm()).item()


class Scores(nn.Module):
    def forward(self, x):
        return x[:, :, :5] @ x.mT


def with_norm():
    module = nn.Sequential(nn.Conv2d(9, 4, 3, 2, 1), nn.BatchNorm2d(4))
    module(torch.randn(8, 9, 5, 5) + 1)
    return module


@pytest.mark.parametrize(
    ("make", "shape", "changes"),
    [
        (lambda: nn.Linear(150, 70), (3, 150), {"sw_config.dynamic_input_scaling": True}),
        (lambda: nn.Conv1d(4, 6, 3, dilation=2, groups=2, padding="same"), (4, 9), {}),
        (lambda: nn.Conv2d(4, 4, 3, groups=4), (4, 5, 5), {"hw_specs.core": "digital"}),
        (Scores, (2, 7, 70), {"sw_config.layers": {"*": {"weight_precision": 8}}}),
        (with_norm, (9, 5, 5), {}),
    ],
)
def test_each_product_is_the_compiled_programs(make, shape, changes):
    module, config = make().eval(), BRAVO.replace(changes)
    calibration, x = torch.randn(16, *shape), torch.randn(3, *shape)
    found = lt.to_torch(module, config, calibration)(x)
    margin = 1e-5 if make is with_norm else 0  # PyTorch's own batch norm runs after it.
    torch.testing.assert_close(found, compiled(module, x, config, calibration), rtol=0, atol=margin)


@pytest.mark.slow
def test_a_core_of_ones_own_keeps_the_errors_of_the_compiled_chip(request):
    @lt.core("rough")
    class Rough(lt.Core):
        def program(self, weights, site):
            return weights + 3 * site.normal()

    request.addfinalizer(lambda: CORES.pop("rough"))
    module, x = nn.Sequential(nn.Linear(70, 70), nn.Linear(70, 70)), torch.randn(16, 70)
    config = BRAVO.replace({"hw_specs.core": "rough"})
    found = lt.to_torch(module, config, x)(x)
    assert (
        error(found, compiled(module, x, config, x, "jax")) < 0.02 < 0.1 < error(found, module(x))
    )


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["mesh", "rings", "pcm", "coherent"])
def test_each_kind_of_core_errs_as_in_the_compiled_program(preset):
    module, x = nn.Sequential(nn.Linear(40, 16)), torch.randn(32, 40)
    config = lt.get_default_config(preset)
    found, wanted = lt.to_torch(module, config, x)(x), compiled(module, x, config, x, "jax")
    assert error(found, module(x)) == pytest.approx(error(wanted, module(x)), rel=0.2)


class Winding(nn.Module):
    def __init__(self):
        super().__init__()
        self.step, self.rare = nn.Linear(8, 8), nn.Linear(8, 8)

    def forward(self, x, turns=2):
        for _ in range(turns):
            x = self.step(x).tanh()
        return self.rare(x) if x.shape[1] > 4 else x


def test_any_control_flow_and_shape():
    module = Winding()
    twin = lt.to_torch(module, None, torch.randn(16, 4, 8))
    assert type(twin) is Winding and list(twin.state_dict()) == list(module.state_dict())
    x = torch.randn(5, 3, 8)
    assert 0 < error(twin(x, turns=5), module(x, turns=5)) < 0.05
    assert twin(x[:0]).shape == (0, 3, 8)
    x = torch.randn(2, 7, 8)
    with pytest.warns(lt.LTWarning, match="never reached 'rare/linear'"):
        assert 0 < error(twin(x), module(x)) < 0.05


class Remembering(nn.Module):
    def __init__(self):
        super().__init__()
        self.step, self.last = nn.Linear(8, 8), None

    def forward(self, x):
        before, self.last = x if self.last is None else self.last, x
        return self.step(before) + x


def test_a_module_s_state_is_no_weight_and_outlasts_calibration():
    module, x = Remembering().eval(), torch.randn(4, 8)
    twin = lt.to_torch(module, None, torch.randn(64, 8))
    assert twin.last is None
    for _ in range(2):
        with torch.no_grad():
            assert 0 < error(twin(x), module(x)) < 0.05
            for each in (twin, module):
                each.step.weight *= 2  # so it calibrates again, on a batch of another size


def test_nan_is_not_hidden():
    twin, x = lt.to_torch(nn.Linear(8, 8), None, torch.randn(16, 8)), torch.randn(4, 8)
    x[1, 3] = torch.nan
    assert twin(x).isnan().all(1).tolist() == [False, True, False, False]


@pytest.mark.parametrize("value", [float("nan"), float("-inf")])
def test_weights_that_have_diverged_are_refused(value):
    twin = lt.to_torch(nn.Linear(8, 8), None, x := torch.randn(16, 8))
    twin.weight.data[2, 5] = value
    for _ in range(2):
        with pytest.raises(lt.ModelError, match="hold NaN or infinity"):
            twin(x)


class Calling(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.dense, self.function = nn.Linear(8, 8), function

    def forward(self, given, more=None):
        return self.function(self.dense, given, more)


def test_checkpointing_repeats_the_noise():
    x, found = torch.randn(4, 8), []
    for call in (lambda f, x, _: f(x), lambda f, x, _: checkpoint(f, x, use_reentrant=False)):
        torch.manual_seed(0)
        twin = lt.to_torch(Calling(call), NOISY, x)
        twin(x).square().sum().backward()
        found.append(twin.dense.weight.grad)
    assert found[0].equal(found[1])


ROWS = torch.randn(1100, 8, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize(
    ("function", "data", "arguments"),
    [
        (lambda f, x, _: f(x), iter([ROWS[:12].view(2, 6, 8), ROWS[:6].view(2, 3, 8)]), [ROWS[:4]]),
        (lambda f, x, _: f(x.flatten(1)), [[x, x] for x in ROWS[:32].split(8)], [ROWS[:4]]),
        (lambda f, x, _: f(x["rows"]), {"rows": ROWS}, [{"rows": ROWS[:4]}]),
        (lambda f, x, edges: f(x)[edges], (ROWS, torch.tensor([1099])), [ROWS[:4], [0, 3]]),
    ],
    ids=["two lengths", "a list of batches", "one dictionary", "a graph"],
)
def test_calibration_data_as_it_is_held(function, data, arguments):
    module = Calling(function)
    assert 0 < error(lt.to_torch(module, None, data)(*arguments), module(*arguments)) < 0.05


class Mixed(nn.Module):
    def __init__(self):
        super().__init__()
        self.recurrent = nn.LSTM(8, 8, batch_first=True)
        self.encoder = nn.TransformerEncoderLayer(8, 2, 8, dropout=0, batch_first=True)
        self.mix = nn.Parameter(torch.randn(8, 8))

    def forward(self, x):
        return torch.einsum("btc,cd->btd", self.encoder(self.recurrent(x)[0]), self.mix)


@pytest.mark.filterwarnings("error::lt_sdk.LTWarning")
def test_gradients_are_near_the_float_ones():
    module, x = Mixed(), torch.randn(16, 2, 8)
    twin = lt.to_torch(module, None, x)
    for each in (module, twin):
        each(x).square().mean().backward()
    for (name, found), wanted in zip(twin.named_parameters(), module.parameters(), strict=True):
        assert 0 < error(found.grad, wanted.grad) < 0.15, name
    with torch.inference_mode():
        assert 0 < error(twin.eval()(x), module(x)) < 0.05
    layers = {layer.layer for layer in twin.forward.watcher.layers.values()}
    assert {"recurrent/lstm", "encoder.self_attn/scaled_dot_product_attention", "einsum"} <= layers


def test_noise_is_fresh_and_follows_its_seeds():
    module, x = nn.Linear(64, 32), torch.randn(32, 64)
    twin, alike = (lt.to_torch(module, NOISY, x).eval() for _ in range(2))
    torch.manual_seed(1)
    first, second = twin(x), twin(x)
    torch.manual_seed(1)
    assert first.equal(twin(x)) and not first.equal(second)
    alike(x)  # What a twin did before makes no difference.
    torch.manual_seed(1)
    assert first.equal(alike(x))
    torch.manual_seed(2)
    assert not first.equal(lt.to_torch(module, NOISY, x)(x))
    torch.manual_seed(1)
    assert not first.equal(lt.to_torch(module, NOISY.replace({"sim_params.seed": 5}), x)(x))
    wanted = error(compiled(module, x, NOISY, x), module(x))
    assert error(first, module(x)) == pytest.approx(wanted, rel=0.15)


def test_saving_copying_and_changing_weights():
    module, x = nn.Linear(64, 32), torch.randn(32, 64)
    twin, other = lt.to_torch(module, BRAVO, x), lt.to_torch(nn.Linear(64, 32), BRAVO, x * 9)
    torch.save(twin.state_dict(), file := io.BytesIO())
    state = torch.load(io.BytesIO(file.getvalue()))
    other.load_state_dict(state)
    module.load_state_dict(state)
    assert other(x).equal(twin(x)) and copy.deepcopy(twin)(x).equal(twin(x))
    twin.weight.data.neg_()
    assert error(twin(x), functional.linear(x, twin.weight, twin.bias)) < 0.1
    assert not module.weight.equal(twin.weight)


def test_large_weights_that_change_places_or_trade_signs_through_data_are_followed():
    twin = lt.to_torch(nn.Linear(128, 160), None, x := torch.randn(16, 128))
    twin.weight.data[5, [3, 9]] = torch.tensor([0.08, -0.08])
    before = twin(x)
    twin.weight.data[5, [3, 9]] *= -1
    assert error(before[:, 5], twin(x)[:, 5]) > 0.2


SLOW = pytest.mark.slow


@pytest.fixture(
    scope="module",
    params=[*(pytest.param(x, marks=SLOW) for x in ("GPT2", "Llama", "Qwen2")), "Mixtral"],
)
def language(request):
    """A tiny causal model, its twin and some tokens. Mixtral has grouped queries, as Llama does."""
    transformers = pytest.importorskip("transformers")
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 4, "vocab_size": 32}
    if request.param != "GPT2":
        sizes |= {"intermediate_size": 32, "num_key_value_heads": 2}
    if request.param == "Mixtral":  # Both always answer, so no error can change the routing.
        sizes |= {"num_local_experts": 2}
    tokens = {"eos_token_id": None, "bos_token_id": 1, "pad_token_id": 0}
    config = getattr(transformers, f"{request.param}Config")(
        **sizes, **tokens, initializer_range=0.15
    )
    torch.manual_seed(0)
    model, ids = transformers.AutoModelForCausalLM.from_config(config), torch.randint(1, 32, (8, 8))
    return model.eval(), lt.to_torch(model, None, {"input_ids": ids}), ids


def test_every_product_of_a_language_model_is_on_the_core(language):
    model, twin, _ = language
    codes = [each.chosen.weight_codes for each in twin.forward.watcher.layers.values()]
    matrices = (x for name, x in model.named_parameters() if x.ndim > 1 and "wpe" not in name)
    looked_up = 0 if model.config.tie_word_embeddings else 32 * 32
    assert (
        sum(x.size for x in codes if x is not None) == sum(map(torch.numel, matrices)) - looked_up
    )
    assert sum(x is None for x in codes) == 2  # attention's


@pytest.mark.parametrize("how", [{}, {"do_sample": True}, {"cache_implementation": "static"}])
def test_a_padded_batch_generates_with_its_cache(language, how):
    model, twin, ids = language
    mask = torch.ones(2, 8, dtype=torch.long)
    mask[0, :2] = 0
    asked = {"max_new_tokens": 4, "output_logits": True, "return_dict_in_generate": True}
    found = twin.generate((ids[:2] * mask)[:, :4], attention_mask=mask[:, :4], **asked, **how)
    places = (mask.cumsum(1) - 1).clamp(min=0)
    wanted = model(found.sequences, attention_mask=mask, position_ids=places).logits[:, 3:-1]
    assert 0 < error(torch.stack(found.logits, dim=1), wanted) < 0.06


def test_beams_are_scored_rightly_and_a_longer_cache_compiles_nothing(language):
    model, twin, ids = language
    asked = {"num_beams": 2, "output_scores": True, "return_dict_in_generate": True}
    found = twin.generate(ids[:1, :4], max_new_tokens=3, **asked)
    logs = model(found.sequences).logits[0, 3:-1].log_softmax(-1)
    wanted = logs[range(3), found.sequences[0, 4:]].mean()
    assert found.sequences_scores.item() == pytest.approx(wanted.item(), abs=0.05)
    compiled_so_far = len(kernels := twin.forward.watcher.kernels._runs)
    twin.generate(ids[:1, :4], max_new_tokens=24, **asked)
    assert len(kernels) == compiled_so_far


def test_a_language_model_s_own_loss_has_its_gradients(language):
    model, twin, ids = language
    found, wanted = (each(ids[:2, :4], labels=ids[:2, :4]).loss for each in (twin, model))
    assert found.item() == pytest.approx(wanted.item(), rel=0.02) and found != wanted
    ours = torch.autograd.grad(found, list(twin.parameters()))
    theirs = torch.autograd.grad(wanted, list(model.parameters()))
    assert error(*(torch.cat([x.ravel() for x in each]) for each in (ours, theirs))) < 0.1


def test_a_language_model_saves_and_serves_in_a_pipeline(language, tmp_path):
    import tokenizers
    import transformers

    model, twin, ids = language
    twin.save_pretrained(tmp_path)
    assert type(model).from_pretrained(tmp_path)(ids).logits.equal(model(ids).logits)
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({f"{n}": n for n in range(32)}, "0"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="0")
    serve = transformers.pipeline("text-generation", twin, tokenizer=tokenizer)
    asked = {"max_new_tokens": 3, "do_sample": False}
    served = serve(["1 2 3 4", "5 6 7 8"], batch_size=2, return_tensors=True, **asked)
    wanted = twin.generate(torch.arange(1, 9).reshape(2, 4), **asked)
    assert [each[0]["generated_token_ids"] for each in served] == wanted.tolist()


@pytest.mark.parametrize(
    ("module", "data", "kind", "text"),
    [
        (len, np.ones((4, 2)), lt.ModelError, "Expected a torch.nn.Module"),
        (nn.ReLU(), np.ones((4, 2)), lt.ModelError, "no product"),
        (nn.Linear(2, 2), None, lt.InputError, "needs calibration data"),
        (nn.Linear(2, 2), np.ones((4, 3)), lt.InputError, "fails on the calibration data"),
        (nn.Linear(2, 2), np.full((4, 2), np.nan), lt.InputError, "NaN"),
    ],
)
def test_bad_input(module, data, kind, text):
    with pytest.raises(kind, match=text):
        lt.to_torch(module, None, data)
