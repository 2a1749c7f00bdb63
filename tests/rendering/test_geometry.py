"""Where the ground is drawn, under both rules."""

import numpy as np
import pytest
from drawn import bare, draw, error_px, map_camera, points_at, seen_points
from grounds import GROUNDS, any_camera, hostile, rough
from PIL import Image

import hexterra as ht
from hexterra.rendering.terrain import holes as hole_table
from hexterra.rendering.terrain import level_of_detail
from hexterra.rendering.terrain.patches import distance_factors
from hexterra.rendering.view import View

RULES = {"by error": ht.ErrorLod(), "by distance": ht.DistanceLod(100, 5000, 2, 16)}
each_rule = pytest.mark.parametrize("lod", RULES.values(), ids=RULES)
FINEST = ht.DistanceLod(1e9, 2e9, 64, 64, grid=1)


def _plane(shape, cell_size=(30, 20)):
    """Rises 0.3 to the east and falls 0.2 to the north."""
    rows, columns = np.indices(shape) - (np.array(shape)[:, None, None] - 1) / 2
    return 0.3 * columns * cell_size[0] + 0.2 * rows * cell_size[1]


@pytest.mark.parametrize("name", GROUNDS)
def test_the_shaders_surface_is_that_of_height_at(name, monkeypatch):
    monkeypatch.setattr("hexterra.rendering.view._OVERSCAN_PX", 0)  # It moves a map's vertices a little.
    heights = GROUNDS[name]((17, 17), np.random.default_rng(7)) + np.random.default_rng(7).normal(
        size=(17, 17)
    )
    terrain = ht.Terrain(heights, (10, 7), exaggeration=1.5)
    camera, size = map_camera(terrain, 4)  # Each pixel's centre is a vertex.
    z = terrain.height_at(*points_at(camera, size, 0).T[:2]).T
    drawn = camera.eye[2] - draw(bare(terrain), camera, size, FINEST, lod_camera=camera).depth
    known = np.isfinite(drawn) & np.isfinite(z)
    assert known.mean() > 0.5
    np.testing.assert_allclose(drawn[known], z[known], atol=1e-5 * camera.eye[2] + 2e-3)


@each_rule
@pytest.mark.parametrize("shape", [(2, 2), (2, 7), (6, 3), (130, 129), (258, 131), (500, 500), (37, 1441)])
def test_a_grid_of_any_shape_has_its_true_extent(shape, lod):
    terrain = ht.Terrain(_plane(shape), (30, 20))
    width, depth = terrain.size
    top = terrain.height_range[1] + 10
    camera = ht.Camera((0, 0, top), (0, 0, top - 1), ortho_height=1.25 * depth, pixel_aspect=depth / width)
    frame = draw(bare(terrain), camera, (100, 100), lod, outputs="normal")
    inside = np.pad(np.ones((80, 80), bool), 10)
    np.testing.assert_array_equal(np.isfinite(frame.depth), inside)
    x, y = np.meshgrid(np.arange(-39.5, 40) * width / 80, np.arange(39.5, -40, -1) * depth / 80)
    np.testing.assert_allclose(top - frame.depth[inside], (0.3 * x - 0.2 * y).ravel(), atol=1e-4 * top)
    assert abs(frame.normal[inside] - (-0.28222, 0.18814, 0.94072)).max() < 1e-3


def test_a_single_post_is_refused():
    with pytest.raises(ht.HexterraError, match="1 × 1"):
        ht.Terrain(np.zeros((1, 1)), 30)


@each_rule
@pytest.mark.parametrize("ortho_height", [None, 800])
def test_depth_over_a_plain_is_the_cameras_height(lod, ortho_height):
    scene = bare(ht.Terrain(np.full((70, 90), -430.0), 30))
    frame = draw(scene, ht.Camera((7, 3, 570), (7, 3, 0), ortho_height=ortho_height), lod=lod, show="shaded")
    np.testing.assert_allclose(frame.depth, 1000, atol=0.01, rtol=0)
    assert frame.color.min() > 0
    assert (
        draw(scene, ht.Camera((7, 3, 570), (7, 9, 571), ortho_height=ortho_height), lod=lod).depth == np.inf
    ).all()


@pytest.mark.parametrize("ortho_height", [None, 100])
def test_straight_down_has_north_up(ortho_height):
    heights = np.zeros((9, 9))
    heights[2, 6] = 20
    depth = draw(
        bare(ht.Terrain(heights, 10)), ht.Camera((0, 0, 120), (0, 0, 0), ortho_height=ortho_height)
    ).depth
    row, column = np.unravel_index(depth.argmin(), depth.shape)
    assert row < 45
    assert column > 95
    assert not np.isnan(depth).any()


