"""Models through the real shaders."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from model_scenes import GREY, VOID, draw_with
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial, SimpleMaterial

import hexterra as ht
from hexterra.meshes.pn_triangles import bends, edge_controls
from hexterra.meshes.topology import EDGE_ENDS
from hexterra.rendering.models import models as model_pass
from hexterra.rendering.settings import SHOW_MODES

SIDE = 161
ABOVE = ht.Camera((0, 0, 5), (0, 0, 0), ortho_height=2)


def draw(models, camera, pixels=2.0, show="albedo", supersample=1):
    with ht.Renderer((SIDE, SIDE), ht.ErrorLod(pixels), supersample, cache=False) as renderer:
        return draw_with(renderer, models, camera, show)


def seen_points(frame, camera):
    """World positions and normals of the pixels that show a model, in perspective."""
    rows, columns = np.nonzero(frame.layer == 253)
    across = (
        (np.column_stack([columns, rows]) + 0.5 - SIDE / 2) * 2 * np.tan(np.radians(camera.fov) / 2) / SIDE
    )
    rays = np.column_stack([across, np.ones(len(rows))]) @ camera.axes
    return camera.eye + rays * frame.depth[rows, columns, None], frame.normal[rows, columns]


def cameras(count, distances, seed=1):
    random = np.random.default_rng(seed)
    for direction in trimesh.unitize(random.normal(size=(count, 3))):
        yield ht.Camera(tuple(direction * random.uniform(*distances)), (0, 0, 0), roll=random.uniform(0, 360))


def lump(seed):
    """A closed mesh with creases and smooth edges, whose triangles share no vertex, as along UV seams."""
    mesh, random = ht.icosahedron(1), np.random.default_rng(seed)
    corners = (mesh.vertices * random.uniform(0.75, 1.1, (len(mesh.vertices), 1)))[mesh.faces].reshape(-1, 3)
    visual = TextureVisuals(uv=random.random((len(corners), 2)))
    return trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3), visual=visual, process=False)


def square(visual=None, **options):
    corners = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    return trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], visual=visual, process=False, **options)


def textured_square(material):
    return square(TextureVisuals(uv=[(0, 0), (1, 0), (1, 1), (0, 1)], material=material))


def test_an_octant_has_the_published_position_and_normal():
    octant = trimesh.Trimesh(np.eye(3), [(0, 1, 2)], vertex_normals=np.eye(3), process=False)
    frame = draw([ht.Model(octant)], ht.Camera((0.655, 0.393, 2), (0.655, 0.393, 0), ortho_height=0.1), 0.05)
    assert 2 - frame.depth[SIDE // 2, SIDE // 2] == pytest.approx(0.262, abs=1e-3)
    np.testing.assert_allclose(frame.normal[SIDE // 2, SIDE // 2], (0.83303, 0.46552, 0.29891), atol=1e-3)


@pytest.mark.parametrize(
    ("far_normal", "height", "normal"),
    [((-0.6, 0, 0.8), 0, (-0.24254, 0, 0.97014)), ((0.6, 0, 0.8), 0.12, (0, 0, 1))],
)
def test_the_middle_of_an_edge(far_normal, height, normal):
    normals = [(-0.6, 0, 0.8), far_normal, (0, 0, 1)]
    mesh = trimesh.Trimesh(
        [(0, 0, 0), (1, 0, 0), (0.5, 1, 0)], [(0, 1, 2)], vertex_normals=normals, process=False
    )
    frame = draw([ht.Model(mesh)], ht.Camera((0.5, 1e-4, 2), (0.5, 1e-4, 0), ortho_height=0.01), 0.05)
    assert 2 - frame.depth[SIDE // 2, SIDE // 2] == pytest.approx(height, abs=1e-3)
    np.testing.assert_allclose(frame.normal[SIDE // 2, SIDE // 2], normal, atol=2e-3)


@pytest.mark.parametrize(
    ("subdivisions", "smooth", "error"), [(0, False, 0.20535), (0, True, 0.05892), (1, True, 0.00636)]
)
def test_the_icosahedron_against_the_sphere(subdivisions, smooth, error):
    camera = ht.Camera((1, -2, 1.5), (0, 0, 0))
    frame = draw([ht.Model(ht.icosahedron(subdivisions), smooth=smooth)], camera, 0.05)
    radii = np.linalg.norm(seen_points(frame, camera)[0], axis=1)
    assert np.abs(radii - 1).max() == pytest.approx(error, abs=5e-4)


@pytest.mark.parametrize("mesh", [lump(1), trimesh.creation.cylinder(0.7, 1.2, sections=7)])
def test_the_surface_is_that_of_smooth(mesh):
    (fine,) = ht.smooth(mesh.scene(), level=24, crease=55).geometry.values()
    for camera in cameras(2, (2.6, 3)):
        drawn = draw([ht.Model(mesh, crease=55)], camera, 0.05)
        expected = draw([ht.Model(fine, smooth=False, crease=0)], camera)
        both = (drawn.layer == 253) & (expected.layer == 253)
        assert (drawn.layer != expected.layer).mean() < 1e-3
        assert np.percentile(np.abs(drawn.depth[both] - expected.depth[both]), 99) < 2e-3
        points, normals = seen_points(drawn, camera)
        nearest = fine.vertex_normals[KDTree(fine.vertices).query(points)[1]]
        assert np.percentile((normals * nearest).sum(axis=1), 15) > 0.998


def worst_error_px(mesh, camera, pixel_errors):
    """For each setting, how far the drawn surface lies from a very fine one, on screen."""
    fine = ht.smooth(mesh, level=int(np.sqrt(150_000 / len(mesh.faces))))
    tree = KDTree(fine.triangles_center)
    for pixels in pixel_errors:
        frame = draw([ht.Model(mesh)], camera, pixels)
        points = seen_points(frame, camera)[0]
        nearest = tree.query(points)[1]
        errors_m = np.abs(((points - tree.data[nearest]) * fine.face_normals[nearest]).sum(axis=1))
        yield (
            np.max(errors_m / frame.depth[frame.layer == 253]) * SIDE / 2 / np.tan(np.radians(camera.fov) / 2)
        )


@pytest.mark.parametrize(("subdivisions", "distance", "fov"), [(0, 2.2, 60), (0, 60, 2), (1, 60, 2)])
def test_the_pixel_error_is_honoured(subdivisions, distance, fov):
    camera, settings = (
        ht.Camera((0.6 * distance, -0.8 * distance, 0.3), (0, 0, 0), fov),
        np.geomspace(0.3, 6, 6),
    )
    shares = list(worst_error_px(ht.icosahedron(subdivisions), camera, settings)) / settings
    assert 0.2 < shares.max() < 1


def test_nothing_pops_as_the_camera_draws_near():
    model, samples, counts = ht.Model("icosahedron"), [], set()
    with ht.Renderer((SIDE, SIDE), ht.ErrorLod(1.5)) as renderer:
        for height in np.geomspace(30, 2.2, 90):
            camera = ht.Camera((0.1, 0.2, 5), (0.1, 0.2, 0), ortho_height=height)
            frame = draw_with(renderer, [model], camera)
            samples.append((frame.depth[SIDE // 2, SIDE // 2], SIDE / height))
            counts.add(frame.triangles)
    depths, pixels_per_m = np.array(samples).T
    assert len(counts) > 2
    assert np.abs(np.diff(depths) * pixels_per_m[1:]).max() < 0.1


def assert_sealed(model, inside, seed):
    """From inside a closed mesh, any crack shows the sky."""
    random = np.random.default_rng(seed)
    with ht.Renderer((400, 400), ht.ErrorLod(random.uniform(1, 6))) as renderer:
        for direction in random.normal(size=(10, 3)):
            eye = inside + random.uniform(-0.05, 0.05, 3) * model.radius_m
            camera = ht.Camera(tuple(eye), tuple(eye + direction), 100)
            assert draw_with(renderer, [model], camera).depth.max() < 1e3


@pytest.mark.parametrize("seed", range(3))
def test_hard_edges_and_seams_do_not_crack(seed):
    place = np.array([3e4, -5e4, 4e3]) * seed
    scale, rotation = (3, 3 + seed, 3 - seed), (70 * seed, -25 * seed, 40 * seed)
    assert_sealed(ht.Model(lump(seed), tuple(place), scale, rotation, crease=35), place, seed)


@pytest.mark.parametrize("name", ["cube_uv.ply", "cylinder.stl", "spot_control_mesh.obj"])
def test_real_closed_meshes_do_not_crack(data, name):
    model = ht.Model(data / "meshes" / name, scale=10)
    assert_sealed(model, model.centre, 7)


def test_both_sides_of_an_edge_bend_by_the_same_bits():
    (patches,) = ht.Model(lump(4), crease=35).shape.patches
    ends = patches.positions[:, EDGE_ENDS]
    edge_bends, _ = bends(
        patches.positions, edge_controls(ends, patches.normals[:, EDGE_ENDS], patches.neighbour_normals)
    )
    edges = np.sort(patches.places[:, EDGE_ENDS], axis=-1).reshape(-1, 2)
    assert len(np.unique(np.column_stack([edges, edge_bends.ravel()]), axis=0)) == len(edges) // 2


def test_a_cube_stays_a_cube():
    for camera in cameras(3, (3, 4)):
        frame = draw([ht.Model(trimesh.creation.box(), scale=2, rotation=90)], camera)
        points, normals = seen_points(frame, camera)
        np.testing.assert_allclose(np.abs(points).max(axis=1), 1, atol=1e-3)
        np.testing.assert_allclose((points * normals).sum(axis=1), 1, atol=1e-3)


def test_rotation_is_anticlockwise_about_the_origin_of_the_mesh():
    mesh = trimesh.creation.box(bounds=[(1, -0.1, 0), (1.2, 0.1, 0.2)])
    camera = ht.Camera((5, 6, 12), (5, 6, 7))
    points, _ = seen_points(
        draw([ht.Model(mesh, (5, 5, 7), 2, 90)], replace(camera, fov=70)), replace(camera, fov=70)
    )
    np.testing.assert_allclose(np.median(points, axis=0), (5, 7.2, 7.4), atol=0.05)


@pytest.mark.parametrize("smooth", [True, False])
def test_a_ball_that_is_stretched_and_turned_is_an_ellipsoid(smooth):
    """The mesh's centre is off its origin, and SciPy's lower-case angles are about the world's axes."""
    ball, random = ht.icosahedron(3 if smooth else 4), np.random.default_rng(5)
    mesh = trimesh.Trimesh(
        np.add(ball.vertices, (1, 0, 2)), ball.faces, vertex_normals=ball.vertices, process=False
    )
    for camera in cameras(4, (3, 4)):
        scale, angles = random.permutation([0.4, 0.8, 1.5]), random.uniform(-180, 180, 3)
        turn = Rotation.from_euler("xyz", angles, degrees=True)
        model = ht.Model(mesh, -turn.apply(scale * (1, 0, 2)), scale, angles, smooth=smooth)
        points, normals = seen_points(draw([model], camera, 0.05), camera)
        on_ball = turn.inv().apply(points) / scale
        assert len(points) > 1000
        np.testing.assert_allclose(np.linalg.norm(on_ball, axis=1), 1, atol=3e-3)
        cosines = (normals * trimesh.unitize(turn.apply(on_ball / scale))).sum(axis=1)
        assert np.degrees(np.arccos(np.percentile(cosines, 0.5))) < (2 if smooth else 9)


