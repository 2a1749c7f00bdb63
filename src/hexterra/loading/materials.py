"""A material as a scene file or a command describes it."""

from pathlib import Path
from typing import Any

from hexterra.errors import InputError
from hexterra.materials.material import HEX_TILING, MAP_CHANNELS, Material, Tiling


def load_material(
    source: str | Path | None = None, tiling: bool | dict[str, Any] = True, **options: Any
) -> Material:
    """Open a texture set, or change a built-in material.

    Args:
        source: The name of a built-in material, or the `Path` of a set. None takes the maps in `options`.
        tiling: False tiles plainly. A dict holds changes to the material's own tiling.
        options: Those of `Material.open`.
    """

    def tiled(own: Tiling) -> Tiling | None:
        if isinstance(tiling, dict):
            return own.changed(**tiling)
        return own if tiling else None

    if not isinstance(source, str) or options.keys() & MAP_CHANNELS:
        return Material.open(source, tiling=tiled(HEX_TILING), **options)
    if "normal_convention" in options:
        raise InputError("A built-in material takes no --source-normals (normal_convention); leave it out.")
    material = Material.builtin(source)
    return material.changed(tiling=tiled(material.tiling or HEX_TILING), **options)
