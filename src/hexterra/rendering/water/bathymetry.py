"""The depths of a scene's water and its open sea, as shaders/water/bed.glsl reads them."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from hexterra.gpu.blocks import Block, Define, Float, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.rendering.materials.water_level import NO_WATER_M
from hexterra.terrain.regions import border
from hexterra.terrain.water.sheet import FLAT_DEPTH_M, PostWindow, merged
from hexterra.terrain.water.surface import FILM_M, HIGHEST_SEA_M, WaterSurface

_MOST_POSTS = 520**2
_LEAST_DEEP_M, _FLAT_LAKE_M, _SHALLOWEST_HOLE_M = 40.0, 4.0, 0.3
_SHELF_M = 250  # How far from the shore an estimated bed goes on falling.
_BEARINGS = 128
_BEARING_BLUR = 2.5  # In bearings. A narrower gap in the terrain's edge does not open into a sea.
_SEA_REACH_M, _SEA_REACH_WIDTHS = 1e6, 200  # Over a flat world it ends at the further of these.


class BathymetryBlock(Block):
    ESTIMATED_DEPTHS: Define  # Whether any water is stored as flat ground, or as a hole.
    water_deepest_m: Float
    estimated_depths: Sampler
    estimate_uv_scale: Vec2  # From a post.
    estimate_uv_offset: Vec2


class SeaBlock(Block):
    """The one body that is drawn as a plane: the water that floods everything, or else the sea."""

    SEA_BEARINGS: Define = _BEARINGS + 1
    OPEN_SEA: Define = False  # Whether it goes on past the terrain's edge.
    CUT_SIDES: Define = False  # Whether the terrain's edge cuts through water in view.
    sea_level_m: Float
    sea_openness: Float  # 1 if it meets much of the terrain's edge, and 0 if it is enclosed.
    sea_depth_m: Float
    sea_reach_m: Float
    # How much of the terrain's edge is under it, by bearing, as if the terrain were square.
    sea_shares: Sampler


@dataclass(frozen=True, slots=True)
class Bathymetry:
    """The two blocks, and whether the sea meets enough of the terrain's edge to go on past it."""

    block: BathymetryBlock
    sea: SeaBlock
    is_open: bool


def measure_bathymetry(surface: WaterSurface) -> Bathymetry:
    """From a coarse level, so that a change of the water's level is quick."""
    terrain, pyramid = surface.terrain, surface.terrain.pyramid
    level = pyramid.level_within(_MOST_POSTS)
    ground = np.asarray(pyramid.heights[level])
    rows, columns = ground.shape
    elevations, is_wet, is_surface, is_hole = _on_level(surface, level)
    depths_m = elevations - ground
    most_m = float(depths_m.max(initial=_LEAST_DEEP_M, where=is_wet))

    is_flat = is_wet & (depths_m <= FLAT_DEPTH_M)
    if is_flat.any():
        is_flat &= (np.gradient(ground, axis=0) == 0) & (np.gradient(ground, axis=1) == 0)
    is_unmeasured = is_flat | (is_wet & is_surface)
    # Holes in a sea floor need no estimate: the heights that stand in for them carry the floor on.
    if (holes := is_wet & is_hole).any() and np.median(depths_m[holes]) < 0.05 * most_m:
        is_unmeasured |= holes
    spacing_m = max(terrain.cell_size) * 2**level
    offshore_m = 0.55 * most_m  # The estimate for unmeasured water that is far from the shore.
    block = BathymetryBlock(
        ESTIMATED_DEPTHS=is_unmeasured.any() or any(sheet.deepest_m for sheet in surface.sheets),
        water_deepest_m=most_m,
        estimated_depths=TextureSource(lambda: offshore_m * _offshore(is_unmeasured, spacing_m)[..., None]),
        estimate_uv_scale=(0.5**level / columns, 0.5**level / rows),
        estimate_uv_offset=(0.5 / columns, 0.5 / rows),
    )

    edge_m = np.where(border(is_wet), border(elevations), np.nan)
    seas_m, counts = np.unique(edge_m[np.abs(edge_m) < HIGHEST_SEA_M], return_counts=True)
    sea_m = surface.level_m
    if sea_m == -np.inf and counts.max(initial=0) > 0.02 * len(edge_m):
        sea_m = float(seas_m[counts.argmax()])
    shares = _shares_by_bearing(edge_m == np.float32(sea_m), ground.shape)
    sea = SeaBlock(
        sea_level_m=max(sea_m, NO_WATER_M),
        sea_openness=np.clip(8 * (shares > 0.5).mean() - (0 if abs(sea_m) < HIGHEST_SEA_M else 3), 0, 1),
        sea_reach_m=max(_SEA_REACH_M, _SEA_REACH_WIDTHS * max(terrain.size)),
        sea_depth_m=offshore_m,
        sea_shares=TextureSource(lambda: shares[None, :, None]),
    )
    return Bathymetry(block, sea, bool(shares.max() > 0.5))


