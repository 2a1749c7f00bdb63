"""A terrain as few triangles, by greedy insertion of the worst post.

Garland and Heckbert 1995, "Fast Polygonal Approximation of Terrains and Height Fields", as pydelatin
implements it. pydelatin has no holes, but it passes over NaN, and it must insert a post that stands far
above its neighbours. So each post on a hole's outline is given as a tower. Two neighbouring posts that are
both vertices share an edge in any Delaunay triangulation, so the outline comes out whole. A triangle that
leans on a tower has no post inside it, so it has no error once the tower is back at its true height.
"""

from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hexterra.errors import InputError, check_integer, check_number, import_extra
from hexterra.terrain.grids import pool
from hexterra.terrain.terrain import Terrain

if TYPE_CHECKING:
    import trimesh

MAX_POSTS = 150_000_000
MAX_TRIANGLES = 10_000_000
DEFAULT_TRIANGLES = 250_000

# Heights are worked on as shares of their range.
_ROUNDING = 1e-6  # Smaller errors are float32's own.
_TOWER = 1e12


class _Net(NamedTuple):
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
    if terrain.shape[0] * terrain.shape[1] > MAX_POSTS:
        raise InputError(
            f"{terrain.name} has {terrain.shape[1]:,} × {terrain.shape[0]:,} posts, and a mesh is made from "
            f"at most {MAX_POSTS:,}. Crop it with --bounds."
        )
    heights, (low, high) = terrain.heights, terrain.pyramid.height_range
    span = (high - low) or 1.0
    shares = (heights - np.float32(low)) / np.float32(span)
    span_m = span * terrain.exaggeration
    tolerance = max((max_error or 0) / span_m - _ROUNDING, _ROUNDING)
    by_default = max_error is None and max_triangles is None
    budget = DEFAULT_TRIANGLES if by_default else max_triangles or MAX_TRIANGLES
    if terrain.pyramid.missing:
        net = _around_holes(terrain.name, shares, tolerance, budget, besides_outlines=by_default)
    else:
        net = _refine(shares, tolerance, budget)
    if max_error is not None and max_triangles is None and net.error > tolerance:
        raise InputError(
            f"{terrain.name} needs over {MAX_TRIANGLES:,} triangles to stay within {max_error:g} m. "
            f"Allow {net.error * span_m:.3g} m or more, or crop it with --bounds."
        )
    rows, columns = net.posts.T
    z = heights[rows, columns].astype(np.float64) * terrain.exaggeration
    vertices = np.column_stack([*terrain.place_of(columns, rows), z])
    return trimesh.Trimesh(vertices, net.faces, process=False, metadata={"max_error": net.error * span_m})


def _delatin() -> Any:
    return import_extra("pydelatin", "mesh", "A terrain mesh").Delatin


def _refine(heights: np.ndarray, tolerance: float, budget: int) -> _Net:
    """pydelatin scans every post under each triangle for its error, and stops up to one past its budget."""
    made = _delatin()(heights, max_error=tolerance, max_triangles=budget - 1)
    columns, rows_up = made.vertices[:, :2].astype(np.int64).T
    return _Net(np.column_stack([len(heights) - 1 - rows_up, columns]), made.triangles, made.error)


