"""Checksums of a scene's content and of the code that draws it, equal in every process and folder."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
from PIL import Image

from hexterra.files.code import code_checksum
from hexterra.scene.model import Model
from hexterra.scene.overlays import Drape, Mask
from hexterra.scene.scene import Scene
from hexterra.scene.track import Track
from hexterra.terrain.grids import spans
from hexterra.terrain.terrain import Terrain

_STRIP_POSTS = 2**22
# What no picture shows, or another field holds the content of.
_UNSEEN = {Scene: ("cameras", "keyframes", "origin"), Model: ("mesh", "texture"), Track: ("source",)}


@cache
def code_version() -> str:
    """The version, with a checksum: two clones of one version may draw differently."""
    folders = ("rendering", "gpu", "scene", "terrain", "materials", "meshes")
    checksum = code_checksum("shaders/**/[a-z]*.*", *(f"{folder}/**/*.py" for folder in folders))
    return f"{version('hexterra')}+{checksum}"


def digest(value: Any, terrain: Terrain) -> str:
    """Of a scene on this terrain, or any part of one. It walks every field, so a new one counts at once."""
    total = hashlib.sha256()
    for chunk in _chunks(value, terrain):
        total.update(chunk)
        total.update(b"\0")
    return total.hexdigest()[:16]


def _chunks(value: Any, terrain: Terrain) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype.str}{value.shape}".encode()
        yield np.ascontiguousarray(value)
    elif isinstance(value, int | float):
        yield repr(float(value) + 0.0).encode()
    elif isinstance(value, str | np.generic | None):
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
    elif isinstance(value, Drape | Mask):
        yield value.on(terrain)
    elif isinstance(value, Image.Image):
        yield np.asarray(value.convert("RGBA"))
    elif isinstance(value, Mapping):
        yield from sorted(value.items(), key=lambda item: str(item[0]))
    elif isinstance(value, list | tuple):
        yield from value
    elif dataclasses.is_dataclass(value):
        unseen = (*_UNSEEN.get(type(value), ()), "name", "files")
        yield from (
            getattr(value, field.name) for field in dataclasses.fields(value) if field.name not in unseen
        )
    else:  # A model's shape, or one of trimesh's materials.
        held = getattr(value, "__dict__", {})
        yield {
            name: part
            for name, part in held.items()
            if name not in ("_source", "files", "versions", "kwargs")
        }
