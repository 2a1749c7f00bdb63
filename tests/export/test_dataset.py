import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from drawn import error_px
from PIL import Image
from routes import BLUE, RED, hills

import hexterra as ht
from hexterra.export.dataset.checksum import checksum
from hexterra.export.dataset.folder import claim_folder

SIZE = (96, 64)


@pytest.fixture(scope="module")
def scene():
    return hills()


def _contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*.*")}


def _cloud(folder):
    """Points, pixel widths, normals and labels, read by the form's own conventions alone."""
    top, parts = json.loads((folder / "transforms.json").read_text()), []
    for frame in top["frames"]:
        lens, pose = top | frame, np.array(frame["transform_matrix"])
        depth = np.load(folder / frame["depth_file_path"])
        labels, normals = (
            np.asarray(Image.open(folder / frame["layer_file_path"])),
            np.load(folder / frame["normal_file_path"]),
        )
        assert Image.open(folder / frame["file_path"]).size == depth.shape[::-1] == (top["w"], top["h"])
        assert ((depth == 0) == (labels == 255)).all()
        v, u = np.nonzero(depth)
        rays = [
            (u + 0.5 - lens["cx"]) / lens["fl_x"],
            (lens["cy"] - v - 0.5) / lens["fl_y"],
            -np.ones(len(u)),
        ]
        points = (pose[:3, :3] @ (rays * depth[v, u])).T + pose[:3, 3]
        parts.append((points, depth[v, u] / max(lens["fl_x"], lens["fl_y"]), normals[v, u], labels[v, u]))
    return top, *map(np.concatenate, zip(*parts, strict=True))


def test_the_views_make_one_cloud_that_lies_on_the_ground(scene, tmp_path):
    ht.dataset(scene, tmp_path, views=6, size=SIZE)
    top, points, pixel_m, normals, labels = _cloud(tmp_path)
    assert top["hexterra"]["pixel_error"] == 0.5
    assert len({frame["sun"]["azimuth"] for frame in top["frames"]}) == 6
    assert len(points) > 3 * SIZE[0] * SIZE[1]
    assert error_px(scene.terrain, points, pixel_m, least_px=0.4) <= 0.5

    x, y, z = points.T
    height = scene.terrain.height_at
    true = np.column_stack(
        [height(x - 10, y) - height(x + 10, y), height(x, y - 10) - height(x, y + 10), 0 * z + 20]
    )
    assert np.nanmedian((normals * true).sum(axis=1) / np.linalg.norm(true, axis=1)) > 0.99
    assert (labels == (z > 100))[abs(z - 100) > 15].all()


