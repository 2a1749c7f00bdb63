"""Points, lines, polygons and contours, measured in the picture."""

import geopandas
import numpy as np
import pytest
import shapely
from drawn import bare, draw, seen_points
from rasters import flat_color, hill, summit_in
from routes import hills

import hexterra as ht

LEVEL = ht.Terrain(np.zeros((41, 41)), 25)


def on_white(terrain, *overlays, **settings):
    return ht.Scene(terrain, [ht.Layer(flat_color(255))], overlays=overlays, **settings)


def ink(frame):
    """How much of each pixel of white ground is black."""
    return np.where(np.isfinite(frame.depth), 1 - frame.color[..., 0] / 255, 0)


@pytest.mark.parametrize("camera", [None, ht.Camera((900, -900, 1900), (0, 0, 1000))])
def test_a_point_in_another_crs_lands_within_a_pixel(camera, tmp_path):
    terrain = hill(tmp_path)
    points = geopandas.GeoSeries([shapely.Point(summit_in("EPSG:3035"))], crs=3035)
    scene = on_white(terrain, ht.Vector(points, color="red"))
    frame = ht.render(
        scene, camera, view=None if camera else "top", size=(200, 200), show="albedo", legend=False
    )
    rows, columns = np.nonzero((frame.color == (255, 0, 0)).all(axis=2))
    place = frame.project(*summit_in("EPSG:4326"))[:2] if camera else (27 * 5 - 0.5, 13 * 5 - 0.5)
    assert np.hypot(columns.mean() - place[0], rows.mean() - place[1]) < 0.5


@pytest.mark.parametrize("cache", [False, True])
def test_lines_are_as_wide_from_the_eyes_feet_to_the_horizon(cache):
    rungs = [shapely.LineString([(-400, y), (400, y)]) for y in (-496, -490, -470, 0)]
    scene = on_white(LEVEL, ht.Vector(rungs, color="black", width=2), light="neutral")
    with ht.Renderer((96, 320), cache=cache) as renderer:
        column = ink(renderer.render(scene, ht.Camera((0, -500, 2), (0, -490, 0), 40)))[:, 48]
    starts = np.flatnonzero(np.diff(column > 0.05, prepend=False))[::2]
    widths = [column[start : start + 4].sum() for start in starts]
    np.testing.assert_allclose(widths[1:], [2, 2, 2], atol=0.15)


def test_a_wiggly_line_stays_within_a_pixel_as_it_is_thinned_out():
    turns = np.linspace(0, 20, 3000)
    places = (10 + 13 * turns + 4 * np.sin(9 * turns))[:, None] * np.column_stack(
        [np.cos(turns), np.sin(turns)]
    )
    terrain = hills().terrain
    scene = on_white(terrain, ht.Vector(shapely.LineString(places), color="black", width=1))
    frame = draw(scene, ht.Camera((0, -200, 1000), (0, 0, 100), 40), (200, 200))
    u, v, _ = frame.project(*places.T)
    drawn = shapely.multipoints(np.argwhere(ink(frame) > 0.45)[:, ::-1])
    assert shapely.hausdorff_distance(drawn, shapely.LineString(np.column_stack([u, v]))) < 1.6


@pytest.mark.parametrize(("seed", "height_m"), [(0, 900), (1, 900), (2, 3)])
def test_the_top_polygon_fills_each_pixel_however_close_the_eye(seed, height_m):
    random = np.random.default_rng(seed)
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    polygons = []
    for radius in random.uniform(0.02, 0.5, 30) * height_m:
        ring = radius * random.uniform(0.4, 1, (12, 1)) * np.column_stack([np.cos(turns), np.sin(turns)])
        centre = random.uniform(-0.4, 0.4, 2) * height_m
        polygons.append(shapely.Polygon(centre + ring, [centre + 0.3 * ring]))
    polygons.insert(0, shapely.box(-900, -900, 0, 400))
    colors = [(8 * number, 0, 0) for number in range(31)]
    table = geopandas.GeoDataFrame({"n": range(31)}, geometry=polygons)
    vector = ht.Vector(table, column="n", classes=True, colormap=colors, width=0)
    frame = draw(on_white(LEVEL, vector), ht.Camera((0, -0.1 * height_m, height_m), (0, 0, 0)), (120, 120))

    points, pixel_m = seen_points(frame)
    wanted = np.full(len(points), 255)
    for number, polygon in enumerate(polygons):
        wanted[shapely.contains_xy(polygon, *points.T[:2])] = 8 * number
    borders = shapely.GeometryCollection(list(shapely.boundary(polygons)))
    is_clear = shapely.distance(shapely.points(points[:, :2]), borders) > 0.6 * pixel_m
    assert is_clear.mean() > 0.5
    np.testing.assert_array_equal(frame.color[np.isfinite(frame.depth), 0][is_clear], wanted[is_clear])


