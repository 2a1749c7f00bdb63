"""One view, from scene to arrays. Everything here runs on the context's thread."""

from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.gpu.blocks import Block, Blocks
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import Texture, read, target
from hexterra.gpu.timing import timed
from hexterra.rendering.clouds.clouds import Clouds
from hexterra.rendering.feature import Feature, FrameState
from hexterra.rendering.gbuffer import GBuffer, OutputBlock
from hexterra.rendering.ground.far_land import FarLand
from hexterra.rendering.ground.ground import Ground
from hexterra.rendering.ground.hole_walls import HoleWalls
from hexterra.rendering.lighting.shadows import TerrainShadows
from hexterra.rendering.lighting.sky import Sky
from hexterra.rendering.models.models import Models
from hexterra.rendering.post.antialiasing import mark_silhouettes, resolve_samples, smooth_silhouettes
from hexterra.rendering.post.lines import GroundLines
from hexterra.rendering.post.tone_mapping import read_linear, tonemap
from hexterra.rendering.resources import Resources
from hexterra.rendering.scatter.scatter import ScatteredObjects
from hexterra.rendering.settings import Settings, Show
from hexterra.rendering.view import View
from hexterra.rendering.water.culling import water_in_view
from hexterra.rendering.water.reflections import MirrorBlock, reduced_view
from hexterra.rendering.water.water import WaterBodies
from hexterra.scene.lod import tolerance_px
from hexterra.scene.scene import Scene

FEATURES: tuple[type[Feature], ...] = (
    Sky,
    FarLand,
    Ground,
    HoleWalls,
    ScatteredObjects,
    Models,
    WaterBodies,
    Clouds,
    TerrainShadows,
    GroundLines,
)
"""Within each stage, they run in this order. Water follows all that is solid, which it mirrors.

Clouds follow the passes that are read back, so that the driver draws them while Python goes on.
"""

Arrays = dict[str, Any]


def draw_picture(scene: Scene, view: View, settings: Settings, resources: Resources) -> tuple[Arrays, int]:
    """The arrays of a `Frame` by name, and its triangles."""
    resources.next_frame()
    (show,) = settings.shows
    if view.whole and show == Show.SHADED and water_in_view(scene, view, settings, resources):
        mirror = resources.get(_whole_mirror, scene, view.whole, settings, resources)
        settings = replace(settings, mirror=mirror)
    # Depth, normals and labels are taken at the pixels' centres, and never averaged.
    at_centres = (
        settings if settings.supersample == 1 else replace(settings, shows=(Show.NOTHING,), is_last=False)
    )
    frame, features = _draw_geometry(scene, view, at_centres, resources)
    is_smoothed = settings.supersample == 1 and show == Show.SHADED
    if is_shaded := settings.supersample == 1 or settings.outputs:
        _prepare_lighting(frame, features)
    with timed("post"):
        silhouettes = mark_silhouettes(frame) if is_smoothed else None
    depth = None
    if settings.supersample == 1 and profile().FEW_PIXELS:
        with timed("read back"):
            frame.gbuffer.find_sky(depth := frame.gbuffer.read_depth())
    if is_shaded:
        _shade(frame, features, at_centres.shows[0])

    picture = frame.gbuffer.picture
    if settings.supersample > 1:
        finer = view.magnified(settings.supersample)
        samples, sampled_features = _draw_geometry(scene, finer, replace(settings, outputs=()), resources)
        _prepare_lighting(samples, sampled_features)
        _shade(samples, sampled_features, show)
    with timed("post"):
        if settings.supersample > 1:
            picture = resolve_samples(samples.gbuffer, frame.gbuffer)
        elif is_smoothed:
            picture = smooth_silhouettes(frame, silhouettes)
        for feature in features:
            picture = feature.draw_overlay(picture)
    with timed("read back"):
        arrays = _read_arrays(picture, frame)
        arrays["depth"] = frame.gbuffer.read_depth() if depth is None else depth
        shaded = samples if settings.supersample > 1 else frame
        if settings.linear:
            arrays["linear"] = read_linear(shaded, view.size)
        return arrays, shaded.triangles.total()


def draw_maps(scene: Scene, view: View, settings: Settings, resources: Resources) -> tuple[Arrays, int]:
    """Each of the settings' shows as RGBA bytes, by its name, from one geometry pass."""
    resources.next_frame()
    frame, features = _draw_geometry(scene, view, settings, resources)
    _prepare_lighting(frame, features)
    maps = {}
    for show in settings.shows:
        _shade(frame, features, show)
        picture = frame.gbuffer.picture
        for feature in features if show == Show.ALBEDO else ():
            picture = feature.draw_overlay(picture)
        maps[show.name] = read(target(picture), 4, "uint8")
    return maps, frame.triangles.total()


def _whole_mirror(scene: Scene, whole: View, settings: Settings, resources: Resources) -> Block | None:
    """What water mirrors in each part of a picture. None if it has no water in view."""
    view = reduced_view(whole, settings.supersample)
    frame, features = _draw_geometry(scene, view, Settings(settings.lod), resources)
    _prepare_lighting(frame, features)
    _shade(frame, features, Show.SHADED)
    return frame.blocks.by_type.get(MirrorBlock)


def _draw_geometry(
    scene: Scene, view: View, settings: Settings, resources: Resources
) -> tuple[FrameState, list[Feature]]:
    gbuffer = resources.get(GBuffer, view.size)
    blocks = Blocks(view.block(tolerance_px(settings.lod)), gbuffer.block)
    frame = FrameState(scene, view, settings, resources, gbuffer, blocks)
    gbuffer.clear()
    with timed("choose patches"):
        features = [feature(frame) for feature in FEATURES if feature.is_in(scene)]
    with timed("geometry"):
        gbuffer.start_geometry()
        for feature in features:
            feature.draw_geometry()
    return frame, features


def _prepare_lighting(frame: FrameState, features: list[Feature]) -> None:
    with timed("materials and shadows"):
        for feature in features:
            feature.prepare_lighting()
        frame.gbuffer.classify(frame.blocks)


def _shade(frame: FrameState, features: list[Feature], show: Show) -> None:
    """Fill the G-buffer's picture, and its normals and labels if they are wanted."""
    settings = frame.settings
    hdr = show == Show.SHADED and (settings.linear or not profile().FUSE_PASSES)
    frame.blocks.add(
        OutputBlock(
            SHOW=show, HDR=hdr, WITH_DATA=bool(settings.outputs), sky_opacity=not settings.transparent
        )
    )
    with timed("shading"):
        for feature in features:
            feature.shade()
        if hdr:
            tonemap(frame.gbuffer, frame.blocks)


def _read_arrays(picture: Texture, frame: FrameState) -> Arrays:
    finished, outputs = target(picture), frame.settings.outputs
    arrays = {"color": read(finished, 3, "uint8")}
    if frame.settings.transparent:
        arrays["alpha"] = read(finished, 4, "uint8")[..., 3].copy()
    if outputs:
        data = read(target(frame.gbuffer.data), 4, "float32")
        if "normal" in outputs:
            arrays["normal"] = data[..., :3].copy()
        if "layer" in outputs:
            arrays["layer"] = data[..., 3].astype(np.uint8)
        if "instance" in outputs:
            arrays["instance"] = frame.gbuffer.read_numbers()
    return arrays
