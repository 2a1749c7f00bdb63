import numpy as np
import pytest

import hexterra as ht


def plain(grey, **maps):
    return ht.Material(np.full((8, 8, 3), grey, np.uint8), **maps)


def from_above(scene, size=(256, 256), show="albedo"):
    return ht.render(scene, view="top", size=size, supersample=1, show=show, outputs=("layer",))


def ramp():
    """It rises evenly eastward, from 1000 to 2000 m."""
    return np.tile(np.linspace(1000, 2000, 129), (129, 1))


@pytest.mark.parametrize("exaggeration", [1, 4])
def test_a_border_by_height_wanders_about_its_true_limit(exaggeration):
    terrain = ht.Terrain(ramp(), 40, exaggeration=exaggeration)
    layers = [ht.Layer(plain(50)), ht.Layer(plain(200), height=(1600, None))]
    borders_m = 1000 + 1000 * (from_above(ht.Scene(terrain, layers)).layer == 0).mean(axis=1)
    assert borders_m.mean() == pytest.approx(1600, abs=5)
    assert 2 < borders_m.std() < 30


def test_without_noise_a_border_is_soft_and_straight():
    layers = [ht.Layer(plain(50)), ht.Layer(plain(200), height=(1250, 1750), noise=0)]
    frame = from_above(ht.Scene(ht.Terrain(ramp(), 40), layers))
    assert (frame.layer == ((np.arange(256) >= 64) & (np.arange(256) < 192))).all()
    assert 55 < frame.color[100, 64, 0] < 195


@pytest.mark.parametrize(("slope", "least", "most"), [(15, 0, 0.001), (35, 0.4, 0.6), (62, 0.98, 1)])
def test_a_border_by_slope_is_centred_on_its_limit(slope, least, most):
    heights = np.tile(np.arange(129) * 10 * np.tan(np.radians(slope)), (129, 1))
    layers = [ht.Layer(plain(50)), ht.Layer(plain(200), slope=(35, 90))]
    assert least <= from_above(ht.Scene(ht.Terrain(heights, 10), layers)).layer.mean() <= most


def test_a_layer_for_slopes_leaves_level_ground_alone_from_close_up():
    layers = [ht.Layer(plain(50)), ht.Layer(plain(200), slope=(4, 90))]
    scene = ht.Scene(ht.Terrain(np.zeros((129, 129)), 200), layers)
    camera = ht.Camera((0, 0, 100), (0, 0, 0), ortho_height=20)
    assert not ht.render(scene, camera, size=(128, 128), outputs=("layer",)).layer.any()


def test_eight_layers_each_show_and_a_ninth_is_refused():
    layers = [ht.Layer(plain(30 * n), height=(1000 + 125 * n, None), noise=0) for n in range(9)]
    terrain = ht.Terrain(ramp(), 1)
    frame = from_above(ht.Scene(terrain, layers[:8]))
    assert frame.layer[128, 16::32].tolist() == list(range(8))
    np.testing.assert_allclose(frame.color[128, 16::32, 0], 30 * np.arange(8), atol=1)
    with pytest.raises(ht.HexterraError, match="at most 8"):
        ht.Scene(terrain, layers)


def test_where_layers_meet_the_upper_one_fills_the_cracks_first():
    stripes = np.tile(np.repeat(np.uint8([0, 255]), 32), (64, 1))
    rock = ht.Material(np.full((64, 64, 3), 50, np.uint8), height=stripes, tile_size=4, tiling=None)
    layers = [ht.Layer(rock), ht.Layer(plain(250), height=(0, None), noise=0)]
    layer = from_above(ht.Scene(ht.Terrain(np.zeros((9, 9)), 1), layers), (128, 128)).layer
    assert layer[64, 16::32].tolist() == [1, 0, 1, 0]


def test_the_layers_view_marks_snow_cyan_grass_magenta_and_rock_yellow():
    names = ("grass", "rock", "snow")
    layers = [
        ht.Layer(ht.Material.builtin(name), height=(1000 + 333 * n, None)) for n, name in enumerate(names)
    ]
    marks = from_above(ht.Scene(ht.Terrain(ramp(), 40), layers), show="layers").color[128, [20, 128, 235]]
    assert marks.tolist() == [[255, 0, 255], [255, 255, 0], [0, 255, 255]]


