import errno
import os
import pickle
import shutil
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from elevation_files import hills, write_utm

from hexterra import HexterraError, Terrain
from hexterra.files import cache, grid_store
from hexterra.files.file_grid import FileGrid, SharedFile
from hexterra.terrain.analysis.curvature import curvature_map
from hexterra.terrain.pyramid import error_pyramid, storage, voids
from hexterra.terrain.pyramid import heights as pyramid
from hexterra.terrain.raster import HeightRaster
from hexterra.terrain.reading import open_raster


@pytest.fixture(autouse=True)
def _files_for_small_grids(tmp_path, monkeypatch):
    monkeypatch.setenv("HEXTERRA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(grid_store, "_ARRAY_BYTES", 2000)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data").mkdir()
    return write_utm(tmp_path / "data" / "a.tif", rough(150, 170))


def rough(rows, columns):
    noise = np.random.default_rng(rows).normal(size=(rows, columns))
    return (300 * hills(rows, columns) + noise).astype(np.float32)


def everything(terrain):
    levels = (*terrain.pyramid.heights, *terrain.pyramid.missing, *terrain.error_pyramid.levels)
    x, y = np.random.default_rng(0).uniform(-0.5, 0.5, (2, 500)) * np.array(terrain.size)[:, None]
    return [
        *levels,
        terrain.error_pyramid.finest,
        curvature_map(terrain)[1],
        terrain.height_at(x, y),
        terrain.height_range,
    ]


def assert_same(first, second):
    for one, other in zip(everything(first), everything(second), strict=True):
        np.testing.assert_array_equal(np.asarray(one), np.asarray(other), strict=True)


def cached(suffix="grids"):
    return sorted(cache.cache_folder().rglob(f"*.{suffix}"))


