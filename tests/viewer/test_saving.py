import json
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from flags import parsed
from PIL import Image

import hexterra as ht
from hexterra.viewer.edits import with_layer, with_materials, with_tiling


def edit(session):
    layer = replace(session.scene.layers[1], height=(None, 170), slope=(5, 40), noise=0.3, tint=(1, 0.4, 2))
    scene = with_layer(replace(session.scene, sun=ht.Sun(10, 50), haze=2, water=112), 1, layer)
    old = scene.layers[0].material
    scene = with_materials(scene, {old: replace(old, tile_size=40, relief=0.25)})
    first = scene.layers[0].material
    session.scene = with_tiling(scene, lambda each: ht.Tiling(0.5, 3, 0.2, False) if each is first else None)
    session.controller.turn(33, -5)


def assert_saves_what_it_shows(session, path=None):
    scene, camera = session.scene, session.camera
    saved = session.save_scene(path)
    opened = ht.Scene.open(saved)
    for name in ("sun", "water", "haze", "shadows", "detail"):
        assert getattr(opened, name) == getattr(scene, name)
    for ours, theirs in zip(scene.layers, opened.layers, strict=True):
        assert (theirs.slope, theirs.material.tiling) == (pytest.approx(ours.slope), ours.material.tiling)
        assert (theirs.tint, theirs.noise) == (ours.tint, ours.noise)
        assert (theirs.material.tile_size, theirs.material.relief) == (
            ours.material.tile_size,
            ours.material.relief,
        )
    shown, again = (
        ht.render(
            replace(each, detail=0, block=scene.block), view, size=(64, 36), supersample=1, show="albedo"
        )
        for each, view in ((scene, camera), (opened, "view-1"))
    )
    np.testing.assert_allclose(again.color, shown.color, atol=1)
    return saved


@pytest.mark.parametrize("path", [None, "else/where/copy.toml"])
def test_a_saved_scene_keeps_all_that_its_file_held(valley, open_session, path):
    Image.new("RGBA", (4, 4), (255, 0, 0, 90)).save(valley.with_name("drape.png"))
    Image.linear_gradient("L").save(valley.with_name("mask.png"))
    text = valley.read_text().replace("haze", 'water = 105\ndrape = "drape.png"\nhaze')
    text = text.replace("height =", 'mask = { source = "mask.png", band = 1 }\nheight =')
    text += '\n[[models]]\nmesh = "icosahedron"\nposition = [0, 0, 260]\nscale = 40\nmaterial = "paint"\n'
    valley.write_text(text)
    session = open_session(valley)
    edit(session)
    saved = assert_saves_what_it_shows(session, path)
    assert saved == (Path(path) if path else valley.with_name("valley-2.toml"))
    assert valley.read_text() == text
    assert "# A comment that must survive." in saved.read_text()
    assert list(ht.Scene.open(saved).cameras) == ["south", "view-1"]


def test_an_unedited_scene_only_gains_a_camera(session, valley):
    session.controller.turn(10, 0)
    assert session.save_scene().read_text().startswith(valley.read_text())


@pytest.mark.parametrize("view", ["overview", "top"])
def test_what_a_ready_made_view_changes_stays_on_screen_and_out_of_the_file(valley, open_session, view):
    valley.write_text(valley.read_text().replace("haze", 'colormap = "viridis"\nhaze'))
    session = open_session(valley, view=view)
    shown = session.scene.block, session.scene.sun
    assert shown != (False, session.origin.scene.sun)
    for save in (session.save_scene, session.save_keyframe, session.save_scene):
        save()
        assert not tomllib.loads(session.scene_path.read_text()).keys() & {"block", "sun"}
        assert (session.scene.block, session.scene.sun) == shown
    session.scene = replace(session.scene, sun=ht.Sun(10, 50))
    assert ht.Scene.open(session.save_scene()).sun == ht.Sun(10, 50)


def test_a_block_that_was_asked_for_is_saved(valley, open_session):
    assert ht.Scene.open(open_session(valley, view="overview", block=True).save_scene()).block


