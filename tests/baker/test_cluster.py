"""Bakes on a real Dask scheduler with two worker processes, all on loopback."""

import importlib.util
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import navbake as nb
from benchmarks.town import town
from fixtures.scene import obj_text
from navbake.baker.tiling import schedule
from navbake.commands import cluster
from navbake.commands.main import main
from navbake.precompile import first_bake
from tests.needs import need

TOWN = town(8)


def saved(mesh, folder):
    mesh.save(folder / "mesh.nav")
    return (folder / "mesh.nav").read_bytes()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A client, and the processes of its workers."""
    need(importlib.util.find_spec("distributed"), "the extra navbake[dask]")
    from distributed import Client, LocalCluster

    nb.bake(town(1))  # The workers then find the kernels compiled.
    options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
    options += ["--local-directory", tmp_path_factory.mktemp("dask")]
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address, *options]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            with Client(scheduler) as client:
                client.wait_for_workers(2, timeout=120)
                yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_the_command_writes_the_bytes_of_a_local_bake(dask, tmp_path):
    client, _ = dask
    (tmp_path / "town.obj").write_text(obj_text({"town": TOWN.vertices[TOWN.faces]}))
    words = ["bake", str(tmp_path / "town.obj"), "-o"]
    assert main([*words, str(tmp_path / "far.nav"), "--scheduler", client.scheduler.address]) == 0
    assert main([*words, str(tmp_path / "near.nav")]) == 0
    assert (tmp_path / "far.nav").read_bytes() == (tmp_path / "near.nav").read_bytes()
    assert list(client.run(lambda: "navbake.baker.tile" in __import__("sys").modules).values()) == [True, True]


def test_the_caller_starts_no_process_for_kernels_that_only_workers_run(dask, tmp_path, monkeypatch):
    client, _ = dask
    monkeypatch.setattr(first_bake, "compiling_in_parallel", lambda: pytest.fail("It may start one."))
    words = ["bake", "fixtures/demo.obj", "-o", str(tmp_path / "o.nav")]
    assert main([*words, "--scheduler", client.scheduler.address]) == 0


def test_a_worker_that_is_killed_halfway_changes_nothing(dask, tmp_path, monkeypatch):
    client, workers = dask
    monkeypatch.setattr(schedule, "_BATCH_WORK", 1)

    def kill_halfway(done, total):
        if done == total // 2:
            workers[0].kill()

    mesh = nb.bake(TOWN, executor=client, progress=kill_halfway)
    assert workers[0].wait(10) != 0
    assert saved(mesh, tmp_path) == saved(nb.bake(TOWN), tmp_path)


def test_a_scheduler_that_is_not_there_is_bad_input(monkeypatch, capsys, tmp_path):
    need(importlib.util.find_spec("distributed"), "the extra navbake[dask]")
    monkeypatch.setattr(cluster, "_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "", "pigeon://127.0.0.1:1":
            assert main(["bake", "fixtures/demo.obj", "-o", str(tmp_path / "o.nav"), "--scheduler", address]) == 2
            assert "Cannot reach a Dask scheduler" in capsys.readouterr().err


class Recorder(ThreadPoolExecutor):
    def __init__(self, version=None):
        super().__init__(2)
        self.batches, self.version = [], version

    def submit(self, run, work, tiles, version):
        self.batches.append(tiles)
        return super().submit(run, work, tiles, self.version or version)


def test_tasks_are_batches_of_tiles_with_only_their_own_faces():
    with Recorder() as executor:
        nb.bake(TOWN, executor=executor, workers=2)
    tiles = [tile for batch in executor.batches for tile in batch]
    assert len(executor.batches) <= 8 < len(tiles) == len({tile.origin for tile in tiles}) == 36
    for tile in tiles:
        for axis in "xy":
            assert (tile.faces[axis].max(axis=1) >= 0).all()
            assert (tile.faces[axis].min(axis=1) <= tile.config.width).all()


def test_a_worker_with_other_code_is_refused():
    with Recorder("older") as executor, pytest.raises(nb.BakeError, match="another version of navbake"):
        nb.bake(TOWN, executor=executor)


def test_a_failing_executor_is_named():
    class Broken(ThreadPoolExecutor):
        def submit(self, *_):
            return super().submit(importlib.import_module, "navbake_is_missing")

    with Broken() as executor, pytest.raises(nb.BakeError, match=r"executor failed.*navbake_is_missing"):
        nb.bake(TOWN, executor=executor)


def test_an_executor_that_takes_no_work_is_named():
    executor = ThreadPoolExecutor(1)
    executor.shutdown()
    with pytest.raises(nb.BakeError, match=r"executor failed.*after shutdown"):
        nb.bake(TOWN, executor=executor)


def test_a_shutdown_that_cancels_tiles_ends_the_bake():
    shut_down = threading.Event()

    class Stalled(ThreadPoolExecutor):
        def submit(self, *task):
            future = super().submit(*task)
            super().submit(shut_down.wait)  # So the later tasks are sure to be waiting still.
            return future

    def shut(done, total):
        executor.shutdown(wait=False, cancel_futures=True)
        shut_down.set()

    with Stalled(1) as executor:
        try:
            with pytest.raises(nb.BakeError, match="executor cancelled a tile"):
                nb.bake(TOWN, executor=executor, progress=shut)
        finally:
            shut_down.set()


def test_an_error_of_the_caller_is_not_laid_on_the_executor():
    with ThreadPoolExecutor(1) as executor, pytest.raises(ZeroDivisionError):
        nb.bake(TOWN, executor=executor, progress=lambda *_: 1 // 0)


def test_the_class_of_an_executor_is_bad_input():
    with pytest.raises(nb.SettingsError, match=r"give an instance, as ThreadPoolExecutor\(\)"):
        nb.bake(TOWN, executor=ThreadPoolExecutor)
