"""Short looping animations for a web page, as GIF or WebP."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath, write_files
from hexterra.files.paths import as_path

_OPTIONS: dict[str, dict[str, Any]] = {".gif": {"optimize": False}, ".webp": {"quality": 72, "method": 3}}
_LONGEST_SIDE = 16383  # WebP's limit.
_MOST_PIXELS = 500_000_000  # The encoders hold every frame in memory.


def is_animation_path(path: StrPath) -> bool:
    """Whether the suffix names a format that can be animated."""
    return as_path(path).suffix.lower() in _OPTIONS


def check_animation_path(path: StrPath, size: tuple[int, int], frames: int) -> None:
    """Refuse a path that cannot hold this many frames of this (width, height)."""
    if not is_animation_path(path):
        raise OutputError(f"Cannot save {frames} frames as {path}; end its name with .gif or .webp.")
    if max(size) > _LONGEST_SIDE or frames * size[0] * size[1] > _MOST_PIXELS:
        raise OutputError(
            f"Cannot save {frames} frames of {size[0]} × {size[1]} as {path}; "
            f"give at most {_LONGEST_SIDE} pixels a side and {_MOST_PIXELS:,} in all."
        )


def write_animation(path: StrPath, pictures: Sequence[Image.Image], durations_ms: Sequence[int]) -> None:
    """Write RGB pictures of one size, to be played in an endless loop."""
    suffix = as_path(path).suffix.lower()
    if suffix == ".gif":
        # One palette for all frames keeps still parts from flickering.
        up_to_eight = pictures[:: len(pictures) // 8 + 1]
        sample = np.vstack([np.asarray(picture)[::3, ::3] for picture in up_to_eight])
        palette = Image.fromarray(sample).quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=100)
        pictures = [picture.quantize(palette=palette) for picture in pictures]
    first, *rest = pictures
    duration = list(durations_ms) if rest else durations_ms[0]
    file = io.BytesIO()
    first.save(
        file, suffix[1:], save_all=True, append_images=rest, duration=duration, loop=0, **_OPTIONS[suffix]
    )
    write_files([(path, file.getvalue())])