def test_an_outline_has_no_depth_between_near_and_far(tmp_path):
    heights = np.zeros((521, 341))
    heights[-14:-10], heights[:10] = 40, 3000  # A ridge 100 m before the camera, and a wall at 5000 m.
    camera = ht.Camera((0, -2599, 30), (0, 0, 30), fov=20, roll=10)
    with ht.Renderer((96, 72), supersample=3) as renderer:
        frame = renderer.render(bare(ht.Terrain(heights, 10)), camera, show="albedo")
    near, far = frame.depth < 140, (frame.depth > 4900) & (frame.depth < 5200)
    assert (near | far).all()
    assert min(near.mean(), far.mean()) > 0.1

    with Image.open(frame.save_depth(tmp_path / "depth.png")) as image:
        unit_m = float(image.text["metres_per_unit"])
        np.testing.assert_allclose(np.array(image) * unit_m, frame.depth, atol=unit_m)


@each_rule
@pytest.mark.parametrize("cells_per_px", [0.13, 0.6, 1.7, 5, 11])
def test_a_hole_keeps_its_outline_at_every_level(lod, cells_per_px):
    heights = rough((300, 333), np.random.default_rng(1)) + 5000
    heights[100:171, 150:290] = heights[:40, :61] = heights[179, 141] = np.nan
    terrain, size = ht.Terrain(heights, 10), (90, 90)
    x, y = terrain.place_of(143.3, 178.2)
    camera = ht.Camera((x, y, 6000), (x, y, 0), ortho_height=900 * cells_per_px)
    frame = draw(bare(terrain), camera, size, lod)
    x, y, _ = points_at(camera, size, 0).transpose(2, 0, 1)
    # Where a pixel spans several cells, the outline is true to a pixel.
    slack_m = 10 * cells_per_px if cells_per_px > 2 else 0.01
    holes = [
        np.isnan(terrain.height_at(x + i * slack_m, y + j * slack_m)) for i in (-1, 0, 1) for j in (-1, 0, 1)
    ]
    assert np.isinf(frame.depth[np.all(holes, axis=0)]).all()
    assert np.isfinite(frame.depth[~np.any(holes, axis=0)]).all()
    assert min(np.all(holes, axis=0).sum(), (~np.any(holes, axis=0)).sum()) > 20
    assert seen_points(frame)[0][:, 2].min() > 4990, "The rim is pulled down."


