"""Datasets from a rover or a drone, measured from their files."""

import json
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
import trimesh
from drawn import bare, draw, points_at
from PIL import Image
from routes import hills

import hexterra as ht
from hexterra.cameras.paths.random_views import random_shots
from hexterra.cameras.paths.rigs import Rig
from hexterra.cameras.paths.shots import Shot
from hexterra.export.dataset.poses import Plan
from hexterra.export.dataset.variation import VARIED, varied_shots
from hexterra.rendering.scatter.queries import is_in_object

SIZE = (48, 32)
WALL = 252
FLAT = ht.Terrain(np.zeros((21, 21)), 10)
FISHEYE = ht.Camera((0, 0, 9), (0, 9, 0), 100, lens="fisheye", distortion=(0.05, 0, 0, 0), shift=(0.02, 0))


@cache
def stones():
    return ht.Scene(FLAT, [ht.Layer(ht.Material.builtin("scree"))], ht.Sun(120, 40))


@cache
def blocks():
    """Boxes 4 m wide and 3 m tall, over about half of the ground."""
    box = trimesh.creation.box(bounds=[(-2, -2, 0), (2, 2, 3)])
    return bare(FLAT, scatter=[ht.Scatter(box, 400, scale=(1, 1))])


def frames(folder):
    top = json.loads((folder / "transforms.json").read_text())
    return [top | frame for frame in top["frames"]]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*.*")}


def cameras(scene, poses, views, rig=None, altitude=None, pitch=None, overlap=None):
    plan = Plan(poses, views, 0, SIZE, None, altitude, pitch, overlap)
    return [shot.camera for shot in plan.shots(scene, rig or Rig())[1]]


def test_a_stock_matcher_recovers_the_stones_from_a_rovers_pair(tmp_path):
    ht.dataset(
        stones(),
        tmp_path,
        views=1,
        altitude=1,
        pitch=-45,
        stereo=0.25,
        size=(400, 250),
        fov=40,
        vary_sun=False,
    )
    left, right = frames(tmp_path)
    pose, other = (np.array(view["transform_matrix"]) for view in (left, right))
    np.testing.assert_allclose(np.linalg.inv(pose) @ other, np.eye(4) + 0.25 * np.eye(4, k=3), atol=1e-9)
    assert pose[2, 3] - stones().height_at(*pose[:2, 3]) == pytest.approx(1)

    pictures = [cv2.imread(str(tmp_path / view["file_path"])) for view in (left, right)]
    matcher = cv2.StereoSGBM.create(minDisparity=32, numDisparities=64, blockSize=5, P1=600, P2=2400)
    disparity = matcher.compute(*pictures) / 16
    v, u = np.nonzero(disparity >= 32)
    assert len(v) > 0.9 * 250 * (400 - 96)

    # The ground is level, so a point's z is the height of the stone there.
    rays = [(u + 0.5 - left["cx"]) / left["fl_x"], (left["cy"] - v - 0.5) / left["fl_y"], -np.ones(len(u))]
    matched_z, true_z = (
        pose[2, 3] + pose[2, :3] @ rays * depth
        for depth in (
            left["fl_x"] * 0.25 / disparity[v, u],
            np.load(tmp_path / left["depth_file_path"])[v, u],
        )
    )
    assert true_z.std() > 0.01
    assert np.median(abs(matched_z - true_z)) < 0.005
    assert np.corrcoef(matched_z, true_z)[0, 1] > 0.9


def test_eyes_are_over_dry_ground_within_the_altitudes_and_pitches():
    scene = hills(water=80)
    found = [shot.camera for shot in random_shots(scene, 150, 0, altitude=(2, 30), pitch=(-50, 20))]
    x, y, z = np.transpose([camera.eye for camera in found])
    pitches = np.degrees(np.arcsin([camera.axes[2, 2] for camera in found]))
    for values, low, high in ((z - scene.height_at(x, y), 2, 30), (pitches, -50, 20)):
        assert low <= values.min() < low + 3 and high - 3 < values.max() <= high
    assert scene.height_at(x, y).min() > 80
    assert found[:3] == [shot.camera for shot in random_shots(scene, 3, 0, altitude=(2, 30), pitch=(-50, 20))]


@pytest.mark.parametrize(("altitude", "pitch"), [(None, -30), (None, -90), ((50, 50), -90)])
def test_one_pitch_is_kept_at_any_heading(altitude, pitch):
    axes = np.array([each.axes for each in cameras(hills(), "random", 9, None, altitude, (pitch, pitch))])
    np.testing.assert_allclose(axes[:, 2, 2], np.sin(np.radians(pitch)))
    np.testing.assert_allclose(axes[:, 0, 2], 0, atol=1e-12)
    assert axes[:, 0, 0].std() > 0.3


def covered(scene, eyes):
    """Which eyes have an object above them, in a picture from above."""
    above = ht.Camera((0, 0, 100), (0, 0, 0), ortho_height=200)
    columns, rows = ((np.array(eyes)[:, :2] * (1, -1) + 100) * 2).astype(int).T
    return draw(scene, above, (400, 400), outputs=("instance",)).instance[rows, columns] > 0


