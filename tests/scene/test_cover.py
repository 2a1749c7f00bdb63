"""The default cover at real coordinates, the named styles, and the layers that follow the climate."""

import subprocess
import sys
from typing import get_args

import numpy as np
import pytest
from elevation_files import north_up, write
from grounds import rough

import hexterra as ht
from hexterra.errors import InputError
from hexterra.loading.sources import as_scene
from hexterra.scene.cover import Style
from hexterra.terrain.climate.climate import climate_of
from hexterra.terrain.reading import open_raster
from hexterra.terrain.summary import summarise

HILLS = rough((48, 48), np.random.default_rng(2), 1, falloff=3)
RAMP = np.tile(np.linspace(0, 1, 48), (48, 1))
SAHEL = (5, 14)  # Desert lies to the north and savanna to the south.


@pytest.fixture
def placed(tmp_path):
    def terrain(lon, lat, heights=100 + 200 * HILLS, width_m=20_000, planet="+datum=WGS84"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.tif"
        grid = north_up(-width_m / 2, width_m / 2, width_m / len(heights))
        return ht.Terrain.open(write(path, heights, grid, f"+proj=aeqd +lon_0={lon} +lat_0={lat} {planet}"))

    return terrain


def info_says_bare(terrain):
    return dict(summarise(open_raster(terrain.files[0])))["Cover"].startswith("bare sediment")


def from_above(scene, side=96, show="albedo"):
    return ht.render(scene, view="top", size=(side, side), supersample=1, show=show, outputs=("layer",))


def roles_drawn(terrain):
    scene = ht.Scene(terrain, detail=0)
    frame = from_above(scene)
    return np.array(scene.cover.roles)[frame.layer], frame.camera.eye[2] - frame.depth


PLACES = {
    "Sahara": (5.6, 23.3, "desert"),
    "Green River": (-110.29, 38.89, "desert"),
    "Amazon": (-62, -4, "rainforest"),
    "Greenland's ice sheet": (-42, 72, "ice"),
    "Vestfold Hills": (78.2, -68.55, "ice"),
    "South Pole": (0, -90, "ice"),
    "Svalbard": (16, 78.2, "tundra"),
    "Yakutia": (130, 63, "boreal"),
    "Flevoland": (5.6, 52.5, "temperate"),
    "Peloponnese": (22.3, 37, "mediterranean"),
    "off Nice": (7.4, 43.5, "mediterranean"),
    "Serengeti": (34.8, -2.3, "savanna"),
    "Mongolia": (104, 46.5, "steppe"),
    "Tibet": (86, 32, "steppe"),
    "Tahiti, which the map lacks": (-149.45, -17.62, "rainforest"),
    "Fiji, on the antimeridian": (180, -16.8, "rainforest"),
}


@pytest.mark.parametrize("name", PLACES)
def test_the_cover_follows_the_climate(placed, name):
    lon, lat, style = PLACES[name]
    assert ht.Scene(placed(lon, lat)).cover.style == style


@pytest.mark.parametrize(
    ("lon", "lat", "snow_line_m"),
    [(86.9, 28, 5500), (7.7, 46, 2900), (170, -43.6, 1950), (-68, -24, 6300), (-17, 64.5, 1100)],
    ids=["Nepal", "Alps", "New Zealand", "Atacama", "Iceland"],
)
def test_snow_starts_where_it_does_in_that_range(placed, lon, lat, snow_line_m):
    roles, elevation_m = roles_drawn(placed(lon, lat, snow_line_m - 900 + 1800 * RAMP))
    assert (roles[elevation_m > snow_line_m + 250] == "snow").all()
    assert "snow" not in roles[elevation_m < snow_line_m - 250]


def test_the_snow_line_rises_and_falls_across_a_wide_terrain(placed):
    """At 2,200 m, Norway is under snow and Spain is not."""
    roles, _ = roles_drawn(placed(5, 52, 2200 + HILLS, 2_600_000))
    assert (roles[:8, 44:60] == "snow").all()
    assert "snow" not in roles[-20:]


def test_zones_blend_across_a_wide_terrain_with_no_blocks(placed):
    scene = ht.Scene(placed(*SAHEL, width_m=900_000))
    frame = from_above(scene, 192)
    zones, red = np.array(scene.cover.zones)[frame.layer], frame.color[..., 0].astype(float)
    assert list(dict.fromkeys(zones[:, 40])) == ["desert", "steppe", "savanna"]
    contrast = red[:10].mean() - red[-10:].mean()
    assert contrast > 40
    assert abs(np.diff(red.reshape(192, 8, -1).mean(axis=2), axis=0)).max() < 0.09 * contrast


def test_your_own_layer_can_keep_to_a_zone(placed):
    black, white = (ht.Material(np.full((2, 2, 3), grey, np.uint8)) for grey in (0, 255))
    layers = [ht.Layer(black), ht.Layer(white, climate=["desert"])]
    numbers = from_above(ht.Scene(placed(*SAHEL, width_m=900_000), layers)).layer
    assert (numbers[0].min(), numbers[60:].max()) == (1, 0)
    assert not from_above(ht.Scene(ht.Terrain(HILLS, 30), layers)).layer.any()
    with pytest.raises(InputError, match="desert"):
        ht.Layer(white, climate=["dessert"])


def test_any_place_and_size_gets_a_cover_within_eight_layers(placed):
    rng = np.random.default_rng(7)
    for _ in range(20):
        lon, lat, low, relief = rng.uniform((-180, -90, -600, 0), (180, 90, 3000, 6000))
        terrain = placed(lon, lat, low + relief * HILLS, 10 ** rng.uniform(1, 7))
        scene, climate = ht.Scene(terrain), climate_of(terrain)
        assert 1 <= len(scene.layers) == len(scene.cover.roles) <= 8
        np.testing.assert_allclose(climate.shares.sum(axis=-1), 1, atol=1e-5)
        assert (np.diff(climate.lines_m) >= 0).all()


def test_a_wide_terrain_joins_up_across_the_antimeridian(placed):
    climate = climate_of(placed(180, 66, width_m=600_000))
    assert set(climate.zones) == {"tundra", "boreal"}
    assert abs(np.diff(climate.lines_m, axis=1)).max() < 60


def test_dry_land_below_the_sea_is_like_its_surroundings_or_a_salt_pan(placed):
    polder, _ = roles_drawn(placed(5.6, 52.5, -6 + 20 * RAMP))
    assert set(polder.ravel()) == {"vegetated"}
    roles, elevation_m = roles_drawn(placed(-116.8, 36.25, -86 + 1500 * np.maximum(RAMP - 0.3, 0)))
    assert set(roles[elevation_m < -85]) == {"salt"}
    assert set(roles[elevation_m > -50]) == {"gravel"}


def test_the_lowest_part_of_a_desert_plain_is_no_salt_pan(placed):
    inselberg = 340 * (np.hypot(RAMP - 0.5, RAMP.T - 0.5) < 0.1)
    assert "salt" not in ht.Scene(placed(131, -25.3, 520 + 10 * RAMP + inselberg)).cover.roles
    assert "salt" in ht.Scene(placed(131, -25.3, 520 + 600 * np.maximum(RAMP - 0.3, 0))).cover.roles


def test_a_surveyed_lake_bed_is_bare_but_an_island_or_a_catchment_is_not(placed):
    radii = np.hypot(RAMP - 0.5, RAMP.T - 0.5)
    for heights, role in ((radii, "sand"), (-radii, "vegetated"), (radii + 0.6 * RAMP, "vegetated")):
        terrain = placed(-122.1, 42.9, np.where(radii < 0.5, 1500 + 500 * heights, np.nan))
        assert ht.Scene(terrain).cover.roles[0] == role
        assert info_says_bare(terrain) == (role == "sand")


def strip(across, width_m=80, side_m=3000, posts=600):
    """A winding strip of data that falls along its length. `across` gives its section, from -1 to 1."""
    y, x = (np.indices((posts, posts)) / posts - 0.5) * side_m
    offsets = (y - 0.2 * side_m * np.sin(5 * x / side_m)) / (width_m / 2)
    return np.where(np.abs(offsets) < 1, 280 + 0.01 * x + across(offsets), np.nan)


SPECKLED = np.where(np.random.default_rng(0).random((600, 600)) < 0.3, np.nan, strip(np.square, 1e5))


@pytest.mark.parametrize(
    ("heights", "side_m", "has_trees"),
    [
        (strip(lambda at: 4 * at**2), 3000, False),
        (strip(lambda at: 4 * at**2, 150, 30_000, 2400), 30_000, False),
        (strip(lambda at: -4 * at**2), 3000, True),
        (strip(lambda at: 4 * at), 3000, True),
        (strip(lambda at: 120 * at**2, 300), 3000, True),
        (strip(lambda at: 4 * at**2, 900, 30_000), 30_000, True),
        (SPECKLED, 3000, True),
    ],
    ids=["river", "long river", "spit", "road on a hillside", "gorge", "flood plain", "speckled with voids"],
)
def test_no_tree_grows_in_a_survey_of_a_river_channel(placed, heights, side_m, has_trees):
    scene = ht.Scene(placed(-85.4, 40.2, heights, side_m))
    assert ("broadleaf" in [each.kind for each in scene.drawn_scatter]) == has_trees
    assert scene.cover.roles[0] == ("vegetated" if has_trees else "sand")
    assert info_says_bare(scene.terrain) != has_trees


def test_the_land_beyond_a_river_channel_is_green(placed):
    scene = ht.Scene(placed(-85.4, 40.2, strip(lambda at: 4 * at**2), 3000))
    frame = ht.render(scene, ht.Camera((0, 900, 600), (0, 2000, 0)), size=(32, 18), supersample=1)
    red, green, _ = frame.color[-6:].mean(axis=(0, 1))
    assert np.isinf(frame.depth[-6:]).all() and green > 1.1 * red


def test_the_moon_is_grey_and_mars_is_rusty(placed):
    moon, mars = (ht.Scene(placed(10, 5, planet=f"+R={radius_m}")) for radius_m in (1_737_400, 3_396_190))
    assert moon.cover.style == mars.cover.style == "regolith"
    (moon_red, _, moon_blue), (mars_red, _, mars_blue) = (
        from_above(scene).color.mean(axis=(0, 1)) for scene in (moon, mars)
    )
    assert moon_red < 1.1 * moon_blue
    assert mars_red > 1.6 * mars_blue


@pytest.mark.parametrize(
    ("heights", "style"),
    [(1660 + 50 * HILLS, "temperate"), (2000 * HILLS, "alpine"), (4000 * np.minimum(RAMP, 0.5), "temperate")],
    ids=["hillside", "mountains", "tableland"],
)
def test_with_no_coordinates_only_mountains_get_snow(tmp_path, heights, style):
    path = write(tmp_path / "a.tif", heights)
    cover = as_scene(path, cell_size=200).cover
    assert (cover.style, "snow" in cover.roles) == (style, style == "alpine")
    assert dict(summarise(open_raster(path, cell_size=200)))["Cover"].startswith(style)


def test_each_style_has_a_colour_of_its_own():
    terrain = ht.Terrain(300 * HILLS, 200)
    colors = [
        from_above(as_scene(terrain, style=style), 16).color.mean(axis=(0, 1)) for style in get_args(Style)
    ]
    assert all(abs(first - second).max() > 3 for n, first in enumerate(colors) for second in colors[:n])


def test_plain_invents_nothing():
    scene = as_scene(ht.Terrain(900 * HILLS, 30), style="plain")
    z = scene.terrain.height_at(0, 0)
    for camera in (ht.Camera((0, 0, 9000), (0, 1, 0), fov=5), ht.Camera((0, 0, z + 2), (0, 0.1, z), fov=20)):
        albedo = ht.render(scene, camera, size=(32, 32), show="albedo").color.reshape(-1, 3)
        assert np.ptp(albedo, axis=0).max() <= 1
        assert np.ptp(albedo) < 12


@pytest.mark.parametrize("style", ["alpine", "desert", "ice"])
def test_smooth_ground_gets_no_crags_from_afar_and_rough_ground_keeps_them(style):
    x, y = np.mgrid[-1:1:257j, -1:1:257j]
    cone = 4000 * (1.5 - np.hypot(x, y))

    def bumpiness(scene):
        """The mean change in the shading normal from one pixel to the next, on the cone's flank."""
        flank = from_above(scene, 192, show="normals").color[16:64, 64:128].astype(float)
        return abs(np.diff(flank, axis=1)).mean()

    def invented(heights):
        terrain = ht.Terrain(heights, 40)
        return bumpiness(as_scene(terrain, style=style)) - bumpiness(as_scene(terrain, style="plain"))

    assert invented(cone) < 0.3
    assert invented(cone + np.random.default_rng(1).normal(0, 2, cone.shape)) > 2


def test_a_known_terrain_finds_its_cover_without_a_projection_library(tmp_path):
    path = write(tmp_path / "a.tif", HILLS, north_up(), "EPSG:32633")
    style = ht.Scene(ht.Terrain.open(path)).cover.style
    code = "import sys, hexterra as ht; s = ht.Scene(ht.Terrain.open(sys.argv[1]))"
    code += "; print(s.cover.style, 'rasterio' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == [style, "False"]
