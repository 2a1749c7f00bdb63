"""No output is cut short, and none replaces a file that it should not."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import rasterio
from PIL import Image
from routes import LON_LAT, gpx
from textures import noise

import hexterra as ht
from hexterra.errors import OutputError
from hexterra.files import atomic
from hexterra.files.outputs import check_outputs

SMALL = "--size 48x32"
MESH = "mesh dem.tif --max-error 20 --texture-size 16"
QUAD = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"


@pytest.fixture(autouse=True)
def _inputs(hexterra):
    Path("set").mkdir()
    for name in ("set/rock_color.png", "skin.png", "picture.png"):
        Image.fromarray(noise((16, 16))).save(name)
    Image.new("L", (8, 8), 200).save("mask.png")
    Path("rock.toml").write_text('format = 1\n[terrain]\nsource = "dem.tif"\n[[layers]]\nmaterial = "set"')
    Path("paint.mtl").write_text("newmtl a\nmap_Kd skin.png\n")
    Path("quad.obj").write_text("mtllib paint.mtl\nusemtl a\n" + QUAD)


def contents():
    """Every file and hidden folder below the working folder."""
    paths = (path for path in Path().rglob("*") if path.is_file() or path.name.startswith("."))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@contextmanager
def file_size_limit(size):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def assert_refused(hexterra, line, message):
    before = contents()
    status, _, errors = hexterra(line)
    assert (status, errors.count("\n")) == (1, 1)
    assert message in errors
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        *(f"render dem.tif {SMALL} -o out/a.{suffix}" for suffix in ("png", "jpg", "webp", "tif")),
        f"render dem.tif {SMALL} --view top -o out/a.tif",
        *(f"render dem.tif {SMALL} -o out/a.jpg --depth out/d.{suffix}" for suffix in ("tif", "npy", "png")),
        f"render dem.tif {SMALL} --view top -o out/a.jpg --depth out/d.tif",
        *(
            f"fly dem.tif {SMALL} --frames 2 -o out/a.{s}"
            for s in ("mp4", "mkv", "webm", "gif", "webp", "jpg")
        ),
        f"dataset dem.tif {SMALL} --views 1 --overwrite -o out",
        *(f"{MESH} --splat -o out/a.{suffix}" for suffix in ("glb", "gltf", "obj", "ply", "stl")),
        "smooth quad.obj -o out/a.obj",
        "bake set --size 32 -o out",
        f"compare quad.obj {SMALL} --supersample 1 -o out/a.jpg",
        *(f"generate --posts 17 -o out/a.{suffix}" for suffix in ("tif", "png")),
        "export rock.toml -o out --engine unity",
        "web dem.tif -o out",
        "web --module -o out",
    ],
)
def test_a_disk_that_fills_at_the_last_byte_leaves_every_earlier_file(hexterra, line):
    assert hexterra(line)[0] == 0
    outputs = [path for path in Path("out").rglob("*") if path.is_file()]
    numbers = [path.stat().st_ino for path in outputs]
    with file_size_limit(max(path.stat().st_size for path in outputs) - 1):
        assert_refused(hexterra, line, "Cannot write out")
    assert [path.stat().st_ino for path in outputs] == numbers  # Not even replaced by an equal file.
    assert hexterra(line)[0] == 0


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("failing", range(3))
def test_a_rename_that_fails_puts_the_earlier_files_back(monkeypatch, has_links, failing):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    for name in ("a.tif", "a.tif.ovr", "c.txt"):
        Path(name).write_text(f"earlier {name}")
    before, replace, calls = contents(), Path.replace, iter(range(9))
    monkeypatch.setattr(
        Path, "replace", lambda *paths: refuse() if next(calls) == failing else replace(*paths)
    )
    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(OutputError, match="Permission denied"):
        atomic.write_files([("a.tif", b"new"), ("b.txt", b"new"), ("c.txt", b"new")])
    assert contents() == before


def test_replacing_a_map_removes_what_gdal_derived_from_the_old_one(hexterra):
    line = f"render dem.tif {SMALL} --view top -o map.tif"
    hexterra(line)
    with rasterio.Env(TIFF_USE_OVR=True), rasterio.open("map.tif", "r+") as file:
        file.build_overviews([2])
    Path("map.tif.aux.xml").write_text("<PAMDataset/>")
    assert Path("map.tif.ovr").exists()
    hexterra(line)
    assert list(Path().glob("map*")) == [Path("map.tif")]


def test_the_next_write_removes_what_a_killed_process_left_but_spares_a_live_one():
    script = "from hexterra.files.atomic import *\nwith atomic_write('a.png') as p: p.touch(); input('\\n')"
    with subprocess.Popen(
        [sys.executable, "-uc", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        atomic.write_files([("b.txt", b"b")])
        assert len(list(Path().glob(".partial*/*.png"))) == 1
        other.kill()
    time.sleep(1)
    atomic.write_files([("b.txt", b"b")])
    assert not list(Path().glob(".*"))


SCENE = """format = 1
drape = "picture.png"
terrain.source = "outer.vrt"
track.source = "walk.gpx"
materials.spare.source = "spare.zip"
layers = [{ material = "set" }, { material = "sand", mask = "mask.png" }]
models = [{ mesh = "quad.obj" }]
"""
READ = "scene.toml outer.vrt dem.tif picture.png walk.gpx spare.zip set/rock_color.png mask.png"
READ += " quad.obj paint.mtl skin.png"


@pytest.fixture
def scene():
    from rasterio.shutil import copy

    copy("dem.tif", "outer.vrt", driver="VRT")
    Path("walk.gpx").write_text(gpx(LON_LAT))
    with zipfile.ZipFile("spare.zip", "w") as archive:
        archive.write("skin.png")
    Path("scene.toml").write_text(SCENE)
    return ht.Scene.open("scene.toml")


def test_a_scene_lists_the_files_that_it_read(scene):
    assert {path.resolve() for path in scene.files} == {Path(name).resolve() for name in READ.split()}


@pytest.mark.parametrize(
    "line",
    [
        *(f"render scene.toml -o {name}" for name in READ.split() if name.endswith((".png", ".tif"))),
        "render outer.vrt -o a.png --depth dem.tif",
        "render scene.toml --drape skin.png -o picture.png",
        "mesh scene.toml -o quad.obj",
        "compare set -o set/rock_color.png",
        "compare quad.obj -o skin.png",
        "compare icosahedron --material set -o set/rock_color.png",
        "smooth quad.obj -o paint.obj",
    ],
)
def test_no_command_replaces_a_file_that_it_reads(hexterra, scene, line):
    assert_refused(hexterra, line, "also an input")


@pytest.mark.filterwarnings("ignore:.*left out")
def test_no_function_replaces_a_file_that_it_reads_under_any_name(scene, monkeypatch):
    os.link("dem.tif", "hard.tif")
    for name in ("soft.gif", "soft.html", "f-0001.png", "soft.glb"):
        Path(name).symlink_to("mask.png")
    before, frame, material = contents(), ht.render(scene, size=(8, 8)), ht.Material.open("set")
    with monkeypatch.context() as moved:
        moved.chdir("set")
        for write in (
            lambda: frame.save("../hard.tif"),
            lambda: frame.save("rock_color.png"),
            lambda: frame.save("a.png", depth="../skin.png"),
            lambda: frame.save_depth("../dem.tif"),
            lambda: ht.fly(scene, "../soft.gif", frames=1),
            lambda: ht.fly(scene, "../f-%04d.png", frames=2),
            lambda: ht.export_mesh(scene, "../soft.glb"),
            lambda: ht.terrain_page(scene, "../soft.html"),
            lambda: ht.compare(material, "rock_color.png"),
        ):
            with pytest.raises(OutputError, match="also an input"):
                write()
    assert contents() == before


def test_files_are_told_apart_on_a_drive_that_numbers_them_all_zero(monkeypatch):
    stat = Path.stat
    monkeypatch.setattr(Path, "stat", lambda path, **k: os.stat_result((stat(path)[0], 0, *stat(path)[2:])))
    check_outputs(["skin.png"], ["dem.tif"])
    with pytest.raises(OutputError, match="also an input"):
        check_outputs(["set/../skin.png"], ["skin.png"])


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (f"{MESH} -o land.obj", "land.mtl"),
        (f"{MESH} -o land.obj", "land_material_0.png"),
        (f"{MESH} -o land.ply", "land_material_0.png"),
        (f"{MESH} --splat -o land.stl", "land_splat_0.png"),
        (f"{MESH} --splat -o land.glb", "land_splat.json"),
        ("smooth quad.obj -o land.obj", "land.mtl"),
        (f"fly dem.tif {SMALL} --frames 2 -o IMG.jpg", "IMG-0001.jpg"),
        ("bake set --size 16 -o .", "set_baked_BaseColor.png"),
    ],
)
def test_a_file_that_nobody_named_is_replaced_only_as_hexterra_left_it(hexterra, line, name):
    Path(name).write_text("mine")
    assert_refused(hexterra, line, f"{name} is not from hexterra")
    Path(name).unlink()
    assert hexterra(line)[0] == hexterra(line)[0] == 0
    if name.endswith((".png", ".jpg")):
        Image.open(name).load()
    Path(name).write_bytes(Path(name).read_bytes() + b"\nedited")
    assert_refused(hexterra, line, "has been edited")


@pytest.mark.parametrize("order", [("obj", "ply"), ("ply", "obj")])
def test_an_obj_and_a_ply_of_one_name_keep_their_own_textures(hexterra, order):
    for suffix in order * 2:
        assert (
            hexterra(f"mesh dem.tif --texture-size {16 if suffix == 'obj' else 32} -o land.{suffix}")[0] == 0
        )
    assert [ht.Model(f"land.{s}").shape.patches[0].part.image.width for s in ("obj", "ply")] == [16, 32]


def test_splat_maps_of_layers_that_are_gone_are_removed():
    terrain, sand = ht.Terrain.open("dem.tif"), ht.Material.builtin("sand")
    for count in (5, 2):
        layers = [ht.Layer(sand, (50 * n or None, None)) for n in range(count)]
        made = ht.export_mesh(ht.Scene(terrain, layers), "a.stl", texture_size=8, splat=True)
        assert set(Path().glob("a[._]*")) == set(made.files)


def test_a_finished_dataset_is_not_cut_or_deleted_by_mistake(hexterra):
    line = f"dataset dem.tif {SMALL} -o views"
    hexterra(f"{line} --views 3")
    assert_refused(hexterra, f"{line} --views 2", "holds 3 views")
    assert_refused(hexterra, f"{line} --poses views/transforms.json --overwrite", "also an input")
    assert_refused(hexterra, f"{line} --drape views/images/00002.png --views 1 --overwrite", "also an input")
    assert len(json.loads(Path("views/transforms.json").read_text())["frames"]) == 3


@pytest.mark.parametrize(
    "line", ["web --module -o x.gdshader", "web dem.tif -o x.glb", "bake set -o x.png", "dataset -o x.zip"]
)
def test_a_files_name_does_not_become_a_folder(hexterra, line):
    assert_refused(hexterra, line, "as a file")
    assert not Path(line.split()[-1]).exists()


def test_a_folders_name_may_have_a_dot(hexterra):
    assert hexterra("web --module -o example.org/")[0] == hexterra("web --module -o example.org")[0] == 0
    assert hexterra("web --module -o v1.2")[0] == 0


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no named pipes among its files")
def test_only_a_regular_file_is_replaced(hexterra):
    os.mkfifo("pipe.png")
    assert_refused(hexterra, "render dem.tif -o pipe.png", "a folder or a device")
    shutil.copy("skin.png", "real.png")
    Path("link.png").symlink_to("real.png")
    hexterra(f"render dem.tif {SMALL} -o link.png")
    assert Path("link.png").is_symlink() and Image.open("real.png").size == (48, 32)
