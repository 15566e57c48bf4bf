"""Language models: `python benchmarks/language.py run MODEL PRESET`, or `... cost`.

`run` downloads the model. Times are for the whole process, so give each run a process of its own.
"""

import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import transformers

import lt_sdk as lt
from lt_sdk.language.text import sample_text

TOKENS, NEW_TOKENS = 1024, 16
LLAMA_3_70B = {"vocab_size": 128256, "hidden_size": 8192, "intermediate_size": 28672}
LLAMA_3_70B |= {"num_hidden_layers": 80, "num_attention_heads": 64, "num_key_value_heads": 8}


def timed(label: str, work: Callable[[], Any]) -> float:
    wall, cpu, result = time.perf_counter(), time.process_time(), work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{label}: {wall:.2f} s, {cpu:.2f} s of CPU, {peak:.2f} GB at most\n{result!r}", flush=True
    )
    return wall


def run(name: str, preset: str, generates: str = "") -> None:
    tokens = transformers.AutoTokenizer.from_pretrained(name)(sample_text("test"))["input_ids"]
    models = []

    def perplexity() -> lt.Perplexity:
        models.append(lt.llm(name, lt.get_default_config(preset)))
        return models[0].perplexity(tokens[:TOKENS])

    timed(f"From its name to a perplexity on {TOKENS:,} tokens", perplexity)
    for label in ("first", "second") if generates else ():
        seconds = timed(f"The {label} answer", lambda: models[0].generate(generates, NEW_TOKENS))
        print(f"{NEW_TOKENS / seconds:.1f} new tokens a second")


def cost() -> None:
    model = transformers.LlamaConfig(**LLAMA_3_70B, max_position_embeddings=8192)
    hbm = {"hw_specs.dram.kind": "hbm3", "hw_specs.dram.count": 5, "hw_specs.num_cores": 64}
    for preset, changes in (("a100", {}), ("delta", hbm), ("bravo", hbm)):
        for chips in (8, 4, 2):
            config = lt.get_default_config(preset).replace(changes | {"hw_specs.num_chips": chips})
            timed(f"{chips} x {preset}", lambda c=config: lt.llm(model, c).cost(2048, 128))  # type: ignore[misc]


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"run": run, "cost": cost}
    commands[sys.argv[1]](*sys.argv[2:])
