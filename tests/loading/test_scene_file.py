import re
from pathlib import Path

import numpy as np
import pytest
from elevation_files import north_up, write
from PIL import Image

import hexterra as ht
from hexterra.loading.tables import keys_of

HEAD = 'format = 1\n[terrain]\nsource = "maps/terrain.tif"\n'
FULL = """format = 1
haze = 0.5
shadows = false

[terrain]
source = "maps/terrain.tif"
exaggeration = 2

[sun]
azimuth = 100

[materials.paint]
source = "red.png"
tile_size = 7
tiling = { exponent = 3 }

[materials.plain]
color = "red.png"
tiling = false

[[layers]]
material = "red.png"

[[layers]]
material = "paint"
height = [120, inf]

[[layers]]
material = "plain"
slope = [-inf, 20]

[[models]]
mesh = "icosahedron"
position = [0, 0, 300]
material = "paint"

[cameras.high]
eye = [0, -900, 900]
target = [0, 0, 200]
fov = 30

[cameras.walker]
stand = [10, 0]
look_at = [10, 0.005]
"""


@pytest.fixture
def scene_file(tmp_path):
    (tmp_path / "maps").mkdir()
    heights = np.full((21, 21), 100, np.float32)
    write(tmp_path / "maps/terrain.tif", heights, north_up(9.9895, 0.0105, 0.001), "EPSG:4326")
    Image.new("RGB", (8, 8), "red").save(tmp_path / "red.png")

    def save(text, encoding="utf-8"):
        (tmp_path / "scene.toml").write_bytes(text.encode(encoding))
        return tmp_path / "scene.toml"

    return save


@pytest.mark.parametrize(
    "text",
    [FULL, "\ufeff" + FULL.replace("\n", "\r\n"), FULL.replace('"maps/terrain.tif"', r"'maps\terrain.tif'")],
    ids=["clean", "notepad", "backslash"],
)
def test_a_file_holds_a_whole_scene(scene_file, text):
    scene = ht.Scene.open(scene_file(text))
    assert (scene.haze, scene.shadows, scene.sun) == (0.5, False, ht.Sun(azimuth=100))
    assert scene.terrain.height_range == (200, 200)
    base, paint, plain = scene.layers
    assert base.material.color[0, 0].tolist() == [255, 0, 0]
    assert (paint.height, paint.material.tile_size) == ((120, None), 7)
    assert paint.material.tiling == ht.Tiling(exponent=3)
    assert (plain.slope, plain.material.tiling) == ((None, 20), None)
    assert (scene.models[0].position, scene.models[0].material) == ((0, 0, 300), paint.material)
    assert scene.cameras["high"] == ht.Camera((0, -900, 900), (0, 0, 200), 30)
    assert scene.cameras["walker"].eye == pytest.approx((0, 0, scene.height_at(0, 0) + 2), abs=1e-3)


def test_render_takes_the_first_camera_unless_told(scene_file):
    path = scene_file(FULL.replace('[[models]]\nmesh = "icosahedron"\nposition = [0, 0, 300]', "[[layers]]"))
    assert ht.render(path, size=(8, 8)).camera.eye == (0, -900, 900)
    assert ht.render(path, "walker", size=(8, 8), exaggeration=1).camera.eye[2] == pytest.approx(102, abs=0.1)
    with pytest.raises(ht.HexterraError, match="Did you mean 'walker'"):
        ht.render(path, "walkr")


def test_a_file_holds_water_paint_and_masks(scene_file, tmp_path):
    Image.new("L", (8, 8), 128).save(tmp_path / "grey.png")
    layers = '[[layers]]\nmaterial = "red.png"\n'
    masks = f'{layers}{layers}mask = "grey.png"\n{layers}mask = {{ source = "red.png", band = "green" }}'
    scene = ht.Scene.open(scene_file(f'drape = "red.png"\nwater = 0\n{HEAD}{masks}'))
    assert (scene.water, scene.drape.source) == (0, tmp_path / "red.png")
    assert [layer.mask.band for layer in scene.layers[1:]] == [None, "green"]
    assert ht.Scene.open(scene_file(f'colormap = "viridis"\n{HEAD}{layers}')).colormap == "viridis"


def test_a_built_in_material_keeps_its_own_tiling(scene_file):
    text = '[materials.a]\nsource = "sand"\ntiling.exponent = 3\n[[layers]]\nmaterial = "sand"\n'
    sand, changed = ht.Scene.open(scene_file(HEAD + text + '[[layers]]\nmaterial = "a"')).layers
    assert sand.material.tiling == ht.Material.builtin("sand").tiling != ht.Tiling()
    assert changed.material.tiling == ht.Tiling(sand.material.tiling.rotation, 3)


