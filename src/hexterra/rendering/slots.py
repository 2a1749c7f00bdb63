"""Which page lies in which slot of a pool."""

from collections.abc import Hashable

import numpy as np


class Slots:
    """The least recently used page gives way.

    Attributes:
        keys: The page in each slot, or -1.
        lights: For each slot, the number of the light that it was lit by, or -1.
    """

    def __init__(self, capacity: int) -> None:
        self.keys, self.lights = np.full((2, capacity), -1)
        self._last_used = np.zeros(capacity, int)
        self._content: Hashable = None
        self._light_numbers: dict[Hashable, int] = {}
        self._lights_seen = 0

    def hold(self, content: Hashable) -> None:
        """Forget every page, unless they were filled for the same content."""
        if content != self._content:
            self.keys[:], self._last_used[:], self._content = -1, 0, content

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A slot for each page, and which pages must be filled. The caller then records their `keys`."""
        order = np.argsort(self.keys)
        slots = order.take(np.searchsorted(self.keys, keys, sorter=order), mode="clip")
        is_new, now = self.keys[slots] != keys, self._last_used.max() + 1
        self._last_used[slots[~is_new]] = now
        slots[is_new] = free = np.argsort(self._last_used, kind="stable")[: np.count_nonzero(is_new)]
        self.keys[free], self.lights[free], self._last_used[free] = -1, -1, now
        return slots, np.flatnonzero(is_new)

    def light_numbers(self, *lights: Hashable) -> list[int]:
        """A number for each description of the light. One that the last call had keeps its number."""
        earlier, self._light_numbers = self._light_numbers, {}
        for light in lights:
            self._lights_seen += 1
            self._light_numbers.setdefault(light, earlier.get(light, self._lights_seen))
        return [self._light_numbers[light] for light in lights]
