"""A checksum of a scene's content, which is the same in every process and wherever its files lie."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from PIL import Image

from hexterra.materials.material import Material
from hexterra.scene.camera import Camera
from hexterra.scene.color_scale import ColorScale
from hexterra.scene.model import Model
from hexterra.scene.overlays import Drape, Mask, Raster
from hexterra.scene.scatter import Scatter
from hexterra.scene.scene import Scene
from hexterra.scene.track import Track
from hexterra.scene.vector import Vector
from hexterra.scene.water import Water
from hexterra.terrain.grids import spans
from hexterra.terrain.terrain import Terrain

_STRIP_POSTS = 2**22
# Fields that do not affect a picture, or whose content another field holds.
_IGNORED = {
    Scene: ("cameras", "keyframes", "origin"),
    Camera: ("_place",),
    ColorScale: ("is_default",),
    Model: ("mesh", "texture"),
    Scatter: ("kind",),
    Track: ("source",),
}


def checksum(value: Any, terrain: Terrain) -> str:
    """Hash a scene on this terrain, or any part of one. Every field counts, so a new one needs no code."""
    total = hashlib.sha256()
    for chunk in _chunks(value, terrain):
        total.update(chunk)
        total.update(b"\0")
    return total.hexdigest()[:16]


def _chunks(value: Any, terrain: Terrain) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype.str}{value.shape}".encode()
        yield np.ascontiguousarray(value)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield repr(float(value) + 0.0).encode()  # Adding zero turns −0 into 0.
    elif isinstance(value, str | bytes | bool | np.generic | None):
        yield ascii(value).encode()
    else:
        yield b"("
        for part in _parts(value, terrain):
            yield from _chunks(part, terrain)
        yield b")"


def _parts(value: Any, terrain: Terrain) -> Iterator[Any]:
    if isinstance(value, Terrain):
        yield value.cell_size, value.exaggeration, value.georeference
        for rows in spans(value.shape[0], max(_STRIP_POSTS // value.shape[1], 1)):
            yield value.pyramid.known(0, rows, (0, value.shape[1]))
    elif isinstance(value, Drape | Mask | Water):
        yield value.on(terrain), isinstance(value, Water) and value.is_everywhere and value.level
    elif isinstance(value, Scene) and value.font:
        yield value.font.read_bytes(), dataclasses.replace(value, font=None)
    elif isinstance(value, Raster):
        yield value.on(terrain), value.color_scale(terrain), value.opacity
    elif isinstance(value, Vector):
        yield (
            [shape.wkb for batch in value.on(terrain).batches() for shape in batch],
            value.label_texts(terrain),
        )
        yield value.feature_colors(terrain, value.color), value.color, value.fill, value.width, value.opacity
    elif isinstance(value, Material):  # Its attributes would generate a built-in one's maps.
        yield {name: part for name, part in vars(value).items() if name not in ("name", "files")}
    elif isinstance(value, Image.Image):
        yield np.asarray(value.convert("RGBA"))
    elif isinstance(value, Mapping):
        yield from sorted(value.items(), key=lambda item: str(item[0]))
    elif isinstance(value, list | tuple):
        yield from value
    elif dataclasses.is_dataclass(value):
        ignored = (*_IGNORED.get(type(value), ()), "name", "files")
        for field in dataclasses.fields(value):
            if field.name not in ignored:
                yield getattr(value, field.name)
    else:  # A model's shape, or one of trimesh's materials.
        ignored = ("_source", "files", "versions", "kwargs")
        yield {name: part for name, part in getattr(value, "__dict__", {}).items() if name not in ignored}