@pytest.mark.parametrize("smooth", [True, False])
def test_a_normal_map_turns_with_the_model_and_only_shades(smooth):
    texel = np.array([180, 100, 240])  # It leans toward the picture's right and its bottom.
    material = PBRMaterial(normalTexture=Image.fromarray(np.full((4, 4, 3), texel, np.uint8)))
    turn = Rotation.from_euler("xyz", (20, -10, 70), degrees=True)
    model = ht.Model(textured_square(material), scale=(2, 3, 1), rotation=(20, -10, 70), smooth=smooth)
    frame = draw([model], ABOVE, show="normals")
    expected = turn.apply(trimesh.unitize(texel / 127.5 - 1))
    assert np.abs(frame.color / 127.5 - 1 - expected).max() < 0.01
    assert np.abs(frame.normal - turn.apply((0, 0, 1))).max() < 1e-3


def test_models_stand_on_the_drawn_ground_and_are_numbered_apart_from_the_scatter():
    terrain = ht.Terrain(np.tile(np.arange(9.0) * 40, (9, 1)), 30, exaggeration=1.5)
    places = [(-6.0, 3.0), (1.0, -5.0), (7.0, 6.0)]
    post = trimesh.creation.box(bounds=[(-1, -1, 0), (1, 1, 20)])
    scene = ht.Scene(
        terrain,
        [ht.Layer(GREY.changed(relief=1))],
        models=[ht.Model(post, place) for place in places],
        scatter=[ht.Scatter(trimesh.creation.box((2, 2, 2)), 500)],
    )
    camera = ht.Camera((0, 0, 500), (0, 0, 0), ortho_height=20)
    with ht.Renderer((40, 40), cache=False) as renderer:
        frame = renderer.render(scene, camera, show="albedo", outputs=("layer", "instance"))
    x, y = np.transpose(places)
    at = (20 - 2 * y).astype(int), (20 + 2 * x).astype(int)
    np.testing.assert_allclose(500 - frame.depth[at] - 20, scene.height_at(x, y), atol=1e-3)
    assert np.abs(scene.height_at(x, y) - terrain.height_at(x, y)).max() > 0.1
    assert frame.instance[at].tolist() == [1, 2, 3]
    assert np.bincount(frame.instance.clip(0, 4).ravel())[1:4].tolist() == [16, 16, 16]
    assert frame.instance[frame.instance > 3].min() >= 2**26
    np.testing.assert_array_equal(frame.instance > 0, frame.layer == 253)


