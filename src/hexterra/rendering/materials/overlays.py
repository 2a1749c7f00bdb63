"""A scene's colour map, rasters, fills and contours, as shaders/materials/overlays.glsl reads them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from hexterra.gpu.blocks import Array, Block, Define, Float, Int, IVec2, IVec3, UintSampler, Vec2, Vec3, Vec4
from hexterra.gpu.textures import word_source
from hexterra.materials.color import linear_from_srgb
from hexterra.rendering.materials.drape import uv_from_post
from hexterra.rendering.materials.fills import CELL_UNITS, FillGrid, fill_grid
from hexterra.rendering.materials.rasters import raster_words, reduced, top_level
from hexterra.rendering.resources import Resources
from hexterra.scene.color_scale import ColorScale
from hexterra.scene.colormaps import Color, rgba
from hexterra.scene.overlays import Raster
from hexterra.scene.scene import MAX_OVERLAYS, Scene
from hexterra.scene.vector import Contours, Vector
from hexterra.terrain.overlay.features import POLYGONS
from hexterra.terrain.overlay.placing import Overlay
from hexterra.terrain.terrain import Terrain

IVec4 = Annotated[object, "ivec4"]
_EACH = Array(MAX_OVERLAYS)
_SAMPLED_ROWS = 32
_NARROW_BITS, _WIDE_BITS = 12, 14  # Nearly every phone takes a texture of 4096², and OpenGL 4.1 16384².


class OverlayWordsBlock(Block):
    overlay_words: UintSampler
    overlay_row_bits: Int


class ColormapBlock(Block):
    COLORMAP: Define
    colormap_scale: Vec3  # As `raster_scale`. Its colours are the first words.


class RastersBlock(Block):
    RASTERS: Define
    raster_words: Annotated[IVec4, _EACH]  # See `raster_color`.
    raster_size: Annotated[IVec2, _EACH]
    raster_scale: Annotated[Vec3, _EACH]  # See `scale_index`.
    raster_from_post: Annotated[Vec4, _EACH]  # The scale and the offset that give texels.
    raster_texel_and_opacity: Annotated[Vec2, _EACH]  # A texel's size is in metres.


class FillsBlock(Block):
    FILLS: Define
    CELL_UNITS: Define = CELL_UNITS
    fill_grid: Annotated[IVec3, _EACH]  # See `polygon_at`.
    fill_from_post: Annotated[Vec4, _EACH]  # The scale and the offset that give cells.
    fill_cell_and_opacity: Annotated[Vec2, _EACH]


class ContoursBlock(Block):
    CONTOURS: Define
    contour_color: Annotated[Vec4, _EACH]  # Linear, with the opacity.
    contour_interval_and_width: Annotated[Vec2, _EACH]  # The width is in samples.
    contour_above_m: Annotated[Float, _EACH]  # How far above its round elevation each line is drawn.


class NeutralLightBlock(Block):
    """It is among the material's blocks so that pages are lit anew when it comes or goes."""

    NEUTRAL_LIGHT: Define


_NEUTRAL_LIGHT = NeutralLightBlock(NEUTRAL_LIGHT=True)


class _Raster(NamedTuple):
    placed: Overlay
    scale: ColorScale
    opacity: float


class _Fill(NamedTuple):
    grid: FillGrid
    opacity: float


def data_blocks(
    scene: Scene, resources: Resources, line_scale: float, side: int | None = None
) -> list[Block]:
    """`line_scale` is how many samples wide a line of width 1 is. A `side` reduces rasters for the web."""
    terrain, blocks = scene.terrain, list[Block]([_NEUTRAL_LIGHT] if scene.has_neutral_light else [])
    if contours := tuple(each for each in scene.overlays if isinstance(each, Contours)):
        blocks.append(resources.get(_contours_block, contours, terrain, line_scale))
    rasters = tuple(
        _Raster(each.on(terrain), scale, each.opacity)
        for each in scene.overlays
        if isinstance(each, Raster) and (scale := each.color_scale(terrain))
    )
    if side:
        rasters = tuple(each._replace(placed=reduced(each.placed, each.scale, side)) for each in rasters)
    fills = tuple(
        _Fill(grid, each.opacity * rgba(each.fill or "black")[3] / 255)
        for each in scene.overlays
        if isinstance(each, Vector) and (each.fill or each.column)
        if (grid := resources.get(_fill_grid, each, terrain, each.fill or "black"))
    )
    if scene.colormap or rasters or fills:
        blocks += resources.get(_word_blocks, terrain, scene.height_scale, rasters, fills)
    return blocks


