import io
import json
import shutil
import subprocess
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import trimesh
from elevation_files import north_up, write
from grounds import rough
from PIL import Image

import hexterra as ht
from hexterra.export.texture.top_maps import top_maps

GREEN, WHITE = (40, 160, 40), (240, 240, 240)


def material(color, name="plain"):
    return ht.Material(np.full((4, 4, 3), color, np.uint8), tile_size=1e-6, relief=0, name=name)


def validate(*paths):
    if not shutil.which("node") or not (Path(__file__).parents[2] / "node_modules/gltf-validator").is_dir():
        pytest.skip("the glTF validator needs Node.js and `npm install`")
    script = Path(__file__).with_name("validate_gltf.cjs")
    reports = json.loads(subprocess.run(["node", script, *paths], capture_output=True, check=True).stdout)
    for path, issues in zip(paths, reports, strict=True):
        assert [message for message in issues["messages"] if message["severity"] <= 1] == [], path.name


class Glb:
    """Reads a file by the specification alone."""

    def __init__(self, path):
        data = path.read_bytes()
        end = 20 + int.from_bytes(data[12:16], "little")
        self.tree, self.binary = json.loads(data[20:end]), data[end + 8 :]
        primitive = self.tree["meshes"][0]["primitives"][0]
        self.material = self.tree["materials"][primitive["material"]]
        self.faces = self._array(primitive["indices"], "<u4").reshape(-1, 3)
        self.values = {name: self._array(index, "<f4") for name, index in primitive["attributes"].items()}

    def image(self, texture):
        source = self.tree["textures"][texture["index"]]["source"]
        return np.asarray(Image.open(io.BytesIO(self._view(self.tree["images"][source]))))

    def _array(self, index, dtype):
        accessor = self.tree["accessors"][index]
        return np.frombuffer(self._view(accessor), dtype).reshape(accessor["count"], -1)

    def _view(self, user):
        view = self.tree["bufferViews"][user["bufferView"]]
        return self.binary[view["byteOffset"] :][: view["byteLength"]]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """300 × 300 posts in UTM on a plateau, with one white peak in the north-east."""
    rows, columns = np.indices((300, 300))
    heights = 2000 + 900 * np.exp(-((rows - 60) ** 2 + (columns - 225) ** 2) / 900)
    heights += np.random.default_rng(0).uniform(0, 2, heights.shape)
    path = tmp_path_factory.mktemp("utm") / "dem.tif"
    write(path, np.float32(heights), north_up(498_500, 5_001_500, 10), "EPSG:32633")
    layers = [ht.Layer(material(GREEN, "meadow")), ht.Layer(material(WHITE, "ice"), (2500, None), noise=0)]
    return ht.Scene(ht.Terrain.open(path), layers, detail=0)


def test_gltf_of_a_utm_grid(scene, tmp_path):
    path = tmp_path / "a.glb"
    ht.export_mesh(scene, path, max_error=0.05, texture_size=100)
    glb = Glb(path)
    points, uvs = glb.values["POSITION"], glb.values["TEXCOORD_0"]
    assert len(points) > 65535
    half_m = 1495 / 0.9996  # UTM's scale on its central meridian.
    np.testing.assert_allclose(points.min(axis=0), (-half_m, 0, -half_m), atol=1)
    summit = points[:, 1].argmax()
    np.testing.assert_allclose(points[summit], (755, 901, -895), atol=15)
    a, b, c = points[glb.faces].transpose(1, 0, 2)
    assert (np.cross(b - a, c - a)[:, 1] > 0).all()
    assert not any({"matrix", "rotation", "scale", "translation"} & set(node) for node in glb.tree["nodes"])

    pbr = glb.material["pbrMetallicRoughness"]
    assert pbr["metallicFactor"] == 0
    color, (column, row) = glb.image(pbr["baseColorTexture"]), (uvs[summit] * 100).astype(int)
    np.testing.assert_allclose([color[row, column], color[-row, column]], [WHITE, GREEN], atol=4)
    assert glb.tree["samplers"][0]["wrapS"] == 33071

    origin = glb.tree["asset"]["extras"]["origin"]
    assert (origin["crs"], origin["crs_xy"]) == ("EPSG:32633", [500_000, 5_000_000])
    assert origin["elevation_m"] == pytest.approx(2000, abs=0.01)
    assert origin["lon_lat"] == pytest.approx([15, 45.1535], abs=1e-3)
    validate(path)


def test_the_normal_map_gives_a_coarse_mesh_the_renderers_normals(scene, tmp_path):
    scene = replace(scene, terrain=ht.Terrain(rough((60, 80), np.random.default_rng(3), 250, 2.2), (12, 20)))
    ht.export_mesh(scene, tmp_path / "a.glb", max_triangles=60, texture_size=256)
    glb, wanted = Glb(tmp_path / "a.glb"), top_maps(scene, 256).normal / 127.5 - 1
    texels = glb.image(glb.material["normalTexture"]) / 127.5 - 1
    weights = np.random.default_rng(0).dirichlet([3, 3, 3], 50)
    uv, normal, tangent = (
        (weights @ glb.values[name][glb.faces]).reshape(50 * len(glb.faces), -1)
        for name in ("TEXCOORD_0", "NORMAL", "TANGENT")
    )
    at = tuple((uv[:, ::-1] * texels.shape[:2]).astype(int).T)
    unit = trimesh.util.unitize
    frame = map(unit, (tangent[:, :3], np.cross(normal, tangent[:, :3]) * tangent[:, 3:], normal))
    bumped = sum(axis * share[:, None] for axis, share in zip(frame, texels[at].T, strict=True))

    def degrees_off(y_up):
        cosines = (unit(y_up[:, [0, 2, 1]] * (1, -1, 1)) * unit(wanted[at])).sum(axis=1)
        return np.degrees(np.arccos(np.minimum(cosines, 1)))

    assert np.median(degrees_off(normal)) > 8
    assert np.percentile(degrees_off(bumped), 95) < 1.5


