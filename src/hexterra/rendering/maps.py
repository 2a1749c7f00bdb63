"""Maps for a GIS: on the source's own grid, and as single bands."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from hexterra.cameras.views import MAX_PIXELS, MAX_SIDE, top_camera
from hexterra.errors import InputError
from hexterra.rendering.annotation import is_annotated
from hexterra.rendering.frame import Frame
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene
from hexterra.scene.styles import style_layers
from hexterra.terrain.analysis.hillshade import hillshade, sunlight
from hexterra.terrain.terrain import Terrain

if TYPE_CHECKING:
    from hexterra.terrain.regridding import Regridding

_SAME_DEPTH_M = 0.05


def native_view(scene: Scene) -> tuple[Camera, tuple[int, int]]:
    """The camera and the size that put a pixel's centre on each of the terrain's posts."""
    (dx, dy), size = scene.terrain.cell_size, scene.terrain.shape[::-1]
    if max(size) > MAX_SIDE or size[0] * size[1] > MAX_PIXELS:
        raise InputError(
            f"{scene.terrain.name} has {size[0]:,} × {size[1]:,} posts, and a native map holds "
            f"{MAX_PIXELS:,} in all and {MAX_SIDE:,} a side. Choose a part with --bounds."
        )
    return replace(top_camera(scene, size), ortho_height=size[1] * dy, pixel_aspect=dy / dx), size


def measured_only(scene: Scene) -> Scene:
    """The scene without any scenery."""
    layers = style_layers(scene.terrain, "plain")
    return replace(scene.with_map_sun(), layers=layers, drape=None, scatter=(), detail=0, clouds=0.0)


def computed_band(scene: Scene, camera: Camera, show: str, *, transparent: bool) -> Frame:
    """A native view's hillshade or shadow, straight from the posts. Drawing it would take far longer."""
    terrain, sun, regridding = scene.terrain, scene.sun, _regridding(scene.terrain)
    heights = regridding.heights() if regridding else terrain.heights
    band, is_unknown = hillshade(heights, terrain, sun.direction, regridding.slopes if regridding else None)
    if show == "shadow":
        light: Any = np.uint8(255)
        if scene.shadows:
            posts = terrain.heights if regridding else heights
            light = sunlight(posts, terrain, sun.azimuth, sun.elevation)
            light = (
                regridding.warped([(light, True)], np.isnan(posts), is_unknown)[0] if regridding else light
            )
        band = ((band > 0) & (sun.elevation > 0)) * light
    depth = heights * np.float32(-terrain.exaggeration)
    depth += camera.eye[2]
    depth[is_unknown], band[is_unknown] = np.inf, 0
    return Frame(
        np.broadcast_to(band[..., None], (*band.shape, 3)),
        depth,
        0,
        alpha=np.uint8(255) * ~is_unknown if transparent else None,
        camera=camera,
        georeference=terrain.georeference,
        scene=scene,
        is_band=True,
        is_native=True,
        regridding=regridding,
    )


def ready_for_source_grid(scene: Scene) -> Scene:
    """The scene without a north arrow or a scale bar, if `on_source_grid` would make those untrue."""
    if not _regridding(scene.terrain):
        return scene
    if scene.north_arrow or scene.scale_bar:
        warnings.warn(
            f"The grid of {scene.terrain.name} is flipped, turned or distorted, so its native map has no "
            "north arrow or scale bar. Give a size in pixels.",
            stacklevel=3,
        )
    return replace(scene, north_arrow=False, scale_bar=False)


def on_source_grid(drawn: Frame, show: str, *, legend: bool) -> Frame:
    """A frame of the `native_view`, with the rows and columns of the terrain's source."""
    scene, _ = drawn.staging()
    if not (regridding := _regridding(scene.terrain)):
        bare = drawn.without_legend and replace(drawn.without_legend, is_native=True)
        return replace(drawn, is_native=True, without_legend=bare)
    bare = drawn.without_legend or drawn
    has_classes = show in ("layers", "lod") or any(scale.classes for scale in scene.color_scales)
    is_smooth = {"color": not has_classes, "linear": not has_classes, "depth": True}
    names = [
        name
        for name in (*is_smooth, "alpha", "normal", "layer", "instance")
        if getattr(bare, name) is not None
    ]
    heights, is_covered = regridding.heights(), bool(scene.water_surface or scene.models)
    warp = partial(
        regridding.warped,
        is_unknown=np.isinf(bare.depth),
        voids=np.isnan(heights),
        is_covered=is_covered,
        is_blended=show == "shaded",
    )
    eye_z, exaggeration = float(cast(Camera, bare.camera).eye[2]), float(scene.terrain.exaggeration)
    is_measured = np.abs(eye_z - scene.terrain.heights * exaggeration - bare.depth) < _SAME_DEPTH_M
    is_measured, *arrays = warp(
        [(is_measured, False), *((getattr(bare, name), is_smooth.get(name, False)) for name in names)]
    )
    fields: dict[str, Any] = dict(zip(names, arrays, strict=True))
    # Where nothing stands on the ground, the source's own heights are the truest.
    is_measured |= not (is_covered or scene.drawn_detail or scene.scatter)
    exact = eye_z - heights * exaggeration
    np.copyto(fields["depth"], exact, where=is_measured & np.isfinite(fields["depth"] + exact))
    fields["draw_linear"] = bare.draw_linear and partial(
        _warped_light, warp, bare.draw_linear, not has_classes
    )
    frame = replace(bare, is_native=True, regridding=regridding, **fields)
    if not is_annotated(scene, show, legend):
        return frame
    from hexterra.rendering.annotation.annotate import with_corners

    return with_corners(frame, scene, with_legend=legend)


def _warped_light(warp: Callable, draw_linear: Callable[[], np.ndarray], is_smooth: bool) -> np.ndarray:
    return warp([(draw_linear(), is_smooth)])[0]


def _regridding(terrain: Terrain) -> "Regridding | None":
    if terrain.source_grid is None or terrain.source_grid.matches_terrain:
        return None
    from hexterra.terrain.regridding import Regridding  # It needs affine, which a cached terrain does not.

    return Regridding(terrain)
