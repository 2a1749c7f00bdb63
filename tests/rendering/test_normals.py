import numpy as np
import pytest
from drawn import bare, draw, map_camera, seen_points

import hexterra as ht

_ONE_CORNER = [[0, 0, 8], [0, 0, 0], [0, 0, 0]]


def _normals(heights, cell_size, per_cell=1, **options):
    terrain = ht.Terrain(np.array(heights, float), cell_size, **options)
    camera, size = map_camera(terrain, per_cell)
    frame = draw(bare(terrain), camera, size, outputs="normal")
    return frame.normal, np.isfinite(frame.depth)


@pytest.mark.parametrize(
    ("heights", "cell_size", "expected"),
    [
        ([[10, 12, 15], [9, 11, 16], [7, 8, 13]], (10, 20), (-0.29738, -0.07732, 0.95162)),
        (_ONE_CORNER, 1, (-0.57735, -0.57735, 0.57735)),
    ],
)
def test_a_posts_normal_is_horns(heights, cell_size, expected):
    # Slopes are kept as 16-bit floats.
    np.testing.assert_allclose(_normals(heights, cell_size, 4)[0][4, 4], expected, atol=3e-4)


def test_exaggeration_steepens_the_normal():
    np.testing.assert_allclose(
        _normals(_ONE_CORNER, 1, 4, exaggeration=2)[0][4, 4], np.array([-2, -2, 1]) / 3, atol=3e-4
    )


def test_a_plane_is_exact_at_borders_corners_and_holes():
    rows, columns = np.indices((12, 15))
    heights = 0.3 * 30 * columns + 0.2 * 20 * rows
    heights[4:6, 5] = heights[0, 9] = np.nan
    normals, solid = _normals(heights, (30, 20), 3)
    assert 0.7 < solid.mean() < 0.98
    assert abs(normals[solid] - (-0.28222, 0.18814, 0.94072)).max() < 3e-4
    assert (normals[~solid] == 0).all()


@pytest.mark.parametrize("lod", [ht.ErrorLod(1), ht.ErrorLod(30), ht.DistanceLod(1, 2, 2, 2, grid=6)])
def test_normals_follow_analytic_slopes_whatever_the_triangles(lod):
    x, y = np.meshgrid(np.arange(-150, 151) * 8, np.arange(110, -111, -1) * 12)
    terrain = ht.Terrain(80 * np.sin(x / 170) * np.cos(y / 230), (8, 12))
    frame = draw(bare(terrain), ht.Camera((-300, -900, 900), (0, 0, 0)), lod=lod, outputs="normal")
    x, y, _ = seen_points(frame)[0].T
    rise = 80 * np.array([np.cos(x / 170) * np.cos(y / 230) / 170, -np.sin(x / 170) * np.sin(y / 230) / 230])
    expected = np.vstack([-rise, np.ones_like(x)]) / np.sqrt(1 + (rise**2).sum(axis=0))
    inner = (abs(x) < 1150) & (abs(y) < 1250)
    assert abs(frame.normal[np.isfinite(frame.depth)] - expected.T)[inner].max() < 0.015
