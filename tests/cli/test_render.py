import numpy as np
import pytest
import rasterio
from PIL import Image

import hexterra as ht
from hexterra.rendering import still


def test_the_command_draws_what_the_library_draws(hexterra):
    status, out, _ = hexterra(
        "render dem.tif -o new/a.png --size 101x77 --eye -900,-900,800 --target 0,0,200 --fov 40 "
        "--sun 90,30 --pixel-error 1 --exaggeration 1.5 --depth d.npy --stats"
    )
    scene = ht.Scene(ht.Terrain.open("dem.tif", exaggeration=1.5), sun=ht.Sun(90, 30))
    frame = ht.render(
        scene, ht.Camera((-900, -900, 800), (0, 0, 200), 40), size=(101, 77), lod=ht.ErrorLod(1)
    )
    assert status == 0
    assert (np.asarray(Image.open("new/a.png")) == frame.color).all()
    assert (np.load("d.npy") == frame.depth).all()
    assert f"Triangles  {frame.triangles:,}" in out
    assert "geometry" in out and "shading" in out


def test_a_transparent_map_is_a_geotiff_with_alpha(hexterra):
    assert hexterra("render dem.tif -o map.tif --view top --size 80x40 --transparent")[0] == 0
    with rasterio.open("map.tif") as picture:
        assert picture.dataset_mask()[20, [0, 40]].tolist() == [0, 255]
        assert picture.xy(20, 40, offset="ul") == pytest.approx((10, 0), abs=1e-9)


def test_a_drape_and_water_reach_the_picture(hexterra):
    Image.new("RGB", (8, 8), "red").save("red.png")
    assert hexterra("render dem.tif -o a.png --view top --size 40x40 --drape red.png --water 200")[0] == 0
    picture = np.asarray(Image.open("a.png"))
    assert picture[20, 18].argmax() == 0 != picture[2, 2].argmax()
    assert "also an input" in hexterra("render dem.tif -o red.png --drape red.png")[2]


def test_a_camera_on_the_map_and_a_sun_by_the_clock(hexterra):
    line = "render dem.tif -o a.png --size 40x40 --stand 10,-0.009,900 --show shadow --fov 15 --stats"
    line += " --detail 0 --time "
    _, out, _ = hexterra(line + "2025-03-20T06:00Z")
    morning = np.asarray(Image.open("a.png"))[25:]
    assert "--eye 0.00,-995.17,952.70" in out.replace("-0.00", "0.00")
    assert morning[:, :15].mean() < 100 < 200 < morning[:, 25:].mean()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--output"),
        ("-o a.bmp", "end its name with"),
        ("-o a.jpg --transparent", "no transparency"),
        ("-o a.png --depth d.jpg", "Cannot save depth"),
        ("-o a.png --depth ./a.png", "another output"),
        ("-o dem.tif/a.png", "not a folder"),
        ("-o a.png --size 720p", "--size"),
        ("-o a.png --size 99999x2", "width"),
        ("-o a.png --sise 2x2", "--size"),
        ("-o a.png --fov wide", "--fov"),
        ("-o a.png --fov nan", "fov"),
        ("-o a.png --view senic", "scenic"),
        ("-o a.png --view top --eye 0,0,9", "only one"),
        ("-o a.png --target 0,0,9", "needs one place"),
        ("-o a.png --eye 1,2", "--eye"),
        ("-o a.png --stand 45,12,-1", "above the ground"),
        ("-o a.png --sun 20,240", "elevation"),
        ("-o a.png --time 2025-06-21T18:30", "no zone"),
        ("-o a.png --style dessert", "desert"),
        ("-o a.png --colormap virids", "viridis"),
        ("-o a.png --drape no.tif", "no.tif"),
        ("-o a.png --show normal", "normals"),
        ("-o a.png --pixel-error 0", "pixel error"),
        ("-o a.png", "absent.tif does not exist"),
    ],
)
def test_a_mistake_is_one_line_before_the_source_is_read(hexterra, options, message):
    status, out, errors = hexterra(f"render absent.tif {options}")
    assert (bool(status), out, errors.count("\n")) == (True, "", 1)
    assert message in errors


@pytest.mark.parametrize(
    "line",
    ["dem.tif -o ./dem.tif", "dem.tif -o a.png --depth link.png", ". -o dem.tif", "scene.toml -o dem.tif"],
)
def test_the_source_is_never_overwritten(hexterra, tmp_path, line):
    (tmp_path / "scene.toml").write_text('format = 1\nterrain.source = "dem.tif"')
    (tmp_path / "link.png").symlink_to("dem.tif")
    before = (tmp_path / "dem.tif").read_bytes()
    assert "also an input" in hexterra(f"render {line}")[2]
    assert (tmp_path / "dem.tif").read_bytes() == before


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (MemoryError, 1)])
def test_an_interrupted_render_leaves_the_old_picture(hexterra, tmp_path, monkeypatch, error, status):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(still, "render", fail)
    (tmp_path / "a.png").write_text("old")
    assert hexterra("render dem.tif -o a.png")[0] == status
    assert (tmp_path / "a.png").read_text() == "old"


def test_the_doctor_names_the_device_and_draws(hexterra):
    status, out, _ = hexterra("doctor")
    with ht.Renderer((1, 1)) as renderer:
        assert (status, renderer.device in out, "passed" in out) == (0, True, True)


def test_a_model_is_drawn_and_its_texture_is_never_replaced(hexterra, tmp_path):
    (tmp_path / "sign.obj").write_text(
        "mtllib sign.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
    )
    (tmp_path / "sign.mtl").write_text("newmtl red\nmap_Kd sign.png\n")
    Image.new("RGB", (4, 4), (200, 0, 0)).save(tmp_path / "sign.png")
    status, _, errors = hexterra("render sign.obj -o sign.png")
    assert status == 1
    assert "also an input" in errors
    assert hexterra("render sign.obj -o out.png --size 64x36 --show albedo")[0] == 0
    assert (np.asarray(Image.open(tmp_path / "out.png")) == (200, 0, 0)).all(axis=-1).sum() > 100


def _write_stations(folder):
    """On a map 400 pixels square, the first is at (40, 20), under a title."""
    (folder / "stations.csv").write_text("name,lon,lat\nCorner,9.992,0.009\nMiddle,10,0\n")
    return "render dem.tif --view top --style plain --vector stations.csv"


def test_a_point_under_the_title_is_pointed_out(hexterra, tmp_path, recwarn):
    line = _write_stations(tmp_path) + " --title Weather-stations"
    assert hexterra(f"{line} --size 800x400 -o wide.png")[0] == 0
    assert hexterra(f"{line} --size 400x400 -o map.tif")[0] == 0
    assert not [each for each in recwarn if "cover" in str(each.message)]
    with pytest.warns(UserWarning, match="cover 1 of the points of stations.csv"):
        hexterra(f"{line} --size 400x400 -o map.png")


def test_a_geotiffs_labels_do_not_give_way_to_a_title_that_it_lacks(hexterra, tmp_path):
    line = _write_stations(tmp_path) + " --size 400x400"
    hexterra(f"{line} --title Weather-stations -o titled.tif")
    hexterra(f"{line} --no-legend -o bare.tif")
    with rasterio.open("titled.tif") as titled, rasterio.open("bare.tif") as bare:
        assert (titled.read() == bare.read()).all()


def test_help_offers_no_value_for_a_switch(hexterra):
    out = hexterra("render --help")[1]
    assert "--transparent" in out and "<bool>" not in out
