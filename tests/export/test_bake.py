from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from textures import REPEATS, correlation, correlation_at, dome, linear, noise, on_border
from typer.testing import CliRunner

import hexterra as ht
from hexterra.cli.main import app
from hexterra.export.texture import bake as baking
from hexterra.gpu.device import device
from hexterra.materials.maps import normals_from_height, quantize, slopes

NOISE = ht.Material(noise(), roughness=noise(seed=1), occlusion=noise(seed=2), height=noise(grain=4, seed=3))


def seam(texels):
    """The step across the sheet's worse edge, over the steps beside it."""
    around = (np.moveaxis(texels.take(range(-2, 2), axis), axis, 0).astype(float) for axis in (0, 1))
    steps = (np.abs(np.diff(lines, axis=0)).reshape(3, -1).mean(axis=1) for lines in around)
    return max(2 * across / (before + after) for before, across, after in steps)


def check_sheet(source, size):
    sheet = ht.bake(source, 8, size)
    assert sheet.maps.keys() == source.maps.keys()
    color = linear(sheet.color)
    assert color.mean(axis=(0, 1), dtype=float) == pytest.approx(
        linear(source.color).mean(axis=(0, 1), dtype=float), rel=0.02
    )
    rows, columns = color.shape[:2]
    extent = np.array([8, 8 * rows / columns])
    s, t = (np.arange(columns) + 0.5) * 8 / columns, (np.arange(rows)[::-1, None] + 0.5) * 8 / columns
    border = on_border(s, t, np.round(extent * REPEATS) / extent)
    for kind, texels in sheet.maps.items():
        values = color[..., 1] if kind == "color" else np.atleast_3d(texels)[..., 0]
        assert values[border].std() > 0.95 * values[~border].std(), kind
        assert max(abs(correlation_at(values, len(values.swapaxes(0, n)) // 8, n)) for n in (0, 1)) < 0.05, (
            kind
        )
        assert seam(values) < 1.15, kind


def test_a_sheet_does_not_repeat_keeps_its_look_and_tiles():
    check_sheet(NOISE, 1024)


@pytest.mark.parametrize(
    "name", ["Bricks085_1K-JPG", "Grass004_1K-JPG", "Rock030_1K-JPG", "brown_mud_leaves_01_1k"]
)
def test_published_sets(data, name):
    check_sheet(ht.Material.open(data / "textures" / name), 1024)


@pytest.mark.parametrize("seed", range(8))
def test_any_shape_and_number_of_tiles_is_seamless(seed):
    random = np.random.default_rng(seed)
    rows, columns, tiles = *random.integers(24, 90, 2), int(random.integers(1, 7))
    tiling = ht.Tiling(seed % 2, period=None if seed % 4 else (3, 2))
    sheet = ht.bake(ht.Material(noise((rows, columns), 3, seed), tile_size=2, tiling=tiling), tiles, 601)
    assert sheet.color.shape == (round(601 * rows / columns), 601, 3)
    assert (sheet.tile_size, sheet.tiling) == (2 * tiles, None)
    assert seam(sheet.color) < 1.3


def test_a_plain_bake_gives_back_every_texel():
    """Wider than the renderer's own maps, with slopes steeper than those hold."""
    random = np.random.default_rng(0)
    color, rough, height = (random.integers(60, 200, (40, 2500, n), np.uint8) for n in (3, 1, 1))
    source = ht.Material(
        color, normals_from_height(noise((40, 2500)), 0.02), tiling=None, roughness=rough, height=height
    )
    for kind, texels in ht.bake(source, 2, 5000).maps.items():
        assert np.abs(texels[40:, 2500:].astype(int) - source.maps[kind]).max() <= 1, kind


def test_turned_cells_keep_the_finest_detail():
    source = ht.Material(noise(grain=0.7))
    sheet = ht.bake(source, 4, 512)
    assert (
        np.diff(sheet.color[..., 0].astype(int)).std()
        > 0.82 * np.diff(source.color[..., 0].astype(int)).std()
    )


def test_a_small_sheet_averages_in_linear_light():
    checker = (np.indices((256, 256)).sum(axis=0) % 2 * 255).astype(np.uint8)
    assert np.abs(ht.bake(ht.Material(checker), 8, 256).color.astype(int) - 188).max() <= 1


def test_maps_stay_in_register_and_normals_turn_with_their_cells():
    grey = quantize(0.3 + 0.4 * dome())
    source = ht.Material(grey, normals_from_height(dome(), 0.1), roughness=grey, occlusion=~grey, height=grey)
    sheet = ht.bake(source, 2, 256)
    assert correlation(sheet.color[..., 0], sheet.roughness) > 0.98
    assert correlation(sheet.height, sheet.occlusion) < -0.99
    for channel, rise in enumerate(slopes(sheet.height.astype(float))):
        flank = (np.abs(rise) >= 1.5) & (np.abs(rise) < 3)  # Steeper ones are borders between cells.
        assert np.mean((sheet.normal[flank, channel] < 128) == (rise[flank] > 0)) > 0.8


def test_parts_join_exactly(monkeypatch):
    whole = ht.bake(NOISE, 3, 300)
    monkeypatch.setattr(baking, "_PART_SIDE", 128)
    for kind, texels in ht.bake(NOISE, 3, 300).maps.items():
        np.testing.assert_array_equal(texels, whole.maps[kind])


def test_a_sheet_wider_than_the_drivers_limit():
    width = min(device().max_texture_size + 1000, 32768)
    sheet = ht.bake(ht.Material(noise((8, 4096))), 4, width)
    assert sheet.color.shape[1] == width
    assert sheet.color[:, -500:].std() == pytest.approx(sheet.color[:, :500].std(), rel=0.25)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("rock",), "give a Material"), ((NOISE, 0), "tiles is 0"), ((NOISE, 8, 10**6), "size is 1000000")],
)
def test_refusals(arguments, message):
    with pytest.raises(ht.HexterraError, match=message):
        ht.bake(*arguments)


@pytest.mark.parametrize(("convention", "ending"), [("opengl", "GL"), ("DirectX", "DX")])
def test_the_command_writes_what_the_library_bakes(tmp_path, convention, ending):
    NOISE.save(tmp_path / "in")
    options = f"--tiles 2 --size 96 --rotation 0.5 --no-keep-variance --normals {convention}".split()
    result = CliRunner().invoke(app, ["bake", str(tmp_path / "in"), "-o", str(tmp_path / "out"), *options])
    assert result.exit_code == 0, result.output
    expected = ht.bake(replace(NOISE, tiling=ht.Tiling(0.5, keep_variance=False)), 2, 96)
    for kind, texels in ht.Material.open(tmp_path / "out").maps.items():
        np.testing.assert_array_equal(texels, expected.maps[kind])
    green = np.asarray(Image.open(next((tmp_path / "out").glob(f"*Normal{ending}.png"))))[..., 1]
    np.testing.assert_array_equal(green, expected.normal[..., 1] ^ (255 if ending == "DX" else 0))
