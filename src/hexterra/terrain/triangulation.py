"""A terrain as few triangles, by greedy insertion of the worst post.

Garland and Heckbert 1995, "Fast Polygonal Approximation of Terrains and Height Fields", as pydelatin
implements it.

pydelatin knows nothing of holes, and cannot be told to keep an edge. Three facts make up for that:

- It passes over NaN, so holes cause no error.
- It must insert a post that stands far above the rest. So each post on a hole's outline is pinned: it is
  given a false height, many times the terrain's range. Two neighbouring posts that are both vertices share
  an edge in any Delaunay triangulation, so the outline comes out whole.
- Any post within a triangle that rises to a pin has a large error, and is inserted too. In the end such a
  triangle covers no post, so it has no error when the pin gets its true height back.

The result is not taken on trust. The mesh's area and the triangles at pins are checked in whole numbers, and
the posts along their edges are measured. Any that fail are pinned, and the work is done again.

Pins also keep it fast. Along a cliff or an outline, the worst post lies next to the last one inserted, so
pydelatin would creep along it and scan the same vast triangles at every step. A few taller pins, the guides,
are inserted first and in no order of place. They cut the work into short stretches.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hexterra.errors import InputError, check_integer, check_number, import_extra
from hexterra.terrain.grids import pool
from hexterra.terrain.raster import HeightRaster
from hexterra.terrain.terrain import Terrain

if TYPE_CHECKING:
    import trimesh

MAX_POSTS = 150_000_000
MAX_TRIANGLES = 10_000_000
DEFAULT_TRIANGLES = 250_000

# Heights are scaled to the range from 0 to 1.
_ROUNDING = 1e-6  # Smaller errors are float32's own.
# By the parity of a pin's row and column. A pin that lay in the plane of three others would be passed over;
# the ratios of these heights are irrational, so that none does.
_PIN_HEIGHTS = 256 * np.sqrt([[2, 11], [31, 71]])
_PIN_ERROR = 2  # Only a pin causes an error above this.
_MOST_ROUNDS = 8
_STRETCH = 128  # About this many posts lie between one guide and the next.
_GUIDE_HEIGHTS = 5000, 15000  # They are random, and over twice the other pins'.
_BUDGET_PER_GUIDE = 256  # A guide on a crease costs about ten triangles.


class _Mesh(NamedTuple):
    posts: np.ndarray  # Each vertex's row and column.
    faces: np.ndarray
    error: float


def check_limits(max_error: float | None, max_triangles: int | None) -> None:
    """Refuse limits that no mesh can be made to, or any at all if pydelatin is missing."""
    if max_error is not None:
        check_number("max_error", max_error, 0)
    if max_triangles is not None:
        check_integer("max_triangles", max_triangles, 2, MAX_TRIANGLES)
    _delatin()


def check_post_count(grid: HeightRaster | Terrain) -> None:
    """Refuse a grid that is too large to simplify."""
    rows, columns = grid.shape
    if rows * columns > MAX_POSTS:
        raise InputError(
            f"{grid.name} has {columns:,} × {rows:,} posts, and a mesh is made from at most {MAX_POSTS:,}. "
            "Crop it with --bounds."
        )


def triangulate(
    terrain: Terrain, max_error: float | None = None, max_triangles: int | None = None
) -> "trimesh.Trimesh":
    """A mesh in the world frame whose vertices are posts. Holes keep their outlines.

    It is refined until either limit is met. With neither, it gets 250,000 triangles besides those that
    the outlines take. `metadata["max_error"]` is the error reached.

    Args:
        max_error: How far above or below the mesh any post may lie, in metres of world z.
        max_triangles: The most that the mesh may have.
    """
    import trimesh

    if not isinstance(terrain, Terrain):
        raise InputError(f"Cannot triangulate a {type(terrain).__name__}; give a Terrain.")
    check_limits(max_error, max_triangles)
    check_post_count(terrain)
    heights, (low, high) = terrain.heights, terrain.pyramid.height_range
    span = (high - low) or 1.0
    scaled = (heights - np.float32(low)) / np.float32(span)
    span_m = span * terrain.exaggeration
    tolerance = max((max_error or 0) / span_m - _ROUNDING, _ROUNDING)
    by_default = max_error is None and max_triangles is None
    budget = DEFAULT_TRIANGLES if by_default else max_triangles or MAX_TRIANGLES
    creases = _crease_guides(scaled, tolerance, budget // _BUDGET_PER_GUIDE)
    if terrain.pyramid.missing or len(creases):
        besides_outlines = by_default and bool(terrain.pyramid.missing)
        mesh = _with_pins(terrain.name, scaled, creases, tolerance, budget, besides_outlines=besides_outlines)
    else:
        mesh = _refine(scaled, tolerance, budget)
    if max_error is not None and max_triangles is None and mesh.error > tolerance:
        raise InputError(
            f"{terrain.name} needs over {MAX_TRIANGLES:,} triangles to stay within {max_error:g} m. "
            f"Allow {mesh.error * span_m:.3g} m or more, or crop it with --bounds."
        )
    rows, columns = mesh.posts.T
    z = heights[rows, columns].astype(np.float64) * terrain.exaggeration
    vertices = np.column_stack([*terrain.place_of(columns, rows), z])
    return trimesh.Trimesh(vertices, mesh.faces, process=False, metadata={"max_error": mesh.error * span_m})


def _delatin() -> Any:
    return import_extra("pydelatin", "mesh", "A terrain mesh").Delatin


def _refine(heights: np.ndarray, tolerance: float, budget: int) -> _Mesh:
    """pydelatin scans every post under each triangle for its error, and stops up to one past its budget."""
    made = _delatin()(heights, max_error=tolerance, max_triangles=budget - 1)
    columns, rows_up = made.vertices[:, :2].astype(np.int64).T
    return _Mesh(np.column_stack([len(heights) - 1 - rows_up, columns]), made.triangles, made.error)


def _crease_guides(heights: np.ndarray, tolerance: float, most: int) -> np.ndarray:
    """(N, 2) posts where every `_STRETCH`th row and column crosses a crease, such as a cliff on a plain.

    A crease bends more at one post than most of the land does along a whole stretch.
    """
    if min(heights.shape) <= 2 * _STRETCH:
        return np.empty((0, 2), int)
    rows, columns = (np.arange(_STRETCH, side - 1, _STRETCH) for side in heights.shape)
    firsts = np.stack(np.meshgrid(rows, columns), axis=-1).reshape(-1, 1, 2)
    # A stretch runs north and another west from each crossing, with one post more at its start.
    back = np.arange(1, -_STRETCH - 1, -1)[:, None]
    posts = np.vstack([firsts + back * (1, 0), firsts + back * (0, 1)])
    lines = heights[posts[..., 0], posts[..., 1]]
    chords = np.linspace(lines[:, 0], lines[:, -1], len(back), axis=1)
    usual = np.median(np.nan_to_num(np.abs(lines - chords)).max(axis=1))
    bends = np.nan_to_num(np.abs(np.diff(lines, 2)))
    sharpest = np.argsort(-bends.max(axis=1))[:most]
    chosen = sharpest[bends[sharpest].max(axis=1) > max(2 * usual, tolerance)]
    return posts[chosen, 1 + bends[chosen].argmax(axis=1)]


def _outline_guides(pins: np.ndarray) -> np.ndarray:
    """(N, 2) posts: one pin in each square, `_STRETCH` posts wide, that has any."""
    posts = np.argwhere(pins)
    squares = posts // _STRETCH @ (pins.shape[1], 1)
    return posts[np.unique(squares, return_index=True)[1]]


def _with_pins(
    name: str,
    heights: np.ndarray,
    creases: np.ndarray,
    tolerance: float,
    budget: int,
    *,
    besides_outlines: bool,
) -> _Mesh:
    holes = pool(np.isnan(heights), 2, 1)
    cells = holes.size - np.count_nonzero(holes)
    if cells == 0:
        raise InputError(f"{name} has no cell with data at all four corners. Try --fill-voids.")
    on_ground = pool(np.pad(~holes, 1), 2, 1)
    pins = on_ground & pool(np.pad(holes, 1), 2, 1)
    corners = np.ix_([0, -1], [0, -1])  # Always vertices, so they cannot be NaN.
    pins[corners] |= ~on_ground[corners]
    # Each pin takes two faces, or one on the grid's border.
    if 2 * np.count_nonzero(pins[1:-1, 1:-1]) > MAX_TRIANGLES:
        raise _too_many_holes(name)
    guides = np.vstack([_outline_guides(pins), creases[on_ground[tuple(creases.T)]]])
    pins[tuple(guides.T)] = True
    given = np.where(on_ground, heights, np.float32("nan"))
    for attempt in range(_MOST_ROUNDS):
        rows, columns = np.nonzero(pins)
        # A pin may still come close to such a plane, so each attempt deals the heights out anew.
        given[rows, columns] = np.roll(_PIN_HEIGHTS, attempt)[rows % 2, columns % 2]
        given[tuple(guides.T)] = np.random.default_rng(attempt).uniform(*_GUIDE_HEIGHTS, len(guides))
        mesh = _refine_pinned(name, given, holes, tolerance, budget, besides_outlines=besides_outlines)
        faces = _on_ground(mesh, holes)
        at_pins = mesh.posts[faces[pins[tuple(mesh.posts.T)][faces].any(axis=1)]]
        # Rounding at a pin can hide the error along the far edge of its triangle.
        posts, errors = _errors_along_edges(at_pins, heights)
        missed = posts[errors > max(tolerance, mesh.error) + _ROUNDING / 2]
        # Pick's theorem: twice the area is the posts on the border, less 2, plus twice the posts inside.
        is_empty = _double_area(at_pins) == len(at_pins) + len(posts)
        if len(missed) == 0 and is_empty and _double_area(mesh.posts[faces]) == 2 * cells:
            used = np.bincount(faces.ravel(), minlength=len(mesh.posts)) > 0
            error = float(errors.max(initial=mesh.error))
            return _Mesh(mesh.posts[used], (np.cumsum(used) - 1).take(faces), error)
        # A pin in line between two of its own parity has their height in every deal, so it becomes a guide.
        passed_over = pins.copy()
        passed_over[tuple(mesh.posts.T)] = False
        guides = np.vstack([guides, np.argwhere(passed_over)])
        pins[tuple(missed.T)] = True
    raise InputError(f"No mesh was found that follows the holes in {name}. Close them with --fill-voids.")


def _refine_pinned(
    name: str,
    heights: np.ndarray,
    holes: np.ndarray,
    tolerance: float,
    budget: int,
    *,
    besides_outlines: bool,
) -> _Mesh:
    """Refine until every pin is a vertex, within a budget that does not count the faces in holes."""
    is_budget_known = budget == MAX_TRIANGLES or not holes.any()
    if is_budget_known and (mesh := _refine(heights, tolerance, budget)).error <= _PIN_ERROR:
        return mesh
    outlines = _refine(heights, _PIN_ERROR, MAX_TRIANGLES)
    if outlines.error > _PIN_ERROR:
        raise _too_many_holes(name)
    needed = len(_on_ground(outlines, holes))
    spare, step = budget if besides_outlines else budget - needed, 2
    if spare < 0:
        raise InputError(
            f"The outlines of the holes in {name} take {needed:,} triangles. Allow that many, "
            "or close the holes with --fill-voids."
        )
    # The last insertion may have stretched a pin's triangle over a post. Then stop a little sooner.
    while spare > 1:
        if (mesh := _refine(heights, tolerance, len(outlines.faces) + spare)).error <= _PIN_ERROR:
            return mesh
        spare, step = spare - step, 4 * step
    return outlines


def _too_many_holes(name: str) -> InputError:
    return InputError(f"{name} has too many holes to outline. Use --fill-voids, or crop with --bounds.")


def _on_ground(mesh: _Mesh, holes: np.ndarray) -> np.ndarray:
    """The faces whose centres are not in a hole's cell."""
    rows, columns = (sum(axis.take(corner) for corner in mesh.faces.T) // 3 for axis in mesh.posts.T)
    return mesh.faces[~holes[rows, columns]]


def _double_area(triangles: np.ndarray) -> int:
    """Twice the total area of (N, 3, 2) triangles, in cells."""
    (y0, y1, y2), (x0, x1, x2) = triangles.T
    return int(np.abs((x1 - x0) * (y2 - y0) - (y1 - y0) * (x2 - x0)).sum())


def _errors_along_edges(triangles: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The posts that the edges of (N, 3, 2) triangles pass over, and how far each lies from its edge."""
    starts, ends = triangles.reshape(-1, 2), np.roll(triangles, 1, axis=1).reshape(-1, 2)
    is_long = np.maximum(*np.abs(ends - starts).T) > 1  # Among scattered voids, few are.
    starts, ends = starts[is_long], ends[is_long]
    steps = np.gcd(*(ends - starts).T)
    edge = np.repeat(np.arange(len(steps)), steps - 1)
    share = (1 + np.arange(len(edge)) - np.searchsorted(edge, edge)) / steps[edge]
    starts, ends = starts[edge], ends[edge]
    posts = np.rint(starts + (ends - starts) * share[:, None]).astype(np.int64)
    on_edge = heights[tuple(starts.T)] * (1 - share) + heights[tuple(ends.T)] * share
    return posts, np.abs(on_edge - heights[tuple(posts.T)])