@pytest.mark.parametrize("seed", range(6))
def test_scattered_voids_are_all_cut_from_any_side(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    heights = rough((131, 203), rng, 60)
    heights[rng.integers(0, 131, 60), rng.integers(0, 203, 60)] = np.nan
    scene, eye = bare(ht.Terrain(heights, 10)), (*rng.uniform(-600, 600, 2), rng.uniform(150, 600))
    camera = ht.Camera(eye, (0, 0, -100), fov=70)
    found = draw(scene, camera, (240, 160)).depth
    monkeypatch.setattr(hole_table, "_MOST_POSTS", 0)  # Every patch is then tested.
    np.testing.assert_array_equal(found, draw(scene, camera, (240, 160)).depth)
    solid = draw(bare(ht.Terrain(np.nan_to_num(heights), 10)), camera, (240, 160)).depth
    assert (np.isinf(found) & np.isfinite(solid)).sum() > 20


def test_the_distance_rule_spreads_its_halvings():
    factors = distance_factors(np.array([50, 350, 600, 850, 1100]), ht.DistanceLod(100, 1100, 1, 64))
    np.testing.assert_allclose(factors, [64, 33.41676, 8, 1.91521, 1], atol=1e-5)


@pytest.mark.parametrize(("factor", "segments"), [(1, 2), (3.2, 4), (4.5, 6), (64, 64)])
def test_triangles_counts_what_the_tessellator_made(factor, segments):
    scene, camera = bare(ht.Terrain(np.zeros((40, 40)), 10)), ht.Camera((0, 0, 900), (0, 0, 0))
    frame = draw(scene, camera, lod=ht.DistanceLod(1, 2, factor, factor, grid=3))
    assert frame.triangles == 3**2 * 2 * segments**2
    assert draw(scene, ht.Camera((0, 0, 900), (0, 1, 1000))).triangles == 0


def test_the_distance_rule_is_finer_near_the_camera():
    scene, lod = bare(ht.Terrain(np.zeros((40, 40)), 10)), ht.DistanceLod(1000, 5000, 2, 16, grid=2)
    counts = [draw(scene, ht.Camera((0, 0, z), (0, 0, 0)), lod=lod).triangles for z in (900, 3000, 5000)]
    assert counts == [4 * 2 * segments**2 for segments in (16, 6, 2)]


def _spike_with_its_foot_out_of_sight():
    heights = np.full((67, 67), -400.0)
    heights[21, 33] = -300
    return ht.Terrain(heights, 30, exaggeration=10), [ht.Camera((0, -500, -3200), (0, 360, -3100), fov=15)]


def _hostile_views(name):
    terrain, random = hostile(name, 2), np.random.default_rng(4)
    return terrain, [any_camera(terrain, random) for _ in range(5)]


@each_rule
@pytest.mark.parametrize("name", ["foot out of sight", "hills", "buildings", "spikes", "holes"])
def test_culling_changes_nothing(name, lod, monkeypatch):
    terrain, cameras = _hostile_views(name) if name in GROUNDS else _spike_with_its_foot_out_of_sight()
    culled = [draw(bare(terrain), camera, (64, 48), lod, "normals") for camera in cameras]
    monkeypatch.setattr(View, "sees", lambda view, boxes: np.ones(boxes.shape[1], bool))
    monkeypatch.setattr(level_of_detail, "hidden_boxes", lambda boxes, _: np.zeros(boxes.shape[1], bool))
    whole = [draw(bare(terrain), camera, (64, 48), lod, "normals") for camera in cameras]
    assert sum(frame.triangles for frame in whole) > sum(frame.triangles for frame in culled)
    assert any(np.isfinite(frame.depth).any() for frame in whole)
    for first, second in zip(culled, whole, strict=True):
        np.testing.assert_allclose(first.depth, second.depth, rtol=1e-5)
        assert abs(first.color.astype(int) - second.color).max() <= 1


@pytest.mark.parametrize("is_in_sight", [True, False])
def test_ground_behind_a_ridge_is_left_out_unless_a_hole_shows_it(is_in_sight, monkeypatch):
    monkeypatch.setenv("HEXTERRA_PROFILE", "llvmpipe")
    monkeypatch.setattr(level_of_detail, "_LEAST_TO_CULL", 0)
    heights = rough((201, 201), np.random.default_rng(1), 40, falloff=1)
    heights += 300 * np.exp(-np.square((np.arange(201)[:, None] - 150) / 18))
    heights[:60] += 250
    heights[np.s_[150:170] if is_in_sight else np.s_[20:40], 90:110] = np.nan
    scene, camera = bare(ht.Terrain(heights, 10)), ht.Camera((0, -990, 120), (0, 0, 250))
    culled = draw(scene, camera, (320, 240), show="normals")
    monkeypatch.setattr(level_of_detail, "hidden_boxes", lambda boxes, _: np.zeros(boxes.shape[1], bool))
    whole = draw(scene, camera, (320, 240), show="normals")
    assert (np.nan_to_num(whole.depth, posinf=0) > 900).any() == is_in_sight
    assert is_in_sight or culled.triangles < 0.8 * whole.triangles
    np.testing.assert_allclose(culled.depth, whole.depth, rtol=1e-5)


def _strip(offset):
    """104 km of ground that repeats every 51.2 km, with a ridge at its west end."""
    heights = np.tile(rough((64, 128), np.random.default_rng(6), 60), 17)[:, :2081] + 3000
    heights[:, :20] += offset
    return ht.Terrain(heights, 50)


def test_ground_and_textures_are_as_steady_50_km_out_as_at_the_centre():
    terrain = _strip(0)
    texels = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    scene = ht.Scene(terrain, [ht.Layer(ht.Material(texels, tile_size=2, tiling=None))])
    walks = []
    with ht.Renderer((96, 72), ht.ErrorLod(0.5)) as renderer:
        for x in (0.3, 51200.3):
            z = terrain.height_at(x, 0) + 2
            cameras = [ht.Camera((x + step, 0, z), (x + step, 1, z - 2)) for step in np.arange(6) * 0.01]
            walks.append([renderer.render(scene, camera, show="albedo") for camera in cameras])
    for centre, far_out in zip(*walks, strict=True):
        np.testing.assert_allclose(far_out.depth, centre.depth, atol=1e-3)
        sharpness = [abs(np.diff(frame.color.astype(int), axis=1)).mean() for frame in (centre, far_out)]
        assert sharpness[1] == pytest.approx(sharpness[0], rel=0.03)
    changes = abs(np.diff([[frame.color.astype(int) for frame in walk] for walk in walks], axis=1))
    np.testing.assert_allclose(changes.mean(axis=(2, 3, 4)), changes[0].mean(), rtol=0.05)
    assert changes.mean() > 3


def test_neither_the_ground_underfoot_nor_a_ridge_100_km_off_is_clipped():
    terrain = _strip(9000)
    eye = np.array([50000, 0, terrain.height_at(50000, 0) + 2])
    for step in range(3):
        camera = ht.Camera(eye + 0.01 * step, eye + np.array([-10, 0, -3]), fov=60)
        frame = draw(bare(terrain), camera, (201, 300))
        middle = frame.depth[:, 100]
        solid = np.isfinite(middle)
        assert solid[solid.argmax() :].all()
        assert middle[-1] < 4
        assert middle[solid.argmax()] > 90000
        x = points_at(camera, (201, 300), np.nan_to_num(frame.depth, posinf=0))[solid, 100, 0]
        assert (np.diff(x) > 0).all(), "Far ground shows through nearer."
        assert error_px(terrain, *seen_points(frame), least_px=1.9) <= 2
