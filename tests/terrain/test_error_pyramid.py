"""Each node's error, against the finely sampled surface and the triangles that the node stands for."""

import numpy as np
import pytest
from grounds import GROUNDS, rough

import hexterra as ht
from hexterra.terrain.grids import pool
from hexterra.terrain.pyramid.error_pyramid import AROUND_ERROR, ERROR, MORPH_RANGE

CELLS, SAMPLES = 32, 16
LEVELS = range(-2, 4)


def _sampled(heights):
    """A terrain so gentle that a distance is a height, and its surface."""
    terrain = ht.Terrain(heights, 1e5)
    places = np.linspace(1e-9, CELLS - 1e-9, CELLS * SAMPLES + 1)
    return terrain, terrain.height_at(*terrain.place_of(*np.meshgrid(places, places)))


def _off_triangles(surface, vertices):
    """How far each sample, but the last row and column, lies from the fans through these vertices."""
    step = (len(surface) - 1) // (len(vertices) - 1)
    (row, column), (v, u) = np.divmod(np.indices(np.subtract(surface.shape, 1)) / step, 1)
    row, column = row.astype(int), column.astype(int)
    a, b, c, d = (vertices[row + down, column + right] for down, right in np.ndindex(2, 2))
    last = np.where((row + column) % 2, np.maximum(u + v - 1, 0), np.minimum(u, v))
    return abs(surface[:-1, :-1] - (a + (b - a) * (u - last) + (c - a) * (v - last) + (d - a) * last))


def _true_errors(surface, level):
    """Of each node's own triangles, and of those that it holds back in finer neighbours."""
    step = int(SAMPLES * 2.0**level)
    errors = pool(_off_triangles(surface, surface[::step, ::step]), 2 * step, 2 * step)
    held = surface[:: step // 2, :: step // 2].copy()
    for lines in (held, held.T):
        lines[::2, 1::2] = (lines[::2, :-1:2] + lines[::2, 2::2]) / 2
    off_held = _off_triangles(surface, held)
    v, u = np.indices(off_held.shape) % step / step
    for turned, offsets in ((errors, off_held), (errors.T, off_held.T)):
        north, south = (pool(offsets * (side <= np.minimum(u, 1 - u)), step, step) for side in (v, 1 - v))
        for nodes, beside in ((turned[:-1], north[2::2]), (turned[1:], south[1:-1:2])):
            np.maximum(nodes, np.maximum(beside[:, ::2], beside[:, 1::2]), out=nodes)
    return errors


def _values(terrain, level):
    side = int(CELLS / 2.0 ** (level + 1))
    return terrain.error_pyramid.lookup(level, *np.indices((side, side)).reshape(2, -1)).reshape(6, side, -1)


@pytest.mark.parametrize("name", sorted(GROUNDS.keys() - {"holes"}))
def test_a_node_s_error_covers_its_own_triangles_and_those_that_it_holds_back(name):
    terrain, surface = _sampled(GROUNDS[name]((CELLS + 1,) * 2, np.random.default_rng(3)))
    for level in LEVELS:
        values = _values(terrain, level)
        # An error of under a centimetre is lost in the half floats of such wide cells.
        assert (values[ERROR] + 0.01 >= _true_errors(surface, level)).all(), level
        finer = np.pad(_values(terrain, level - 1)[[ERROR, AROUND_ERROR]].max(axis=0), 1)
        assert (1.001 * values[AROUND_ERROR] >= MORPH_RANGE * pool(finer, 4, 2)).all(), level


def test_the_errors_are_not_far_above_the_true_ones():
    terrain, surface = _sampled(rough((CELLS + 1,) * 2, np.random.default_rng(0)))
    for level in range(4):
        assert np.median(_values(terrain, level)[ERROR] / _true_errors(surface, level)) < 1.75, level
