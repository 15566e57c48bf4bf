"""Real transformers with no setting touched, on model-written text. This downloads weights."""

from collections import Counter

import numpy as np
import pytest

import lt_sdk as lt

pytestmark = [pytest.mark.full, pytest.mark.slow]


def device_and_float(model, inputs, calibration, preset):
    import torch

    tensors = {name: torch.tensor(array) for name, array in inputs.items()}
    imported = lt.import_graph(model, example_inputs={name: x[:2] for name, x in tensors.items()})
    graph = lt.transform_graph(imported, lt.get_default_config(preset), calibration)
    print("\n", Counter(lt.clipping_rates(graph).column("scaling")), graph.meta.warnings)
    (found,) = lt.run_functional_simulation(graph, inputs).values()
    with torch.no_grad():
        return found, model(**tensors).numpy()


def test_distilgpt2_keeps_its_perplexity_on_delta():
    from passages import load_distilgpt2, perplexity

    model, inputs, calibration = load_distilgpt2()
    both = device_and_float(model, inputs, calibration, "delta")
    device, exact = (perplexity(logits, inputs["input_ids"]) for logits in both)
    print(f"distilgpt2: perplexity {device:.2f}, and {exact:.2f} in float")
    assert device < 1.05 * exact


def test_distilbert_keeps_its_accuracy_on_noisy_bravo():
    from passages import load_sst2

    model, inputs, labels, calibration = load_sst2()
    both = device_and_float(model, inputs, calibration, "bravo-noisy")
    device, exact = (np.mean(logits.argmax(axis=1) == labels) for logits in both)
    error = np.linalg.norm(both[0] - both[1]) / np.linalg.norm(both[1])
    print(f"DistilBERT: {device:.1%} right, {exact:.1%} in float; logits' error {error:.1%}")
    assert exact > 0.9 and device >= exact - 0.03
