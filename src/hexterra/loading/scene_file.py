"""Build a scene from its file."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from hexterra.errors import InputError, check_choice, check_keywords
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.loading.tables import (
    BACKSLASH_ADVICE,
    KeyframeTable,
    LayerTable,
    MaskTable,
    MaterialTable,
    ModelTable,
    SceneTable,
    SunTable,
    TerrainTable,
    TrackTable,
    read_tables,
)
from hexterra.loading.terrain import RasterCheck, generated_terrain, open_terrain
from hexterra.materials.builtin import BUILTIN_NAMES
from hexterra.materials.material import HEX_TILING, MAP_CHANNELS, Material, Tiling
from hexterra.meshes.io.names import ICOSAHEDRON
from hexterra.scene.camera import Camera
from hexterra.scene.keyframe import Keyframe
from hexterra.scene.layer import Layer
from hexterra.scene.model import Model
from hexterra.scene.overlays import Drape, Mask
from hexterra.scene.placement import Placement
from hexterra.scene.scene import Scene
from hexterra.scene.styles import STYLES, style_layers
from hexterra.scene.sun import Sun, check_time
from hexterra.scene.track import Track
from hexterra.terrain.terrain import TERRAIN_OPTIONS, Terrain

__all__ = ["Scene"]

_PLAIN_KEYS = ("colormap", "water", "shadows", "occlusion", "haze", "block")
_PLACE_KEYS = ("eye", "target", "stand", "look_at")


def open_scene(
    path: StrPath, options: dict[str, Any], check: RasterCheck | None = None, *, text: str | None = None
) -> Scene:
    """The scene in a file, or in the `text` that it is to hold. `options` beat its terrain table."""
    file = as_path(path)
    check_keywords(options, TERRAIN_OPTIONS)
    with _within(str(path)):
        builder = _Builder(read_tables(file, text), file.parent)
        scene = builder.scene(options, check)
    maps = [each for material in builder.materials.values() for each in material.files]
    return replace(scene, origin=tuple(dict.fromkeys([file.absolute(), *scene.files, *maps])))


def _open(path: StrPath, **options: Any) -> Scene:
    """Read a scene file. `options`, those of `Terrain.open`, beat what it says of its terrain."""
    return open_scene(path, options)


Scene.open = staticmethod(_open)  # type: ignore[method-assign]


def named_paths(path: Path) -> list[Path]:
    """Each text in a scene file, taken as a path. Every file that the scene reads is among them."""

    def texts(value: Any) -> list[str]:
        if isinstance(value, dict | list | tuple):
            items = value.values() if isinstance(value, dict) else value
            return [text for item in items for text in texts(item)]
        return [value] if isinstance(value, str) else []

    with _within(str(path)):
        return [resolve_path(path.parent, text) for text in texts(msgspec.to_builtins(read_tables(path)))]


def resolve_path(folder: Path, text: str) -> Path:
    if any(escaped in text for escaped in "\0\b\t\n\f\r") and not text.endswith(
        ("]", "]\n")
    ):  # WKT has lines.
        raise InputError(f"The text {text!r} holds a control character. {BACKSLASH_ADVICE}")
    return folder / as_path(text.replace("\\", "/"))


@contextmanager
def _within(where: str) -> Iterator[None]:
    """Say where in the file an error arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


