import numpy as np
import pytest
import trimesh
from PIL import Image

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


@pytest.mark.filterwarnings("ignore:.*not beside it")
@pytest.mark.parametrize(
    ("stored", "named", "found"),
    [
        ("pack/textures/t.png", "../textures/t.png", True),
        ("pack/model/t.png", "C:\\Users\\someone\\t.png", True),
        ("private/t.png", "../../private/t.png", False),
        ("private/t.png", "{root}/private/t.png", False),
    ],
)
def test_a_texture_comes_only_from_the_models_own_pack(tmp_path, stored, named, found):
    model = tmp_path / "pack/model/a.obj"
    for path in (model, tmp_path / stored):
        path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.full((4, 4, 3), 77, np.uint8)).save(tmp_path / stored)
    model.with_suffix(".mtl").write_text(f"newmtl m\nmap_Kd {named.format(root=tmp_path)}\n")
    model.write_text(
        "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
    )
    assert (read_model(model)[0].material.image is not None) == found
