"""A real scheduler and two worker processes, all on 127.0.0.1."""

import os
import signal
import socket
from itertools import count

import pytest
from distributed import Client, LocalCluster
from routes import hills

import hexterra as ht
from hexterra.export.batch import cluster, job
from hexterra.export.dataset.folder import DatasetFolder

SIZE = (96, 64)


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": None}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **loopback
        ) as workers,
        Client(workers, set_as_default=False) as client,
    ):
        yield client


def _contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*.*")}


def test_both_workers_load_the_scene_once_and_draw_the_local_video(client, tmp_path):
    scene = hills(track=ht.Track([(-200, -200), (200, 100)]))
    for name, scheduler in (("here", None), ("there", client.scheduler.address)):
        ht.fly(scene, tmp_path / name / "f.png", frames=8, size=SIZE, scheduler=scheduler)
    assert len(_contents(tmp_path / "there")) == 8
    assert _contents(tmp_path / "there") == _contents(tmp_path / "here")
    assert len(client.get_events("hexterra")) == 2
    assert "hexterra" not in str(client.run(lambda dask_worker: list(dask_worker.plugins)))


def test_every_view_arrives_when_a_worker_is_killed(client, tmp_path, monkeypatch):
    ht.dataset(hills(), tmp_path / "here", views=12, size=SIZE)
    workers, write, written = client.run(os.getpid), DatasetFolder.write_view, count()

    def write_and_kill(*arguments):
        write(*arguments)
        if next(written) == 2:
            os.kill(min(workers.values()), signal.SIGKILL)

    monkeypatch.setattr(DatasetFolder, "write_view", write_and_kill)
    ht.dataset(hills(), tmp_path / "there", views=12, size=SIZE, scheduler=client.scheduler.address)
    assert min(workers.values()) not in client.run(os.getpid).values()
    assert _contents(tmp_path / "there") == _contents(tmp_path / "here")


def test_a_worker_that_would_draw_differently_is_refused(client, tmp_path, monkeypatch):
    monkeypatch.setattr(job, "_PICTURE_FORMAT", 0)
    with pytest.raises(ht.HexterraError, match=r"A worker has hexterra .*; install .*\+0 there"):
        ht.dataset(hills(), tmp_path, views=2, size=SIZE, scheduler=client.scheduler.address)


def test_an_address_with_no_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_S", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(ht.HexterraError, match=f"No Dask scheduler answers at {address}"):
            ht.dataset(hills(), tmp_path, scheduler=address)
