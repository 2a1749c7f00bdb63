"""Vector files and objects land where they belong, and read nothing but themselves."""

import json
import socket
import zipfile

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine
from elevation_files import north_up, write
from routes import write_dem

import hexterra as ht
from hexterra.terrain.overlay import geojson
from hexterra.terrain.overlay.features import LINES, POINTS, POLYGONS
from hexterra.terrain.overlay.vectors import rasterize_polygons, read_features, vector_files

RING = shapely.box(9.994, -0.006, 10.006, 0.006) - shapely.box(9.998, -0.002, 10.002, 0.002)
TABLE = geopandas.GeoDataFrame(
    {"Name": ["far", "Lac Léman", "Łomnica"], "year": [1, 2, 3]},
    geometry=[shapely.box(11, 1, 12, 2), RING, shapely.box(10.007, 0.007, 10.008, 0.008)],
    crs=4326,
)
METRES = (111_319, 110_574)


@pytest.fixture(scope="module")
def terrain(tmp_path_factory):
    return ht.Terrain.open(write_dem(tmp_path_factory.mktemp("dem") / "dem.tif"))


def check(features):
    assert list(features.column("name")) == ["Lac Léman", "Łomnica"]
    expected = shapely.transform(RING, lambda points: (points - (10, 0)) * METRES)
    assert shapely.hausdorff_distance(features.parts(POLYGONS)[0][0], expected) < 0.1


@pytest.mark.parametrize(
    ("name", "crs"),
    [("a.gpkg", 32632), ("a!b;c.shp", 3857), ("a.geojson", 32633), ("a.kml", 4326), ("a.fgb", 4326)],
)
def test_a_file_in_any_crs_lands_in_its_place(name, crs, terrain, tmp_path):
    # An index would reorder the features.
    options = {"a.fgb": {"SPATIAL_INDEX": "NO"}, "a.kml": {"driver": "KML"}}.get(name, {})
    TABLE.to_crs(crs).to_file(tmp_path / f"b{name[name.index('.') :]}", **options)
    for file in list(tmp_path.iterdir()):
        file.rename((tmp_path / name).with_suffix(file.suffix))
    check(read_features(tmp_path / name, terrain))
    assert set(vector_files(tmp_path / name)) == set(tmp_path.iterdir())


@pytest.mark.parametrize(
    "source", [TABLE.to_crs(32632), TABLE.__geo_interface__, TABLE.set_crs(None, allow_override=True)]
)
def test_an_object_lands_in_its_place(source, terrain):
    check(read_features(source, terrain))


def test_a_zipped_shapefile_with_no_crs_needs_one_unless_it_is_in_degrees(terrain, tmp_path):
    TABLE.to_crs(32632).to_file(tmp_path / "a.shp")
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        for suffix in ("shp", "shx", "dbf", "cpg"):
            archive.write(tmp_path / f"a.{suffix}", f"data/a.{suffix}")
    with pytest.raises(
        ht.HexterraError, match=r"x 610612.* no coordinate system.*longitude 9\.9900 to 10\.01"
    ):
        read_features(path, terrain)
    check(read_features(path, terrain, crs="EPSG:32632"))


def test_all_layers_are_read_unless_one_is_named(terrain, tmp_path):
    TABLE.to_file(path := tmp_path / "a.gpkg", layer="lakes")
    geopandas.GeoSeries([shapely.Point(10, 0)], crs=4326).to_crs(3857).to_file(path, layer="huts")
    assert len(read_features(path, terrain).parts(POINTS)[0]) == 1
    check(read_features(path, terrain, layer="lakes"))
    with pytest.raises(ht.HexterraError, match="Did you mean 'lakes'"):
        read_features(path, terrain, layer="lake")


def test_polygons_are_rasterised_with_their_holes(terrain):
    half_x, half_y = np.divide(terrain.size, 2)
    owners = rasterize_polygons(
        read_features(TABLE, terrain).parts(POLYGONS)[0], (-half_x, -half_y, half_x, half_y), (20, 20)
    )
    expected = np.full((20, 20), -1)
    expected[4:16, 4:16], expected[8:12, 8:12], expected[2, 17] = 0, -1, 1
    np.testing.assert_array_equal(owners, expected)


def test_a_terrain_across_the_antimeridian_gets_both_sides(tmp_path):
    write(tmp_path / "dem.tif", np.float32(np.eye(20) + 1), north_up(179.99, 0.01, 0.001), "EPSG:4326")
    sides = [shapely.box(179.995, 0, 180, 0.005), shapely.box(-180, 0, -179.995, 0.005)]
    polygons, _ = read_features(sides, ht.Terrain.open(tmp_path / "dem.tif")).parts(POLYGONS)
    np.testing.assert_allclose(shapely.bounds(polygons)[:, ::2], [(-556.6, 0), (0, 556.6)], atol=0.1)


