"""The table of scattered objects, against what the renderer draws and the heightmap beside it."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh
from model_scenes import LAYERS
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import hexterra as ht
from hexterra.export.engines.objects import _in_order_of_need
from hexterra.rendering.scatter import listing
from hexterra.scene.styles import style_layers
from hexterra.scenery.variants import variants

# Each engine's position, as metres east, north and up. Godot's origin is the north-west corner.
TO_WORLD = {
    None: lambda x, y, z: (x, y, z),
    "unity": lambda x, y, z: (x, z, y),
    "unreal": lambda x, y, z: (x / 100, -y / 100, z / 100),
    "godot": lambda x, y, z: (x, -z, y),
}
SLOPE = ht.Terrain(0.4 * np.arange(33) - 0.3 * np.arange(33)[:, None] + 500, 1)
STONES = ht.Scene(SLOPE, LAYERS, detail=0, scatter=[ht.Scatter("boulder", 150, scale=(2, 3))], scenery_seed=4)


def exported(scene, folder, **options):
    ht.export_terrain(scene, folder, **options)
    table = np.genfromtxt(folder / "objects.csv", None, delimiter=",", names=True, encoding="utf-8", ndmin=1)
    return table, json.loads((folder / "terrain.json").read_text())


@cache
def drawn_stones():
    """Each pixel's world point and number, seen from above."""
    camera = ht.Camera((0, 0, 600), (0, 0, 0), ortho_height=32)
    with ht.Renderer((640, 640), cache=False) as renderer:
        frame = renderer.render(STONES, camera, show="albedo", outputs=("instance",))
    y, x = (np.indices((640, 640)) - 319.5) / 20
    return np.dstack([x, -y, 600 - frame.depth]), frame.instance


@pytest.mark.parametrize("engine", TO_WORLD)
def test_each_engine_would_put_every_stone_where_it_is_drawn(engine, tmp_path):
    table, summary = exported(STONES, tmp_path, engine=engine)
    points, numbers = drawn_stones()
    assert sorted(table["number"]) == np.unique(numbers)[1:].tolist() and len(table) > 8
    assert summary["objects"]["scatters"][0]["count"] == len(table) and set(table["kind"]) == {"boulder"}
    axes = np.array(TO_WORLD[engine](*np.eye(3)))
    for row in table:
        ((vertices, faces),) = variants("boulder")[row["variant"]].values()
        surface = trimesh.sample.sample_surface(trimesh.Trimesh(vertices["position"], faces), 4000, seed=0)[0]
        turn = Rotation.from_quat([row[name] for name in ("qx", "qy", "qz", "qw")])
        placed = turn.apply(row["scale"] * surface @ np.linalg.inv(axes).T) + [row[name] for name in "xyz"]
        world = placed @ axes.T + ((-16, 16, 0) if engine == "godot" else 0)
        gaps_m, _ = KDTree(world).query(points[numbers == row["number"]])
        assert gaps_m.mean() < 0.025 * row["scale"]


def on_triangles(heights, rows, columns):
    """Where each cell is cut from its north-west corner to its south-east one."""
    (top, down), (left, across) = divmod(rows, 1), divmod(columns, 1)
    top, left, is_upper = top.astype(int), left.astype(int), across > down
    first, last = heights[top, left], heights[top + 1, left + 1]
    corner = heights[top + ~is_upper, left + is_upper]
    return first + np.maximum(across, down) * (corner - first) + np.minimum(across, down) * (last - corner)


