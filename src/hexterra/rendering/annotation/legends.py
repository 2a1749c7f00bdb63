"""The key to a colour scale: a bar for a range, or a swatch for each class."""

import math
from functools import lru_cache

import numpy as np
from PIL import Image

from hexterra.rendering.annotation.canvas import Canvas, Lettering
from hexterra.scene.color_scale import ColorScale

# In units of the text's size.
_BAR_WIDTH, _BAR_HEIGHT, _INSET, _LINE = 16.0, 0.85, 0.7, 1.3
_NUMBER_SIZE = 0.9
_MOST_ROWS, _MOST_CLASSES, _WIDEST_NAME, _MOST_NAME_LINES = 12, 36, 14.0, 3


def ticks(low: float, high: float, most: int = 6) -> np.ndarray:
    """Up to `most` multiples, from `low` to `high`, of 1, 2, 2.5 or 5 times a power of ten."""
    if high <= low:
        return np.array([low])
    steps = 10 ** np.floor(np.log10((high - low) / most)) * np.array([1, 2, 2.5, 5, 10, 20])
    counted = (
        np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step for step in steps
    )
    return next(values for values in counted if len(values) <= most) + 0.0


def number_text(value: float) -> str:
    """With a true minus sign. Four digits have no comma, since they may be a year."""
    form = "{:.3g}" if abs(value) >= 1e9 else "{:,.9g}" if abs(value) >= 1e4 else "{:.9g}"
    return form.format(value).replace("-", "−")


def bar_colors(scale: ColorScale, count: int) -> np.ndarray:
    """(count, 3) bytes, for evenly spaced values."""
    return scale.colors[
        scale.indices(scale.low + (scale.high - scale.low) * (np.arange(count) + 0.5) / count)
    ]


def bar_ticks(scale: ColorScale, lettering: Lettering) -> list[tuple[float, str]]:
    """Shares of the bar's length and their text, as many as leave room between them."""
    for most in range(7, 1, -1):
        values = ticks(scale.low, scale.high, most)
        labels = list(map(number_text, values))
        widest = max((lettering.width(label, _NUMBER_SIZE) for label in labels), default=0)
        shares = (values - scale.low) / (scale.high - scale.low)
        if _BAR_WIDTH * np.diff(shares).min(initial=1) > widest + 0.8:
            break
    return list(zip(shares.tolist(), labels, strict=True))


@lru_cache(16)
def legend(scale: ColorScale, lettering: Lettering) -> Image.Image:
    """On a plate, under its title."""
    title = lettering.wrapped(scale.label, _BAR_WIDTH + 2)
    top = 0.55 + _LINE * len(title) + 0.15 * bool(title)
    least_width = max(map(lettering.width, title), default=0) + 2 * _INSET
    canvas = (_swatches if scale.classes else _bar)(scale, lettering, top, least_width)
    for number, line in enumerate(title):
        canvas.text((_INSET, 1.45 + _LINE * number), line)
    return canvas.finished()


def _bar(scale: ColorScale, lettering: Lettering, top: float, least_width: float) -> Canvas:
    """It is even in value, whatever its centre. A pointed end says that some values lie beyond it."""
    marks, bottom = bar_ticks(scale, lettering), top + _BAR_HEIGHT
    halves = [(share * _BAR_WIDTH, lettering.width(label, _NUMBER_SIZE) / 2) for share, label in marks]
    left = _INSET + max([_BAR_HEIGHT * scale.exceeded[0], *(half - x for x, half in halves)])
    width = left + max([_BAR_WIDTH + _BAR_HEIGHT * scale.exceeded[1], *(x + half for x, half in halves)])
    canvas = Canvas(lettering, max(width + _INSET, least_width), bottom + 1.9)
    colors = bar_colors(scale, 1024)
    canvas.box((left, top), (_BAR_WIDTH, _BAR_HEIGHT), colors)
    for is_exceeded, x, side, color in zip(
        scale.exceeded, (left, left + _BAR_WIDTH), (-1, 1), colors[[0, -1]], strict=True
    ):
        if is_exceeded:
            canvas.polygon([(x, top), (x + side * _BAR_HEIGHT, (top + bottom) / 2), (x, bottom)], color)
    for share, label in marks:
        x = left + share * _BAR_WIDTH
        canvas.line([(x, bottom), (x, bottom + 0.3)], 0.05)
        canvas.text((x, bottom + 1.3), label, "ms", _NUMBER_SIZE)
    return canvas


def _swatches(scale: ColorScale, lettering: Lettering, top: float, least_width: float) -> Canvas:
    shown = len(scale.names) if len(scale.names) <= _MOST_CLASSES else _MOST_CLASSES - 1
    names = [
        lettering.wrapped(name[:500], _WIDEST_NAME, _NUMBER_SIZE) or [""] for name in scale.names[:shown]
    ]
    kept = min(max(_MOST_CLASSES // len(names), 1), _MOST_NAME_LINES)
    names = [lines if len(lines) <= kept else [*lines[: kept - 1], lines[kept - 1] + "…"] for lines in names]
    if shown < len(scale.names):
        names.append([f"and {len(scale.names) - shown} more"])
    columns = math.ceil(sum(map(len, names)) / _MOST_ROWS)
    per_column = math.ceil(len(names) / columns)
    stacks = [names[start : start + per_column] for start in range(0, len(names), per_column)]
    rows = max(sum(map(len, stack)) for stack in stacks)
    widest = max(lettering.width(line, _NUMBER_SIZE) for lines in names for line in lines)
    column_width = 2.0 + _INSET + widest
    width = max(_INSET + len(stacks) * column_width, least_width)
    canvas = Canvas(lettering, width, top + rows * _LINE + 0.3)
    for column, stack in enumerate(stacks):
        x, y = _INSET + column * column_width, top
        for number, lines in enumerate(stack, column * per_column):
            if number < shown:
                canvas.box((x, y), (1.5, 0.95), scale.colors[number : number + 1])
            for line in lines:
                canvas.text((x + 2.0, y + 0.8), line, size=_NUMBER_SIZE)
                y += _LINE
    return canvas
