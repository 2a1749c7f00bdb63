from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import hexterra as ht
from hexterra.viewer.edits import with_layer, with_tiling
from hexterra.viewer.pacing import FRAME_S, Pacer


def rest(session):
    """The pictures that are drawn until the session is idle."""
    pictures = []
    while (due_s := session.due_in()) is not None:
        session.clock.now += due_s + 1e-9
        pictures.append(session.plan()())
    return list(dict.fromkeys(pictures))


def reloads(session):
    return [session.watch() for _ in range(3)] == [False, True, False]


def test_it_draws_small_then_sharp_then_supersampled_then_nothing(valley, open_session):
    session = open_session(valley, (800, 450))
    assert session.plan()().size == (640, 360)
    assert session.plan() is None
    assert [(each.size, each.supersample) for each in rest(session)] == [((800, 450), 1), ((800, 450), 2)]
    still = ht.render(valley, size=(800, 450))
    differences = np.abs(session.picture.frame.color.astype(int) - still.color)
    assert (differences > 1).mean() < 1e-4  # Drawn in parts, a sample on an edge may round the other way.

    session.clock.now += 100
    session.controls.move((0.3, 0.3))
    assert (session.plan(), session.watch()) == (None, False)
    session.scene = replace(session.scene, sun=ht.Sun(10, 50))
    assert session.plan()().supersample == 1


def test_a_move_cuts_the_supersampling_short(valley, open_session):
    session = open_session(valley, (640, 180))
    first = session.plan()()
    session.clock.now += 1
    assert session.plan()() is first  # One part of two.
    session.controller.turn(40, 0)
    assert [(each.frame.camera, each.supersample) for each in rest(session)] == [
        (session.camera, n) for n in (1, 2)
    ]
    still = ht.render(session.scene, session.camera, size=session.size)
    assert np.abs(session.picture.frame.color.astype(int) - still.color).mean() < 0.01


def test_a_picture_that_fails_is_not_tried_again_until_something_changes(session):
    session.lod = "fine"
    with pytest.raises(ht.HexterraError, match="fine"):
        session.plan()()
    assert session.plan() is None
    session.lod = ht.ErrorLod(3)
    assert session.plan()().request.lod == ht.ErrorLod(3)


@pytest.mark.parametrize("s_per_pixel", [1e-9, 6e-8, 2e-7])
def test_the_resolution_settles_where_a_frame_takes_its_time(s_per_pixel):
    pacer, whole = Pacer(), (1920, 1080)
    for index in range(60):
        size = pacer.size(whole)
        seconds = 0.01 + s_per_pixel * size[0] * size[1]
        pacer.record(size, 3 if index == 58 else seconds)  # A shader is compiled.
    assert pacer.size(whole) == size
    assert size == whole if s_per_pixel == 1e-9 else seconds == pytest.approx(FRAME_S, rel=0.15)


@pytest.mark.parametrize("lod", [ht.ErrorLod(1), ht.DistanceLod(100, 1000, 1, 16)])
def test_frozen_patches_stay_at_any_resolution_while_the_camera_leaves(session, lod):
    session.supersample, session.show = 1, "normals"
    session.lod, session.camera = lod, ht.Camera((0, -150, 260), (0, 0, 200))
    near = rest(session)[-1].frame
    session.controls.tap("f")
    session.camera = ht.Camera((0, 0, 1000), (0, 0, 0))
    frozen = rest(session)[-1].frame
    with ht.Renderer() as renderer:
        assert session.request.take(renderer, (80, 45), 1).frame.triangles == near.triangles
    session.controls.tap("f")
    free = rest(session)[-1].frame
    assert frozen.triangles == near.triangles != free.triangles
    behind = (78, 80)  # Ground to the south of the frozen camera.
    assert np.isinf(frozen.depth[behind]) and np.isfinite(free.depth[behind])


def test_the_split_is_plain_to_the_left_and_dragging_it_draws_nothing(session):
    session.controls.tap("x")
    picture = rest(session)[-1]
    session.controls.press((0.505, 0.2))
    session.controls.move((0.45, 0.9))
    session.controls.release()
    assert (session.split, session.due_in()) == (0.45, None)

    plainly = [
        replace(layer, material=replace(layer.material, tiling=None)) for layer in session.scene.layers
    ]
    scenes = replace(session.scene, layers=plainly), session.scene
    plain, hexed = (ht.render(scene, size=session.size).color for scene in scenes)
    assert np.abs(plain.astype(int) - hexed)[:, :71].max() > 10
    for shown in (picture.split_at(session.split).color, np.asarray(Image.open(session.save_picture()))):
        np.testing.assert_allclose(shown[:, :71], plain[:, :71], atol=1)
        np.testing.assert_allclose(shown[:, 73:], hexed[:, 73:], atol=1)


def test_a_changed_texture_reloads_and_the_edits_stay(session, valley):
    layer = replace(session.scene.layers[1], height=(150, None), tint=(1, 0.5, 1))
    scene = with_layer(replace(session.scene, sun=ht.Sun(10, 50), water=120), 1, layer)
    session.scene = with_tiling(scene, lambda _: ht.Tiling(exponent=3))
    session.controller.turn(20, 0)
    camera = session.camera
    Image.new("RGB", (8, 8), "red").save(valley.parent / "paint" / "paint_color.png")
    assert reloads(session)
    first, second = session.scene.layers
    assert first.material.color[0, 0].tolist() == [255, 0, 0]
    assert (session.camera, session.scene.sun, second.height) == (camera, ht.Sun(10, 50), (150, None))
    assert first.material.tiling == ht.Tiling(exponent=3)
    assert (session.scene.water, second.tint) == (120, (1, 0.5, 1))

    valley.write_text(valley.read_text().replace("180", "200.5"))
    assert reloads(session)
    assert session.scene.layers[1].height == (200.5, None)


@pytest.mark.parametrize("name", ["valley.toml", "cap.png", "hill.tif"])
@pytest.mark.parametrize("deleted", [False, True])
def test_a_broken_file_leaves_the_last_good_scene_until_it_is_mended(session, valley, name, deleted):
    file, scene = valley.with_name(name), session.scene
    good = file.read_bytes()
    file.unlink() if deleted else file.write_bytes(good[:5])
    assert reloads(session)
    assert session.scene is scene
    assert name in session.error
    file.write_bytes(good)
    assert reloads(session)
    assert session.scene is not scene
    assert session.error == ""


def test_a_models_own_texture_reloads(valley, open_session):
    folder = valley.parent
    (folder / "card.mtl").write_text("newmtl card\nKd 1 1 1\nmap_Kd cap.png\n")
    corners = "v -1 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
    (folder / "card.obj").write_text(f"mtllib card.mtl\nusemtl card\n{corners}f 1/1 2/2 3/3\n")
    session = open_session(folder / "card.obj")
    session.show = "albedo"
    Image.new("RGB", (8, 8), "red").save(folder / "cap.png")
    assert reloads(session)
    assert session.plan()().frame.color[50, 80].tolist() == [255, 0, 0]


def test_a_renderer_that_is_reconfigured_draws_what_a_new_one_would(session):
    with ht.Renderer((40, 30), cache=False) as renderer:
        renderer.render(session.scene, session.camera)
        renderer.configure((64, 36), ht.ErrorLod(1), 2)
        frame = renderer.render(session.scene, session.camera)
    fresh = ht.render(session.scene, size=(64, 36), lod=ht.ErrorLod(1))
    np.testing.assert_array_equal(frame.color, fresh.color)