def test_objects_float_on_neither_diagonal_and_keep_out_of_water_and_holes(tmp_path, monkeypatch):
    heights = np.random.default_rng(0).uniform(100, 130, (30, 45))
    heights[:, :10], heights[20:, 30:] = 0, np.nan
    scene = replace(STONES, terrain=ht.Terrain(heights, (10, 14), exaggeration=2), water=50)
    table, summary = exported(scene, tmp_path, posts=16)
    (low, high), levels = summary["height_range_m"], np.asarray(Image.open(tmp_path / "heightmap.png"), float)
    (across_m, down_m), x, y = summary["cell_size_m"], table["x"], table["y"]
    rows, columns = (203 - y) / down_m, (x + 220) / across_m
    # Mirrored, the cells are cut along their other diagonal.
    mirrored = on_triangles(levels[:, ::-1], rows, levels.shape[1] - 1 - columns)
    under = np.minimum(on_triangles(levels, rows, columns), mirrored)
    np.testing.assert_allclose(table["z"], low + under / 65535 * (high - low), atol=0.02)
    assert len(table) > 1000 and (scene.terrain.height_at(x, y) > 100).all()
    monkeypatch.setattr(listing, "_BATCH_TILES", 2)
    np.testing.assert_array_equal(exported(scene, tmp_path, posts=16)[0], table)


def test_a_scatter_past_the_limit_is_left_out_whole(tmp_path):
    trimesh.creation.box((0.1, 0.1, 0.1)).export(mesh := tmp_path / "my, 100% rock.stl")
    scatter = [*STONES.scatter, ht.Scatter(mesh, 1000), ht.Scatter("grass"), ht.Scatter(mesh, 50, seed=1)]
    scene = replace(STONES, scatter=scatter)
    whole, summary = exported(scene, tmp_path / "out")
    counts = [each["count"] for each in summary["objects"]["scatters"]]
    with pytest.warns(UserWarning, match="of 1_my_100_rock and grass, .*--max-objects"):
        table, summary = exported(scene, tmp_path / "out", max_objects=counts[0] + counts[1] - 1)
    np.testing.assert_array_equal(table, whole[np.isin(whole["kind"], ["boulder", "3_my_100_rock"])])
    assert [each["kind"] for each in summary["objects"]["left_out"]] == ["1_my_100_rock", "grass"]
    assert "objects" not in ht.export_terrain(scene, tmp_path / "out", max_objects=0).summary
    assert not (tmp_path / "out/objects.csv").exists()


def test_a_style_is_thinned_evenly_to_the_limit(tmp_path):
    land = ht.Terrain(SLOPE.heights, 15)
    scene = ht.Scene(land, style_layers(land, "temperate"))
    whole, _ = exported(scene, tmp_path)
    with pytest.warns(UserWarning, match="holds 4.% of the style's objects"):
        table, summary = exported(scene, tmp_path, max_objects=len(whole) // 2)
    assert not summary["objects"]["left_out"] and np.isin(table["number"], whole["number"]).all()
    for half in (lambda rows: rows["y"] > 0, lambda rows: rows["kind"] != "shrub"):
        assert half(table).sum() == pytest.approx(0.46 * half(whole).sum(), rel=0.2)


def test_a_vast_forest_keeps_a_share_of_its_trees(tmp_path):
    land = ht.Terrain(SLOPE.heights, 3000)
    with pytest.warns(UserWarning, match="holds 0.0"):
        table, summary = exported(ht.Scene(land, style_layers(land, "temperate")), tmp_path, max_objects=5000)
    assert not summary["objects"]["left_out"] and 4000 < len(table) <= 5000
    assert np.isin(table["kind"], ["conifer", "broadleaf"]).mean() > 0.2


def test_billions_are_refused_from_a_sample(tmp_path):
    scene = replace(STONES, terrain=ht.Terrain(SLOPE.heights, 1000), scatter=[ht.Scatter("grass")])
    with pytest.warns(UserWarning, match=r"grass.*--max-objects of about [45]\d{9},"):
        assert not ht.export_terrain(scene, tmp_path).summary["objects"]["scatters"]


def test_a_style_gives_its_largest_objects_first_and_no_grass():
    scene = ht.Scene(SLOPE, style_layers(SLOPE, "temperate"), scatter=[ht.Scatter("grass", 10)])
    kinds = [scene.drawn_scatter[index].kind for index in _in_order_of_need(scene)]
    assert kinds[0] == "grass" and "grass" not in kinds[1:] and kinds[1] in ("conifer", "broadleaf")
