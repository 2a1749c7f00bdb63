"""The written module, in a user's own three.js scene."""

import base64
import io
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from browser import Tab, psnr
from PIL import Image
from textures import correlation, dome, noise

import hexterra as ht
from hexterra.export.web.page import three_sources
from hexterra.materials.maps import quantize

UNLIT = "linearToOutputTexel(diffuseColor).rgb"
_LOAD = """async (modules) => {
  const url = (text) => URL.createObjectURL(new Blob([text], {type: 'text/javascript'}));
  const urls = Object.entries(modules).map(([name, text]) => [name, url(text)]);
  const textContent = JSON.stringify({imports: Object.fromEntries(urls)});
  document.head.append(Object.assign(document.createElement('script'), {type: 'importmap', textContent}));
  Object.assign(window, await import('scene'), await import('hex-tiling'), {THREE: await import('three')});
}"""


@pytest.fixture(scope="module")
def tab(window, three, tmp_path_factory):
    folder = tmp_path_factory.mktemp("module")
    (folder / "index.html").write_text("<!doctype html>")
    tab = Tab(window).open(folder / "index.html")
    own = {"hex-tiling": ht.three_module(folder), "scene": Path(__file__).with_name("user_scene.js")}
    tab.page.evaluate(_LOAD, three_sources(three) | {name: path.read_text() for name, path in own.items()})
    return tab


@pytest.fixture
def draw(tab):
    def draw(maps, **options):
        urls = tab.page.evaluate(
            "draw", {"maps": {name: _url(texels) for name, texels in maps.items()}} | options
        )
        opened = (Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls)
        pictures = [np.asarray(picture.convert("RGB")) for picture in opened]
        return pictures if "changes" in options else pictures[0]

    tab.problems.clear()
    yield draw
    assert not tab.problems