def test_lines_take_the_colours_of_a_column_and_a_missing_value_is_left_out():
    lines = [shapely.LineString([(x, -400), (x, 400)]) for x in (-250, 0, 250)]
    table = geopandas.GeoDataFrame({"speed": [1, np.nan, 3]}, geometry=lines)
    vector = ht.Vector(table, column="speed", colormap=["red", "blue"], width=4)
    row = ht.render(on_white(LEVEL, vector), view="top", size=(100, 100), show="albedo", legend=False).color[
        50
    ]
    np.testing.assert_allclose(row[[25, 50, 75]], [(255, 0, 0), (255, 255, 255), (0, 0, 255)], atol=1)


def _ramp_ink(heights, size, interval, exaggeration=1):
    terrain = ht.Terrain(np.tile(heights, (3, 1)), (10, 50), exaggeration=exaggeration)
    scene = on_white(terrain, ht.Contours(interval, color="black", width=1, opacity=1))
    return ink(ht.render(scene, view="top", size=size, show="albedo", supersample=1, legend=False))[
        size[1] // 2
    ]


def test_contours_lie_at_true_multiples_and_are_as_wide_on_any_slope():
    x = np.linspace(0, 1, 101)
    row = _ramp_ink(5 + 20 * x + 64 * x**2, (400, 40), 10, exaggeration=3)
    for level in range(10, 90, 10):
        middle = 400 * max(np.roots([64, 20, 5 - level]))
        near = np.arange(int(middle) - 3, int(middle) + 4)
        assert np.average(near + 0.5, weights=row[near]) == pytest.approx(middle, abs=0.15)
        assert row[near].sum() == pytest.approx(2.2 if level == 50 else 1, rel=0.2)


def test_contours_keep_their_width_on_ground_that_a_flight_sees_edge_on():
    ramp = ht.Terrain(np.linspace(4, 0, 41)[:, None].repeat(41, axis=1), 25)
    scene = on_white(ramp, ht.Contours(0.9, color="black", width=1.5, opacity=1), light="neutral")
    with ht.Renderer((32, 320)) as renderer:
        column = ink(renderer.render(scene, ht.Camera((0, -500, 80), (0, 0, 0), 30)))[:, 16]
    starts = np.flatnonzero(np.diff(column > 0.05, prepend=False))[::2]
    np.testing.assert_allclose([column[start : start + 3].sum() for start in starts[:4]], 1.5, atol=0.15)


def test_contours_thin_out_before_they_crowd_and_leave_level_ground_alone():
    row = _ramp_ink(np.linspace(5, 2005, 101), (400, 40), 10)  # Two pixels apart.
    assert ((np.diff(1 * (row > 0.3)) > 0).sum(), np.median(row)) == (40, 0)
    assert _ramp_ink(np.zeros(101), (400, 40), 10).max() == 0


def test_a_track_is_drawn_as_far_as_it_was_walked():
    track = ht.Track([[(-400, 0), (-200, 0)], [(0, 0), (400, 0)]], color=(0, 255, 0), walked=0.5)
    row = ht.render(bare(LEVEL, track=track), view="top", size=(100, 100), show="albedo").color[50]
    assert np.flatnonzero(np.diff((row == (0, 255, 0)).all(axis=1))).tolist() == [8, 30, 48, 60]


@pytest.mark.parametrize("base_m", [0, 5000])
def test_contours_stay_thin_on_the_terraces_of_whole_metres(base_m):
    cone = base_m + 12 - np.hypot(*np.mgrid[-50:51, -50:51]) / 4

    def inked(heights):
        scene = on_white(ht.Terrain(heights, 30), ht.Contours(1, color="black", opacity=1))
        return ink(ht.render(scene, view="top", size=(400, 400), show="albedo", legend=False)).mean()

    assert inked(np.round(cone)) < 1.5 * inked(cone)
