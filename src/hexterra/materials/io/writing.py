"""Write a texture set as PNGs."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import Image

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath, atomic_write
from hexterra.files.paths import as_path
from hexterra.materials.io.names import is_image, parse_name
from hexterra.materials.maps import flip_green

_ENDINGS = {
    "color": "BaseColor",
    "opengl": "NormalGL",
    "directx": "NormalDX",
    "roughness": "Roughness",
    "occlusion": "AmbientOcclusion",
    "height": "Displacement",
}


def write_maps(folder: StrPath, name: str, maps: dict[str, np.ndarray], convention: str) -> list[Path]:
    """Write `NAME_BaseColor.png` and so on. No file is replaced until all have been encoded."""
    folder = as_path(folder)
    stem = re.sub(r"[^\w-]+", "_", name)[:50].strip("_") or "material"
    paths = {role: folder / f"{stem}_{ending}.png" for role, ending in _ENDINGS.items()}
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

    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        partials = [stack.enter_context(atomic_write(path)) for path in images]
        list(pool.map(_write_png, partials, images.values()))
    return list(images)


def _write_png(path: Path, texels: np.ndarray) -> None:
    Image.fromarray(texels).save(path, compress_level=1)  # Textures are noisy: more effort gains little.
