"""Data on the ground has its value's colour."""

from dataclasses import replace
from itertools import combinations

import cmap
import matplotlib
import numpy as np
import pytest
import rioxarray
import shapely
from affine import Affine
from rasterio.warp import transform
from rasters import GRID, POSTS, UTM, flat_color, from_above, hill, write_raster
from routes import write_dem

import hexterra as ht
from hexterra.scene import overlays

VALUES = np.random.default_rng(0).uniform(-60, 60, (POSTS, POSTS)).astype(np.float32)
VALUES[5:9, 5:9] = np.nan
VALUES[0, :4] = -37.5, -25, 25, 37.5  # Each lies between two colours of a range from -50 to 50.
KNOWN = np.isfinite(VALUES)
GROUND = (10, 200, 10)


@pytest.fixture(scope="module")
def terrain(tmp_path_factory):
    return hill(tmp_path_factory.mktemp("hill"))


def on_posts(terrain, *rasters):
    scene = ht.Scene(terrain, [ht.Layer(flat_color(GROUND))], overlays=rasters)
    return ht.render(scene, size="native", show="albedo", legend=False).color


def expected(colormap, norm, values=VALUES):
    return 255 * matplotlib.colormaps[colormap](norm(values))[..., :3]


@pytest.mark.parametrize("kind", ["file", "undeclared", "scaled", "DataArray", "masked"])
def test_an_unlit_pixel_has_its_values_colour_and_no_data_is_transparent(kind, terrain, tmp_path):
    stored = np.where(KNOWN, VALUES, -9999) if kind == "undeclared" else VALUES
    source = write_raster(tmp_path / "a.tif", stored)
    if kind == "scaled":
        write_raster(source, np.int32(np.nan_to_num(1e5 * VALUES, nan=7)), nodata=7)
        tags = '<PAMRasterBand band="1"><Scale>1e-5</Scale><UnitType>m</UnitType></PAMRasterBand>'
        (tmp_path / "a.tif.aux.xml").write_text(f"<PAMDataset>{tags}</PAMDataset>")
    if kind == "DataArray":
        source = rioxarray.open_rasterio(source)
    if kind == "masked":
        source = np.ma.masked_array(np.nan_to_num(VALUES), ~KNOWN)
    smooth = ht.Raster(source, colormap="RdBu", vmin=-50, vmax=50)
    color = on_posts(terrain, smooth)
    assert np.abs(color - expected("RdBu", matplotlib.colors.Normalize(-50, 50)))[KNOWN].max() < 2
    assert np.abs(color[~KNOWN] - np.array(GROUND)).max() <= 1
    assert smooth.color_scale(terrain).exceeded == (True, True)
    assert kind != "scaled" or smooth.color_scale(terrain).label == "a (m)"


@pytest.mark.parametrize("colormap", [matplotlib.colormaps["PiYG"], cmap.Colormap("colorbrewer:PiYG")])
def test_a_centre_takes_the_middle_colour_of_any_colormap(colormap, terrain):
    color = on_posts(terrain, ht.Raster(VALUES, colormap=colormap, vmin=-60, vmax=20, center=0))
    assert np.abs(color - expected("PiYG", matplotlib.colors.TwoSlopeNorm(0, -60, 20)))[KNOWN].max() < 3


@pytest.mark.parametrize("colormap", ["RdBu", matplotlib.colormaps["PuOr_r"], cmap.Colormap("crameri:vik")])
def test_a_diverging_map_is_centred_on_zero_and_outliers_do_not_stretch_it(colormap, terrain):
    values = np.where(VALUES > 59.9, 1e6, VALUES - 30)
    scale = ht.Raster(values, colormap=colormap).color_scale(terrain)
    assert (scale.center, scale.low, scale.exceeded[1]) == (0, -scale.high, True) and 85 < scale.high < 90


def test_later_rasters_lie_on_top_with_their_opacity(terrain):
    black, white = (
        ht.Raster(VALUES, colormap=[name], opacity=a) for name, a in (("black", 1), ("white", 0.5))
    )
    assert np.abs(on_posts(terrain, black, white)[KNOWN] - 187.5).max() < 1  # Half the light.


