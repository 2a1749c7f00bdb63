"""Inputs that the renderer was not tuned on: other terrains, scanned textures, views, sizes and contents.

The terrains run against PyVista's full mesh. Each variation is drawn in turns with the plain frame: the same
terrain with the default look, from the air. The camera moves a little between frames.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from benchmarks.harness import Bench, Row, medians_ms
from benchmarks.race import full_mesh_row
from benchmarks.terrains import EYE_LEVEL_M, FOV, Ground, ground

if TYPE_CHECKING:
    import hexterra as ht

_TERRAINS = ("N42E001.hgt.zip", 23, "Everest_COP30.tif")
_SCANS = ("Grass004_1K-JPG", "brown_mud_leaves_01_1k", "Rock030_1K-JPG")
_DRAPE = "LE71400412000304SGS00_RGB.tif"
_FRAMES = 7
_STEP_M = 0.5

Shot = tuple["ht.Scene", "ht.Camera", tuple[int, int]]


def _shots(bench: Bench, terrain_file: Ground) -> tuple[Shot, dict[str, Shot]]:
    """The plain frame, and its variations by name."""
    import numpy as np

    import hexterra as ht
    from hexterra.cameras.views import compose
    from hexterra.materials.builtin import BUILTIN_NAMES

    terrain, size = ht.Terrain.open(terrain_file.path), bench.size
    scene, air = ht.Scene(terrain), ht.Camera(*terrain_file.view(), FOV)
    (x, y, _), (low, top) = air.eye, terrain.height_range

    def over(east_m: float, north_m: float, up_m: float) -> tuple[float, float, float]:
        return x + east_m, y + north_m, terrain.height_at(x + east_m, y + north_m) + up_m

    standing = ht.Camera(over(0, 0, EYE_LEVEL_M), over(0, 60, EYE_LEVEL_M), FOV)
    rock = ht.Material.builtin("rock")
    places = np.random.default_rng(0).uniform((-25, 10), (25, 80), (30, 2))
    boulders = [ht.Model("icosahedron", over(*place, 0.5), material=rock) for place in places]
    materials = list(map(ht.Material.builtin, BUILTIN_NAMES[:8]))
    floors = np.quantile(terrain.heights, np.arange(8) / 8)
    eight = [ht.Layer(material, (floor, None)) for material, floor in zip(materials, floors, strict=True)]
    drape: Any = np.random.default_rng(0).integers(0, 256, (655, 800, 3), np.uint8)
    if bench.data.is_dir():
        drape = bench.data / "dems" / _DRAPE

    shots = {
        "eye level": (scene, standing, size),
        "overview": compose(scene, view="overview", size=size),
        "top view": compose(scene, view="top", size=size),
        f"{3 * size[0]} × {3 * size[1]}": (scene, air, (3 * size[0], 3 * size[1])),
        "one layer": (ht.Scene(terrain, [ht.Layer(rock)]), air, size),
        "eight layers": (ht.Scene(terrain, eight), air, size),
        "water": (replace(scene, water=low + 0.3 * (top - low)), air, size),
        "clouds": (replace(scene, clouds=0.4), air, size),
        "curvature off": (replace(scene, curvature=False), air, size),
        "contours and a raster": (
            replace(scene, overlays=[ht.Raster(terrain.heights), ht.Contours()]),
            air,
            size,
        ),
        "drape": (replace(scene, drape=drape), air, size),
        "30 models, eye level": (replace(scene, models=boulders), standing, size),
    }
    if bench.data.is_dir():
        grass, mud, cliff = (ht.Material.open(bench.data / "textures" / name) for name in _SCANS)
        layers = [ht.Layer(grass), ht.Layer(mud, slope=(20, None)), ht.Layer(cliff, slope=(35, None))]
        shots["three scanned textures"] = ht.Scene(terrain, layers), air, size
        shots["three scanned textures, eye level"] = ht.Scene(terrain, layers), standing, size
    return (scene, air, size), shots


def variations(bench: Bench, terrain_file: Ground) -> list[Row]:
    import numpy as np

    import hexterra as ht

    def draw(renderer: ht.Renderer, shot: Shot, step: int) -> ht.Frame:
        scene, camera, _ = shot
        eye, target = np.add([camera.eye, camera.target], (step * _STEP_M, 0, 0))
        eye[2] = max(eye[2], scene.terrain.height_at(*eye[:2]) + EYE_LEVEL_M)
        return renderer.render(scene, replace(camera, eye=eye, target=target))

    (plain, shots), found = _shots(bench, terrain_file), []
    with ht.Renderer(bench.size) as plain_renderer:
        plain_triangles = draw(plain_renderer, plain, 0).triangles
        for name, shot in shots.items():
            with ht.Renderer(shot[2]) as renderer:
                first = draw(renderer, shot, 0)
                first.save(bench.pictures / f"unseen-{len(found)}.jpg")
                works = [partial(draw, renderer, shot), partial(draw, plain_renderer, plain)]
                times_ms = medians_ms(works, range(1, _FRAMES + 1))
            triangles = first.triangles, plain_triangles
            found.append(
                Row(f"Frame, {name}", terrain_file.name, "the plain frame", times_ms, "ms", triangles)
            )
    return found


def rows(bench: Bench) -> Iterator[Row]:
    for source in _TERRAINS:
        yield full_mesh_row(bench, ground(bench, source))
    yield from bench.run(variations, bench, ground(bench, _TERRAINS[-1]))
