from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image
from typer.testing import CliRunner

import hexterra as ht
from hexterra.cli.main import app
from hexterra.materials.color import linear_from_srgb
from hexterra.meshes.io.names import SUFFIXES
from hexterra.meshes.io.reading import read_model
from hexterra.meshes.io.writing import write_model
from hexterra.meshes.looks import look_of
from hexterra.meshes.parts import parts_of

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
PIXELS = np.random.default_rng(0).integers(0, 255, (4, 4, 3), np.uint8)


def smooth(*arguments):
    return CliRunner().invoke(app, ["smooth", *map(str, arguments)], catch_exceptions=False)


def triangles(path):
    return np.concatenate([part.vertices[part.faces] for part in read_model(path)])


def image_and_tint(material):
    if hasattr(material, "image"):
        return material.image, material.diffuse
    return material.baseColorTexture, material.baseColorFactor


@pytest.fixture
def textured(tmp_path):
    for folder in ("models", "maps"):
        (tmp_path / folder).mkdir()
    Image.fromarray(PIXELS).save(tmp_path / "maps" / "old paint.png")
    (tmp_path / "models" / "a.mtl").write_text("\ufeffnewmtl ../x\nmap_Kd ..\\maps\\old paint.png\n", "utf-8")
    (tmp_path / "models" / "a.obj").write_text("mtllib a.mtl\nusemtl ../x\n" + SQUARE)
    return tmp_path / "models" / "a.obj"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_command_keeps_pose_uvs_and_texture(textured, tmp_path, suffix):
    output = tmp_path / "out" / f"my model{suffix}"
    assert "32 triangles" in smooth(textured, "-o", output, "--level", 4).output
    (part,) = read_model(output, z_up=True)
    assert np.ptp(part.vertices, axis=0).tolist() == [1, 0, 2]
    if suffix != ".stl":
        image, tint = image_and_tint(part.material)
        np.testing.assert_allclose(part.uvs * (1, 2), part.vertices[:, ::2], atol=1e-6)
        assert np.array_equal(image.convert("RGB"), PIXELS)
        assert tint.tolist() == [255] * 4
    if suffix.startswith(".gl"):
        assert part.material.metallicFactor == 0


@pytest.mark.parametrize("suffix", [".obj", ".glb", ".ply"])
@pytest.mark.parametrize("with_uvs", [False, True])
def test_vertex_colours_survive(tmp_path, suffix, with_uvs):
    coloured = "v 0 0 0 0 0 1\nv 1 0 0 1 0 1\nv 0 1 0 0 1 1\n"
    faces = "vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3" if with_uvs else "f 1 2 3"
    (tmp_path / "a.obj").write_text(coloured + faces)
    smooth(tmp_path / "a.obj", "-o", tmp_path / f"b{suffix}", "--level", 3)
    (part,) = read_model(tmp_path / f"b{suffix}", z_up=True)
    srgb = part.vertices[:, ::2]
    stays_linear = hasattr(part.material, "baseColorFactor")
    np.testing.assert_allclose(
        part.colors[:, :2], 255 * (linear_from_srgb(srgb) if stays_linear else srgb), atol=1
    )
    assert (part.uvs is not None) == with_uvs


@pytest.mark.parametrize("suffix", [".obj", ".glb", ".ply"])
def test_normals_are_written_as_they_are(tmp_path, suffix):
    (tmp_path / "a.obj").write_text(SQUARE)
    (square,) = read_model(tmp_path / "a.obj")
    write_model(tmp_path / f"b{suffix}", [replace(square, normals=np.tile([0.6, 0, 0.8], (4, 1)))])
    np.testing.assert_allclose(read_model(tmp_path / f"b{suffix}")[0].normals, [[0.6, 0, 0.8]] * 4, atol=1e-6)


