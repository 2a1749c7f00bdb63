import pickle
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hexterra.files import file_grid
from hexterra.files.file_grid import FileGrid, SharedFile


def stored(values):
    file = SharedFile(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
    grid = FileGrid(file, 4096, values.shape, values.dtype)
    file.stream.truncate(4096 + grid.file_bytes)
    grid[0:, 0:] = values
    return grid


@pytest.mark.parametrize("shape", [(1, 1), (37, 64), (100, 201), (33, 130, 6)])
@pytest.mark.parametrize("has_pread", [True, False])
def test_it_reads_and_writes_like_an_array(shape, has_pread, monkeypatch):
    if not has_pread:
        monkeypatch.delattr("os.pread", raising=False)
    rng = np.random.default_rng(1)
    values = rng.random(shape, np.float32)
    grid = stored(values)

    def some_lines(count):
        start, stop = rng.integers(-count - 2, count + 3, 2).tolist()
        return [slice(start, stop, rng.choice([1, 3, -2])), int(rng.integers(-count, count))][rng.integers(2)]

    for _ in range(60):
        top, left = rng.integers(shape[:2]).tolist()
        piece = np.s_[top : top + 20, left : left + 90]
        values[piece] = grid[piece] = rng.random(values[piece].shape, np.float32)
        posts = rng.integers(shape[0], size=(5, 1)), rng.integers(shape[1], size=7)
        for index in (posts, (some_lines(shape[0]), some_lines(shape[1])), some_lines(shape[0])):
            np.testing.assert_array_equal(grid[index], values[index], strict=True)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(grid)), values)


def test_threads_can_gather_from_more_pages_than_fit(monkeypatch):
    monkeypatch.setattr(file_grid, "_MOST_PAGES", 5)
    values = np.arange(200 * 300).reshape(200, 300)
    grid = stored(values)

    def is_right(count):
        rows, columns = np.random.default_rng(count).integers(200, size=(2, count, 1))
        return np.array_equal(grid[rows, columns], values[rows, columns])

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(is_right, [0, 1, 2, 3, 4, 9, 500] * 20))
