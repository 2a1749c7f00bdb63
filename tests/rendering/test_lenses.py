"""Lenses against OpenCV, and panoramas against the compass."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from drawn import GREY, bare
from grounds import rough
from rasters import write_raster

import hexterra as ht
from hexterra.cameras.views import compose
from hexterra.rendering.view import View
from hexterra.scene.placement import Placement

SIZE = (240, 180)
MATRIX = np.array([[130, 0, 123.4], [0, 127, 86.2], [0, 0, 1]])
RVEC, TVEC = np.array([3.0, 0.2, 0.1]), np.array([3.0, -2.0, 30.0])
LENSES = {
    "barrel": ((-0.3, 0.09, 0.012, -0.009, -0.008), False),
    "pincushion": ((0.35, 0.1, -0.01, 0.02), False),
    "rational": ((0.6, 0.05, 0.002, 0.001, 0.001, 0.8, 0.1, 0.002), False),
    "fisheye": ((-0.06, 0.02, -0.01, 0.002), True),
}


def camera_with(name):
    distortion, fisheye = LENSES[name]
    return ht.Camera.from_opencv(MATRIX, RVEC, TVEC, SIZE, np.array([distortion]), fisheye=fisheye)


def opencv_pixels(name, points):
    distortion, fisheye = LENSES[name]
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    return project(points[None], RVEC, TVEC, MATRIX, np.array(distortion))[0].reshape(-1, 2)


@pytest.fixture(scope="module")
def marked():
    """Level ground 128 m across with a white spot every 8 m, and the spots' places."""
    off_m = (np.arange(1024) + 0.5) / 8 % 8 - 4
    spots = (255 * np.exp(-(off_m**2 + off_m[:, None] ** 2) / 0.25)).astype(np.uint8)
    scene = bare(ht.Terrain(np.zeros((9, 9)), 16), drape=np.dstack([spots] * 3))
    x, y = np.mgrid[-60:61:8, -60:61:8].reshape(2, -1)
    return scene, np.column_stack([x, y, 0.0 * x])


@pytest.mark.parametrize(("name", "supersample"), [*((name, 1) for name in LENSES), ("barrel", 3)])
def test_marks_are_drawn_where_opencv_projects_them(marked, name, supersample):
    (scene, points), camera = marked, camera_with(name)
    frame = ht.render(scene, camera, size=SIZE, supersample=supersample, show="albedo")
    pixels, _ = View.of(camera, SIZE).project(points)
    inside = ((pixels > 8) & (pixels < np.subtract(SIZE, 8))).all(axis=1)
    inside &= np.sort(np.linalg.norm(pixels[:, None] - pixels, axis=2))[:, 1] > 12  # Clear of other spots.
    expected = opencv_pixels(name, points[inside])
    np.testing.assert_allclose(pixels[inside] - 0.5, expected, atol=1e-6)
    assert len(expected) > 15
    for pixel in expected:
        rows, columns = np.mgrid[-7:8, -7:8] + pixel.round().astype(int)[::-1, None, None]
        weights = frame.color[rows, columns, 1].astype(float) ** 2
        drawn = [np.average(columns, weights=weights), np.average(rows, weights=weights)]
        assert np.hypot(*(drawn - pixel)) < 0.3

    ground = View.of(camera, SIZE).unproject(np.dstack(np.indices(SIZE[::-1])[::-1]) + 0.5, frame.depth)
    assert np.nanmax(abs(ground[..., 2]) / frame.depth) * MATRIX[0, 0] < 1  # Pixels off the ground.


def test_depth_and_labels_are_never_blended(profile):
    ball = ht.Model("icosahedron", position=(0, 0, 20), scale=3)
    scene, camera = bare(ht.Terrain(np.zeros((9, 9)), 8), models=[ball]), camera_with("fisheye")
    frame = ht.render(scene, camera, size=SIZE, supersample=1, show="albedo", outputs=["layer"])
    z = View.of(camera, SIZE).unproject(np.dstack(np.indices(SIZE[::-1])[::-1]) + 0.5, frame.depth)[..., 2]
    assert set(np.unique(frame.layer)) == {0, 253, 255}
    assert abs(z[frame.layer == 0]).max() < 0.5 and z[frame.layer == 253].min() > 15
    np.testing.assert_array_equal(np.isnan(z), frame.layer == 255)


@pytest.mark.parametrize(
    ("distortion", "fisheye", "message"),
    [
        ((-0.5, 0, 0, 0), False, "folds over itself"),
        ((0, 0, 0.3, 0), False, "folds over itself"),
        ((-0.4, 0, 0, 0), True, "folds over itself"),
        ((0.1, 0, 0), False, "a pinhole takes k1, k2, p1, p2"),
        ((0.1, 0, 0, 0, 0), True, "a fisheye takes k1, k2, k3, k4"),
    ],
)
def test_an_impossible_lens_is_refused(distortion, fisheye, message):
    with pytest.raises(ht.HexterraError, match=message):
        ht.Camera.from_opencv(MATRIX, RVEC, TVEC, SIZE, distortion, fisheye=fisheye)