def test_no_eye_of_a_pair_is_in_an_object_under_any_seed():
    scene, rig = blocks(), Rig(baseline_m=2)
    careless = [shot.camera.eye for shot in random_shots(scene, 40, 0, altitude=(1, 1))]
    assert covered(scene, careless).sum() > 10
    _, shots = Plan("random", 40, 0, SIZE, None, (1, 1), None, None).shots(scene, rig)
    assert not covered(scene, [each.eye for shot in shots for each in rig.cameras(shot.camera)]).any()
    for shot in varied_shots(scene, rig, shots[:4], ["scenery"], 0):
        assert shot.staged(scene).scenery_seed != 0
        assert not covered(shot.staged(scene), [each.eye for each in rig.cameras(shot.camera)]).any()


def test_there_is_room_under_a_crown_and_above_it_but_not_in_it():
    trunk, crown = (trimesh.creation.box(bounds=[(-r, -r, z), (r, r, z + 3)]) for r, z in ((0.2, 0), (3, 3)))
    scene = bare(FLAT, scatter=[ht.Scatter(trunk + crown, 5, scale=(2, 2))])
    frame = draw(
        scene, ht.Camera((0, 0, 100), (0, 0, 0), ortho_height=200), (400, 400), outputs=("instance",)
    )
    numbers, counts = np.unique(frame.instance[frame.instance > 0], return_counts=True)
    x, y, _ = points_at(frame.camera, (400, 400), 0)[frame.instance == numbers[counts.argmax()]].mean(axis=0)
    points = np.array([(0, 0, 1), (4, 0, 1), (4, 0, 9), (0, 0, 13)]) + np.array([x, y, 0])
    assert is_in_object(scene, points, 0.3).tolist() == [True, False, True, False]


def test_a_surveys_pictures_overlap_by_the_given_shares(tmp_path):
    options = {"views": 8, "altitude": 30, "overlap": (0.75, 0.5), "size": SIZE, "show": "albedo"}
    ht.dataset(bare(FLAT), tmp_path, "survey", **options)
    boxes = []
    for view in frames(tmp_path):
        pose, depth = np.array(view["transform_matrix"]), np.load(tmp_path / view["depth_file_path"])
        np.testing.assert_allclose(depth, 30, rtol=1e-4)
        corners = [
            pose @ (x * view["cx"] / view["fl_x"], x * view["cy"] / view["fl_y"], -1, 1 / 30) for x in (-1, 1)
        ]
        boxes.append(30 * np.sort(corners, axis=0)[:, :2])
    low, high = np.swapaxes(boxes, 0, 1)
    shared = (np.minimum(high[1:], high[:-1]) - np.maximum(low[1:], low[:-1])) / (high - low)[1:]
    along, across = (1, 0.75), (0.5, 1)
    np.testing.assert_allclose(shared, [along] * 3 + [across] + [along] * 3)


def test_a_survey_follows_the_ground_and_ends_once_it_has_covered_it():
    scene = hills()
    x, y, z = np.transpose([each.eye for each in cameras(scene, "survey", 10_000, altitude=(80, 80))])
    np.testing.assert_allclose(z - scene.height_at(x, y), 80)
    assert len(x) < 1000
    assert min(x.max(), -x.min(), y.max(), -y.min()) > 300 - 80 * np.tan(np.radians(25))


def test_an_orbit_is_replayed_with_its_walls(tmp_path):
    ht.dataset(hills(), tmp_path / "a", "orbit", views=2, size=SIZE)
    ht.dataset(hills(), tmp_path / "b", tmp_path / "a/transforms.json")
    assert WALL in np.asarray(Image.open(tmp_path / "b/layers/00000.png"))
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.parametrize("poses", ["cameras", "keyframes"])
@pytest.mark.parametrize(("eye_z", "has_walls"), [(5, True), (260, False)])
def test_a_pose_beyond_and_below_the_edge_gives_walls(tmp_path, poses, eye_z, has_walls):
    first, last = ht.Camera((0, -900, 260), (0, 0, 100)), ht.Camera((0, -700, eye_z), (0, 0, 100))
    scene = hills(cameras={"a": first, "b": last}, keyframes=[ht.Keyframe(first), ht.Keyframe(last)])
    ht.dataset(scene, tmp_path, poses, views=2, size=SIZE)
    for view in frames(tmp_path):
        assert (WALL in np.asarray(Image.open(tmp_path / view["layer_file_path"]))) == has_walls


