"""Draw through a lens: each part of the picture is resampled from a pinhole view that is aimed at it.

The pinhole views choose their triangles by distance alone, so they all draw the same ones and leave no seams.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from hexterra.rendering.settings import Label
from hexterra.rendering.view import View
from hexterra.scene.lens import Lens

_LEAST_COSINE = np.cos(np.radians(40))  # A part reaches this far from its middle.
_MARGIN = 4  # Pixels around a pinhole view, for filters that look at neighbours.
_GRID = 9  # A part's shape is judged by this many directions along each side.
_MOST_KEPT_PIXELS = 2560 * 1600
_BLENDED = ("color", "alpha", "linear")
_OUTSIDE = {"depth": np.inf, "layer": Label.SKY}  # Past the image circle. All else is 0.

Pair = tuple[float, float]


@dataclass(frozen=True)
class LensPart:
    """A rectangle of the picture, and the pinhole view that covers it.

    Attributes:
        focal, centre: The picture's, as in `View`.
        first, last: The column and row of its first and last pixel.
        density: The pinhole view's pixels for each of the picture's, along a side.
    """

    lens: Lens
    focal: Pair
    centre: Pair
    first: tuple[int, int]
    last: tuple[int, int]
    density: float

    @property
    def place(self) -> tuple[slice, slice]:
        """Its rows and columns."""
        return np.s_[self.first[1] : self.last[1] + 1, self.first[0] : self.last[0] + 1]

    def split(self, longest_px: int) -> Iterator["LensPart"]:
        """Itself, or smaller parts whose pinhole views are narrow, and no larger than this."""
        is_narrow = self._grid[..., 2].min() > _LEAST_COSINE
        if self.first == self.last or (is_narrow and max(self.pinhole[2]) <= longest_px):
            yield self
            return
        lengths = [np.linalg.norm(np.diff(self._grid, axis=a), axis=-1).sum(axis=a).max() for a in (1, 0)]
        axis = int(np.argmax(np.where(np.equal(self.first, self.last), -1, lengths)))
        first, last = list(self.first), list(self.last)
        last[axis] = (first[axis] + last[axis]) // 2
        first[axis] = last[axis] + 1
        yield from replace(self, last=(last[0], last[1])).split(longest_px)
        yield from replace(self, first=(first[0], first[1])).split(longest_px)

    def resample(self, arrays: dict[str, Any]) -> dict[str, Any]:
        """The part's arrays, from its pinhole view's. Only light is blended: the rest is from one sample."""
        corners, weights, nearest, depth_scale, is_outside = self._samples
        flat = {name: values.reshape(-1, *values.shape[2:]) for name, values in arrays.items()}
        color_weights = weights
        if "alpha" in arrays:  # A clear sample has no colour.
            color_weights = weights * flat["alpha"].take(corners)
            color_weights /= np.maximum(color_weights.sum(axis=0), 1e-9)
        result = {}
        for name, values in flat.items():
            if name in _BLENDED:
                shares = color_weights if name == "color" else weights
                mean = np.einsum("khw,khw...->hw...", shares, values.take(corners, axis=0), dtype=np.float32)
                result[name] = (mean + 0.5).astype(np.uint8) if values.dtype == np.uint8 else mean
            else:
                result[name] = values.take(nearest, axis=0)
            result[name][is_outside] = _OUTSIDE.get(name, 0)
        if "depth" in result:
            result["depth"] *= depth_scale
        return result

    def _places(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return (np.stack(np.meshgrid(columns, rows), axis=-1) + 0.5 - self.centre) / self.focal

    @cached_property
    def _grid_places(self) -> np.ndarray:
        return self._places(*np.linspace(np.subtract(self.first, 0.5), np.add(self.last, 0.5), _GRID).T)

    @cached_property
    def axes(self) -> np.ndarray:
        """The pinhole view's right, down and ahead, in the camera's axes."""
        before, ahead, after = self.lens.to_directions(self._grid_places[_GRID // 2, _GRID // 2 - 1 :][:3])
        down = np.cross(ahead, after - before + (1e-9, 0, 0))
        down /= np.linalg.norm(down)
        return np.array([np.cross(down, ahead), down, ahead])

    @cached_property
    def _grid(self) -> np.ndarray:
        """(rows, columns, 3) directions, in the pinhole view's axes."""
        return self.lens.to_directions(self._grid_places) @ self.axes.T

    @cached_property
    def pinhole(self) -> tuple[float, np.ndarray, tuple[int, int]]:
        """Its focal length, centre and size, in pixels."""
        places = self._grid[..., :2] / self._grid[..., 2:]
        focal = max(self.focal)
        if self.lens.name == "pinhole":  # Its pixels span smaller angles toward the edges.
            steps_px = (np.subtract(self.last, self.first) + 1) / (_GRID - 1)
            across, down = (np.linalg.norm(np.gradient(places, axis=axis), axis=-1) for axis in (1, 0))
            focal = np.sqrt(steps_px.prod() / (across * down).min())
        focal *= self.density
        low, high = focal * places.min(axis=(0, 1)), focal * places.max(axis=(0, 1))
        margin = _MARGIN + 0.01 * (high - low)  # The outline may bulge between the grid's directions.
        width, height = np.ceil(high - low + 2 * margin).astype(int).tolist()
        return focal, margin - low, (width, height)

    @cached_property
    def _samples(self) -> tuple[np.ndarray, ...]:
        """For each pixel: its four samples and their weights, the nearest of them, its depth over the pinhole
        view's, and whether it is outside the image circle.
        """
        places = self._places(*(np.arange(a, b + 1) for a, b in zip(self.first, self.last, strict=True)))
        directions = self.lens.to_directions(places)
        x, y, z = np.moveaxis(directions @ self.axes.T, -1, 0)
        focal, centre, (width, height) = self.pinhole
        column, across = np.divmod(np.clip(focal * x / z + centre[0] - 0.5, 0, width - 1.001), 1)
        row, down = np.divmod(np.clip(focal * y / z + centre[1] - 0.5, 0, height - 1.001), 1)
        first = (row * width + column).astype(np.int32)
        corners = first + np.array([0, 1, width, width + 1], np.int32)[:, None, None]
        weights = np.array([b * a for b in (1 - down, down) for a in (1 - across, across)], np.float32)
        nearest = first + (across > 0.5) + width * (down > 0.5)
        depth_scale = (self.lens.depth(directions) / z).astype(np.float32)
        return corners, weights, nearest, depth_scale, ~self.lens.covers(places)