def test_a_terrain_with_no_coordinates_takes_metres_but_no_degrees():
    terrain = ht.Terrain(np.zeros((11, 11)), 10)
    assert read_features(shapely.Point(20, -30), terrain).parts(POINTS)[0][0] == shapely.Point(20, -30)
    with pytest.raises(ht.HexterraError, match=r"x 9\.994 to 12 .*x -50 to 50"):
        read_features(TABLE, terrain)


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".fgb", ".geojson", ".kml", ".gpx", ".vrt"])
def test_a_file_that_points_to_another_is_refused(suffix, terrain, tmp_path):
    TABLE.to_file(other := tmp_path / "other.gpkg")
    layer = f'<OGRVRTLayer name="other"><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer>'
    (path := tmp_path / f"a{suffix}").write_text(f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>")
    with pytest.raises(ht.HexterraError, match=f"a{suffix}"):
        read_features(path, terrain)


def test_a_crs_at_a_url_is_not_fetched(terrain, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        link = {"type": "link", "properties": {"href": f"http://127.0.0.1:{server.getsockname()[1]}/crs"}}
        (path := tmp_path / "a.geojson").write_text(json.dumps(TABLE.__geo_interface__ | {"crs": link}))
        check(read_features(path, terrain))
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_feature_with_a_misspelt_geometry_is_not_dropped_in_silence(terrain, tmp_path):
    (path := tmp_path / "a.geojson").write_text(TABLE.to_json().replace("Polygon", "Polygone", 1))
    with pytest.warns(UserWarning, match="1 of its features"):
        check(read_features(path, terrain))


def typed(old, new, feature=1):
    """The table as GeoJSON with a feature on each line, and a change in one of them."""
    lines = [json.dumps(each, ensure_ascii=False) for each in json.loads(TABLE.to_json())["features"]]
    assert old in lines[feature]
    lines[feature] = lines[feature].replace(old, new, 1)
    return lines


def collection(lines):
    return '{"type": "FeatureCollection", "features": [\n' + ",\n".join(lines) + "\n]}"


@pytest.fixture(params=[60, 2**20], ids=["in pieces", "whole"])
def chunks(request, monkeypatch):
    monkeypatch.setattr(geojson, "_CHUNK_CHARACTERS", request.param)


@pytest.mark.parametrize(
    "form", [collection, "\n".join, "\n\x1e".join], ids=["collection", "lines", "RFC 8142"]
)
@pytest.mark.parametrize(
    "change",
    [
        ('"Feature"', '"feature"'),
        ('"Feature"', '"Featrue"'),
        ('"type": "Feature", ', ""),
        ('"type"', '"Type"'),
        ('"geometry"', '"geometery"'),
        ('"properties"', '"propreties"'),
        ('"coordinates"', '"Co-ordinates"'),
        ('"Polygon"', '"POLYGON"'),
        ("[9.994, 0.006]", '["9.994", "0.006", 12]'),
        ('"id"', '"featureId"'),
    ],
)
def test_geojson_as_people_type_it_is_read_whole(change, form, terrain, tmp_path, chunks, recwarn):
    (path := tmp_path / "a.geojson").write_text(form(typed(*change)), "utf-8")
    check(features := read_features(path, terrain))
    assert list(features.column("year")) == [2, 3] and not recwarn.list


def test_a_dict_is_read_as_its_file_is(terrain):
    check(read_features(json.loads(collection(typed('"Feature"', '"feature"'))), terrain))


def test_collections_in_a_row_and_a_collections_own_name(terrain, tmp_path, chunks):
    parts = [json.loads(part.to_json()) | {"name": "lakes"} for part in (TABLE[:2], TABLE[2:])]
    parts[1]["features"][0]["geometry"]["coordinates"].append([])  # An empty hole.
    (path := tmp_path / "a.geojsonl").write_text("\n".join(map(json.dumps, parts)), "utf-8")
    check(read_features(path, terrain, layer="lakes"))


def test_a_crs_after_the_features_counts(terrain, tmp_path, chunks):
    (path := tmp_path / "a.json").write_text(TABLE.to_crs(32632).to_json(), "utf-16")
    check(read_features(path, terrain))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("Polygon", "Polgon"), "type is 'Polgon'.*Did you mean 'Polygon'"),
        (("Polygon", "MultiPolygon"), "coordinates are not those of a MultiPolygon"),
        (("Polygon", "LineString"), "coordinates are not those of a LineString"),
        (("coordinates", "points"), 'Polygon has no "coordinates"'),
        (("geometry", "shape"), 'has no "geometry"'),
        (("[9.998, 0.002]", "[9.998]"), "coordinates are not those of a Polygon"),  # In its hole.
    ],
)
def test_a_feature_that_cannot_be_read_is_named_with_the_cause(change, cause, terrain, tmp_path):
    (path := tmp_path / "a.geojson").write_text(collection(typed(*change)), "utf-8")
    with pytest.warns(UserWarning, match=f"1 of its features.*Feature 2: .*{cause}"):
        assert list(read_features(path, terrain).column("name")) == ["Łomnica"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (collection(typed('"year": ', "year: ", 2)).encode(), "line 4 is not JSON, at 'year: 3"),
        (collection(typed("", "")).encode()[:-2], "line 5 is not JSON, where the file ends"),
        ((TABLE.to_crs(32632).to_json() + TABLE.to_crs(3857).to_json()).encode(), "two coordinate systems"),
        (collection(typed('"id"', '"geometry": null, "id"')).encode(), '"geometry" twice'),
        (collection(typed("", "")).replace("features", "items").encode(), 'has no "features"'),
        (collection(typed("", "")).encode("cp1252", "replace"), "Save it as UTF-8"),
    ],
    ids=["syntax", "cut short", "two systems", "run together", "no features", "Windows"],
)
def test_a_geojson_file_that_cannot_be_read_is_refused_with_the_cause(
    content, cause, terrain, tmp_path, chunks
):
    (path := tmp_path / "a.geojson").write_bytes(content)
    with pytest.raises(ht.HexterraError, match=cause):
        read_features(path, terrain)


