"""`fetch`, against a server on the loopback interface with real cloud-optimised GeoTIFFs."""

import re
import ssl
import subprocess
import threading
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import rasterio
from elevation_files import map_of, north_up, write
from typer.testing import CliRunner

from hexterra.cli.main import app
from hexterra.errors import HexterraError, InputError
from hexterra.terrain import download
from hexterra.terrain.fetch import _write, bounds_around, fetch
from hexterra.terrain.terrain import Terrain

# Laid out like the real tiles, with a sixth of the posts a side: name, west, south, columns.
TILES = [
    ("N49_00_E010", 10, 49, 600),
    ("N49_00_E011", 11, 49, 600),
    ("N50_00_E010", 10, 50, 400),
    ("S17_00_E179", 179, -17, 600),
    ("S17_00_W180", -180, -17, 600),
    ("S01_00_W001", -1, -1, 600),
    ("N49_00_E009", 9, 49, 200),  # Only in GLO-90.
]
INSIDE = (10.05, 49.85, 10.15, 49.95)


def ground_m(lon, lat):
    """Waves, but for an island in the tile south-west of (0, 0)."""
    island = np.maximum(500 - 2000 * np.hypot(lon + 0.5, lat + 0.5), 0)
    return np.where(np.abs(lat) < 2, island, 1000 + 300 * np.sin(np.radians(lon) * 360) * np.cos(7 * lat))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, files = tmp_path_factory.mktemp("tiles"), {}
    for place, west, south, columns in TILES:
        spacing_m, rows = (90, 200) if columns == 200 else (30, 600)
        name = f"Copernicus_DSM_COG_{spacing_m // 3}_{place}_00_DEM"
        transform = north_up(west - 0.5 / columns, south + 1 + 0.5 / rows, 1 / columns, 1 / rows)
        heights = np.float32(ground_m(*map_of((rows, columns), transform)))
        layout = {"blocksize": 128, "compress": "deflate", "tags": {"AREA_OR_POINT": "Point"}}
        files[f"/copernicus-dem-{spacing_m}m/{name}/{name}.tif"] = write(
            folder / name, heights, transform, "EPSG:4326", "COG", **layout
        ).read_bytes()
    return files


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        start, end = map(int, re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"]).groups())
        fault, whole = self.server.fault(self.path, start), self.server.files.get(self.path)
        if fault == "hang up":
            return
        if isinstance(fault, int) or whole is None:
            self.send_error(fault or 404)
            return
        body = whole[start : end + 1]
        self.send_response(200 if fault == "no ranges" else 206)
        self.send_header("Content-Range", f"bytes {start}-{start + len(body) - 1}/{len(whole)}")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", "2" if fault == "replaced" else "1")
        self.end_headers()
        self.server.sent.append(len(body))
        self.wfile.write({"cut short": body[: len(body) // 2], "garbage": b"?" * len(body)}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(files, monkeypatch):
    """The only server that any test here can reach. `fault(path, start)` says how a reply goes wrong."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.sent, server.fault = files, [], lambda path, start: None
        monkeypatch.setenv(
            "HEXTERRA_COPERNICUS_URL", f"http://127.0.0.1:{server.server_port}/copernicus-dem-30m/"
        )
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "RETRY_WAITS_S", (0, 0, 0))
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def fetched_and_true(path):
    with rasterio.open(path) as file:
        return file.read(1), ground_m(*map_of(file.shape, file.transform))


def test_a_small_area_costs_a_small_download(tmp_path, server, files, monkeypatch):
    totals, steps = [], []
    monkeypatch.setattr(
        "hexterra.terrain.fetch.progress", lambda _, total: totals.append(total) or nullcontext(steps.append)
    )
    fetched = fetch(INSIDE, tmp_path / "a.tif")
    np.testing.assert_allclose(*fetched_and_true(tmp_path / "a.tif"), atol=1e-3)
    assert (fetched.shape, fetched.missing) == ((61, 61), ())
    assert fetched.downloaded_bytes == sum(server.sent) < len(next(iter(files.values()))) / 8
    assert totals == [sum(steps)]
    assert totals[0] > 0


@pytest.mark.parametrize(
    ("bounds", "shape", "tolerance_m"),
    [
        ((10.7, 49.2, 11.4, 49.6), (241, 421), 1e-3),
        ((10.2, 49.8, 10.9, 50.3), (301, 421), 0.01),
        ((179.8, -16.6, -179.7, -16.4), (121, 301), 1e-3),
        ((-180.2, -16.6, -179.7, -16.4), (121, 301), 1e-3),
        ((10, 49, 11, 50), (600, 600), 1e-3),
    ],
    ids=["two tiles", "two spacings", "the antimeridian", "from the west", "exactly one tile"],
)
def test_borders_leave_no_seam(tmp_path, bounds, shape, tolerance_m):
    fetched = fetch(bounds, tmp_path / "a.tif")
    assert (fetched.shape, fetched.missing) == (shape, ())
    np.testing.assert_allclose(*fetched_and_true(tmp_path / "a.tif"), atol=tolerance_m)


@pytest.mark.parametrize(("east", "products"), [(9.99, ["90"]), (10.1, ["30", "90"])])
def test_a_withheld_tile_comes_from_the_90_m_product_and_says_so(tmp_path, east, products):
    arguments = ["fetch", "--bounds", f"9.9,49.4,{east},49.5", "-o", str(tmp_path / "a.tif")]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    np.testing.assert_allclose(*fetched_and_true(tmp_path / "a.tif"), atol=0.5)
    assert "N49_00_E009_00_DEM; it was taken from GLO-90" in result.stderr
    with rasterio.open(tmp_path / "a.tif") as file:
        assert re.findall(r"WorldDEM-(\d+) ©", file.tags()["TIFFTAG_COPYRIGHT"]) == products


def test_certifis_authorities_are_trusted_and_no_others(tmp_path, server, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = f"https://127.0.0.1:{server.server_port}/copernicus-dem-30m"
    with pytest.raises(HexterraError, match="certificate"):
        fetch(INSIDE, tmp_path / "a.tif", base_url=url)
    monkeypatch.setattr(download.certifi, "where", lambda: str(certificate))
    monkeypatch.setattr(download, "_tls_context", download._tls_context.__wrapped__)
    assert fetch(INSIDE, tmp_path / "a.tif", base_url=url).shape == (61, 61)


def test_a_missing_tile_off_a_coast_is_sea(tmp_path):
    fetched = fetch((-0.6, -0.6, 0.2, 0.2), tmp_path / "a.tif")
    assert (len(fetched.missing), fetched.missing_is_sea) == (3, True)
    np.testing.assert_allclose(*fetched_and_true(tmp_path / "a.tif"), atol=1e-3)


def test_a_missing_tile_inland_is_a_hole(tmp_path):
    fetched = fetch((11.9, 49.4, 12.1, 49.5), tmp_path / "a.tif")
    assert (fetched.missing, fetched.missing_is_sea) == (("Copernicus_DSM_COG_10_N49_00_E012_00_DEM",), False)
    heights, _ = fetched_and_true(tmp_path / "a.tif")
    assert np.isfinite(heights[:, :60]).all()
    assert np.isnan(heights[:, 60:]).all()


@pytest.mark.parametrize("fault", [503, 429, "hang up", "cut short"])
def test_a_passing_fault_is_retried(tmp_path, server, fault):
    faults = {}
    server.fault = lambda path, start: next(faults.setdefault(start, iter([fault, fault])), None)
    fetch(INSIDE, tmp_path / "a.tif")
    np.testing.assert_allclose(*fetched_and_true(tmp_path / "a.tif"), atol=1e-3)


@pytest.mark.parametrize(
    ("fault", "in_header"),
    [
        *[(fault, True) for fault in (500, 403, "hang up", "cut short", "no ranges", "garbage")],
        *[(fault, False) for fault in (500, 404, "hang up", "cut short", "replaced", "garbage")],
    ],
)
def test_a_lasting_fault_is_never_sea_and_spares_the_old_file(tmp_path, server, fault, in_header):
    server.fault = lambda path, start: fault if "E011" in path and (start == 0) == in_header else None
    (tmp_path / "a.tif").write_text("earlier")
    with pytest.raises(HexterraError, match="N49_00_E011"):
        fetch((10.9, 49.1, 11.1, 49.2), tmp_path / "a.tif")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("lacking_bytes", [1, 100, 5000])
def test_a_disk_that_fills_at_the_last_moment_spares_the_old_file(tmp_path, monkeypatch, lacking_bytes):
    resource = pytest.importorskip("resource")
    fetch(INSIDE, tmp_path / "a.tif")
    whole, limits = (tmp_path / "a.tif").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)

    def write_to_a_small_disk(*arguments):
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) - lacking_bytes, limits[1]))
        try:
            _write(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    monkeypatch.setattr("hexterra.terrain.fetch._write", write_to_a_small_disk)
    with pytest.raises(HexterraError, match="make room"):
        fetch(INSIDE, tmp_path / "a.tif")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [whole]


def test_the_open_sea_is_an_error(tmp_path):
    with pytest.raises(HexterraError, match="no tile there"):
        fetch((-30.2, 30.1, -30.1, 30.2), tmp_path / "a.tif")


@pytest.mark.parametrize(
    ("bounds", "name", "message"),
    [((0, 0, 60, 60), "a.tif", "limit"), ((0, 80, 1, 95), "a.tif", "degrees"), (INSIDE, "a.png", r"\.tif")],
)
def test_a_senseless_request_sends_nothing(tmp_path, server, bounds, name, message):
    with pytest.raises(InputError, match=message):
        fetch(bounds, tmp_path / name)
    assert not server.sent


def test_a_square_may_not_reach_the_pole():
    with pytest.raises(InputError, match="pole"):
        bounds_around(0, -89.9, 30)


def test_the_command_cuts_a_square_and_gives_credit(tmp_path):
    arguments = ["fetch", "--lon", "-179.99", "--lat", "-16.5", "--km", "30", "-o", str(tmp_path / "a.tif")]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    terrain = Terrain.open(tmp_path / "a.tif")
    assert terrain.size == pytest.approx((30_000, 30_000), abs=2 * 185)
    assert terrain.locate(-179.99, -16.5) == pytest.approx((0, 0), abs=185)
    with rasterio.open(tmp_path / "a.tif") as file:
        assert "© DLR e.V. 2010-2014" in file.tags()["TIFFTAG_COPYRIGHT"] in result.stdout
