"""The renderer's blocks and shaders, in the form that a page takes."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hexterra.export.web.packing import packed_texture
from hexterra.gpu.blocks import Block, Float, Sampler
from hexterra.gpu.llvmpipe import PROFILES
from hexterra.gpu.sources import SHADERS, load_source
from hexterra.gpu.textures import TextureSource
from hexterra.materials.maps import resize, shrunk
from hexterra.rendering.gbuffer import OutputBlock
from hexterra.rendering.ground.hole_walls import HoleWalls, has_own_base, hole_walls
from hexterra.rendering.lighting.daylight import light_blocks
from hexterra.rendering.lighting.shadows import whole_shadow_block
from hexterra.rendering.materials.drape import DrapeBlock
from hexterra.rendering.materials.hex_tiling import TEXTURED, material_maps
from hexterra.rendering.materials.masks import MaskBlock
from hexterra.rendering.materials.material import material_blocks
from hexterra.rendering.materials.water_level import WaterLevelBlock
from hexterra.rendering.resources import Resources
from hexterra.rendering.settings import Show
from hexterra.rendering.terrain.grid import grid_block
from hexterra.rendering.water.bathymetry import measure_bathymetry, water_depths
from hexterra.rendering.water.far_shore import far_shore_block
from hexterra.scene.scene import Scene

TEMPLATES = Path(__file__).parent / "templates"
MAX_TEXTURE_SIDE = 4096  # What nearly every phone takes.
_MATERIAL_SIDE = 512
_RASTER_SIDE = 1600
_PRECISION = "".join(
    f"precision highp {kind};\n" for kind in ("float", "int", "sampler2D", "usampler2D", "sampler2DShadow")
)
_PRECISION += "#define precise\n"
_DO_WHILE = re.compile(r"^( *)do \{(.*?)^\1\} while \((.*?)\);", re.MULTILINE | re.DOTALL)


class PageMapsBlock(Block):
    slope_map: Sampler  # As `tile_slopes`. The page makes it from the heights.
    bed_map: Sampler  # The water's true depth; negative on land.
    map_step: Float  # Cells from one texel to the next.


def sky_blocks(scene: Scene) -> list[Block]:
    """For the sky and the light alone. A page sets all that depends on its eye."""
    output = OutputBlock(SHOW=Show.SHADED, HDR=False, WITH_DATA=False, sky_opacity=1)
    return [output, grid_block(scene.terrain, scene.block, scene.floor_z), *light_blocks(scene, Resources())]


def terrain_blocks(scene: Scene, level: int) -> list[Block]:
    """For the ground, sky, walls and water. Their maps are of that level of the pyramid."""
    terrain, blocks = scene.terrain, sky_blocks(scene)
    smaller, resources = _with_smaller_maps(scene), Resources()
    ground = material_blocks(scene, resources, atlas=True, raster_side=_RASTER_SIDE)
    ground.append(material_maps(tuple(layer.material for layer in smaller.layers), resources, atlas=True))
    blocks += [PROFILES["llvmpipe"], TEXTURED, *map(_within_texture_limit, ground)]
    water = scene.water_surface
    if HoleWalls.is_in(scene) and has_own_base(scene):
        blocks.append(hole_walls(terrain, water.sheets if water else ())[1])
    bed = None
    if scene.casts_shadows:
        blocks.append(whole_shadow_block(terrain, scene.sun, level))
    if water:
        bathymetry = measure_bathymetry(water)
        bed = TextureSource(lambda: water_depths(water, level)[..., None])
        blocks += [bathymetry.block, bathymetry.sea, far_shore_block(scene, resources)]
    return [*blocks, PageMapsBlock(slope_map=None, bed_map=bed, map_step=2**level)]


def shader_inputs(shaders: dict[str, str], blocks: Iterable[Block]) -> dict[str, Any]:
    """The `shaders`, `uniforms` and `textures` of a page's data, for shader files by name."""
    blocks = list(blocks)
    defines = dict(pair for block in blocks for pair in block.defines)
    texts = {name: _PRECISION + web_glsl(file, defines) for name, file in shaders.items()}
    uniforms, textures = {}, {}
    for block in blocks:
        for name, uniform in block.uniforms.items():
            value = getattr(block, name)
            if value is None or _is_unread(name, defines):
                continue
            if isinstance(value, TextureSource):
                exact = isinstance(block, MaskBlock | WaterLevelBlock)
                textures[name] = packed_texture(
                    value.texels(), srgb=value.srgb, mipmaps=value.mipmaps, exact=exact
                )
            else:  # three.js takes flat lists, with a matrix by columns.
                numbers = np.asarray(value, float)
                numbers = numbers.T if uniform.kind.startswith("mat") else numbers
                uniforms[name] = numbers.ravel().tolist() if numbers.ndim else float(numbers)
    return {"shaders": texts, "uniforms": uniforms, "textures": textures}


def web_glsl(name: str, defines: dict[str, int]) -> str:
    """A file with its includes in place. One in templates/ takes the place of the renderer's of that name."""
    # Line directives would renumber three.js's own lines.
    text = re.sub(r"(?m)^#line .*\n?", "", load_source(name, (TEMPLATES, SHADERS)).variant(defines))
    return _without_do_while(text)


def _without_do_while(text: str) -> str:
    """Each `do` loop as a `for` loop. llvmpipe needs the first for speed, and SwiftShader runs it wrongly."""

    def as_for(loop: re.Match[str]) -> str:
        indent, body, condition = loop.groups()
        header = f"for (bool is_first_pass = true; is_first_pass || ({condition}); is_first_pass = false)"
        return f"{indent}{header} {{{_without_do_while(body)}{indent}}}"

    return _DO_WHILE.sub(as_for, text)


def _is_unread(name: str, defines: dict[str, int]) -> bool:
    """The large maps that every scene has, but that some never read."""
    if name == "relief_maps":
        return not defines["RELIEF"] or bool(defines.get("COLORMAP"))
    return name in ("color_maps", "detail_maps") and bool(defines.get("COLORMAP"))


def _with_smaller_maps(scene: Scene) -> Scene:
    smaller: dict[object, Any] = {
        layer.material.maps_key: {
            kind: shrunk(texels, _MATERIAL_SIDE) for kind, texels in layer.material.maps.items()
        }
        for layer in scene.layers
    }
    layers = [
        replace(layer, material=replace(layer.material, **smaller[layer.material.maps_key]))
        for layer in scene.layers
    ]
    return replace(scene, layers=layers)


def _within_texture_limit(block: Block) -> Block:
    if isinstance(block, DrapeBlock):
        drape, factor = _reduced(block.drape)
        return replace(
            block,
            drape=drape,
            drape_texel=block.drape_texel * factor,
            drape_texel_m=block.drape_texel_m * factor,
        )
    if isinstance(block, MaskBlock):
        (first, factor), (last, _) = _reduced(block.first_masks), _reduced(block.last_masks)
        return replace(block, first_masks=first, last_masks=last, mask_side=block.mask_side / factor)
    return block


def _reduced(source: TextureSource) -> tuple[TextureSource, int]:
    """The texture within the limit, and how many times smaller that is."""
    texels = source.texels()
    factor = int(np.ceil(max(texels.shape) / MAX_TEXTURE_SIDE))
    shape = max(texels.shape[0] // factor, 1), max(texels.shape[1] // factor, 1)
    smaller = np.dstack([resize(texels[..., channel], shape) for channel in range(4)])
    return replace(source, texels=lambda: smaller), factor
