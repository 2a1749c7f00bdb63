import numpy as np
import pytest
from affine import Affine
from PIL import Image
from rasters import GRID, POSTS, SUMMIT, flat_color, from_above, hill, summit_in, write_raster

import hexterra as ht
from hexterra.materials.color import linear_from_srgb

BLACK, RED, GREEN, BLUE = map(flat_color, [0, (255, 0, 0), (0, 255, 0), (0, 0, 255)])
NORTH_WEST = np.pad(np.ones((20, 20), bool), (0, 20))


@pytest.fixture
def terrain(tmp_path):
    return hill(tmp_path)


def shares(terrain, *layers, side=160):
    """Each pixel's red, green and blue, from 0 to 1."""
    return linear_from_srgb(from_above(ht.Scene(terrain, [ht.Layer(BLACK), *layers]), side).color / 255)


def _png(folder, pixels):
    Image.fromarray(pixels).save(folder / "mask.png")
    return folder / "mask.png"


SAVED = {
    "bool": lambda folder: NORTH_WEST,
    "floats": lambda folder: np.where(NORTH_WEST, 1.0, np.nan),
    "zeros and ones": lambda folder: NORTH_WEST.astype(np.uint8),
    "1-bit": lambda folder: _png(folder, NORTH_WEST),
    "grey": lambda folder: _png(folder, NORTH_WEST * np.uint8(255)),
    "16-bit": lambda folder: _png(folder, NORTH_WEST * np.uint16(65535)),
    "grey as rgb": lambda folder: _png(folder, NORTH_WEST[..., None] * np.full(3, 255, np.uint8)),
    "black strokes": lambda folder: _png(folder, NORTH_WEST[..., None] * np.array([0, 0, 0, 255], np.uint8)),
    "no data": lambda folder: write_raster(
        folder / "a.tif", np.where(NORTH_WEST, 1, 255).astype("u1"), nodata=255
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_covers_the_same_ground(terrain, tmp_path, form):
    red = shares(terrain, ht.Layer(RED, mask=SAVED[form](tmp_path), noise=0))[..., 0]
    np.testing.assert_allclose(red[40::80, 40::80], [[1, 0], [0, 0]], atol=0.01)
    assert red.mean() == pytest.approx(0.25, abs=0.015)


def test_a_splat_map_gives_each_layer_its_share(terrain):
    for weights in np.random.default_rng(1).dirichlet([8] * 4, 4):
        splat = np.tile(weights, (6, 6, 1))
        bands = {"red": RED, 2: GREEN, "alpha": BLUE}
        layers = [
            ht.Layer(material, mask=ht.Mask(splat, band=band), noise=0) for band, material in bands.items()
        ]
        np.testing.assert_allclose(shares(terrain, *layers)[80, 80], weights[[0, 1, 3]], atol=0.03)


def test_classes_are_picked_before_resampling(terrain, tmp_path):
    cover = np.full((90, 90), 10, np.uint8)
    cover[40:50, 40:50] = 30
    grid = Affine.translation(*summit_in("EPSG:4326")) @ Affine(3e-4, 0, -45 * 3e-4, 0, -2e-4, 45 * 2e-4)
    palette = {10: (0, 99, 0, 255), 30: (9, 9, 9, 255)}
    path = write_raster(tmp_path / "cover.tif", cover, grid, "EPSG:4326", palette=palette)
    layers = [
        ht.Layer(RED, mask=ht.Mask(path, classes=[30, 31])),
        ht.Layer(GREEN, mask=ht.Mask(path, classes=20)),
    ]
    red, green, _ = shares(terrain, *layers).transpose(2, 0, 1)
    assert not green.any()
    assert red.sum() * 7.5**2 == pytest.approx(100 * 23.2 * 22.2, rel=0.1)
    np.testing.assert_allclose(
        ((np.indices(red.shape) + 0.5) * red).sum(axis=(1, 2)) / red.sum() / 4, SUMMIT, atol=0.3
    )


def test_a_magnified_border_is_crisp_ragged_and_centred(terrain):
    west = np.pad(np.ones((40, 20), bool), [(0, 0), (0, 20)])
    red = shares(terrain, ht.Layer(RED, mask=west), side=640)[..., 0]
    border_texels = red.sum(axis=1) / 16
    assert border_texels.mean() == pytest.approx(20, abs=0.15)
    assert 0.1 < border_texels.std() < 0.6
    assert ((red > 0.1) & (red < 0.9)).sum(axis=1).mean() < 6
    assert shares(terrain, ht.Layer(RED, mask=west, noise=0), side=640)[..., 0].sum(axis=1).std() < 0.1


def test_seven_masks_keep_their_own_places_and_limits_still_hold(terrain, tmp_path):
    layers = [ht.Layer(BLACK)]
    for number in range(1, 8):
        grid = GRID @ Affine.translation(5 * number, 0) @ Affine.scale(5 / number, POSTS / 3)
        mask = write_raster(tmp_path / f"{number}.tif", np.ones((3, number), np.uint8), grid)
        layers.append(ht.Layer(RED, height=(None, 1000), mask=mask, noise=0))
    layer = from_above(ht.Scene(terrain, layers), outputs=("layer",)).layer
    assert layer[150, 8::20].tolist() == list(range(8))
    assert layer[4 * SUMMIT[0], 4 * SUMMIT[1]] == 0


def test_refusals_name_the_cause(terrain):
    colours = np.random.default_rng(0).random((6, 6, 3))
    for make, message in [
        (lambda: colours, "Name its band"),
        (lambda: 40 * colours[..., 0], "no weights"),
        (lambda: ht.Mask(colours, band="alpha"), "no band 'alpha'"),
        (lambda: ht.Mask(colours, band=0), "whole number from 1"),
        (lambda: ht.Mask(colours, band="gren"), "Did you mean 'green'"),
        (lambda: ht.Mask(colours, classes=[]), "empty"),
        (lambda: ht.Mask(colours, classes="forest"), "class"),
    ]:
        with pytest.raises(ht.HexterraError, match=message):
            ht.Scene(terrain, [ht.Layer(BLACK), ht.Layer(RED, mask=make())])


def test_outside_the_first_layers_mask_the_ground_is_bare(terrain):
    west = ht.Layer(flat_color((255, 0, 0)), mask=np.tile(np.arange(64) < 32, (64, 1)))
    albedo = from_above(ht.Scene(terrain, [west])).color
    np.testing.assert_allclose(albedo[:, :70], np.broadcast_to((255, 0, 0), (160, 70, 3)), atol=2)
    np.testing.assert_allclose(albedo[:, 90:], 137, atol=2)


def test_a_small_white_patch_out_of_view_leaves_the_exposure_alone():
    dark, white = (ht.Material(np.full((4, 4, 3), level, np.uint8)) for level in (80, 255))
    patch = ht.Layer(white, mask=np.pad(np.ones((1, 1)), (0, 31)))
    terrain, camera = ht.Terrain(np.zeros((33, 33)), 10), ht.Camera((0, 0, 50), (20, -20, 0))
    alone, patched = (
        ht.render(ht.Scene(terrain, [ht.Layer(dark), *more], detail=0), camera, size=(32, 32)).color.mean()
        for more in ([], [patch])
    )
    assert patched == pytest.approx(alone, abs=1)
