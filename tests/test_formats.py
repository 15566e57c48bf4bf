"""Files that a release wrote open in every later one. Never regenerate those in formats/."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from networks import ENGINES, assert_identical, transformed
from random_networks import random_chip, random_network

import lt_sdk as lt

FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize("engine", ENGINES)
def test_version_1_files_give_the_outputs_that_they_gave(engine):
    stored = dict(np.load(FORMATS / "v1.npz"))
    inputs = {"x": stored.pop("x")}
    config, graph = lt.load_config(FORMATS / "v1.json"), lt.import_graph(FORMATS / "v1.lgf")
    assert (config.hw_specs.dimension, config.sw_config.percentile) == (8, 99.5)
    assert_identical(lt.run_functional_simulation(graph, inputs, config, engine), stored)

    outputs = lt.run_program(lt.decode((FORMATS / "v1.opu").read_bytes()), inputs, config, engine)
    assert_identical(outputs, {"scores": stored["scores"]})


@pytest.mark.parametrize("engine", ENGINES)
def test_version_2_files_keep_their_outputs_and_their_noise(engine):
    stored = dict(np.load(FORMATS / "v2.npz"))
    inputs = {"x": stored.pop("x")}
    config, graph = lt.load_config(FORMATS / "v2.json"), lt.import_graph(FORMATS / "v2.lgf")
    assert (config.hw_specs.num_cores, config.sim_params.analog_params.adc_offset_lsb) == (2, 3)
    program = lt.decode((FORMATS / "v2.opu").read_bytes())
    assert_identical(lt.run_functional_simulation(graph, inputs, engine=engine), stored)
    assert_identical(lt.run_functional_simulation(graph, inputs, config, engine), stored)
    assert_identical(lt.run_program(program, inputs, engine=engine), stored)


def test_a_newer_lgf_is_refused_by_name(graph, tmp_path):
    message = graph.to_lgf()
    message.format_version += 1
    (tmp_path / "new.lgf").write_bytes(message.SerializeToString())
    with pytest.raises(lt.FileError, match=r"new\.lgf has format version 3"):
        lt.import_graph(tmp_path / "new.lgf")


@pytest.mark.parametrize("seed", range(400, 404))
def test_round_trips_lose_nothing(seed, tmp_path):
    (model, net), config = random_network(seed), random_chip(seed)
    lt.export_graph(lt.LightGraph.from_lgf(lt.import_graph(model).to_lgf()), tmp_path / "net.onnx")
    assert onnx.load(tmp_path / "net.onnx") == model

    graph = transformed(model, net.data(2), config)
    lt.export_graph(graph, tmp_path / "net.lgf")
    lt.save_config(config, tmp_path / "chip.json")
    loaded = lt.import_graph(tmp_path / "net.lgf")
    assert (
        lt.load_config(tmp_path / "chip.json") == config and loaded.placement() == graph.placement()
    )
    for program, again in zip(
        lt.compile_graph(graph, config), lt.compile_graph(loaded, config), strict=True
    ):
        decoded = lt.decode(lt.encode(again))
        assert (decoded.binary, decoded.manifest) == (program.binary, program.manifest)
        np.testing.assert_array_equal(decoded.constants, program.constants)
        assert lt.disassemble(lt.encode(program)).count("\n") >= len(program.binary.instr)


def test_importing_the_library_changes_nothing_and_loads_no_extra():
    script = """
import sys, jax
before = dict(jax.config.values)
import lt_sdk
assert all(jax.config.values[name] == value for name, value in before.items())
extras = {"huggingface_hub", "safetensors", "matplotlib", "optax", "torch", "tensorflow"}
assert not extras & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
