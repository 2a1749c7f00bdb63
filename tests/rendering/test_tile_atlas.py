import numpy as np
import pytest
import rasterio
from elevation_files import UTM, hills, north_up, write_utm

import hexterra as ht
from hexterra.files import grid_store
from hexterra.rendering.ground import ground
from hexterra.rendering.terrain import tiles
from hexterra.rendering.terrain.tiles import TileAtlas

SIZE = (160, 90)


def plain_scene(terrain):
    return ht.Scene(terrain, layers=[ht.Layer(ht.Material(np.full((4, 4, 3), 128, np.uint8)))])


def standing(terrain, x, y, ahead):
    eye = np.array([x, y, terrain.height_at(x, y) + 40])
    return ht.Camera(eye, eye + ahead)


@pytest.fixture(scope="module", params=["whole", "holed"])
def scene(request):
    heights = 60 * hills(1100, 1300) + np.random.default_rng(2).normal(0, 3, (1100, 1300))
    if request.param == "holed":
        heights[100:140, 120:150] = np.nan
    return plain_scene(ht.Terrain(heights, 10))


@pytest.fixture
def loads(monkeypatch):
    """For each call of `TileAtlas._load`: the atlas's side in tiles, and the tiles that it then holds."""
    calls, load = [], TileAtlas._load

    def recorded(atlas, *arguments):
        load(atlas, *arguments)
        calls.append((atlas._side, set(atlas._held)))

    monkeypatch.setattr(TileAtlas, "_load", recorded)
    return calls


def draw_alone(scene, camera, **options):
    with ht.Renderer(SIZE, **options) as renderer:
        return renderer.render(scene, camera)


def assert_same_picture(frame, expected):
    np.testing.assert_array_equal(frame.depth, expected.depth)
    # A slot's place in the atlas changes the rounding of a bilinear read.
    assert np.abs(frame.color.astype(int) - expected.color).max() <= 1


def test_a_picture_does_not_depend_on_growth_or_eviction(scene, loads, monkeypatch):
    terrain = scene.terrain
    cameras = [ht.Camera((0, 0, 60_000), (0, 0, 0))]
    cameras += [standing(terrain, x, y, (-x, -y, -900)) for x in (-5500, 5500) for y in (-4500, 4500)]
    expected = [draw_alone(scene, camera) for camera in cameras]
    monkeypatch.setattr(tiles, "_LEAST_TILES", 1)
    loads.clear()
    with ht.Renderer(SIZE) as renderer:
        for index in [0, 1, 2, 3, 4, 1, 0, 3]:
            assert_same_picture(renderer.render(scene, cameras[index]), expected[index])
    sides, held = zip(*loads, strict=True)
    assert sides[0] < sides[-1]
    assert any(sides[i] == sides[i + 1] and held[i] - held[i + 1] for i in range(len(loads) - 1))


def test_patches_past_the_budget_are_drawn_in_turns(scene, loads, monkeypatch):
    camera, lod = standing(scene.terrain, -5500, -4500, (5500, 4500, -900)), ht.ErrorLod(0.25)
    expected = draw_alone(scene, camera, lod=lod)
    for module in (tiles, ground):
        monkeypatch.setattr(module, "MAX_TILES", 16)
    monkeypatch.setattr(ground, "_SPARE_TILES", 2)
    loads.clear()
    with ht.Renderer(SIZE, lod) as renderer:
        first = renderer.render(scene, camera)
        assert len(loads) > 1
        renderer.render(scene, standing(scene.terrain, 5500, 0, (-1, 0, 0)))
        assert_same_picture(renderer.render(scene, camera), first)
    assert max(side for side, _ in loads) == 4
    np.testing.assert_array_equal(first.depth, expected.depth)


def assert_full_detail(terrain, x, y):
    """From 100 m above a point, depths lie on the surface through the finest posts."""
    eye_z = terrain.height_at(x, y) + 100
    frame = draw_alone(plain_scene(terrain), ht.Camera((x, y, eye_z), (x, y, 0)), lod=ht.ErrorLod(0.25))
    right, down = np.meshgrid(*(np.arange(side) - (side - 1) / 2 for side in SIZE))
    pixel_m = frame.depth * np.tan(np.radians(25)) / (SIZE[1] / 2)
    true_z = terrain.height_at(x + right * pixel_m, y - down * pixel_m)
    assert true_z.std() > 1
    np.testing.assert_allclose(eye_z - frame.depth, true_z, atol=0.5)


def test_a_long_strip_has_full_detail_at_its_far_end(tmp_path, monkeypatch):
    monkeypatch.setattr(grid_store, "_ARRAY_BYTES", 10_000)
    heights = np.random.default_rng(3).normal(500, 2, (64, 40_000)).astype(np.float32)
    assert_full_detail(ht.Terrain.open(write_utm(tmp_path / "wide.tif", heights)), 199_000, 0)
    assert_full_detail(ht.Terrain.open(write_utm(tmp_path / "tall.tif", heights.T)), 0, -199_000)


def test_a_sparse_file_shows_its_island(tmp_path):
    profile = {"width": 4000, "height": 4000, "count": 1, "dtype": "float32", "nodata": -9999, "tiled": True}
    with rasterio.open(
        tmp_path / "a.tif", "w", crs=UTM, transform=north_up(), sparse_ok=True, **profile
    ) as file:
        file.write(np.random.default_rng(4).normal(500, 2, (99, 99)), 1, window=((3001, 3100), (501, 600)))
    terrain = ht.Terrain.open(tmp_path / "a.tif")
    assert_full_detail(terrain, *terrain.place_of(550, 3050))
    assert np.isfinite(draw_alone(plain_scene(terrain), None).depth).mean() > 0.1
