"""`hexterra doctor` passes a good driver, and names what a bad one draws wrongly."""

import tempfile
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image

from hexterra.errors import DeviceError
from hexterra.gpu.device import Device
from hexterra.rendering import diagnostics

CHECKS = ["Ground", "Sky", "Water", "Model", "Scatter", "Depth"]


@cache
def _frames(draw=diagnostics.draw_test_scene):
    return draw()


@pytest.fixture(autouse=True)
def _temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_the_reference_is_what_is_drawn(profile, request):
    if profile == "llvmpipe" and request.config.getoption("--renew-goldens"):
        Image.fromarray(diagnostics.draw_test_scene()[0].color).save(diagnostics.REFERENCE, optimize=True)
    assert [label for label, text in diagnostics.diagnose() if text.startswith("passed")] == CHECKS


def _specks(frame):
    is_speck = (np.random.default_rng(0).random(frame.layer.shape) < 0.02) & (frame.layer == 0)
    return replace(frame, color=frame.color * ~is_speck[..., None])


def _dim_water(frame):
    return replace(frame, color=np.uint8(frame.color * np.where(frame.layer == 254, 0.92, 1)[..., None]))


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (_specks, "ground"),
        (_dim_water, "water"),
        (lambda frame: replace(frame, instance=np.minimum(frame.instance, 1)), "scatter"),
        (lambda frame: replace(frame, depth=1.01 * frame.depth), "depth"),
    ],
)
def test_a_fault_is_named_and_its_picture_kept(spoil, named, monkeypatch, tmp_path):
    direct, cached = _frames()
    monkeypatch.setattr(diagnostics, "draw_test_scene", lambda: [direct, spoil(cached)])
    with pytest.raises(DeviceError, match=f"wrongly: {named}\\.") as error:
        list(diagnostics.diagnose())
    (picture,) = tmp_path.glob("hexterra-doctor-*.png")
    assert str(picture) in str(error.value)


@pytest.mark.parametrize(
    ("names", "files", "unused"),
    [
        ({0: "llvmpipe"}, [], None),
        ({0: "Big GPU", 1: "llvmpipe"}, ["/dev/nvidia0"], "Big GPU; HEXTERRA_DEVICE=0"),
        ({1: "llvmpipe"}, ["/dev/nvidia0"], "/dev/nvidia0 is a GPU"),
    ],
)
def test_a_gpu_that_is_not_used_is_named(names, files, unused, monkeypatch):
    monkeypatch.setattr(diagnostics, "device", lambda: Device("llvmpipe", "4.5", 16384))
    monkeypatch.setattr(diagnostics, "device_names", lambda: names)
    monkeypatch.setattr(diagnostics, "_gpu_files", lambda: files)
    monkeypatch.setattr(diagnostics, "draw_test_scene", _frames)
    report = dict(diagnostics.diagnose())
    assert report["Unused"].startswith(unused) if unused else "Unused" not in report
