"""Each export is read back as its engine reads it, by the formulas in that engine's source."""

import json
import tracemalloc
from dataclasses import replace

import numpy as np
import OpenEXR
import pytest
from PIL import Image
from textures import noise

import hexterra as ht
from hexterra.export.engines import export, grid
from hexterra.export.engines.export import ENGINES
from hexterra.files.signature import signed

GREY = ht.Material(np.full((4, 4, 3), 128, np.uint8), relief=0, name="grey")


def grey(terrain, **options):
    return ht.Scene(terrain, [ht.Layer(GREY)], detail=0, **options)


def hills(shape=(40, 57), cell_size=(10, 14), **options):
    """No mirror image or turn of it is like it."""
    south, east = np.indices(shape) / np.reshape(shape, (2, 1, 1))
    heights = 900 + 300 * east - 120 * south + 60 * np.sin(7 * east + 3 * south**2)
    return ht.Terrain(heights, cell_size, **options)


def bands(terrain, count=3):
    """A scene whose layers are equal bands of height, and the heights at which they start."""
    starts = np.linspace(*terrain.pyramid.height_range, count, endpoint=False)
    layers = [
        ht.Layer(GREY, height=(start if start > starts[0] else None, None), noise=0) for start in starts
    ]
    return ht.Scene(terrain, layers, detail=0), starts * terrain.exaggeration


def exported(source, folder, **options):
    ht.export_terrain(source, folder, **options)
    return json.loads((folder / "terrain.json").read_text())


def picture(path):
    return np.asarray(Image.open(path))


def raw_levels(path, rows, columns):
    return np.fromfile(path, "<u2").reshape(rows, columns).astype(float)


def step_m(summary):
    return np.ptp(summary["height_range_m"]) / 65535


def assert_in_bands(weights, z, starts):
    """The strongest layer is the one for the post's height, but for posts within a metre of a border."""
    clear = np.abs(z[..., None] - starts[1:]).min(axis=2) > 1
    assert clear.mean() > 0.8
    np.testing.assert_array_equal(weights.argmax(axis=2)[clear], (np.digitize(z, starts[1:]))[clear])
    assert (weights.sum(axis=2) == 255).all()


@pytest.mark.parametrize("name", ["heightmap.png", "heightmap.r16"])
def test_the_heightmap_opens_again_as_the_source(name, tmp_path):
    terrain = hills(exaggeration=1.5)
    summary = exported(grey(terrain), tmp_path)
    raw = {"shape": summary["shape"]} if name.endswith(".r16") else {}
    figures = {"cell_size": summary["cell_size_m"], "height_range": summary["height_range_m"]}
    again = ht.Terrain.open(tmp_path / name, **figures, **raw)
    assert again.size == pytest.approx(terrain.size) and summary["size_m"] == list(terrain.size)
    np.testing.assert_allclose(again.heights, 1.5 * terrain.heights, rtol=0, atol=0.6 * step_m(summary))


