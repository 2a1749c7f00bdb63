"""Turns a scene's values into those of a scene file, by the options' declarations."""

import math
import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np

from hexterra.errors import OutputError
from hexterra.loading.tables import keys_of, table_classes
from hexterra.materials.material import Material, Tiling
from hexterra.options import Option, options_of
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene
from hexterra.scene.styles import StyleLayers
from hexterra.scene.sun import Sun

MADE_IN_PYTHON = (
    "The terrain, materials, overlays, models or cameras were changed in Python, which a saved file "
    "would lose. Make that change in the scene file instead."
)


class WholeTable(dict[str, Any]):
    """A table whose keys depend on one another, so that all of them are written whenever one is."""


class MaterialTable(dict[str, Any]):
    """A material, which a file gives by name. Its `source` is the material's own name."""


class Encoder:
    """Makes plain values for a file in `folder`. One that no file can hold, such as an array, is an error."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def scene(self, scene: Scene) -> dict[str, Any]:
        """The keys of a scene, apart from its terrain, cameras and keyframes."""
        table = self.table(scene, "terrain", "cameras", "keyframes")
        if isinstance(scene.layers, StyleLayers):
            del table["layers"]
            if scene.layers.style:
                table["style"] = scene.layers.style
        if drape := table.pop("drape", None):
            table["drape"] = drape["source"]
            if "bands" in drape:
                table["drape_bands"] = drape["bands"]
        return table

    def camera(self, camera: Camera) -> dict[str, Any]:
        """A camera's table, without the digits that are only rounding errors."""
        table = self.table(camera)
        return table | {
            key: np.round(table[key], 8).tolist() for key in table if key not in ("lens", "distortion")
        }

    def table(self, value: Any, *left_out: str) -> dict[str, Any]:
        """A value's options, without those that are at their defaults."""
        if isinstance(value, Material):
            own = {name: getattr(value, name) for name in options_of(value)}
            return MaterialTable(
                own, source=value.name, tiling=self.table(value.tiling) if value.tiling else False
            )
        table = WholeTable() if isinstance(value, Sun | Tiling) else {}
        for name, option in keys_of(type(value)).items():
            if name not in left_out and hasattr(value, name):
                held = getattr(value, name)
                is_default = isinstance(held, Hashable) and held == option.default
                if not is_default or (isinstance(table, WholeTable) and held is not None):
                    table[name] = self.value(option, held)
        return table

    def value(self, option: Option, value: Any) -> Any:
        """One option's value."""
        if isinstance(value, Path):
            return self.path(value)
        if isinstance(value, bool | int | float | str | np.generic):
            return value.item() if isinstance(value, np.generic) else value
        if options_of(value):
            classes = table_classes(option)
            table = self.table(value)
            return {"type": type(value).__name__.lower()} | table if len(classes) > 1 else table
        form = option.form_of(value)
        if form is None or form.item is None:
            raise OutputError(MADE_IN_PYTHON)
        if form.item.is_optional:  # Limits.
            low, high = value
            return [-math.inf if low is None else low, math.inf if high is None else high]
        return [self.value(form.item, item) for item in value]

    def path(self, path: Path) -> str:
        """A path from the folder, unless the two share only the root."""
        path = path.parent.resolve() / path.name
        is_near = path.parts[:2] == self.folder.parts[:2]
        return (Path(os.path.relpath(path, self.folder)) if is_near else path).as_posix()
