"""Give heights to the posts that have none, from the coarsest level to the finest."""

from collections.abc import Sequence

import numpy as np

from hexterra.files.file_grid import AnyGrid
from hexterra.files.progress import Advance
from hexterra.terrain.grids import Span, blocks, pool, put, refine, window

_BLOCK = (256, 2048)
_SMOOTH_BLOCK = (192, 192)
_MARGIN = 12  # Posts past a block that are smoothed with it, so that the next block can join it.
_STEPS = 40  # Enough to settle a few posts from a rim. The coarser levels have settled the rest.
_TENSION = 0.03  # With none, a steep rim would throw the fill far above or below the ground around it.


def spread(around: np.ndarray, *, only_islands: bool) -> np.ndarray:
    """Every other post, but for the outer two. A NaN one takes the mean of its neighbours that have data.

    That mean is wrong on a slope, so `only_islands` uses it just for data that would otherwise vanish.
    """
    posts, has_data = around[2:-2:2, 2:-2:2], ~np.isnan(around)
    void = ~pool(has_data[::2, ::2], 3, 1) if only_islands else np.isnan(posts)
    if not (void.any() and has_data.any()):
        return posts
    count = pool(has_data[1:-1, 1:-1].astype(np.float32), 3, 2, np.add)
    total = pool(np.where(has_data, around, 0)[1:-1, 1:-1], 3, 2, np.add)
    with np.errstate(invalid="ignore"):
        return np.where(void, total / count, posts)


def fill_plainly(heights: Sequence[AnyGrid], advance: Advance) -> None:
    """Give each NaN post the height of the level above (Gortler et al. 1996, "The Lumigraph")."""
    for coarse, fine in _downward(heights):
        for rows, columns in blocks(fine.shape, _BLOCK):
            posts = window(fine, rows, columns)
            if (void := np.isnan(posts)).any():
                put(fine, rows, columns, np.where(void, _from_above(coarse, fine, rows, columns), posts))
            advance(posts.size)


def fill_smoothly(
    heights: Sequence[AnyGrid], cell_size: tuple[float, float], limits: tuple[float, float], advance: Advance
) -> None:
    """Stretch a thin plate across each void, so that slopes run on from its rim, within `limits`.

    Smith and Wessel 1990, "Gridding with continuous curvature splines in tension". Only the finest
    level is right afterwards.
    """
    weights = (min(cell_size) / cell_size[1]) ** 2, (min(cell_size) / cell_size[0]) ** 2
    for coarse, fine in _downward(heights):
        for rows, columns in blocks(fine.shape, _SMOOTH_BLOCK):
            void = np.isnan(window(fine, rows, columns))
            advance(void.size)
            if not void.any():
                continue
            rows, columns = _extent(void.any(axis=1), rows), _extent(void.any(axis=0), columns)
            (top, bottom), (left, right) = around = [
                (max(start - _MARGIN, 0), min(stop + _MARGIN, count))
                for (start, stop), count in zip((rows, columns), fine.shape, strict=True)
            ]
            posts = window(fine, around[0], around[1])
            free = np.isnan(posts)
            posts = np.where(free, _from_above(coarse, fine, around[0], around[1]), posts)
            # Where the terrain goes on, two lines stay put to hold the height and the slope.
            free[: 2 * (top > 0)] = free[:, : 2 * (left > 0)] = False
            free[::-1][: 2 * (bottom < fine.shape[0])] = free[:, ::-1][:, : 2 * (right < fine.shape[1])] = (
                False
            )
            posts = np.clip(_relaxed(posts, free, weights), *limits)
            put(
                fine,
                rows,
                columns,
                posts[rows[0] - top : rows[1] - top, columns[0] - left : columns[1] - left],
            )


def _downward(heights: Sequence[AnyGrid]) -> list[tuple[AnyGrid, AnyGrid]]:
    """Fill the top level, and pair each level from there down with the next finer."""
    top = np.asarray(heights[-1])
    put(heights[-1], (0, top.shape[0]), (0, top.shape[1]), np.where(np.isnan(top), np.nanmean(top), top))
    return list(zip(heights[:0:-1], heights[-2::-1], strict=True))


def _extent(flags: np.ndarray, span: Span) -> Span:
    first, last = np.flatnonzero(flags)[[0, -1]].tolist()
    return span[0] + first, span[0] + last + 1


def _from_above(coarse: AnyGrid, fine: AnyGrid, rows: Span, columns: Span) -> np.ndarray:
    """The bilinear heights of `coarse` at a window of `fine`."""
    above = refine(window(coarse, *((start // 2, stop // 2 + 1) for start, stop in (rows, columns))))
    for (start, stop), count in zip((rows, columns), fine.shape, strict=True):
        if stop == count and count % 2 == 0:  # The last post is the coarse level's last, not a midpoint.
            above[-2] = above[-1]
        above = above[start % 2 :][: stop - start].T
    return above


def _relaxed(posts: np.ndarray, free: np.ndarray, weights: tuple[float, float]) -> np.ndarray:
    """Move the `free` posts toward the least bending and stretching, by conjugate gradients."""
    mask = free.astype(np.float32)

    def force(z: np.ndarray) -> np.ndarray:
        return _laplacian(_laplacian(z, weights) + _TENSION * z, weights) * mask

    residual = -force(posts - posts.mean())
    moved, direction = np.zeros_like(posts), residual.copy()
    first = size = float(np.square(residual).sum())
    for _ in range(_STEPS):
        if size <= 1e-7 * first or size < 1e-20:
            break
        answer = force(direction)
        step = size / float((direction * answer).sum())
        moved += step * direction
        residual -= step * answer
        size, before = float(np.square(residual).sum()), size
        direction = residual + size / before * direction
    return posts + moved


def _laplacian(z: np.ndarray, weights: tuple[float, float]) -> np.ndarray:
    """How far each post stands above its neighbours, summed over those that it has."""
    total = np.zeros_like(z)
    for values, sums, weight in zip((z, z.T), (total, total.T), weights, strict=True):
        rise = (values[1:] - values[:-1]) * weight
        sums[1:] += rise
        sums[:-1] -= rise
    return total
