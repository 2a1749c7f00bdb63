"""The flat cards of impostors and of leaves."""

from dataclasses import replace

import numpy as np
import pytest
from drawn import bare, draw

import hexterra as ht
from hexterra.rendering.scatter import drawing
from hexterra.rendering.scatter.outlines import card_outlines
from hexterra.scenery.parts import UP, batched, grid_faces, mark_cards

FLAT = ht.Terrain(np.zeros((41, 41)), 10)


@pytest.mark.parametrize("is_pointed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_an_outline_holds_every_texel_of_its_rings(seed, is_pointed):
    rng = np.random.default_rng(seed)
    y, x = (np.indices((40, 40)) + 0.5) / 20 - 1
    radii, heights = rng.uniform(0.2, 0.5, (2, 3, 1, 1))
    is_covered = np.hypot(x, y - heights) < radii
    outlines = card_outlines(is_covered[:, :, None], is_pointed=is_pointed)
    for number, (bottom, top, *half_widths) in enumerate(outlines):
        shown = is_covered[number // 2] | is_covered[(number + 1) // 2]
        assert bottom < y[shown].min() and y[shown].max() < top
        assert (abs(x[shown]) < np.interp(y[shown], (bottom, top), half_widths)).all()
        assert (top - bottom) * sum(half_widths) < 1.7 * 4 * shown.mean()


@pytest.mark.parametrize("height_m", [3, 40, 150])
def test_cutting_cards_to_their_outlines_loses_next_to_nothing(height_m, monkeypatch):
    kinds = [ht.Scatter(kind, 15) for kind in ("conifer", "broadleaf", "shrub", "boulder")]
    scene, camera = bare(FLAT, scatter=kinds), ht.Camera((0, -190, height_m), (0, -40, 0))
    cut = draw(scene, camera, (320, 240), outputs="instance").instance
    own_block = drawing.impostor_block
    monkeypatch.setattr(drawing, "_SIDE_ON_SINE", 0)
    monkeypatch.setattr(
        drawing,
        "impostor_block",
        lambda *arguments: replace(own_block(*arguments), impostor_outlines=[(-1, 1, 1, 1)] * 33),
    )
    whole = draw(scene, camera, (320, 240), outputs="instance").instance
    assert np.count_nonzero(whole) > 3000
    assert np.count_nonzero(cut != whole) < 0.01 * np.count_nonzero(whole)


def test_a_card_of_leaves_shrinks_away_as_it_turns_edge_on(monkeypatch):
    uvs = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
    level = batched(np.insert(uvs - 0.5, 2, 1, axis=1)[None], UP, uvs, np.ones(4), grid_faces(2, 2))
    mark_cards(level.vertices)
    monkeypatch.setattr("hexterra.rendering.scatter.meshes.variants", lambda _: [{"leaves": level}] * 3)
    scene = bare(FLAT, scatter=[ht.Scatter("shrub", 3000, scale=(1, 1))])
    shares = []
    for sine in (0.95, 0.7, 0.03):
        camera = ht.Camera((0, -50 * np.sqrt(1 - sine**2), 1 + 50 * sine), (0, 0, 1), ortho_height=5)
        shares.append((draw(scene, camera, (500, 400), outputs="instance").instance > 0).mean())
    assert min(shares[:2]) > 0.05 and shares[2] < 0.01
