"""A real transformer, on model-written sentences. This downloads its weights."""

import onnx
import pytest
from networks import onnx_runtime
from sentences import embeddings, load_minilm

import lt_sdk as lt

pytestmark = [pytest.mark.full, pytest.mark.slow]


@pytest.mark.filterwarnings("ignore:Quantizing")  # single tokens move more than their mean does
@pytest.mark.parametrize(("dynamic", "least"), [(False, 0.97), (True, 0.99)])
def test_embeddings_stay_close_to_float(record, dynamic, least):
    path, inputs, calibration = load_minilm()
    config = lt.get_default_config().replace({"sw_config.dynamic_input_scaling": dynamic})
    graph = lt.transform_graph(lt.import_graph(path), config, calibration)
    products = [row for row in graph.placement() if row.op_type == "MatMul"]
    assert len(products) == 48 and all(row.reason == "runs on the device" for row in products)

    found = embeddings(lt.run_functional_simulation(graph, inputs), inputs)
    expected = embeddings(onnx_runtime(onnx.load(path), inputs), inputs)
    cosine = (found * expected).sum(axis=1).mean()
    record("dynamic" if dynamic else "one scale for each tensor", {"mean cosine": f"{cosine:.3f}"})
    assert cosine >= least
