"""Faces with more than three corners, and the rest of what OBJ and PLY files hold."""

import struct

import numpy as np
import pytest
from PIL import Image

from hexterra.errors import InputError
from hexterra.meshes.io.reading import read_model

ELL = np.array([(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)])
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"


def write_polygons(path, polygons, binary=False):
    points, ends = np.vstack(polygons), np.cumsum([len(each) for each in polygons])
    faces = [range(end - len(each), end) for each, end in zip(polygons, ends, strict=True)]
    if path.suffix == ".obj":
        lines = [f"v {x} {y} {z}" for x, y, z in points] + [
            "f " + " ".join(f"{n + 1}" for n in f) for f in faces
        ]
        return path.write_text("\n".join(lines))
    header = (
        f"ply\nformat {'binary_little_endian' if binary else 'ascii'} 1.0\nelement vertex {len(points)}\n"
        + "".join(f"property float {axis}\n" for axis in "xyz")
        + f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    if binary:
        body = points.astype("<f4").tobytes() + b"".join(
            struct.pack(f"<B{len(f)}i", len(f), *f) for f in faces
        )
    else:
        body = "".join(
            " ".join(map(str, row)) + "\n" for row in [*points, *([len(f), *f] for f in faces)]
        ).encode()
    return path.write_bytes(header.encode() + body)


@pytest.mark.parametrize(("name", "binary"), [("a.obj", False), ("a.ply", False), ("a.ply", True)])
@pytest.mark.parametrize("seed", range(6))
def test_a_polygon_keeps_its_area_and_its_facing(tmp_path, name, binary, seed):
    random = np.random.default_rng(seed)
    outlines = [np.roll(ELL, seed, axis=0)]
    for corners in random.integers(4, 12, seed):  # Stars, most of them concave.
        angles = (np.arange(corners) + random.uniform(0, 0.9, corners)) * 2 * np.pi / corners
        outlines.append(
            np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0.1, 1, (corners, 1))
        )
    area = sum((x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 for x, y in map(np.transpose, outlines))
    axes = np.linalg.qr(random.normal(size=(3, 3)))[0][:2]
    write_polygons(tmp_path / name, [outline @ axes for outline in outlines], binary)
    mesh = read_model(tmp_path / name)[0].to_trimesh()
    assert mesh.area == pytest.approx(area, rel=1e-5)
    assert mesh.area_faces @ mesh.face_normals @ np.cross(*axes) == pytest.approx(area, rel=1e-5)


def test_every_material_library_and_a_textures_options_are_read(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "old paint.png")
    (tmp_path / "a.mtl").write_text(
        "newmtl a\nKd 0 0 0\nmap_Kd -o 0.5 0.25 0 -s 2 3 1 -clamp on old paint.png"
    )
    (tmp_path / "b b.mtl").write_text("newmtl b\nKd 0 1 0\n")
    (tmp_path / "c.mtl").write_text("newmtl c\nKd 0 0 1\n")
    faces = "".join(f"usemtl {name}\nf 1/1 2/2 3/3\n" for name in "abc")
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl b b.mtl\nmtllib c.mtl\n{TRIANGLE}{faces}")
    parts = read_model(tmp_path / "a.obj")
    assert [part.material.diffuse[:3].tolist() for part in parts] == [[255] * 3, [0, 255, 0], [0, 0, 255]]
    assert parts[0].uvs.tolist() == [[0.5, 0.25], [2.5, 0.25], [0.5, 3.25]]
    assert (parts[0].image.getpixel((0, 0)), parts[0].sampler.wrap) == ((255, 0, 0), ("clamp", "clamp"))


def test_faces_of_mixed_forms_keep_their_own_uvs(tmp_path):
    (tmp_path / "a.obj").write_text(f"{TRIANGLE}vn 0 0 1\nf 1//1 3//1 2//1\nf 1/1 2/2 3/3\n")
    (part,) = read_model(tmp_path / "a.obj")
    assert part.uvs[part.faces[1]].tolist() == [[0, 0], [1, 0], [0, 1]]


def test_a_bad_line_is_named(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1,5 0 0\nv 0 1 0\nf 1 2 3")
    with pytest.raises(InputError, match="line 2 is `v 1,5 0 0`"):
        read_model(tmp_path / "a.obj")
