"""Bodies of water, and what a scene's `water` option stands for."""

import math
import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import numpy as np

from hexterra.errors import InputError
from hexterra.options import ELEVATIONS, Option, check_fields, with_options
from hexterra.scene.overlays import GroundRaster, Mask
from hexterra.scene.placement import world_place
from hexterra.terrain.overlay.features import POLYGONS
from hexterra.terrain.overlay.lines import extent_text
from hexterra.terrain.overlay.placing import Overlay, place
from hexterra.terrain.overlay.vectors import is_vector_object, rasterize_polygons, read_features, vector_files
from hexterra.terrain.reading.raster_file import VECTOR_SUFFIXES
from hexterra.terrain.regions import label
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water import bodies
from hexterra.terrain.water.finding import find_water
from hexterra.terrain.water.sheet import MAX_SIDE, PostWindow, Sheet, make_sheet
from hexterra.terrain.water.surface import FILM_M, WaterSurface

_last_outlines: WeakKeyDictionary[Terrain, tuple[Any, Any, tuple[PostWindow, np.ndarray]]] = (
    WeakKeyDictionary()
)


@with_options
@dataclass(frozen=True, eq=False)
class SurfaceRaster(GroundRaster):
    """The true elevations of a water surface, as a flood model writes them."""

    def _place(self, terrain: Terrain) -> Overlay:
        decode = partial(bodies.surface_heights, lowest_ground_m=terrain.pyramid.height_range[0])
        return place(self.source, terrain, decode, MAX_SIDE)


@with_options
@dataclass(frozen=True, eq=False)
class Water:
    """A body of water, or several that share one description."""

    # fmt: off
    level: Annotated[Any, Option(
        "Its true elevation, or a raster of them. With none, each outline of the mask gets its ground's.",
        -1e7, 1e7, takes=float | Path | Any | None,
    )] = None
    _: KW_ONLY
    at: Annotated[tuple[float, float] | None, Option(
        "It fills from this longitude and latitude, or x and y without a CRS."
    )] = None
    mask: Annotated[Any, Option(
        "It keeps within these polygons, or this raster or `Mask`.", takes=Path | Mask | Any | None
    )] = None
    files: tuple[Path, ...] = field(default=(), init=False, repr=False)
    _placed: dict[Any, tuple[Sheet, ...]] = field(default_factory=dict, init=False, repr=False)
    # fmt: on

    def __post_init__(self) -> None:
        check_fields(self)
        if isinstance(self.level, bool) or (self.level is None and self.mask is None):
            raise InputError("Water needs a level in metres, a raster of levels, or a mask.")
        if self.at is not None and (self.mask is not None or not isinstance(self.level, float)):
            raise InputError("Water that fills from a point needs a level in metres, and takes no mask.")
        if not isinstance(self.level, float | Path | None):
            object.__setattr__(self, "level", SurfaceRaster.of(self.level))
        if not (self.mask is None or isinstance(self.mask, Path) or _is_vector(self.mask)):
            object.__setattr__(self, "mask", Mask.of(self.mask))
        files = () if isinstance(self.level, float | None) else SurfaceRaster.of(self.level).files
        if self.mask is not None:
            files += vector_files(self.mask) if _is_vector(self.mask) else Mask.of(self.mask).files
        object.__setattr__(self, "files", files)

    @property
    def is_everywhere(self) -> bool:
        """Whether it floods all that is below one level."""
        return isinstance(self.level, float) and self.at is None and self.mask is None

    def on(self, terrain: Terrain) -> tuple[Sheet, ...]:
        """Where it lies. That is kept, so a changed scene does not work it out again."""
        key = (
            terrain.map_frame,
            terrain.shape,
            terrain.size,
            terrain.pyramid.checksum,
            bool(terrain.pyramid.missing),
        )
        if key not in self._placed:
            object.__setattr__(self, "_placed", {key: tuple(filter(None, self._sheets(terrain)))})
        return self._placed[key]

    def _sheets(self, terrain: Terrain) -> Sequence[Sheet | None]:
        if self.is_everywhere:
            return []
        if self.at is not None:
            x, y = world_place(terrain, *self.at)
            if not (2 * np.abs([x, y]) <= terrain.size).all():
                raise InputError(
                    "The water's point {:.10g}, {:.10g} is outside ".format(*self.at)
                    + f"{terrain.name}, which spans {extent_text(terrain)}."
                )
            return [bodies.filled_from(terrain, self.level, x, y)]
        if self.mask is not None:
            window, outlines = self._outlines(terrain)
            if self.level is None:
                return bodies.in_outlines(terrain, window, outlines)
            if isinstance(self.level, float):
                is_wet = (outlines > 0) & ~(window.ground(terrain) > self.level + FILM_M)
                return [make_sheet(terrain, window, np.where(is_wet, self.level, np.nan))]
        raster = SurfaceRaster.of(self.level)
        overlay = raster.on(terrain)
        if self.mask is None:
            window = bodies.window_over(terrain, overlay.bounds)
        heights = bodies.at_posts(overlay, terrain, window)
        if self.mask is not None:
            heights[outlines == 0] = np.nan
        name = str(self.level) if isinstance(self.level, Path) else "The water's raster"
        return [bodies.under_heights(terrain, window, heights, name)]

    def _outlines(self, terrain: Terrain) -> tuple[PostWindow, np.ndarray]:
        """Those of the last mask on each terrain are kept, so that a new level does not read a file again."""
        stamps = [(file, file.stat().st_mtime_ns) for file in self.files if file.exists()]
        source = stamps, self.mask if isinstance(self.mask, Path) else id(self.mask)
        if (last := _last_outlines.get(terrain)) is None or last[0] != source:
            last = _last_outlines[terrain] = source, self.mask, _read_outlines(self.mask, terrain)
        return last[2]


