import numpy as np
from drawn import bare, points_at
from grounds import rough
from rasterio import Affine
from rasters import write_raster

import hexterra as ht
from hexterra.terrain.outline import Outline

SIZE, WALL, WATER, SKY = (200, 140), 252, 254, 255
X, Y = np.meshgrid(np.linspace(-640, 640, 129), np.linspace(640, -640, 129))
HEIGHTS = 100 + rough((129, 129), np.random.default_rng(3), 120, falloff=3)


def ring():
    return ht.Terrain(np.where(abs(np.hypot(X, Y) - 400) < 200, HEIGHTS, np.nan), 10)


def overview(terrain, **options):
    return ht.render(bare(terrain), size=SIZE, supersample=1, outputs=("layer", "normal"), **options)


def test_walls_follow_a_ragged_edge_and_a_void_and_face_away_from_the_ground(profile):
    frame = overview(ring())
    is_wall = (frame.layer == WALL) & (frame.normal[..., 2] == 0)
    points = points_at(frame.camera, SIZE, np.where(is_wall, frame.depth, 0))[is_wall]
    radii_m = np.hypot(*points[:, :2].T)
    outward = (frame.normal[is_wall][:, :2] * points[:, :2]).sum(axis=1) / radii_m
    for radius_m, facing in ((595, 1), (205, -1)):
        is_on_it = abs(radii_m - radius_m) < 15
        assert is_on_it.sum() > 300
        assert np.median(outward[is_on_it]) * facing > 0.95
    assert (abs(abs(radii_m - 400) - 195) < 15).all()


def test_no_sky_shows_through_voids_large_or_small():
    heights = np.where(np.random.default_rng(1).random(X.shape) < 0.03, np.nan, HEIGHTS)
    heights[30:100, 30:100] = np.nan
    heights[:4], heights[-4:], heights[:, :4], heights[:, -4:] = 150, 150, 150, 150
    holed, whole = (overview(ht.Terrain(each, 10)) for each in (heights, np.nan_to_num(heights, nan=150)))
    assert ((holed.layer == SKY) != (whole.layer == SKY)).mean() < 0.002
    assert (holed.layer == WALL).mean() > (whole.layer == WALL).mean() + 0.08


def test_a_map_of_a_block_keeps_its_holes():
    assert np.isinf(overview(ring(), view="top", block=True).depth[65:75, 95:105]).all()


def test_the_distance_from_the_base_is_that_from_its_outer_circle():
    distances_m = Outline.of(ring()).distances_m()
    x, y = np.meshgrid(*(np.linspace(-640, 640, side) for side in distances_m.shape))
    np.testing.assert_allclose(distances_m, np.maximum(np.hypot(x, y) - 595, 0), atol=15)


def test_scenery_closes_small_voids_in_a_landscape_but_not_gaps_or_maps():
    heights = 500 + 3.0 * np.indices((121, 121))[0]
    heights[58:62, 58:62] = heights[:30, :30] = np.nan
    scene = ht.Scene(ht.Terrain(heights, 30))

    def is_open(scene, x, y, **lens):
        camera = ht.Camera((x, y - 1, 2500), (x, y, 0), **lens)
        return np.isinf(ht.render(scene, camera, size=(9, 9), supersample=1, show="lod").depth[4, 4])

    assert not is_open(scene, -15, 15)
    assert is_open(scene, -1500, 1500)
    assert is_open(scene, -15, 15, ortho_height=200) and is_open(ht.Scene(scene.terrain, detail=0), -15, 15)


def test_voids_close_each_by_its_own_size_even_at_the_edge():
    heights = 500 + 3.0 * np.indices((121, 121))[0]
    heights[:99:4, 2:80:4] = heights[50:56, -5:] = np.nan  # Specks that lie close together, and a cut void.
    heights[-2:, 85:] = np.nan  # The thin collar that reprojection leaves.
    camera = ht.Camera((0, -1, 40_000), (0, 0, 0), 5.4)
    closed, whole = (
        ht.render(ht.Terrain(each, 30), camera, size=(200, 200), supersample=1, show="lod")
        for each in (heights, np.nan_to_num(heights, nan=680))
    )
    rows, columns = np.nonzero(np.isinf(closed.depth) & np.isfinite(whole.depth))
    assert len(rows) > 100
    assert rows.min() > 185
    assert columns.min() > 125


def test_a_small_bay_at_the_edge_is_not_closed(tmp_path):
    heights = np.tile(0.11 * np.maximum(np.arange(121) - 60, 0), (121, 1))
    heights[-12:, 90:105] = np.nan
    origin = Affine(30, 0, 614_000, 0, -30, 4_817_000)  # On the coast at Biarritz.
    write_raster(tmp_path / "coast.tif", heights, origin, "EPSG:32630")
    terrain = ht.Terrain.open(tmp_path / "coast.tif")
    x, y = terrain.place_of(97, 115)
    camera = ht.Camera((x, y - 1, 60), (x, y, 0), 2)
    assert ht.render(terrain, camera, size=(9, 9), outputs=("layer",)).layer[4, 4] == WATER