def start_python(code, *arguments):
    command = [sys.executable, "-c", f"import sys, hexterra as ht\n{code}", *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize("shape", [(2, 2), (3, 400), (258, 66), (129, 321)])
@pytest.mark.parametrize("holes", ["none", "open", "filled"])
def test_stored_in_small_blocks_equals_in_memory_in_one(shape, holes, tmp_path, monkeypatch):
    heights = rough(*shape)
    if holes != "none":
        heights[shape[0] // 2 :, shape[1] // 3 : shape[1] // 2 + 1] = np.nan
    options = {"exaggeration": 1.5, "fill_voids": holes == "filled"}
    in_memory = Terrain(heights, 10, **options)
    everything(in_memory)
    for module, name in [
        (pyramid, "_BLOCK"),
        (voids, "_BLOCK"),
        (error_pyramid, "_BLOCK"),
        (error_pyramid, "_TABLE_BLOCK"),
    ]:
        monkeypatch.setattr(module, name, (32, 256))
    monkeypatch.setattr(pyramid, "_STRIP_ROWS", 50)
    raster = replace(open_raster(write_utm(tmp_path / "a.tif", heights)), cell_size=(10.0, 10.0))
    stored = Terrain(raster, **options)
    assert isinstance(stored.pyramid.heights[0], FileGrid) or heights.size == 4
    assert_same(stored, in_memory)
    assert_same(Terrain(replace(raster, read_rows=None), **options), in_memory)


def test_a_second_open_reads_nothing_and_imports_no_reader(path):
    top = Terrain.open(path).error_pyramid.levels[-1][0, 0, 2]
    code = "print(ht.Terrain.open(sys.argv[1]).error_pyramid.levels[-1][0, 0, 2])\n"
    code += "print({'rasterio', 'filelock'} & {*sys.modules})"
    assert start_python(code, path).communicate()[0].split() == [str(top), "set()"]
    assert list(path.parent.iterdir()) == [path]


def test_a_changed_source_or_setting_is_noticed(path):
    heights = rough(150, 170)[::-1].copy()
    heights[5, 5] = np.nan
    first = Terrain.open(path)
    everything(first)
    write_utm(path, heights)
    for options in ({}, {"exaggeration": 3}, {"fill_voids": True}):
        assert_same(Terrain.open(path, **options), Terrain(heights, first.cell_size, **options))


@pytest.mark.parametrize("kept_share", [0, 0.5, 0.9999])
def test_a_file_that_was_cut_short_is_built_again(path, kept_share):
    expected = [np.array(grid) for grid in everything(Terrain.open(path))]
    for file in cached():
        os.truncate(file, int(file.stat().st_size * kept_share))
    np.testing.assert_equal([np.array(grid) for grid in everything(Terrain.open(path))], expected)


_PAUSED_BUILD = """
from dataclasses import replace
from hexterra.terrain.reading import open_raster
raster = open_raster(sys.argv[1])
def read_rows(start, stop):
    print("reading", flush=True)
    sys.stdin.readline()
    return raster.read_rows(start, stop)
print("opening", flush=True)
print(ht.Terrain(replace(raster, read_rows=read_rows)).height_range[1])
"""


def test_a_killed_build_leaves_nothing_in_the_way(path):
    with start_python(_PAUSED_BUILD, path) as victim:
        assert [victim.stdout.readline() for _ in range(2)] == ["opening\n", "reading\n"]
        victim.kill()
    assert (len(cached("building")), cached()) == (1, [])
    np.testing.assert_array_equal(Terrain.open(path).heights, rough(150, 170))
    assert not cached("building")


def test_of_two_processes_one_builds_and_the_other_waits(path):
    first = start_python(_PAUSED_BUILD, path)
    assert [first.stdout.readline() for _ in range(2)] == ["opening\n", "reading\n"]
    second = start_python(_PAUSED_BUILD, path)
    assert second.stdout.readline() == "opening\n"
    cache.make_room(1e15)
    assert first.communicate("\n")[0] == second.communicate("\n")[0] == f"{float(rough(150, 170).max())}\n"
    assert len(cached()) == 1


def test_the_limit_holds_and_an_evicted_terrain_still_works(tmp_path, monkeypatch):
    monkeypatch.setenv("HEXTERRA_CACHE_GB", "0.001")
    terrains = []
    for index in range(6):
        terrains.append(Terrain.open(write_utm(tmp_path / f"{index}.tif", rough(150, 170) + index)))
        everything(terrains[-1])
        assert 0 < sum(file.stat().st_size for file in cached()) <= 1e6
    assert terrains[0].storage.find(pyramid.Pyramid, storage.PYRAMID) is None
    assert_same(terrains[0], Terrain(rough(150, 170), terrains[0].cell_size))


def fill_the_disk(monkeypatch):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(SharedFile, "write", write)


_OBSTACLES = {
    "unwritable": lambda monkeypatch: monkeypatch.setenv("HEXTERRA_CACHE", f"{__file__}/under a file"),
    "full": lambda monkeypatch: monkeypatch.setattr(cache, "free_bytes", lambda: 1000),
    "filling up": fill_the_disk,
    "off": lambda monkeypatch: monkeypatch.setenv("HEXTERRA_CACHE_GB", "0"),
}


@pytest.mark.parametrize("obstacle", _OBSTACLES)
def test_without_a_cache_it_works_in_memory(path, obstacle, monkeypatch):
    _OBSTACLES[obstacle](monkeypatch)
    terrain = Terrain.open(path)
    assert_same(terrain, Terrain(rough(150, 170), terrain.cell_size))
    assert_same(pickle.loads(pickle.dumps(terrain)), terrain)
    assert cached() + cached("building") == []


@pytest.mark.parametrize(("obstacle", "cause"), [("unwritable", "cannot be written"), ("full", "too little")])
@pytest.mark.parametrize("fingerprint", ["known", None])
def test_what_fits_nowhere_is_refused_before_it_is_read(obstacle, cause, fingerprint, monkeypatch):
    _OBSTACLES[obstacle](monkeypatch)
    monkeypatch.setattr(storage, "memory_bytes", lambda: 8e9)
    with pytest.raises(HexterraError, match=f"takes 26.4 GB.*{cause}.*HEXTERRA_CACHE"):
        Terrain(
            HeightRaster(shape=(40_000, 40_000), cell_size=(1, 1), read_rows=None, fingerprint=fingerprint)
        )


def test_a_large_terrain_that_cannot_be_kept_uses_a_temporary_file(path, monkeypatch):
    expected = Terrain.open(path)
    everything(expected)
    monkeypatch.setattr(storage, "_SMALL_BYTES", 0)
    monkeypatch.setenv("HEXTERRA_CACHE_GB", "0.0001")
    from_file, from_array = Terrain.open(path), Terrain(rough(150, 170), expected.cell_size)
    for terrain in (from_array, pickle.loads(pickle.dumps(from_array)), from_file):
        assert_same(terrain, expected)
    assert isinstance(from_array.pyramid.heights[0], FileGrid)
    assert "HEXTERRA_CACHE_GB" in from_file.notes[-1]


def test_building_takes_no_more_memory_for_more_rows(monkeypatch):
    strip = rough(256, 512)
    strip[100:110, 100:110] = np.nan
    monkeypatch.setattr(error_pyramid, "_MOST_THREADS", 1)

    def peak_bytes(rows):
        raster = HeightRaster(
            shape=(rows, 512), cell_size=(1, 1), read_rows=lambda *_: strip, fingerprint=str(rows)
        )
        tracemalloc.start()
        assert Terrain(raster).error_pyramid.levels
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    monkeypatch.setattr("hexterra.files.file_grid._MOST_PAGES", 1)
    assert peak_bytes(8192) < peak_bytes(2048) + 2e6  # The added posts alone are 12.6 MB.


def test_a_cached_terrain_pickles_as_a_reference(path, tmp_path, monkeypatch):
    monkeypatch.chdir(path.parent)
    terrain = Terrain.open(path.name, exaggeration=2, z_unit="ft")
    everything(terrain)
    data = pickle.dumps(terrain)
    assert len(data) < 3000
    monkeypatch.chdir(tmp_path)
    assert_same(pickle.loads(data), terrain)

    monkeypatch.setenv("HEXTERRA_CACHE", str(tmp_path / "another machine"))
    assert_same(pickle.loads(data), terrain)
    shutil.rmtree(tmp_path / "another machine")
    write_utm(path, rough(150, 170)[::-1])
    with pytest.raises(HexterraError, match="has changed"):
        pickle.loads(data)
