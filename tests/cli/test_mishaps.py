"""What every command does with odd names, damaged files and Ctrl-C."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from textures import noise

import hexterra as ht
from hexterra.export.texture import bake
from hexterra.files import atomic
from hexterra.gpu.device import run
from hexterra.gpu.textures import read

SMALL = "--size 48x32"
COMMANDS = [
    (f"render {SMALL}", "dem.tif", ".png"),
    (f"fly {SMALL} --frames 2", "dem.tif", ".gif"),
    ("mesh", "dem.tif", ".stl"),
    ("smooth --level 2", "ball.obj", ".obj"),
    (f"compare {SMALL} --supersample 1", "ball.obj", ".png"),
    ("web --compare", "noise.png", ".html"),
]
each_command = pytest.mark.parametrize(("command", "source", "suffix"), COMMANDS)


@pytest.fixture(autouse=True)
def _inputs(hexterra):
    ht.icosahedron().export("ball.obj")
    Image.fromarray(noise((32, 32))).save("noise.png")


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


def is_one_line(result, *words):
    status, _, errors = result
    return status == 1 and errors.count("\n") == 1 and all(word in errors for word in words)


@each_command
def test_odd_names(hexterra, command, source, suffix):
    odd = "~é'[1]&%" + Path(source).suffix  # The ~ names nobody's home.
    shutil.copy(source, odd)
    assert hexterra(f"{command} -o -ü{suffix} {odd}")[0] == 0
    assert Path(f"-ü{suffix}").stat().st_size


@each_command
@pytest.mark.parametrize("kept", [0, 0.2])
def test_a_file_that_is_empty_or_cut_short(hexterra, command, source, suffix, kept):
    os.truncate(source, int(kept * Path(source).stat().st_size))
    assert is_one_line(hexterra(f"{command} {source} -o out{suffix}"), source)


@each_command
def test_ctrl_c_at_the_last_moment_leaves_nothing(hexterra, monkeypatch, command, source, suffix):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = contents()
    monkeypatch.setattr(atomic.Path, "replace", interrupt)
    assert hexterra(f"{command} {source} -o out{suffix}")[0] == 130
    assert contents() == before


def test_smooth_replaces_neither_its_model_nor_its_texture(hexterra):
    Path("flat.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n")
    shutil.copy("noise.png", "out_material_0.png")
    before = contents()
    assert is_one_line(hexterra("smooth ball.obj -o ball.obj"), "also an input")
    assert is_one_line(hexterra("smooth flat.obj --texture out_material_0.png -o out.obj"), "also an input")
    assert contents() == before


def test_ctrl_c_stops_a_bake_between_its_parts(hexterra, monkeypatch):
    def run_then_interrupt(work):
        run(work)
        raise KeyboardInterrupt

    reads = []
    monkeypatch.setattr(bake, "_PART_SIDE", 16)
    monkeypatch.setattr(bake, "read", lambda *arguments: reads.append(1) or read(*arguments))
    monkeypatch.setattr(bake, "run", run_then_interrupt)
    assert hexterra("bake noise.png --size 64 -o sheet")[0] == 130
    assert len(reads) == 1


def test_info_does_not_call_a_model_damaged(hexterra):
    assert is_one_line(hexterra("info ball.obj"), "a model")


def test_a_name_that_is_too_long(hexterra):
    assert is_one_line(hexterra(f"bake noise.png --size 16 -o {'long' * 99}"), "longlong")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
@pytest.mark.parametrize(("command", "source"), [("info", "dem.tif"), ("smooth -o out.stl", "ball.obj")])
def test_a_name_in_latin_1_is_not_called_damaged(hexterra, command, source):
    name = shutil.copy(source, os.fsdecode(b"caf\xe9") + source)
    assert is_one_line(hexterra(f"{command} {name}"), "rename")


def test_standing_on_a_lake(hexterra):
    place = "--water 200 --stand 9.992,0.008"
    assert ",202.00 --target" in hexterra(f"render dem.tif {SMALL} {place} --stats -o a.png")[1]
    assert is_one_line(hexterra(f"render dem.tif {place},0 -o a.png"), "stand higher")
    assert is_one_line(hexterra("fly dem.tif --water 200 --eye 900,900,150 -o a.gif"), "under the water")


@pytest.mark.parametrize("view", ["overview", "scenic", "top"])
def test_each_view_of_a_model_frames_the_model(view):
    seen = ht.render("ball.obj", view=view, size=(48, 32), outputs=("layer",)).layer == 253
    assert seen.mean() > 0.2
    assert not np.concatenate([seen[0], seen[-1], seen[:, 0], seen[:, -1]]).any()
