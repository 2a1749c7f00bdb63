from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest

from hexterra import HexterraError, Material, Tiling
from hexterra.materials.color import linear_from_srgb, srgb_from_linear
from hexterra.materials.maps import HEIGHT_SPAN, normals_from_height, quantize
from hexterra.materials.procedural.noise import blur, fractal_noise, warp

GREY = np.full((4, 4, 3), 128, np.uint8)


def test_a_material_owns_read_only_arrays():
    color = GREY.copy()
    view = color[:]
    view.flags.writeable = False
    material = Material(view)
    color[:] = 0
    assert (material.color == 128).all()
    with pytest.raises(ValueError, match="WRITEABLE"):
        material.color.flags.writeable = True
    with pytest.raises(FrozenInstanceError):
        material.tile_size = 1.0


def test_replace_shares_the_arrays_and_is_a_new_key():
    material = Material(GREY, height=GREY[..., 0])
    other = replace(material, tile_size=9, tiling=None)
    assert all(other.maps[kind] is texels for kind, texels in material.maps.items())
    assert len({material, other}) == 2


@pytest.mark.parametrize("shape", [(3, 3), (3, 3, 1), (3, 3, 4), (1, 5)])
def test_grey_and_alpha_become_rgb(shape):
    color = Material(np.full(shape, 7, np.uint8)).color
    assert color.shape == (*shape[:2], 3)
    assert (color == 7).all()


def test_a_small_map_is_enlarged_and_still_tiles():
    def wave(side):
        return np.tile(0.5 + 0.4 * np.sin(2 * np.pi * (np.arange(side) + 0.5) / side), (side // 2, 1))

    material = Material(np.zeros((64, 128, 3), np.uint8), roughness=quantize(wave(16)))
    np.testing.assert_allclose(material.roughness, 255 * wave(128), atol=3)


def test_derived_normals_match_the_analytic_slopes():
    rows, columns = 150, 200
    y, x = np.mgrid[:rows, :columns]
    across, up = 6 * np.pi * x / columns, -4 * np.pi * y / rows
    rise = 0.25 * HEIGHT_SPAN * columns
    slope_x, slope_y = rise * 6 * np.pi / columns * np.cos(across), rise * 4 * np.pi / rows * np.cos(up)
    expected = np.dstack([-slope_x, -slope_y, np.ones_like(x)])
    expected /= np.linalg.norm(expected, axis=2, keepdims=True)
    normals = normals_from_height(0.5 + 0.25 * (np.sin(across) + np.sin(up)))
    np.testing.assert_allclose(normals / 127.5 - 1, expected, atol=0.005)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Material(None), "color is None"),
        (lambda: Material("rock.png"), "Material.open"),
        (lambda: Material(GREY / 255), "float64"),
        (lambda: Material(GREY[:0]), "4×0"),
        (lambda: Material(GREY, GREY[..., 0]), "normal"),
        (lambda: Material(GREY, roughness=GREY), "roughness"),
        (lambda: Material(GREY, tile_size=0), "tile_size"),
        (lambda: Material(GREY, relief=2), "relief"),
        (lambda: Material(GREY, tiling="hex"), "tiling"),
        (lambda: Material.builtin("rocks"), "Did you mean 'rock'"),
        (lambda: Tiling(rotation=90), "rotation"),
        (lambda: Tiling(contrast=float("nan")), "contrast"),
        (lambda: Tiling(keep_variance="no"), "keep_variance"),
        (lambda: Tiling(period=4), "period"),
        (lambda: Tiling(period=(1.5, 2)), "period"),
    ],
)
def test_bad_values_are_named(make, message):
    with pytest.raises(HexterraError, match=message):
        make()


def test_srgb_matches_known_values_and_inverts():
    assert linear_from_srgb(128 / 255) == pytest.approx(0.21586, abs=1e-5)
    assert quantize(srgb_from_linear(0.5)) == 188
    levels = np.arange(256)
    assert (quantize(srgb_from_linear(linear_from_srgb(levels / 255))) == levels).all()


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_standard_and_stretched(seed):
    noise = fractal_noise(np.random.default_rng(seed), 256, 32, 6, stretch=3)
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=1e-4)
    assert np.diff(noise, axis=0).std() / np.diff(noise, axis=1).std() == pytest.approx(3, rel=0.15)


def test_blur_and_warp_wrap_round():
    dot = np.zeros((32, 32), np.float32)
    dot[0, 0] = 1
    assert blur(dot, 2.0)[-2, 0] == pytest.approx(np.exp(-0.5) / (8 * np.pi), rel=1e-4)
    moved = warp(dot, np.full_like(dot, 0.25), np.full_like(dot, -3))
    assert (moved[3, 0], moved[3, -1], moved.sum()) == (0.75, 0.25, 1)
