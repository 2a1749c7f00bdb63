"""Vectors are handled in batches, which saves memory and does not show."""

import tracemalloc

import geopandas
import numpy as np
import pytest
import shapely

import hexterra as ht
from hexterra.files import spooled_list
from hexterra.rendering.materials import fills
from hexterra.rendering.materials.overlays import data_blocks
from hexterra.rendering.post.lines import scene_strokes
from hexterra.rendering.resources import Resources
from hexterra.terrain.overlay import features

LEVEL = ht.Terrain(np.zeros((41, 41)), 25)
VERTICES = 100


def discs(count, radius_m):
    centres = np.random.default_rng(0).uniform(-500, 500, (count, 2))
    shapes = shapely.buffer(shapely.points(centres), radius_m, quad_segs=VERTICES // 4)
    return geopandas.GeoDataFrame({"n": np.arange(count)}, geometry=shapes)


def use_small_batches(monkeypatch, vertices):
    monkeypatch.setattr(features, "_BATCH_VERTICES", vertices)
    monkeypatch.setattr(spooled_list, "_MEMORY_BYTES", 0)


def test_batches_do_not_change_the_picture(monkeypatch):
    table = discs(60, 120)
    mixed = [shapely.Point(0, 0), shapely.LineString([(-400, 0), (400, 90)]), table.geometry[7]]
    table.loc[30, "geometry"] = shapely.GeometryCollection(mixed)
    table.loc[59, "geometry"] = shapely.MultiPolygon(list(discs(9, 20).geometry))

    def picture():
        vector = ht.Vector(table, column="n", label="n")
        return ht.render(LEVEL, overlays=[vector], view="top", size=(200, 200), show="albedo").color

    whole = picture()
    use_small_batches(monkeypatch, 300)
    np.testing.assert_array_equal(picture(), whole)


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_memory_grows_by_a_few_bytes_for_each_vertex(monkeypatch, tmp_path):
    use_small_batches(monkeypatch, 5000)
    monkeypatch.setattr(fills, "_MOST_CELLS", 64)
    monkeypatch.setattr(fills, "_WORDS_AT_ONCE", 10_000)

    def held_and_peak_bytes(count):
        discs(count, 5).to_file(path := tmp_path / f"{count}.shp")
        tracemalloc.start()
        scene, resources = ht.Scene(LEVEL, overlays=[ht.Vector(path, column="n")]), Resources()
        data_blocks(scene, resources, 1)
        assert sum(len(each.draped.lines) for each in scene_strokes(scene, resources)) > 90 * count
        traced = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return traced

    _, few, many = map(held_and_peak_bytes, (50, 1000, 3000))  # The first imports what is needed.
    held, peak = np.subtract(many, few) / (2000 * VERTICES)
    # The file's own coordinates take 16 bytes a vertex, and so does the grid of fills.
    assert held < 2
    assert peak < 24
