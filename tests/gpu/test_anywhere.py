"""Without a display, from threads and forks, and for a long time."""

import ctypes
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from drawn import bare, draw
from grounds import rough

import hexterra as ht
from hexterra.files.memory import return_freed_memory
from hexterra.gpu.device import run
from hexterra.gpu.llvmpipe import release_scenes
from hexterra.gpu.textures import blank_texture, target

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs EGL, fork and /proc")
SIZE = (64, 48)
_PR_SET_THP_DISABLE = 41
CAMERA = ht.Camera((0, -500, 600), (0, 0, 100))
_SCENE = """
import numpy as np, hexterra as ht
grey = ht.Layer(ht.Material(np.full((4, 4, 3), 128, np.uint8)))
scene = ht.Scene(ht.Terrain(np.random.default_rng(0).normal(size=(9, 9)), 10), [grey])
"""
# What the loader says on a machine that lacks the library.
_NO_EGL = """
import glcontext
def refuse(name):
    raise Exception("libEGL.so not loaded")
glcontext.get_backend_by_name = refuse
"""


@pytest.fixture(scope="module")
def scene():
    return bare(ht.Terrain(rough((50, 60), np.random.default_rng(0)), 10))


def _python(code, *arguments, **variables):
    headless = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, env=headless | variables, capture_output=True, text=True, timeout=120)


def _command(*arguments, before="", **variables):
    return _python(f"{before}\nfrom hexterra.cli.main import main; main()", *arguments, **variables)


@on_linux
def test_with_no_display_the_doctor_draws_and_names_the_device():
    done = _command("doctor")
    assert done.returncode == 0, done.stderr
    assert ht.Renderer(SIZE).device[:8] in done.stdout


@on_linux
@pytest.mark.parametrize(
    "lack", [{"before": _NO_EGL}, {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}], ids=["library", "driver"]
)
def test_without_egl_help_works_and_drawing_says_what_to_install(lack, tmp_path):
    assert "render" in _command("--help", **lack).stdout
    done = _command("render", "-o", str(tmp_path / "out.png"), **lack)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert "apt-get install" in done.stderr
    assert not list(tmp_path.iterdir())


def test_closing_one_renderer_leaves_another_unchanged(scene):
    with ht.Renderer(SIZE) as survivor:
        before = survivor.render(scene, CAMERA)
        with ht.Renderer((30, 70)) as other:
            other.render(bare(ht.Terrain(np.ones((5, 5)), 100)), CAMERA)
        np.testing.assert_array_equal(survivor.render(scene, CAMERA).color, before.color)
    assert before.color.std() > 5
    with pytest.raises(ht.HexterraError, match="closed"):
        other.render(scene, CAMERA)


def test_threads_get_the_same_pictures(scene):
    cameras = [ht.Camera((x, -500, 600), (0, 0, 100)) for x in range(-600, 600, 50)]
    with ht.Renderer(SIZE) as renderer, ThreadPoolExecutor(4) as threads:
        expected = [renderer.render(scene, camera).color for camera in cameras]
        shared = threads.map(lambda camera: renderer.render(scene, camera).color, cameras)
        own = threads.map(lambda camera: draw(scene, camera, SIZE, show="shaded").color, cameras)
        np.testing.assert_array_equal([list(shared), list(own)], [expected, expected])


@on_linux
def test_a_forked_child_draws_the_same_picture_or_says_why_not():
    code = """
import multiprocessing
def in_child():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(picture).get(60)
def picture():
    try:
        return ht.render(scene, size=(32, 24), show="normals").color.tobytes()
    except ht.HexterraError as error:
        return str(error)
print(in_child() == picture())
print(in_child())
"""
    done = _python(_SCENE + code)
    same, refusal = done.stdout.splitlines()
    assert same == "True"
    assert "spawn" in refusal


@pytest.fixture
def no_huge_pages():
    """The kernel makes huge pages in the background, and each pass adds up to 16 MB that nobody allocated."""
    prctl = ctypes.CDLL(None).prctl
    prctl.argtypes = ctypes.c_int, *[ctypes.c_ulong] * 4
    prctl(_PR_SET_THP_DISABLE, 1, 0, 0, 0)
    yield
    prctl(_PR_SET_THP_DISABLE, 0, 0, 0, 0)


def _use():
    """Megabytes resident, and open files."""
    # llvmpipe keeps the textures of finished work, and more of them on a busy machine.
    run(lambda: release_scenes(target(blank_texture((512, 512), 4, "uint8"))))
    return_freed_memory()  # How much of it the allocator keeps depends on the tests that ran before.
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return np.array([pages * os.sysconf("SC_PAGE_SIZE") / 1e6, len(list(Path("/proc/self/fd").iterdir()))])


def _levels_off(picture, count):
    first, readings = picture(0), []
    for number in range(count):
        picture(number)
        if number % (count // 100) == 0:
            readings.append(_use())
    # Single readings jump by up to 20 MB and fall back. A leak would raise the lowest ones too.
    grown_mb, opened = np.min(readings[85:], axis=0) - np.min(readings[10:25], axis=0)
    assert grown_mb < 8
    assert opened <= 0
    np.testing.assert_array_equal(picture(0), first)


@on_linux
def test_memory_and_files_level_off_over_a_thousand_frames(scene, no_huge_pages):
    with ht.Renderer(SIZE, ht.ErrorLod(6)) as renderer:
        _levels_off(lambda n: renderer.render(scene, ht.Camera((n, -500, 600), (0, 0, 100))).color, 1000)


@on_linux
def test_memory_and_files_level_off_over_three_hundred_renderers(scene, no_huge_pages):
    _levels_off(lambda n: draw(scene, CAMERA, (128, 96), ht.ErrorLod(12), "shaded").color, 300)