def test_a_varied_dataset_is_replayed_byte_for_byte(tmp_path):
    options = {"altitude": (1, 5), "stereo": 0.3, "lens_of": FISHEYE, "vary": VARIED}
    ht.dataset(blocks(), tmp_path / "a", views=2, size=(24, 16), seed=4, **options)
    ht.dataset(blocks(), tmp_path / "b", tmp_path / "a/transforms.json")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    views = frames(tmp_path / "a")
    assert {(view["camera_model"], view["k1"]) for view in views} == {("OPENCV_FISHEYE", 0.05)}
    for name in ("sun", "haze", "clouds", "cloud_time", "scenery_seed"):
        assert views[0][name] == views[1][name] != views[2][name]

    # The file says what was drawn.
    last = views[-1]
    scene = replace(
        blocks(),
        sun=ht.Sun(**last["sun"]),
        **{name: last[name] for name in ("haze", "clouds", "cloud_time", "scenery_seed")},
    )
    with ht.Renderer((24, 16), ht.ErrorLod(0.5), cache=False) as renderer:
        frame = renderer.render(scene, ht.Camera(**last["hexterra_camera"]), outputs=("instance",))
    np.testing.assert_array_equal(Image.open(tmp_path / "a" / last["file_path"]), frame.color)
    np.testing.assert_array_equal(np.load(tmp_path / "a" / last["instance_file_path"]), frame.instance)


def test_an_edited_matrix_and_a_given_option_beat_what_was_drawn(tmp_path):
    options = {"size": SIZE, "show": "albedo"}
    ht.dataset(bare(FLAT), tmp_path / "a", "survey", views=1, altitude=30, vary=["haze", "sun"], **options)
    top = json.loads((path := tmp_path / "a/transforms.json").read_text())
    top["frames"][0]["transform_matrix"][2][3] += 0.5
    path.write_text(json.dumps(top))
    ht.dataset(bare(FLAT), tmp_path / "b", path, haze=0, **options)
    (view,) = frames(tmp_path / "b")
    assert "haze" not in view
    assert ht.Sun(**view["sun"]) == ht.Sun(**top["frames"][0]["sun"]) != bare(FLAT).sun
    np.testing.assert_allclose(np.load(tmp_path / "b/depths/00000.npy"), 30.5, rtol=1e-4)


def test_each_instance_has_the_class_of_its_labels(tmp_path):
    scene = replace(blocks(), scatter=[replace(blocks().scatter[0], density=100), ht.Scatter("boulder", 300)])
    scene = replace(scene, models=[ht.Model("icosahedron", (x, 0, 6), scale=2) for x in (-5, 5)])
    ht.dataset(scene, tmp_path, "survey", views=1, altitude=25, size=(160, 120), show="albedo")
    (view,) = frames(tmp_path)
    numbers, labels = (
        np.load(tmp_path / view["instance_file_path"]),
        np.array(Image.open(tmp_path / view["layer_file_path"])),
    )
    classes, names = view["hexterra"]["instance_classes"], view["hexterra"]["labels"]
    pairs = np.unique([numbers[numbers > 0] >> 26, labels[numbers > 0]], axis=1).T
    assert [(classes[str(a)], names[str(b)]) for a, b in pairs] == [
        ("model", "model"),
        ("mesh", "model"),
        ("boulder", "boulder"),
    ]
    assert np.unique(numbers)[:3].tolist() == [0, 1, 2]
    assert view["hexterra"]["models"] == {"1": "icosahedron", "2": "icosahedron"}
    assert len(np.unique(numbers)) > 10
    assert (labels[numbers == 0] == 0).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"poses": "orbit", "altitude": 5}, "Only random and survey"),
        ({"overlap": 0.8}, "--poses survey"),
        ({"poses": "survey", "overlap": 80}, "overlap is 80"),
        ({"poses": "survey", "altitude": 2}, "would hit a tree"),
        ({"pitch": (-20, 10)}, "give an altitude"),
        ({"vary": ["cloud"]}, "Did you mean 'clouds'"),
        ({"vary": ["clouds"], "atmosphere": "none"}, "Clouds need an atmosphere"),
        ({"vary": ["sun"], "sun": ht.Sun(1, 2)}, "both given and varied"),
        ({"lens_of": "left"}, "no camera named 'left'"),
        ({"altitude": 1, "water": 5, "views": 1}, "too little open ground"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message, tmp_path):
    with pytest.raises(ht.HexterraError, match=message):
        ht.dataset(blocks(), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("poses", ["random", "survey"])
def test_a_lens_may_be_wider_than_any_pinhole(poses):
    rig = Rig(ht.Camera((0, 0, 9), (0, 9, 0), 200, lens="fisheye"))
    assert [rig.cameras(pose)[0].fov for pose in cameras(bare(FLAT), poses, 2, rig)] == [200, 200]


def test_random_views_aim_at_dry_ground():
    coast = bare(ht.Terrain(np.indices((41, 41))[1] - 28.0, 10), water=0)
    assert all(shot.camera.target[2] > 0 for shot in random_shots(coast, 20, 0))


def test_varied_clouds_never_come_between_the_eye_and_the_ground():
    shots = [Shot(ht.Camera((0, 0, z), (0, 9, 0)), ht.Sun()) for z in (50, 5000)]
    low, high = (shot.changes["clouds"] for shot in varied_shots(bare(FLAT), Rig(), shots, ["clouds"], 0))
    assert low > 0 == high