def test_relief_mottles_far_ground_but_leaves_its_depth_and_normal():
    terrain = ht.Terrain(ramp(), 40)
    smooth, craggy = (
        ht.render(
            ht.Scene(terrain, [ht.Layer(plain(120, relief=r))]),
            view="top",
            size=(128, 128),
            outputs=("normal",),
        )
        for r in (0, 1)
    )
    assert smooth.color[..., 1].std() < 1 < 3 < craggy.color[..., 1].std()
    assert (smooth.depth == craggy.depth).all()
    assert (smooth.normal == craggy.normal).all()


def test_each_layer_has_a_mark_of_its_own():
    names = ("grass", "scree", "rock", "rock", "snow")
    layers = [
        ht.Layer(ht.Material.builtin(name), height=(1000 + 200 * n, None)) for n, name in enumerate(names)
    ]
    marks = from_above(ht.Scene(ht.Terrain(ramp(), 40), layers), show="layers").color[128, 25::51]
    assert len(np.unique(marks, axis=0)) == 5


@pytest.mark.parametrize(
    "heights", [np.zeros((129, 129)), ramp(), ramp() ** 3 / 1e7], ids=["flat", "ramp", "bowl"]
)
@pytest.mark.parametrize("color", [(100, 112, 52), (90, 80, 70)], ids=["green", "grey"])
def test_relief_keeps_a_materials_mean_colour(heights, color):
    def mean(relief):
        scene = ht.Scene(ht.Terrain(heights, 40), [ht.Layer(plain(color, relief=relief))])
        return ((from_above(scene).color / 255) ** 2.2).mean(axis=(0, 1))

    np.testing.assert_allclose(mean(0.7), mean(0), rtol=0.04)


def cliff_albedo(material, span_m):
    """The linear green of a square of a 60° face, seen head on."""
    heights = np.tile(np.arange(129)[::-1, None] * 40 * np.tan(np.radians(60)), (1, 129))
    scene = ht.Scene(ht.Terrain(heights, 40), [ht.Layer(material)], detail=0)
    middle = np.array([0, 0, scene.terrain.height_at(0, 0)])
    camera = ht.Camera(middle + np.array([0, -866, 500]), middle, ortho_height=span_m)
    return (
        ht.render(scene, camera, size=(256, 256), supersample=1, show="albedo").color[..., 1] / 255
    ) ** 2.2


@pytest.mark.parametrize("span_m", [20, 60])
def test_from_a_middle_distance_a_cliff_shows_its_joints_more_than_its_texture(span_m):
    rock = ht.Material.builtin("rock")
    grey = round(255 * cliff_albedo(rock.changed(relief=0), span_m).mean() ** (1 / 2.2))
    textured, joints = (np.log(cliff_albedo(each, span_m)) for each in (rock, plain(grey, relief=1)))
    assert np.corrcoef(np.diff(textured).ravel(), np.diff(joints).ravel())[0, 1] > 0.9


def test_a_cliffs_joints_keep_its_mean_colour():
    smooth, jointed = (cliff_albedo(plain(90, relief=relief), 150).mean() for relief in (0, 1))
    assert jointed == pytest.approx(smooth, rel=0.06)


def test_ragged_borders_do_not_alias_on_a_slope_seen_edge_on():
    heights = np.tile(np.arange(129) * 30 * np.tan(np.radians(35)), (129, 1))
    scene = ht.Scene(ht.Terrain(heights, 30), [ht.Layer(plain(0)), ht.Layer(plain(255), slope=(35, 90))])
    z = scene.terrain.height_at(0, 0)
    camera = ht.Camera((0, -1900, z + 90), (0, -900, z), fov=4)
    grey = ht.render(scene, camera, size=(128, 128), supersample=1, show="albedo").color[..., 0] / 255
    # Aliasing makes a pixel unlike both of its neighbours.
    assert grey.std() > 0.1
    assert abs(np.diff(grey, 2, axis=0)).mean() < 0.1
