"""Small scenes and track files for the tests of flights and datasets."""

import numpy as np
from elevation_files import north_up, write
from grounds import rough

import hexterra as ht

RED, BLUE = (
    ht.Material(np.full((4, 4, 3), c, np.uint8), tiling=None) for c in ((190, 40, 30), (30, 70, 200))
)
LON_LAT = [(9.994, -0.006), (9.998, 0.004), (10.007, 0.005)]


def hills(seed=0, **settings):
    """600 m across and 200 m high: blue below 100 m, and red above."""
    terrain = ht.Terrain(rough((61, 61), np.random.default_rng(seed), 200), 10)
    return ht.Scene(terrain, [ht.Layer(BLUE), ht.Layer(RED, height=(100, None), noise=0)], **settings)


def write_dem(path):
    """A peak 2 km across, centred on 10° east on the equator."""
    rows, columns = np.mgrid[-10:11, -10:11]
    write(
        path,
        np.float32(500 * np.exp(-np.hypot(rows, columns) / 4)),
        north_up(9.9895, 0.0105, 0.001),
        "EPSG:4326",
    )
    return path


def gpx(*lines, namespace=' xmlns="http://www.topografix.com/GPX/1/1"'):
    segments = "".join(
        "<trkseg>\n"
        + "".join(f'<trkpt lat="{y}" lon="{x}"><ele>1</ele></trkpt>\n' for x, y in line)
        + "</trkseg>"
        for line in lines
    )
    return f'<?xml version="1.0"?>\n<gpx{namespace}><trk><name>Zürich</name>{segments}</trk></gpx>\n'