@pytest.mark.parametrize("side", [17, 160])
def test_classes_are_never_blended(side, terrain, tmp_path, monkeypatch):
    """Not when they are reduced, moved to another CRS, magnified or seen from afar."""
    monkeypatch.setattr(overlays, "MAX_DATA_SIDE", 90)
    (west,), (north,) = transform(UTM, "EPSG:4326", [GRID.c - 200], [GRID.f + 200])
    classes = np.random.default_rng(1).choice(np.uint8([10, 30]), (200, 300))
    palette = {10: (255, 0, 0, 255), 20: (0, 255, 0, 255), 30: (0, 0, 255, 255)}
    grid = Affine(1e-4, 0, west, 0, -1e-4, north)
    raster = ht.Raster(write_raster(tmp_path / "a.tif", classes, grid, "EPSG:4326", palette=palette))
    color = from_above(ht.Scene(terrain, overlays=[raster]), side, legend=False).color
    assert np.unique(color.reshape(-1, 3), axis=0).tolist() == [[0, 0, 255], [255, 0, 0]]
    assert raster.color_scale(terrain).names == ("10", "30")


def test_listed_classes_have_names_and_leave_the_rest_out(terrain):
    values = np.arange(POSTS * POSTS).reshape(POSTS, POSTS) // 400
    raster = ht.Raster(values, classes={3: "Ice", 1: "Rock"}, colormap=["blue", "red"])
    color = on_posts(terrain, raster)
    for value, wanted in enumerate([GROUND, (255, 0, 0), GROUND, (0, 0, 255)]):
        assert np.abs(color[values == value] - np.array(wanted)).max() <= 1
    assert raster.color_scale(terrain).names == ("Ice", "Rock")


def test_a_stated_map_and_the_same_default_one_share_a_legend(terrain):
    rasters = [ht.Raster(VALUES), ht.Raster(VALUES, colormap="viridis")]
    assert len(ht.Scene(terrain, overlays=rasters).color_scales) == 1


def least_distance(first, second):
    return np.linalg.norm(first[:, None].astype(int) - second, axis=2).min()


def test_two_class_rasters_are_drawn_in_different_colours_as_their_legends_say(terrain):
    values = np.arange(POSTS * POSTS).reshape(POSTS, POSTS) // 400
    rasters = (
        ht.Raster(values, classes={0: "Ice", 1: "Rock"}),
        ht.Raster(values, classes={2: "Bog", 3: "Fen"}),
    )
    color = on_posts(terrain, *rasters)
    first, second = (scale.colors for scale in ht.Scene(terrain, overlays=rasters).color_scales)
    assert least_distance(first, second) > 40
    for value, wanted in enumerate([*first, *second]):
        assert np.abs(color[values == value] - wanted.astype(int)).max() <= 1


@pytest.mark.parametrize("counts", [(3, 3, 3), (8, 8), (15, 4), (4, 30)])
def test_default_colours_avoid_those_of_every_other_legend(counts, terrain):
    rasters = [
        ht.Raster(np.arange(count)[None], classes=True, label=f"{number}")
        for number, count in enumerate(counts)
    ]
    point = {"type": "Point", "coordinates": terrain.georeference.lon_lat(0, 0)}
    site = {"type": "Feature", "geometry": point, "properties": {"kind": "hut"}}
    stated = ht.Raster(VALUES, classes=[1], colormap=["#2078b0"])  # Nearly the first default colour.
    scene = ht.Scene(terrain, overlays=[*rasters, ht.Vector(site, column="kind", crs="EPSG:4326"), stated])
    colors = [scale.colors for scale in scene.color_scales]
    assert min(least_distance(*pair) for pair in combinations(colors, 2)) > 40
    assert colors[-1].tolist() == [[0x20, 0x78, 0xB0]]
    assert (scene.overlays[-2].feature_colors(terrain, "black")[:, :3] == colors[-2]).all()


