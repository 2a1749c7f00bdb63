"""A list that moves to a file as it grows."""

import pickle
import tracemalloc

import numpy as np
import pytest

from hexterra.files import spooled_list
from hexterra.files.spooled_list import SpooledList


def values():
    return ((number, np.full((50_000, 2), number), np.empty(0)) for number in range(20))


def check(stored):
    assert len(stored) == 20
    np.testing.assert_equal(list(stored), list(values()))


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(spooled_list, "_MEMORY_BYTES", 2_000_000)


def test_a_large_list_holds_nothing_in_memory_and_can_be_pickled():
    tracemalloc.start()
    stored = SpooledList(values())
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 100_000
    check(stored)
    check(pickle.loads(pickle.dumps(stored)))


def test_values_stay_in_memory_if_the_cache_cannot_be_written(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HEXTERRA_CACHE", str(tmp_path / "file"))
    check(SpooledList(values()))
