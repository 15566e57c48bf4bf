"""Model-written text for two transformers, and model-written labels. This downloads weights."""

from typing import Any

import numpy as np
import torch
import transformers

from lt_sdk.language.text import sample_text
from lt_sdk.proto.tensors import Array

PRAISE = """a warm and funny film that stays with you . the cast is wonderful from start to finish .
i loved every minute of it . a clever story , told with real heart . it looks gorgeous .
one of the best thrillers of the year . the ending is both surprising and deeply moving .
a small film with big ideas , and it earns them . her performance alone is worth the ticket .
slow at first , but richly rewarding . the jokes land and the songs are a delight .
a confident debut from a director to watch . it treats its audience with respect .
far better than it has any right to be . the dialogue sparkles . children will adore it .
an honest and tender portrait of a family . i left the cinema smiling .
tense , stylish and never dull . a rare sequel that improves on the original .
the two leads have wonderful chemistry . it finds beauty in ordinary lives .
a thrilling ride with a generous spirit . you will want to see it twice ."""
BLAME = """a dull , lifeless mess . the actors look as bored as i was . nothing in it makes sense .
two hours that i will never get back . the jokes all fall flat .
it is too long and says too little . a waste of a talented cast . the effects look cheap .
the script is lazy and the ending is worse . i could not wait for it to be over .
loud , ugly and pointless . it mistakes confusion for depth . even children will be bored .
a sequel that nobody asked for . the characters are thin and hard to care about .
it starts well , then falls apart completely . the dialogue is painful to hear .
a tired copy of much better films . the director has no idea what he wants to say .
neither scary nor funny . the plot is full of holes . it drags from the first scene .
a cold and empty exercise in style . save your money and stay at home ."""


class Logits(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Any, attention_mask: Any) -> Any:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).logits


def load_distilgpt2(window: int = 64) -> tuple[Any, dict[str, Array], dict[str, Array]]:
    """The model, windows of text to run, and windows of other text to calibrate on."""
    name = "distilbert/distilgpt2"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, use_cache=False)

    def windows(text: str) -> dict[str, Array]:
        ids = np.array(tokenizer(text)["input_ids"])
        ids = ids[: len(ids) // window * window].reshape(-1, window)
        return {"input_ids": ids, "attention_mask": np.ones_like(ids)}

    return Logits(model).eval(), windows(sample_text("test")), windows(sample_text("calibration"))


def perplexity(logits: Array, ids: Array) -> float:
    scores, targets = torch.tensor(logits[:, :-1]), torch.tensor(ids[:, 1:])
    return float(torch.nn.functional.cross_entropy(scores.flatten(0, 1), targets.flatten()).exp())


def load_sst2() -> tuple[Any, dict[str, Array], Array, dict[str, Array]]:
    """The model, 36 reviews to run, their labels, and 12 others to calibrate on."""
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    sentences = [f"{each.strip()} ." for text in (BLAME, PRAISE) for each in text.split(".")[:-1]]
    data = transformers.AutoTokenizer.from_pretrained(name)(sentences, padding=True)
    numbers = np.arange(len(sentences))
    inputs, calibration = (
        {key: np.array(data[key])[chosen] for key in ("input_ids", "attention_mask")}
        for chosen in (numbers % 4 != 0, numbers % 4 == 0)
    )
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    labels = (numbers >= BLAME.count(".")).astype(int)[numbers % 4 != 0]
    return Logits(model).eval(), inputs, labels, calibration
