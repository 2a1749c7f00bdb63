import sys

import numpy as np
import pytest
from grounds import rough

import hexterra as ht
from hexterra.meshes.block import closed_block
from hexterra.terrain import triangulation


def measure(terrain, mesh):
    """The worst error at any post under the mesh, and how often each cell is covered. One face at a time."""
    corners = np.dstack(terrain.post_at(*mesh.triangles[..., :2].transpose(2, 0, 1))).round()
    true_z, worst = terrain.heights.astype(float) * terrain.exaggeration, 0.0
    covered = np.zeros(np.subtract(terrain.shape, 1), int)
    for places, z in zip(corners, mesh.triangles[..., 2], strict=True):
        (left, top), (right, bottom) = places.min(axis=0).astype(int), places.max(axis=0).astype(int)
        rows, columns = np.mgrid[top : bottom + 1, left : right + 1].reshape(2, -1)
        to_weights = np.linalg.inv(np.vstack([places.T, np.ones(3)]))
        weights = to_weights @ [columns, rows, np.ones(len(rows))]
        under = weights.min(axis=0) > -1e-9
        worst = np.maximum(worst, np.abs(z @ weights - true_z[rows, columns])[under].max())
        inside = (weights + to_weights @ [[0.41421], [0.31831], [0]]).min(axis=0) > 0
        covered[rows[inside], columns[inside]] += 1
    return worst, covered


def whole_cells(heights):
    return np.isfinite(heights[1:, 1:] + heights[1:, :-1] + heights[:-1, 1:] + heights[:-1, :-1])