def test_a_model_far_from_the_origin_is_as_exact():
    far = np.array([4e6, -7e6, 8e3])
    mesh = ht.icosahedron(1)
    shifted = trimesh.Trimesh(mesh.vertices + far, mesh.faces, vertex_normals=mesh.vertices, process=False)
    near = draw([ht.Model(mesh)], ht.Camera((1, -2, 1.5), (0, 0, 0)))
    camera = ht.Camera(tuple(np.add(far, (1, -2, 1.5))), tuple(far))
    for model in (ht.Model(mesh, tuple(far)), ht.Model(shifted)):
        np.testing.assert_allclose(draw([model], camera).depth, near.depth, atol=1e-3)


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("side", [1, -1])
def test_an_open_mesh_shows_both_sides(side, smooth):
    frame = draw([ht.Model(square(), smooth=smooth)], ht.Camera((0, 0, side), (0, 0, 0)))
    np.testing.assert_allclose(frame.normal, np.broadcast_to((0, 0, side), frame.normal.shape), atol=1e-4)


def test_a_texture_is_upright_and_keeps_its_colours():
    quarters = np.array([[(200, 30, 30), (30, 200, 30)], [(30, 30, 200), (128, 128, 128)]], np.uint8)
    image = Image.fromarray(quarters.repeat(8, 0).repeat(8, 1))
    frame = draw([ht.Model(textured_square(PBRMaterial(baseColorTexture=image)))], ABOVE)
    np.testing.assert_allclose(frame.color[40::80, 40::80], quarters, atol=2)