@pytest.mark.parametrize(
    ("years", "classes"),
    [
        (["1", "2.5", "n/a"], ()),
        ([1, "2.5", None], ()),
        (["01", "02", None], ("01", "02")),
        (["1", "a", ""], ("1", "a")),
    ],
)
def test_numbers_stored_as_text_are_coloured_by_a_range(years, classes, terrain):
    table = TABLE.assign(year=years, geometry=[RING] * 3)
    vector = ht.Vector(table, column="year", colormap=["black", "white"])
    assert vector.color_scale(terrain).classes == classes
    assert vector.feature_colors(terrain, "red").tolist()[:2] == [[0, 0, 0, 255], [255, 255, 255, 255]]
    assert vector.feature_colors(terrain, "red")[2, 3] == 0


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.geojson"])
def test_a_vector_file_that_is_given_as_a_raster_is_named_as_one(name, terrain, tmp_path):
    TABLE.to_file(tmp_path / name)
    with pytest.raises(ht.HexterraError, match=f"{name} holds no raster.*--vector"):
        ht.Scene(terrain, overlays=[ht.Raster(tmp_path / name)])


@pytest.mark.parametrize(
    ("west", "line"), [(179.5, [179.6, 179.9, -179.9, -179.6]), (-0.5, [0.4, 0.1, 359.6])]
)
def test_a_line_goes_the_short_way_where_longitudes_wrap(tmp_path, west, line):
    dem = write(
        tmp_path / "a.tif", np.ones((20, 100), np.float32), Affine(0.01, 0, west, 0, -0.01, 0.1), 4326
    )
    track = geopandas.GeoSeries([shapely.LineString([(lon, 0) for lon in line])], crs=4326)
    pieces = read_features(track, ht.Terrain.open(dem)).parts(LINES)[0]
    assert shapely.length(pieces).sum() == pytest.approx(0.8 * METRES[0], rel=1e-3)


def test_a_parallel_of_two_points_goes_the_long_way(terrain):
    assert read_features(shapely.LineString([(-179, 0), (179, 0)]), terrain).count == 1


def test_a_lone_fix_leaves_the_rest_of_a_gpx_track(terrain, tmp_path):
    fixes = [f'<trkpt lon="{lon}" lat="0"/>' for lon in (9.995, 10, 10.005)]
    track = f"<trkseg>{fixes[0]}</trkseg><trkseg>{fixes[1]}{fixes[2]}</trkseg>"
    (tmp_path / "a.gpx").write_text(f'<gpx version="1.1" creator="x"><trk>{track}</trk></gpx>')
    lines = read_features(tmp_path / "a.gpx", terrain).parts(LINES)[0]
    assert shapely.length(lines).sum() == pytest.approx(0.005 * METRES[0], rel=1e-3)


def test_a_feature_with_no_value_has_no_part_in_the_range_and_no_label():
    table = {"name": list("abcd"), "age": [3, np.nan, -9999, 12.5]}
    points = geopandas.GeoDataFrame(table, geometry=shapely.points(np.arange(4), 0))
    vector, terrain = ht.Vector(points, column="age"), ht.Terrain(np.zeros((9, 9)), 10)
    assert (vector.color_scale(terrain).low, vector.label_texts(terrain)) == (3, {0: "a", 3: "d"})
