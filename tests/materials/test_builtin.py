import pickle
from dataclasses import replace

import numpy as np
import pytest

import hexterra as ht
from hexterra import Material, Tiling
from hexterra.materials import generated
from hexterra.materials.builtin import BUILTIN_NAMES
from hexterra.materials.color import linear_from_srgb
from hexterra.materials.maps import slopes
from hexterra.materials.packing import means
from hexterra.materials.procedural import sand, soil

FRESH_SNOW, CHARCOAL = 0.95, 0.04  # About the brightest and the darkest albedos in nature.
TEXTURED = [name for name in BUILTIN_NAMES if name != "clay"]


def albedo(name):
    return linear_from_srgb(Material.builtin(name).color / np.float32(255))


def luminance(name):
    return albedo(name) @ (0.2126, 0.7152, 0.0722)


def block_contrast(name, side):
    blocks = luminance(name).reshape(1024 // side, side, -1, side).mean(axis=(1, 3))
    return blocks.std() / blocks.mean()


@pytest.mark.parametrize("name", BUILTIN_NAMES)
def test_albedo_is_plausible(name):
    """Scaling to a mean fixes neither the spread of the texels nor their hue."""
    assert np.median(luminance(name)) > CHARCOAL
    assert np.quantile(luminance(name), 0.99) < FRESH_SNOW
    assert np.isin(Material.builtin(name).color, (0, 255)).mean() < 1e-3
    red, green, blue = albedo(name).mean(axis=(0, 1), dtype=float)
    if name == "snow":  # Ice absorbs red a little.
        assert red < green < blue < 1.1 * red
    elif name in (
        "grass",
        "heath",
        "undergrowth",
    ):
        # Chlorophyll absorbs blue and red; straw gives the red back.
        assert green > max(2 * blue, 0.95 * red)
    else:  # Iron oxides make mineral ground brown.
        assert blue < green < red < 2.5 * blue


@pytest.mark.parametrize("name", BUILTIN_NAMES)
def test_the_recipe_states_what_is_generated(name):
    material = Material.builtin(name)
    from_texels = Material(**material.maps)
    actual = means(from_texels)
    assert means(material) == pytest.approx(actual, abs=2e-5), f"The means are {actual.round(5).tolist()}."
    assert material.has_roughness == from_texels.has_roughness


def test_a_distant_view_generates_no_material(tmp_path, monkeypatch):
    monkeypatch.setattr(generated, "_load", lambda name, _: pytest.fail(f"{name} was loaded."))
    layers = [ht.Layer(Material.builtin("snow").changed(tile_size=2, relief=0))]
    terrain = ht.Terrain(900 * np.eye(9), 3000)
    for scene in (ht.Scene(terrain), pickle.loads(pickle.dumps(ht.Scene(terrain, layers)))):
        assert ht.render(scene, size=(48, 32)).color.std() > 5
    ht.dataset(scene, tmp_path, [ht.Camera((0, -9000, 9000), (0, 0, 0))], size=(48, 32))
    with pytest.raises(pytest.fail.Exception, match="snow was loaded"):
        ht.render(scene, ht.Camera((9000, 9000, 5), (9000, 9005, 0)), size=(48, 32))


@pytest.mark.parametrize("change", [replace, Material.changed])
def test_a_copy_keeps_the_recipe_only_while_it_keeps_the_maps(change):
    snow = Material.builtin("snow")
    larger = change(snow, tile_size=9)
    assert (larger.tile_size, larger.maps_key) == (9, snow.maps_key)
    assert larger.normal is snow.normal
    assert len(pickle.dumps(larger)) < 1000

    black = change(snow, color=np.zeros((1024, 1024, 3), np.uint8))
    assert black.height is snow.height
    assert not black.color.any()
    assert not means(black)[:3].any()
    assert not change(snow, roughness=None).has_roughness


@pytest.mark.parametrize("name", TEXTURED)
def test_every_map_tiles(name):
    for kind, texels in Material.builtin(name).maps.items():
        assert texels.shape[:2] == (1024, 1024)
        for image in (texels, texels.swapaxes(0, 1)):
            jumps = np.abs(image.astype(np.int16) - np.roll(image, 1, axis=0)).reshape(1024, -1).mean(axis=1)
            assert jumps[0] < 1.25 * max(jumps[1:4].max(), jumps[-3:].max()), kind


@pytest.mark.parametrize("name", TEXTURED)
def test_normals_lean_away_from_rising_ground(name):
    material = Material.builtin(name)
    for channel, slope in enumerate(slopes(material.height.astype(np.float32))):
        assert np.corrcoef(material.normal[..., channel].ravel(), slope.ravel())[0, 1] < -0.8


@pytest.mark.parametrize("name", ["grass", "rock", "snow", "sand", "heath", "tussock", "gravel", "regolith"])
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
    monkeypatch.setattr(generated, "_load", generated._load.__wrapped__)
    assert np.array_equal(Material.builtin("sand").color, expected)
    monkeypatch.delattr(sand, "sand")
    assert np.array_equal(Material.builtin("sand").color, expected)
