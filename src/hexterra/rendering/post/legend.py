"""The key to a colour map, drawn in a picture's corner."""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hexterra.rendering.frame import Frame
from hexterra.scene.colormaps import colormap_colors

_INK = (28, 32, 38, 255)
_PAPER = (255, 255, 255, 215)
_LEAST_UNIT_PX = 9  # Smaller lettering cannot be read.
_WIDTH, _HEIGHT, _INSET = 22.0, 5.3, 1.2  # In units of the lettering's size.
_FINE = 3  # Shapes are drawn this much larger, for smooth edges.


def ticks(low: float, high: float, most: int = 6) -> np.ndarray:
    """Up to `most` multiples, from `low` to `high`, of 1, 2 or 5 times a power of ten."""
    if high <= low:
        return np.array([low])
    steps = 10 ** np.floor(np.log10((high - low) / most)) * np.array([1, 2, 5, 10, 20])
    counted = (
        np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step for step in steps
    )
    return next(values for values in counted if len(values) <= most) + 0.0


def with_legend(frame: Frame, colormap: str, heights_m: tuple[float, float]) -> Frame:
    """The frame with a key at its bottom left, unless it is too small to hold one."""
    rows, columns = frame.depth.shape
    unit = max(round(min(rows / 54, columns / 70)), _LEAST_UNIT_PX)
    if columns < (_WIDTH + 3) * unit or rows < 3 * _HEIGHT * unit:
        return frame
    key = _key(colormap, heights_m, unit * _FINE).reduce(_FINE)
    box = np.s_[rows - unit - key.height : rows - unit, unit : unit + key.width]
    color, alpha = frame.color.copy(), None if frame.alpha is None else frame.alpha.copy()
    under = Image.fromarray(color[box] if alpha is None else np.dstack([color[box], alpha[box]]))
    both = np.asarray(Image.alpha_composite(under.convert("RGBA"), key))
    color[box] = both[..., :3]
    if alpha is not None:
        alpha[box] = both[..., 3]
    return replace(frame, color=color, alpha=alpha, without_legend=frame)


def _key(colormap: str, heights_m: tuple[float, float], unit: int) -> Image.Image:
    low, high = heights_m
    key = Image.new("RGBA", (round(_WIDTH * unit), round(_HEIGHT * unit)), (*_PAPER[:3], 0))
    pen, font = ImageDraw.Draw(key), ImageFont.load_default(unit)
    pen.rounded_rectangle((0, 0, key.width - 1, key.height - 1), unit // 2, _PAPER)
    left, top, bottom = (round(place * unit) for place in (_INSET, 2.1, 3.1))
    width = key.width - 2 * left
    pen.text((left, 1.55 * unit), "Elevation (m)", _INK, font, "ls")
    shown = colormap_colors(colormap)[None, slice(None) if high > low else slice(128, 129)]
    key.paste(Image.fromarray(shown).resize((width, bottom - top), Image.Resampling.BILINEAR), (left, top))

    for most in range(7, 1, -1):  # As many as leave room between their labels.
        values = ticks(low, high, most)
        labels = [f"{value:,.10g}" for value in values.round(9)]
        if max(map(font.getlength, labels), default=0) * (len(values) + 1) * 1.15 < width:
            break
    for value, label in zip(values, labels, strict=True):
        x = left + (width - 1) * ((value - low) / (high - low) if high > low else 0.5)
        pen.line((x, bottom, x, bottom + 0.35 * unit), _INK, max(unit // 12, _FINE))
        reach = font.getlength(label) / 2 + 0.3 * unit
        pen.text((min(max(x, reach), key.width - reach), bottom + 1.45 * unit), label, _INK, font, "ms")
    return key
