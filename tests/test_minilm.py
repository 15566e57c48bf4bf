"""A real transformer, on model-written sentences. This downloads its weights."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from huggingface_hub import hf_hub_download
from networks import onnx_runtime

import lt_sdk as lt

pytestmark = pytest.mark.full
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


def tokenized():
    tokenizer = json.loads(Path(hf_hub_download(REPOSITORY, "tokenizer.json")).read_bytes())
    sentences = [["[CLS]", *each.split(), ".", "[SEP]"] for each in SENTENCES.split(".")[:-1]]
    ids = np.zeros((len(sentences), LENGTH), np.int64)
    for row, words in zip(ids, sentences, strict=True):
        row[: len(words)] = [tokenizer["model"]["vocab"][word] for word in words]
    return {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}


@pytest.mark.filterwarnings("ignore:Quantizing")  # single tokens move more than their mean does
def test_embeddings_stay_close_to_float():
    path, data = hf_hub_download(REPOSITORY, "onnx/model.onnx"), tokenized()
    calibration, inputs = (
        {name: array[start::2] for name, array in data.items()} for start in (0, 1)
    )
    graph = lt.transform_graph(lt.import_graph(path), None, calibration)
    products = [row for row in graph.placement() if row.op_type == "MatMul"]
    assert len(products) == 48 and all(row.reason == "runs on the device" for row in products)

    def embeddings(outputs):
        pooled = (outputs["last_hidden_state"] * inputs["attention_mask"][..., None]).sum(axis=1)
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)

    found, expected = (
        lt.run_functional_simulation(graph, inputs),
        onnx_runtime(onnx.load(path), inputs),
    )
    cosine = (embeddings(found) * embeddings(expected)).sum(axis=1).mean()
    print(f"\nMiniLM: mean cosine {cosine:.3f}")
    assert cosine >= 0.97