@pytest.mark.parametrize(("posts", "shape"), [(None, (40, 57)), (113, (79, 113)), (20, (14, 20))])
def test_eight_layers_line_up_with_the_heights_across_strips(posts, shape, tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "_STRIP_POSTS", shape[1] * shape[0] // 3)
    scene, starts = bands(hills(), 8)
    summary = exported(scene, tmp_path, posts=posts)
    z = summary["height_range_m"][0] + picture(tmp_path / "heightmap.png") * step_m(summary)
    x, y = np.meshgrid(np.linspace(-280, 280, shape[1]), np.linspace(273, -273, shape[0]))
    np.testing.assert_allclose(z, scene.terrain.height_at(x, y), rtol=0, atol=step_m(summary))
    assert_in_bands(np.dstack([picture(tmp_path / each["weights"]) for each in summary["layers"]]), z, starts)


def test_a_mask_of_single_posts_lands_on_those_posts(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "_STRIP_POSTS", 700)
    mask = np.random.default_rng(0).random((40, 57)) < 0.3
    layers = [ht.Layer(GREY), ht.Layer(GREY, mask=mask.astype(np.float32), noise=0)]
    summary = exported(ht.Scene(hills(cell_size=30), layers, detail=0), tmp_path)
    np.testing.assert_array_equal(picture(tmp_path / summary["layers"][1]["weights"]) > 127, mask)


def test_unity_puts_the_ground_and_its_splat_maps_in_place(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "_STRIP_POSTS", 1500)
    scene, starts = bands(hills(), 8)
    summary = exported(scene, tmp_path, engine="unity")
    figures = summary["import"]
    side, size, corner = figures["Resolution"], figures["Terrain Size"], figures["Position"]
    assert side == 65 and figures["Flip Vertically"] is False

    def world(count):  # Its x is east and its z north. Row 0 lies at the least z.
        return np.meshgrid(*(corner[axis] + np.linspace(0, size[axis], count) for axis in (0, 2)))

    levels = raw_levels(tmp_path / "heightmap.raw", side, side)
    heights = corner[1] + levels / 65536 * size[1]
    np.testing.assert_allclose(heights, scene.terrain.height_at(*world(side)), atol=0.6 * step_m(summary))
    assert (tmp_path / "heightmap.r16").read_bytes() == (tmp_path / "heightmap.raw").read_bytes()
    # A picture's bottom row is its texture's row 0.
    np.testing.assert_array_equal(picture(tmp_path / "heightmap.png")[::-1], levels)
    splat = np.dstack([picture(tmp_path / name)[::-1] for name in summary["splatmaps"]])
    assert splat.shape == (64, 64, 8)
    assert_in_bands(splat, scene.terrain.height_at(*world(64)), starts)


def test_unreal_puts_the_ground_in_place(tmp_path):
    terrain = hills((70, 130))
    summary = exported(grey(terrain), tmp_path, engine="unreal")
    figures = summary["import"]
    cells = int(figures["Section Size"].partition("x")[0]) * int(figures["Sections Per Component"][0])
    columns, rows = (count * cells + 1 for count in figures["Number of Components"])
    assert [columns, rows] == figures["Overall Resolution"] and columns == 127
    local_y, local_x = np.indices((rows, columns))
    local_z = (raw_levels(tmp_path / "heightmap.r16", rows, columns) - 32768) / 128
    local = np.dstack([local_x - (columns - 1) / 2, local_y - (rows - 1) / 2, local_z])
    east, south, up = np.moveaxis(figures["Location"] + local * figures["Scale"], 2, 0) / 100
    np.testing.assert_allclose(up, terrain.height_at(east, -south), rtol=0, atol=0.6 * step_m(summary))


def test_terrain3d_puts_the_ground_and_its_control_map_in_place(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "_STRIP_POSTS", 1500)
    heights = hills().heights.copy()
    heights[:10, :20] = np.nan
    scene, _ = bands(ht.Terrain(heights, (10, 14)), 8)
    summary = exported(scene, tmp_path, engine="godot")
    figures = summary["import"]
    (columns, rows), (low, high) = figures["R 16 Size"], figures["R 16 Range"]
    south, east = figures["Vertex Spacing"] * np.indices((rows, columns))
    expected = scene.terrain.height_at(east - east.max() / 2, south.max() / 2 - south)
    holes = np.isnan(expected)
    z = low + raw_levels(tmp_path / "heightmap.r16", rows, columns) / 65535 * (high - low)
    np.testing.assert_allclose(z[~holes], expected[~holes], rtol=0, atol=0.6 * step_m(summary))
    assert (columns, rows) == (57, 55)

    control = OpenEXR.File(str(tmp_path / "control.exr")).channels()["R"].pixels.view(np.uint32)
    base, overlay, blend = control >> 27, control >> 22 & 31, control >> 14 & 255
    shares = np.eye(8)[base] * (255 - blend[..., None]) + np.eye(8)[overlay] * blend[..., None]
    weights = np.dstack([picture(tmp_path / layer["weights"]) for layer in summary["layers"]])
    np.testing.assert_array_equal(shares, weights)
    assert blend.any() and holes.any()
    np.testing.assert_array_equal(control & 0x3FFF, 4 * holes)


def test_holes_are_spanned_and_listed(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "_STRIP_POSTS", 300)  # Whole strips have no ground.
    whole = hills().heights
    heights = whole.copy()
    heights[20:23, 30:33] = heights[:11] = np.nan
    summary = exported(bands(ht.Terrain(heights, 10))[0], tmp_path)
    np.testing.assert_array_equal(picture(tmp_path / summary["holes"]), 255 * np.isnan(heights))
    z = summary["height_range_m"][0] + picture(tmp_path / "heightmap.png") * step_m(summary)
    np.testing.assert_allclose(z[11:], whole[11:], atol=5)
    assert (sum(picture(tmp_path / layer["weights"]) for layer in summary["layers"]) == 255).all()


def test_level_ground_has_a_range_that_can_be_typed(tmp_path):
    summary = exported(grey(ht.Terrain(np.full((2, 2), 70.0), 5)), tmp_path)
    assert summary["height_range_m"] == [70, 71] and not picture(tmp_path / "heightmap.png").any()


@pytest.mark.parametrize("engine", ENGINES)
def test_textures_are_as_each_engine_wants_them(engine, tmp_path):
    height, roughness = noise((16, 16)), noise((16, 16), seed=1)
    bumpy = replace(GREY, height=height, roughness=roughness, name="../my rock")
    layers = [ht.Layer(bumpy, tint=(2, 1, 0)), ht.Layer(GREY, slope=(20, None))]
    first, second = exported(ht.Scene(hills(), layers, detail=0), tmp_path, engine=engine)["layers"]
    assert (first["material"], first["weights"]) == ("../my rock", "weights/0_my_rock.png")
    found = {ending: picture(tmp_path / name) for ending, name in first["textures"].items()}
    color, ones = np.full((16, 16, 3), (176, 128, 0)), np.ones((16, 16))  # Twice the linear red of 128.
    plain = {"BaseColor": color, "Roughness": roughness, "Displacement": height}
    expected = {
        None: plain | {"NormalGL": bumpy.normal},
        "unreal": plain | {"NormalDX": bumpy.normal * [1, -1, 1] + [0, 255, 0]},
        "unity": {
            "BaseColor": color,
            "NormalGL": bumpy.normal,
            "MaskMap": np.dstack([0 * ones, 255 * ones, height, 255 - roughness]),
        },
        "godot": {
            "AlbedoHeight": np.dstack([color, height]),
            "NormalRoughness": np.dstack([bumpy.normal, roughness]),
        },
    }
    np.testing.assert_equal(found, expected[engine])
    if engine == "godot":
        assert {picture(tmp_path / name).shape for name in second["textures"].values()} == {(16, 16, 4)}


@pytest.mark.parametrize(
    ("engine", "shape", "cell_m", "expected"),
    [
        ("unity", (1000, 700), 1, (1025, 1025)),
        ("unity", (3, 9), 1, (33, 33)),
        ("unreal", (1025, 1025), 1, (1009, 1009)),
        ("unreal", (513, 2049), 1, (505, 2017)),
        ("unreal", (256, 511), 1, (256, 511)),
        ("godot", (300, 517), 1, (300, 517)),
        ("godot", (11, 21), 500, (51, 101)),
        ("godot", (101, 101), 0.1, (41, 41)),
    ],
)
def test_the_default_size_is_the_nearest_that_the_engine_takes(engine, shape, cell_m, expected):
    assert ENGINES[engine].grid(ht.Terrain(np.zeros(shape), cell_m), None).shape == expected


def test_every_size_for_unreal_is_whole_components():
    unreal, terrain = ENGINES["unreal"], ht.Terrain(np.zeros((10, 27)), 1)
    assert {127, 253, 505, 1009, 2017, 4033, 8129} <= set(unreal.sizes)
    for posts in unreal.sizes:
        figures = unreal.import_figures(unreal.grid(terrain, posts), (0, 1))
        cells = int(figures["Section Size"].partition("x")[0]) * int(figures["Sections Per Component"][0])
        assert [count * cells + 1 for count in figures["Number of Components"]] == figures[
            "Overall Resolution"
        ]
        assert figures["Overall Resolution"][0] == posts and max(figures["Number of Components"]) <= 32


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("unread.tif", {"engine": "unity", "posts": 1024}, "Unity cannot take 1024.*nearest is 1025"),
        ("unread.tif", {"engine": "unity", "posts": 8193}, "nearest is 4097"),
        ("unread.tif", {"engine": "unreal", "posts": 1025}, "Unreal cannot take 1025.*1009"),
        ("unread.tif", {"engine": "godot", "posts": 16385}, "2 to 16384"),
        ("unread.tif", {"posts": 40000}, "2 to 32768"),
        ("unread.tif", {"posts": 64.5}, "posts"),
        ("unread.tif", {"engine": "Unity3D"}, "Did you mean 'unity'"),
        ("unread.tif", {"haze": 0}, "no option 'haze'"),
        ("icosahedron", {}, "is a model"),
        (hills(cell_size=100), {"engine": "godot", "posts": 33}, "0.25 to 100 m apart.*Give 57 to"),
        (hills(cell_size=1e5), {"engine": "godot"}, "--bounds"),
        (hills((2, 300)), {"engine": "godot", "posts": 33}, "narrower than one cell"),
        (hills((2, 300)), {"engine": "unity"}, "times as long"),
    ],
)
def test_what_an_engine_cannot_take_is_refused(source, options, message, tmp_path):
    with pytest.raises(ht.HexterraError, match=message):
        ht.export_terrain(source, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_what_is_left_out_is_named(tmp_path):
    scene = grey(hills(cell_size=2000), colormap="viridis")
    with pytest.warns(UserWarning, match="leaves out the scene's colormap"), pytest.warns(match="100 km"):
        ht.export_terrain(scene, tmp_path, engine="unity")


def test_memory_does_not_grow_with_the_size(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "_STRIP_POSTS", 2**12)
    scene, peaks = bands(hills())[0], []
    for posts in (128, 512):  # Their strips are of one size.
        tracemalloc.start()
        ht.export_terrain(scene, tmp_path, posts=posts, engine="godot")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 512**2


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.fixture
def earlier(tmp_path):
    """The files of an export for Unity in `tmp_path`, and one of the user's."""
    ht.export_terrain(bands(hills())[0], tmp_path, engine="unity")
    (tmp_path / "textures/mine.png").write_text("mine")
    return contents(tmp_path)


def test_a_new_export_removes_only_the_last_ones_unedited_files(earlier, tmp_path):
    (tmp_path / "weights/2_grey.png").write_text("painted")
    written = ht.export_terrain(bands(hills(), 1)[0], tmp_path)
    names = {path.relative_to(tmp_path).as_posix() for path in written.files}
    assert contents(tmp_path).keys() == names | {"textures/mine.png", "weights/2_grey.png"}
    assert "heightmap.raw" in earlier.keys() - names


@pytest.mark.parametrize("name", ["heightmap.r16", "weights/1_grey.png", "terrain.json", "control.exr"])
def test_a_file_that_is_edited_or_the_users_own_is_not_replaced(name, earlier, tmp_path):
    (tmp_path / name).write_bytes(edited := earlier.get(name, b"") + b" ")
    with pytest.raises(ht.HexterraError, match=f"{name} is not from hexterra"):
        ht.export_terrain(bands(hills())[0], tmp_path, engine="godot")
    assert contents(tmp_path) == earlier | {name: edited}


def test_the_source_is_neither_replaced_nor_removed(earlier, tmp_path):
    with pytest.raises(ht.HexterraError, match="also an input"):
        ht.export_terrain(tmp_path / "heightmap.png", tmp_path, layers=[ht.Layer(GREY)])
    ht.export_terrain(tmp_path / "heightmap.raw", tmp_path, layers=[ht.Layer(GREY)])
    assert (tmp_path / "heightmap.raw").read_bytes() == earlier["heightmap.raw"]


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_a_failure_leaves_the_earlier_export(error, earlier, tmp_path, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr(export, "weight_strips", fail)
    with pytest.raises((KeyboardInterrupt, ht.HexterraError)):
        ht.export_terrain(bands(hills((9, 9)))[0], tmp_path)
    assert contents(tmp_path) == earlier


def test_a_list_of_files_cannot_reach_outside_its_folder(earlier, tmp_path):
    listed = {"../heightmap.raw": json.loads(earlier["terrain.json"])["files"]["heightmap.raw"]}
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/terrain.json").write_bytes(signed(json.dumps({"files": listed}).encode(), ".json"))
    ht.export_terrain(bands(hills(), 1)[0], tmp_path / "inner")
    assert (tmp_path / "heightmap.raw").exists()