def _contours_block(contours: Sequence[Contours], terrain: Terrain, line_scale: float) -> Block:
    rows, is_terraced = [], _is_terraced(terrain)
    for each in contours:
        color = np.divide(rgba(each.color), 255)
        linear = *linear_from_srgb(color[:3]), color[3] * each.opacity
        interval_m = each.interval_on(terrain)
        # Level ground at a round elevation, such as the sea, lies just below its contour. A terrace lies
        # well below, or it would have a line on either side.
        above_m = 0.25 if is_terraced and interval_m >= 1 else 1e-4 * interval_m
        style = interval_m, each.width * line_scale
        rows.append(
            {"contour_color": linear, "contour_interval_and_width": style, "contour_above_m": above_m}
        )
    return ContoursBlock(CONTOURS=len(rows), **_arrays(rows))


def _is_terraced(terrain: Terrain) -> bool:
    """Whether rounding to whole metres has made level steps of its gentle slopes."""
    rows = np.unique(np.linspace(0, terrain.shape[0] - 1, _SAMPLED_ROWS).astype(int)).tolist()
    lines = np.vstack([terrain.pyramid.known(0, (row, row + 1), (0, terrain.shape[1])) for row in rows])
    is_whole = not (lines % 1 > 0).any()
    rises = np.abs(np.diff(lines))
    return is_whole and min(np.mean(rises == 0), np.mean(rises == 1)) > 0.02


def _fill_grid(vector: Vector, terrain: Terrain, fill: Color) -> FillGrid | None:
    colors = vector.feature_colors(terrain, fill)

    def batches() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for polygons, owners in vector.on(terrain).part_batches(POLYGONS):
            if (is_shown := colors[owners, 3] > 0).any():
                yield polygons[is_shown], colors[owners[is_shown], :3]

    return fill_grid(batches)


def _word_blocks(
    terrain: Terrain, heights: ColorScale | None, rasters: Sequence[_Raster], fills: Sequence[_Fill]
) -> list[Block]:
    parts: list[Iterable[np.ndarray]] = []
    blocks: list[Block] = []
    counts: list[int] = []

    def stored(words: Iterable[np.ndarray], count: int | None = None) -> int:
        """Add them to the texture, and give the offset of the first."""
        parts.append(words)
        counts.append(count or sum(map(len, words)))
        return sum(counts[:-1])

    def stored_colors(scale: ColorScale) -> int:
        return stored([(scale.colors @ np.array([1, 1 << 8, 1 << 16])).astype(np.uint32)])

    if heights:
        stored_colors(heights)
        blocks.append(ColormapBlock(COLORMAP=True, colormap_scale=(heights.center, *heights.steps_per_unit)))
    if rasters:
        rows = []
        for placed, scale, opacity in rasters:
            values, size = placed.texels[..., 0], placed.texels.shape[1::-1]
            offsets = stored(raster_words(values, scale)), stored_colors(scale)
            words = *offsets, top_level(size), bool(scale.classes)
            from_post = np.ravel(np.multiply(uv_from_post(placed, terrain), size))
            texel_m = np.sqrt(placed.texel_m.prod())
            rows.append(
                {
                    "raster_words": words,
                    "raster_size": size,
                    "raster_scale": (scale.center, *scale.steps_per_unit),
                    "raster_from_post": from_post,
                    "raster_texel_and_opacity": (texel_m, opacity),
                }
            )
        blocks.append(RastersBlock(RASTERS=len(rows), **_arrays(rows)))
    if fills:
        first_post_m, post_step_m = np.array(terrain.place_of(0, 0)), np.multiply(terrain.cell_size, (1, -1))
        fill_rows = [
            {
                "fill_grid": (stored(grid.words, grid.word_count), *grid.counts),
                "fill_from_post": np.append(post_step_m, first_post_m - grid.corner_m) / grid.cell_m,
                "fill_cell_and_opacity": (grid.cell_m, opacity),
            }
            for grid, opacity in fills
        ]
        blocks.append(FillsBlock(FILLS=len(fills), **_arrays(fill_rows)))

    row_bits = _NARROW_BITS if sum(counts) <= 4**_NARROW_BITS else _WIDE_BITS
    texture = word_source(parts, sum(counts), 1 << row_bits)
    return [*blocks, OverlayWordsBlock(overlay_words=texture, overlay_row_bits=row_bits)]


def _arrays(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """From each overlay's values, each uniform's array. The last row also fills the places left unused."""
    rows = [*rows, *[rows[-1]] * (MAX_OVERLAYS - len(rows))]
    return {name: np.array([row[name] for row in rows], float) for name in rows[0]}
