from dataclasses import replace

import numpy as np
import pytest
from affine import Affine
from PIL import ExifTags, Image, ImageOps
from rasters import GRID, POSTS, SUMMIT, flat_color, from_above, hill, summit_in, write_raster

import hexterra as ht
from hexterra.scene import overlays

RED, GREEN, BLUE, WHITE = (200, 30, 30), (30, 200, 30), (30, 30, 200), (255, 255, 255)
QUARTERS = np.array([[RED, GREEN], [BLUE, (0, 0, 0)]], np.uint8).repeat(20, axis=0).repeat(20, axis=1)
BANDS = QUARTERS.transpose(2, 0, 1)
UNDER = [ht.Layer(flat_color(WHITE))]


@pytest.fixture
def terrain(tmp_path):
    return hill(tmp_path)


def quarters(terrain, drape):
    return from_above(ht.Scene(terrain, UNDER, drape=drape)).color[40::80, 40::80]


@pytest.mark.parametrize(
    ("crs", "pixel"),
    [
        ("EPSG:4326", Affine.scale(1e-4, -7e-5)),
        ("EPSG:3857", Affine.scale(11, -11)),
        ("EPSG:32633", Affine.scale(8, -8)),
        ("EPSG:32632", Affine.scale(8, 8)),
        ("EPSG:32632", Affine.rotation(30) @ Affine.scale(8, -8)),
    ],
)
def test_a_dot_lands_on_the_summit_with_no_smear_or_fringe(terrain, tmp_path, crs, pixel):
    bands = np.zeros((4, 61, 71), np.uint8)  # The margin is transparent black.
    bands[:, 10:-10, 10:-10] = 255
    bands[1:3, 24:27, 39:42] = 0
    grid = Affine.translation(*summit_in(crs)) @ pixel @ Affine.translation(-40.5, -25.5)
    path = write_raster(tmp_path / "dot.tif", bands, grid, crs, photometric="rgb", alpha="yes")

    for side, within_cells in ((400, 0.15), (40, 0.5)):  # Magnified, and through the mip levels.
        color = from_above(ht.Scene(terrain, UNDER, drape=path), side).color.astype(float)
        assert color[..., 0].min() >= 252
        dot = np.maximum(250 - color[..., 1], 0)
        centre = ((np.indices(dot.shape) + 0.5) * dot).sum(axis=(1, 2)) / dot.sum() * (POSTS - 1) / side
        np.testing.assert_allclose(centre, SUMMIT, atol=within_cells)

    covered = from_above(ht.Scene(terrain, [ht.Layer(flat_color(0))], drape=path), 400).color[..., 0] > 188
    assert covered.sum() * 3**2 == pytest.approx(41 * 51 * 7.8**2, rel=0.08)


def test_an_opaque_picture_ends_at_its_edge(terrain, tmp_path):
    path = write_raster(tmp_path / "part.tif", BANDS[:, :10, :10], GRID @ Affine.translation(10.5, 10.5))
    expected = np.full((160, 160, 3), 255)
    expected[40:80, 40:80] = RED
    np.testing.assert_allclose(from_above(ht.Scene(terrain, UNDER, drape=path)).color, expected, atol=1)


def _png(folder, image):
    image.save(folder / "picture.png")
    return folder / "picture.png"


def _with_world_file(folder, grid):
    x, y = grid @ (0.5, 0.5)
    (folder / "picture.pgw").write_text(f"{grid.a}\n0\n0\n{grid.e}\n{x}\n{y}\n")
    return _png(folder, Image.fromarray(np.pad(QUARTERS, [(40, 0), (40, 0), (0, 0)], constant_values=99)))


def _in_degrees(folder):
    corner = summit_in("EPSG:4326") + np.array([-67.5 * 3.88e-4, 53.5 * 2.7e-4])
    return _with_world_file(folder, Affine.translation(*corner) @ Affine.scale(3.88e-4, -2.7e-4))


