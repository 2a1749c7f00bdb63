import numpy as np
import pytest
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals

import hexterra as ht


def welded(model):
    """Joined only where positions are bit-equal."""
    meshes = list(model.geometry.values()) if isinstance(model, trimesh.Scene) else [model]
    points, faces = np.unique(
        np.concatenate([m.triangles for m in meshes]).reshape(-1, 3), axis=0, return_inverse=True
    )
    return trimesh.Trimesh(points, faces.reshape(-1, 3), process=False)


def soup(triangles, **options):
    faces = np.arange(3 * len(triangles)).reshape(-1, 3)
    return trimesh.Trimesh(triangles.reshape(-1, 3), faces, process=False, **options)


@pytest.mark.parametrize("level", [1, 2, 3, 8])
def test_counts_and_orientation(level):
    result = ht.smooth(ht.icosahedron(), level=level)
    assert (len(result.faces), len(result.vertices)) == (20 * level**2, 10 * level**2 + 2)
    assert result.is_volume
    assert (np.sum(result.vertex_normals * result.vertices, axis=1) > 0.9).all()


def test_cube_stays_a_watertight_cube():
    result = ht.smooth(trimesh.creation.box((2, 2, 2)))
    assert result.is_watertight
    assert (result.volume, result.area) == pytest.approx((8, 24))


def test_creases_shade_hard():
    (result,) = ht.smooth(trimesh.creation.box().scene(), level=3).geometry.values()
    np.testing.assert_allclose(
        result.vertex_normals[result.faces] - result.face_normals[:, None], 0, atol=1e-12
    )


def test_crease_180_rounds_a_cube():
    assert ht.smooth(trimesh.creation.box((2, 2, 2)), crease=180).volume > 10


@pytest.mark.parametrize(("sections", "tolerance"), [(6, 0.04), (12, 0.003)])
def test_cylinder_keeps_flat_caps_and_gets_round_rims(sections, tolerance):
    result = ht.smooth(trimesh.creation.cylinder(1, 2, sections=sections))
    cap = abs(result.face_normals[:, 2]) > 0.7
    np.testing.assert_allclose(abs(result.triangles[cap, :, 2]), 1, atol=1e-12)
    rim = np.intersect1d(result.faces[cap], result.faces[~cap])
    assert len(rim) == 2 * 8 * sections
    np.testing.assert_allclose(np.hypot(*result.vertices[rim, :2].T), 1, atol=tolerance)


def test_faceted_soup_with_rounding_errors_is_welded():
    mesh = ht.icosahedron(1)
    jitter = np.random.default_rng(0).uniform(-1e-7, 1e-7, mesh.triangles.shape)
    result = ht.smooth(soup(mesh.triangles + jitter, vertex_normals=np.repeat(mesh.face_normals, 3, axis=0)))
    assert result.is_watertight
    assert abs(np.linalg.norm(result.vertices, axis=1) - 1).max() < 0.007


@pytest.mark.parametrize("seed", range(12))
def test_rough_solids_in_parts_stay_closed(seed):
    rng = np.random.default_rng(seed)
    mesh = ht.icosahedron(1)
    triangles = (mesh.vertices * rng.uniform(0.5, 1.5, (42, 1)))[mesh.faces]
    flipped = rng.random(80) < 0.1
    triangles[flipped] = triangles[flipped, ::-1]
    pieces = np.array_split(rng.permutation(triangles) * 10.0 ** rng.integers(-6, 6), 3)
    scene = trimesh.Scene([soup(p, visual=TextureVisuals(uv=rng.random((3 * len(p), 2)))) for p in pieces])
    assert welded(ht.smooth(scene, level=rng.integers(1, 8), crease=rng.uniform(0, 180))).is_watertight


def test_degenerate_triangles_neither_open_nor_dent_the_mesh():
    mesh = ht.icosahedron(1)
    a, b, c = mesh.triangles[0]
    middle = (a + b) / 2
    extra = np.array([[a, middle, c], [middle, b, c], [a, b, middle], [a, a, b], [c, c, c]])
    result = ht.smooth(soup(np.concatenate([mesh.triangles[1:], extra])))
    assert len(result.faces) == 82 * 64
    assert result.area_faces.min() > 0.2 * result.area_faces.mean()
    assert result.is_watertight
    assert abs(np.linalg.norm(result.vertices, axis=1) - 1).max() < 0.06
    np.testing.assert_allclose(np.linalg.norm(result.vertex_normals, axis=1), 1)


