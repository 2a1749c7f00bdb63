"""An HDF5 file from someone else cannot put another file's contents into a terrain."""

import zipfile

import h5py
import numpy as np
import pytest

import hexterra as ht

HEIGHTS = np.arange(400, dtype=np.float32).reshape(20, 20)


def raw_bytes(file, folder):
    (folder / "private").write_bytes(HEIGHTS.tobytes())
    file.create_dataset("z", HEIGHTS.shape, "f4", external=[(str(folder / "private"), 0, HEIGHTS.nbytes)])


def private_dataset(folder):
    with h5py.File(folder / "private", "w") as other:
        other["z"] = HEIGHTS
    return str(folder / "private"), "z"


def link(file, folder):
    file.create_group("inner")["z"] = h5py.ExternalLink(*private_dataset(folder))


def virtual(file, folder):
    layout = h5py.VirtualLayout(HEIGHTS.shape, "f4")
    layout[:] = h5py.VirtualSource(*private_dataset(folder), HEIGHTS.shape)
    file.create_virtual_dataset("z", layout)


@pytest.mark.parametrize("way", [raw_bytes, link, virtual])
@pytest.mark.parametrize(
    ("name", "user_block"), [("a.nc", 0), ("a.h5", 0), ("a.tif", 0), ("a.tif", 512), ("a.h5", 4096)]
)
def test_values_from_another_file_are_refused(tmp_path, way, name, user_block):
    with h5py.File(tmp_path / name, "w", userblock_size=user_block) as file:
        way(file, tmp_path)
    with pytest.raises(ht.HexterraError, match=r"another file, .*private"):
        ht.Terrain.open(tmp_path / name, cell_size=10)


def test_a_zip_or_a_vrt_does_not_hide_that(tmp_path):
    with h5py.File(tmp_path / "a.nc", "w") as file:
        raw_bytes(file, tmp_path)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as packed:
        packed.write(tmp_path / "a.nc", "a.nc")
    (tmp_path / "a.vrt").write_text(
        '<VRTDataset rasterXSize="20" rasterYSize="20"><VRTRasterBand dataType="Float32" band="1">'
        '<SimpleSource><SourceFilename relativeToVRT="1">a.nc</SourceFilename></SimpleSource>'
        "</VRTRasterBand></VRTDataset>"
    )
    for name in ("a.zip", "a.vrt"):
        with pytest.raises(ht.HexterraError, match=r"another file, .*private"):
            ht.Terrain.open(tmp_path / name, cell_size=10)


@pytest.mark.parametrize("name", ["a.nc", "a.h5"])
def test_one_that_holds_its_own_values_opens(tmp_path, name):
    with h5py.File(tmp_path / name, "w") as file:
        file["z"] = HEIGHTS
    assert ht.Terrain.open(tmp_path / name, cell_size=10).height_range == (0, 399)