@pytest.mark.parametrize("view", [None, "overview"])
def test_cameras_that_look_at_a_place_are_saved_after_the_curvature_changes(valley, open_session, view):
    camera = "eye = [0, -700, 500]\nlook_at = [0, 0]\n"
    text = valley.read_text().replace("haze", "curvature = true\nhaze")
    valley.write_text(f"{text}[cameras.hill]\n{camera}[[keyframes]]\n{camera}")
    session = open_session(valley, view=view)
    session.scene = replace(session.scene, curvature=False)
    valley.write_text(valley.read_text().replace("-700", "-1700"))
    saved = ht.Scene.open(session.save_scene())
    assert saved.cameras["hill"].target == saved.keyframes[0].camera.target == (0, 0, 220)


def test_inline_tables_dotted_keys_and_windows_text_are_saved_too(valley, open_session):
    valley.write_text(
        "format = 1\nterrain.source = 'hill.tif'\nsun.azimuth = 90\nterrain.cell_size = 10\n"
        "layers = [{ material = '.\\paint' }, { material = 'cap.png', height = [180, inf] }]\n"
        "cameras = { a = { eye = [0, -700, 500] } }\nkeyframes = [{ eye = [0, -700, 500], seconds = 0 }]",
        "utf-8-sig",
        newline="\r\n",
    )
    session = open_session(valley)
    edit(session)
    saved = assert_saves_what_it_shows(session, "copy.toml")
    session.save_keyframe()
    assert [key.seconds for key in ht.Scene.open(saved).keyframes] == [0, None]


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("source", ["hill.tif", "valley.toml"])
def test_the_commands_options_are_saved(valley, open_session, source, edited):
    Image.new("RGBA", (4, 4), (255, 0, 0, 90)).save("drape.png")
    line = "--style desert --water 110 --drape drape.png --sun 100,30 --no-shadows"
    session = open_session(valley.with_name(source), **parsed(f"{line} --exaggeration 1.5 --cell-size 10,12"))
    session.controller.turn(10, 0)
    if edited:
        edit(session)
    assert_saves_what_it_shows(session)


def test_keyframes_gather_in_one_new_file_whose_later_changes_are_kept(session, valley):
    session.controls.tap("k")
    saved = valley.with_name("valley-2.toml")
    saved.write_text(saved.read_text().replace("haze = 0.5", "haze = 3"))
    session.controller.turn(90, 0)
    session.scene = replace(session.scene, sun=ht.Sun(100, 5))
    session.controls.tap("k")
    scene = ht.Scene.open(saved)
    assert [key.camera.eye for key in scene.keyframes] == [(0, -700, 500), pytest.approx((-700, 0, 500))]
    assert [key.sun for key in scene.keyframes] == [ht.Sun(), ht.Sun(100, 5)]
    assert (scene.haze, list(scene.cameras)) == (3, ["south"])
    assert sorted(path.name for path in valley.parent.glob("*.toml")) == ["valley-2.toml", "valley.toml"]

    saved.write_text("format = [")
    for _ in range(2):
        session.controls.tap("k")
        assert "valley-2.toml: It is not valid TOML" in session.error
    assert saved.read_text() == "format = ["


def test_nothing_is_replaced_unasked(session, valley):
    text = valley.read_text()
    edit(session)
    with pytest.raises(ht.HexterraError, match="exists"):
        session.save_scene(valley)
    with pytest.raises(ht.HexterraError, match=r"\.toml"):
        session.save_scene(valley.with_name("cap.png"), overwrite=True)
    assert valley.read_text() == text
    assert [session.save_picture().name for _ in range(2)] == ["valley.png", "valley-2.png"]
    session.save_scene(valley, overwrite=True)
    assert tomllib.loads(valley.read_text())["sun"] == {"azimuth": 10, "elevation": 50}


def test_a_suns_time_stays_until_the_sun_is_moved(data, open_session, tmp_path):
    path, source = tmp_path / "peak.toml", json.dumps(str(data.resolve() / "dems" / "everest.tif"))
    path.write_text(f"format = 1\n[terrain]\nsource = {source}\n[sun]\ntime = 2025-10-20T16:30:00+05:45\n")
    session = open_session(path)
    assert "time = 2025-10-20T16:30:00+05:45" in session.save_scene().read_text()
    session.scene = replace(session.scene, sun=ht.Sun(10, 50))
    assert ht.Scene.open(session.save_scene()).sun == ht.Sun(10, 50)