def test_every_kind_of_gltf_is_valid(scene, tmp_path):
    flat = np.zeros((12, 9))
    cliff = np.where(np.arange(9) < 5, flat, 5000)
    holed = cliff.copy()
    holed[3, 3] = holed[5, 5] = holed[0, 0] = np.nan
    kinds = {"flat": (flat, {}), "cliff": (cliff, {}), "holed": (holed, {"block": True, "water": 20})}
    paths = []
    for (name, (heights, options)), suffix in product(kinds.items(), (".glb", ".gltf")):
        paths.append(tmp_path / f"{name}{suffix}")
        ht.export_mesh(replace(scene, terrain=ht.Terrain(heights, 1), **options), paths[-1], texture_size=32)
        assert len(trimesh.load_scene(paths[-1]).geometry) == (3 if options else 1)
    validate(*paths)


def test_gltf_of_everest_is_valid(data, scene, tmp_path):
    everest = replace(scene, terrain=ht.Terrain.open(data / "dems" / "everest.tif"))
    ht.export_mesh(everest, tmp_path / "a.glb", max_error=50, texture_size=64)
    validate(tmp_path / "a.glb")


@pytest.mark.parametrize(("name", "summit"), [("my hill.obj", (755, 901, -895)), ("a.ply", (755, 895, 901))])
def test_obj_and_ply_carry_the_texture_and_the_origin(scene, tmp_path, name, summit):
    written = ht.export_mesh(scene, tmp_path / name, max_error=5, texture_size=100)
    assert set(written.files) == set(tmp_path.iterdir())
    mesh = trimesh.load_mesh(tmp_path / name, process=False)
    top = np.linalg.norm(mesh.vertices - summit, axis=1).argmin()
    np.testing.assert_allclose(mesh.vertices[top], summit, atol=25)
    colors = trimesh.visual.uv_to_color(mesh.visual.uv, mesh.visual.material.image)[:, :3]
    np.testing.assert_allclose(colors[[top, 0]], [WHITE, GREEN], atol=4)
    assert b"origin crs_xy [500000.0, 5000000.0]" in (tmp_path / name).read_bytes()[:600]


@pytest.mark.parametrize(("name", "block"), [("a.stl", None), ("a.ply", True), ("a.obj", True)])
def test_a_block_is_closed_and_stands_on_zero(scene, tmp_path, name, block):
    textures = {} if name == "a.stl" else {"texture_size": 32}
    ht.export_mesh(scene, tmp_path / name, max_error=5, block=block, fit=150, **textures)
    read = trimesh.load_mesh(tmp_path / name)
    solid = trimesh.Trimesh(read.vertices, read.faces)
    assert solid.is_volume
    bounds = solid.bounds[:, [0, 2, 1]] if name == "a.obj" else solid.bounds
    np.testing.assert_allclose(bounds, [(-75, -75, 0), (75, 75, 2.7 + 45.2)], atol=0.2)


def test_fit_measures_the_mesh_and_not_its_void_margin(tmp_path):
    ht.export_mesh(ht.Terrain(np.pad(np.eye(20), 9, constant_values=np.nan), 10), tmp_path / "a.stl", fit=150)
    assert trimesh.load_mesh(tmp_path / "a.stl").extents[:2].max() == pytest.approx(150)


def test_splat_maps_sum_to_one_and_name_their_channels(scene, tmp_path):
    layers = [ht.Layer(material(GREEN, f"band {n}"), (2000 + 150 * n, None), noise=0) for n in range(6)]
    ht.export_mesh(
        replace(scene, layers=layers), tmp_path / "a.stl", max_error=9, texture_size=100, splat=True
    )
    weights = np.dstack([Image.open(tmp_path / f"a_splat_{number}.png") for number in (0, 1)])
    assert weights.shape == (100, 100, 8)
    assert (weights.sum(axis=2) == 255).all()
    assert weights[20, 75, 5] == weights[80, 20, 0] == 255
    last = json.loads((tmp_path / "a_splat.json").read_text())["layers"][5]
    assert (last["file"], last["channel"], last["material"]) == ("a_splat_1.png", "G", "band 5")


def test_a_file_beside_the_model_never_replaces_an_input(scene, tmp_path):
    Image.new("L", (4, 4), 99).save(source := tmp_path / "a_splat_0.png")
    before, scene = (
        source.read_bytes(),
        ht.Scene(scene.terrain, [ht.Layer(scene.layers[0].material, mask=source)]),
    )
    with pytest.raises(ht.HexterraError, match="an input"):
        ht.export_mesh(scene, tmp_path / "a.stl", max_error=9, texture_size=8, splat=True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.filterwarnings("ignore:The scene's models")
def test_a_scenes_own_model_is_not_replaced(tmp_path):
    ht.icosahedron().export(tower := tmp_path / "tower.stl")
    before, scene = tower.read_bytes(), ht.Scene(ht.Terrain(np.eye(5), 10), models=[ht.Model(tower)])
    with pytest.raises(ht.HexterraError, match="also an input"):
        ht.export_mesh(scene, tower)
    assert tower.read_bytes() == before


@pytest.mark.parametrize("export", ["export_mesh", "terrain_page"])
def test_a_model_is_not_taken_for_its_floor(tmp_path, export):
    with pytest.raises(ht.HexterraError, match="is a model"):
        getattr(ht, export)(ht.icosahedron(), tmp_path / "a.stl")
