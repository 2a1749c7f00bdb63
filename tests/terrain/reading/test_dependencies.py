"""The files that a raster reads: all are listed, a change to any is noticed, and none is out of bounds."""

import gzip
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from elevation_files import hills, read, write, write_utm, write_vrt
from rasterio.vrt import WarpedVRT

import hexterra as ht
from hexterra.errors import InputError
from hexterra.scene.overlays import Drape
from hexterra.terrain.reading import files_read

HEIGHTS = np.float32(500 + 300 * hills())


def behind_a_vrt(folder, heights):
    write_vrt(folder / "inner.vrt", write_utm(folder / "a.tif", heights).name)
    return "inner.vrt", ["inner.vrt", "a.tif"]


def in_a_zip(folder, heights):
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.write(write_utm(folder / "loose.tif", heights), "tiles/a.tif")
    return f"/vsizip/{folder}/a.zip/tiles/a.tif", ["a.zip"]


def gzipped(folder, heights):
    (folder / "a.tif.gz").write_bytes(gzip.compress(write_utm(folder / "loose.tif", heights).read_bytes()))
    return f"/vsigzip/{folder}/a.tif.gz", ["a.tif.gz"]


def in_netcdf(folder, heights):
    rasterio.shutil.copy(write_utm(folder / "loose.tif", heights), folder / "a.nc", driver="netCDF")
    return 'NETCDF:"a.nc":Band1', ["a.nc"]


def with_a_header(folder, heights):
    write_utm(folder / "a.bil", heights, driver="EHdr")
    return "a.bil", ["a.bil", "a.hdr", "a.prj"]


def behind_a_label(folder, heights):
    write_utm(folder / "a.ers", heights, driver="ERS")
    return "a.ers", ["a.ers", "a"]


@pytest.mark.parametrize("store", [behind_a_vrt, in_a_zip, gzipped, in_netcdf, with_a_header, behind_a_label])
def test_a_source_at_any_depth_is_listed_and_its_change_is_seen(tmp_path, store):
    name, parts = store(tmp_path, HEIGHTS)
    path = write_vrt(tmp_path / "outer.vrt", name)
    expected = {tmp_path / part for part in ("outer.vrt", *parts)}
    for _ in ("read", "from the cache"):
        assert set(ht.Terrain.open(path).files) == set(files_read(path)) == expected
    store(tmp_path, HEIGHTS + 100)
    np.testing.assert_array_equal(ht.Terrain.open(path).heights, HEIGHTS + 100)


def test_objects_drapes_and_masks_know_their_files(tmp_path):
    xarray = pytest.importorskip("xarray")
    path = write_vrt(tmp_path / "a.vrt", write_utm(tmp_path / "a.tif", HEIGHTS).name)
    with rasterio.open(path) as dataset:
        assert ht.Terrain(dataset).files == files_read(dataset) == (path, tmp_path / "a.tif")
    assert Drape(path).files == ht.Mask(path).files == (path, tmp_path / "a.tif")
    xarray.DataArray(HEIGHTS, dims=("y", "x"), name="z").to_netcdf(tmp_path / "b.nc")
    with xarray.open_dataarray(tmp_path / "b.nc") as array:
        assert ht.Terrain(array, 30).files == (tmp_path / "b.nc",)
    assert ht.Terrain(HEIGHTS, 30).files == files_read(HEIGHTS) == files_read(tmp_path / "absent.tif") == ()


def test_listing_needs_no_gdal(tmp_path):
    write_vrt(tmp_path / "a.vrt", write_utm(tmp_path / "a.tif", HEIGHTS).name)
    code = "import sys, hexterra.terrain.reading as r; "
    code += "sys.exit(len(r.files_read(sys.argv[1:])) != 2 or 'rasterio' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "a.vrt", tmp_path]).returncode == 0


def write_raw_vrt(path, name):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        '<VRTDataset rasterXSize="50" rasterYSize="40"><VRTRasterBand dataType="Float32" band="1" '
        f'subClass="VRTRawRasterBand"><SourceFilename relativeToVRT="1">{name}</SourceFilename>'
        "</VRTRasterBand></VRTDataset>"
    )
    return path