def test_a_track_from_the_command_is_saved(data, open_session, valley):
    line = {"type": "LineString", "coordinates": [[86.9, 27.98], [86.92, 27.99]]}
    Path("route.geojson").write_text(json.dumps(line))
    session = open_session(data / "dems" / "everest.tif", **parsed("--track route.geojson"))
    track = session.scene.track
    session.save_scene("first/peak.toml")
    np.testing.assert_array_equal(ht.Scene.open(session.save_scene("second.toml")).track.lines, track.lines)


@pytest.mark.parametrize(
    "change",
    [
        lambda scene: {"models": [ht.Model(ht.icosahedron())]},
        lambda scene: {"drape": np.zeros((2, 2, 3), np.uint8)},
        lambda scene: {"track": ht.Track([(0, 0), (9, 9)])},
        lambda scene: {"cameras": {}},
        lambda scene: {"layers": [ht.Layer(ht.Material(np.zeros((2, 2, 3), np.uint8)))]},
        lambda scene: {
            "layers": [ht.Layer(replace(x.material, color=x.material.color // 2)) for x in scene.layers]
        },
    ],
)
def test_what_only_python_holds_is_refused_and_not_lost(session, change):
    session.scene = replace(session.scene, **change(session.scene))
    with pytest.raises(ht.HexterraError, match="changed in Python"):
        session.save_scene("new.toml")
    assert not Path("new.toml").exists()


def test_what_python_adds_from_files_is_saved(session):
    Image.linear_gradient("L").save("mask.png")
    stone = ht.Material.builtin("rock", 9)
    layers = [*session.scene.layers, ht.Layer(stone, mask=ht.Mask("mask.png", band=1))]
    models = [ht.Model("icosahedron", (0, 0), (40, 30, 20), (10, 20, 30), material=stone)]
    session.scene = replace(session.scene, layers=layers, models=models)
    session.controller.turn(10, 0)
    assert_saves_what_it_shows(session)


def test_a_style_stays_a_style_when_only_the_water_moves(valley, open_session):
    session = open_session(valley.with_name("hill.tif"), style="alpine", cell_size=10)
    session.scene = replace(session.scene, water=130)
    saved = tomllib.loads(assert_saves_what_it_shows(session).read_text())
    assert (saved["style"], saved["water"], "layers" in saved) == ("alpine", 130, False)


@pytest.mark.parametrize(
    ("water", "written"),
    [(False, False), ([105, ht.Water(120, at=(0, 0))], [105, {"level": 120, "at": [0, 0]}])],
)
def test_bodies_of_water_are_saved(session, water, written):
    session.scene = replace(session.scene, water=water)
    session.save_scene("new.toml")
    assert tomllib.loads(Path("new.toml").read_text())["water"] == written


def test_a_scene_that_may_use_the_network_is_saved(valley, open_session):
    session = open_session(valley, allow_network=True)
    for _ in range(2):
        session.save_keyframe()
    assert len(session.scene.keyframes) == 2


def test_a_model_alone_says_why_it_cannot_be_saved(open_session, valley):
    session = open_session(Path("icosahedron"))
    session.controls.tap("o")
    assert "[[models]]" in session.error
    assert not list(Path().glob("*.toml"))


@pytest.mark.parametrize(
    "text", ["cameras.a.eye = [0, -700, 500]\nterrain.source = 'hill.tif'\n", "terrain.source = 'hill.tif'"]
)
def test_dotted_keys_in_any_order_and_a_last_line_left_open(valley, open_session, text):
    valley.write_text(f"format = 1\ndetail = 0\n{text}")
    session = open_session(valley)
    session.scene = replace(session.scene, sun=ht.Sun(10, 50), haze=2)
    session.controller.turn(33, -5)
    assert_saves_what_it_shows(session)


def test_the_working_folder_may_change(valley, open_session, monkeypatch):
    session = open_session(Path("scene/valley.toml"))
    monkeypatch.chdir(valley.with_name("paint"))
    assert ht.Scene.open(session.save_scene("other.toml")).terrain.shape == (65, 65)
