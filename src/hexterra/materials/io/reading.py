"""Read a texture set from a folder, a zip or one image."""

import io
import threading
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from hexterra.errors import InputError, UnusedOptionError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.materials.color import srgb_from_linear
from hexterra.materials.io.finding import MAX_ENTRIES, File, choose_maps, list_images
from hexterra.materials.io.names import parse_name
from hexterra.materials.maps import flip_green, is_green_down, normals_from_height, quantize

MAX_TEXELS = 16384**2  # The largest download of ambientCG and Poly Haven.
_MAX_FILE_BYTES = 2**31  # A 16-bit RGB PNG of that size stays below this.
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "TGA")
_ARM_CHANNELS = {"occlusion": "R", "roughness": "G"}
_PILLOW_LIMIT = threading.Lock()


def read_maps(
    path: StrPath | None, named: dict[str, StrPath], convention: str | None
) -> tuple[str, dict[str, np.ndarray], tuple[Path, ...]]:
    """The set's name; its uint8 maps by kind, each at its own size; and the files that were read."""
    if path is None and "color" not in named:
        raise InputError("Material.open was given no texture; give a folder, a zip or an image, or color=.")
    with ExitStack() as stack:
        source = as_path(named["color"] if path is None else path)
        try:
            if not source.exists():
                raise InputError(f"{source} does not exist; give a folder, a zip or an image.")
            if source.is_dir():
                images = list_images(source)
            elif source.suffix.lower() == ".zip":
                images = list_images(_zip_root(stack.enter_context(zipfile.ZipFile(source))))
            elif path is not None and "color" in named:
                raise InputError(f"{source} and color= both name the colour map; give only one.")
            else:
                images, named = [], named | {"color": source}
        except (OSError, zipfile.BadZipFile) as error:
            raise InputError(
                f"Cannot read {source}: {error}. Check the file, or download it again."
            ) from error
        located = {kind: _locate(kind, name, images) for kind, name in named.items()}
        files = choose_maps(str(source), images, located, convention)
        for kind, file in files.items():  # A set from someone else could link to any picture on this machine.
            if (
                kind not in named
                and isinstance(file, Path)
                and not file.resolve().is_relative_to(source.resolve())
            ):
                raise InputError(
                    f"{file} links to a file outside its set. To use that, name it with {kind}=."
                )
        maps = _decode_all(files)

    if convention is not None and "normal" not in maps:
        raise UnusedOptionError(
            f"{source} has no normal map to be {convention}; name one with normal=.", "normal_convention"
        )
    if "normal" in maps:
        convention = convention or parse_name(files["normal"].name).role
        if convention == "directx" or (convention != "opengl" and is_green_down(maps["normal"])):
            maps["normal"] = flip_green(maps["normal"])
    elif "height" in maps:
        maps["normal"] = normals_from_height(maps["height"])  # Before the heights are quantised to 8 bits.
    name = source.resolve().name if source.is_dir() else source.stem
    read = dict.fromkeys((file if isinstance(file, Path) else source).absolute() for file in files.values())
    return name, {kind: _bytes(texels) for kind, texels in maps.items()}, tuple(read)


def _zip_root(archive: zipfile.ZipFile) -> zipfile.Path:
    if len(archive.infolist()) > MAX_ENTRIES:
        raise InputError(f"{archive.filename} holds over {MAX_ENTRIES} files; unpack it and give one set.")
    return zipfile.Path(archive)


def _locate(kind: str, name: StrPath, images: list[File]) -> File:
    """The image of the set that has this name, or else the file at this path."""
    path = as_path(name)
    inside = [image for image in images if Path(str(image)).parts[-len(path.parts) :] == path.parts]
    if len(inside) > 1:
        raise InputError(f"{kind}={str(name)!r} fits {len(inside)} files; put its folder before it.")
    if not inside and not path.is_file():
        raise InputError(f"The {kind} map {name} is not a file; give a path, or a name within the set.")
    return inside[0] if inside else path


def _decode_all(files: dict[str, File]) -> dict[str, np.ndarray]:
    # Pillow's own size limit, which is global, lies below a 16K texture. MAX_TEXELS is checked instead.
    with _PILLOW_LIMIT:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            with ThreadPoolExecutor() as pool:
                return dict(zip(files, pool.map(_decode, files, files.values()), strict=True))
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _decode(kind: str, file: File) -> np.ndarray:
    """One map: uint8, or float32 from 0 to 1 if the file is grey with more than 8 bits."""
    image = _load(file)
    if kind == "normal" and Image.getmodebase(image.mode) == "L":
        raise InputError(
            f"{file} is grey, so it is not a normal map; if it holds heights, give it as height=."
        )
    if image.mode == "F" or image.mode.startswith("I"):
        values = np.asarray(image, np.float32) / (1 if image.mode == "F" else 65535)
        if not np.isfinite(values).all():
            raise InputError(f"{file} holds NaN or infinite values; fill them and save it again.")
        if kind == "height" and np.ptp(values) > 0 and not 0 <= values.min() <= values.max() <= 1:
            return (values - values.min()) / np.ptp(values)
        if kind == "color" and np.median(values) > 2:
            raise InputError(f"{file} holds numbers far above 1, so it is not a colour map. Is it elevation?")
        return srgb_from_linear(values) if kind == "color" and image.mode == "F" else values
    image.info.pop("transparency", None)
    if kind in _ARM_CHANNELS and parse_name(file.name).role == "arm":
        return np.asarray(image.convert("RGB").getchannel(_ARM_CHANNELS[kind]))
    mode = "RGB" if kind in ("color", "normal") else "L"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _load(file: File) -> Image.Image:
    try:
        size = file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size
        if size > _MAX_FILE_BYTES:
            raise InputError(f"{file} is over {_MAX_FILE_BYTES >> 30} GiB; use a smaller version of it.")
        image = Image.open(io.BytesIO(file.read_bytes()), formats=_FORMATS)
        if image.width * image.height > MAX_TEXELS:
            raise InputError(f"{file} is {image.width}×{image.height}, over 16384²; use a smaller version.")
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(
            f"{file} is not a PNG, JPEG, TIFF, WebP, BMP or TGA image; download or save it as PNG or JPEG."
        ) from error
    # RuntimeError is how zipfile reports a password or an unknown compression, and SyntaxError a broken PNG.
    except (
        OSError,
        ValueError,
        EOFError,
        RuntimeError,
        SyntaxError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"Cannot read {file}: {error}. Check the file, or download it again.") from error
    return image


def _bytes(texels: np.ndarray) -> np.ndarray:
    return texels if texels.dtype == np.uint8 else quantize(texels)