SAVED = {
    "array": lambda folder: QUARTERS,
    "floats": lambda folder: QUARTERS / 255,
    "bands first": lambda folder: BANDS,
    "image": lambda folder: Image.fromarray(QUARTERS).quantize(4),
    "png": lambda folder: _png(folder, Image.fromarray(QUARTERS)),
    "palette": lambda folder: _png(folder, Image.fromarray(QUARTERS).quantize(4)),
    "16-bit png": lambda folder: write_raster(folder / "a.png", BANDS * np.uint16(257), None, None),
    "world file": lambda folder: _with_world_file(folder, GRID @ Affine.translation(-40, -40)),
    "world file in degrees": _in_degrees,
    "bgr": lambda folder: write_raster(folder / "a.tif", BANDS[::-1], meanings=["blue", "green", "red"]),
    "near infrared": lambda folder: write_raster(
        folder / "a.tif",
        BANDS[[0, 1, 2, 0]],
        photometric="rgb",
        meanings=["red", "green", "blue", "undefined"],
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_colours(terrain, tmp_path, form):
    np.testing.assert_allclose(quarters(terrain, SAVED[form](tmp_path)), QUARTERS[::20, ::20], atol=1)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_scan_is_turned_as_a_viewer_shows_it(terrain, tmp_path, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(QUARTERS).save(tmp_path / "scan.jpg", exif=exif, subsampling=0)
    placed = overlays.Drape(tmp_path / "scan.jpg").on(terrain).texels[..., :3].astype(int)
    np.testing.assert_allclose(placed, ImageOps.exif_transpose(Image.open(tmp_path / "scan.jpg")), atol=4)


def test_no_data_shows_the_layers_but_pure_red_does_not(terrain, tmp_path):
    path = write_raster(tmp_path / "a.tif", np.where(BANDS > 30, BANDS, 0), nodata=0)
    np.testing.assert_allclose(quarters(terrain, path)[[0, 1], [0, 1]], [(200, 0, 0), WHITE], atol=1)


@pytest.mark.parametrize("scale", [np.uint16(1), np.float32(1e-4)])
def test_a_survey_is_stretched_and_its_collar_left_out(terrain, tmp_path, scale):
    counts = np.tile(np.linspace(7000, 11000, POSTS).astype(np.uint16), (3, POSTS, 1))
    counts[:, :10] = 0
    color = from_above(ht.Scene(terrain, UNDER, drape=write_raster(tmp_path / "a.tif", counts * scale))).color
    assert (color[:30] == 255).all()
    assert color[100, 0, 0] < 35 and 140 < color[100, 80, 0] < 180 and color[100, -1, 0] > 250


def test_a_far_checker_averages_in_linear_light(terrain):
    checker = (np.indices((1024, 1024)).sum(axis=0) % 2 * 255).astype(np.uint8)
    np.testing.assert_allclose(quarters(terrain, checker), 188, atol=2)


def test_a_world_map_reaches_across_the_antimeridian(tmp_path):
    heights = write_raster(
        tmp_path / "h.tif", np.eye(41, dtype="f4"), Affine(0.01, 0, 179.8, 0, -0.01, 0.2), "EPSG:4326"
    )
    world = np.zeros((3, 20, 7200), np.uint8)
    world[0, :, :3600], world[2, :, 3600:] = 255, 255
    path = write_raster(tmp_path / "w.tif", world, Affine(0.05, 0, -180, 0, -0.05, 0.5), "EPSG:4326")
    np.testing.assert_allclose(
        quarters(ht.Terrain.open(heights), path)[0], [(0, 0, 255), (255, 0, 0)], atol=2
    )


def test_only_the_overlap_is_kept_up_to_the_cap(terrain, tmp_path, monkeypatch):
    grid = GRID @ Affine.translation(-30, -30) @ Affine.scale(0.1)
    path = write_raster(tmp_path / "a.tif", np.full((1000, 1000), 90, np.uint8), grid)
    placed = ht.Scene(terrain, UNDER, drape=path).drape.on(terrain)
    np.testing.assert_allclose(placed.texel_m, 3, rtol=1e-3)
    assert len(placed.texels) < 420
    monkeypatch.setattr(overlays, "MAX_DRAPE_SIDE", 100)
    capped = ht.Scene(terrain, UNDER, drape=path).drape.on(terrain)
    assert capped.texels.shape == (100, 100, 4) and capped.bounds == pytest.approx(placed.bounds)


def test_detail_shows_up_close_and_keeps_the_colour(terrain):
    scene = ht.Scene(
        terrain, [ht.Layer(ht.Material.builtin("rock"))], drape=np.full((8, 8, 3), (150, 90, 60), "u1")
    )
    np.testing.assert_allclose(from_above(scene).color - np.array([150, 90, 60]), 0, atol=1)
    above = ht.Camera((0, 0, 2000), (0, 0, 0), ortho_height=6)
    near = ht.render(scene, above, size=(160, 160), show="albedo", supersample=1).color
    assert near[..., 0].std() > 5
    assert near[..., 0].mean() / near[..., 2].mean() == pytest.approx(2.5, rel=0.15)


def test_a_changed_scene_does_not_read_again_and_a_renderer_follows_it(terrain, tmp_path):
    path = write_raster(tmp_path / "a.tif", BANDS)
    scene = ht.Scene(terrain, UNDER, drape=path)
    path.unlink()
    scenes = replace(scene, haze=0), replace(scene, drape=QUARTERS[::-1]), replace(scene, drape=None)
    camera = ht.Camera((-300, 300, 2000), (-300, 300, 0), fov=5)
    with ht.Renderer((8, 8)) as renderer:
        seen = [renderer.render(each, camera, show="albedo").color[4, 4] for each in scenes]
    np.testing.assert_allclose(seen, [RED, BLUE, WHITE], atol=1)


def test_a_bad_world_file_in_capitals_is_not_passed_over(terrain, tmp_path):
    picture = _with_world_file(tmp_path, GRID)
    (tmp_path / "picture.pgw").rename(tmp_path / "picture.PGW").write_text("no numbers")
    with pytest.raises(ht.HexterraError, match=r"(?i)picture\.pgw does not place"):
        ht.Scene(terrain, drape=picture)


def test_refusals_name_the_cause(terrain, tmp_path):
    (tmp_path / "text.png").write_text("no picture")
    whole = write_raster(tmp_path / "whole.tif", BANDS)
    (tmp_path / "cut.tif").write_bytes(whole.read_bytes()[:2000])
    marked = _with_world_file(tmp_path, GRID)
    (tmp_path / "picture.pgw").write_text((tmp_path / "picture.pgw").read_text(), "utf-8-sig")
    for drape, message in [
        (marked, "picture.pgw does not place"),
        (write_raster(tmp_path / "far.tif", BANDS, crs="EPSG:32618"), "far.tif does not overlap"),
        (write_raster(tmp_path / "by.tif", BANDS, GRID @ Affine.translation(41, 0)), "does not overlap"),
        (write_raster(tmp_path / "void.tif", 0 * BANDS, nodata=0), "no data where"),
        (tmp_path / "absent.tif", "absent.tif is not a file"),
        (tmp_path / "text.png", "text.png is damaged"),
        (tmp_path / "cut.tif", "cut.tif"),
        (np.zeros(5), "shape"),
        (np.zeros((9, 9, 9)), "4 bands"),
        ([[1, 2], [3]], "image array"),
    ]:
        with pytest.raises(ht.HexterraError, match=message):
            ht.Scene(terrain, UNDER, drape=drape)
    with pytest.raises(ht.HexterraError, match="no coordinate system"):
        ht.Scene(ht.Terrain(np.eye(4), 30), UNDER, drape=whole)


def test_landsat_lies_where_gdal_puts_it(data):
    import rasterio
    from rasterio.warp import Resampling, reproject

    image = data / "dems" / "LE71400412000304SGS00_RGB.tif"
    frame = from_above(
        ht.Scene(ht.Terrain.open(data / "dems" / "Everest_COP30.tif"), UNDER, drape=image), 280
    )
    crs, grid = frame._map_grid()
    expected = np.zeros((280, 280), np.uint8)
    with rasterio.open(image) as file:
        source = rasterio.band(file, 1)
        reproject(source, expected, dst_crs=crs, dst_transform=Affine(*grid), resampling=Resampling.bilinear)

    def likeness(down, right):
        moved = np.roll(frame.color[..., 0], (down, right), (0, 1))
        return np.corrcoef(moved[4:-4, 4:-4].ravel(), expected[4:-4, 4:-4].ravel())[0, 1]

    assert likeness(0, 0) > max(0.99, *(likeness(*step) for step in [(0, 1), (1, 0), (0, -1), (-1, 0)]))
