import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hexterra as ht
from hexterra.files.signature import signed


def _contents(path):
    return json.loads(re.search(r'id="contents">(.*)</script>', Path(path).read_text(encoding="utf-8"))[1])


def test_the_module_goes_to_a_folder_or_a_file(hexterra):
    assert hexterra("web --module")[0] == hexterra("web --module -o js/tiling.js")[0] == 0
    assert Path("hex-tiling.js").read_text() == Path("js/tiling.js").read_text()
    assert "export function hexTile" in Path("hex-tiling.js").read_text()


def test_the_scene_and_camera_options_reach_the_page(hexterra):
    status, out, _ = hexterra(
        "web dem.tif -o site/ --sun 90,30 --eye 0,-3000,900 --style desert --title Peak"
    )
    data = _contents("site/index.html")["data"]
    assert (status, out.startswith("Wrote site")) == (0, True)
    assert data["uniforms"]["sun_direction"] == pytest.approx([0.75**0.5, 0, 0.5])
    assert data["views"][0]["poses"][0]["eye"] == [0, -3000, 900]
    assert "<title>Peak</title>" in Path("site/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("camera", ["a.toml", "dem.tif --curvature --eye 0,-90000,9000 --fov 2"])
def test_a_camera_is_aimed_for_the_pages_flat_ground(hexterra, camera):
    text = 'format = 1\ncurvature = true\nterrain.source = "dem.tif"\ncameras.a.eye = [0, -90000, 9000]'
    Path("a.toml").write_text(text)
    assert hexterra(f"web {camera} -o a.html --style plain")[0] == 0
    target = _contents("a.html")["data"]["views"][0]["poses"][0]["target"]
    assert target[2] == pytest.approx(ht.Terrain.open("dem.tif").height_range[1])


def test_the_tiling_options_reach_the_study(hexterra):
    assert hexterra("web --compare rock -o study.html --exponent 3 --period 2,4")[0] == 0
    tiling = _contents("study.html")["data"]["tiling"]
    assert (tiling["exponent"], tiling["rotation"], tiling["period"]) == (3, 0, [2, 4])


def test_a_folder_keeps_a_file_that_is_someones_own(hexterra):
    Path("hex-tiling.js").write_text("mine")
    assert "is not from hexterra" in hexterra("web --module")[2]
    assert Path("hex-tiling.js").read_text() == "mine"
    assert hexterra("web --module -o hex-tiling.js")[0] == hexterra("web --module")[0] == 0
    Path("hex-tiling.js").write_bytes(Path("hex-tiling.js").read_bytes() + b"// mine")
    assert "has been edited" in hexterra("web --module")[2]


def test_a_page_is_written_again_with_textures_that_a_phone_takes(hexterra):
    Image.new("RGB", (5000, 8), "red").save("wide.png")
    assert hexterra("web dem.tif -o site")[0] == hexterra("web dem.tif -o site --drape wide.png")[0] == 0
    textures = _contents("site/index.html")["data"]["textures"]
    assert textures["drape"]["width"] == 2500
    assert max(max(each["width"], each["height"]) for each in textures.values()) <= 4096


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dem.tif", "such as -o site/"),
        ("dem.tif --module", "takes only -o"),
        ("dem.tif -o site --rotation 0", "are for --compare"),
        ("--compare -o site --sun 10,10", "takes one material"),
        ("icosahedron -o site", "is a model"),
        ("dem.tif -o site --posts 1", "posts is 1"),
        ("dem.tif -o site --three nowhere", "npm install three"),
        ("dem.tif -o site --three old", "0.170 or later"),
        ("dem.tif -o dem.tif", "not a folder"),
        ("absent.tif -o site", "absent.tif"),
    ],
)
def test_a_mistake_is_one_line_and_keeps_the_earlier_page(hexterra, line, message):
    earlier = signed(b"<!doctype html>\nEarlier", ".html")
    Path("site").mkdir()
    Path("site/index.html").write_bytes(earlier)
    for name in (
        "old/build/three.module.js",
        "old/examples/jsm/controls/OrbitControls.js",
    ):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text("const REVISION = '160';")
    status, _, errors = hexterra(f"web {line}")
    assert (status, errors.count("\n")) == (1, 1)
    assert message in errors
    assert Path("site/index.html").read_bytes() == earlier


@pytest.mark.parametrize(
    "hidden",
    [
        '{ material = "secret.png", height = [9000, inf] }',
        '{ material = "sand", mask = "secret.png", height = [9000, inf] }',
        '{ material = "secret.png" }, { material = "seen.png" }',
    ],
)
def test_a_page_holds_and_lists_only_what_it_draws(hexterra, hidden):
    Image.new("RGB", (8, 8), "red").save("seen.png")
    layers = f'layers = [{{ material = "seen.png" }}, {hidden}]'
    Path("scene.toml").write_text(f'format = 1\nterrain.source = "dem.tif"\n{layers}')
    secret, pages = np.random.default_rng(0).integers(1, 255, (16, 16), np.uint8), []
    for texels in (secret, secret.T):  # Of one mean colour.
        Image.fromarray(texels).save("secret.png")
        listed = hexterra("web scene.toml -o a.html")[1].splitlines()[1:]
        assert [Path(line).name for line in listed] == ["dem.tif", "seen.png"]
        pages.append(Path("a.html").read_bytes())
    assert pages[0] == pages[1]


def test_a_mesh_lists_the_files_that_it_holds(hexterra):
    Image.new("RGB", (8, 8), "red").save("photo.png")
    Path("scene.toml").write_text('format = 1\ndrape = "photo.png"\nterrain.source = "dem.tif"')
    assert "photo.png" in hexterra("mesh scene.toml --texture-size 8 -o a.glb")[1]
    assert "photo.png" not in hexterra("mesh scene.toml -o a.stl")[1]
