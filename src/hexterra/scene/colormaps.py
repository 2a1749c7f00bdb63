"""Colours and colour maps: by name from the cmap library, as a list of colours, or from an object."""

import difflib
import reprlib
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import ImageColor

from hexterra.errors import InputError, check_numbers
from hexterra.options import Option

STEPS = 256
_CENTRES = (np.arange(STEPS) + 0.5) / STEPS
_MOST_DISTINCT = 32  # A map with no more colours than this is a set of colours, and no ramp.
# Maps of sea and land: where the sea's colours end, and where the land's begin.
_HINGES = dict.fromkeys(("bukavu", "fes", "oleron", "topo"), (0.5, 0.5)) | {"terrain": (0.17, 0.25)}

Color = str | tuple[float, float, float]


def rgba(color: Color) -> tuple[int, ...]:
    """The four sRGB bytes of a CSS colour, or of red, green and blue from 0 to 255."""
    if isinstance(color, str):
        try:
            return tuple(np.ravel(ImageColor.getcolor(color.strip(), "RGBA")).tolist())
        except ValueError:
            raise InputError(f"{color!r} is no colour; give a name such as navy, or #1f77b4.") from None
    levels = check_numbers("A colour", color, 3)
    if not 0 <= min(levels) <= max(levels) <= 255 or any(0 < level < 1 for level in levels):
        raise InputError(f"The colour is {color!r}; give red, green and blue from 0 to 255.")
    return *map(round, levels), 255


def check_color(color: Any) -> Color:
    """Return a colour as it is stored."""
    levels = rgba(color)
    return color if isinstance(color, str) else (levels[0], levels[1], levels[2])


@dataclass(frozen=True, slots=True)
class Colormap:
    """Colours in order.

    Attributes:
        data: `STEPS` of sRGB bytes.
        hinge: For a map of sea and land, the shares at which the sea's colours end and the land's begin.
        listed: The colours that it was made from, if it was given as a list.
    """

    data: bytes = field(repr=False)
    is_diverging: bool = False
    hinge: tuple[float, float] | None = None
    listed: tuple[tuple[int, ...], ...] = ()

    @staticmethod
    def of(value: "ColormapSource") -> "Colormap":
        """From what `check_colormap` returns."""
        return value if isinstance(value, Colormap) else _made(value)

    def between(self, start: float, stop: float, count: int = STEPS) -> np.ndarray:
        """(count, 3) bytes, evenly spaced between two shares of the map."""
        steps = STEPS * (start + (stop - start) * (np.arange(count) + 0.5) / count)
        return np.frombuffer(self.data, np.uint8).reshape(STEPS, 3)[steps.astype(int)]

    def for_classes(self, count: int) -> np.ndarray:
        """(count, 3) bytes: a set of colours in turn, or colours from one end of a ramp to the other."""
        colors = self.between(0, 1)
        distinct = (
            np.array(self.listed) if self.listed else colors[np.diff(colors, axis=0, prepend=-1).any(1)]
        )
        if self.listed or len(distinct) <= _MOST_DISTINCT:
            return distinct[np.arange(count) % len(distinct)].astype(np.uint8)
        return colors[np.linspace(0, STEPS - 1, count).astype(int)]


ColormapSource = str | tuple[Color, ...] | Colormap


def check_colormap(value: Any) -> ColormapSource:
    """Return a name or a list of colours as it is, and a matplotlib or cmap object as a `Colormap`."""
    if isinstance(value, list | tuple) and 0 < len(value) <= STEPS:
        return tuple(map(check_color, value))
    if isinstance(value, str | Colormap):
        Colormap.of(value)
        return value
    if callable(value) and isinstance(getattr(value, "name", None), str):
        return _sampled(value)
    raise InputError(
        f"The colormap is {reprlib.repr(value)}; give a name such as 'viridis', a list of colours, "
        "or a matplotlib or cmap Colormap."
    )


def colormap_option(help: str, flag: str = "") -> Option:
    """Declares a colour map."""
    return Option(help, takes=str | Sequence[str] | Any | None, check=check_colormap, flag=flag)


@lru_cache(maxsize=16)
def _made(value: str | tuple[Color, ...]) -> Colormap:
    if not isinstance(value, str):
        listed = tuple(rgba(color)[:3] for color in value)
        ramp = [
            np.interp(_CENTRES, np.linspace(0, 1, len(listed)), levels) for levels in np.transpose(listed)
        ]
        return Colormap(np.rint(ramp).T.astype(np.uint8).tobytes(), listed=listed)
    import cmap

    if (name := _listed_name(value)) is None:
        nearest = difflib.get_close_matches(value.lower(), cmap.Catalog().short_keys(), n=1)
        hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
        raise InputError(
            f"There is no colormap {value!r}; give one such as viridis, terrain or batlow.{hint}"
        )
    return _sampled(cmap.Colormap(name + "_r" if value.endswith("_r") else name))


def _sampled(colormap: Any) -> Colormap:
    colors = np.rint(255 * np.asarray(colormap(_CENTRES))[:, :3]).astype(np.uint8)
    name = colormap.name.replace(".", ":").rpartition(":")[2]
    category = colormap.category if hasattr(colormap, "category") else _category(name)
    return Colormap(colors.tobytes(), category == "diverging", _HINGES.get(name))


def _category(name: str) -> str | None:
    """A matplotlib object does not say whether it diverges, so its name is looked up."""
    import cmap

    listed = _listed_name(name)
    return listed and cmap.Catalog()[listed].category


def _listed_name(name: str) -> str | None:
    """The full name in cmap's catalogue, without any _r."""
    import cmap

    with warnings.catch_warnings(action="ignore"):  # It warns when two collections share a name.
        try:
            return cmap.Catalog().resolve(name.removesuffix("_r"))
        except (KeyError, ValueError):
            return None
