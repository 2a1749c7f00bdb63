import numpy as np
import pytest
from rasterio import CRS

from hexterra.errors import InputError
from hexterra.terrain.georeference import Georeference


def place(crs, centre, units_per_m=(1.0, 1.0)):
    return Georeference(crs=CRS.from_user_input(crs).wkt, centre=centre, units_per_m=units_per_m)


def test_the_origin_of_a_utm_zone():
    utm = place("EPSG:32633", (500_100, -50))
    assert utm.locate(15, 0) == pytest.approx((-100, 50), abs=1e-6)
    assert utm.lon_lat(-100, 50) == pytest.approx((15, 0), abs=1e-9)
    assert type(utm.locate(15, 0)[0]) is float
    assert utm.on_earth


def test_another_planet_has_its_own_degrees():
    mars = place("+proj=eqc +R=3396190", (0, 0))
    assert mars.locate(1, -2) == pytest.approx(np.radians([1, -2]) * 3_396_190)
    assert not mars.on_earth


def test_longitude_wraps_at_the_antimeridian():
    fiji = place("EPSG:4326", (180, -17), (1e-5, 1e-5))
    assert fiji.locate(-179.9, -17) == pytest.approx((10_000, 0))
    assert fiji.lon_lat(10_000, 0) == pytest.approx((-179.9, -17))


def test_arrays_go_there_and_back():
    x, y = np.random.default_rng(0).uniform(-5e4, 5e4, (2, 3, 4))
    feet = place("EPSG:2965", (404_000, 1_805_000), (3.28, 3.28))
    np.testing.assert_allclose(feet.locate(*feet.lon_lat(x, y)), (x, y), atol=1e-3)


def test_a_point_off_the_map_is_nan_and_spoils_no_other():
    x, _ = place("+proj=ortho +datum=WGS84", (0, 0)).locate([0, 170, np.nan], 0)
    np.testing.assert_array_equal(x, [0, np.nan, np.nan])


def test_swapped_longitude_and_latitude():
    with pytest.raises(InputError, match="longitude first"):
        place("EPSG:4326", (0, 0)).locate(40, -105)
