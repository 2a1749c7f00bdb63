import io
import os

import numpy as np
import pytest

from hexterra import HexterraError
from hexterra.files import cache, progress
from hexterra.files.cache import cache_folder, cached_arrays, claim, make_room


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HEXTERRA_CACHE", str(tmp_path))


def add(name, age_s=0, size=1000):
    path = cache_folder() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(size))
    os.utime(path, (path.stat().st_mtime - age_s,) * 2)
    return path


def test_the_least_recently_used_of_every_kind_goes_first(monkeypatch):
    names = ["sources/00000001.json", "terrains/00000002.grids", "materials/a-00000003.npz", "00000004.npz"]
    paths = [add(name, age_s=100 - index) for index, name in enumerate(names)]
    cache.mark_used(paths[1])
    monkeypatch.setenv("HEXTERRA_CACHE_GB", "3.5e-6")
    make_room(1000)
    assert [path.exists() for path in paths] == [False, True, False, True]


def test_reading_arrays_keeps_them_and_adding_some_trims(monkeypatch):
    def arrays(name):
        return cached_arrays(name, lambda: {"values": np.zeros(1000)})

    monkeypatch.setenv("HEXTERRA_CACHE_GB", "2e-5")
    for age_s, name in [(20, "0000000a"), (10, "0000000b")]:
        arrays(name)
        os.utime(cache_folder() / f"{name}.npz", (1e9 - age_s,) * 2)
    arrays("0000000a")
    arrays("0000000c")
    assert sorted(path.stem for path in cache_folder().iterdir()) == ["0000000a", "0000000c"]


def test_the_number_of_files_is_bounded(monkeypatch):
    monkeypatch.setattr(cache, "_MOST_FILES", 3)
    paths = [add(f"sources/0000000{index}.json", age_s=9 - index) for index in range(5)]
    make_room(0)
    assert [path.exists() for path in paths] == [False, False, True, True, True]


def test_other_files_are_never_deleted(tmp_path, monkeypatch):
    ours = add("sources/0123456789abcdef.json")
    others = [add(f"../{name}") for name in ("sources/0123456789abcdef.json", "landscape-0123abcd.npz")]
    others += [add("notes.json"), add("terrains/survey.tif")]
    monkeypatch.setenv("HEXTERRA_CACHE_GB", "0")
    make_room(0)
    assert not ours.exists()
    assert all(path.exists() for path in others)


def test_abandoned_files_go_and_those_being_written_stay():
    dead, live = add("terrains/000000aa.building"), add("terrains/000000bb.building")
    with claim(live):
        make_room(0)
    assert [path.exists() for path in (dead, live)] == [False, True]


def test_a_full_disk_costs_files_only_if_that_makes_enough_room(monkeypatch):
    paths = [add(f"0000000{index}.npz", age_s=9 - index) for index in range(3)]
    monkeypatch.setattr(cache, "free_bytes", lambda: 1000 * sum(not path.exists() for path in paths))
    assert not make_room(0, 3500)
    assert all(path.exists() for path in paths)
    assert make_room(0, 1500)
    assert [path.exists() for path in paths] == [False, False, True]


@pytest.mark.parametrize("limit", ["lots", "-1", "nan"])
def test_a_bad_limit_is_named(limit, monkeypatch):
    monkeypatch.setenv("HEXTERRA_CACHE_GB", limit)
    with pytest.raises(HexterraError, match="HEXTERRA_CACHE_GB"):
        cache.cache_limit()


@pytest.mark.parametrize(("is_terminal", "patience_s"), [(True, 0), (False, 0), (True, 1e6)])
def test_progress_shows_only_on_a_terminal_and_only_when_slow(is_terminal, patience_s, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(progress, "_PATIENCE_S", patience_s)
    with progress.progress("Reading [red].tif", 10) as advance:
        advance(5)
    assert ("Reading [red].tif" in screen.getvalue()) == (is_terminal and not patience_s)
