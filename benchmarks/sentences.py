"""The sentence encoder MiniLM, and model-written sentences for it. This downloads its weights."""

import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from lt_sdk.proto.tensors import Array

REPOSITORY, LENGTH = "Xenova/all-MiniLM-L6-v2", 24
SENTENCES = """
the train left the station ten minutes late . a small dog is running along the beach .
she plays the piano every evening after dinner . prices rose again in the last three months .
the committee will vote on the new law next week , if enough members are present . it is cold .
he forgot his keys and had to wait outside in the rain . the museum opens at nine on sunday .
light travels faster than sound . our team lost the final by a single goal .
add two eggs and stir until the mixture is smooth . the doctor told him to rest for a few days .
the old bridge was closed after the flood . they are building a school near the river .
my phone battery never lasts a whole day . the film was long , but nobody wanted to leave .
a storm is expected to reach the coast tonight . children learn languages more easily than adults .
the company hired forty engineers last year . please send me the report before friday .
the cat slept on the warm roof all afternoon . few people climb this mountain in winter .
the judge asked the witness to speak more slowly . fresh bread is sold at the market .
the telescope found a planet around a distant star . we drove through the desert for two days .
her first novel won an important prize . the computer stopped working during the exam .
farmers hope for rain in the spring . the river is too wide to swim across .
he paints portraits of people that he meets on the street . thank you for your help .
"""


def _tokenized() -> dict[str, Array]:
    tokenizer = json.loads(Path(hf_hub_download(REPOSITORY, "tokenizer.json")).read_bytes())
    sentences = [["[CLS]", *each.split(), ".", "[SEP]"] for each in SENTENCES.split(".")[:-1]]
    ids = np.zeros((len(sentences), LENGTH), np.int64)
    for row, words in zip(ids, sentences, strict=True):
        row[: len(words)] = [tokenizer["model"]["vocab"][word] for word in words]
    return {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}


def load_minilm() -> tuple[str, dict[str, Array], dict[str, Array]]:
    """The model's path, 16 sentences to run, and 16 others to calibrate on."""
    data = _tokenized()
    inputs, calibration = ({name: x[start::2] for name, x in data.items()} for start in (1, 0))
    return hf_hub_download(REPOSITORY, "onnx/model.onnx"), inputs, calibration


def embeddings(outputs: dict[str, Array], inputs: dict[str, Array]) -> Array:
    """Each sentence's mean token, at length 1."""
    pooled = (outputs["last_hidden_state"] * inputs["attention_mask"][..., None]).sum(axis=1)
    return np.asarray(pooled / np.linalg.norm(pooled, axis=1, keepdims=True))
