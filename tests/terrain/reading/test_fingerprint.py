"""A source is known again while it is unchanged, and leaves no file open."""

import multiprocessing
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import rasterio.shutil
from affine import Affine
from elevation_files import UTM, heights_of, hills, north_up, read, write, write_utm

from hexterra.terrain.reading import open_raster

HEIGHTS = np.float32(1000 * hills())


def test_a_remembered_source_is_the_same_raster(tmp_path):
    path = write(tmp_path / "a.tif", HEIGHTS, north_up() @ Affine.rotation(20), UTM)
    first, second = open_raster(path), open_raster(path)
    assert replace(second, read_rows=first.read_rows, read_source=first.read_source) == first
    np.testing.assert_array_equal(heights_of(second), heights_of(first))


def test_a_remembered_source_opens_without_gdal(tmp_path):
    path = write_utm(tmp_path / "a.tif", HEIGHTS)
    open_raster(path)
    code = "import sys, hexterra.terrain.reading as r; r.open_raster(sys.argv[1]); "
    code += "sys.exit('rasterio' in sys.modules or 'pyproj' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, path], check=False).returncode == 0


def test_an_ordinary_file_opens_without_pyproj(tmp_path):
    code = "import sys, hexterra; hexterra.Terrain.open(sys.argv[1]).locate(15, 45); "
    code += "sys.exit('pyproj' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code, write_utm(tmp_path / "a.tif", HEIGHTS)]).returncode == 0
    )


def test_a_new_format_number_changes_the_fingerprint(tmp_path, monkeypatch):
    before = open_raster(write_utm(tmp_path / "a.tif", HEIGHTS)).fingerprint
    monkeypatch.setattr("hexterra.terrain.reading.metadata_cache.FORMAT", -1)
    assert open_raster(tmp_path / "a.tif").fingerprint != before


def test_every_option_changes_the_fingerprint(tmp_path):
    path = write_utm(tmp_path / "a.tif", HEIGHTS)
    options = [
        {},
        {"nodata": 0},
        {"z_unit": "ft"},
        {"height_range": (0, 1)},
        {"bounds": (0, 0, 500_100, 1e7)},
    ]
    assert len({open_raster(path, **chosen).fingerprint for chosen in options}) == len(options)


def test_new_heights_under_the_old_size_and_date_are_noticed(tmp_path):
    path = write_utm(tmp_path / "a.tif", HEIGHTS)
    before, status = open_raster(path).fingerprint, path.stat()
    write_utm(path, HEIGHTS + 1)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (open_raster(path).fingerprint != before) or os.name == "nt"


def test_a_sidecar_that_appears_or_changes_is_noticed(tmp_path):
    path = write(tmp_path / "a.png", np.uint16(HEIGHTS), driver="PNG")
    assert open_raster(path).notes
    for cell in (7, 11):
        (tmp_path / "a.pgw").write_text(f"{cell}\n0\n0\n-{cell}\n1000\n1000\n")
        assert open_raster(path).cell_size == (cell, cell)


def test_a_change_behind_a_vrt_is_noticed(tmp_path):
    rasterio.shutil.copy(write_utm(tmp_path / "a.tif", HEIGHTS), tmp_path / "b.vrt", driver="VRT")
    before = open_raster(tmp_path / "b.vrt").fingerprint
    write_utm(tmp_path / "a.tif", HEIGHTS + 1, compress="deflate")
    assert open_raster(tmp_path / "b.vrt").fingerprint != before


def test_a_cache_that_is_damaged_or_cannot_be_written_does_no_harm(tmp_path, monkeypatch):
    path = write(tmp_path / "a.tif", HEIGHTS, north_up() @ Affine.rotation(20), UTM)
    monkeypatch.setenv("HEXTERRA_CACHE", str(tmp_path / "cache"))
    expected = read(path)
    (entry,) = (tmp_path / "cache").rglob("*.json")
    entry.write_text("{")
    np.testing.assert_array_equal(read(path), expected)
    monkeypatch.setenv("HEXTERRA_CACHE", str(path / "under a file"))
    np.testing.assert_array_equal(read(path), expected)


@pytest.mark.skipif(sys.platform != "linux", reason="counts the links in /proc/self/fd")
def test_few_files_are_open_at_once_and_none_afterwards(tmp_path):
    def open_files():
        return sum(link.resolve().parent == tmp_path for link in Path("/proc/self/fd").iterdir())

    for index in range(80):
        write(tmp_path / f"{index}.tif", HEIGHTS[:4, :4], north_up(500_000 + 40 * index), UTM)
    raster = open_raster(tmp_path)
    assert open_files() == 0
    raster.read_rows(0, 2)
    assert 0 < open_files() <= 64
    raster.read_rows(2, 4)
    assert open_files() == 0


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_child_can_read_after_its_parent(tmp_path):
    path = write_utm(
        tmp_path / "a.tif", HEIGHTS, compress="deflate", tiled=True, blockxsize=16, blockysize=16
    )
    read(path)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(read, (path,)).get(timeout=10), HEIGHTS)
