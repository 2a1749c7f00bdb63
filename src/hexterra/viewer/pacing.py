"""Chooses the resolution that keeps motion fluid."""

from collections import deque
from statistics import median

import numpy as np

from hexterra.cameras.views import Size

FRAME_S = 0.034
_FEWEST_PIXELS, _FIRST_PIXELS = 320 * 180, 640 * 360


class Pacer:
    """Learns how many pixels can be drawn in `FRAME_S`."""

    def __init__(self) -> None:
        self._pixels = float(_FIRST_PIXELS)
        self._seconds: deque[float] = deque(maxlen=3)

    def size(self, whole: Size) -> Size:
        """The size of a moving picture that will be stretched to `whole`."""
        scale = min(np.sqrt(self._pixels / (whole[0] * whole[1])), 1)
        return max(round(whole[0] * scale), 1), max(round(whole[1] * scale), 1)

    def record(self, size: Size, seconds: float) -> None:
        """Learn from a moving picture. A median ignores the one that compiled a shader."""
        self._seconds.append(seconds)
        spare = FRAME_S / max(median(self._seconds), 1e-4)
        if len(self._seconds) == self._seconds.maxlen and not 0.9 < spare < 1.15:
            pixels = min(self._pixels, size[0] * size[1]) * min(max(spare, 0.4), 1.5)
            self._pixels = max(pixels, _FEWEST_PIXELS)
            self._seconds.clear()
