"""Shade each pixel once, with the shader of its kind."""

from collections.abc import Iterable
from typing import Any

from hexterra.gpu.programs import program
from hexterra.rendering.targets import Kind, Targets

SHOW_MODES = ("shaded", "albedo", "layers", "normals", "hex", "wireframe", "lod", "shadow")
DATA = "data"
"""Not a picture: the normal and the layer."""
MAPS = ("light", "first weights", "last weights")
"""Not pictures: the share of sun, openness and roughness; the weights of layers 0 to 3, and 4 to 7."""

_SHADERS = {
    Kind.SKY: "shade_sky.frag",
    Kind.FAR_GROUND: "shade_ground.frag",
    Kind.NEAR_GROUND: "shade_ground.frag",
    Kind.WALL: "shade_wall.frag",
    Kind.WATER: "shade_water.frag",
}


def sort_pixels(targets: Targets) -> None:
    """Replace the depth buffer with each pixel's kind."""
    program("cover.vert", "sort_pixels.frag").cover_depth(targets.sorting, {"surfaces": targets.surfaces})


def shade(
    targets: Targets, kinds: Iterable[Kind], show: str, uniforms: dict[str, Any], switches: dict[str, int]
) -> None:
    """Shade the pixels of these kinds into the target that `show` has. `switches` are for the ground."""
    uniforms = uniforms | {"depths": targets.depths, "surfaces": targets.surfaces}
    for kind in kinds:
        own = {} if kind in (Kind.SKY, Kind.WALL) else switches | {"NEAR": kind == Kind.NEAR_GROUND}
        shader = program("cover.vert", _SHADERS[kind], SHOW=(*SHOW_MODES, DATA, *MAPS).index(show), **own)
        into = targets.data if show == DATA else targets.maps.get(show, targets.shaded)
        shader.cover(into, uniforms, where_depth=kind.depth())