def test_mending_a_sliver_interpolates_uvs():
    a, b, c, d, m = np.array([[0, 0, 0], [4, 0, 0], [2, 1, 0], [2, -1, 0], [1, 0, 0]], float)
    pieces = np.array([[a, m, c], [m, b, c], [a, b, m]]), np.array([[b, a, d]])
    scene = trimesh.Scene([soup(p, visual=TextureVisuals(uv=p.reshape(-1, 3)[:, :2])) for p in pieces])
    for part in ht.smooth(scene, level=2).geometry.values():
        assert (len(part.faces), part.area) == pytest.approx((8, 2))
        np.testing.assert_allclose(part.visual.uv, part.vertices[:, :2], atol=1e-12)


def test_a_fin_opens_no_crack():
    mesh = ht.icosahedron(1)
    a, b, _ = mesh.triangles[0]
    result = welded(ht.smooth(soup(np.concatenate([mesh.triangles, [[a, b, a + b]]])), level=4))
    assert np.bincount(np.bincount(result.edges_unique_inverse))[[1, 3]].tolist() == [8, 4]


def test_uvs_texture_and_colours_are_kept():
    box, image = trimesh.creation.box((1, 1, 1)), Image.new("RGB", (4, 4), "red")
    box.apply_translation((0.5, 0.5, 0.5))
    box.visual = TextureVisuals(uv=box.vertices[:, :2], image=image)
    result = ht.smooth(box, level=5)
    np.testing.assert_allclose(result.visual.uv, result.vertices[:, :2], atol=1e-12)
    assert result.visual.material.image is image

    result = ht.smooth(trimesh.Trimesh(box.vertices, box.faces, vertex_colors=box.vertices.copy()), level=5)
    np.testing.assert_allclose(result.visual.vertex_colors[:, :3], 255 * result.vertices, atol=0.51)


def test_face_colours_do_not_bleed():
    mesh = ht.icosahedron()
    mesh.visual.face_colors = colors = np.random.default_rng(0).integers(0, 255, (20, 4), np.uint8)
    result = ht.smooth(mesh, level=3)
    assert (result.visual.vertex_colors[result.faces] == np.repeat(colors, 9, axis=0)[:, None]).all()


def test_nodes_place_and_mirror_their_meshes():
    scene = trimesh.Scene()
    scene.add_geometry(
        ht.icosahedron(1), transform=[[-2, 0, 0, 5e6], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    )
    (result,) = ht.smooth(scene).geometry.values()
    result.apply_translation((-5e6, 0, 0))
    assert result.volume == pytest.approx(2 * 4 / 3 * np.pi, rel=0.02)
    assert np.sum(result.vertex_normals[result.faces[:, 0]] * result.face_normals, axis=1).min() > 0.95


@pytest.mark.parametrize("name", ["alien.glb", "cube_uv.ply", "cylinder.stl", "spot_control_mesh.obj"])
def test_real_closed_models_stay_closed(data, name):
    assert welded(ht.smooth(data / "meshes" / name)).is_watertight


def test_real_open_model_gains_no_holes(data):
    def open_edges(level):
        mesh = welded(ht.smooth(data / "meshes" / "suzanne.obj", level=level))
        return np.sum(np.bincount(mesh.edges_unique_inverse) == 1)

    assert open_edges(4) == 4 * open_edges(1) > 0


@pytest.mark.parametrize(
    ("mesh", "options", "message"),
    [
        (ht.icosahedron(), {"level": 0}, "level is 0"),
        (ht.icosahedron(), {"level": 2.5}, "level is 2.5"),
        (ht.icosahedron(), {"crease": np.nan}, "crease is nan"),
        (ht.icosahedron(3), {"level": 200}, "at most 153"),
        (trimesh.Trimesh(), {}, "no triangles"),
        (soup(np.zeros((1, 3, 3))), {}, "collapsed"),
        (soup(np.full((1, 3, 3), np.nan)), {}, "finite"),
        ([1, 2, 3], {}, "is a list"),
    ],
)
def test_bad_input(mesh, options, message):
    with pytest.raises(ht.HexterraError, match=message):
        ht.smooth(mesh, **options)
