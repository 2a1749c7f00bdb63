"""Real worker processes on this machine."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import psutil
import pytest
from routes import hills

import hexterra as ht
from hexterra.export.batch import local, machine, schedule
from hexterra.export.batch.job import Job
from hexterra.export.dataset.folder import DatasetFolder
from hexterra.files.file_grid import FileGrid
from hexterra.gpu.device import Device, device
from hexterra.terrain.pyramid import storage

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # Falling back to one process warns.
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and process groups")
SIZE = (96, 64)
# It has no `if __name__ == "__main__"`.
SCRIPT = """
import multiprocessing
import hexterra as ht
from routes import hills
print("started", flush=True)
def draw():
    ht.dataset(hills(), "views", views=200, size=(96, 64), processes=2)
"""
IN_A_DAEMON = "(daemon := multiprocessing.get_context('fork').Process(target=draw, daemon=True)).start()"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*.*")}


def workers(pid=None):
    children = filter(is_running, psutil.Process(pid).children(recursive=True))
    return [child for child in children if "batch.worker" in str(child.cmdline())]


def is_running(process):
    """An orphan stays a zombie where nothing collects it, as in a container."""
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def job(**changes):
    return replace(Job(hills(detail=0), (1280, 720), ht.ErrorLod(), 1, "shaded", str), **changes)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one-process")
    ht.dataset(hills(), folder, views=8, size=SIZE, processes=1)
    return contents(folder)


@pytest.fixture
def script(tmp_path):
    def start(last_lines):
        (tmp_path / "script.py").write_text(SCRIPT + last_lines)
        return subprocess.Popen(
            [sys.executable, "-W", "error::UserWarning", "script.py"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    return start


def test_workers_draw_the_video_that_one_process_does(tmp_path, monkeypatch):
    scene, settings = hills(track=ht.Track([(-200, -200), (200, 100)])), {"frames": 5, "size": SIZE}
    ht.fly(scene, tmp_path / "one.mp4", processes=1, **settings)
    monkeypatch.delattr(local, "_draw_here")
    (tmp_path / "numpy.py").write_text("raise ImportError")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(filter(None, sys.path)))
    ht.fly(scene, tmp_path / "two.mp4", processes=2, **settings)
    assert (tmp_path / "two.mp4").read_bytes() == (tmp_path / "one.mp4").read_bytes()
    assert not workers()


@on_posix
@pytest.mark.parametrize(
    ("stop", "call"),
    [("ctrl-c", "draw()"), ("kill", f"{IN_A_DAEMON}\ndaemon.join()")],
    ids=["plain", "daemon"],
)
def test_a_scripts_workers_need_no_guard_and_end_with_their_parent(script, stop, call, expected, tmp_path):
    with script(call) as process:
        while not (tmp_path / "views/layers/00001.png").exists():
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.05)
        children = workers(process.pid)
        if stop == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        else:
            children[0].parent().kill()
        assert process.communicate(timeout=30)[0] == "started\n"
    assert len(children) == 2
    deadline = time.monotonic() + 10
    while any(map(is_running, children)):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert not (tmp_path / "views/transforms.json").exists()
    for name in map(Path, ("images/00000.png", "images/00001.png")):
        assert (tmp_path / "views" / name).read_bytes() == expected[name]


def test_every_view_arrives_when_a_worker_is_killed(expected, tmp_path, monkeypatch):
    write, written = DatasetFolder.write_view, count()

    def write_and_kill(*arguments):
        write(*arguments)
        if next(written) == 1:
            workers()[0].kill()

    monkeypatch.setattr(DatasetFolder, "write_view", write_and_kill)
    with pytest.warns(UserWarning, match="A worker process stopped"):
        ht.dataset(hills(), tmp_path, views=8, size=SIZE, processes=2)
    assert contents(tmp_path) == expected


def test_a_scene_that_cannot_be_pickled_is_drawn_here(expected, tmp_path):
    scene = hills()
    scene.terrain.lock = threading.Lock()
    with pytest.warns(UserWarning, match="Only one process was used: cannot pickle"):
        ht.dataset(scene, tmp_path, views=8, size=SIZE, processes=2)
    assert contents(tmp_path) == expected


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_huge_scene_is_not_copied(on_disk, tmp_path, monkeypatch):
    if on_disk:
        monkeypatch.setattr(storage, "_SMALL_BYTES", 0)
        monkeypatch.setattr("hexterra.files.grid_store._ARRAY_BYTES", 0)
        monkeypatch.setattr(FileGrid, "__reduce__", lambda _: pytest.fail("The grid was read."))
    monkeypatch.setattr(local, "memory_bytes", lambda: 1e5)
    with pytest.warns(UserWarning, match="too large to copy"):
        assert ht.dataset(hills(), tmp_path, views=2, size=SIZE, processes=2).drawn == 2


def test_a_program_that_embeds_python_is_not_started_again(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "qgis"))
    with pytest.warns(UserWarning, match="qgis is not a Python interpreter"):
        ht.dataset(hills(), tmp_path, views=2, size=SIZE, processes=2)


def test_an_error_in_a_worker_is_raised_as_one_process_raises_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HEXTERRA_PROFILE", "unknown")
    with pytest.raises(ht.HexterraError, match="HEXTERRA_PROFILE is 'unknown'"):
        ht.dataset(hills(), tmp_path, views=2, size=SIZE, processes=2)


@pytest.mark.parametrize("options", [{"processes": 0}, {"processes": 2, "scheduler": "unused"}])
def test_a_count_that_cannot_be_obeyed_is_refused(options, tmp_path):
    with pytest.raises(ht.HexterraError, match="processes"):
        ht.fly(hills(), tmp_path / "a.gif", **options)


@pytest.mark.parametrize("seed", range(20))
def test_runs_cover_the_shots_in_order_within_the_memory_budget(seed, monkeypatch):
    random = np.random.default_rng(seed)
    total, processes, side = (int(random.integers(1, most)) for most in (3000, 40, 3000))
    flight, runs, most_waiting = job(size=(side, side), cache=True), [], 0
    monkeypatch.setattr(schedule, "memory_bytes", lambda: 8e9)
    results = schedule.in_order(flight, range(total), lambda run: runs.append(run) or run, lambda: processes)
    for index, result in enumerate(results):
        assert result == index
        most_waiting = max(most_waiting, runs[-1].stop - index)
    assert index == total - 1
    assert all(first.stop == second.start for first, second in pairwise(runs))
    assert most_waiting * 3 * side**2 <= 1e9


def test_a_flight_is_shared_out_in_long_runs_a_pair_together_and_other_views_singly(monkeypatch):
    monkeypatch.setattr(schedule, "memory_bytes", lambda: 16e9)
    for changes, length in (({"cache": True}, 50), ({"shots_per_pose": 2}, 2), ({}, 1)):
        runs = schedule.in_order(job(**changes), range(200), lambda run: [len(run)], lambda: 2)
        assert list(runs) == [length] * (200 // length)


def test_cores_are_shared_out_only_for_enough_work(monkeypatch):
    monkeypatch.setattr(machine, "device", lambda: Device("llvmpipe", "4.5", 16384))
    monkeypatch.setattr(machine, "cores", lambda: 8)
    monkeypatch.setattr(machine, "memory_bytes", lambda: 32e9)
    monkeypatch.delenv("LP_NUM_THREADS", raising=False)
    assert [machine.useful_processes(job(), views) for views in (3, 100)] == [1, 8]
    assert machine.useful_processes(job(size=(64, 48)), 100) == 1
    assert machine.useful_processes(job(scene=hills(detail=1)), 3) > 1
    assert [machine.worker_variables(count)[0]["LP_NUM_THREADS"] for count in (2, 8)] == ["4", "0"]
    monkeypatch.setattr(machine, "memory_bytes", lambda: 4e9)
    assert machine.useful_processes(job(), 100) == 3


@pytest.mark.parametrize(("chosen", "numbers"), [("", "0202"), ("big", "0202"), ("2", "2222")])
def test_workers_are_spread_over_gpus_of_one_model(chosen, numbers, monkeypatch):
    monkeypatch.setenv("HEXTERRA_DEVICE", chosen)
    monkeypatch.setattr(machine, "device", lambda: Device("Big GPU", "4.6", 16384))
    monkeypatch.setattr(machine, "device_names", lambda: dict(enumerate(["Big GPU", "Small GPU", "Big GPU"])))
    assert "".join(each["HEXTERRA_DEVICE"] for each in machine.worker_variables(4)) == numbers


def test_listing_the_devices_leaves_drawing_alone():
    with ht.Renderer(SIZE) as renderer:
        before = renderer.render(hills()).color
        assert device().name in machine.device_names().values()
        np.testing.assert_array_equal(renderer.render(hills()).color, before)