def test_a_fine_texture_averages_in_linear_light():
    checker = Image.fromarray((np.indices((1024, 1024)).sum(axis=0) % 2 * 255).astype(np.uint8))
    frame = draw([ht.Model(textured_square(PBRMaterial(baseColorTexture=checker)))], ABOVE)
    np.testing.assert_allclose(frame.color, 188, atol=3)


def test_a_masked_texture_is_cut_out():
    texels = np.full((16, 16, 4), 255, np.uint8)
    texels[:, :8, 3] = 0
    material = PBRMaterial(baseColorTexture=Image.fromarray(texels), alphaMode="MASK")
    assert list(draw([ht.Model(textured_square(material))], ABOVE).layer[20, 40::80]) == [255, 253]


@pytest.mark.parametrize(
    ("mesh", "material", "expected"),
    [
        (square(vertex_colors=[(200, 100, 50, 255)] * 4), None, (200, 100, 50)),
        (textured_square(SimpleMaterial(diffuse=(200, 100, 50, 255))), None, (200, 100, 50)),
        (textured_square(PBRMaterial(baseColorFactor=(128, 55, 255, 255))), None, (188, 128, 255)),
        (square(vertex_colors=[(200, 100, 50, 255)] * 4), GREY, (128, 128, 128)),
    ],
)
def test_plain_colours(mesh, material, expected):
    np.testing.assert_allclose(
        draw([ht.Model(mesh, material=material)], ABOVE).color[80, 80], expected, atol=2
    )


def test_each_instance_has_its_own_material():
    levels, mesh = (60, 120, 240), square()
    paints = [ht.Material(np.full((4, 4, 3), level, np.uint8)) for level in levels]
    models = [ht.Model(mesh, (0.6 * x - 0.6, 0, 0), 0.2, material=paint) for x, paint in enumerate(paints)]
    np.testing.assert_allclose(draw(models, ABOVE).color[80, 32::48, 0], levels, atol=1)