@pytest.mark.parametrize("suffixes", [[".ply"], [".glb"], [".glb", ".obj"], [".glb", ".ply"]])
def test_a_material_is_drawn_in_the_same_colour_in_every_format(tmp_path, suffixes):
    (tmp_path / "a.mtl").write_text("newmtl brown\nKd 0.6 0.4 0.2\n")
    (path := tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl brown\n" + SQUARE)
    for suffix in suffixes:
        write_model(converted := tmp_path / f"b{suffix}", read_model(path))
        path = converted
    frame = ht.render(path, size=(32, 32), show="albedo", supersample=1, outputs=("layer",))
    np.testing.assert_allclose(np.median(frame.color[frame.layer == 253], axis=0), (153, 102, 51), atol=2)


def test_parts_that_share_a_material_share_its_files(textured, tmp_path):
    write_model(tmp_path / "out" / "b.obj", read_model(textured) * 3)
    assert sorted(path.suffix for path in (tmp_path / "out").iterdir()) == [".mtl", ".obj", ".png"]


@pytest.mark.parametrize("suffix", [".obj", ".glb"])
def test_materials_stay_apart(tmp_path, suffix):
    (tmp_path / "a.mtl").write_text("newmtl r\nKa 1 0 0\nKd 1 0 0\nnewmtl b\nKa 0 0 1\nKd 0 0 1\n")
    faces = "usemtl r\nf 1 2 3\nusemtl b\nf 1 4 2"
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 -1 0\n" + faces)
    smooth(tmp_path / "a.obj", "-o", tmp_path / f"b{suffix}")
    parts = sorted(read_model(tmp_path / f"b{suffix}"), key=lambda part: part.vertices[:, 1].mean())
    assert [image_and_tint(part.material)[1][:3].tolist() for part in parts] == [[0, 0, 255], [255, 0, 0]]


@pytest.mark.parametrize(
    "content",
    [
        SQUARE.encode("utf-8-sig"),
        SQUARE.replace("\n", "\r\n").encode(),
        SQUARE.replace("\n", "\r").encode(),
        SQUARE.replace(" ", "\t").encode(),
        SQUARE.replace("\n", " # façade\n  ").encode("cp1252"),
        SQUARE.replace("2/2 ", "2/2 \\\n").encode(),
        SQUARE.replace("1/1 2/2 3/3 4/4", "-4/-4 -3/-3 -2/-2 -1/-1\nv 9 9 9\nvt 9 9").encode(),
    ],
)
def test_obj_as_people_save_it(tmp_path, content):
    (tmp_path / "clean.obj").write_text(SQUARE)
    (tmp_path / "saved.OBJ").write_bytes(content)
    assert np.array_equal(triangles(tmp_path / "saved.OBJ"), triangles(tmp_path / "clean.obj"))


@pytest.mark.parametrize(
    ("suffix", "extents"), [(".glb", [1, 3, 2]), (".obj", [1, 3, 2]), (".stl", [1, 2, 3])]
)
def test_y_up_formats_can_be_stood_upright(tmp_path, suffix, extents):
    trimesh.creation.box(bounds=[[0, 0, 0], [1, 2, 3]]).export(tmp_path / f"a{suffix}")
    (part,) = read_model(tmp_path / f"a{suffix}", z_up=True)
    assert np.ptp(part.vertices, axis=0).tolist() == extents
    assert part.vertices[:, 2].min() == 0


def test_missing_texture_is_named_and_can_be_supplied(textured, tmp_path):
    moved = (tmp_path / "maps" / "old paint.png").rename(tmp_path / "moved.png")
    assert "old paint.png, which is not beside it" in smooth(textured, "-o", tmp_path / "b.glb").output
    smooth(textured, "-o", tmp_path / "b.glb", "--texture", moved)
    assert np.array_equal(read_model(tmp_path / "b.glb")[0].material.baseColorTexture, PIXELS)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("keep", [0, 0.02, 0.9])
def test_cut_off_files_are_refused(tmp_path, suffix, keep):
    path = tmp_path / f"a{suffix}"
    trimesh.creation.box().export(tmp_path / "box.stl")
    smooth(tmp_path / "box.stl", "-o", path)
    content = path.read_bytes()
    # Nothing in an OBJ says how many faces it should have, so that is cut before them.
    path.write_bytes(content[: int(keep * (content.index(b"\nf ") if suffix == ".obj" else len(content)))])
    with pytest.raises(ht.HexterraError, match=path.name):
        read_model(path)


def test_failed_write_leaves_earlier_files(textured, tmp_path):
    (tmp_path / "b.obj").write_text("earlier")
    (tmp_path / "b.mtl").mkdir()
    with pytest.raises(ht.HexterraError, match="Cannot write"):
        write_model(tmp_path / "b.obj", read_model(textured))
    assert (tmp_path / "b.obj").read_text() == "earlier"
    with pytest.raises(ht.HexterraError, match="end the name in"):
        smooth(textured, "-o", tmp_path / "b.fbx")


def test_real_scene_keeps_its_parts_and_pose(data, tmp_path):
    smooth(data / "meshes" / "alien.glb", "-o", tmp_path / "a.glb", "--level", 1)
    before, after = trimesh.load(data / "meshes" / "alien.glb"), trimesh.load(tmp_path / "a.glb")
    np.testing.assert_allclose(after.bounds, before.bounds, atol=1e-6)
    materials = [sorted(m.visual.material.name for m in scene.geometry.values()) for scene in (before, after)]
    assert materials[0] == materials[1]


def test_a_scan_far_from_its_origin_is_not_rounded(tmp_path):
    (part,) = parts_of(ht.icosahedron().apply_translation((5e5, 5.2e6, 800)))
    with pytest.raises(ht.HexterraError, match=r"steps of 0\.5"):
        write_model(tmp_path / "a.glb", [part])
    write_model(tmp_path / "a.obj", [part])
    np.testing.assert_allclose(triangles(tmp_path / "a.obj"), part.vertices[part.faces], atol=1e-6, rtol=0)


def test_a_ply_file_has_a_texture_for_each_face_and_bytes_as_floats(tmp_path):
    for name in ("red", "blue"):
        Image.new("RGB", (2, 2), name).save(tmp_path / f"{name}.png")
    (tmp_path / "a.ply").write_text(
        "ply\nformat ascii 1.0\ncomment TextureFile red.png\ncomment TextureFile blue.png\nelement vertex 4\n"
        + "".join(f"property float {name}\n" for name in ("x", "y", "z", "red", "green", "blue"))
        + "element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n"
        "property int texnumber\nend_header\n"
        + "".join(f"{x} {y} 0 200 100 0\n" for x, y in np.ndindex(2, 2))
        + "3 0 1 2 6 0 0 1 0 1 1 1\n3 1 3 2 6 0 0 1 0 1 1 0\n"
    )
    red, blue = read_model(tmp_path / "a.ply")
    assert (red.image.getpixel((0, 0))[:3], blue.image.getpixel((0, 0))[:3]) == ((255, 0, 0), (0, 0, 255))
    assert (red.vertices.sum(), blue.vertices.sum(), *red.colors[0]) == (4, 2, 200, 100, 0, 255)


@pytest.mark.parametrize("suffix", [".obj", ".glb"])
def test_an_opacity_map_cuts_out_and_survives_smoothing(textured, tmp_path, suffix):
    Image.fromarray(np.eye(4, dtype=np.uint8) * 255).save(textured.with_name("holes.png"))
    with textured.with_suffix(".mtl").open("a") as file:
        file.write("map_d holes.png\n")
    smooth(textured, "-o", output := tmp_path / f"out{suffix}", "--level", 1)
    look = look_of(*read_model(output))
    assert look.cutoff == 0.5 and (np.asarray(look.image)[..., 3] == 255 * np.eye(4)).all()
    assert look_of(*read_model(output, texture=textured.with_name("holes.png"))).cutoff == 0.5


def test_an_opaque_texture_that_is_its_own_opacity_map_stays_opaque(textured):
    with textured.with_suffix(".mtl").open("a") as file:
        file.write("map_d ..\\maps\\old paint.png\n")
    assert np.asarray(read_model(textured)[0].image.convert("RGBA"))[..., 3].min() == 255


def test_a_gltf_file_with_no_material_keeps_its_uvs(textured, tmp_path):
    def strip(document):
        del document["meshes"][0]["primitives"][0]["material"]

    write_model(tmp_path / "bare.glb", read_model(textured), finish_gltf=strip)
    np.testing.assert_array_equal(read_model(tmp_path / "bare.glb")[0].uvs, read_model(textured)[0].uvs)
