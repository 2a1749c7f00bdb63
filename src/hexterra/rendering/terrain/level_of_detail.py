"""Walk a terrain's quadtree for one view: which patches to draw, and which tiles to shade from."""

from dataclasses import dataclass

import numpy as np

from hexterra.rendering.terrain.occlusion_culling import hidden_boxes
from hexterra.rendering.view import View
from hexterra.terrain.pyramid import PATCH_CELLS
from hexterra.terrain.survey import EASING, patch_count
from hexterra.terrain.terrain import Terrain

TILE_LEVELS = 5
"""A tile of level n covers the same ground as a patch of level n + 5."""

_FINEST_LEVEL = -12
_CLOSEST = 12.5  # Ground nearer than this many times the near plane is drawn as if it were that far.
# Flat ground is given this error for each metre of patch, because a rasteriser's depth is not exact
# across a triangle that reaches from under the camera to the horizon.
_FLAT_ERROR = 2e-5

_CHILD_ROWS, _CHILD_COLUMNS = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
# West, north, east and south: OpenGL's order of a quad's edges, with u east and v south.
_SIDE_ROWS, _SIDE_COLUMNS = np.array([0, -1, 0, 1]), np.array([-1, 0, 1, 0])
_CHILD_TOUCHES_SIDE = np.array([[1, 1, 0, 0], [0, 1, 1, 0], [1, 0, 0, 1], [0, 0, 1, 1]], bool)


@dataclass(frozen=True, slots=True)
class Leaves:
    """The patches to draw.

    Attributes:
        places: (N, 3) level, row and column.
        morph: (N,) how far each has moved from its parent's surface to its own, above 0 and up to 1.
        edges_morph: (N, 4) the same for each edge. 0 means that the neighbour is a level coarser.
    """

    places: np.ndarray
    morph: np.ndarray
    edges_morph: np.ndarray


