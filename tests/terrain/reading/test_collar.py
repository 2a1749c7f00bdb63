"""A border of zeros is no data, and a sea at 0 m is ground."""

import numpy as np
import pytest
from affine import Affine
from elevation_files import UTM, heights_of, hills, north_up, read, write, write_utm

from hexterra.terrain.reading import collar, open_raster

ROWS, COLUMNS = np.indices((60, 80))
RADIUS = np.hypot(ROWS - 30, (COLUMNS - 40) * 0.75)
RELIEF = hills(60, 80)
OUTSIDE = {
    "frame": (np.abs(ROWS - 29.5) > 26) | (np.abs(COLUMNS - 39.5) > 35),
    "one side": ROWS < 5,
    "rotated": np.abs(ROWS - 30) / 32 + np.abs(COLUMNS - 40) / 42 > 1,
    "catchment": 20 + 7 * np.sin(5 * np.arctan2(ROWS - 30, COLUMNS - 40)) < RADIUS,
}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize(
    ("shape", "base_m"), [*[(shape, base) for shape in OUTSIDE for base in (2500, -900)], ("frame", 40)]
)
def test_a_collar_is_a_hole(tmp_path, monkeypatch, shape, base_m, is_large):
    if is_large:
        monkeypatch.setattr(collar, "_SMALL_POSTS", 0)
        monkeypatch.setattr(collar, "_STRIP_POSTS", 0)
    values = np.float32(np.where(OUTSIDE[shape], 0, base_m + abs(base_m) / 4 * RELIEF))
    raster = open_raster(write_utm(tmp_path / "a.tif", values))
    np.testing.assert_array_equal(heights_of(raster, 7), np.where(OUTSIDE[shape], np.nan, values))
    assert "border of zeros" in raster.notes[0]
    np.testing.assert_array_equal(read(tmp_path / "a.tif", nodata=np.nan), values)


STAYS = {
    "island": np.maximum(30 * (25 - RADIUS), 0),
    "fjord": np.maximum(200 * (COLUMNS - 20), 0),
    "sea cliff": np.where(COLUMNS < 20, 0, 60 + 30 * RELIEF),
    "polder": np.round(6 * RELIEF - 3) * (ROWS > 5),
    "tower on a plain": np.where(RADIUS < 3, 300, 0),
    "buildings": np.where((ROWS % 10 > 1) & (COLUMNS % 10 > 1) & ~OUTSIDE["frame"], 25 + 9 * RELIEF, 0),
}


@pytest.mark.parametrize("name", STAYS)
def test_real_zeros_stay(tmp_path, name):
    np.testing.assert_array_equal(
        read(write_utm(tmp_path / "a.tif", np.float32(STAYS[name]))), np.float32(STAYS[name])
    )


def test_a_collar_beside_a_sea_leaves_the_sea(tmp_path):
    values = np.float32(np.maximum(20 * (COLUMNS - 20), 0) * ((ROWS > 4) & (ROWS < 55) & (COLUMNS < 75)))
    heights = read(write_utm(tmp_path / "a.tif", values))
    assert (heights[:, :21] == 0).all()
    assert np.isnan(heights[:5, 30:]).all() and np.isnan(heights[:, 75:]).all()


def test_a_neighbour_fills_a_tiles_collar(tmp_path):
    whole = np.float32(2000 + 300 * RELIEF)
    write_utm(tmp_path / "a.tif", (whole * (COLUMNS < 45))[:, :50])
    write(
        tmp_path / "b.asc",
        (whole * (COLUMNS > 35))[:, 30:],
        north_up() @ Affine.translation(30, 0),
        UTM,
        "AAIGrid",
    )
    np.testing.assert_allclose(read(tmp_path), whole, atol=1e-3)
