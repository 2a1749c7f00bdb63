"""Write a scene's terrain as a heightmap, layer weights and textures, for a game engine's own terrain."""

import warnings
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

import numpy as np

from hexterra.errors import InputError
from hexterra.export.engines.engine import Engine
from hexterra.export.engines.folder import SUMMARY_NAME, ExportFolder, check_folder, export_folder
from hexterra.export.engines.godot import Godot
from hexterra.export.engines.grid import MOST_OBLONG_CELL, PostGrid, height_strips, weight_strips
from hexterra.export.engines.objects import write_objects
from hexterra.export.engines.rasters import RawWriter, to_16_bits
from hexterra.export.engines.unity import Unity
from hexterra.export.engines.unreal import Unreal
from hexterra.export.origin import map_origin
from hexterra.files.atomic import StrPath
from hexterra.files.png import PngWriter
from hexterra.files.progress import counted
from hexterra.loading.keywords import ExportKeywords
from hexterra.loading.sources import SceneSource, as_scene, refuse_models
from hexterra.materials.color import linear_from_srgb, srgb_from_linear
from hexterra.materials.generated import load_together
from hexterra.materials.io.writing import file_stem
from hexterra.materials.maps import quantize
from hexterra.options import Option, with_options
from hexterra.scene.layer import Layer
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain

ENGINES: dict[str | None, Engine] = {None: Engine(), "unity": Unity(), "unreal": Unreal(), "godot": Godot()}
_LEFT_OUT = ("drape", "colormap", "overlays", "models", "track")


@dataclass(frozen=True, slots=True, kw_only=True)
class TerrainExport:
    """What `export_terrain` wrote.

    Attributes:
        files: terrain.json, then the others.
        summary: What terrain.json holds.
        sources: The files that it was made from.
    """

    files: tuple[Path, ...]
    summary: dict[str, Any]
    sources: tuple[Path, ...]


def check_export(source: SceneSource, folder: StrPath, posts: int | None, engine: str | None) -> None:
    """Refuse what can be refused before the terrain is read."""
    refuse_models(source)
    if posts is not None:
        ENGINES[engine].check_posts(posts)
    check_folder(folder)


@with_options
def export_terrain(
    source: SceneSource,
    folder: StrPath,
    *,
    posts: Annotated[
        int | None,
        Option(
            "Heights along the longer side. By default the terrain's own, or as near as the engine takes.",
            2,
            2**31,
            flag="--posts N",
        ),
    ] = None,
    engine: Annotated[
        Literal["unity", "unreal", "godot"] | None,
        Option("Write its sizes, row order and textures, and its import figures.", flag="--engine NAME"),
    ] = None,
    max_objects: Annotated[
        int,
        Option(
            "The most trees, shrubs and stones in objects.csv. A style's are thinned to fit.",
            0,
            10**9,
            flag="--max-objects N",
        ),
    ] = 500_000,
    **options: Unpack[ExportKeywords],
) -> TerrainExport:
    """Write a 16-bit heightmap, the layers' weights and textures, the scattered objects, and terrain.json.

    Args:
        source: An elevation file, a scene file, a `Terrain` or a `Scene`. None is the built-in landscape.
    """
    check_export(source, folder, posts, engine)
    scene = as_scene(source, **options)
    target, terrain = ENGINES[engine], scene.terrain
    grid = _checked(target.grid(terrain, posts))
    low, high = terrain.height_range
    height_range = low, high if high > low else low + 1
    water = scene.water_surface
    if left_out := [name for name in _LEFT_OUT if getattr(scene, name)] + ["water"] * bool(water):
        warnings.warn(f"The export leaves out the scene's {' and '.join(left_out)}.", stacklevel=3)

    with export_folder(folder, scene.files) as files:
        files.summary |= {
            "engine": engine,
            "shape": list(grid.shape),
            "size_m": list(grid.size),
            "cell_size_m": list(grid.cell_size),
            "height_range_m": list(height_range),
            "raw_first_row": "south" if target.raw_starts_south else "north",
            "import": target.import_figures(grid, height_range),
            "origin": map_origin(terrain),
        }
        if water and np.isfinite(water.level_m):
            files.summary["water_level_m"] = water.level_m * terrain.exaggeration
        _write_heights(files, terrain, grid, height_range, target)
        _write_layers(files, scene, grid, target)
        target.write_layer_maps(files, scene, grid)
        write_objects(files, scene, grid, target, max_objects)
    paths = tuple(files.path / name for name in (SUMMARY_NAME, *files.staged))
    return TerrainExport(files=paths, summary=files.summary, sources=scene.ground_files)


def _checked(grid: PostGrid) -> PostGrid:
    if (ratio := max(grid.cell_size) / min(grid.cell_size)) > MOST_OBLONG_CELL:
        raise InputError(
            f"With {grid.shape[1]} × {grid.shape[0]} posts, the cells would be {ratio:.0f} times as long as "
            f"they are wide, and the limit is {MOST_OBLONG_CELL}. Crop it with --bounds."
        )
    return grid


def _write_heights(
    folder: ExportFolder, terrain: Terrain, grid: PostGrid, height_range: tuple[float, float], engine: Engine
) -> None:
    rows = grid.shape[0]
    png = PngWriter(folder.open("heightmap.png"), rows)
    raws = [
        RawWriter(folder.open(name), rows, south_first=engine.raw_starts_south) for name in engine.raw_names
    ]
    hole_map = None
    if terrain.pyramid.missing:
        hole_map = PngWriter(folder.open(name := "holes.png"), rows)
        folder.summary["holes"] = name
    with counted("Writing the heights", height_strips(terrain, grid), len(grid.strips)) as strips:
        for z, holes in strips:
            levels = to_16_bits(z, height_range)
            png.write(levels)
            for raw in raws:
                raw.write(levels)
            if hole_map:
                hole_map.write(np.uint8(255) * holes)


def _write_layers(folder: ExportFolder, scene: Scene, grid: PostGrid, engine: Engine) -> None:
    load_together(layer.material.generated for layer in scene.layers if layer.material.generated)
    entries, weight_maps = [], []
    for number, layer in enumerate(scene.layers):
        material = layer.material
        stem = f"{number}_{file_stem(material.name)}"
        weight_maps.append(PngWriter(folder.open(weights_name := f"weights/{stem}.png"), grid.shape[0]))
        names = {}
        for ending, texels in engine.textures(material.maps | {"color": _tinted(layer)}, scene).items():
            names[ending] = f"textures/{stem}_{ending}.png"
            PngWriter(folder.open(names[ending]), len(texels)).write(texels)
        rows, columns = material.color.shape[:2]
        entries.append(
            {
                "material": material.name,
                "weights": weights_name,
                "textures": names,
                "tile_size_m": [material.tile_size, material.tile_size * rows / columns],
                "tiling": None if material.tiling is None else asdict(material.tiling),
            }
        )
    for weights in weight_strips(scene, grid):
        for number, weight_map in enumerate(weight_maps):
            weight_map.write(weights[..., number])
    folder.summary["layers"] = entries


def _tinted(layer: Layer) -> np.ndarray:
    """The material's colour with the layer's tint in it, since not every engine takes a tint above 1."""
    tinted_levels = quantize(srgb_from_linear(np.outer(linear_from_srgb(np.arange(256) / 255), layer.tint)))
    return tinted_levels[layer.material.color, np.arange(3)]
