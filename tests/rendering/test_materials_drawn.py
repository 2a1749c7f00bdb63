"""Materials on planes, through the whole renderer."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from textures import correlation, correlation_at, dome, linear, noise, on_border

import hexterra as ht
from hexterra.gpu.device import device
from hexterra.materials.maps import flip_green, normals_from_height, quantize

SIDE = 256
LEVEL = ht.Terrain(np.zeros((3, 3)), cell_size=200.0)
NOISE = ht.Material(noise(), tile_size=2.0)
GREY = np.full((8, 8), 128, np.uint8)


@cache
def renderer(side=SIDE, supersample=1):
    return ht.Renderer((side, side), supersample=supersample)


def draw(material, camera, show="albedo", terrain=LEVEL, sun=None, **size):
    layers = [ht.Layer(material)] if isinstance(material, ht.Material) else material
    scene = ht.Scene(terrain, layers, sun or ht.Sun(), shadows=False, occlusion=False, haze=0)
    return renderer(**size).render(scene, camera, show=show).color


def above(span_m, x=0.0, y=0.0):
    return ht.Camera((x, y, 10), (x, y, 0), ortho_height=span_m)


def ground_under(span_m, side=SIDE):
    across = (np.arange(side) + 0.5 - side / 2) * span_m / side
    return across, -across[:, None]


@pytest.mark.parametrize("rotation", [0, 1])
def test_hex_tiling_hides_the_repeat(rotation):
    plain, hexed = (draw(replace(NOISE, tiling=t), above(16))[..., 0] for t in (None, ht.Tiling(rotation)))
    for axis in (0, 1):
        assert correlation_at(plain, SIDE // 8, axis) > 0.9
        assert abs(correlation_at(hexed, SIDE // 8, axis)) < 0.05
    assert linear(hexed).mean() == pytest.approx(linear(NOISE.color).mean(), rel=0.02)


@pytest.mark.parametrize(("keep_variance", "low", "high"), [(True, 0.95, 1.05), (False, 0.72, 0.82)])
def test_contrast_at_cell_borders(keep_variance, low, high):
    material = replace(NOISE, tiling=ht.Tiling(keep_variance=keep_variance))
    picture = linear(draw(material, above(16), side=1024)[..., 0])
    border = on_border(*(metres / 2 for metres in ground_under(16, 1024)))
    assert low < picture[border].std() / picture[~border].std() < high


def test_without_keep_variance_the_blend_is_the_published_one():
    material = ht.Material(GREY, tile_size=2.0, tiling=ht.Tiling(keep_variance=False))
    s, t = (metres / 2 for metres in ground_under(4))
    a, b = 2 * np.sqrt(3) * (s - t / np.sqrt(3)), 4 * t + 0 * s
    expected = np.zeros((SIDE, SIDE, 3))
    for di, dj in np.ndindex(2, 2):
        i, j = np.floor(a) + di, np.floor(b) + dj
        share = np.maximum(1 - np.abs([a - i, b - j, a - i + b - j]).max(axis=0), 0)
        expected += share[..., None] ** 7 * np.eye(3)[(i - j).astype(int) % 3]
    expected /= expected.sum(axis=2, keepdims=True)
    assert np.abs(draw(material, above(4), "hex") - 255 * expected).max() < 1


@pytest.fixture(scope="module")
def domes(tmp_path_factory):
    """Domes that are paler where they are higher, from a file in each convention."""
    normal, found = normals_from_height(dome(), 0.12), []
    for name, texels in (("NormalGL", normal), ("NormalDX", flip_green(normal))):
        folder = tmp_path_factory.mktemp("domes")
        Image.fromarray(quantize(0.3 + 0.3 * dome())).save(folder / "dome_Color.png")
        Image.fromarray(texels).save(folder / f"dome_{name}.png")
        found.append(ht.Material.open(folder, tile_size=1.0, relief=0))
    return found


@pytest.mark.parametrize("facing", [None, 0, 90, 180, 270])
def test_domes_are_lit_from_the_suns_side(domes, facing):
    terrain, camera, sun = LEVEL, above(2), ht.Sun(130, 35)
    if facing is not None:
        east, north = np.sin(np.radians(facing)), np.cos(np.radians(facing))
        posts = np.arange(-4, 5) * 2.0
        terrain = ht.Terrain(-8 * (east * posts - north * posts[:, None]), cell_size=2.0)
        camera = ht.Camera((8 * east, 8 * north, 1), (0, 0, 0), ortho_height=2)
        sun = ht.Sun(facing + 40, 40)
    right, down, _ = camera.axes @ sun.direction
    for material in (replace(each, tiling=t) for each in domes for t in (None, ht.Tiling())):
        bumped, flat = (
            draw(m, camera, "shaded", terrain, sun) for m in (material, replace(material, normal=None))
        )
        rise_down, rise_right = np.gradient(draw(material, camera, terrain=terrain)[..., 0].astype(float))
        sunward = -(right * rise_right + down * rise_down)
        # The colour also changes from one cell to the next, which is no slope.
        inside = material.tiling is None or draw(material, camera, "hex", terrain).max(axis=2) == 255
        assert correlation((bumped[..., 0] / flat[..., 0])[inside], sunward[inside]) > 0.85


def test_a_neutral_normal_map_shades_like_none():
    neutral = ht.Material(GREY, np.full((8, 8, 3), (128, 128, 255), np.uint8))
    pictures = [draw(material, above(4), "shaded").astype(int) for material in (neutral, ht.Material(GREY))]
    assert np.abs(pictures[0] - pictures[1]).max() <= 1


def test_a_normal_map_that_leans_as_a_whole_shows_no_hexagons():
    leaning = ht.Material(GREY, np.full((8, 8, 3), (150, 120, 252), np.uint8))
    assert np.ptp(draw(leaning, above(4), "normals"), axis=(0, 1)).max() <= 1


@pytest.mark.parametrize("span_m", [1, 30, 300])
def test_grey_128_comes_out_as_128(span_m):
    assert np.abs(draw(ht.Material(GREY), above(span_m)).astype(int) - 128).max() <= 1


@pytest.mark.parametrize("span_m", [24, 390])
@pytest.mark.parametrize("side", [256, 300, 2100])
def test_a_far_checker_averages_in_linear_light(span_m, side):
    checker = (np.indices((side, side)).sum(axis=0) % 2 * 255).astype(np.uint8)
    assert np.median(draw(ht.Material(checker), above(span_m))) == pytest.approx(188, abs=2)


def test_the_highlight_lies_where_the_ground_mirrors_the_sun_and_roughness_sets_its_width():
    sun, camera = ht.Sun(60, 75), ht.Camera((0, 0, 10), (0, 0, 0), fov=90)
    dark = ht.Material(GREY // 4)
    glossy = draw(replace(dark, roughness=GREY), camera, "shaded", sun=sun)[..., 1]
    x, y = np.broadcast_arrays(*ground_under(20))
    to_eye = np.dstack([-x, -y, np.full_like(x, 10)])
    halfway = sun.direction + to_eye / np.linalg.norm(to_eye, axis=2, keepdims=True)
    cosine = halfway[..., 2] / np.linalg.norm(halfway, axis=2)
    brightest = glossy >= glossy.max() - 2
    mirror = 10 * sun.direction[:2] / sun.direction[2]
    tolerance_m = 0.2 if device().is_software else 0.3
    assert (x[brightest].mean(), y[brightest].mean()) == pytest.approx(mirror, abs=tolerance_m)

    # Matte greys give the light that each byte stands for.
    greys = np.arange(32, 160, 16, dtype=np.uint8)
    seen = [
        draw(ht.Material(np.full((1, 1), grey)), camera, "shaded", sun=sun)[..., 1].mean() for grey in greys
    ]
    gloss = np.interp(glossy, seen, linear(greys)) - linear(greys[0])
    tried = np.arange(0.1, 0.9, 0.01)
    fits = [correlation(gloss, (cosine**2 * (roughness**4 - 1) + 1) ** -2) for roughness in tried]
    assert tried[np.argmax(fits)] == pytest.approx(0.5, abs=0.025)  # Decoded as sRGB, 128 would be 0.22.


def test_materials_of_any_size_and_shape_show_at_their_size_in_metres():
    sizes = [(512, 512, 2.0), (300, 300, 3.0), (100, 400, 4.0), (210, 70, 0.5), (64, 64, 1.0)]

    def waves(rows, columns, u, v):
        return 0.5 + 0.15 * np.sin(2 * np.pi * u / columns) + 0.15 * np.sin(2 * np.pi * v / rows + 1)

    materials = []
    for rows, columns, tile_m in sizes:
        color = quantize(waves(rows, columns, np.arange(columns) + 0.5, np.arange(rows)[::-1, None] + 0.5))
        materials.append(
            ht.Material(color, normals_from_height(color) if rows == 512 else None, tile_m, None)
        )
    x, y = ground_under(6)
    for shown, (rows, columns, tile_m) in enumerate(sizes):
        layers = [
            ht.Layer(m, height=(None if n == shown else 900, None), noise=0) for n, m in enumerate(materials)
        ]
        expected = 255 * waves(rows, columns, x * columns / tile_m, y * columns / tile_m)
        assert np.abs(draw(layers, above(6))[..., 0] - expected).max() < 3, sizes[shown]


def test_borders_are_as_well_filtered_as_interiors_at_a_grazing_angle():
    material, camera = ht.Material(noise((1024, 1024), 4)), ht.Camera((0.3, -5, 1.2), (0, 0, 0), fov=14)
    quick, fine = (linear(draw(material, camera, supersample=n)[..., 0]) for n in (1, 4))
    right, up = np.broadcast_arrays(*ground_under(2 * np.tan(np.radians(7))))
    rays = np.dstack([right, -up, np.ones_like(up)]) @ camera.axes
    x, y, _ = (camera.eye - 1.2 * rays / rays[..., 2:]).transpose(2, 0, 1)
    border, error = on_border(x / 3, y / 3), (quick - fine) ** 2
    # A GPU's anisotropic filtering leaves interiors with almost no error to compare with.
    allowed = 0 if device().is_software else 0.008
    assert np.sqrt(error[border].mean()) < max(1.1 * np.sqrt(error[~border].mean()), allowed)
    assert quick.mean() == pytest.approx(linear(material.color).mean(), rel=0.02)
    assert quick.std() == pytest.approx(linear(material.color).std(), rel=0.15)


@pytest.mark.parametrize("tiling", [None, ht.Tiling()])
def test_textures_are_as_steady_and_sharp_50_km_out(tiling):
    wide, material = (
        ht.Terrain(np.zeros((3, 3)), cell_size=60_000.0),
        ht.Material(noise((1024, 1024)), tiling=tiling),
    )
    sharpness = []
    for x, y in ((0, 0), (50_000.3, -50_000.7)):
        # A step of 1 cm is four pixels.
        cameras = [ht.Camera((x + d, y + d, 0.32), (x + d, y + d, 0), fov=90) for d in (0, 0.01, 0.02)]
        frames = [draw(material, camera, terrain=wide)[..., 0].astype(int) for camera in cameras]
        for before, after in pairwise(frames):
            assert np.abs(before[:-4, 4:] - after[4:, :-4]).max() <= 2
        sharpness.append(np.diff(frames[0]).std())
    assert sharpness[1] == pytest.approx(sharpness[0], rel=0.08)


def courses_kept(material):
    """How much of the contrast between a plain tiling's rows is left, across four tiles."""
    camera = above(4 * material.tile_size, 1000, 700)
    wide = ht.Terrain(np.zeros((3, 3)), cell_size=2000.0)
    hexed, plain = (
        draw(m, camera, terrain=wide, side=1024)[..., 2] for m in (material, replace(material, tiling=None))
    )
    return hexed.mean(axis=1).std() / plain.mean(axis=1).std()


def test_courses_line_up_when_offsets_snap():
    wall = noise((120, 200)) // 2 + np.uint8(100) * (np.arange(120) % 20 < 4)[:, None]
    assert courses_kept(ht.Material(wall, tiling=ht.Tiling(0, period=(0, 6)))) > 0.95
    assert courses_kept(ht.Material(wall, tiling=ht.Tiling(0))) < 0.4


def test_the_courses_of_real_bricks_line_up(data):
    bricks = ht.Material.open(data / "textures/Bricks085_1K-JPG", tiling=ht.Tiling(0))
    assert courses_kept(bricks) > 0.85
    assert courses_kept(replace(bricks, tiling=ht.Tiling(0))) < 0.4
