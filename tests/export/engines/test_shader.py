"""Each exported shader is compiled and run, and its pixels are compared with the renderer's.

HLSL goes through glslang or Slang to SPIR-V, and through SPIRV-Cross to the OpenGL driver. The few
declarations that Unity and Unreal put around a custom node are written out here. in_godot.py has Godot's.
"""

import shutil
import subprocess
import sysconfig

import numpy as np
import pytest
from textures import linear
from tiled_reference import CORNER, SIDE, TILES, material, mean_error, rendered

import hexterra as ht
from hexterra.export.engines import shader
from hexterra.export.engines.shader import shader_source, write_shader
from hexterra.gpu.device import context, run
from hexterra.gpu.textures import TextureSource, blank_texture, read, target
from hexterra.materials.color import srgb_from_linear
from hexterra.materials.maps import flip_green, quantize

_COMPILERS = {
    "glslangValidator": "-D -V -e main --auto-map-bindings",
    "slangc": "-lang hlsl -entry main -stage fragment -target spirv -O0",
}

_VERTEX = """#version 410 core
uniform vec4 uv_box;
{location} out vec2 uv;
void main() {
    vec2 corner = vec2(gl_VertexID == 1 ? 2 : 0, gl_VertexID == 2 ? 2 : 0);
    uv = uv_box.xy + corner * uv_box.zw;
    gl_Position = vec4(2.0 * corner - 1.0, 0, 1);
}"""
_GLSL = """#version {version}
precision highp float;
precision highp int;
{code}
uniform sampler2D color_map, normal_map;
in vec2 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 normal;
void main() {{
    HexSettings settings = hex_defaults();
    {changes}
    color = hex_color(color_map, uv, settings);
    normal = vec4(hex_normal(normal_map, uv, settings), 1.0);
}}"""
_HLSL = """{before}
Texture2D color_map, normal_map;
SamplerState filtered;
{code}
void main(float2 uv : TEXCOORD0, out float4 color : SV_Target0, out float3 normal : SV_Target1) {{
{main}
}}"""
# Unity keeps a normal's x in alpha on desktops.
_UNITY = """#define UNITY_VERSION 600000
#define UNITY_TEXTURE_INCLUDED
struct UnityTexture2D { Texture2D tex; SamplerState samplerstate; };
float3 UnpackNormal(float4 texel) { return float3(2 * texel.ag - 1, 1); }"""
_UNITY_MAIN = """UnityTexture2D colors = {color_map, filtered}, normals = {normal_map, filtered};
HexColor_float(colors, uv, ROTATION, float2(PERIOD), color);
HexNormal_float(normals, uv, ROTATION, float2(PERIOD), normal);"""
_UNREAL = "float4 UnpackNormalMap(float4 texel) { return float4(2 * texel.rg - 1, 1, 1); }"
_UNREAL_NODE = """float4 CustomExpression0(
    Texture2D ColorMap, SamplerState ColorMapSampler, Texture2D NormalMap, SamplerState NormalMapSampler,
    float2 UV, float Rotation, inout float3 Normal
) {{
{code}
}}"""
_UNREAL_MAIN = """normal = 0;
color = CustomExpression0(color_map, filtered, normal_map, filtered, uv, 0.4, normal);"""


