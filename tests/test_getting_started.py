"""The steps of the vendor's getting-started guide."""

import json

import numpy as np
import pytest

import lt_sdk as lt
from lt_sdk.visuals import sim_result_to_trace


def test_the_guide_s_steps(graph, example, tmp_path):
    config, images = lt.get_default_config(), example.images[:5]
    lt.export_graph(graph, tmp_path / "graph_lgf.pb", config)
    again = lt.import_graph(tmp_path / "graph_lgf.pb", config)
    batches = lt.data.batch_inputs(lt.data.NamedTensorSet(["image"], [images.astype(float)]), 2)
    np.testing.assert_array_equal(
        lt.run_functional_simulation(again, batches, config)["logits"],
        lt.run_functional_simulation(graph, images, config)["logits"],
    )
    stats, path = lt.run_performance_simulation(again, config), tmp_path / "output.trace"
    sim_result_to_trace.instruction_trace(path, stats, config.hw_specs, config.sim_params)

    ends = {}  # Perfetto drops a bar that starts, in whole nanoseconds, before the last one's end.
    for bar in (each for each in json.loads(path.read_text())["traceEvents"] if each["ph"] == "X"):
        start = round(bar["ts"] * 1e3)
        assert start >= ends.get(bar["tid"], 0)
        ends[bar["tid"]] = start + round(bar["dur"] * 1e3)
    assert max(ends.values()) == round(stats.latency_clocks / stats.clock_ghz)


def test_what_else_a_pb_file_may_hold(example, tmp_path):
    (tmp_path / "onnx.pb").write_bytes(example.model.read_bytes())
    assert lt.import_graph(tmp_path / "onnx.pb").meta.framework == "onnx"
    (tmp_path / "their_lgf.pb").write_bytes(b"\x0a\x07\x0a\x05input")  # one named node
    with pytest.raises(lt.FileError, match="from Lightelligence's own SDK"):
        lt.import_graph(tmp_path / "their_lgf.pb")