class Quadtree:
    """A terrain's patches as one view sees them."""

    def __init__(self, terrain: Terrain, view: View, floor_z: float | None = None) -> None:
        """`floor_z` is the foot of the walls, if there are any."""
        self._terrain, self._view, self._floor_z = terrain, view, floor_z
        self._top = len(terrain.survey.levels) - 1
        self._eye_post = terrain.post_at(view.eye[0], view.eye[1])

    def leaves(self, tolerance_px: float) -> Leaves:
        """The coarsest patches that keep within the tolerance.

        How far a patch has split depends on that patch and the view alone, so the two sides of an edge
        agree, whatever is culled.
        """
        level, rows, columns = self._top, np.zeros(1, int), np.zeros(1, int)
        morph, edges_morph = np.ones(1), np.ones((1, 4))
        found = []
        while len(rows):
            split, centres, halves = self._split(level, rows, columns, tolerance_px)
            seen = self._sees(centres, halves)
            drawn, divided = seen & (split == 0), seen & (split > 0)
            places = np.column_stack([np.full(len(rows), level), rows, columns])
            found.append((places[drawn], morph[drawn], edges_morph[drawn], centres[drawn], halves[drawn]))
            rows, columns, split = rows[divided], columns[divided], split[divided]

            last_row, last_column = self._last(level)
            # Past the terrain's edge, a patch is its own neighbour.
            side_rows = np.clip(rows[:, None] + _SIDE_ROWS, 0, last_row).ravel()
            side_columns = np.clip(columns[:, None] + _SIDE_COLUMNS, 0, last_column).ravel()
            sides = self._split(level, side_rows, side_columns, tolerance_px)[0].reshape(-1, 1, 4)
            edges = np.minimum(split[:, None, None], np.where(_CHILD_TOUCHES_SIDE, sides, 1))
            level -= 1
            rows, columns, exists = self._children(level, rows, columns)
            morph, edges_morph = split.repeat(4)[exists], edges.reshape(-1, 4)[exists]
        *fields, centres, halves = (np.concatenate(parts) for parts in zip(*found, strict=True))
        shown = ~hidden_boxes(centres, halves) if self._ground_is_opaque() else slice(None)
        return Leaves(*(field[shown] for field in fields))

    def tiles(self, posts_per_px: float) -> tuple[np.ndarray, float]:
        """(N, 3) level, row and column of the tiles in view, down to `posts_per_px` posts for each pixel.

        Also returns the least depth of any ground in view.
        """
        rows, columns = np.zeros(1, int), np.zeros(1, int)
        found, nearest_m = [], np.inf
        for level in range(self._top, -1, -1):
            patch_level = min(level + TILE_LEVELS, self._top)
            if level < self._top:
                rows, columns, _ = self._children(patch_level, rows, columns)
            centres, halves = self._boxes(
                patch_level, rows, columns, self._lookup(patch_level, rows, columns)
            )
            depth_m = self._view.least_depth(centres[0], halves[0])
            seen = self._sees(centres[0], halves[0])
            spacing_m = max(self._terrain.cell_size) * 2.0**level
            needed = (seen & (self._view.pixel_m(depth_m) < 2 * spacing_m * posts_per_px)) | (
                level == self._top
            )
            nearest_m = depth_m.min(where=seen & (~needed | (level == 0)), initial=nearest_m)
            rows, columns = rows[needed], columns[needed]
            found.append(np.column_stack([np.full(len(rows), level), rows, columns]))
        return np.concatenate(found), float(nearest_m)

    def sees_ground(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Whether each piece of ground between these evenly spaced lines of posts may be in view."""
        level = int(np.clip(np.ceil(np.log2(max(rows[1], columns[1]) / PATCH_CELLS / 2)), 0, self._top))
        middles = np.meshgrid((rows[:-1] + rows[1:]) / 2, (columns[:-1] + columns[1:]) / 2, indexing="ij")
        # A piece lies within the surroundings of the patch that holds its middle.
        row, column = (
            np.minimum(middle.ravel() // (PATCH_CELLS << level), last).astype(int)
            for middle, last in zip(middles, self._last(level), strict=True)
        )
        _, low, high = self._lookup(level, row, column)[:, 1]
        x, y = self._terrain.place_of(middles[1].ravel(), middles[0].ravel())
        halves = np.empty((len(x), 3))
        # The cubic through a coarse level's posts may pass a little outside the full surface's bounds.
        halves[:, :2], halves[:, 2] = (
            np.multiply([columns[1], rows[1]], self._terrain.cell_size) * 0.55,
            0.6 * (high - low),
        )
        centres = np.column_stack([x, y, (low + high) / 2]) - self._view.eye
        return self._sees(centres, halves).reshape(middles[0].shape)

    def _sees(self, centres_m: np.ndarray, halves_m: np.ndarray) -> np.ndarray:
        """Whether each box of ground, or any wall that hangs from it, may reach into the picture."""
        if self._floor_z is None:
            return self._view.sees(centres_m, halves_m)
        places_m = centres_m + self._view.eye
        on_border = (2 * (np.abs(places_m) + 1.001 * halves_m)[:, :2] >= self._terrain.size).any(axis=1)
        drop_m = np.zeros_like(centres_m)
        drop_m[on_border, 2] = np.maximum(places_m - halves_m - self._floor_z, 0)[on_border, 2]
        return self._view.sees(centres_m - drop_m / 2, halves_m + drop_m / 2)

    def _ground_is_opaque(self) -> bool:
        """False if a ray can get under the ground, through a hole or a side, and so out beyond a ridge."""
        x, y, z = self._view.eye
        return not (self._view.orthographic or self._terrain.pyramid.missing) and z > self._terrain.height_at(
            x, y
        )

    def _last(self, level: int) -> tuple[int, int]:
        rows, columns = self._terrain.shape
        return patch_count(rows, level) - 1, patch_count(columns, level) - 1

    def _children(
        self, level: int, rows: np.ndarray, columns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The patches of `level` within the given ones, and which of each four lie on the terrain."""
        rows, columns = (
            (2 * rows[:, None] + _CHILD_ROWS).ravel(),
            (2 * columns[:, None] + _CHILD_COLUMNS).ravel(),
        )
        last_row, last_column = self._last(level)
        exists = (rows <= last_row) & (columns <= last_column)
        return rows[exists], columns[exists], exists

    def _lookup(self, level: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(3, 2, N) world error, lowest and highest, of each patch and of its surroundings."""
        return self._terrain.survey.lookup(level, rows, columns).reshape(-1, 2, 3).T.astype(np.float64)

    def _boxes(
        self, level: int, rows: np.ndarray, columns: np.ndarray, values: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """(2, N, 3) centres from the eye and half sizes, of each patch and of its surroundings."""
        (dx, dy), cells = self._terrain.cell_size, PATCH_CELLS * 2.0**level
        centres, halves = np.empty((2, 2, len(rows), 3))
        centres[..., 0] = (columns + (0.5 - self._eye_post[0] / cells)) * (cells * dx)
        centres[..., 1] = (rows + (0.5 - self._eye_post[1] / cells)) * (-cells * dy)
        centres[..., 2] = (values[1] + values[2]) / 2 - self._view.eye[2]
        halves[..., 0], halves[..., 1] = _REACH * (cells * dx), _REACH * (cells * dy)
        halves[..., 2] = (values[2] - values[1]) / 2
        return centres, halves

    def _split(
        self, level: int, rows: np.ndarray, columns: np.ndarray, tolerance_px: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How far each patch has split, from 0 to 1, and its box."""
        view, values = self._view, self._lookup(level, rows, columns)
        centres, halves = self._boxes(level, rows, columns, values)
        size_m = PATCH_CELLS * 2.0**level * min(self._terrain.cell_size)
        error_m = np.maximum(values[0], _FLAT_ERRORS * size_m)
        w = 1 if view.orthographic else np.maximum(view.least_depth(centres, halves), _CLOSEST * view.near_m)
        spare = (w / error_m).min(axis=0) * (tolerance_px / view.pixels_per_m)
        # Linear in distance, which is just quick enough to keep the morph error within the tolerance.
        split = np.clip((1 - spare) * (EASING / (EASING - 1)), 0, float(level > _FINEST_LEVEL))
        return np.where(split > 0.9999, 1, split), centres[0], halves[0]


_REACH = np.array([[0.5], [1.5]])
_FLAT_ERRORS = _FLAT_ERROR * np.array([[1], [EASING / 2]])