@pytest.mark.parametrize("time", ["2025-03-20T08:00:00+01:00", '"2025-03-20 07:00Z"'])
def test_the_sun_can_be_set_by_time(scene_file, time):
    scene = ht.Scene.open(scene_file(f'{HEAD}[sun]\ntime = {time}\n[[layers]]\nmaterial = "red.png"'))
    assert scene.sun.direction == pytest.approx(ht.Sun.at("2025-03-20T07:00Z", 10, 0).direction)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "exageration = 2", "Unknown key terrain.exageration. Did you mean exaggeration?"),
        (
            HEAD + "[materials.a]\ntiling = { rotaton = 0 }",
            "materials.a.tiling.rotaton. Did you mean rotation?",
        ),
        (HEAD + "[[layers]]\nmaterial = 'a'\nslop = [1, 2]", "layers[0].slop. Did you mean slope?"),
        (HEAD + "[camera.a]", "Did you mean cameras?"),
        (HEAD + "[cameras]\neye = [1, 2, 3]", "[cameras.NAME]"),
        (HEAD + "[layers]\nmaterial = 'rock'", "[[layers]]"),
        (HEAD + "haze = 2", "belongs at the top"),
        (HEAD + "[[layers]]\nmaterial = 'rok'", "Did you mean 'rock'?"),
        (HEAD + "[sun]\nazimuth = 'west'", "sun.azimuth"),
        (HEAD + "[sun]\nelevation = 245", "sun: Sun elevation is 245"),
        (HEAD + "[sun]\ntime = 2025-06-21T18:30:00", "no zone"),
        (HEAD + "[cameras.a]\nfov = 20", "cameras.a: A camera needs one place"),
        (HEAD + "seed = 3", "built-in landscape"),
        (HEAD + "exaggeration = 1,5", "Correct `exaggeration = 1,5`"),
        (HEAD.replace("maps/", "C:\\Users\\"), "backslash"),
        (HEAD.replace("/", "\\"), "backslash"),
        (HEAD.replace("maps/", ""), "terrain.tif does not exist"),
        ("format = 2", "update hexterra"),
        ("", "format = 1"),
    ],
)
def test_a_mistake_is_named(scene_file, text, message):
    with pytest.raises(ht.HexterraError, match=r"scene\.toml: .*" + re.escape(message)):
        ht.Scene.open(scene_file(text))


def test_another_encoding_is_named(scene_file):
    with pytest.raises(ht.HexterraError, match="save it as UTF-8"):
        ht.Scene.open(scene_file(HEAD, "utf-16"))


def test_the_manual_lists_every_key():
    def keys(options):
        for name, option in options.items():
            yield name
            for form in option.forms:
                yield from keys({name: form.item} if form.item else keys_of(form.type))

    manual = (Path(__file__).parents[2] / "docs/scene-file.md").read_text("utf-8")
    assert {"tile_size", "classes", "stand"} < (every := set(keys(keys_of(ht.Scene))))
    assert [key for key in every if not re.search(rf"[`\[]{key}\b", manual)] == []


@pytest.mark.parametrize(
    "confined", ["height = [500, inf]", "slope = [30, 90]", 'mask = "white.png"\nnoise = 0']
)
def test_the_first_layer_may_have_limits_and_a_mask(scene_file, tmp_path, confined):
    Image.new("L", (8, 8), 255).save(tmp_path / "white.png")
    text = f'{HEAD}[[layers]]\nmaterial = "red.png"\n{confined}'
    frame = ht.render(scene_file(text), view="top", size=(8, 8), show="albedo")
    assert frame.color[4, 4].argmax() == 0 and frame.color[4, 4, 1] < 9


@pytest.mark.parametrize(
    ("text", "unused", "keywords"),
    [
        ('drape = "red.png"\n{}\n' + HEAD, 'colormap = "viridis"', {"colormap": "viridis"}),
        (
            HEAD + '[[models]]\nmesh = "quad.obj"\nscale = 999\nmaterial = "sand"\n{}',
            'texture = "other.png"',
            None,
        ),
        (
            HEAD + '[[layers]]\nmaterial = "a"\n[materials.a]\nsource = "red.png"\n{}',
            'normal_convention = "directx"',
            None,
        ),
    ],
)
def test_a_file_with_an_unused_key_opens_with_a_note(scene_file, tmp_path, text, unused, keywords):
    (tmp_path / "quad.obj").write_text("v 0 1 0\nv 1 1 0\nv 0 1 -1\nvt 0 0\nf 1/1 2/1 3/1")
    Image.new("RGB", (8, 8), "blue").save(tmp_path / "other.png")
    small = {"size": (24, 24), "show": "albedo"}
    without = ht.render(scene_file(text.format("")), **small)
    if keywords:
        with pytest.raises(ht.HexterraError, match="would hide it"):
            ht.render(scene_file(text.format("")), **small, **keywords)
    with pytest.warns(UserWarning, match=f"{unused.split()[0]} is unused"):
        frame = ht.render(scene_file(text.format(unused)), **small)
    np.testing.assert_allclose(frame.color, without.color, atol=1)
    assert ("other.png" in unused) == (tmp_path / "other.png" in frame.inputs)
