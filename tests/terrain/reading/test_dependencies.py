"""The files that a raster reads: all are listed, a change to any is noticed, and none is out of bounds."""

import gzip
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from elevation_files import hills, read, write_utm, write_vrt

import hexterra as ht
from hexterra.errors import InputError
from hexterra.scene.overlays import Drape
from hexterra.terrain.reading import files_read

HEIGHTS = np.float32(500 + 300 * hills())


def behind_a_vrt(folder, heights):
    write_vrt(folder / "inner.vrt", write_utm(folder / "a.tif", heights).name)
    return "inner.vrt", ["inner.vrt", "a.tif"]


def in_a_zip(folder, heights):
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.write(write_utm(folder / "loose.tif", heights), "tiles/a.tif")
    return f"/vsizip/{folder}/a.zip/tiles/a.tif", ["a.zip"]


def gzipped(folder, heights):
    (folder / "a.tif.gz").write_bytes(gzip.compress(write_utm(folder / "loose.tif", heights).read_bytes()))
    return f"/vsigzip/{folder}/a.tif.gz", ["a.tif.gz"]


def in_netcdf(folder, heights):
    rasterio.shutil.copy(write_utm(folder / "loose.tif", heights), folder / "a.nc", driver="netCDF")
    return 'NETCDF:"a.nc":Band1', ["a.nc"]


def with_a_header(folder, heights):
    write_utm(folder / "a.bil", heights, driver="EHdr")
    return "a.bil", ["a.bil", "a.hdr", "a.prj"]


def behind_a_label(folder, heights):
    write_utm(folder / "a.ers", heights, driver="ERS")
    return "a.ers", ["a.ers", "a"]


@pytest.mark.parametrize("store", [behind_a_vrt, in_a_zip, gzipped, in_netcdf, with_a_header, behind_a_label])
def test_a_source_at_any_depth_is_listed_and_its_change_is_seen(tmp_path, store):
    name, parts = store(tmp_path, HEIGHTS)
    path = write_vrt(tmp_path / "outer.vrt", name)
    expected = {tmp_path / part for part in ("outer.vrt", *parts)}
    for _ in ("read", "from the cache"):
        assert set(ht.Terrain.open(path).files) == set(files_read(path)) == expected
    store(tmp_path, HEIGHTS + 100)
    np.testing.assert_array_equal(ht.Terrain.open(path).heights, HEIGHTS + 100)


def test_objects_drapes_and_masks_know_their_files(tmp_path):
    xarray = pytest.importorskip("xarray")
    path = write_vrt(tmp_path / "a.vrt", write_utm(tmp_path / "a.tif", HEIGHTS).name)
    with rasterio.open(path) as dataset:
        assert ht.Terrain(dataset).files == files_read(dataset) == (path, tmp_path / "a.tif")
    assert Drape(path).files == ht.Mask(path).files == (path, tmp_path / "a.tif")
    xarray.DataArray(HEIGHTS, dims=("y", "x"), name="z").to_netcdf(tmp_path / "b.nc")
    with xarray.open_dataarray(tmp_path / "b.nc") as array:
        assert ht.Terrain(array, 30).files == (tmp_path / "b.nc",)
    assert ht.Terrain(HEIGHTS, 30).files == files_read(HEIGHTS) == files_read(tmp_path / "absent.tif") == ()


def test_listing_needs_no_gdal(tmp_path):
    write_vrt(tmp_path / "a.vrt", write_utm(tmp_path / "a.tif", HEIGHTS).name)
    code = "import sys, hexterra.terrain.reading as r; "
    code += "sys.exit(len(r.files_read(sys.argv[1:])) != 2 or 'rasterio' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "a.vrt", tmp_path]).returncode == 0


def write_raw_vrt(path, name):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        '<VRTDataset rasterXSize="50" rasterYSize="40"><VRTRasterBand dataType="Float32" band="1" '
        f'subClass="VRTRawRasterBand"><SourceFilename relativeToVRT="1">{name}</SourceFilename>'
        "</VRTRasterBand></VRTDataset>"
    )
    return path


def test_a_raw_band_keeps_to_raw_files_in_its_own_folder(tmp_path):
    pack = tmp_path / "pack"
    for name in ("pack/data/a.raw", "pack/notes.txt", "pack/.private/a.raw", "other.raw"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        HEIGHTS.tofile(tmp_path / name)
    (pack / "link.raw").symlink_to(tmp_path / "other.raw")
    np.testing.assert_array_equal(read(write_raw_vrt(pack / "a.vrt", "data/a.raw")), HEIGHTS)
    for name in ("../other.raw", tmp_path / "other.raw", "link.raw", ".private/a.raw", "notes.txt"):
        for path in (write_raw_vrt(pack / "a.vrt", name), write_vrt(pack / "outer.vrt", "a.vrt")):
            with pytest.raises(InputError, match="bytes of"):
                read(path)


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.asc", "a.img", "a"])
def test_a_vrt_under_another_name_is_refused(tmp_path, name):
    HEIGHTS.tofile(tmp_path / "heights.raw")
    for path in (write_raw_vrt(tmp_path / name, "heights.raw"), write_vrt(tmp_path / "outer.vrt", name)):
        with pytest.raises(InputError, match="not what its name says"):
            read(path)