@pytest.mark.parametrize("center", [None, 0])
def test_two_ranges_get_different_maps_unless_a_colour_means_one_value_in_both(center, terrain):
    first, same = (ht.Raster(VALUES, vmin=-50, vmax=50, center=center, label=label) for label in "ab")
    other = ht.Raster(VALUES, vmin=-5, vmax=5, center=center)
    scales = ht.Scene(terrain, overlays=[first, same, other]).color_scales
    assert scales[0].data == scales[1].data == first.color_scale(terrain).data != scales[2].data
    assert (scales[2].low, scales[2].high) == (-5, 5)


def test_an_overlays_colours_follow_the_scene_that_it_is_in(terrain):
    first, second = (ht.Raster(VALUES > 0, classes=True, label=label) for label in "ab")
    both = ht.Scene(terrain, overlays=[first, second])
    assert (
        both.overlays
        == replace(both, haze=2).overlays
        == ht.Scene(terrain, overlays=[first, second]).overlays
    )
    assert replace(both, overlays=both.overlays[1:]).color_scales[0].data == both.color_scales[0].data
    tiles = [first, second, ht.Raster(VALUES > 9, classes=True, label="b")]  # One label makes one legend.
    assert ht.Scene(terrain, overlays=tiles).color_scales == both.color_scales


@pytest.mark.parametrize("cache", [False, True])
def test_level_ground_keeps_its_colour_in_the_default_light_whatever_lies_under_it(cache):
    terrain = ht.Terrain(np.zeros((9, 9)), 50)
    raster = ht.Raster(np.ones((2, 2)), colormap=["#c83c28"])
    scene = ht.Scene(terrain, [ht.Layer(ht.Material.builtin("rock"))], overlays=[raster])
    with ht.Renderer((64, 48), cache=cache) as renderer:
        frame = renderer.render(scene, ht.Camera((0, -300, 200), (0, 0, 0)))
    assert np.abs(frame.color[20:36, 20:44] - np.array([200, 60, 40])).max() <= 2
    assert (frame.color[0] == 255).all() and scene.shows_data


def test_the_ground_around_data_is_plain_and_a_map_is_lit_from_the_north_west(terrain):
    scene = ht.Scene(terrain, overlays=[ht.Raster(VALUES)])
    assert scene.cover.style == "plain" and not ht.Scene(terrain).shows_data
    assert from_above(scene, 8).scene.sun == ht.Sun(315, 45)
    assert from_above(scene, 8, sun=ht.Sun()).scene.sun == ht.Sun()


@pytest.mark.parametrize(
    ("bands", "place", "message"),
    [
        (VALUES, {"grid": GRID @ Affine.translation(99, 0)}, "x 602970 to 604200.*x 600015 to 601215"),
        (
            VALUES,
            {"grid": Affine(30, 0, 5e3, 0, -30, 5e3), "crs": None},
            "no coordinate system.*longitude 10",
        ),
        (np.stack([VALUES] * 2), {}, "2 bands.*--data-band"),
        (VALUES * np.nan, {}, "no data where it overlaps"),
    ],
)
def test_a_raster_that_cannot_be_drawn_is_refused(bands, place, message, terrain, tmp_path):
    with pytest.raises(ht.HexterraError, match=message):
        ht.Scene(terrain, overlays=[ht.Raster(write_raster(tmp_path / "a.tif", bands, **place))])


def test_local_metres_are_not_taken_for_degrees(tmp_path):
    terrain = ht.Terrain.open(write_dem(tmp_path / "dem.tif"))
    site = write_raster(tmp_path / "site.tif", VALUES, Affine(10, 0, -100, 0, -10, 200), None)
    for overlay in (ht.Raster(site), ht.Vector(shapely.box(-100, -210, 310, 200))):
        with pytest.raises(ht.HexterraError, match=r"x -100 to 310 .* no coordinate system.*longitude 9\.99"):
            ht.Scene(terrain, overlays=[overlay])
