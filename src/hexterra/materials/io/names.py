"""What a texture file's name says about it, for ambientCG, Poly Haven, Poliigon and common exporters."""

import re
from dataclasses import dataclass, field, replace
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
        rf"(?:(?P<before>.*?) )??(?:{ending.replace('_', ' ?')})(?: ?map)?(?P<number>\d*)"
        r"(?P<after>(?: (?:\d+ ?(?:k|bit|px)?|\d+x\d+|var ?\d|jpg|png))*)"
    )
    for role, ending in _ENDINGS.items()
}
_VARIANT = re.compile(r" var ?(\d)")
_SIXTEEN_BITS = re.compile(r"^16\b| 16 ?bit")


@dataclass(frozen=True, slots=True)
class MapName:
    """A name in lower-case words: `Rock030_1K-JPG_Color.jpg` is the "color" of "rock030 1k jpg"."""

    role: str | None  # A key of _ENDINGS.
    before: str
    after: str = ""
    rank: tuple[int, ...] = field(default=(), compare=False)  # Among versions of one map, the least is best.


def parse_name(filename: str) -> MapName:
    """Only the end of a name counts, so `rough_planks_diff_1k.jpg` is a colour map."""
    stem = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[A-Z][a-z])", " ", PurePath(filename).stem[-255:])
    words = " ".join(re.findall(r"[^\W_]+", stem.lower()))
    # Poliigon adds its workflow after the size: rock_COL_2K_METALNESS.
    workflow = re.fullmatch(r"(.* \d+ ?k) (metalness|specular)", words)
    if workflow and (name := _parse_words(workflow[1])).role:
        return replace(name, rank=(*name.rank, workflow[2] == "specular"))
    return _parse_words(words)


def _parse_words(words: str) -> MapName:
    for role, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(words):
            rest = f"{match['number']}{match['after']}"
            variant, is_deep = _VARIANT.search(rest), bool(_SIXTEEN_BITS.search(rest))
            after = _SIXTEEN_BITS.sub("", _VARIANT.sub("", rest)).strip()
            return MapName(
                role, match["before"] or "", after, (int(variant[1]) if variant else 0, not is_deep)
            )
    return MapName(None, words)


def is_image(filename: str) -> bool:
    """Hidden files, such as the `._` twins that macOS makes, are not images."""
    return not filename.startswith(".") and PurePath(filename).suffix.lower() in IMAGE_SUFFIXES
