import numpy as np
import pytest
import trimesh
from gltf_files import CORNERS, Gltf
from PIL import Image

from hexterra.errors import InputError
from hexterra.meshes.io.reading import read_model
from hexterra.meshes.io.writing import write_model


def test_vertex_colours_are_linear_in_gltf_and_srgb_elsewhere(tmp_path):
    box = trimesh.creation.box()
    box.visual.vertex_colors = (188, 128, 0, 255)
    box.export(tmp_path / "a.ply")
    write_model(tmp_path / "b.glb", read_model(tmp_path / "a.ply"))
    assert (trimesh.load_mesh(tmp_path / "b.glb").visual.vertex_colors == (128, 55, 0, 255)).all()
    write_model(tmp_path / "c.ply", read_model(tmp_path / "b.glb"))
    assert (trimesh.load_mesh(tmp_path / "c.ply").visual.vertex_colors == (188, 128, 0, 255)).all()


def _model_naming(path, texture):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".gltf":
        gltf = Gltf(np.zeros((1, 1, 3), np.uint8))
        gltf["images"][0]["uri"] = texture
        gltf.save(path)
    elif path.suffix == ".ply":
        path.write_text(
            f"ply\nformat ascii 1.0\ncomment TextureFile {texture}\nelement vertex 3\n"
            + "".join(f"property float {name}\n" for name in "xyzst")
            + "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
            + "0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n"
        )
    else:
        path.with_suffix(".mtl").write_text(f"newmtl m\nmap_Kd {texture}\n")
        path.write_text("mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 1\nf 1/1 2/2 3/2\n")
    return path


def _picture(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.full((4, 4, 3), 77, np.uint8)).save(path, "png")


@pytest.mark.filterwarnings("ignore:.*not beside it")
@pytest.mark.parametrize("suffix", [".obj", ".gltf", ".ply"])
@pytest.mark.parametrize(
    ("folder", "stored", "named", "found"),
    [
        ("pack/model", "pack/textures/t.png", "../textures/t.png", True),
        ("pack/model", "pack/model/4k/my t.png", "4k/my%20t.png", True),
        ("pack/model", "pack/model/t.png", "C:\\Users\\someone\\t.png", True),
        ("pack/model", "private/t.png", "../../private/t.png", False),
        ("pack/model", "private/t.png", "{home}/private/t.png", False),
        ("pack/model", "pack/holiday/t.png", "../holiday/t.png", False),
        ("pack/model", "pack/t.png", "../t.png", False),
        ("pack/model", "pack/model/t.txt", "t.txt", False),
        ("Downloads", "Pictures/t.png", "../Pictures/t.png", False),
        ("Downloads", "images/t.png", "../images/t.png", False),
        (".", "Pictures/t.png", "Pictures/t.png", False),
        (".", "textures/t.png", "textures/t.png", True),
    ],
)
def test_a_texture_comes_only_from_the_models_own_pack(
    tmp_path, monkeypatch, suffix, folder, stored, named, found
):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    _picture(tmp_path / stored)
    model = _model_naming(tmp_path / folder / f"a{suffix}", named.format(home=tmp_path))
    assert (read_model(model)[0].image is not None) == found


@pytest.mark.parametrize(("link", "target"), [("t.png", "private/t.png"), ("maps", "private")])
def test_a_link_does_not_lead_out_of_the_pack(tmp_path, link, target):
    _picture(tmp_path / "private/t.png")
    model = _model_naming(tmp_path / "pack/a.obj", "maps/t.png")
    (tmp_path / "pack" / link).symlink_to(tmp_path / target)
    with pytest.warns(UserWarning, match="t.png"):
        assert read_model(model)[0].image is None


@pytest.mark.parametrize("uri", ["../secret.bin", "link.bin", "secret.txt"])
def test_a_buffer_is_a_bin_file_in_the_pack(tmp_path, uri):
    (pack := tmp_path / "pack").mkdir()
    for path in (tmp_path / "secret.bin", pack / "secret.txt", pack / "own.bin"):
        path.write_bytes(CORNERS.tobytes())
    (pack / "link.bin").symlink_to(tmp_path / "secret.bin")
    gltf = Gltf()
    gltf["buffers"][0]["uri"] = "own.bin"
    assert (read_model(gltf.save(pack / "a.gltf"))[0].vertices == CORNERS).all()
    gltf["buffers"][0]["uri"] = uri
    with pytest.raises(InputError, match=uri):
        read_model(gltf.save(pack / "a.gltf"))


def test_a_texture_that_is_cut_short_is_named(tmp_path):
    _picture(tmp_path / "t.png")
    (tmp_path / "t.png").write_bytes((tmp_path / "t.png").read_bytes()[:45])
    with pytest.raises(InputError, match=r"texture t\.png"):
        read_model(_model_naming(tmp_path / "a.obj", "t.png"))