def test_given_poses_keep_their_lenses_through_the_file(scene, tmp_path):
    cameras = [
        ht.Camera((100, -400, 500), (0, 0, 100), 40, roll=25, shift=(0.2, -0.1), pixel_aspect=1.4),
        ht.Camera((0, 0, 900), (0, 0, 0)),
    ]
    ht.dataset(scene, tmp_path / "a", cameras, size=SIZE)
    ht.dataset(scene, tmp_path / "b", tmp_path / "a" / "transforms.json")
    (_, points, pixel_m, *_), (_, again, *_) = _cloud(tmp_path / "a"), _cloud(tmp_path / "b")
    assert error_px(scene.terrain, points, pixel_m, least_px=0.4) <= 0.5
    np.testing.assert_allclose(again, points, atol=0.01)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"k1": -9}, "folds over itself"),
        ({"k4": 0.1}, "OPENCV has no k4"),
        ({"frames": [{}]}, r"frames\[0\]: 'transform_matrix' is missing"),
        ({"frames": [{"transform_matrix": np.eye(4).tolist()}]}, "Pose 0 is under the surface"),
        ({"frames": [{"transform_matrix": np.diag([2, 2, 2, 1]).tolist()}]}, "scales or mirrors"),
        ({"frames": []}, "0 frames"),
    ],
)
def test_poses_that_cannot_be_drawn_are_refused(scene, change, message, tmp_path):
    frames = [{"transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 900], [0, 0, 0, 1]]}]
    (path := tmp_path / "poses.json").write_text(
        json.dumps({"camera_angle_x": 0.7, "frames": frames} | change)
    )
    with pytest.raises(ht.HexterraError, match=message):
        ht.dataset(scene, tmp_path / "out", path)
    assert not (tmp_path / "out").exists()


def test_a_run_is_finished_and_extended_to_what_one_run_gives(scene, tmp_path):
    ht.dataset(scene, tmp_path / "whole", views=5, seed=3, size=SIZE)
    ht.dataset(scene, tmp_path / "parts", views=3, seed=3, size=SIZE)
    (tmp_path / "parts/normals/00001.npy").unlink()
    assert ht.dataset(hills(), tmp_path / "parts", views=5, seed=3, size=SIZE).drawn == 3
    assert _contents(tmp_path / "parts") == _contents(tmp_path / "whole")


def test_other_settings_are_never_mixed_in(scene, tmp_path):
    settings = {"views": 3, "size": SIZE}
    ht.dataset(scene, tmp_path, **settings)
    before = _contents(tmp_path)
    for change in (
        {"seed": 1},
        {"size": (96, 65)},
        {"lod": ht.ErrorLod(1)},
        {"supersample": 2},
        {"vary_sun": False},
    ):
        with pytest.raises(ht.HexterraError, match="other settings"):
            ht.dataset(scene, tmp_path, **settings | change)
    with pytest.raises(ht.HexterraError, match=r"other settings \(scene\)"):
        ht.dataset(replace(scene, haze=2), tmp_path, **settings)
    assert _contents(tmp_path) == before

    (tmp_path / "images" / "mine.png").write_bytes(b"kept")
    assert ht.dataset(scene, tmp_path, views=1, seed=1, size=SIZE, overwrite=True).drawn == 1
    assert sorted(path.name for path in (tmp_path / "images").iterdir()) == ["00000.png", "mine.png"]


def test_a_folder_that_is_anothers_is_left_alone(scene, tmp_path):
    with claim_folder(tmp_path), pytest.raises(ht.HexterraError, match="Another run"):
        ht.dataset(scene, tmp_path, views=1)
    (tmp_path / "transforms.json").write_text("{}")
    with pytest.raises(ht.HexterraError, match="no record"):
        ht.dataset(scene, tmp_path, views=1, overwrite=True)


def test_the_checksum_follows_all_that_is_seen_and_survives_a_pickle(scene):
    heights, dark = scene.terrain.heights, np.zeros((4, 4, 3), np.uint8)
    changes = [
        {},
        {"terrain": ht.Terrain(heights[:, ::-1], 10)},
        {"terrain": ht.Terrain(heights, 11)},
        {"layers": [ht.Layer(RED)]},
        {"layers": [ht.Layer(BLUE)]},
        {"layers": [ht.Layer(replace(BLUE, tile_size=4))]},
        *({"drape": dark + level} for level in (0, 1)),
        *({"track": ht.Track([(0, 0), (x, 9)])} for x in (0, 1)),
        *({"models": [ht.Model(ht.icosahedron(level), (0, 0, 200))]} for level in (0, 1)),
        *({"scatter": [ht.Scatter(kind, 9)]} for kind in ("shrub", "boulder", *map(ht.icosahedron, (0, 1)))),
    ]
    scenes = [replace(scene, **change) for change in changes]
    sums = [checksum(each, each.terrain) for each in scenes]
    assert len(set(sums)) == len(changes)
    assert [checksum(copy, copy.terrain) for copy in pickle.loads(pickle.dumps(scenes))] == sums


def test_random_views_of_a_model_show_it(tmp_path):
    ht.dataset("icosahedron", tmp_path, views=3, size=SIZE)
    assert all(
        (np.asarray(Image.open(path)) == 253).mean() > 0.05 for path in (tmp_path / "layers").iterdir()
    )