def test_a_fisheye_is_black_past_its_image_circle(marked):
    camera = ht.Camera((0, 0, 5), (0, 0, 0), 180, lens="fisheye")
    frame = ht.render(marked[0], camera, size=(32, 32), supersample=1)
    outside = np.hypot(*(np.indices((32, 32)) - 15.5)) > 16
    np.testing.assert_array_equal(frame.color.max(axis=2) == 0, outside)
    assert np.isinf(frame.depth[outside]).all()


def test_lenses_come_back_from_a_scene_file_and_from_transforms(tmp_path):
    write_raster(tmp_path / "flat.tif", np.zeros((9, 9), np.float32))
    (tmp_path / "a.toml").write_text(
        'format = 1\nterrain.source = "flat.tif"\n'
        "cameras.a = { eye = [0, 0, 9], heading = 30, pitch = -40, distortion = [-0.1, 0, 0.01, 0, 0] }\n"
        'cameras.b = { eye = [0, 0, 9], pitch = -90, lens = "fisheye", distortion = [0.1, 0, 0, 0] }\n'
        'cameras.c = { eye = [0, 0, 9], heading = 90, fov = 180, lens = "panorama" }\n'
        "cameras.d = { eye = [0, 0, 9], pitch = -50, distortion = [0.2, 0, 0, 0, 0, 0.3, 0, 0] }\n"
    )
    options = {"size": (16, 8), "show": "albedo", "processes": 1, "layers": [ht.Layer(GREY)]}
    ht.dataset(tmp_path / "a.toml", tmp_path / "first", "cameras", **options)
    ht.dataset(tmp_path / "a.toml", tmp_path / "again", tmp_path / "first/transforms.json", **options)
    a, b, c, d = json.loads((tmp_path / "again/transforms.json").read_text())["frames"]
    assert (a["camera_model"], a["k1"], a["p1"]) == ("OPENCV", -0.1, 0.01)
    assert (b["camera_model"], b["k1"]) == ("OPENCV_FISHEYE", 0.1)
    assert (c["camera_model"], c["fl_x"], c["fl_y"]) == (
        "EQUIRECTANGULAR",
        pytest.approx(8),
        pytest.approx(8),
    )
    assert (d["camera_model"], d["k4"]) == ("FULL_OPENCV", 0.3)
    for file in (tmp_path / "first").glob("depth*/*.npy"):
        np.testing.assert_allclose(np.load(file), np.load(str(file).replace("/first/", "/again/")), rtol=1e-3)


def test_a_panorama_follows_the_compass():
    x, y = np.meshgrid(np.arange(-40, 41) * 50.0, np.arange(40, -41, -1) * 50.0)
    scene = bare(ht.Terrain(400 * np.maximum(1 - np.hypot(x - 1000, y + 1000) / 300, 0), 50))
    frame = ht.render(scene, Placement(eye=(0, 0, 50)), view="panorama", size=(360, 180), show="albedo")
    top = np.isfinite(frame.depth).any(axis=1).argmax()
    assert 90 - top == pytest.approx(np.degrees(np.arctan2(350, np.hypot(1000, 1000))), abs=1)
    assert np.flatnonzero(np.isfinite(frame.depth[top])).mean() + 0.5 == pytest.approx(180 + 135, abs=0.5)
    below = np.radians(np.arange(30, 90) + 0.5)
    np.testing.assert_allclose(frame.depth[120:], np.tile(50 / np.sin(below), (360, 1)).T, rtol=0.015)


def test_a_panorama_has_no_seams():
    """Turning the camera moves the joins between the pinhole views, and must change nothing else."""
    scene = ht.Scene(
        ht.Terrain(rough((129, 129), np.random.default_rng(0), 900), 60),
        [ht.Layer(ht.Material.builtin("rock"))],
        haze=5,
        detail=0,
    )
    eye = (0, 0, scene.terrain.height_at(0, 0) + 150)

    def change(show):
        first, turned = (
            ht.render(scene, Placement(eye=eye, heading=heading), view="panorama", size=(480, 120), show=show)
            for heading in (0, 22.5)
        )
        return np.roll(turned.color, 30, axis=1).astype(float) - first.color

    assert abs(change("shaded").mean(axis=0)).max() < 1.5
    assert (abs(change("lod")).max(axis=2) > 25).mean() < 0.01


def test_heading_and_pitch_aim_a_camera_or_turn_a_view():
    scene = bare(ht.Terrain(rough((17, 17), np.random.default_rng(0)), 100))
    angles = Placement(heading=90, pitch=-30)
    cameras = [
        ht.Camera.standing(scene, (0, 0), heading=90, pitch=-30),
        *(compose(scene, angles, view=view)[1] for view in (None, "scenic")),
    ]
    for camera in cameras:
        np.testing.assert_allclose(camera.axes[2], (np.sqrt(0.75), 0, -0.5), atol=1e-9)
    down = compose(scene, replace(angles, stand=(0, 0), pitch=-90))[1]
    np.testing.assert_allclose(down.axes[1:], [(-1, 0, 0), (0, 0, -1)], atol=1e-5)
    with pytest.raises(ht.HexterraError, match="look_at and heading both"):
        ht.Camera.standing(scene, (0, 0), (9, 9), heading=90)