def water_depths(surface: WaterSurface, level: int) -> np.ndarray:
    """The true depth at each post of a level of the pyramid, which is negative on land."""
    elevations, is_wet, is_surface, is_hole = _on_level(surface, level)
    depths_m = elevations - np.asarray(surface.terrain.pyramid.heights[level])
    least_m = np.select([is_surface, is_hole], [_FLAT_LAKE_M, _SHALLOWEST_HOLE_M])
    return np.where(
        is_wet, np.maximum(depths_m, least_m), np.where(np.isfinite(depths_m), -np.abs(depths_m), -1)
    )


def _on_level(surface: WaterSurface, level: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each post: the water's elevation; and whether it is wet, is flat water, or is a hole."""
    rows, columns = surface.terrain.pyramid.heights[level].shape
    window, elevations, deepest_m = merged(
        surface.terrain, surface.sheets, PostWindow(level, (0, rows), (0, columns))
    )
    is_surface = (deepest_m > 0) & (elevations > surface.level_m)
    elevations = np.fmax(elevations, np.float32(surface.level_m))
    ground = window.ground(surface.terrain)
    is_dry = (ground > elevations + FILM_M) | (is_surface & (ground < elevations - deepest_m))
    return elevations, np.isfinite(elevations) & ~is_dry, is_surface, np.isnan(ground)


def _offshore(is_unmeasured: np.ndarray, spacing_m: float) -> np.ndarray:
    """From 0 at the shore to 1 far from it."""
    image = Image.fromarray(is_unmeasured * np.uint8(255))
    radii = 1.0, 1.5 + min(_SHELF_M / spacing_m, 100)
    blurred = (np.asarray(image.filter(ImageFilter.GaussianBlur(radius)), np.float32) for radius in radii)
    shares = sum(blurred) / (255 * len(radii))
    return np.clip(1.6 * shares - 0.6, 0, 1) ** 3


def _shares_by_bearing(is_sea: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The posts of a grid's border as `sea_shares`, from north round to north again."""
    north, east = np.meshgrid(
        np.linspace(1, -1, shape[0]), np.linspace(-1, 1, shape[1]), indexing="ij", sparse=True
    )
    turns = np.arctan2(*(border(np.broadcast_to(each, shape)) for each in (east, north))) / (2 * np.pi)
    bearings = np.arange(_BEARINGS + 1) / _BEARINGS
    samples = np.arange(4 * _BEARINGS) / (4 * _BEARINGS)
    turns_apart = (bearings[:, None] - samples + 0.5) % 1 - 0.5
    weights = np.exp(-0.5 * np.square(turns_apart * _BEARINGS / _BEARING_BLUR))
    return (weights @ np.interp(samples, turns, is_sea, period=1) / weights.sum(axis=1)).astype(np.float32)
