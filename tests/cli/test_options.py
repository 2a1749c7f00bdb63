"""Every option is obeyed or refused, and has one default."""

import inspect
import io
import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio
from elevation_files import north_up, write
from PIL import Image
from routes import LON_LAT, gpx
from textures import noise

import hexterra as ht
from hexterra.cli import main
from hexterra.errors import InputError

SMALL = "--size 48x32"
SCENE = 'format = 1\nterrain = { source = "dem.tif", exaggeration = 3 }\n'


@pytest.fixture(autouse=True)
def _inputs(hexterra):
    Image.fromarray(noise((16, 16))).save("photo.png")
    Path("walk.gpx").write_text(gpx(LON_LAT), "utf-8")
    Path("scene.toml").write_text(SCENE)
    Path("quad.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1")
    write("dh.tif", np.float32(np.arange(25).reshape(5, 5) - 12), north_up(10, 0.005, 0.001), "EPSG:4326")


def picture(hexterra, line):
    assert hexterra(f"render {line} {SMALL} -o a.png")[0] == 0
    return np.asarray(Image.open("a.png"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("render dem.tif -o a.png --track walk.gpx --track b.gpx", "--track is given 2 times"),
        ("render dem.tif -o a.png --water 1 --water=2", "--water is given 2 times"),
        ("render dem.tif -o a.png -o b.png", "--output is given 2 times"),
        ("render dem.tif -o a.png --shadows --no-shadows", "--shadows is given 2 times"),
        ("render dem.tif -o a.png --drape dh.tif --colormap RdBu", "the drape would hide it"),
        ("render dem.tif -o a.png --drape photo.png --colormap RdBu", "the drape would hide it"),
        ("render dem.tif -o a.png --style desert --colormap RdBu", "give only one"),
        ("render map.toml -o a.png --fov 30", "orthographic"),
        ("fly map.toml -o a.gif --fov 30", "orthographic"),
        ("mesh dem.tif -o a.stl --drape photo.png", "Leave out drape"),
        ("mesh dem.tif -o a.stl --style desert", "Leave out style"),
        ("smooth quad.obj -o a.stl --texture photo.png", "holds no texture"),
        ("compare rock -o a.png --turn 30", "are for a model"),
        ("compare rock -o a.png --crease 60", "are for a model"),
        ("compare quad.obj -o a.png --material rock --texture photo.png", "give only one"),
        ("bake rock -o out --source-normals directx", "takes no --source-normals"),
        ("bake photo.png -o out --source-normals directx", "has no normal map"),
        ("web dem.tif -o out --tile-size 3", "are for --compare"),
    ],
)
def test_an_option_that_could_not_be_obeyed_is_refused(hexterra, line, message):
    camera = "{ eye = [0, 0, 9000], ortho_height = 99 }"
    Path("map.toml").write_text(f"{SCENE}cameras.top = {camera}\nkeyframes = [{camera}, {camera}]")
    status, _, errors = hexterra(line)
    assert (status, message in errors) == (1, True)


@pytest.mark.parametrize("option", ["sun", "time", "haze", "shadows", "cameras", "keyframes"])
def test_a_mesh_takes_no_light_or_camera(option):
    with pytest.raises(InputError, match=f"Leave out {option}"):
        ht.export_mesh("dem.tif", "a.glb", **{option: None})


def test_an_exaggeration_of_1_beats_the_scene_file(hexterra):
    assert (picture(hexterra, "scene.toml --exaggeration 1") == picture(hexterra, "dem.tif")).all()


def test_a_track_keeps_the_colour_that_the_scene_file_gives(hexterra):
    Path("scene.toml").write_text(SCENE + 'track = { source = "walk.gpx", color = [0, 255, 0], width = 9 }')
    assert (picture(hexterra, "scene.toml --view top --track walk.gpx") == (0, 255, 0)).all(axis=2).any()


def test_a_sun_beats_those_of_the_keyframes(hexterra):
    keys = ", ".join(f"{{ eye = [{x}, -3000, 2000], sun.azimuth = 10 }}" for x in (0, 900))
    Path("scene.toml").write_text(f"{SCENE}keyframes = [{keys}]")
    assert hexterra(f"fly scene.toml {SMALL} --sun 200,8 --frames 2 -o f.png")[0] == 0
    still = picture(hexterra, "scene.toml --sun 200,8 --eye 0,-3000,2000 --supersample 1")
    assert np.abs(still - np.asarray(Image.open("f-0000.png"), int)).mean() < 2