def _url(texels):
    file = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(texels)).save(file, "png", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def _colors(shape=(128, 128)):
    return np.dstack([noise(shape, seed=seed, deviation=0.15) for seed in range(3)])


def _rendered(material, tiles, side, show="albedo", offset=(0, 0)):
    x, y = (np.add(offset, tiles / 2) * material.tile_size).tolist()
    scene = ht.Scene(ht.Terrain(np.zeros((3, 3)), cell_size=100), [ht.Layer(material)])
    camera = ht.Camera((x, y, 10), (x, y, 0), ortho_height=tiles * material.tile_size)
    return ht.render(scene, camera, size=(side, side), supersample=1, show=show).color


def test_the_glsl_is_the_renderers_file(tmp_path):
    lattice = (files("hexterra") / "shaders" / "materials/hex_tiling.glsl").read_text().strip()
    assert lattice.replace("`", r"\`") in ht.three_module(tmp_path / "tiling.mjs").read_text()


@pytest.mark.parametrize(
    ("shape", "tiling"),
    [
        ((128, 128), ht.Tiling()),
        ((128, 128), ht.Tiling(0.3, 2.5, 1.0, keep_variance=False)),
        ((64, 128), ht.Tiling(0, period=(4, 2))),
    ],
)
def test_unlit_colour_matches_the_renderer(draw, shape, tiling):
    settings = {name: getattr(tiling, name) for name in ("rotation", "exponent", "contrast")}
    settings |= {"keepVariance": tiling.keep_variance, "period": list(tiling.period or (0, 0))}
    maps, expected = {"map": _colors(shape)}, _rendered(ht.Material(_colors(shape), tiling=tiling), 2, 256)
    assert psnr(draw(maps, tiling=settings, output=UNLIT), expected) >= 35
    assert psnr(draw(maps, tiling=None, output=UNLIT), expected) < 20


def test_a_real_texture_matches_the_renderer_when_minified(draw, data):
    rock = ht.Material.open(
        next(path for path in sorted((data / "textures").iterdir()) if "Rock" in path.name)
    )
    drawn = draw({"map": rock.color}, tiles=3, side=384, output=UNLIT)
    assert psnr(drawn, _rendered(replace(rock, normal=None), 3, 384)) >= 35


def test_texture_transforms_are_kept(draw):
    drawn = draw({"map": _colors()}, tiles=1, offset=[-3.3, 7.6], output=UNLIT)
    assert psnr(drawn, _rendered(ht.Material(_colors()), 1, 256, offset=(-3.3, 7.6))) >= 35


def test_settings_change_live(draw):
    changes = [{}, {"rotation": 0.2}, {"exponent": 2}, {"contrast": 0}, {"keepVariance": False}]
    pictures = draw({"map": _colors()}, changes=changes, output=UNLIT)
    assert all((before != after).mean() > 0.2 for before, after in pairwise(pictures))
    assert (
        psnr(pictures[-1], _rendered(ht.Material(_colors(), tiling=ht.Tiling(0.2, 2, 0, False)), 2, 256))
        >= 35
    )


def test_the_weights_view_matches_the_renderer(draw):
    _, weights = draw({"map": _colors()}, changes=[{}, {"showWeights": True}])
    assert psnr(weights, _rendered(ht.Material(_colors()), 2, 256, show="hex")) >= 35


@pytest.mark.parametrize(
    ("is_directx", "options"),
    [
        (False, {}),
        (True, {"green": -1}),
        (False, {"tangents": True}),
        (False, {"flipY": False, "green": -1}),  # As GLTFLoader leaves a model without tangents,
        (False, {"flipY": False, "tangents": True}),  # and with them.
    ],
)
def test_bumps_are_lit_from_the_suns_side_in_every_cell(draw, is_directx, options):
    """The colour map holds the heights, so the unlit picture tells which way each pixel slopes."""
    heights = np.tile(dome(32), (8, 8))
    down, right = np.gradient(5 * heights)
    normal = np.dstack([-right, -down if is_directx else down, np.ones_like(right)])
    maps = {"normalMap": quantize(0.5 + 0.5 * normal / np.linalg.norm(normal, axis=2, keepdims=True))}
    options = options | {"tiles": 1.5, "side": 384, "tiling": {"exponent": 32, "contrast": 0}}
    tiled = draw({"roughnessMap": quantize(heights)}, output="vec3(roughnessFactor)", **options)[..., 0]
    down, right = np.gradient(tiled.astype(float))
    for sun, sunward in (([3, 0, 3], -right), ([0, 3, 3], down)):
        lit, weights = draw(maps, sun=sun, changes=[{}, {"showWeights": True}], **options)
        inside = weights.max(axis=2) == 255
        # A block is smaller than a cell, so one wrong cell would spoil a block.
        for top, left in np.ndindex(8, 8):
            block = np.s_[48 * top : 48 * top + 48, 48 * left : 48 * left + 48]
            assert correlation(lit[block][inside[block], 0], sunward[block][inside[block]]) > 0.85


def test_roughness_and_occlusion_stay_in_register_with_the_colour(draw):
    maps = dict.fromkeys(("map", "roughnessMap", "aoMap"), noise())
    drawn = draw(maps, output=f"vec3({UNLIT}.r, roughnessFactor, ambientOcclusion)")
    assert correlation(drawn[..., 0], drawn[..., 1]) > 0.99
    assert (drawn[..., 1] == drawn[..., 2]).all()


def test_a_clamped_occlusion_map_stays_put(draw):
    maps, options = {"map": noise(), "aoMap": quantize(dome())}, {"tiles": 1, "clamped": ["aoMap"]}
    hexed, plain = (
        draw(maps, tiling=tiling, output="vec3(ambientOcclusion)", **options) for tiling in ({}, None)
    )
    assert (hexed == plain).all()


def test_a_map_without_mip_levels_keeps_its_brightness(draw):
    drawn = draw({"map": noise()}, mipmaps=False, output=UNLIT)
    assert drawn.mean() == pytest.approx(128, abs=3)


def test_lights_shadows_and_fog_are_kept(draw):
    maps, options = (
        {"map": np.full((4, 4, 3), 150, np.uint8)},
        {"sun": [0, 0, 8], "awning": True, "fog": True},
    )
    hexed, plain = (draw(maps, tiling=tiling, **options) for tiling in ({}, None))
    assert psnr(hexed, plain) > 50
    (shaded_red, _, shaded_blue), sunny_red = hexed[128, 40], hexed[128, 200, 0]
    assert shaded_red < 5 < 50 < sunny_red
    assert shaded_blue > 100


def test_materials_with_different_hooks_do_not_share_a_program(tab):
    keys = tab.page.evaluate("""() => [(s) => s.a, (s) => s.b].map((onBeforeCompile) => {
      const material = Object.assign(new THREE.MeshStandardMaterial(), {onBeforeCompile});
      return hexTile(material) === hexTile(material) && material.customProgramCacheKey();
    })""")
    assert all(keys)
    assert keys[0] != keys[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("hexTile(new THREE.Mesh())", "takes a MeshStandardMaterial"),
        ("hexTile({isMeshStandardMaterial: true, isNodeMaterial: true})", "node material"),
        ("hexTile(new THREE.MeshStandardMaterial(), {rotate: 1})", "no option rotate"),
    ],
)
def test_mistakes_are_named(tab, call, message):
    assert message in tab.page.evaluate(
        f"() => {{ try {{ {call} }} catch (error) {{ return error.message }} }}"
    )
