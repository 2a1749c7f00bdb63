"""The flags that choose a material and the way it is tiled."""

from pathlib import Path
from typing import Annotated

from hexterra.cli.options import Flags, Given
from hexterra.files.paths import as_path
from hexterra.loading.materials import load_material
from hexterra.materials.builtin import BUILTIN_NAMES
from hexterra.materials.material import MAP_CHANNELS, Material, Tiling
from hexterra.options import options_of, take

MaterialFlags = Annotated[Given, Flags({"Material": options_of(Material.open), "Tiling": options_of(Tiling)})]


def open_material(source: str | None, flags: Given) -> Material:
    """A folder, a zip, an image or a built-in's name. With no source and no map, it is soil."""
    options = dict(flags)
    tiling = take(options, options_of(Tiling))
    if source is None:
        return load_material(None if options.keys() & MAP_CHANNELS else "soil", tiling, **options)
    is_builtin = source in BUILTIN_NAMES and not Path(source).exists()
    return load_material(source if is_builtin else as_path(source), tiling, **options)
