import numpy as np
import pytest
from PIL import Image

import hexterra as ht
from hexterra.rendering import renderer


@pytest.fixture(scope="module")
def scene():
    rng = np.random.default_rng(1)
    rows, columns = np.mgrid[:65, :65]
    heights = 60 * np.sin(rows / 5) * np.cos(columns / 7) + rng.normal(0, 2, rows.shape)
    noise = ht.Material(rng.integers(60, 200, (32, 32, 3), np.uint8), tile_size=40)
    return ht.Scene(ht.Terrain(heights, 10), [ht.Layer(noise)])


@pytest.mark.parametrize("supersample", [1, 2, 3])
def test_an_odd_size_is_upright_and_unsheared(scene, supersample):
    flat = ht.Scene(ht.Terrain(np.zeros((2, 2)), 100), scene.layers)
    # A metre to a pixel, with the terrain's south-east corner 30 right of the top left and 20 down.
    camera = ht.Camera((70.5, -68.5, 10), (70.5, -68.5, 0), ortho_height=77)
    frame = ht.render(flat, camera, size=(101, 77), supersample=supersample, transparent=True)
    expected = np.zeros((77, 101), bool)
    expected[:20, :30] = True
    assert frame.color.shape == (77, 101, 3)
    assert (np.isfinite(frame.depth) == expected).all()
    assert ((frame.alpha > 127) == expected).all()


@pytest.mark.parametrize("view", ["overview", "scenic", "top"])
def test_a_picture_drawn_in_parts_is_the_picture_drawn_whole(scene, monkeypatch, view):
    whole = ht.render(scene, view=view, size=(201, 131))
    monkeypatch.setattr(renderer, "_PART_SAMPLES", 256)
    parts = ht.render(scene, view=view, size=(201, 131))
    assert parts.triangles > whole.triangles
    assert np.mean(~np.isclose(parts.depth, whole.depth, rtol=1e-3)) < 1e-3
    differs = np.abs(parts.color.astype(int) - whole.color).max(axis=-1) > 3
    assert max(differs.mean(axis=0).max(), differs.mean(axis=1).max()) < 0.05


@pytest.mark.parametrize("lod", [ht.ErrorLod(), ht.DistanceLod(100, 1000)])
def test_a_wall_shows_when_the_ground_above_it_is_out_of_view(scene, lod):
    block = ht.Scene(scene.terrain, scene.layers, block=True)
    z = block.floor_z + 4
    camera = ht.Camera((0, -420, z), (0, 0, z), fov=2)
    assert ht.render(block, camera, size=(64, 8), lod=lod).depth == pytest.approx(100, abs=0.01)


def test_a_picture_wider_than_a_texture_has_no_seam(scene):
    rising_east = ht.Scene(ht.Terrain(np.array([[0, 100.0], [0, 100]]), 17_000), scene.layers)
    camera = ht.Camera((0, 0, 200), (0, 0, 0), ortho_height=4)
    frame = ht.render(rising_east, camera, size=(17_000, 4), supersample=1)
    assert frame.depth[2] == pytest.approx(200 - (np.arange(17_000) + 0.5) / 170, abs=0.002)


def test_depth_files_give_back_the_depth(tmp_path):
    depth = np.float32([[0.2, 100, 5000], [250_000, np.inf, 65_536]])
    frame = ht.Frame(np.zeros((2, 3, 3), np.uint8), depth, 0)
    assert (np.load(frame.save_depth(tmp_path / "a.NPY")) == depth).all()
    with Image.open(frame.save_depth(tmp_path / "a.tif")) as image:
        assert (np.asarray(image) == depth).all()
    with Image.open(frame.save_depth(tmp_path / "a.png")) as image:
        units, scale = np.asarray(image), float(image.info["metres_per_unit"])
    assert ((units == 0) == np.isinf(depth)).all()
    assert units.max() == 65535
    assert np.abs(units * scale - depth)[units > 0].max() <= scale


def test_render_takes_an_array_with_its_options():
    camera = ht.Camera((0, 0, 1000), (0, 0, 0), fov=5)
    frame = ht.render(np.full((9, 9), 50), camera, size=(8, 6), cell_size=100, exaggeration=2)
    assert frame.depth == pytest.approx(900, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"view": "senic"}, "Did you mean 'scenic'"),
        ({"view": "top", "camera": ht.Camera((0, 0, 1), (0, 0, 0))}, "only one"),
        ({"size": (0, 10)}, "width is 0"),
        ({"camera": (0, 0, 1)}, "give a Camera"),
        ({"exaggeration": 2}, "already read"),
        ({"sise": (8, 8)}, "sise"),
    ],
)
def test_a_senseless_argument_is_named(scene, arguments, message):
    with pytest.raises(ht.HexterraError, match=message):
        ht.render(scene, **arguments)
