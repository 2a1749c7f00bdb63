"""Where water lies, as `Scene.water_at` tells it."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
import scipy.ndimage
from elevation_files import north_up, write
from grounds import rough
from rasterio.io import MemoryFile
from rasterio.warp import transform
from rasters import GRID, UTM, flat_color, write_raster

import hexterra as ht
from hexterra.terrain.regions import label
from hexterra.terrain.water import finding
from hexterra.terrain.water.meshes import water_mesh

ROWS, COLUMNS = np.indices((61, 61))
RADIUS = np.hypot(ROWS - 30, COLUMNS - 30)
NOISE = np.random.default_rng(1).normal(0, 0.3, ROWS.shape)
NICE, FLEVOLAND, DEATH_VALLEY = (7.27, 43.68), (5.15, 52.4), (-116.8, 36.25)
ALPS, DEAD_SEA, OFF_ICELAND = (10, 46.6), (35.48, 31.5), (-20, 63)
GEIRANGER, RHINELAND = (7.1, 62.1), (6.5, 50.9)


def at(place, heights):
    grid = north_up(place[0] - 0.03, place[1] + 0.03, 0.001)
    shape = {"height": len(heights), "width": heights.shape[1], "count": 1, "dtype": "float32"}
    with MemoryFile() as file, file.open(driver="GTiff", crs="EPSG:4326", transform=grid, **shape) as dataset:
        dataset.write(np.float32(heights), 1)
        return ht.Terrain(dataset)


def levels(scene):
    """The water at each post, and -inf on land."""
    rows, columns = np.indices(scene.terrain.shape)
    return scene.water_at(*scene.terrain.place_of(columns, rows))


def wet(terrain, water=None):
    return np.isfinite(levels(ht.Scene(terrain, water=water)))


@pytest.mark.parametrize("diagonals", [False, True])
def test_regions_are_those_of_scipy(diagonals):
    random = np.random.default_rng(2)
    for share in (0, 0.3, 0.55, 0.62, 1):
        mask = random.random(random.integers(1, 70, 2)) < share
        expected, count = scipy.ndimage.label(mask, np.ones((3, 3)) if diagonals else None)
        labels, found = label(mask, diagonals=diagonals)
        assert found == count == len(np.unique([labels[mask], expected[mask]], axis=1).T)


@pytest.mark.parametrize("sea", [0, np.nan, -9 * (ROWS - 30), -0.2 * (ROWS - 30)], ids=range(4))
def test_the_sea_is_found_however_it_is_stored(sea):
    heights = np.where(ROWS < 31, 1 + 4 * (30 - ROWS) + abs(NOISE), sea)
    heights[10:14, 20:26] = -3 + NOISE[10:14, 20:26]  # A quarry.
    heights[3:6, 40:50] = np.nan  # A void.
    assert np.array_equal(levels(ht.Scene(at(NICE, heights))), np.where(ROWS < 31, -np.inf, 0))


def test_a_sea_floor_with_no_land_is_under_water():
    assert wet(at(OFF_ICELAND, -300 + 20 * NOISE)).all()


@pytest.mark.parametrize("dike", [3, -4])
def test_a_polder_beside_the_sea_stays_dry(dike):
    heights = np.where(ROWS < 20, 0, -4 + NOISE)
    heights[20] = dike
    found = wet(at((4.6, 52.6), heights))
    assert found[:20].all() and not found[20:].any()


@pytest.mark.parametrize(
    ("place", "heights"),
    [
        (FLEVOLAND, -4 + NOISE),
        (FLEVOLAND, np.round(NOISE - 0.2)),
        (DEATH_VALLEY, -85 + 30 * np.maximum(RADIUS - 15, 0)),  # A salt pan.
        (DEATH_VALLEY, RADIUS**2 - 85),
        (ALPS, 900 + 0.1 * np.maximum(RADIUS - 15, 0)),  # A field.
        (ALPS, 900 - 30 * np.maximum(RADIUS - 15, 0)),  # A mesa.
        (ALPS, 900 + 10 * (np.clip(ROWS, 0, 20) + np.clip(ROWS, 40, 60))),  # A terrace.
        (ALPS, np.round(300 + rough((61, 61), np.random.default_rng(0), 6, 3))),  # A plain in whole metres.
        (ALPS, np.zeros((61, 61))),
        (ALPS, np.where(RADIUS < 12, 900 + RADIUS + NOISE, 500)),  # Data in a flat border.
        (RHINELAND, np.minimum(RADIUS**2 - 250, 90 + 8 * ROWS) + NOISE),  # An open-cast mine below hills.
        (RHINELAND, np.minimum(ROWS**2 - 250, 90) + NOISE),  # One that the edge cuts.
        (ALPS, np.where(ROWS < 15, np.nan, 8 * COLUMNS + ROWS + NOISE)),  # A gap in the data.
        (ALPS, np.clip(12 - RADIUS, 0, 3) * (500 + NOISE)),  # A border of zeros that resampling has blurred.
        ((35.5, 32.6), 40 * abs(COLUMNS - 30) - 220 + NOISE),  # The Jordan's rift.
        (
            RHINELAND,
            np.where(ROWS > 45, np.nan, 30 + 20 * np.maximum(25 - ROWS, 0) + NOISE),
        ),  # A clipped plain.
    ],
    ids=range(16),
)
def test_dry_land_stays_dry(place, heights):
    assert ht.Scene(at(place, heights)).water_surface is None


@pytest.mark.parametrize(("place", "level"), [(ALPS, 1800), (DEAD_SEA, -430)])
def test_a_flat_lake_is_found_and_neither_its_shore_nor_its_outlet_is_flooded(place, level):
    heights = level + np.where(RADIUS < 15, 0, 12 * (RADIUS - 14))
    heights[45:, 30] = level - 1 - np.arange(16)
    assert np.array_equal(levels(ht.Scene(at(place, heights))), np.where(RADIUS < 15, level, -np.inf))


@pytest.mark.parametrize(
    ("place", "level", "bank_m"), [(ALPS, 1800, 12), ((-87.6, 41.9), 176, 0.5), (DEAD_SEA, -430, 3)]
)
def test_a_lake_that_fills_most_of_the_terrain_is_found(place, level, bank_m):
    heights = level + bank_m * np.maximum(19.5 - ROWS, 0)
    assert np.array_equal(levels(ht.Scene(at(place, heights))), np.where(ROWS >= 20, level, -np.inf))


@pytest.mark.parametrize("rounding_m", [None, 0.1])
def test_a_lake_goes_on_up_a_narrow_flattened_river_unless_heights_may_be_equal_by_accident(rounding_m):
    is_river = (ROWS > 40) & (30 + np.maximum(ROWS - 50, 0) == COLUMNS)  # Its upper reach is a diagonal.
    surface = 1800 + 0.5 * is_river * np.maximum((ROWS - 44) // 4, 0)
    heights = np.where((RADIUS < 15) | is_river, surface, 1800 + 12 * (RADIUS - 14) + NOISE)
    if rounding_m:
        heights, is_river = np.round(heights / rounding_m) * rounding_m, is_river & (ROWS < 46)
    expected = np.where((RADIUS < 15) | is_river, surface, -np.inf)
    np.testing.assert_allclose(levels(ht.Scene(at(ALPS, heights))), expected)


@pytest.mark.parametrize("step_m", [0.5, 1])
@pytest.mark.parametrize("void", [np.nan, 1830 + NOISE], ids=["open", "filled"])
def test_a_void_does_not_let_a_lake_spread_over_a_plain_of_rounded_heights(step_m, void):
    is_plain = (COLUMNS > 30) & (abs(ROWS - 30) < 4) & (RADIUS >= 15)
    plain = 1800 + step_m * (1 + (COLUMNS > 52))
    heights = np.where(is_plain, plain, 1800 + step_m * np.round(np.maximum(RADIUS - 14.9, 0) * 12 + 0.499))
    heights = np.where((ROWS < 8) & (COLUMNS < 20), void, heights)
    assert np.array_equal(wet(at(ALPS, heights)), heights == 1800)


@pytest.mark.parametrize("stored", [0, np.nan, 40 * abs(ROWS - 30) - 220], ids=["flat", "no data", "depths"])
def test_a_fjord_far_from_the_open_sea_is_found(stored):
    is_fjord = abs(ROWS - 30) < 6
    heights = np.where(is_fjord, stored, 40 * abs(ROWS - 30) - 220 + NOISE)
    assert np.array_equal(levels(ht.Scene(at(GEIRANGER, heights))), np.where(is_fjord, 0, -np.inf))


def test_a_lake_is_found_on_a_coarse_level_and_kept_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(finding, "_MOST_POSTS", 32**2)
    heights = np.float32(1800 + np.where(RADIUS < 15, 0, 12 * (RADIUS - 14)))
    write(tmp_path / "lake.tif", heights, north_up(*ALPS, 0.001), "EPSG:4326")
    assert np.array_equal(wet(ht.Terrain.open(tmp_path / "lake.tif")), RADIUS < 15)
    monkeypatch.setattr(finding, "_search", None)
    assert np.array_equal(wet(ht.Terrain.open(tmp_path / "lake.tif")), RADIUS < 15)


@pytest.mark.parametrize(
    "data",
    [
        {"colormap": "viridis"},
        {"drape": np.zeros((4, 4, 3), np.uint8)},
        {"layers": [ht.Layer(flat_color(9))]},
    ],
)
def test_nothing_is_found_under_data_unless_asked(data):
    scene = ht.Scene(at(NICE, np.maximum(4.0 * (30 - ROWS), 0)))
    assert scene.water_surface and not replace(scene, water=False).water_surface
    assert not replace(scene, **data).water_surface and replace(scene, **data, water=True).water_surface


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("dems/N27E086.hgt", {(86.925, 27.899): 5003, (86.7, 27.7): -np.inf}),  # Imja Tsho.
        ("formats/crater_0513.bt", {(-122.13, 42.95): 1883}),
        ("dems/craterlake-elev-16bit-30m.tif", {}),  # Its flats are a lake's floor.
        ("dems/Iceland.nc", {(-24, 63.5): 0, (-19, 65): -np.inf}),
        ("formats/sfincs_dep.tif", {(12.745, 45.519): 0, (12.72, 45.55): -np.inf}),
    ],
)
def test_real_water_is_found(data, name, expected):
    scene = ht.Scene(ht.Terrain.open(data / name))
    assert bool(scene.water_surface) == bool(expected)
    assert {place: scene.water_at(*scene.terrain.locate(*place)) for place in expected} == expected


def test_a_river_covers_its_bed_on_steep_and_gentle_reaches_but_not_the_valleys_sides():
    heights = 2000 - 10 * ROWS - 8 * np.maximum(ROWS - 40, 0) + 2 * abs(COLUMNS - 30)
    heights += 40 * np.maximum(abs(COLUMNS - 30) - 4, 0)
    narrow, wide = (wet(ht.Terrain(heights, 90), ht.Water(mask=abs(COLUMNS - 30) < n)) for n in (2, 12))
    assert narrow[5:-5, 30].all()
    assert wide[5:35, 30].all() and not wide[abs(COLUMNS - 30) > 7].any()


def hanging_valley():
    """A basin whose outlet is at 5005 m, above a valley that falls to 3000 m."""
    heights = np.where(
        ROWS < 30, 4990 + 1.5 * np.hypot(ROWS - 15, COLUMNS - 30) ** 2 / 10, 5005 - 67 * (ROWS - 30)
    )
    heights[ROWS >= 30] += 20 * abs(COLUMNS - 30)[ROWS >= 30]
    heights[24:30, 30] = 5005
    return ht.Terrain(heights, 30)


def test_a_lake_at_5000_m_floods_no_lower_valley():
    terrain = hanging_valley()
    found = wet(terrain, ht.Water(5000, at=(0, 450)))
    assert np.array_equal(found, (terrain.heights <= 5000) & (ROWS < 30)) and found.any()
    with pytest.warns(UserWarning, match="overflow"):
        found = wet(terrain, ht.Water(5010, at=(0, 450)))
    assert np.array_equal(found[:24], terrain.heights[:24] <= 5010) and not found[31:].any()


def test_a_fill_is_the_connected_ground_below_its_level():
    random = np.random.default_rng(4)
    terrain = ht.Terrain(rough((90, 400), random, 100), 10)
    for row, column in random.integers(0, terrain.shape, (8, 2)):
        level = float(terrain.heights[row, column] + random.uniform(0, 15))
        regions, _ = scipy.ndimage.label(terrain.heights <= level)
        found = wet(terrain, ht.Water(level, at=terrain.place_of(column, row)))
        assert (
            found != (regions == regions[row, column])
        ).sum() < 8  # Posts within the film of a centimetre.
    assert not wet(terrain, ht.Water(-1, at=(0, 0))).any()


@pytest.fixture
def valley(tmp_path):
    heights = np.float32(900 + 0.2 * ROWS + 0.5 * abs(COLUMNS - 30))
    return ht.Terrain.open(write_raster(tmp_path / "valley.tif", heights))


@pytest.mark.parametrize("dry", ["nan", "nodata", "undeclared", "zero", "ground", "feet"])
def test_a_flood_raster_is_wet_in_its_own_cells(valley, tmp_path, dry):
    is_wet, surface = (abs(COLUMNS - 30) < 6) & (ROWS > 9), 904 + 0.2 * ROWS
    fill = {"nodata": -1, "undeclared": -9999, "zero": 0, "ground": valley.heights}.get(dry, np.nan)
    stored = np.float32(np.where(is_wet, surface, fill) / (0.3048 if dry == "feet" else 1))
    path = write_raster(tmp_path / "flood.tif", stored, nodata=-1)
    scene = ht.Scene(valley, water=path)
    np.testing.assert_allclose(levels(scene), np.where(is_wet, surface, -np.inf), atol=1e-3)
    assert path in scene.files
    assert np.array_equal(levels(pickle.loads(pickle.dumps(scene))), levels(scene))


def test_a_raster_of_depths_is_refused(valley, tmp_path):
    with pytest.raises(ht.HexterraError, match="for depths"):
        ht.Scene(valley, water=write_raster(tmp_path / "depth.tif", np.float32(RADIUS < 9) * 2))


def test_each_polygon_gets_a_level_from_its_ground(tmp_path):
    heights = np.float32(1000 + 2 * ROWS + NOISE)
    heights[5:16, 5:16] = 990  # A lake's surface,
    heights[5:16, 25:36] = 1000 - 40 * np.minimum(
        5 - np.abs(np.mgrid[-5:6, -5:6]).max(axis=0), 2
    )  # and a bed.
    terrain = ht.Terrain.open(write_raster(tmp_path / "dem.tif", heights))

    def box(left, top, right, bottom):
        x, y = GRID @ (np.array([left, right, right, left, left]), np.array([top, top, bottom, bottom, top]))
        return [np.transpose(transform(UTM, "EPSG:4326", x, y)).tolist()]

    polygons = {
        "type": "MultiPolygon",
        "coordinates": [box(5, 5, 16, 16), box(25, 5, 36, 16), box(45, 5, 50, 55)],
    }
    (path := tmp_path / "lakes.geojson").write_text(json.dumps(polygons))
    found = levels(ht.Scene(terrain, water=ht.Water(mask=path)))
    assert (found[5:16, 5:16] == 990).all() and (found[5:16, 25:36] == 1000).all()
    depths = (found - heights)[8:52, 45:50]
    assert np.isfinite(depths).mean() > 0.9 and depths.max() < 3 and np.isinf(found[20:, :43]).all()
    assert np.array_equal(wet(terrain, ht.Water(950, mask=path)), heights < 950)


def test_a_mask_confines_a_level_and_the_higher_body_counts(valley):
    mask = (ROWS > 40) & (COLUMNS < 30)
    found = levels(ht.Scene(valley, water=[903, ht.Water(930, mask=mask)]))
    assert np.array_equal(found, np.where(mask, 930, np.where(valley.heights <= 903, 903, -np.inf)))


def test_cameras_and_meshes_follow_each_body():
    scene = ht.Scene(hanging_valley(), water=[3100, ht.Water(5000, at=(0, 450))])
    assert [ht.Camera.standing(scene, (0, y)).eye[2] for y in (450, -900)] == [5002, 3102]
    assert ht.Camera.standing(scene, (0, -300)).eye[2] == scene.height_at(0, -300) + 2
    vertices, faces = water_mesh(scene.water_surface)
    lake = vertices[faces][vertices[faces[:, 0], 2] == 5000]
    area_m2 = np.cross(lake[:, 1] - lake[:, 0], lake[:, 2] - lake[:, 0])[:, 2].sum() / 2
    assert 1 < area_m2 / (900 * (levels(scene) == 5000).sum()) < 1.4 and lake[..., 1].min() > 0


def test_a_scene_file_holds_bodies(valley, tmp_path):
    write_raster(tmp_path / "flood.tif", np.float32(np.where(ROWS > 50, 940, np.nan)))
    lon, lat = valley.georeference.lon_lat(0, 800)
    water = f'[902, {{level = 905, at = [{lon}, {lat}]}}, "flood.tif"]'
    (tmp_path / "a.toml").write_text(f'format = 1\nwater = {water}\n[terrain]\nsource = "valley.tif"')
    assert set(np.unique(levels(ht.Scene.open(tmp_path / "a.toml")))) == {-np.inf, 905, 940}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ht.Water(), "needs a level"),
        (lambda: ht.Water(at=(0, 0)), "needs a level"),
        (lambda: ht.Water(5, at=(0, 0), mask=np.ones((2, 2))), "takes no mask"),
        (lambda: ht.Water(5, at=(0, 9000)), "is outside"),
        (lambda: ht.Water("missing.tif"), "not a file"),
        (lambda: ht.Water(mask="missing.gpkg"), "not a file"),
    ],
)
def test_a_body_that_cannot_be_placed_is_an_error(make, message):
    with pytest.raises(ht.HexterraError, match=message):
        ht.Scene(hanging_valley(), water=make())
