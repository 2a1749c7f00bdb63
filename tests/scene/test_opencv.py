import cv2
import numpy as np
import pytest
from drawn import bare, draw

import hexterra as ht

SIZE = (161, 97)
MATRIX = np.array([[210.0, 0, 61.3], [0, 150, 58.9], [0, 0, 1]])


def _poses():
    random = np.random.default_rng(0)
    upright = [np.zeros(3), np.array([np.pi, 0, 0]), np.pi * np.array([0.6, 0.8, 0])]  # Up, and twice down.
    return [(rvec, random.normal(0, 3000, 3)) for rvec in [*upright, *random.normal(0, 1.5, (30, 3))]]


def test_any_pose_and_lens_come_back_as_they_went_in():
    for rvec, tvec in _poses():
        rotation = cv2.Rodrigues(rvec)[0]
        for given in (rvec.reshape(3, 1), rotation):
            back = ht.Camera.from_opencv(MATRIX, given, tvec, SIZE).to_opencv(SIZE)
            for found, expected in zip(back, (MATRIX, rotation, tvec), strict=True):
                np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("rvec", [(2.5, 0.4, -0.3), (np.pi, 0, 0), (1.9, -1.9, 0.5)])
def test_a_point_is_drawn_where_opencv_projects_it(rvec):
    """The ground is a plane, so a pixel's depth tells which of its points was drawn there."""
    rows, columns = np.mgrid[:41, :41]
    terrain = ht.Terrain(10.0 * columns - 15.0 * rows, 100)
    rvec, tvec = np.array(rvec), np.array([20.0, -30, 900])
    frame = draw(bare(terrain), ht.Camera.from_opencv(MATRIX, rvec, tvec, SIZE), SIZE)
    v, u = np.nonzero(np.isfinite(frame.depth))
    rays = cv2.undistortPoints(np.column_stack([u, v]).astype(float)[:, None], MATRIX, None).reshape(-1, 2)
    rotation = cv2.Rodrigues(rvec)[0]
    points = (np.column_stack([rays, np.ones(len(u))]) * frame.depth[v, u, None] - tvec) @ rotation
    ground_z = terrain.height_at(*points.T[:2])
    assert len(u) > 10_000
    assert np.nanmax(abs(points[:, 2] - ground_z)) < 0.05

    points[:, 2] = ground_z
    projected = cv2.projectPoints(points, rvec, tvec, MATRIX, None)[0].reshape(-1, 2)
    assert np.nanmax(abs(projected - np.column_stack([u, v]))) < 0.01


def test_a_painted_dot_lands_within_a_tenth_of_a_pixel():
    """Its middle is found from its antialiased pixels."""
    heights = np.zeros((41, 41))
    camera = ht.Camera((300, -500, 900), (-40, 60, 0), 30, roll=17, shift=(0.1, -0.15), pixel_aspect=1.3)
    black, white = (ht.Material(np.full((4, 4, 3), level, np.uint8), tiling=None) for level in (0, 255))
    east, north = np.meshgrid(*[np.arange(400) + 0.5 - 200] * 2)
    dot = ht.Layer(white, mask=np.hypot(east - 30, -north - 50) < 14, noise=0)
    with ht.Renderer(SIZE, supersample=4) as renderer:
        frame = renderer.render(
            ht.Scene(ht.Terrain(heights, 10), [ht.Layer(black), dot]), camera, show="albedo"
        )
    weights = (frame.color[..., 0] / 255) ** 2.2 * (frame.color[..., 0] == frame.color[..., 2])
    weights[~cv2.erode(np.isfinite(frame.depth).astype(np.uint8), None).astype(bool)] = 0
    middle = [np.average(axis, weights=weights) for axis in np.indices(weights.shape)[::-1]]
    matrix, rotation, translation = camera.to_opencv(SIZE)
    expected = cv2.projectPoints(
        np.array([[30.0, 50, 0]]), cv2.Rodrigues(rotation)[0], translation, matrix, None
    )
    assert middle == pytest.approx(expected[0].ravel(), abs=0.1)


@pytest.mark.parametrize(
    ("matrix", "rotation", "message"),
    [
        (MATRIX.T, np.eye(3), "camera matrix"),
        (MATRIX + np.diag([5, 0], 1), np.eye(3), "camera matrix"),
        (MATRIX, np.diag([1, 1, -1]), "mirrors"),
        (MATRIX, np.eye(4), "9 finite"),
    ],
)
def test_what_is_no_pinhole_is_refused(matrix, rotation, message):
    with pytest.raises(ht.HexterraError, match=message):
        ht.Camera.from_opencv(matrix, rotation, (0, 0, 0), SIZE)
