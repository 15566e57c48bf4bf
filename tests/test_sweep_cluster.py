"""Sweeps on a real Dask cluster of two worker processes, on this machine."""

import os
import signal

import numpy as np
import onnx
import pytest
from test_sweep import BITS, CHIP, MODEL, NOISE, PRICE, SEED, X, swept

import lt_sdk as lt
from lt_sdk.cli.main import main
from lt_sdk.sweeps.store import Store

pytestmark = pytest.mark.full


@pytest.fixture
def client(tmp_path):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_losing_a_worker_changes_nothing(client, tmp_path, monkeypatch):
    grid = {
        BITS: [3, 4, 5, 6, 8, 99],
        "hw_specs.umem_rows_per_bank": [1, 1000],
        SEED: [0, 1],
        PRICE: [1, 7],
    }
    config, pids, killed = CHIP.replace({NOISE: 1}), client.run(os.getpid), []

    def save_and_kill(*arguments, save=Store.save):
        save(*arguments)
        if not killed:
            busy = {worker: len(tasks) for worker, tasks in client.processing().items()}
            victim = max(busy, key=busy.get)
            assert busy[victim], "the sweep should be under way"
            os.kill(pids[victim], signal.SIGKILL)
            killed.append(pids[victim])

    monkeypatch.setattr(Store, "save", save_and_kill)
    table = swept(grid, config, client=client, store=tmp_path / "store")
    assert killed[0] not in client.run(os.getpid).values()
    assert table == swept(grid, config)
    assert sum(not reason for reason in table.column("failure")) == 20


def test_a_closed_client_stops_the_sweep_and_keeps_its_points(client, tmp_path, monkeypatch):
    def save_and_close(*arguments, save=Store.save):
        save(*arguments)
        client.close()

    monkeypatch.setattr(Store, "save", save_and_close)
    with pytest.raises(lt.LTError, match="cluster stopped"):
        swept({BITS: range(3, 12)}, client=client, store=tmp_path / "store")
    assert len(list((tmp_path / "store/points").iterdir())) == 1
    with pytest.raises(lt.ConfigError, match="closed"):
        swept({BITS: [4]}, client=client)


def test_the_command_line_joins_a_scheduler(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(MODEL, "net.onnx")
    np.save("x.npy", X)
    command = f"sweep net.onnx --inputs x.npy --hardware bravo --vary {BITS}=4,8".split()
    assert main([*command, "--out", "there", "--scheduler", client.scheduler.address]) == 0
    assert main([*command, "--out", "here"]) == 0
    assert (tmp_path / "there/sweep.csv").read_text() == (tmp_path / "here/sweep.csv").read_text()


def test_workers_learn_of_a_core_and_a_source_and_their_parameters(client):
    @lt.core("dim")
    class Dim(lt.Core):
        gain: float = 1

        def multiply(self, inputs, cells, site):
            return self.gain * inputs @ cells

    @lt.noise_source("bend")
    def bend(sums, level, site, knee=1000):
        return sums / (1 + level * abs(sums) / knee)

    custom = "sim_params.analog_params.custom"
    config = CHIP.replace({"hw_specs.core": "dim", f"{custom}.bend": 1})
    grid = {"hw_specs.core_parameters.gain": [1, 0.5], f"{custom}.bend.knee": [1e9, 100]}
    there, here = (lt.sweep(MODEL, X, grid, None, config, X, client=c) for c in (client, None))
    assert there == here and len(set(here.column("relative_error"))) == 4