def _read_outlines(mask: Any, terrain: Terrain) -> tuple[PostWindow, np.ndarray]:
    """A window, and at each of its posts the number of an outline, or 0."""
    if not _is_vector(mask):
        overlay = Mask.of(mask).on(terrain)
        window = bodies.window_over(terrain, overlay.bounds)
        return window, label(bodies.at_posts(overlay, terrain, window) > 127, diagonals=True)[0]
    import shapely

    features = read_features(mask, terrain)
    window = bodies.window_over(terrain, shapely.total_bounds(np.concatenate([*features.batches()])))
    half_step = np.array([-0.5, 0.5]) * 2**window.level
    rows, columns = (posts[[0, -1]] + half_step for posts in window.posts)
    (west, east), (north, south) = terrain.place_of(columns, rows)
    # Each polygon is a body, even if it touches another or shares its feature.
    polygons, _ = features.parts(POLYGONS)
    if not len(polygons):
        raise InputError(f"{features.name} holds no polygon on the terrain.")
    return window, rasterize_polygons(polygons, (west, south, east, north), window.shape) + 1


WaterOption = float | bool | Water | Sequence[float | bool | Water] | None
WATER = Option(
    "A true elevation to flood up to, a file of water, true to find it, or false. By default it is found "
    "for natural cover.",
    -1e7,
    1e7,
    takes=float | bool | Path | Water | Sequence[float | bool | Path | Water] | None,
    advice="an elevation in metres, a file, a Water, a list of those, True or False",
    flag="--water METRES|FILE",
    control=ELEVATIONS,
)


def with_bodies(water: Any) -> WaterOption:
    """A checked option, with a `Water` for each file: the mask if it holds polygons, or else the level."""
    if isinstance(water, tuple):
        return tuple(map(with_bodies, water))  # type: ignore[arg-type]
    if isinstance(water, Path):
        return Water(mask=water) if _is_vector(water) else Water(water)
    return water


def water_bodies(water: WaterOption) -> list[Water]:
    """Those that the option holds."""
    return [body for body in _listed(water) if isinstance(body, Water)]


def water_surface(terrain: Terrain, water: WaterOption) -> WaterSurface | None:
    """The surface of all the bodies, if there is any. True stands for those that are found."""
    sheets: list[Sheet] = []
    for body in _listed(water):
        if body is True or isinstance(body, Water):
            sheets += find_water(terrain).sheets if body is True else body.on(terrain)
    level_m = _flood_level_m(water)
    return WaterSurface(terrain, level_m, tuple(sheets)) if sheets or level_m > -math.inf else None


def sea_level_m(terrain: Terrain, water: WaterOption) -> float | None:
    """The true elevation from which land counts: the level that floods everything, or else a found sea's."""
    if (level_m := _flood_level_m(water)) > -math.inf:
        return level_m
    return find_water(terrain).sea_m if any(body is True for body in _listed(water)) else None


def _flood_level_m(water: WaterOption) -> float:
    levels = [
        each.level if isinstance(each, Water) and each.is_everywhere else each for each in _listed(water)
    ]
    return max((level for level in levels if isinstance(level, float)), default=-math.inf)


def _listed(water: WaterOption) -> Sequence[Any]:
    return water if isinstance(water, Sequence) else [water]


def _is_vector(source: Any) -> bool:
    if isinstance(source, os.PathLike):
        return Path(source).suffix.lower() in (*VECTOR_SUFFIXES, ".kmz", ".zip")
    return is_vector_object(source)