def holey(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(8, 45, 2)
    heights = rough(shape, random) + random.uniform(-500, 8000)
    heights[(rough(shape, random) > random.uniform(180, 310)) | (random.random(shape) < seed % 4 / 80)] = (
        np.nan
    )
    return ht.Terrain(heights, (10, 25), exaggeration=1 + seed % 3)


@pytest.mark.parametrize("shape", [(2, 2), (2, 90), (141, 7), (40, 51)])
@pytest.mark.parametrize("max_error", [0, 12])
def test_any_grid_meets_the_error_and_reports_it(shape, max_error):
    terrain = ht.Terrain(rough(shape, np.random.default_rng(1)) + 5000, (10, 25), exaggeration=2)
    mesh = ht.triangulate(terrain, max_error)
    worst, covered = measure(terrain, mesh)
    assert worst <= max(max_error, 1e-3)
    assert mesh.metadata["max_error"] == pytest.approx(worst, abs=1e-3)
    assert (covered == 1).all()
    assert (mesh.face_normals[:, 2] > 0).all()
    np.testing.assert_allclose(mesh.extents[:2], terrain.size)


@pytest.mark.parametrize("rise", [0, 0.7])
def test_a_plane_is_two_triangles(rise):
    rows, columns = np.indices((200, 300))
    assert len(ht.triangulate(ht.Terrain(100 + rise * (rows + 2 * columns), 10)).faces) == 2


@pytest.mark.parametrize("seed", range(24))
def test_holes_keep_their_outlines(seed):
    terrain = holey(seed)
    limits = [{"max_error": 2}, {"max_error": 40}, {}][seed % 3]
    mesh = ht.triangulate(terrain, **limits)
    worst, covered = measure(terrain, mesh)
    np.testing.assert_array_equal(covered, whole_cells(terrain.heights))
    assert mesh.area_faces @ mesh.face_normals[:, 2] == pytest.approx(250 * covered.sum())
    assert worst <= limits.get("max_error", 1e-2)
    assert mesh.metadata["max_error"] == pytest.approx(worst, abs=2e-3)
    assert mesh.referenced_vertices.all()


def test_an_error_that_rounding_hides_beside_a_hole_is_found(monkeypatch):
    monkeypatch.setattr(triangulation, "_PIN_HEIGHTS", 1e9 * triangulation._PIN_HEIGHTS)  # To make it common.
    for seed in range(150):
        heights = np.zeros((8, 12 + seed // 8))
        heights[2:5, 5], heights[0, 2 + seed % 8] = np.nan, 50
        terrain = ht.Terrain(heights, 10)
        assert measure(terrain, ht.triangulate(terrain, 1))[0] <= 1


def test_an_outline_that_does_not_come_out_whole_is_an_error(monkeypatch):
    monkeypatch.setattr(triangulation, "_PIN_HEIGHTS", np.full((2, 2), 256.0))
    monkeypatch.setattr(triangulation, "_GUIDE_HEIGHTS", (256, 256))
    with pytest.raises(ht.HexterraError, match="No mesh was found"):
        ht.triangulate(holey(1))


@pytest.mark.parametrize("budget", [2, 3, 100, 101])
def test_the_budget_is_kept_and_used(budget):
    terrain = ht.Terrain(rough((40, 50), np.random.default_rng(2)), 10)
    mesh = ht.triangulate(terrain, 0.1, budget)
    assert budget - 1 <= len(mesh.faces) <= budget
    assert mesh.metadata["max_error"] == pytest.approx(measure(terrain, mesh)[0], abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_a_budget_too_small_for_the_outlines_names_one_that_serves(seed):
    terrain = holey(4 * seed + 1)
    with pytest.raises(ht.HexterraError, match="--fill-voids") as refusal:
        ht.triangulate(terrain, max_triangles=2)
    needed = int(str(refusal.value).split(" take ")[1].split()[0].replace(",", ""))
    for budget in (needed, needed + 11):
        mesh = ht.triangulate(terrain, max_triangles=budget)
        assert needed <= len(mesh.faces) <= budget
        np.testing.assert_array_equal(measure(terrain, mesh)[1], whole_cells(terrain.heights))


def test_the_default_budget_makes_room_for_outlines(monkeypatch):
    monkeypatch.setattr(triangulation, "DEFAULT_TRIANGLES", 10)
    terrain = holey(3)
    np.testing.assert_array_equal(measure(terrain, ht.triangulate(terrain))[1], whole_cells(terrain.heights))


@pytest.mark.parametrize("seed", range(16))
def test_a_block_is_watertight_and_holds_the_volume_under_the_ground(seed):
    import trimesh

    terrain = holey(seed) if seed else ht.Terrain(rough((20, 31), np.random.default_rng(0)), (7.3, 11.1))
    ground, floor_z = ht.triangulate(terrain, 10), terrain.height_range[0] - 5
    block = closed_block(ground.vertices, ground.faces, floor_z)
    solid = trimesh.Trimesh(block.vertices.astype(np.float32), block.faces)  # Welded by position, as STL is.
    assert solid.is_watertight and solid.is_winding_consistent
    columns = ground.area_faces * ground.face_normals[:, 2] * (ground.triangles_center[:, 2] - floor_z)
    assert solid.volume == pytest.approx(columns.sum(), rel=1e-3)


def cliff(shape):
    rows, columns = np.indices(shape)
    return 100.0 * (rows > 0.7 * columns + shape[0] / 9)


@pytest.mark.parametrize("feature", ["cliff", "coast", "voids"])
def test_the_first_vertices_are_spread_along_a_long_feature(feature):
    """Vertices are in the order of insertion. To creep along the feature would take cubic time."""
    heights = cliff((1025, 1025))
    if feature == "coast":
        heights[heights > 0] = np.nan
    if feature == "voids":
        heights[:] = np.where(np.random.default_rng(0).random(heights.shape) < 0.002, np.nan, 0)
    x, y, _ = ht.triangulate(ht.Terrain(heights, 1), 1).vertices[:250].T
    is_inside = np.maximum(np.abs(x), np.abs(y)) < 500
    assert np.diff(np.sort([-512, *x[is_inside], 512])).max() < 270
    assert feature != "voids" or np.histogram2d(x, y, 3, [(-512, 512)] * 2)[0].min() > 5


@pytest.mark.parametrize("seed", range(9))
def test_guides_on_a_crease_keep_the_error_and_the_budget(seed, monkeypatch):
    monkeypatch.setattr(triangulation, "_STRETCH", 8)
    monkeypatch.setattr(triangulation, "_BUDGET_PER_GUIDE", 40)
    heights = cliff((41 + seed, 50)) + rough((41 + seed, 50), np.random.default_rng(seed)) / 100
    if seed > 5:
        heights[15:19, 10:25] = np.nan
    terrain, limits = (
        ht.Terrain(heights, 10),
        [{"max_error": 0}, {"max_error": 1}, {"max_triangles": 400}][seed % 3],
    )
    mesh = ht.triangulate(terrain, **limits)
    worst, covered = measure(terrain, mesh)
    np.testing.assert_array_equal(covered, whole_cells(heights))
    assert mesh.metadata["max_error"] == pytest.approx(worst, abs=2e-3)
    assert worst <= limits.get("max_error", 100) + 1e-3 and len(mesh.faces) <= limits.get(
        "max_triangles", 10**6
    )


def test_hopelessly_many_holes_are_refused_before_any_work(monkeypatch):
    monkeypatch.setattr(triangulation, "MAX_TRIANGLES", 50)
    monkeypatch.setattr(triangulation, "_refine", None)
    with pytest.raises(ht.HexterraError, match="too many holes"):
        ht.triangulate(holey(3))


def test_an_outline_is_whole_where_a_pin_lies_in_line_between_two_of_its_height(data):
    terrain = ht.Terrain.open(data / "formats" / "sfincs_dep.tif")
    worst, covered = measure(terrain, ht.triangulate(terrain, 1))
    np.testing.assert_array_equal(covered, whole_cells(terrain.heights))
    assert worst <= 1


def test_a_real_tile_with_voids(data):
    terrain = ht.Terrain.open(data / "dems" / "N42E001.hgt.zip")
    heights = terrain.heights
    row, column = np.maximum(np.argwhere(np.isnan(heights))[0] - 30, 0)
    piece = ht.Terrain(heights[row : row + 100, column : column + 100], terrain.cell_size)
    worst, covered = measure(piece, ht.triangulate(piece, 25))
    assert worst <= 25
    np.testing.assert_array_equal(covered, whole_cells(piece.heights))


@pytest.mark.parametrize(
    ("limit", "value", "arguments", "advice"),
    [
        ("MAX_POSTS", 100, {}, "--bounds"),
        ("MAX_TRIANGLES", 50, {"max_error": 0.1}, "Allow"),
        ("MAX_POSTS", 10**6, {"max_error": -1}, "max_error"),
        ("MAX_POSTS", 10**6, {"max_error": np.nan}, "max_error"),
        ("MAX_POSTS", 10**6, {"max_triangles": 1}, "max_triangles"),
    ],
)
def test_refusals(monkeypatch, limit, value, arguments, advice):
    monkeypatch.setattr(triangulation, limit, value)
    with pytest.raises(ht.HexterraError, match=advice):
        ht.triangulate(ht.Terrain(rough((20, 20), np.random.default_rng(0)), 10), **arguments)


def test_posts_that_make_no_cell_are_refused():
    with pytest.raises(ht.HexterraError, match="--fill-voids"):
        ht.triangulate(ht.Terrain(np.where(np.indices((6, 6)).sum(axis=0) % 2, 1, np.nan), 10))


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pydelatin", None)
    with pytest.raises(ht.HexterraError, match=r'pip install "\.\[mesh\]"'):
        ht.triangulate(ht.Terrain(np.zeros((2, 2)), 10))
