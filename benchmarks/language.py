"""Language models' time and memory, written into their page: `benchmarks/language.py run|cost`.

`run` downloads SmolLM2-135M. Memory is the whole process's, so the two are separate commands.
"""

import os
import resource
import statistics
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from figures import seconds
from pages import record
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig  # noqa: F401

import lt_sdk as lt
from lt_sdk.language.text import sample_text

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMA_3_70B = {"vocab_size": 128256, "hidden_size": 8192, "intermediate_size": 28672}
LLAMA_3_70B |= {"num_hidden_layers": 80, "num_attention_heads": 64, "num_key_value_heads": 8}


def measure(row: str, *works: Callable[[], Any]) -> None:
    taken = statistics.median(map(seconds, works))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    record(row, {"seconds": f"{taken:.3g}", "peak memory, GB": f"{peak:.2f}"})


def run() -> None:
    tokens, models = AutoTokenizer.from_pretrained(SMOL)(sample_text("test"))["input_ids"], []

    def perplexity() -> None:
        models.append(lt.llm(SMOL))
        print(models[0].perplexity(tokens[:1024]))

    measure("SmolLM2-135M on delta, from its name to a perplexity on 1,024 tokens", perplexity)
    for row in ("its first answer of 16 tokens", "each later one"):
        measure(row, lambda: print(models[0].generate("The capital of France is", 16)))


def cost() -> None:
    def costed(preset: str, changes: dict[str, Any], chips: int) -> None:
        config = lt.get_default_config(preset).replace(changes | {"hw_specs.num_chips": chips})
        lt.llm(LlamaConfig(**LLAMA_3_70B), config).cost(2048, 128)

    hbm = {"hw_specs.dram.kind": "hbm3", "hw_specs.dram.count": 5, "hw_specs.num_cores": 16}
    first = partial(costed, "a100", {}, 16)
    measure("the cost of Llama-3-70B, 2,048 tokens in and 128 out", first)
    for start, preset, changes in (
        ("the same on", "a100", {}),
        ("on", "delta", hbm),
        ("on", "bravo", hbm),
    ):
        works = (partial(costed, preset, changes, chips) for chips in (8, 4, 2))
        measure(f"{start} each further `{preset}` system", *works)


if __name__ == "__main__":
    os.environ["LT_SDK_CACHE"] = "off"  # as on a first visit
    {"run": run, "cost": cost}[sys.argv[1]]()
