"""glTF's features, against the values that its specification gives."""

import sys

import numpy as np
import pytest
import trimesh
from gltf_files import CORNERS, UVS, Gltf
from model_scenes import draw_with

import hexterra as ht
from hexterra.errors import InputError
from hexterra.meshes.io.reading import read_model
from hexterra.meshes.io.writing import write_model

BLOCKS = np.random.default_rng(0).integers(30, 225, (2, 2, 3), np.uint8)
PIXELS = BLOCKS.repeat(32, 0).repeat(32, 1)
SIDE = 48
REPEAT, CLAMP, MIRROR = 10497, 33071, 33648


def drawn(path, show="albedo", **options):
    """The square from above, filling the picture."""
    camera = ht.Camera((0.5, 0.5, 5), (0.5, 0.5, 0), ortho_height=1)
    with ht.Renderer((SIDE, SIDE), cache=False) as renderer:
        return draw_with(renderer, [ht.Model(path)], camera, show, **options).color.astype(int)


def expected(to_uv, wraps=(REPEAT, REPEAT)):
    v, u = (np.indices((SIDE, SIDE)) + 0.5) / SIDE
    wrapped = [
        {REPEAT: at % 1, CLAMP: at.clip(0, 0.999), MIRROR: 1 - abs(at % 2 - 1)}[wrap]
        for at, wrap in zip(to_uv(u, v), wraps, strict=True)
    ]
    return BLOCKS[(2 * wrapped[1]).astype(int), (2 * wrapped[0]).astype(int)]


def share_equal(picture, other):
    """Filtering blends up to a fifth of the pixels, along the blocks' borders."""
    return (np.abs(picture - other).max(axis=2) <= 6).mean()


def test_a_texture_transform_and_its_uv_set_are_applied(tmp_path):
    gltf, (cos, sin) = Gltf(PIXELS), (np.cos(0.4), np.sin(0.4))
    gltf.attributes["TEXCOORD_0"] = gltf.accessor(0 * UVS)
    gltf.attributes["TEXCOORD_1"] = gltf.accessor((UVS * 65535).astype(np.uint16), normalized=True)
    transform = {"offset": [0.25, 0.1], "rotation": 0.4, "scale": [0.6, 1.1], "texCoord": 1}
    gltf.texture["extensions"] = {"KHR_texture_transform": transform}
    gltf["extensionsRequired"] = ["KHR_texture_transform", "KHR_mesh_quantization"]
    right = expected(lambda u, v: (0.25 + cos * 0.6 * u + sin * 1.1 * v, 0.1 - sin * 0.6 * u + cos * 1.1 * v))
    assert share_equal(drawn(gltf.save(tmp_path / "a.gltf")), right) > 0.8


def test_a_second_uv_set(tmp_path):
    gltf = Gltf(PIXELS)
    gltf.attributes["TEXCOORD_1"], gltf.texture["texCoord"] = gltf.accessor(1 - UVS), 1
    assert share_equal(drawn(gltf.save(tmp_path / "a.gltf")), expected(lambda u, v: (1 - u, 1 - v))) > 0.8


@pytest.mark.parametrize("converted", [None, ".glb", ".obj", ".ply"])
@pytest.mark.parametrize("wraps", [(CLAMP, MIRROR), (MIRROR, REPEAT), (REPEAT, CLAMP)])
@pytest.mark.parametrize("reach", [0.25, 1])
def test_wrap_modes_are_drawn_and_survive_a_change_of_format(tmp_path, wraps, reach, converted):
    gltf = Gltf(PIXELS)
    gltf.attributes["TEXCOORD_0"] = gltf.accessor(UVS * (1 + 2 * reach) - reach)
    gltf.sampler.update(wrapS=wraps[0], wrapT=wraps[1])
    path = gltf.save(tmp_path / "a.gltf")
    if converted:
        write_model(tmp_path / f"b{converted}", read_model(path, z_up=converted == ".ply"))
        path = tmp_path / f"b{converted}"
    right = expected(lambda u, v: (u * (1 + 2 * reach) - reach, v * (1 + 2 * reach) - reach), wraps)
    assert share_equal(drawn(path), right) > 0.8


def test_an_unfiltered_texture_keeps_its_texels(tmp_path):
    gltf = Gltf(BLOCKS)
    gltf.sampler["magFilter"] = 9728
    assert share_equal(drawn(gltf.save(tmp_path / "a.gltf")), expected(lambda u, v: (u, v))) > 0.8


def test_roughness_is_1_by_default(tmp_path):
    pictures = []
    for number, factor in enumerate(({}, {"roughnessFactor": 1}, {"roughnessFactor": 0.5})):
        gltf = Gltf(PIXELS)
        gltf["materials"][0]["pbrMetallicRoughness"] |= factor
        pictures.append(drawn(gltf.save(tmp_path / f"{number}.gltf"), "shaded", sun=ht.Sun(0, 85)))
    assert (pictures[0] == pictures[1]).all()
    assert (pictures[0] != pictures[2]).any()


def _fan(gltf):
    del gltf.primitive["indices"]
    gltf.primitive["mode"] = 6


def _strip(gltf):
    gltf.primitive.update(mode=5, indices=gltf.accessor(np.uint8([1, 2, 0, 3])))


def _sparse(gltf):
    indices = {"bufferView": gltf.view(bytes([1, 2, 3])), "componentType": 5121}
    sparse = {"count": 3, "indices": indices, "values": {"bufferView": gltf.view(CORNERS[1:].tobytes())}}
    gltf.attributes["POSITION"] = gltf.accessor(0 * CORNERS, sparse=sparse)