def lens_parts(view: View, density: float, longest_px: int) -> Iterator[tuple[LensPart, View]]:
    """The parts of a view that has a lens, each with the pinhole view to draw for it."""
    assert view.lens is not None
    last = view.size[0] - 1, view.size[1] - 1
    parts = _split(
        LensPart(view.lens, tuple(view.focal), tuple(view.centre), (0, 0), last, density), longest_px
    )
    pixels_per_radian = max(part.pinhole[0] for part in parts) / density
    shared = replace(view, lens=None, by_distance=True, least_cosine=_LEAST_COSINE)
    shared = replace(shared, pixels_per_m=pixels_per_radian * _LEAST_COSINE)
    is_wide = min(part.axes[2, 2] for part in parts) < _LEAST_COSINE
    for part in parts:
        focal, centre, size = part.pinhole
        axes = part.axes @ view.view_from_world
        pinhole = replace(shared, size=size, view_from_world=axes, focal=np.full(2, focal), centre=centre)
        pinhole = replace(pinhole, whole=_level_view(pinhole) if is_wide else shared)
        # Parts keep their samples for the next frame. Those of a large picture would take too much memory.
        yield part if np.prod(view.size) <= _MOST_KEPT_PIXELS else replace(part), pinhole


def _level_view(pinhole: View) -> View:
    """Along the same heading, and wide enough to hold the reflections of all but steep rays."""
    heading = np.arctan2(*pinhole.view_from_world[2, :2])
    east, north = np.sin(heading), np.cos(heading)
    axes = np.array([[north, -east, 0], [0, 0, -1], [east, north, 0]])
    side = round(2 * pinhole.focal[0])
    return replace(pinhole, size=(side, side), view_from_world=axes, centre=np.full(2, side / 2))


@lru_cache(maxsize=1)
def _split(whole: LensPart, longest_px: int) -> list[LensPart]:
    return list(whole.split(longest_px))
