import numpy as np
import pytest

from hexterra import Terrain


def filled(heights, void, cell_size=10):
    return Terrain(np.where(void, np.nan, heights), cell_size, fill_voids=True)


@pytest.mark.parametrize("radius", [1, 9, 120])
def test_a_void_in_a_plane_is_filled_with_the_plane(radius):
    rows, columns = np.mgrid[:500, :501]
    plane = 2.0 * rows + 3.0 * columns
    terrain = filled(plane, np.hypot(rows - 240, columns - 220) < radius)
    np.testing.assert_allclose(terrain.heights, plane, atol=0.05)


@pytest.mark.parametrize("cell_size", [(10, 10), (10, 20)])
def test_a_fill_has_no_creases_even_across_blocks(cell_size):
    rows, columns = np.mgrid[:450, :460]
    waves = 100 * np.sin(rows / 40) * np.cos(columns / 50)
    heights = filled(waves, np.hypot(rows - 200, columns - 210) < 70, cell_size).heights
    for axis in (0, 1):
        assert np.abs(np.diff(heights, 2, axis)).max() < 6 * np.abs(np.diff(waves, 2, axis)).max()


@pytest.mark.parametrize("seed", range(12))
def test_data_is_kept_and_every_level_is_a_sample_of_the_fill(seed):
    rng = np.random.default_rng(seed)
    heights = rng.normal(500, 50, rng.integers(2, 90, 2)).astype(np.float32)
    void = rng.random(heights.shape) < rng.choice([0.05, 0.6, 1.0])
    void.flat[rng.integers(void.size)] = False
    terrain = filled(heights, void)
    np.testing.assert_array_equal(terrain.heights[~void], heights[~void])
    assert (terrain.heights.min(), terrain.heights.max()) == (heights[~void].min(), heights[~void].max())
    for level, grid in enumerate(terrain.pyramid.heights):
        lines = [
            np.minimum(np.arange(n) << level, last - 1)
            for n, last in zip(grid.shape, void.shape, strict=True)
        ]
        np.testing.assert_array_equal(grid, terrain.heights[np.ix_(*lines)])


def test_real_voids_are_filled_no_rougher_than_the_ground_around_them(data):
    path = data / "dems" / "N42E001.hgt.zip"
    void, heights = np.isnan(Terrain.open(path).heights), Terrain.open(path, fill_voids=True).heights
    bend = np.abs(np.diff(heights, 2, axis=0))
    inside = void[1:-1] & void[:-2] & void[2:]
    beside = ~void[1:-1] & (void[:-2] | void[2:])
    assert bend[inside].mean() < 0.5 * bend[beside].mean()