@pytest.mark.parametrize("show", SHOW_MODES)
def test_every_show_mode_draws_the_model_and_keeps_its_depth(show):
    model = ht.Model("icosahedron", material=GREY.changed(tiling=ht.Tiling()) if show == "hex" else None)
    camera, supersample = ht.Camera((0, -5, 0), (0, 0, 0), ortho_height=2), 2 if show == "shaded" else 1
    frame = draw([model], camera, show=show, supersample=supersample)
    np.testing.assert_allclose(frame.depth, draw([model], camera).depth, atol=1e-4)
    # In the views of light, a model's unlit side is as black as the sky.
    assert (frame.color != frame.color[0, 0]).any(axis=-1)[frame.layer == 253].mean() > 0.4


def test_a_mesh_is_uploaded_once_however_it_moves(tmp_path, monkeypatch):
    uploads, upload = [], model_pass.upload
    monkeypatch.setattr(model_pass, "upload", lambda shape: uploads.append(1) or upload(shape))
    trimesh.creation.box().export(tmp_path / "box.stl")
    with ht.Renderer((9, 9)) as renderer:
        for z in range(3):
            models = [ht.Model(tmp_path / "box.stl", (x, 0, z)) for x in range(3)]
            assert draw_with(renderer, models, ABOVE).depth[4, 4] == pytest.approx(4.5 - z)
    assert len(uploads) == 1


def test_a_mesh_that_has_changed_is_prepared_again():
    mesh = square()
    before = ht.Model(mesh)
    mesh.vertices += (0, 0, 1)
    assert [draw([model], ABOVE).depth[80, 80] for model in (before, ht.Model(mesh))] == pytest.approx([5, 4])


@pytest.mark.parametrize("unit", [1e-4, 1, 1e5])
def test_the_studio_frames_a_model_of_any_size(unit, tmp_path):
    trimesh.creation.box(bounds=np.array([(7, 8, 9), (8, 10, 12)]) * unit).export(tmp_path / "box.stl")
    layer = ht.render(
        tmp_path / "box.stl", size=(160, 90), supersample=1, show="albedo", outputs=("layer",)
    ).layer
    rows, columns = np.nonzero(layer == 253)
    assert (rows.min(), rows.max()) == pytest.approx((9, 80), abs=2)
    assert columns.mean() == pytest.approx(80, abs=8)
    assert set(np.unique(layer)) == {0, 253}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ht.Model("icosahedron", scale=0), "scale is 0"),
        (lambda: ht.Model("icosahedron", (0,)), "position"),
        (lambda: ht.Model("icosahedron", scale=(1, -1, 1)), "scale is -1"),
        (lambda: ht.Model("icosahedron", rotation=(0, 90)), "rotation.*3"),
        (lambda: replace(VOID, models=[ht.Model("icosahedron", (5, 0))]), r"models\[0\] has no ground"),
        (lambda: ht.Model("icosahedron", material="rock"), "give a Material"),
        (lambda: ht.Model(np.eye(3)), "give a path"),
        (lambda: ht.Model("missing.obj"), "missing.obj"),
        (lambda: ht.Model(trimesh.Trimesh(np.zeros((3, 3)), [(0, 1, 2)], process=False)), "collapsed"),
        (lambda: replace(VOID, models=ht.Model("icosahedron")), "give a list"),
        (lambda: ht.model_scene("cow.obj", subdivisions=1), "only the built-in"),
        (lambda: ht.render("icosahedron", exaggeration=2), "exaggeration"),
        (lambda: ht.render(np.zeros((4, 4)), crease=20), "options for a model"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ht.HexterraError, match=message):
        make()


def test_each_of_240_materials_keeps_its_colour():
    terrain, colors = ht.Terrain(np.zeros((4, 4)), 200), [(index, 255 - index, 0) for index in range(241)]
    paints = [ht.Material(np.full((2, 2, 3), color, np.uint8), tiling=None) for color in colors]
    rows, columns = np.divmod(np.arange(241), 16)
    places = np.column_stack([20 * columns - 150, 20 * rows - 150, np.full(241, 9)])
    models = [
        ht.Model("icosahedron", place, 9, material=paint) for place, paint in zip(places, paints, strict=True)
    ]
    scene = replace(VOID, terrain=terrain, models=models[:240])
    frame = ht.render(scene, view="top", size=(300, 300), show="albedo", supersample=1, outputs=("layer",))
    np.testing.assert_allclose(frame.color[225 - 10 * rows, 75 + 10 * columns][:240], colors[:240], atol=1)
    with pytest.raises(ht.HexterraError, match="241 materials"):
        ht.Scene(terrain, models=models)
