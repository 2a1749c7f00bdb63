import io
import json
import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pytest
from drawn import bare, draw
from rasterio.warp import transform
from routes import LON_LAT, gpx, hills, write_dem

import hexterra as ht

GREEN = (0, 255, 0)
_LINE = {"type": "LineString", "coordinates": [[*place, 99] for place in LON_LAT]}
_UTM = {
    "type": "MultiLineString",
    "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32632"}},
    "coordinates": [np.transpose(transform("EPSG:4326", "EPSG:32632", *np.transpose(LON_LAT))).tolist()],
}
_FEATURES = [
    {"type": "Feature", "geometry": g} for g in (None, {"type": "Point", "coordinates": [0, 0]}, _LINE)
]
_KML = '<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">{}</kml>'
_PIN = "<Placemark><Point><coordinates>10,0.001</coordinates></Point></Placemark>"


def _kml(form, separator):
    positions = separator.join(form.format(*place) for place in LON_LAT)
    if "gx" in form:
        return _KML.format(f"<Placemark><gx:Track><gx:coord/>{positions}</gx:Track></Placemark>").encode()
    line = f"<LineString><coordinates>{positions}</coordinates></LineString>"
    return _KML.format(f"<Document><Folder>{_PIN}<Placemark>{line}</Placemark></Folder></Document>").encode()


def _kmz():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("files/pins.kml", _KML.format(_PIN))
        archive.writestr("walk.kml", _kml("{},{},0", " "))
    return file.getvalue()


FILES = {
    "earth.kml": _kml("\n\t{},{},0", " "),
    "typed.kml": _kml("{}, {}", "\r\n"),
    "recorded.kml": _kml("<when>2025-01-01T00:00:00Z</when><gx:coord>{} {} 7</gx:coord>", ""),
    "earth.kmz": _kmz(),
    "plain.gpx": gpx(LON_LAT).encode(),
    "windows.GPX": gpx(LON_LAT).replace("\n", "\r\n").encode("utf-8-sig"),
    "lost fix.gpx": gpx([], [LON_LAT[0], (0, 0), *LON_LAT[1:]]).encode(),
    "wide.gpx": gpx(LON_LAT, namespace="").encode("utf-16"),
    "route.gpx": gpx(LON_LAT).replace("<trkseg>", "").replace("</trkseg>", "").replace("trk", "rte").encode(),
    "line.geojson": json.dumps(_LINE).encode("utf-8-sig"),
    "features.json": json.dumps({"type": "FeatureCollection", "features": _FEATURES}).encode(),
    "utm.geojson": json.dumps(_UTM).encode(),
}


@pytest.fixture
def terrain(tmp_path):
    return ht.Terrain.open(write_dem(tmp_path / "dem.tif"))


@pytest.mark.filterwarnings("ignore:.*1 of its features")
@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_line(name, terrain, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    (line,) = bare(terrain, track=tmp_path / name).track.lines
    np.testing.assert_allclose(line, (np.array(LON_LAT) - (10, 0)) * (111_319, 110_574), atol=0.1)


def test_a_track_is_cut_where_it_leaves_the_terrain_or_pauses(terrain, tmp_path):
    (path := tmp_path / "t.gpx").write_text(
        gpx([(10, 0), (10, 5), (10.001, 5), (10.001, 0)], LON_LAT), "utf-8"
    )
    out, back, _ = ht.Track.open(path, terrain).lines
    assert (out[-1, 1], back[0, 1]) == pytest.approx([terrain.size[1] / 2] * 2)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "t.gpx",
            gpx([place[::-1] for place in LON_LAT]),
            "x -0.006 to 0.005 and y 9.994 .*longitude 9.9900 to 10.0100",
        ),
        ("t.gpx", gpx(LON_LAT)[:-30], "line 5"),
        ("t.gpx", gpx(), "holds no points, lines"),
        ("t.kml", _KML.format(_PIN), "holds no line"),
        ("t.json", json.dumps(_UTM | {"crs": None}), "does not overlap.*its crs"),
        ("t.json", "[1, 2]", "as vector data"),
        ("t.fit", "", ".gpx or .kmz"),
        ("t.kmz", "PK", "not a zip"),
    ],
)
def test_a_bad_track_is_named_with_its_fault(name, text, message, terrain, tmp_path):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(ht.HexterraError, match=f"{name}.*{message}"):
        ht.Track.open(tmp_path / name, terrain)


def _painted(scene, camera, size=(200, 150)):
    frame = draw(scene, camera, size)
    return (frame.color == GREEN).all(axis=2), frame


def _pixels(camera, points, size=(200, 150)):
    matrix, rotation, translation = camera.to_opencv(size)
    return cv2.projectPoints(points, cv2.Rodrigues(rotation)[0], translation, matrix, None)[0].reshape(-1, 2)


def test_the_line_follows_the_ground_between_its_points_and_changes_no_depth():
    scene = hills(track=ht.Track([(-200, -150), (220, 100)], color=GREEN, width=5))
    camera = ht.Camera((0, -250, 900), (0, 0, 100))
    painted, frame = _painted(scene, camera)
    places = np.linspace(*scene.track.lines[0], 400)
    expected = _pixels(camera, np.column_stack([places, scene.terrain.height_at(*places.T)]))
    assert painted[tuple(np.rint(expected).astype(int).T[::-1])].mean() > 0.98
    assert np.linalg.norm(np.argwhere(painted)[:, None, ::-1] - expected, axis=2).min(axis=1).max() < 4
    np.testing.assert_array_equal(frame.depth, _painted(replace(scene, track=None), camera)[1].depth)


def test_a_ridge_hides_the_line_behind_it():
    ridge = ht.Terrain(150 * np.exp(-(np.arange(-30.0, 31) ** 2) / 30)[:, None].repeat(61, axis=1), 10)
    scene = bare(ridge, track=ht.Track([(-100, 200), (100, 200)], color=GREEN))
    behind, before = (_painted(scene, ht.Camera((0, y, 160), (0, 200, 0)))[0].sum() for y in (-400, 600))
    assert behind == 0
    assert before > 150


def test_the_trees_over_a_line_do_not_hide_it():
    land, track = ht.Terrain(np.zeros((41, 41)), 5), ht.Track([(-40, 0), (40, 0)], color=GREEN)
    camera = ht.Camera((0, -70, 70), (0, 0, 0))
    in_the_open, in_a_forest = (
        _painted(bare(land, track=track, scatter=scatter), camera)[0].sum()
        for scatter in ([], [ht.Scatter("conifer")])
    )
    assert in_a_forest == pytest.approx(in_the_open, rel=0.05) and in_the_open > 150


def test_a_line_that_runs_under_the_camera_is_whole_at_eye_level():
    scene = bare(ht.Terrain(np.zeros((41, 41)), 30), track=ht.Track([(0, -500), (0, 500)], color=GREEN))
    painted = _painted(scene, ht.Camera((0, 3, 2), (0, 100, 2)))[0]
    assert painted[77:, 99:101].all()
    assert not painted[:70].any()
    assert painted[80:].sum(axis=1).max() == 4
