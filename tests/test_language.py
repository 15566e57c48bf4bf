"""Language models against transformers itself, and against counts and times made elsewhere."""

import json

import numpy as np
import pytest

import lt_sdk as lt
from lt_sdk.cli.main import main
from lt_sdk.language.attention import Pass
from lt_sdk.language.generation import Session
from lt_sdk.language.programs import for_passes
from lt_sdk.language.text import sample_text
from lt_sdk.runtime.stages import device_stages, float_stages

pytestmark = pytest.mark.full

SMALL = {"vocab_size": 101, "hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2}
SMALL |= {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 48}
SMALL |= {"pad_token_id": None, "bos_token_id": None, "eos_token_id": None}
FAMILIES = {
    "gpt2": {},
    "llama": {},
    "qwen2": {},
    "mixtral": {"num_local_experts": 4},
    "mistral": {"sliding_window": 6},
    "qwen3": {"head_dim": 32},
    "qwen2_moe": {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
    | {"shared_expert_intermediate_size": 32},
    "gemma2": {"head_dim": 16, "sliding_window": 6, "attn_logit_softcapping": 0.5},
    "phi": {},
    "phi3": {},
    "gpt_neox": {},
    "opt": {"ffn_dim": 96, "word_embed_proj_dim": 64, "pad_token_id": 1},
}
TOKENS = np.random.default_rng(0).integers(0, 101, 96)


def small(family, **changes):
    """With biases and norms that aren't the usual zeros and ones, which would hide faults."""
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **SMALL | FAMILIES.get(family, {}) | changes)
    model = transformers.AutoModelForCausalLM.from_config(config, attn_implementation="eager")
    for each in model.parameters():
        each.data += 0.05 * torch.randn_like(each)
    return model.eval()


def own_logits(model, tokens):
    import torch

    with torch.no_grad():
        return model(torch.tensor(np.atleast_2d(tokens))).logits.float().numpy()


def distance(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


@pytest.fixture(scope="module")
def llama():
    return small("llama")


@pytest.fixture(scope="module")
def lm(llama):
    return lt.llm(llama, None, TOKENS)


@pytest.mark.parametrize("family", FAMILIES)
def test_in_float_a_prefill_and_steps_give_the_models_logits(family, monkeypatch):
    model, tokens = small(family), TOKENS[:30]
    lm = lt.llm(model, None, TOKENS)
    monkeypatch.setattr("lt_sdk.language.programs.device_stages", lambda g, *_: float_stages(g))
    session = Session(lm._programs, lm.config, len(tokens), 0)
    session.prefill(tokens[:20])
    stepped = np.stack([session.step(token) for token in tokens[20:]])
    assert distance(stepped, own_logits(model, tokens)[0, 20:]) < 1e-4
    on_host = {node.op_type for node in lm.graph.nodes if not node.supported}
    assert on_host <= {"aten.embedding", "aten.view"}


def test_longrope_runs_as_far_as_its_short_factors_hold(monkeypatch):
    rope = {"rope_type": "longrope", "short_factor": [1.5] * 8, "long_factor": [4.0] * 8}
    model = small("phi3", rope_parameters=rope, original_max_position_embeddings=32)
    lm = lt.llm(model, None, TOKENS)
    monkeypatch.setattr("lt_sdk.language.programs.device_stages", lambda g, *_: float_stages(g))
    assert distance(lm.logits(TOKENS[:32], stepwise=True), own_logits(model, TOKENS[:32])[0]) < 1e-4
    with pytest.raises(lt.LTError, match="32 positions"):
        lm.logits(TOKENS[:33])


def test_only_the_blocks_that_a_pattern_picks_are_costed_apart():
    model = small("llama", num_hidden_layers=11).config

    def cost(*patterns):
        layers = {each: {"input_precision": 16} for each in patterns}
        chip = lt.get_default_config().replace({"sw_config.layers": layers})
        return lt.llm(model, chip).cost(1, 1).decode

    none, one, every = cost(), cost("*.??.mlp"), cost("*.mlp")
    assert one.energy_pj == cost("*.10.mlp").energy_pj and one.macs == none.macs
    added = [each.stats.energy_by_component_pj["array"] for each in (one, every)]
    added = np.subtract(added, none.stats.energy_by_component_pj["array"])
    assert added[0] > 0 and added[1] == pytest.approx(11 * added[0])
    blocks = {name.split(".")[2] for name in one.layers.column("layer") if ".mlp" in name}
    assert blocks == {"0", "10"}


@pytest.mark.parametrize("preset", ["delta", "a100"])
def test_attention_goes_to_the_host_whole_or_is_refused(preset):
    def cost(kind):
        chip = lt.get_default_config(preset).replace({"sw_config.host_op_types": [kind]})
        return lt.llm(small("mixtral", num_hidden_layers=1).config, chip).cost(8, 2)

    moved = cost("aten.scaled_dot_product_attention")
    assert moved.decode.stats.host_macs == 2 * 9 * 64  # two products, with 9 keys of 64 channels
    assert moved.prefill.stats.host_macs >= 2 * (8 * 9 // 2) * 64
    for kind, cause in {"aten.softmax": "only whole", "aten.topk": "simpler operators"}.items():
        with pytest.raises(lt.ConfigError, match=cause):
            cost(kind)


@pytest.mark.parametrize("family", ["gpt2", "mixtral"])
def test_on_the_chip_steps_give_the_prefills_logits(family):
    model = small(family, num_hidden_layers=1)
    lm, wanted = lt.llm(model, None, TOKENS), own_logits(model, TOKENS[:24])[0]
    at_once, stepped = lm.logits(TOKENS[:24]), lm.logits(TOKENS[:24], stepwise=True)
    assert 0 < distance(at_once, wanted) < 0.04 and distance(stepped, at_once) < 0.04


def test_perplexity_is_transformers_own_over_whole_windows(llama, lm):
    import torch

    tokens = np.random.default_rng(1).integers(0, 101, 100)
    windows = torch.tensor(tokens[:96].reshape(2, 48))
    found = lm.perplexity(tokens)
    assert found.float == pytest.approx(llama(windows, labels=windows).loss.exp().item(), rel=1e-4)
    assert found.device == pytest.approx(found.float, rel=0.01) and found.device != found.float
    short = lm.perplexity(tokens[:9])
    assert short.tokens == 8
    wanted = llama(windows[:1, :9], labels=windows[:1, :9]).loss.exp().item()
    assert short.float == pytest.approx(wanted, rel=1e-4)


def test_a_batch_of_unlike_prompts_is_continued_by_likely_tokens(llama, lm):
    prompts = [TOKENS[:1].tolist(), TOKENS[:30].tolist()]
    answers = lm.generate(prompts, max_new_tokens=6)
    assert answers[1] == lm.generate(prompts[1], max_new_tokens=6)
    for prompt, answer in zip(prompts, answers, strict=True):
        logits = own_logits(llama, prompt + answer)[0, len(prompt) - 1 : -1]
        assert (logits.max(axis=1) - logits[range(6), answer] < 0.05).all()
    drawn = [lm.generate([3], 8, do_sample=True, top_k=20, seed=seed) for seed in (0, 0, 1)]
    assert drawn[0] == drawn[1] != drawn[2]


def test_an_answer_ends_at_the_models_own_end(lm, monkeypatch):
    whole = lm.generate([3], 6)
    monkeypatch.setattr(lm._source.vocabulary, "ends", {whole[2]})
    assert lm.generate([3], 6) == whole[: whole.index(whole[2]) + 1]


def test_noise_is_fresh_at_each_step_and_both_engines_agree():
    noisy = lt.get_default_config("bravo").replace({"sim_params.analog_params.adc_noise_lsb": 2})
    lm = lt.llm(small("llama", num_hidden_layers=1), noisy, TOKENS)
    same = lm.logits([5, 5, 5], stepwise=True)  # In float, every row would be the same.
    assert distance(same[1], same[2]) > 0.05
    assert np.array_equal(same, lm.logits([5, 5, 5], stepwise=True))
    quiet, graph = lt.get_default_config("bravo"), lm._programs.graph(Pass(1, 48, generates=True))
    assert lm.on(quiet).graph is lm.graph
    quiet, rng = for_passes(quiet), np.random.default_rng(0)
    inputs = {edge.name: rng.uniform(1, 9, edge.sizes).astype(edge.dtype) for edge in graph.inputs}
    found = [dict(inputs), dict(inputs)]
    for tensors, engine in zip(found, ("jax", "reference"), strict=True):
        for stage in device_stages(graph, quiet, engine):
            tensors |= stage([tensors])[0]
    assert np.array_equal(found[0]["logits"], found[1]["logits"])


@pytest.mark.parametrize(
    "changes",
    [
        {"hw_specs.num_chips": 2, "hw_specs.dimension": 16},
        {"sw_config.host_nodes": ["lm_head/linear"]},
        {"hw_specs.core": "mesh", "hw_specs.dimension": 16},
        {"sw_config.host_op_types": ["aten.scaled_dot_product_attention"]},
    ],
    ids=["two chips", "head on the host", "attention on the host", "attention sent there"],
)
def test_other_systems_give_the_same_logits(changes):
    model = small("llama", num_hidden_layers=1)
    lm = lt.llm(model, lt.get_default_config("bravo").replace(changes), TOKENS)
    assert distance(lm.logits(TOKENS[:8], stepwise=True), own_logits(model, TOKENS[:8])[0]) < 0.15
    assert lm.cost(16, 4).token_s > 0


def test_the_users_model_is_left_as_it_was():
    import torch

    model = small("mixtral", num_hidden_layers=1).bfloat16().train()
    before = {name: each.clone() for name, each in model.state_dict().items()}
    assert lt.llm(model, None, TOKENS).graph.hardware
    assert model.training and model.config._attn_implementation == "eager"
    assert all(torch.equal(each, model.state_dict()[name]) for name, each in before.items())


def test_explain_blames_the_layer_that_was_made_coarse(llama):
    coarse = {"sw_config.layers": {"model.layers.1.mlp.up_proj": {"weight_precision": 3}}}
    lm = lt.llm(llama, lt.get_default_config().replace(coarse), TOKENS)
    worst = lt.explain(lm, TOKENS, max_batches=1)[0]
    assert (worst["name"], worst["cause"]) == ("model.layers.1.mlp.up_proj/linear", "weights")
    assert "model.layers.1.mlp.up_proj/linear" in lm.cost(8, 2).decode.layers.column("layer")


@pytest.mark.parametrize("family", ["llama", "mixtral"])
def test_evaluate_takes_a_model_as_it_comes(family):
    model, tokens = small(family, num_hidden_layers=1), TOKENS.reshape(4, 24)
    tokens = np.concatenate([tokens[:, :-1], own_logits(model, tokens)[:, -2:-1].argmax(2)], 1)
    batch = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "labels": tokens}
    report, guesses = lt.evaluate(model, batch), own_logits(model, tokens).argmax(2)
    assert report.float_accuracy == pytest.approx((guesses[:, :-1] == tokens[:, 1:]).mean())
    assert distance(report.float_outputs["logits"], own_logits(model, tokens)) < 1e-4
    assert distance(report.outputs["logits"], own_logits(model, tokens)) < 0.1
    assert model.config.use_cache and not report.stats.host_macs


def test_what_cannot_work_is_refused_with_its_cause(lm):
    import transformers

    for call, cause in [
        (lambda: lm.perplexity([]), "empty"),
        (lambda: lm.perplexity([4]), "one token"),
        (lambda: lm.perplexity(TOKENS, window=49), "48 positions"),
        (lambda: lm.generate("Hello"), "no tokenizer"),
        (lambda: lm.generate({"input_ids": [[1]], "attention_mask": [[0]]}), "empty"),
        (lambda: lm.generate({"input_ids": [[1]], "attention_mask": [[1, 1]]}), "attention_mask"),
        (lambda: lt.llm(transformers.Gemma3Config()), "text_config"),
        (lambda: lm.generate([1], 0), "max_new_tokens"),
        (lambda: lm.generate([1], temperature=2), "do_sample"),
        (lambda: lm.generate([1], do_sample=True, top_p=2), "top_p"),
        (lambda: lm.cost(batch=1.5), "batch"),
        (lambda: lt.llm(small("llama"), None, [1, 2]).graph, "has 2 tokens"),
        (lambda: lt.llm(transformers.MambaConfig(num_hidden_layers=1)), "attention interface"),
        (lambda: lt.llm(small("bert")).cost(8), "isn't causal"),
    ]:
        with pytest.raises(lt.LTError, match=cause):
            call()


def test_the_command_scores_a_folder(tmp_path, capsys):
    import tokenizers
    import transformers

    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "the": 1, "of": 2}, "?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(tmp_path)
    small("llama", num_hidden_layers=1).save_pretrained(tmp_path)
    (tmp_path / "text.txt").write_text("the end of the day\r\n" * 4, encoding="utf-8-sig")
    capsys.readouterr()
    assert main(["llm", str(tmp_path), "--text", str(tmp_path / "text.txt"), "--json"]) == 0
    found = json.loads((written := capsys.readouterr()).out)
    assert "Loading weights" not in written.err
    assert found["perplexity"]["tokens"] == 19 and found["cost"]["joules_per_token"] > 0
    assert main(["llm", str(tmp_path / "config.json"), "--prompt", "the"]) == 2


def a100s(count):
    return lt.get_default_config("a100").replace({"hw_specs.num_chips": count})


@pytest.mark.parametrize(
    "name", ["GPT-2", "SmolLM2-135M", "Llama-2-7B", "Llama-3-70B", "Mixtral-8x7B"]
)
def test_counts_equal_the_closed_forms(name, reference):
    import transformers

    wanted = json.loads((reference / "systems/llm_shapes.json").read_text())["models"][name]
    config = transformers.AutoConfig.for_model(**wanted["config"])
    cost = lt.llm(config, a100s(4 if wanted["parameters"] > 1e10 else 1)).cost(2048, 1)
    parts = ("weight_macs", "head_macs_last_token", "attention_macs_causal")
    assert cost.parameters == wanted["parameters"]
    assert cost.kv_bytes == 2049 * wanted["kv_bytes_per_token"]
    assert cost.prefill.macs == sum(wanted["prefill"][part] for part in parts)
    assert cost.decode.macs == wanted["decode"]["total_macs"]
    assert cost.decode.dram_bytes == pytest.approx(wanted["decode"]["total_bytes_read"], rel=0.1)


def test_llama_layers_on_an_a100_are_near_the_measurements(reference, record):
    import transformers
    from gpu import LLAMAS

    rows = json.loads((reference / "systems/measured.json").read_text())["rows"]
    rows = [row for row in rows if row["op"] == "layer" and row["shape"]["model"] in LLAMAS]
    names = ("hidden_size", "intermediate_size", "num_attention_heads", "num_key_value_heads")
    for row in rows:
        shape = row["shape"]
        sizes = dict(zip(names, LLAMAS[shape["model"]], strict=True))
        models = (transformers.LlamaConfig(**sizes, num_hidden_layers=n) for n in (1, 2))
        costs = [
            lt.llm(model, a100s(shape["chips"])).cost(shape["context"], 1, shape["batch"])
            for model in models
        ]
        one, two = (c.first_token_s if shape["phase"] == "prefill" else c.token_s for c in costs)
        label = tuple(str(shape[key]) for key in ("model", "phase", "batch", "context"))
        record(label, {"error of `lm.cost`": f"{(two - one) / row['seconds'] - 1:+.1%}"})
        assert two - one == pytest.approx(row["seconds"], rel=0.15)
    assert len(rows) == 6


def test_a_model_that_does_not_fit_says_what_it_needs():
    import transformers

    with pytest.raises(lt.LTError, match=r"9\d(\.\d+)? GB.* 2 .*chips"):  # 93 GB, on chips of 80
        lt.llm(transformers.MixtralConfig(), a100s(1)).cost(1, 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"])
@pytest.mark.parametrize(("preset", "allowed"), [("delta", 1.05), ("bravo-noisy", 1.2)])
def test_real_models_keep_their_perplexity(name, preset, allowed, record):
    found = lt.llm(name, lt.get_default_config(preset)).perplexity(sample_text("test"))
    figures = {"change": f"{found.device / found.float - 1:+.1%}"}
    figures |= {"perplexity": f"{found.device:.2f}", "in float": f"{found.float:.2f}"}
    figures["divergence, nats"] = f"{found.divergence:.3f}"
    record((name, preset), figures)
    assert found.device < allowed * found.float
