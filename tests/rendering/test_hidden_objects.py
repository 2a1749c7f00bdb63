"""Objects are left out only if nothing of them would show."""

from itertools import product

import numpy as np
import pytest
from drawn import bare, draw

import hexterra as ht
from hexterra.rendering.scatter.occlusion import DrawnDepths
from hexterra.rendering.scatter.placement import LEAN, SCALE, Objects
from hexterra.rendering.view import View
from hexterra.scenery.kinds import KINDS

SIZE = 333, 207


@pytest.mark.parametrize(
    ("tree", "rise_m", "roll"), [("conifer", 0, 20), ("broadleaf", 0, 0), ("conifer", 70, 0)]
)
def test_leaving_them_out_changes_no_pixel(tree, rise_m, roll, monkeypatch):
    monkeypatch.setenv("HEXTERRA_PROFILE", "llvmpipe")
    slope = ht.Terrain(np.indices((41, 41))[0] * 3.0, 10)
    scene = bare(slope, scatter=[ht.Scatter(tree, 400), ht.Scatter("boulder", 600)], shadows=False)
    z = slope.height_at(-150, 0) + 2
    camera = ht.Camera((-150, 0, z), (0, 0, z + rise_m), roll=roll)
    frames = []
    for least_overdraw in (0, np.inf):
        monkeypatch.setattr("hexterra.rendering.scatter.scatter._LEAST_OVERDRAW", least_overdraw)
        frames.append(draw(scene, camera, SIZE, show="albedo", outputs=("instance",)))
    culled, whole = frames
    assert len(np.unique(whole.instance)) > 40
    assert culled.triangles < 0.99 * whole.triangles
    assert np.array_equal(culled.instance, whole.instance) and np.array_equal(culled.color, whole.color)


@pytest.mark.parametrize("seed", range(4))
def test_a_hidden_box_lies_behind_every_pixel_that_it_covers(seed):
    rng = np.random.default_rng(seed)
    view = View.of(ht.Camera((0, 0, 0), rng.normal(size=3), roll=rng.uniform(-40, 40)), SIZE)
    depth_m = np.where(rng.random(SIZE[::-1]) < 0.001, np.inf, 50).astype(np.float32)
    middles = view.unproject(rng.uniform(0, SIZE, (500, 2)), rng.uniform(40, 70, 500))
    halves = rng.uniform(0.1, 4, (500, 3))
    is_hidden = DrawnDepths(view, depth_m).hides(np.hstack([middles, halves]).T.astype(np.float32))
    assert 50 < is_hidden.sum() < 450
    for middle, half in zip(middles[is_hidden], halves[is_hidden], strict=True):
        pixels, depths_m = view.project(middle + half * list(product((-1, 1), repeat=3)))
        (left, top), (right, bottom) = np.maximum([pixels.min(axis=0), pixels.max(axis=0)], 0).astype(int)
        assert depth_m[top : bottom + 1, left : right + 1].max() < depths_m.min()


def test_a_box_just_holds_its_leaning_cylinder():
    traits, records = KINDS["conifer"], np.zeros((1, 12), np.float32)
    records[:, SCALE], records[:, LEAN] = 2, (0.75, 0)
    objects = Objects(np.array([[11.0, 22, 33]]), records)
    objects.set_eye(np.array([1.0, 2, 3]))
    box = objects.boxes(traits)[:, 0]
    axis, across, turns = (
        np.array([0.6, 0, 0.8]),
        np.array([[0.8, 0, -0.6], [0, 1, 0]]),
        np.radians(range(360)),
    )
    ring = traits.radius_m * np.column_stack([np.cos(turns), np.sin(turns)]) @ across
    points = (10, 20, 30) + 2 * np.vstack([ring + axis * end_m for end_m in (traits.bottom_m, traits.top_m)])
    assert box[:3] - box[3:] == pytest.approx(points.min(axis=0), abs=1e-3)
    assert box[:3] + box[3:] == pytest.approx(points.max(axis=0), abs=1e-3)
