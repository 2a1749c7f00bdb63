"""Each workaround for llvmpipe changes how a picture is drawn, and not the picture."""

import gc
from dataclasses import replace

import moderngl
import numpy as np
import pytest

import hexterra as ht
import hexterra.rendering.pipeline
from hexterra.gpu import llvmpipe, programs
from hexterra.gpu.blocks import Uniform
from hexterra.gpu.device import device, run
from hexterra.gpu.sources import load_source

TERRAIN = ht.Terrain(np.random.default_rng(0).random((17, 17)) * 30, 10)
NOISE = ht.Material(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), tile_size=20)
LAYERS = [ht.Layer(NOISE), ht.Layer(NOISE, slope=(50, 90), tint=(1, 0.5, 0.5))]
CAMERA = ht.Camera((0, -110, 60), (0, 0, 10))


def _scene():
    return ht.Scene(TERRAIN, LAYERS, water=12, block=True, models=[ht.Model("icosahedron", (0, -40, 35), 6)])


def _frame():
    return ht.render(_scene(), CAMERA, size=(160, 120), supersample=1, outputs=("normal", "layer"))


@pytest.mark.parametrize("workaround", llvmpipe.Profile.default_defines)
def test_a_workaround_changes_nothing(workaround, monkeypatch):
    monkeypatch.setenv("HEXTERRA_PROFILE", "llvmpipe")
    with_it = _frame()
    monkeypatch.setitem(llvmpipe.PROFILES, "llvmpipe", replace(llvmpipe.profile(), **{workaround: False}))
    without = _frame()
    assert {0, 252, 253, 254, 255} <= set(with_it.layer.flat)
    np.testing.assert_allclose(without.depth, with_it.depth, rtol=1e-4)
    difference = abs(without.color.astype(int) - with_it.color)
    if workaround == "MIP_ATLAS":  # Native mipmaps choose their levels in another way.
        assert difference.any()
        np.testing.assert_allclose(without.color.mean(axis=(0, 1)), with_it.color.mean(axis=(0, 1)), atol=2)
    elif workaround in ("FEW_PIXELS", "FANS_AS_MESH"):  # A sliver can slip between the samples of a block.
        assert (difference > 1).mean() < 0.005
    else:
        assert difference.max() <= 2
        np.testing.assert_array_equal(without.layer, with_it.layer)


def test_the_relay_takes_most_uniforms_out_of_the_fragment_stage(monkeypatch):
    relayed, relay = [], llvmpipe.relay_uniforms

    def recorded(vertex, fragment, used):
        texts = relay(vertex, fragment, used)
        relayed.extend(uniform.name for uniform in used if f"uniform {uniform.declaration}" not in texts[1])
        return texts

    monkeypatch.setenv("HEXTERRA_PROFILE", "llvmpipe")
    monkeypatch.setattr(llvmpipe, "relay_uniforms", recorded)
    run(programs._program.cache_clear)
    _frame()
    assert {"sun_light", "eye_from_pixel", "layer_noise"} <= set(relayed)


def test_closing_a_renderer_frees_its_textures(profile):
    def textures():
        return sum(isinstance(thing, moderngl.Texture | moderngl.TextureArray) for thing in gc.get_objects())

    scene = _scene()
    ht.render(scene, CAMERA, size=(32, 32))  # Makes the textures that the whole process shares.
    gc.collect()
    before, renderer = textures(), ht.Renderer((32, 32))
    renderer.render(scene, CAMERA)
    assert textures() > before + 5
    renderer.close()
    assert textures() <= before


def test_the_relay_leaves_room_for_a_stages_own_varyings():
    uniforms = [Uniform(f"u{n}", "float", None) for n in range(200)]
    fragment = "".join(f"uniform {each.declaration}\n" for each in uniforms)
    vertex = load_source("page_cache/page.vert").text  # It has six.
    assert (
        f"relayed[{26 if device().is_software else 23}];"
        in llvmpipe.relay_uniforms(vertex, fragment, dict.fromkeys(uniforms, (1, 1)))[0]
    )
