"""Back faces are not drawn, so a crack shows the sky."""

from dataclasses import replace

import numpy as np
import pytest
from drawn import bare, draw, points_at
from grounds import rough

import hexterra as ht
from hexterra.rendering.terrain import patches as rules

SIZE = (128, 96)
RULES = {"by error": ht.ErrorLod(3), "by distance": ht.DistanceLod(50, 900, 1, 24, grid=7)}
each_rule = pytest.mark.parametrize("lod", RULES.values(), ids=RULES)


@pytest.fixture(scope="module")
def cliffs():
    """Rough ground with a 1000 m cliff across it, and short last cells at most levels."""
    random = np.random.default_rng(3)
    rows, columns = np.indices((150, 139))
    heights = (
        rough(rows.shape, random) + random.normal(0, 2, rows.shape) + 1000 * (columns + 0.4 * rows > 125)
    )
    return ht.Terrain(heights, (24, 30))


def _cameras(terrain, count, lod):
    random = np.random.default_rng(8)
    for _ in range(count):
        place = random.uniform(-0.45, 0.45, 2) * terrain.size
        # The fixed grid promises no height, so its cameras keep clear of the posts nearby.
        around = np.mgrid[-1:1:9j, -1:1:9j].reshape(2, -1) * (0 if isinstance(lod, ht.ErrorLod) else 100)
        eye = np.append(
            place, np.nanmax(terrain.height_at(*place[:, None] + around)) + 2 * 300 ** random.random()
        )
        bearing, dip = random.uniform(0, 2 * np.pi), random.uniform(0.2, 1.3)
        yield ht.Camera(eye, eye + np.array([np.sin(bearing), np.cos(bearing), -np.tan(dip)]), fov=70)


def _must_be_solid(terrain, camera, z):
    """The pixels whose rays come down to `z` within the terrain's outline."""
    starts, ends = (points_at(camera, SIZE, depth_m) for depth_m in (0, 1))
    depth_m = (z - starts[..., 2]) / (ends - starts)[..., 2]
    reached = points_at(camera, SIZE, depth_m)[..., :2]
    return (depth_m > 0) & (abs(reached) < 0.499 * np.array(terrain.size)).all(axis=2)


def _cracks(terrain, cameras, lod):
    scene, cracks, looked_at = bare(terrain), 0, 0
    with ht.Renderer(SIZE, lod) as renderer:
        for camera in cameras:
            solid = _must_be_solid(terrain, camera, terrain.height_range[0] - 10)
            cracks += np.isinf(renderer.render(scene, camera, show="albedo").depth[solid]).sum()
            looked_at += solid.mean()
    return cracks, looked_at


@each_rule
def test_no_sky_shows_through_the_ground(cliffs, lod):
    cracks, pictures = _cracks(cliffs, _cameras(cliffs, 100, lod), lod)
    assert cracks == 0
    assert pictures > 50


@each_rule
def test_spoiling_one_edge_opens_a_crack(cliffs, lod, monkeypatch):
    name = "patches_by_error" if isinstance(lod, ht.ErrorLod) else "patches_by_distance"
    choose = getattr(rules, name)

    def spoiled(*arguments, **options):
        patches = choose(*arguments, **options)
        records = patches.records.copy()
        records["patch_edges"][1::3, 1] = 0 if isinstance(lod, ht.ErrorLod) else 2
        return replace(patches, records=records)

    monkeypatch.setattr(rules, name, spoiled)
    assert _cracks(cliffs, _cameras(cliffs, 20, lod), lod)[0] > 0


@each_rule
def test_the_block_is_closed_from_every_side(cliffs, lod):
    scene, random = bare(cliffs, block=True), np.random.default_rng(2)
    for bearing in np.arange(12) * np.pi / 6 + 0.1:
        eye = 6000 * np.array([np.sin(bearing), np.cos(bearing), random.uniform(0.3, 1)])
        camera = ht.Camera(eye, (0, 0, 300), ortho_height=5000 if random.random() < 0.3 else None)
        frame = draw(scene, camera, SIZE, lod, outputs="layer")
        assert np.isfinite(frame.depth[_must_be_solid(cliffs, camera, scene.floor_z + 1)]).all()
        # The outline has no gap between the ground and a wall: the ground is solid at any height under it.
        assert np.isfinite(frame.depth[_must_be_solid(cliffs, camera, -10)]).all()
        wall = points_at(camera, SIZE, np.nan_to_num(frame.depth, posinf=0))[frame.layer == 252]
        assert len(wall) > 100
        np.testing.assert_allclose(abs(wall[:, :2] / cliffs.size).max(axis=1), 0.5, atol=1e-3)


@each_rule
def test_a_wall_is_drawn_when_its_top_is_out_of_the_picture(cliffs, lod):
    x = cliffs.size[0] / 2
    frame = draw(bare(cliffs, block=True), ht.Camera((x + 100, 0, 200), (x, 0, 200), fov=30), SIZE, lod)
    np.testing.assert_allclose(frame.depth, 100, atol=0.01)
