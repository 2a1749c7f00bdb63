"""Colour maps by name, from the cmap library."""

import difflib
import warnings
from functools import lru_cache

import numpy as np

from hexterra.errors import InputError


def check_colormap(name: object) -> str:
    """Return `name` if it is a colour map's."""
    if not isinstance(name, str):
        raise InputError(f"The colormap is {name!r}; give a name, such as 'viridis'.")
    colormap_colors(name)
    return name


@lru_cache(maxsize=8)
def colormap_colors(name: str) -> np.ndarray:
    """(256, 4) opaque sRGB bytes, from the lowest ground to the highest."""
    import cmap

    catalog = cmap.Catalog()
    with warnings.catch_warnings(action="ignore"):  # It warns when two collections share a name.
        try:
            catalog[name.removesuffix("_r")]
        except (KeyError, ValueError):
            nearest = difflib.get_close_matches(name.lower(), catalog.short_keys(), n=1)
            hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
            raise InputError(
                f"There is no colormap {name!r}; give one such as viridis, terrain or batlow.{hint}"
            ) from None
        colors = np.rint(255 * cmap.Colormap(name)(np.linspace(0, 1, 256))).astype(np.uint8)
    colors[:, 3] = 255
    return colors
