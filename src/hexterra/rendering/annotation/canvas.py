"""Small pictures of text and shapes, measured in units of the text's size so that they scale together."""

import math
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hexterra.errors import InputError

INK, PALE_INK, PAPER = (26, 28, 32, 255), (70, 74, 80, 255), (255, 255, 255, 255)
_PLATE = (255, 255, 255, 222)
_UNITS_ACROSS = 75  # On a figure 18 cm wide, text is then 7 points.
_LEAST_UNITS_ACROSS = 22  # A narrow map then has room for a colour bar.
_LEAST_UNIT_PX = 9  # Smaller text cannot be read.
_SMOOTH_UNIT_PX = 40  # Canvases are drawn at least this large and then reduced, for smooth edges.

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Lettering:
    """The size of ordinary text in pixels, and a font file to use before Roboto."""

    unit_px: float
    font: Path | None = None

    @staticmethod
    def for_picture(size: tuple[int, int], font: Path | None) -> "Lettering":
        """It grows with the picture, so a print looks like its preview."""
        unit_px = min(max(size) / _UNITS_ACROSS, size[0] / _LEAST_UNITS_ACROSS)
        return Lettering(max(unit_px, _LEAST_UNIT_PX), font)

    @property
    def fineness(self) -> int:
        """A canvas's pixels along one of the picture's."""
        return math.ceil(_SMOOTH_UNIT_PX / self.unit_px)

    def runs(self, text: str, size: float, bold: bool) -> list[tuple[str, ImageFont.FreeTypeFont]]:
        """The text's pieces, each with a typeface at a canvas's fineness."""
        size_px = size * self.unit_px * self.fineness
        return [(piece, _typeface(font, size_px, bold)) for piece, font in _split_by_font(text, self.font)]

    def width(self, text: str, size: float = 1.0, *, bold: bool = False) -> float:
        """In units."""
        length_px = sum(typeface.getlength(piece) for piece, typeface in self.runs(text, size, bold))
        return length_px / (self.unit_px * self.fineness)

    def wrapped(self, text: str, width: float, size: float = 1.0, *, bold: bool = False) -> list[str]:
        """Its lines, broken to fit a width. Text with no spaces is broken anywhere."""
        lines = []
        for paragraph in unicodedata.normalize("NFC", text).splitlines():
            line = ""
            for letter in " ".join(paragraph.split()):
                line += letter
                if len(line) > 1 and self.width(line.rstrip(), size, bold=bold) > width:
                    full, _, line = line.rpartition(" ") if " " in line else (line[:-1], "", letter)
                    lines.append(full)
            lines.append(line)
        return lines


class Canvas:
    """A transparent picture to draw on, with y down. A `plate` is a pale backing that keeps it legible."""

    def __init__(self, lettering: Lettering, width: float, height: float, *, plate: bool = True) -> None:
        self._lettering, self._scale = lettering, lettering.unit_px * lettering.fineness
        size = [math.ceil(side * lettering.unit_px) * lettering.fineness for side in (width, height)]
        self.image = Image.new("RGBA", (size[0], size[1]), (*PAPER[:3], 0))
        self._pen = ImageDraw.Draw(self.image)
        if plate:
            self._pen.rounded_rectangle((0, 0, size[0] - 1, size[1] - 1), 0.3 * self._scale, _PLATE)

    def text(
        self,
        at: Point,
        text: str,
        anchor: str = "ls",
        size: float = 1.0,
        *,
        bold: bool = False,
        color: tuple[int, ...] = INK,
        halo: float = 0.0,
    ) -> None:
        """`anchor` is Pillow's: "ls", "ms" or "rs" for the left, middle or right of the baseline."""
        _check_glyphs(self._lettering.font, text)
        ((x, y),) = self._pixels([at])
        x -= "lmr".index(anchor[0]) / 2 * self._lettering.width(text, size, bold=bold) * self._scale
        for piece, typeface in self._lettering.runs(text, size, bold):
            self._pen.text(
                (x, y), piece, color, typeface, "ls", stroke_width=halo * self._scale, stroke_fill=PAPER
            )
            x += typeface.getlength(piece)

    def line(self, points: Sequence[Point], width: float = 0.06, color: tuple[int, ...] = INK) -> None:
        """Through these points."""
        self._pen.line(self._pixels(points), color, round(width * self._scale), "curve")

    def polygon(self, points: Sequence[Point], fill: Sequence[int]) -> None:
        """Filled, with a thin line round it."""
        self._pen.polygon(self._pixels(points), tuple(map(int, fill)))
        self.line([*points, *points[:2]], 0.05)

    def box(self, corner: Point, size: Point, colors: np.ndarray) -> None:
        """A rectangle of (N, 3) colours from left to right, with a thin line round it."""
        (left, top), (right, bottom) = corner, np.add(corner, size)
        x, y, end_x, end_y = (round(edge * self._scale) for edge in (left, top, right, bottom))
        strip = Image.fromarray(np.asarray(colors, np.uint8)[None])
        self.image.paste(strip.resize((end_x - x, end_y - y), Image.Resampling.NEAREST), (x, y))
        self.line([corner, (right, top), (right, bottom), (left, bottom), corner, (right, top)], 0.05)

    def finished(self) -> Image.Image:
        """At the picture's own resolution."""
        return self.image.reduce(self._lettering.fineness)

    def _pixels(self, points: Sequence[Point]) -> list[Point]:
        return [(x * self._scale, y * self._scale) for x, y in points]


def paste(color: np.ndarray, alpha: np.ndarray | None, sprite: Image.Image, left: int, top: int) -> None:
    """Lay an RGBA picture over these arrays. It may reach outside them."""
    box = np.s_[max(top, 0) : max(top + sprite.height, 0), max(left, 0) : max(left + sprite.width, 0)]
    if not color[box].size:
        return
    texels = color[box] if alpha is None else np.dstack([color[box], alpha[box]])
    under = Image.fromarray(texels).convert("RGBA")
    under.alpha_composite(sprite, source=(max(-left, 0), max(-top, 0)))
    color[box] = (both := np.asarray(under))[..., :3]
    if alpha is not None:
        alpha[box] = both[..., 3]


@lru_cache(32)
def _typeface(font: Path | None, size_px: float, bold: bool) -> ImageFont.FreeTypeFont:
    import font_roboto

    try:
        return ImageFont.truetype(
            font or font_roboto.font_files["RobotoMedium" if bold else "Roboto"], size_px
        )
    except OSError as error:
        raise InputError(f"Cannot read {font} as a font ({error}); give a .ttf, .otf or .ttc file.") from None


def _split_by_font(text: str, font: Path | None) -> list[tuple[str, Path | None]]:
    """A font for one script may have no Latin letters or digits. Roboto, as None, stands in for those."""
    if font is None:
        return [(text, None)]
    runs = groupby(text, lambda letter: _has_glyph(font, letter))
    return [("".join(letters), font if has_glyphs else None) for has_glyphs, letters in runs]


def _check_glyphs(font: Path | None, text: str) -> None:
    letters = dict.fromkeys(text)
    if missing := "".join(each for each in letters if not (_has_glyph(font, each) or _has_glyph(None, each))):
        warnings.warn(f"The font lacks {missing}. Give one that has them, with --font (font=).", stacklevel=1)


@lru_cache(4096)
def _has_glyph(font: Path | None, letter: str) -> bool:
    """A font draws the same box for all that it lacks, such as U+FFFF."""
    if letter.isspace() or (font is None and letter.isascii()):
        return True
    shape, box = (bytes(_typeface(font, 16, False).getmask(each)) for each in (letter, "\uffff"))
    return shape != box
