"""Real transformers with no setting touched, on model-written text. This downloads weights."""

from collections import Counter
from functools import partial

import numpy as np
import pytest

import lt_sdk as lt

pytestmark = [pytest.mark.full, pytest.mark.slow]


def device_and_float(model, inputs, calibration, preset, record):
    import torch

    tensors = {name: torch.tensor(array) for name, array in inputs.items()}
    imported = lt.import_graph(model, example_inputs={name: x[:2] for name, x in tensors.items()})
    graph = lt.transform_graph(imported, lt.get_default_config(preset), calibration)
    counts = Counter(lt.clipping_rates(graph).column("scaling"))
    record({"layers, by scaling": ", ".join(f"{n} {kind}" for kind, n in counts.most_common())})
    (found,) = lt.run_functional_simulation(graph, inputs).values()
    with torch.no_grad():
        return found, model(**tensors).numpy()


def test_distilgpt2_keeps_its_perplexity_on_delta(record):
    from passages import load_distilgpt2, perplexity

    model, inputs, calibration = load_distilgpt2()
    record = partial(record, ("distilgpt2", "delta"))
    both = device_and_float(model, inputs, calibration, "delta", record)
    device, exact = (perplexity(logits, inputs["input_ids"]) for logits in both)
    record({"on the chip": f"{device:.2f}", "in float": f"{exact:.2f}"})
    assert device < 1.05 * exact


def test_distilbert_keeps_its_accuracy_on_noisy_bravo(record):
    from passages import load_sst2

    model, inputs, labels, calibration = load_sst2()
    record = partial(record, ("DistilBERT, SST-2", "bravo-noisy"))
    both = device_and_float(model, inputs, calibration, "bravo-noisy", record)
    device, exact = (np.mean(logits.argmax(axis=1) == labels) for logits in both)
    record({"on the chip": f"{device:.1%}", "in float": f"{exact:.1%}"})
    assert exact > 0.9 and device >= exact - 0.03
