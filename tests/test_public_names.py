"""The library's front door: keywords, wrong types, and cameras that cannot see."""

from functools import partial

import numpy as np
import pytest
from elevation_files import north_up, write
from PIL import Image
from textures import noise

import hexterra as ht

SIZE = (48, 32)
HEIGHTS = np.float32(500 * np.exp(-np.hypot(*np.mgrid[-10:11, -10:11]) / 4))


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    holed = HEIGHTS.copy()
    holed[:4, :4] = np.nan
    write("dem.tif", holed, north_up(9.9895, 0.0105, 0.001), "EPSG:4326")
    Image.fromarray(noise((32, 32))).save("noise.png")


def opened(tmp_path, text):
    (tmp_path / "scene.toml").write_text(f'format = 1\n{text}\n[terrain]\nsource = "dem.tif"')
    return ht.Scene.open("scene.toml")


def test_keywords_change_the_scene_as_its_file_does(tmp_path):
    time = "2025-03-01T09:00:00Z"
    scene = opened(tmp_path, f'style = "desert"\nwater = 90\nhaze = 0\n[sun]\ntime = {time}')
    frame = ht.render("dem.tif", size=SIZE, style="desert", water=90, haze=0, time=time)
    assert (frame.color == ht.render(scene, size=SIZE).color).all()
    assert (frame.color != ht.render(scene, size=SIZE, style="alpine").color).any()


def test_a_sun_that_is_given_lights_every_view(tmp_path):
    ht.dataset("dem.tif", "views", views=2, size=SIZE, sun=ht.Sun(123.25, 40))
    assert (tmp_path / "views/transforms.json").read_text().count("123.25") == 2
    ht.fly("dem.tif", "f.png", frames=1, follow="still", size=SIZE, sun=ht.Sun(90, 5))
    still = ht.render("dem.tif", size=SIZE, supersample=1, sun=ht.Sun(90, 5))
    # A flight shades from pages, and a still shades directly.
    assert abs(np.asarray(Image.open("f-0000.png"), int) - still.color).mean() < 2
    assert abs(ht.render("dem.tif", size=SIZE, supersample=1).color.astype(int) - still.color).mean() > 6


@pytest.mark.parametrize(
    ("call", "wrong", "right"),
    [
        (partial(ht.render, "dem.tif"), "stlye", "style"),
        (partial(ht.render, "dem.tif"), "supersampling", "supersample"),
        (partial(ht.render, "icosahedron"), "creese", "crease"),
        (partial(ht.fly, "dem.tif", "a.gif"), "second", "seconds"),
        (partial(ht.dataset, "dem.tif", "views"), "view", "views"),
        (partial(ht.export_mesh, "dem.tif", "a.stl"), "maxerror", "max_error"),
        (partial(ht.terrain_page, "dem.tif", "a.html"), "tittle", "title"),
        (partial(ht.view, "dem.tif"), "color_map", "colormap"),
        (partial(ht.Terrain, HEIGHTS), "cellsize", "cell_size"),
        (partial(ht.Terrain.open, "dem.tif"), "exageration", "exaggeration"),
        (partial(ht.Scene.open, "scene.toml"), "no_data", "nodata"),
        (partial(ht.model_scene, "icosahedron"), "textures", "texture"),
    ],
)
def test_a_misspelt_keyword_gets_the_right_one(call, wrong, right):
    with pytest.raises(ht.HexterraError, match=f"no option '{wrong}'. Did you mean '{right}'"):
        call(**{wrong: 1})


@pytest.mark.parametrize(
    "call",
    [
        lambda: ht.Material.open(np.zeros((4, 4, 3), np.uint8)),
        lambda: ht.Scene.open(None),
        lambda: ht.fly("dem.tif", 7),
        lambda: ht.dataset("dem.tif", "views", lod=0.5),
        lambda: ht.render("dem.tif", size=SIZE).save(None),
        lambda: ht.render("dem.tif", size=SIZE, outputs=None),
        lambda: ht.render("dem.tif", style="desert", layers=[]),
        lambda: ht.Sun.over("dem.tif", "2025-03-01T09:00Z"),
        lambda: ht.Camera.standing("dem.tif", (10, 0)),
    ],
)
def test_a_wrong_type_is_our_error(call):
    with pytest.raises(ht.HexterraError):
        call()


@pytest.mark.parametrize(
    ("eye", "under"), [((0, 0, 300), "ground"), ((900, 900, 150), "water"), ((-1000, 1000, 150), "water")]
)
def test_a_still_refuses_a_buried_eye_but_a_renderer_draws_it(eye, under):
    scene, camera = ht.Scene(ht.Terrain.open("dem.tif"), water=200), ht.Camera(eye, (500, 0, 400))
    with pytest.raises(ht.HexterraError, match=f"under the {under}"):
        ht.render(scene, camera)
    with ht.Renderer(SIZE) as renderer:
        assert renderer.render(scene, camera).color.shape == (32, 48, 3)


def test_an_eye_beside_the_terrain_may_be_low():
    frame = ht.render("dem.tif", ht.Camera((0, -3000, 0), (0, 0, 200)), size=SIZE, water=200)
    assert np.isfinite(frame.depth).any()


def test_a_camera_stands_on_water_that_covers_a_hole(tmp_path):
    scene = opened(tmp_path, "water = 200\n[cameras.boat]\nstand = [9.991, 0.009]")
    assert scene.cameras["boat"].eye[2] == 202
    assert ht.Camera.standing(scene, (9.991, 0.009)) == scene.cameras["boat"]


def test_a_texture_set_in_a_scene_file_has_relief_unless_it_says_none(tmp_path):
    layers = "".join(f'[[layers]]\nmaterial = "{name}"\n' for name in ("noise.png", "plain", "sand"))
    scene = opened(tmp_path, f'[materials.plain]\nsource = "noise.png"\nrelief = 0\n{layers}')
    assert [layer.material.relief for layer in scene.layers] == [0.7, 0, 0]
