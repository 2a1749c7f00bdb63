"""Write a texture set as PNGs."""

import re
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath
from hexterra.files.images import picture_bytes
from hexterra.files.outputs import output_folder, write_outputs
from hexterra.materials.io.names import is_image, parse_name
from hexterra.materials.maps import flip_green

ENDINGS = {
    "color": "BaseColor",
    "opengl": "NormalGL",
    "directx": "NormalDX",
    "roughness": "Roughness",
    "occlusion": "AmbientOcclusion",
    "height": "Displacement",
}


def write_maps(
    folder: StrPath, name: str, maps: dict[str, np.ndarray], convention: str, inputs: Iterable[Path]
) -> list[Path]:
    """Write `NAME_BaseColor.png` and so on, together, replacing none of the `inputs`."""
    folder = output_folder(folder)
    stem = file_stem(name)
    paths = {role: folder / f"{stem}_{ending}.png" for role, ending in ENDINGS.items()}
    present = sorted(folder.glob("*"))
    images = {paths[kind]: texels for kind, texels in maps.items() if kind != "normal"}
    for role in ("opengl", "directx"):
        # An earlier file in the other convention is renewed too, or the two would disagree.
        if "normal" in maps and (role == convention or paths[role] in present):
            images[paths[role]] = flip_green(maps["normal"]) if role == "directx" else maps["normal"]

    own = parse_name(paths["color"].name).before
    for path in present:
        found = parse_name(path.name)
        if (
            is_image(path.name)
            and path not in images
            and found.before == own
            and found.role not in (None, "unused")
        ):
            raise OutputError(f"{path} would be read back as part of {name}; delete it, or save elsewhere.")

    with ThreadPoolExecutor() as pool:
        write_outputs({}, inputs, derived=dict(zip(images, pool.map(_png, images.values()), strict=True)))
    return list(images)


def file_stem(name: str) -> str:
    """A material's name as the start of a file's."""
    return re.sub(r"[^\w-]+", "_", name)[:50].strip("_") or "material"


def _png(texels: np.ndarray) -> bytes:
    return picture_bytes(texels, ".png", compress_type=zlib.Z_DEFAULT_STRATEGY)
