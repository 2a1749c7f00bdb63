"""What a texture file's name says about it, as ambientCG, Poly Haven and common exporters name them."""

import re
from dataclasses import dataclass
from pathlib import PurePath

IMAGE_SUFFIXES = (".png", ".tif", ".tiff", ".tga", ".bmp", ".webp", ".jpg", ".jpeg", ".exr")  # Best first.

# The ends of names, tried in order. `_` stands for any separator, or none.
_ENDINGS = {
    "opengl": "(?:normal|nor|nrm|norm)_(?:gl|ogl|open_gl)",
    "directx": "(?:normal|nor|nrm|norm)_(?:dx|direct_x)",
    "normal": "normals?|nor|nrm|norm|n",
    "arm": "arm|orm|occlusion_roughness_metallic",
    "unused": "preview|thumb(?:nail)?|rough_ao|metal(?:lic|ness)|spec(?:ular)?(?:_colou?r)?|gloss(?:iness)?"
    "|opacity|alpha|mask|emissi(?:on|ve)(?:_colou?r)?|translucen(?:t|cy)|cavity",
    "color": "(?:base_|diffuse_)?colou?r|albedo|diffuse|diff|col",
    "roughness": "roughness|rough|rgh",
    "occlusion": "(?:ambient_)?occlusion|ao|occ",
    "height": "displacement|disp|height",
    "bump": "bump",
}
_PATTERNS = {
    role: re.compile(
        rf"(?:(?P<before>.*?) )??(?:{ending.replace('_', ' ?')})(?: ?map)?\d*"
        r"(?P<after>(?: (?:\d+ ?(?:k|bit|px)?|\d+x\d+|var ?\d|jpg|png|metalness))*)"
    )
    for role, ending in _ENDINGS.items()
}


@dataclass(frozen=True, slots=True)
class MapName:
    """A name in lower-case words: `Rock030_1K-JPG_Color.jpg` is the "color" of "rock030 1k jpg"."""

    role: str | None  # A key of _ENDINGS.
    before: str
    after: str = ""


def parse_name(filename: str) -> MapName:
    """Only the end of a name counts, so `rough_planks_diff_1k.jpg` is a colour map."""
    stem = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[A-Z][a-z])", " ", PurePath(filename).stem[-255:])
    words = " ".join(re.findall(r"[^\W_]+", stem.lower()))
    for role, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(words):
            return MapName(role, match["before"] or "", match["after"].strip())
    return MapName(None, words)


def is_image(filename: str) -> bool:
    """Hidden files, such as the `._` twins that macOS makes, are not images."""
    return not filename.startswith(".") and PurePath(filename).suffix.lower() in IMAGE_SUFFIXES
