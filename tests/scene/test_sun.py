from datetime import UTC, datetime

import numpy as np
import pytest
from elevation_files import north_up, write

import hexterra as ht

EQUINOX_NOON = "2025-03-20T12:07:25Z"  # On the prime meridian.


@pytest.mark.parametrize(("lat", "north"), [(45, -1), (-45, 1)])
def test_at_noon_the_sun_stands_toward_the_equator(lat, north):
    assert ht.Sun.at(EQUINOX_NOON, 0, lat).direction == pytest.approx([0, north * 0.707, 0.707], abs=0.005)


def test_at_midsummer_the_sun_is_overhead_on_the_tropic():
    assert ht.Sun.at("2025-06-21T06:02Z", 90, 23.44).elevation > 89.8


def test_one_moment_gives_one_sun_in_any_zone():
    sun = ht.Sun.at(datetime(2025, 3, 20, 22, 30, tzinfo=UTC), -120, 40)
    assert 180 < sun.azimuth < 270
    assert sun == ht.Sun.at("2025-03-21 12:30+14:00", 240, 40)


@pytest.mark.parametrize("time", ["2025-06-21T18:30", "2025-06-21", datetime(2025, 6, 21)])
def test_a_time_without_a_zone_is_refused(time):
    with pytest.raises(ht.HexterraError, match="no zone"):
        ht.Sun.at(time, 0, 0)


def test_the_azimuth_is_turned_to_grid_north(tmp_path):
    # On this polar grid the meridian 45° E runs along +x, away from the pole, so true north is grid west.
    path = write(tmp_path / "a.tif", np.zeros((3, 3), np.float32), north_up(2e6 - 15, 15, 10), "EPSG:3413")
    assert ht.Sun.over(ht.Terrain.open(path), "2025-03-20T09:07:25Z").azimuth == pytest.approx(90, abs=0.2)


def test_a_terrain_with_no_place_has_no_time_of_day():
    with pytest.raises(ht.HexterraError, match="no known place"):
        ht.Sun.over(ht.Terrain(np.zeros((2, 2)), 1), EQUINOX_NOON)