def test_poses_keep_their_suns_unless_one_is_given(hexterra):
    def suns(line, folder):
        assert hexterra(f"dataset dem.tif {SMALL} {line} -o {folder}")[0] == 0
        return [frame["sun"] for frame in json.loads(Path(folder, "transforms.json").read_text())["frames"]]

    assert suns("--views 2", "a") == suns("--poses a/transforms.json", "b")
    first, second = (np.asarray(Image.open(f"{folder}/images/00001.png"), int) for folder in "ab")
    assert np.abs(first - second).mean() < 0.1
    assert suns("--poses a/transforms.json --sun 1,2", "c") == [{"azimuth": 1, "elevation": 2}] * 2


def test_python_a_scene_file_and_the_commands_share_their_defaults():
    material = 'materials.a = { source = "photo.png", tiling.period = [2, 3] }\nlayers = [{ material = "a" }]'
    Path("scene.toml").write_text(SCENE + material)
    written, called = ht.Scene.open("scene.toml").layers[0].material, ht.Material.open("photo.png")
    assert (written.relief, written.tile_size) == (called.relief, called.tile_size) == (0.7, 3)
    assert written.tiling == ht.Tiling(period=(2, 3)) == ht.Tiling(0, period=(2, 3))
    functions = {"mesh": "export_mesh", "export": "export_terrain", "web": "terrain_page"}
    for name in main.COMMANDS:
        command = main.load_command(name)
        function = getattr(ht, functions.get(name, name), None)
        parameters = inspect.signature(function).parameters if function else {}
        for option in command.params:
            if option.name in parameters and option.default is not None and not option.required:
                assert option.default == parameters[option.name].default, (name, option.name)


def test_standing_on_a_terrain_with_no_coordinates(hexterra):
    terrain = ht.Terrain(np.tile(np.arange(11.0), (5, 1)), 100)
    camera = ht.Camera.standing(terrain, (300, -120, 5), look_at=(-400, 150))
    assert (*camera.eye, *camera.target) == pytest.approx((300, -120, 13, -400, 150, 1))
    with pytest.raises(InputError, match="x -500 to 500 and y -200 to 200"):
        ht.Camera.standing(terrain, (0, 300))
    assert "--eye 1500.00,-2000.00," in hexterra(f"render {SMALL} --stand 1500,-2000 --stats -o a.png")[1]


@pytest.mark.parametrize(("place", "is_swapped"), [("10.5,0", False), ("0,10", True), ("10,120", False)])
def test_a_place_outside_gets_the_terrains_bounds(hexterra, place, is_swapped):
    errors = hexterra(f"render dem.tif --stand {place} -o a.png")[2]
    assert "longitude 9.9900 to 10.0100 and latitude -0.0100 to 0.0100" in errors
    assert ("longitude first" in errors) == is_swapped


@pytest.mark.parametrize("source", ["huge.tif", "huge.toml"])
def test_too_many_posts_for_a_mesh_are_refused_from_the_header(hexterra, monkeypatch, source):
    layout = {"tiled": True, "sparse_ok": True, "transform": north_up(5e5, 5e6, 1), "crs": "EPSG:32632"}
    rasterio.open("huge.tif", "w", "GTiff", 13_000, 12_000, 1, dtype="int16", **layout).close()
    Path("huge.toml").write_text('format = 1\nterrain.source = "huge.tif"')
    monkeypatch.setattr(ht.Terrain, "__init__", None)
    assert "at most 150,000,000" in hexterra(f"mesh {source} -o a.glb")[2]
    with pytest.raises(InputError, match="at most 150,000,000"):
        ht.export_mesh(source, "a.stl")


def test_a_console_that_lacks_a_character_gets_another(hexterra, monkeypatch):
    monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "cp1251"))
    assert hexterra(f"render dem.tif {SMALL} -o 山.png")[0] == 0
    console.flush()
    assert console.buffer.getvalue().strip() == rb"Wrote \u5c71.png: 48 x 32"


def test_wildcards_are_expanded_on_windows(hexterra, monkeypatch):
    class Windows:
        name = "nt"

        def __getattr__(self, name):
            return getattr(os, name)

    monkeypatch.setattr("typer.core.os", Windows())
    assert hexterra("info de?.tif")[0] == 0
