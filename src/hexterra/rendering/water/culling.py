"""Which water a view sees, and the part of the picture to which its passes are confined."""

from dataclasses import dataclass, replace

import numpy as np

from hexterra.gpu.blocks import Block
from hexterra.gpu.textures import Rectangle
from hexterra.rendering.materials.water_level import NO_WATER_M, water_level_block
from hexterra.rendering.resources import Resources
from hexterra.rendering.settings import Settings
from hexterra.rendering.view import View
from hexterra.rendering.water.bathymetry import SeaBlock, measure_bathymetry
from hexterra.scene.scene import Scene
from hexterra.terrain.regions import border
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.meshes import QUAD, covering_quads
from hexterra.terrain.water.sheet import Sheet
from hexterra.terrain.water.surface import WaterSurface


@dataclass(frozen=True, slots=True)
class SeenWater:
    """What to draw.

    Attributes:
        has_plane: Whether the sea's plane or a cut side is in view.
        quads: Of the other bodies.
    """

    surface: WaterSurface
    blocks: tuple[Block, ...]
    has_plane: bool
    quads: np.ndarray
    bounds: Rectangle


def water_in_view(scene: Scene, view: View, settings: Settings, resources: Resources) -> SeenWater | None:
    """None if no water can be in the picture."""
    terrain, surface = scene.terrain, scene.water_surface
    if surface is None:
        return None
    bathymetry = resources.get(measure_bathymetry, surface)
    sea_m = float(bathymetry.sea.sea_level_m)
    sea_z = sea_m * terrain.exaggeration
    is_open = bathymetry.is_open and view.eye[2] > sea_z
    is_open = bool(is_open and not (scene.block or view.orthographic or settings.transparent))
    is_outside = not view.is_map if view.orthographic else (2 * np.abs(view.eye[:2]) > terrain.size).any()
    is_cut = surface.level_m > -np.inf or any(resources.get(_is_cut, sheet) for sheet in surface.sheets)
    has_sides = bool(is_outside and is_cut and not is_open)

    quads, boxes = resources.get(_quads, terrain, surface.sheets)
    boxes = boxes - np.append(view.eye, (0, 0, 0))[:, None]
    is_seen = view.sees(boxes) & (quads["quad_elevations_m"] != np.float32(sea_m)).any(axis=1)
    plane = np.array([*(0, 0, sea_z) - view.eye, *np.divide(terrain.size, 2), 0])[:, None]
    has_plane = sea_m > NO_WATER_M and (is_open or bool(view.sees(plane)[0]))
    boxes = np.hstack([boxes[:, is_seen], *[plane] * has_plane])
    bounds = (0, 0, *view.size) if has_sides else _picture_bounds(view, boxes, to_horizon=is_open)
    if bounds is None:
        return None
    sea = resources.get(_sea_block, bathymetry.sea, is_open, has_sides)
    blocks = water_level_block(surface, resources), bathymetry.block, sea
    return SeenWater(surface, blocks, has_plane or has_sides, quads[is_seen], bounds)


def _sea_block(sea: SeaBlock, is_open: bool, has_sides: bool) -> SeaBlock:
    return replace(sea, OPEN_SEA=is_open, CUT_SIDES=has_sides)


def _is_cut(sheet: Sheet) -> bool:
    """Whether it reaches the terrain's edge."""
    return not np.isnan(border(sheet.elevations)).all()


def _quads(terrain: Terrain, sheets: tuple[Sheet, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The quads, and their boxes."""
    quads = np.concatenate([np.zeros(0, QUAD), *map(covering_quads, sheets)])
    return quads, quad_boxes(terrain, quads)


def quad_boxes(terrain: Terrain, quads: np.ndarray) -> np.ndarray:
    """In the world. See `View.sees` for boxes."""
    x, y = terrain.place_of(quads["quad_posts"][:, ::2], quads["quad_posts"][:, 1::2])
    spans = [
        (each.min(axis=1), each.max(axis=1))
        for each in (x, y, quads["quad_elevations_m"] * terrain.exaggeration)
    ]
    low, high = np.transpose(spans, (1, 0, 2))
    return np.vstack([low + high, high - low]) / 2


def _picture_bounds(view: View, boxes: np.ndarray, *, to_horizon: bool) -> Rectangle | None:
    """The part of the picture that holds these boxes, if any does. See `View.sees` for boxes."""
    if not boxes.size:
        return None
    low, high = np.zeros(2), np.array(view.size, float)
    if not view.orthographic and (boxes[2] + boxes[5] < 0).all():
        if (rows := view.below_horizon()) is None:
            return None
        low[1], high[1] = rows[1], rows[1] + rows[3]
    boxes = np.array(view.bent_boxes(boxes))
    signs = np.array(list(np.ndindex(2, 2, 2)))[..., None] * 2 - 1
    seen = (boxes[:3] + signs * boxes[3:]).transpose(0, 2, 1).reshape(-1, 3) @ view.view_from_world.T
    if not to_horizon and (view.orthographic or (seen[:, 2] > 0).all()):
        pixels = seen[:, :2] / (1 if view.orthographic else seen[:, 2:]) * view.focal + view.centre
        low, high = np.maximum(low, pixels.min(axis=0) - 1), np.minimum(high, pixels.max(axis=0) + 2)
    (left, top), (right, bottom) = np.clip([low, high], 0, view.size).astype(int).tolist()
    return (left, top, right - left, bottom - top) if left < right and top < bottom else None
