import numpy as np
import pytest

from hexterra import Material, Tiling
from hexterra.materials import builtin
from hexterra.materials.color import linear_from_srgb
from hexterra.materials.maps import slopes
from hexterra.materials.procedural import sand, soil

ALBEDOS = {"grass": 0.10, "rock": 0.17, "snow": 0.82, "soil": 0.12, "sand": 0.35}


def luminance(name):
    return linear_from_srgb(Material.builtin(name).color / np.float32(255)) @ (0.2126, 0.7152, 0.0722)


def block_contrast(name, side):
    blocks = luminance(name).reshape(1024 // side, side, -1, side).mean(axis=(1, 3))
    return blocks.std() / blocks.mean()


@pytest.mark.parametrize("name", ALBEDOS)
def test_albedo_is_plausible(name):
    assert luminance(name).mean() == pytest.approx(ALBEDOS[name], rel=0.02)


@pytest.mark.parametrize("name", ALBEDOS)
def test_every_map_tiles(name):
    for kind, texels in Material.builtin(name).maps.items():
        assert texels.shape[:2] == (1024, 1024)
        for image in (texels, texels.swapaxes(0, 1)):
            jumps = np.abs(image.astype(np.int16) - np.roll(image, 1, axis=0)).reshape(1024, -1).mean(axis=1)
            assert jumps[0] < 1.25 * max(jumps[1:4].max(), jumps[-3:].max()), kind


@pytest.mark.parametrize("name", ALBEDOS)
def test_normals_lean_away_from_rising_ground(name):
    material = Material.builtin(name)
    for channel, slope in enumerate(slopes(material.height.astype(np.float32))):
        assert np.corrcoef(material.normal[..., channel].ravel(), slope.ravel())[0, 1] < -0.8


@pytest.mark.parametrize("name", ["grass", "rock", "snow", "sand"])
def test_quarters_are_alike_so_that_cells_do_not_show(name):
    assert block_contrast(name, 512) < 0.06


@pytest.mark.parametrize("name", ["grass", "rock", "soil"])
def test_contrast_survives_at_a_fifth_of_a_metre(name):
    assert block_contrast(name, 64) > 0.08


def test_soil_has_36_pebbles_two_of_them_big():
    radii = np.array(list(soil._pebbles(np.random.default_rng(5)).values()))
    assert (len(radii), (radii > 40).sum()) == (36, 2)


def test_calls_share_arrays_and_keep_their_own_settings():
    first, second = Material.builtin("sand"), Material.builtin("sand", tile_size=5, tiling=None)
    assert first.color is second.color
    assert (second.tile_size, second.tiling) == (5, None)
    assert first.tiling.rotation < 0.1
    assert Material.builtin("rock").tiling == Tiling()


def test_generation_is_seeded_and_cached(tmp_path, monkeypatch):
    expected = Material.builtin("sand").color
    monkeypatch.setenv("HEXTERRA_CACHE", str(tmp_path))
    assert np.array_equal(builtin._load.__wrapped__("sand").color, expected)
    monkeypatch.delattr(sand, "sand")
    assert np.array_equal(builtin._load.__wrapped__("sand").color, expected)
