"""A CSV file of places lands where it belongs, with its labels, or is refused with the cause."""

import numpy as np
import pytest
import shapely
from routes import write_dem

import hexterra as ht
from hexterra.terrain.overlay.features import POINTS

PLACES = [(10.005, 0.002), (9.995, -0.004)]
NAMES = ["Total station 2", "Lac Léman"]
PLAIN = "name,lon,lat,depth\nTotal station 2,10.005,0.002,1.5\nLac Léman,9.995,-0.004,12\n"


@pytest.fixture(scope="module")
def terrain(tmp_path_factory):
    return ht.Terrain.open(write_dem(tmp_path_factory.mktemp("dem") / "dem.tif"))


@pytest.fixture
def vector(tmp_path):
    def make(text, encoding="utf-8", **options):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        return ht.Vector(tmp_path / "a.csv", **options)

    return make


def check(vector, terrain):
    points = shapely.get_coordinates(vector.on(terrain).parts(POINTS)[0])
    np.testing.assert_allclose(points, [terrain.locate(*place) for place in PLACES], atol=0.6)
    assert list(vector.label_texts(terrain).values()) == NAMES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace(",", ", ").replace("\n", "\r\n"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace("lon,lat", "X,Y").replace(",", ";"),
        PLAIN.replace(",", ";").replace("1.5", "1,5"),
        PLAIN.replace("lon,lat", "decimalLongitude,decimalLatitude").replace(",", "\t"),
        PLAIN.replace("lon,lat", "GPSLongitude,GPSLatitude"),
        PLAIN.replace("lon,lat", "LongDD,LatDD"),
        "long_name,name,lon,lat,depth\nA,Total station 2,10.005°,0.002° N,1.5\nB,Lac Léman,E 9.995,0.004s,12",
        """name;lon;lat;depth\nTotal station 2;10°0'18"E;0° 0′ 7,2″ N;1,5\nLac Léman;9°59,7';-0°0'14,4";12""",
        'name\t\t lon \tlat depth\n"Total station 2"\t10.005  0.002\t1.5\n"Lac Léman"\t\t9.995 -0.004 12',
        f"Lat, lon of 2 sites\n\n{PLAIN}# Old hut,10,0,3\n,,,\nTotal,,,13.5\n",
        "lat_error,lon_error,Latitude,Longitude,Name,depth,note\n"
        '1,1,0.002,10.005,Total station 2,1.5,"one, and\n2,3,4,5"\n1,1,-0.004,9.995,Lac Léman,12\n',
    ],
)
def test_places_labels_and_values_are_read_as_people_save_them(text, encoding, vector, terrain):
    made = vector(text, encoding, column="depth")
    check(made, terrain)
    assert made.known_values(terrain).values.tolist() == [1.5, 12]


def with_depths(separator, mark, depths):
    rows = [
        (*(str(value).replace(".", mark) for value in place), depth)
        for place, depth in zip(PLACES, depths, strict=True)
    ]
    return "\n".join(separator.join(row) for row in [("lon", "lat", "depth"), *rows])


@pytest.mark.parametrize(
    ("separator", "mark", "depths"),
    [
        (",", ".", ('"4,940"', "12")),
        (";", ",", ("4.940", "12")),
        ("\t", ",", ("4.940", "12")),
        (";", ".", ("4.940,0", "12")),
        (";", ".", ("4,940.0", "12")),
    ],
)
def test_grouped_thousands_are_read_by_the_files_decimal_mark(separator, mark, depths, vector, terrain):
    made = vector(with_depths(separator, mark, depths), column="depth")
    assert made.known_values(terrain).values.tolist() == [4940, 12]


@pytest.mark.parametrize(
    ("depth", "message"),
    [
        ("4.940", "point in depth 4.940 is read as a decimal point"),
        ("4,940", "drawn as classes, since '4,940'"),
        ("(3.75)", r"drawn as classes, since '\(3.75\)'"),
        ("<0.5", "drawn as classes, since '<0.5'"),
    ],
)
def test_a_value_that_may_be_misread_is_named(depth, message, vector, terrain):
    with pytest.warns(UserWarning, match=message):
        vector(with_depths(";", ".", (depth, "12")), column="depth").known_values(terrain)


def test_map_coordinates_take_their_crs(vector, terrain):
    text = "Easting,Northing,name\n611836.7,221.1,Total station 2\n610723.8,-442.2,Lac Léman"
    with pytest.raises(ht.HexterraError, match="with no coordinate system"):
        vector(text).on(terrain)
    check(vector(text, crs="EPSG:32632"), terrain)


def test_a_row_that_cannot_be_placed_and_lost_letters_are_reported(vector, terrain):
    with pytest.warns(UserWarning, match="1 of its features.*Line 4 has lon '10.001' and lat 'north'"):
        check(vector(f"{PLAIN}Hut,10.001,north,3"), terrain)
    with pytest.warns(UserWarning, match="not UTF-8"):
        vector(PLAIN, "cp1252").on(terrain)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no headings"),
        ("10.005,0.002,Hut", "no headings"),
        ("lon,lat", "holds no points"),
        ("from_lon,from_lat,to_lon,to_lat\n10,0,10,0", "from_lon and from_lat, or to_lon and to_lat"),
        ("lon,lat\n10°0'18E,0°0'7N", "Line 2 .* give degrees"),
        ("lon,lat\n0.002 N,10.005 E", "Line 2 has lon '0.002 N'"),
        ("lon,lat\n10.005,-0.004 S", "Line 2 .* lat '-0.004 S'"),
        ("lon,lat\n9°60'E,0°N", "Line 2"),
        ("lon,lat\n27.9,120.5", "latitude from -90 to 90"),
        ("name,lon,lat\nHut, old,10.005,0.002", "Line 2 .* more values"),
        ('lon,lat,name\n10,0,"Hut\n10.001,0,Camp', "close each quote"),
        ('x,y\n"611,836","221,100"', "decimals or thousands"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(text, message, vector, terrain):
    with pytest.raises(ht.HexterraError, match=message):
        vector(text).on(terrain)
