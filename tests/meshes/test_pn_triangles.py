import numpy as np
import pytest

import hexterra as ht
from hexterra.meshes import pn_triangles as pn
from hexterra.meshes.io.reading import read_model
from hexterra.meshes.parts import parts_of
from hexterra.meshes.patches import prepare
from hexterra.meshes.topology import EDGE_ENDS
from hexterra.meshes.vectors import unit

EDGE = np.array([[[0.0, 0, 0], [1, 0, 0]]])
MIDDLE = np.array([[0.5, 0.5]])
ARCHED = np.array([[[-0.6, 0, 0.8], [0.6, 0, 0.8]]])
LEVEL = np.array([[[0.0, 0, 1], [0, 0, 1]]])


def midpoint(normals, neighbour_normals):
    return pn.edge_positions(EDGE, pn.edge_controls(EDGE, normals, neighbour_normals), MIDDLE)[0, 0]


@pytest.mark.parametrize(
    ("subdivisions", "flat", "curved"), [(0, 0.20535, 0.05892), (1, 0.06583, 0.00636), (2, 0.01775, 0.00047)]
)
def test_icosahedron_approaches_the_sphere(subdivisions, flat, curved):
    mesh = ht.icosahedron(subdivisions)
    for crease, expected in ((0, flat), (60, curved)):
        radii = np.linalg.norm(ht.smooth(mesh, level=48, crease=crease).vertices, axis=1)
        assert abs(radii - 1).max() == pytest.approx(expected, abs=1e-5)


def test_point_inside_an_octant():
    corners, at = np.eye(3)[None], np.array([[0.5, 0.3, 0.2]])
    ends = corners[:, EDGE_ENDS]
    position = pn.patch_positions(corners, pn.edge_controls(ends, ends, ends), at)
    normal = pn.patch_normals(corners, pn.edge_normal(ends, ends), at)
    np.testing.assert_allclose(position[0, 0], (0.655, 0.393, 0.262), atol=1e-9)
    np.testing.assert_allclose(normal[0, 0], (0.83303, 0.46552, 0.29891), atol=1e-5)


def test_normal_follows_an_s_shaped_edge():
    normals = ARCHED[:, [0, 0]]
    normal = pn.edge_normals(normals, pn.edge_normal(EDGE, normals), MIDDLE)
    np.testing.assert_allclose(midpoint(normals, normals), (0.5, 0, 0), atol=1e-12)
    np.testing.assert_allclose(normal[0, 0], (-0.24254, 0, 0.97014), atol=1e-5)


def test_sides_of_a_hard_edge_meet_half_way():
    sides = (ARCHED, ARCHED), (LEVEL, LEVEL), (ARCHED, LEVEL), (ARCHED, 0 * LEVEL)
    assert [midpoint(*normals)[2] for normals in sides] == pytest.approx([0.12, 0, 0.06, 0])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_edge_has_the_same_bits_from_the_other_side(dtype):
    ends, own, other = np.random.default_rng(0).normal(size=(3, 2000, 2, 3)).astype(dtype)
    own, other = unit(own), unit(other)
    weights = np.array([[0.75, 0.25], [0.3, 0.7]], dtype)
    here = pn.edge_positions(ends, pn.edge_controls(ends, own, other), weights)
    ends, own, other, weights = ends[:, ::-1], other[:, ::-1], own[:, ::-1], weights[:, ::-1]
    assert np.array_equal(here, pn.edge_positions(ends, pn.edge_controls(ends, own, other), weights))


@pytest.mark.parametrize("name", [None, "alien.glb", "spot_control_mesh.obj", "cylinder.stl"])
def test_single_precision_gives_each_curve_twice(name, request):
    if name is None:
        parts = parts_of(ht.smooth(ht.icosahedron(), level=2).apply_scale((1, 1, 0.2)))
    else:
        parts = read_model(request.getfixturevalue("data") / "meshes" / name)
    prepared = prepare(parts, crease=30)
    positions, normals, across = (
        np.concatenate([getattr(patches, name) for patches in prepared], dtype=np.float32)
        for name in ("positions", "normals", "neighbour_normals")
    )
    ends = positions[:, EDGE_ENDS]
    controls = pn.edge_controls(ends, normals[:, EDGE_ENDS], across)
    curves = np.concatenate([ends, controls], axis=-1).reshape(-1, 2, 6)
    assert controls.dtype == np.float32
    assert sorted(curves.tolist()) == sorted(curves[:, ::-1].tolist())