def _around_holes(
    name: str, heights: np.ndarray, tolerance: float, budget: int, *, besides_outlines: bool
) -> _Net:
    holes = pool(np.isnan(heights), 2, 1)
    cells = holes.size - np.count_nonzero(holes)
    if cells == 0:
        raise InputError(f"{name} has no cell with data at all four corners. Try --fill-voids.")
    on_ground = pool(np.pad(~holes, 1), 2, 1)
    towers = on_ground & pool(np.pad(holes, 1), 2, 1)
    corners = np.ix_([0, -1], [0, -1])  # Always vertices, so they cannot be NaN.
    towers[corners] |= ~on_ground[corners]
    given = np.where(on_ground, heights, np.float32("nan"))
    random = np.random.default_rng(0)  # Uneven towers, or those in a row would need only their ends.
    while True:
        given[towers] = random.choice(_tower_heights(), np.count_nonzero(towers))
        net = _refine_towers(name, given, holes, tolerance, budget, besides_outlines=besides_outlines)
        faces = _on_ground(net, holes)
        # Rounding at a tower can hide the error along the far edge of its triangle, so those are measured.
        leaning = faces[np.logical_or.reduce(towers[tuple(net.posts.T)].take(faces.T))]
        posts, errors = _errors_along_edges(net.posts[leaning], heights)
        missed = posts[errors > max(tolerance, net.error) + _ROUNDING / 2]
        if len(missed) == 0 and _area(net.posts, faces) == cells:
            used = np.bincount(faces.ravel(), minlength=len(net.posts)) > 0
            return _Net(
                net.posts[used], (np.cumsum(used) - 1).take(faces), float(errors.max(initial=net.error))
            )
        towers[tuple(missed.T)] = True


@cache
def _tower_heights() -> np.ndarray:
    """Heights that survive pydelatin's division by a small triangle's area, so that few errors are hidden."""
    heights = np.random.default_rng(0).uniform(_TOWER, 2 * _TOWER, 2**19).astype(np.float32)
    for area in range(3, 40, 2):
        heights = heights[heights / area * area == heights]
    return heights


def _refine_towers(
    name: str,
    heights: np.ndarray,
    holes: np.ndarray,
    tolerance: float,
    budget: int,
    *,
    besides_outlines: bool,
) -> _Net:
    """Refine within a budget that leaves out the faces in holes. Only a tower causes an error above 1."""
    if budget == MAX_TRIANGLES and (net := _refine(heights, tolerance, budget)).error <= 2:
        return net
    outlines = _refine(heights, 2, MAX_TRIANGLES)
    if outlines.error > 2:
        raise InputError(f"{name} has too many holes to outline. Use --fill-voids, or crop with --bounds.")
    needed = len(_on_ground(outlines, holes))
    spare, step = budget if besides_outlines else budget - needed, 2
    if spare < 0:
        raise InputError(
            f"The outlines of the holes in {name} take {needed:,} triangles. Allow that many, "
            "or close the holes with --fill-voids."
        )
    # The last insertion may have stretched a tower's triangle over a post. Then stop a little sooner.
    while spare > 1:
        if (net := _refine(heights, tolerance, len(outlines.faces) + spare)).error <= 2:
            return net
        spare, step = spare - step, 4 * step
    return outlines


def _on_ground(net: _Net, holes: np.ndarray) -> np.ndarray:
    """The faces whose centres are not in a hole's cell."""
    rows, columns = (sum(axis.take(corner) for corner in net.faces.T) // 3 for axis in net.posts.T)
    return net.faces[~holes[rows, columns]]


def _area(posts: np.ndarray, faces: np.ndarray) -> float:
    (y0, y1, y2), (x0, x1, x2) = (axis.take(faces.T) for axis in posts.T)
    return abs(((x1 - x0) * (y2 - y0) - (y1 - y0) * (x2 - x0)).sum()) / 2


def _errors_along_edges(triangles: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The posts that the edges of (N, 3, 2) triangles pass over, and how far each lies from its edge."""
    starts, ends = triangles.reshape(-1, 2), np.roll(triangles, 1, axis=1).reshape(-1, 2)
    steps = np.gcd(*(ends - starts).T)
    edge = np.repeat(np.arange(len(steps)), steps - 1)
    share = (1 + np.arange(len(edge)) - np.searchsorted(edge, edge)) / steps[edge]
    starts, ends = starts[edge], ends[edge]
    posts = np.rint(starts + (ends - starts) * share[:, None]).astype(np.int64)
    on_edge = heights[tuple(starts.T)] * (1 - share) + heights[tuple(ends.T)] * share
    return posts, np.abs(on_edge - heights[tuple(posts.T)])