def test_a_raw_band_keeps_to_raw_files_in_its_own_folder(tmp_path):
    pack = tmp_path / "pack"
    for name in ("pack/data/a.raw", "pack/notes.txt", "pack/.private/a.raw", "other.raw"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        HEIGHTS.tofile(tmp_path / name)
    (pack / "link.raw").symlink_to(tmp_path / "other.raw")
    np.testing.assert_array_equal(read(write_raw_vrt(pack / "a.vrt", "data/a.raw")), HEIGHTS)
    for name in ("../other.raw", tmp_path / "other.raw", "link.raw", ".private/a.raw", "notes.txt"):
        for path in (write_raw_vrt(pack / "a.vrt", name), write_vrt(pack / "outer.vrt", "a.vrt")):
            with pytest.raises(InputError, match="bytes of"):
                read(path)


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.asc", "a.img", "a"])
def test_a_vrt_under_another_name_is_refused(tmp_path, name):
    HEIGHTS.tofile(tmp_path / "heights.raw")
    for path in (write_raw_vrt(tmp_path / name, "heights.raw"), write_vrt(tmp_path / "outer.vrt", name)):
        with pytest.raises(InputError, match="not what its name says"):
            read(path)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves one GeoTIFF on the loopback interface, and records each request."""
    content = write_utm(tmp_path / "served.tif", HEIGHTS).read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            self.send_response(200 if self.path.endswith(".tif") else 404)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "3")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def nested(folder, url):
    return write_vrt(folder / "a.vrt", write_vrt(folder / "inner.vrt", url).name)


def zipped(folder, url):
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.write(write_vrt(folder / "inner.vrt", url), "inner.vrt")
    return write_vrt(folder / "a.vrt", f"/vsizip/{folder}/a.zip/inner.vrt")


def warped(folder, url):
    with rasterio.open(write_utm(folder / "local.tif", HEIGHTS)) as local, WarpedVRT(local) as view:
        rasterio.shutil.copy(view, folder / "a.vrt", driver="VRT")
    (folder / "a.vrt").write_text((folder / "a.vrt").read_text().replace(">local.tif<", f">{url}<"))
    return folder / "a.vrt"


def as_a_mask_band(folder, url):
    write_vrt(folder / "a.tif.msk", url)
    return write_utm(folder / "a.tif", HEIGHTS)


def as_overviews(folder, url):
    (folder / "a.tif.aux.xml").write_text(
        f'<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{url}</MDI></Metadata>'
        "</PAMDataset>"
    )
    return write_utm(folder / "a.tif", HEIGHTS)


def web_service(folder, url):
    (folder / "a.xml").write_text(f"<GDAL_WMTS><GetCapabilitiesUrl>{url}</GetCapabilitiesUrl></GDAL_WMTS>")
    return folder / "a.xml"


REMOTE = {
    "url": lambda folder, url: write_vrt(folder / "a.vrt", url),
    "vsicurl": lambda folder, url: write_vrt(folder / "a.vrt", f"/vsicurl/{url}"),
    "remote zip": lambda folder, url: write_vrt(folder / "a.vrt", f"/vsizip//vsicurl/{url}.zip/a.tif"),
    "opendap": lambda folder, url: write_vrt(folder / "a.vrt", f'NETCDF:"{url}":z'),
    "connection": lambda folder, url: write_vrt(folder / "a.vrt", f"WMS:{url}"),
    "crs": lambda folder, url: write_vrt(folder / "a.vrt", "served.tif", crs=url),
    "service behind a vrt": lambda folder, url: write_vrt(folder / "a.vrt", web_service(folder, url).name),
    **{each.__name__: each for each in (nested, zipped, warped, as_a_mask_band, as_overviews, web_service)},
}


@pytest.mark.parametrize("form", REMOTE)
def test_no_file_makes_a_request(tmp_path, server, form):
    path, terrain = REMOTE[form](tmp_path, f"{server.url}/a.tif"), ht.Terrain.open(tmp_path / "served.tif")
    assert files_read(path)[0] == path
    for use in (
        ht.Terrain.open,
        lambda path: Drape(path).on(terrain),
        lambda path: ht.Mask(path).on(terrain),
    ):
        with pytest.raises(InputError):
            use(path)
    assert not server.requests


def test_an_open_vrt_and_a_crs_make_no_request(tmp_path, server):
    with pytest.raises(InputError, match="crs is"):
        ht.Terrain.open(tmp_path / "served.tif", crs=server.url)
    with (
        rasterio.open(nested(tmp_path, f"{server.url}/a.tif")) as dataset,
        pytest.raises(InputError, match="network"),
    ):
        ht.Terrain(dataset)
    assert not server.requests


def test_the_user_can_allow_the_network(tmp_path, server):
    path = nested(tmp_path, f"{server.url}/a.tif")
    terrain = ht.Terrain.open(path, allow_network=True)
    np.testing.assert_array_equal(terrain.heights, HEIGHTS)
    assert terrain.storage.key is None
    assert Drape(path).on(terrain).texels[..., 3].all()


def test_a_raw_band_that_was_cut_short_is_refused(tmp_path):
    HEIGHTS[:-1].tofile(tmp_path / "a.raw")
    with pytest.raises(InputError, match="cut short"):
        read(write_raw_vrt(tmp_path / "a.vrt", "a.raw"))


def test_another_pictures_world_file_is_no_sidecar(tmp_path):
    path = write(tmp_path / "site.tif", HEIGHTS)
    (tmp_path / "site.pgw").write_text("1\n0\n0\n-1\n0\n0\n")
    assert ht.Terrain.open(path).files == (path,)