def output_of(line, folder):
    name, *words = line.split()
    if not (program := shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts"))):
        pytest.skip(f"{name} is missing: see docs/engines.md")
    done = subprocess.run([program, *words], cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and not done.stderr and "WARNING" not in done.stdout, (
        done.stdout + done.stderr
    )
    return done.stdout


def glsl_from_hlsl(compiler, folder, **parts):
    (folder / "a.frag").write_text(_HLSL.format(**parts))
    output_of(f"{compiler} {_COMPILERS[compiler]} -o a.spv a.frag", folder)
    return output_of("spirv-cross a.spv --version 410 --no-420pack-extension", folder)


def mipmapped(texels, srgb):
    """llvmpipe's own mip levels drift by four 8-bit steps, so they are made here, as an engine's are."""
    opaque = np.dstack([texels, np.full(texels.shape[:2], 255, np.uint8)])[..., :4]
    texture = TextureSource(lambda: opaque, srgb=srgb, mipmaps=True, repeat=True).texture
    values = linear(opaque) if srgb else opaque / 255
    for level in range(1, max(opaque.shape).bit_length()):
        rows, columns = (max(side // 2, 1) for side in values.shape[:2])
        values = values.reshape(rows, -1, columns, 2, 4).mean(axis=(1, 3))
        texture.write(quantize(srgb_from_linear(values) if srgb else values).tobytes(), level=level)
    return texture


def drawn(fragment, color, normal, *, v_runs_down=False):
    """The shader's sRGB colour and encoded normal, on the square that `rendered` shows."""
    aspect = color.shape[1] / color.shape[0]
    uv_box = np.array([*CORNER, TILES, TILES]) * [1, aspect, 1, aspect]
    if v_runs_down:
        uv_box[1::2] *= -1
    else:
        color, normal = color[::-1], normal[::-1]

    def draw():
        location = "layout(location = 0)" if "layout(location = 0) in" in fragment else ""
        program = context().program(_VERTEX.replace("{location}", location), fragment)
        program["uv_box"] = tuple(uv_box)
        textures = {"color_map": mipmapped(color, srgb=True), "normal_map": mipmapped(normal, srgb=False)}
        for unit, (name, texture) in enumerate(textures.items()):
            texture.use(unit)
            for uniform in program:  # SPIRV-Cross makes one for each pair of a texture and a sampler.
                if name in uniform:
                    program[uniform] = unit
        pixels = target(*(blank_texture((SIDE, SIDE), 4, "float32") for _ in range(2)))
        pixels.use()
        context().enable_only(0)
        context().vertex_array(program, []).render(vertices=3)
        return [read(pixels, 3, "float32", attachment)[::-1] for attachment in range(2)]

    colors, normals = run(draw)
    return quantize(srgb_from_linear(colors)), quantize(0.5 + 0.5 * normals)


def assert_matches(pictures, source):
    for picture, expected in zip(pictures, rendered(source), strict=True):
        assert mean_error(picture, expected) < 1
        assert expected[..., 0].std() > 10


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        (material(), ""),
        (
            material((64, 128), rotation=0.3, exponent=2.5, contrast=1, keep_variance=False),
            "settings = HexSettings(0.3, 2.5, 1.0, false, vec2(0.0));",
        ),
    ],
)
def test_glsl_draws_what_the_renderer_does(source, changes):
    fragment = _GLSL.format(version="410 core", code=shader_source(".glsl"), changes=changes)
    assert_matches(drawn(fragment, source.color, source.normal), source)


@pytest.mark.parametrize("version", ["330 core", "300 es"])
def test_glsl_is_valid_to_khronos(version, tmp_path):
    (tmp_path / "a.frag").write_text(_GLSL.format(version=version, code=shader_source(".glsl"), changes=""))
    output_of("glslangValidator a.frag", tmp_path)


@pytest.mark.parametrize("compiler", _COMPILERS)
def test_hlsl_draws_what_the_renderer_does(compiler, tmp_path):
    main = """color = hex_color(color_map, filtered, uv, hex_defaults());
        normal = hex_normal(normal_map, filtered, uv, hex_defaults());"""
    # Shader Graph includes the file once for each node.
    fragment = glsl_from_hlsl(compiler, tmp_path, before="", code=2 * shader_source(".hlsl"), main=main)
    assert_matches(drawn(fragment, material().color, material().normal), material())


@pytest.mark.parametrize("compiler", _COMPILERS)
def test_unitys_nodes_draw_what_the_renderer_does(compiler, tmp_path):
    source = material((64, 128), rotation=0.1, period=(4, 2))
    main = _UNITY_MAIN.replace("ROTATION", "0.1").replace("PERIOD", "4, 2")
    fragment = glsl_from_hlsl(compiler, tmp_path, before=_UNITY, code=shader_source(".hlsl"), main=main)
    assert_matches(drawn(fragment, source.color, source.normal[..., [2, 1, 2, 0]]), source)


def test_unreals_node_draws_what_the_renderer_does(tmp_path):
    """glslang cannot parse a struct that has methods inside a function."""
    source = material(rotation=0.4)
    code = _UNREAL_NODE.format(code=shader_source(".usf"))
    fragment = glsl_from_hlsl("slangc", tmp_path, before=_UNREAL, code=code, main=_UNREAL_MAIN)
    color, normal = drawn(fragment, source.color, flip_green(source.normal), v_runs_down=True)
    assert_matches([color, flip_green(normal)], source)


@pytest.mark.parametrize("suffix", [".glsl", ".hlsl", ".usf", ".gdshaderinc"])
def test_a_change_to_the_renderers_file_reaches_every_language(suffix, tmp_path, monkeypatch):
    lattice = (shader.SHADERS / "materials/hex_tiling.glsl").read_text()
    (tmp_path / "materials").mkdir()
    (tmp_path / "materials/hex_tiling.glsl").write_text(lattice.replace("0x9e3779b1u", "0x12345677u"))
    monkeypatch.setattr(shader, "SHADERS", tmp_path)
    write_shader(path := tmp_path / f"Tiling{suffix.upper()}")
    text = path.read_text("ascii")
    assert "0x12345677u" in text and "0x9e3779b1u" not in text and "HEX_SHEET" not in text


def test_an_unknown_suffix_is_refused_with_the_choices(tmp_path):
    with pytest.raises(ht.HexterraError, match=r"\.hlsl for Unity, \.usf for Unreal"):
        write_shader(tmp_path / "tiling.txt")
    assert not list(tmp_path.iterdir())