def _quantised(gltf):
    padded = np.pad(127 * CORNERS, [(0, 0), (0, 1)]).astype(np.int8)
    gltf.attributes["POSITION"] = gltf.accessor(padded, normalized=True, type="VEC3")
    gltf["bufferViews"][-1]["byteStride"] = 4


def _morphed(gltf):
    gltf.attributes["POSITION"] = gltf.accessor(CORNERS / 2)
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(CORNERS)}]
    gltf["meshes"][0]["weights"] = [0.5]


def _under_a_camera(gltf):
    gltf.attributes["POSITION"] = gltf.accessor(np.float32([(0, 0, 0), (0, 0, 1), (0.5, 0, 1), (0.5, 0, 0)]))
    turn = {"rotation": [0, 0.5**0.5, 0, 0.5**0.5], "scale": [2, 1, 1], "translation": [0, -3, 0]}
    gltf["nodes"] = [{"camera": 0, "children": [1], "translation": [0, 3, 0]}, {"mesh": 0} | turn]


def _skinned(gltf):
    bind = np.eye(4, dtype=np.float32)
    bind[3, 0] = -2  # Stored by columns.
    gltf.attributes["POSITION"] = gltf.accessor(CORNERS * 4)
    gltf.attributes["JOINTS_0"] = gltf.accessor(np.zeros((4, 4), np.uint8))
    gltf.attributes["WEIGHTS_0"] = gltf.accessor(np.uint8([(255, 0, 0, 0)] * 4), normalized=True)
    gltf["skins"] = [{"joints": [1], "inverseBindMatrices": gltf.accessor(bind[None])}]
    gltf["nodes"] = [
        {"mesh": 0, "skin": 0, "scale": [9] * 3},
        {"scale": [0.25] * 3, "translation": [0.5, 0, 0]},
    ]
    gltf["scenes"][0]["nodes"] = [0, 1]


@pytest.mark.parametrize("change", [_fan, _strip, _sparse, _quantised, _morphed, _under_a_camera, _skinned])
def test_each_way_to_store_the_square_gives_the_square(tmp_path, change):
    change(gltf := Gltf())
    (part,) = read_model(gltf.save(tmp_path / "a.gltf"))
    np.testing.assert_allclose(part.vertices, CORNERS, atol=1e-6)
    mesh = part.to_trimesh()
    assert mesh.area_faces @ mesh.face_normals[:, 1] == pytest.approx(1)


def test_vertex_colours_of_16_bits(tmp_path):
    gltf = Gltf()
    gltf.attributes["COLOR_0"] = gltf.accessor(np.uint16([(32768, 14146, 0, 65535)] * 4), normalized=True)
    assert (read_model(gltf.save(tmp_path / "a.gltf"))[0].colors == (188, 128, 0, 255)).all()


@pytest.mark.parametrize("name", ["EXT_meshopt_compression", "KHR_texture_basisu", "VENDOR_unheard_of"])
def test_a_required_extension_that_is_not_applied_is_refused_by_name(tmp_path, name):
    gltf = Gltf() | {"extensionsUsed": [name]}
    assert len(read_model(Gltf.save(gltf, tmp_path / "a.gltf"))) == 1
    with pytest.raises(InputError, match=name):
        read_model(Gltf.save(gltf | {"extensionsRequired": [name]}, tmp_path / "a.gltf"))


def test_draco_is_decoded_or_named(tmp_path, monkeypatch):
    import DracoPy

    ball, gltf = trimesh.creation.icosphere(1), Gltf()
    view = gltf.view(DracoPy.encode(ball.vertices, ball.faces))
    gltf["accessors"] = [{"componentType": 5126, "count": 42, "type": "VEC3"}]
    del gltf.attributes["TEXCOORD_0"]
    gltf.primitive["extensions"] = {
        "KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}
    }
    gltf["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    path = gltf.save(tmp_path / "a.gltf")
    assert read_model(path)[0].to_trimesh().volume == pytest.approx(ball.volume, rel=1e-3)
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(ht.HexterraError, match="KHR_draco_mesh_compression needs DracoPy"):
        read_model(path)


def test_a_specular_glossiness_material_keeps_its_colour(tmp_path):
    gltf = Gltf(PIXELS)
    glossy = {"diffuseTexture": gltf.texture, "specularFactor": [0, 0, 0], "glossinessFactor": 0}
    gltf["materials"] = [{"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}]
    assert share_equal(drawn(gltf.save(tmp_path / "a.gltf")), expected(lambda u, v: (u, v))) > 0.8


def test_a_map_with_other_uvs_is_not_written_with_the_wrong_ones(tmp_path):
    gltf = Gltf(PIXELS)
    gltf["materials"][0] |= {"occlusionTexture": {"index": 0, "texCoord": 1}, "normalTexture": {"index": 0}}
    with pytest.warns(UserWarning, match="occlusionTexture"):
        (part,) = read_model(gltf.save(tmp_path / "a.gltf"))
    assert part.material.occlusionTexture is None and part.material.normalTexture is not None


def test_a_texture_that_is_not_drawn_is_not_passed_on(tmp_path):
    gltf = Gltf(PIXELS)
    del gltf.attributes["TEXCOORD_0"]
    write_model(tmp_path / "b.glb", read_model(gltf.save(tmp_path / "a.gltf")))
    assert b"PNG" not in (tmp_path / "b.glb").read_bytes()
