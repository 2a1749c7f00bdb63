"""The files that a model may read: those that came with it.

A model from someone else can name any path, and what it reads is embedded in what is made from it.
"""

import io
import os
import re
from pathlib import Path
from urllib.parse import unquote

from PIL import Image

from hexterra.errors import InputError

_IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "DDS", "TGA")
_IMAGE_SUFFIXES = (".jpg", ".tif", *(f".{name.lower()}" for name in _IMAGE_FORMATS))
_TEXTURE_FOLDER = re.compile(r".*textur.*|tex|maps?|materials?|(source)?images?", re.IGNORECASE)


class Pack:
    """A model's folder with all below it, and the texture folders beside that.

    Attributes:
        files: Every path within the pack that was looked for, whether or not it exists.
        missing: The names that led to no file within the pack.
    """

    def __init__(self, model: Path) -> None:
        self.files: list[Path] = [model.absolute()]
        self.missing: list[str] = []
        self._folder, self._stem = model.parent.resolve(), model.stem
        self._images: dict[str, Image.Image | None] = {}

    def find(self, name: str, suffixes: tuple[str, ...]) -> Path | None:
        """The file that a name stands for. It may be a URI, or a path on the author's machine."""
        name = name.strip(' \t"').replace("\\", "/")
        for spelling in dict.fromkeys([name, unquote(name), name.rpartition("/")[2]]):
            path = Path(os.path.realpath(self._folder / spelling.replace("\0", "")))
            if path.suffix.lower() in suffixes and self._holds(path):
                self.files.append(path)
                if os.path.isfile(path):  # noqa: PTH113 (Path's raises for a name that is too long)
                    return path
        self.missing.append(name)
        return None

    def image(self, name: str) -> Image.Image | None:
        """The texture of this name, decoded once."""
        if name not in self._images:
            path = self.find(name, _IMAGE_SUFFIXES)
            self._images[name] = None if path is None else decode_image(path.read_bytes(), name)
        return self._images[name]

    def _holds(self, path: Path) -> bool:
        root = self._folder if path.is_relative_to(self._folder) else self._folder.parent
        if not path.is_relative_to(root):
            return False
        folders = path.relative_to(root).parts[:-1]
        if any(name.startswith(".") for name in folders):
            return False
        # The home folder and those above it hold much that came with no model.
        is_shared = Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(root)  # noqa: PTH111
        is_for_textures = bool(folders and _TEXTURE_FOLDER.fullmatch(folders[0]))
        if root != self._folder:
            return is_for_textures and not is_shared
        return not is_shared or not folders or "textur" in folders[0].lower() or folders[0] == self._stem


def decode_image(content: bytes, name: str) -> Image.Image:
    """A model's texture, with 8 bits a channel."""
    try:
        image = Image.open(io.BytesIO(content), formats=_IMAGE_FORMATS)
        image.load()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the texture {name}; give a whole PNG or JPEG file.") from error
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255.
        return image.convert("I").point(lambda value: value / 257).convert("L")
    return image if image.mode in ("L", "RGB", "RGBA") else image.convert("RGBA")