class _Builder:
    def __init__(self, tables: SceneTable, folder: Path) -> None:
        self._tables, self._folder = tables, folder
        self.materials: dict[str, Material] = {}

    def scene(self, options: dict[str, Any], check: RasterCheck | None) -> Scene:
        """What needs no terrain is built first, so that its mistakes show before the heights are read."""
        tables = self._tables
        if tables.style is not None:
            check_choice("style", tables.style, STYLES)
            if tables.layers:
                raise InputError("style and [[layers]] both choose the ground's cover; keep only one.")
        sun = _sun(tables.sun)
        placements = {}
        for name, camera in tables.cameras.items():
            with _within(f"cameras.{name}"):
                placements[name] = Placement(**{key: getattr(camera, key) for key in _PLACE_KEYS})
        for name, material in tables.materials.items():
            with _within(f"materials.{name}"):
                self.materials[name] = self._material(material)
        layers = [self._layer(layer, f"layers[{index}]") for index, layer in enumerate(tables.layers)]
        models = [self._model(model, f"models[{index}]") for index, model in enumerate(tables.models)]

        with _within("terrain"):
            terrain = self._terrain(tables.terrain, options, check)
        cameras = {}
        for name, placement in placements.items():
            with _within(f"cameras.{name}"):
                cameras[name] = Camera(
                    *placement.pose(terrain, tables.water), **tables.cameras[name].given(*_PLACE_KEYS)
                )
        return Scene(
            terrain,
            layers if tables.style is None else style_layers(terrain, tables.style),
            sun if isinstance(sun, Sun) else Sun.over(terrain, sun),
            drape=self._drape(),
            models=models,
            cameras=cameras,
            track=None if tables.track is None else self._track(tables.track, terrain),
            keyframes=[
                _keyframe(table, terrain, tables.water, index) for index, table in enumerate(tables.keyframes)
            ],
            **{key: value for key, value in tables.given().items() if key in _PLAIN_KEYS},
        )

    def _terrain(self, table: TerrainTable, options: dict[str, Any], check: RasterCheck | None) -> Terrain:
        if table.allow_network and options.get("allow_network") is None:
            raise InputError(
                "It asks for the network. If you trust it, give --allow-network (allow_network=True)."
            )
        reading = table.given("source", "seed", "posts")
        landscape = table.given("source", *reading)
        if table.source is None:
            return generated_terrain(landscape, reading | options)
        if landscape:
            raise InputError("seed and posts are for the built-in landscape; leave them out, or the source.")
        sources = [table.source] if isinstance(table.source, str) else table.source
        return open_terrain(
            [resolve_path(self._folder, source) for source in sources], reading | options, check
        )

    def _drape(self) -> Drape | None:
        source, bands = self._tables.drape, self._tables.drape_bands
        if source is None and bands is not None:
            raise InputError("drape_bands needs a drape; add one, or leave it out.")
        return None if source is None else Drape(resolve_path(self._folder, source), bands=bands)

    def _track(self, table: TrackTable, terrain: Terrain) -> Track:
        with _within("track"):
            return Track.open(resolve_path(self._folder, table.source), terrain, **table.given("source"))

    def _material(self, table: MaterialTable) -> Material:
        source, values = table.source, table.given("source", "tiling")
        maps = values.keys() & MAP_CHANNELS
        if source in BUILTIN_NAMES and not maps:
            if table.normal_convention is not None:
                raise InputError("A built-in material takes no normal_convention; leave it out.")
            material = Material.builtin(source)
            return replace(material, tiling=_tiling(table, material.tiling or HEX_TILING), **values)
        for kind in maps:  # Either beside the scene file, or a name within the set.
            beside = resolve_path(self._folder, values[kind])
            if source is None or beside.is_file():
                values[kind] = beside.absolute()
        path = None if source is None else resolve_path(self._folder, source)
        return Material.open(path, tiling=_tiling(table, HEX_TILING), **values)

    def _named_material(self, name: str) -> Material:
        """One of the file's materials, a built-in one, or the path of a set."""
        if name not in self.materials:
            if not name or (name.isidentifier() and not resolve_path(self._folder, name).exists()):
                check_choice("material", name, dict.fromkeys([*self._tables.materials, *BUILTIN_NAMES]))
            self.materials[name] = self._material(MaterialTable(source=name))
        return self.materials[name]

    def _layer(self, table: LayerTable, where: str) -> Layer:
        values = table.given("material")
        for key in values.keys() & {"height", "slope"}:  # TOML has no None, so inf leaves a side open.
            low, high = values[key]
            values[key] = (None if low == -math.inf else low, None if high == math.inf else high)
        with _within(where):
            if table.mask is not None:
                mask = MaskTable(source=table.mask) if isinstance(table.mask, str) else table.mask
                values["mask"] = Mask(resolve_path(self._folder, mask.source), **mask.given("source"))
            return Layer(self._named_material(table.material), **values)

    def _model(self, table: ModelTable, where: str) -> Model:
        with _within(where):
            values = table.given()
            if table.mesh != ICOSAHEDRON:
                values["mesh"] = resolve_path(self._folder, table.mesh)
            if table.texture is not None:
                values["texture"] = resolve_path(self._folder, table.texture)
            if table.material is not None:
                values["material"] = self._named_material(table.material)
            return Model(**values)


def _sun(table: SunTable) -> Sun | datetime:
    """The sun, or the time that will place it."""
    with _within("sun"):
        if table.time is None:
            return Sun(**table.given())
        if table.given("time"):
            raise InputError("A time and angles both place the sun; keep only one.")
        return check_time(table.time)


def _keyframe(table: KeyframeTable, terrain: Terrain, water: float | None, index: int) -> Keyframe:
    with _within(f"keyframes[{index}]"):
        placement = Placement(**{key: getattr(table, key) for key in _PLACE_KEYS})
        camera = Camera(*placement.pose(terrain, water), **table.given(*_PLACE_KEYS, "sun", "seconds"))
        sun = None if table.sun is None else _sun(table.sun)
        return Keyframe(camera, Sun.over(terrain, sun) if isinstance(sun, datetime) else sun, table.seconds)


def _tiling(table: MaterialTable, own: Tiling) -> Tiling | None:
    """The material's own tiling, changed only in what the file sets."""
    if table.tiling is None or isinstance(table.tiling, bool):
        return None if table.tiling is False else own
    return own.changed(**table.tiling.given())
