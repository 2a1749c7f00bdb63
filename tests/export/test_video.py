import sys
from dataclasses import replace
from itertools import count

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageSequence
from routes import hills

import hexterra as ht
from hexterra.export.batch.job import Job

CAMERA = ht.Camera((0, -450, 420), (0, 0, 100))


@pytest.fixture(scope="module")
def scene():
    return hills()


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_a_video_of_an_odd_size_plays_with_the_stills_colours(scene, suffix, tmp_path):
    path = tmp_path / f"out{suffix}"
    made = ht.fly(scene, path, CAMERA, frames=3, fps=24, size=(641, 361))
    with av.open(path) as file:
        stream = file.streams.video[0]
        frames = list(file.decode(stream))
        assert (stream.codec_context.colorspace, stream.codec_context.color_range) == (
            1,
            1,
        )  # BT.709, limited.
    assert [frame.time for frame in frames] == pytest.approx(np.arange(3) / 24, abs=1e-3)
    assert made.size == (frames[0].width, frames[0].height) == (642, 362)

    # Decoded by the standard's own formulas, as a player would.
    y, cb, cr = (
        (frames[0].to_ndarray(format="yuv444p").astype(float) - [[[16]], [[128]], [[128]]])
        * 255
        / [[[219]], [[224]], [[224]]]
    )
    played = np.dstack([y + 1.5748 * cr, y - 0.1873 * cb - 0.4681 * cr, y + 1.8556 * cb])
    still = ht.render(scene, CAMERA, size=made.size, supersample=1, outputs=("layer",))
    for label in (0, 1, 255):
        inside = cv2.erode((still.layer == label).astype(np.uint8), np.ones((9, 9))) > 0
        assert abs((played - still.color)[inside].mean(axis=0)).max() < 1.5
    assert abs(played - still.color).mean() < 3


def test_numbered_pictures_are_a_renderers_frames_under_a_moving_sun(scene, tmp_path):
    suns = ht.Sun(100, 10), ht.Sun(200, 50)
    made = ht.fly(
        scene, tmp_path / "new" / "%02d.png", CAMERA, follow="still", frames=3, size=(65, 49), sun=suns
    )
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["00.png", "01.png", "02.png"]
    for path, sun in zip(made.files, (suns[0], ht.Sun(150, 30), suns[1]), strict=True):
        with ht.Renderer((65, 49), cache="unlit") as renderer:
            frame = renderer.render(replace(scene, sun=sun), CAMERA)
        np.testing.assert_array_equal(Image.open(path), frame.color)
    with pytest.raises(ht.HexterraError, match=r"02\.png is left from a longer run"):
        ht.fly(scene, tmp_path / "new" / "%02d.png", frames=2)


def test_a_gif_lasts_as_long_as_was_asked(scene, tmp_path):
    ht.fly(scene, tmp_path / "a.gif", seconds=0.2, fps=30, size=(64, 48))
    with Image.open(tmp_path / "a.gif") as loop:
        durations_ms = [frame.info["duration"] for frame in ImageSequence.Iterator(loop)]
    assert (len(durations_ms), sum(durations_ms)) == (6, 200)


@pytest.mark.parametrize("name", ["a.mp4", "a.webp", "a.png"])
def test_an_interrupted_run_leaves_the_earlier_one_alone(scene, name, tmp_path, monkeypatch):
    ht.fly(scene, tmp_path / name, frames=2, size=(64, 48))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    draw, calls = Job.result, count()

    def interrupted(*arguments):
        if next(calls) == 2:
            raise KeyboardInterrupt
        return draw(*arguments)

    monkeypatch.setattr(Job, "result", interrupted)
    with pytest.raises(KeyboardInterrupt):
        ht.fly(scene, tmp_path / name, CAMERA, frames=50, size=(64, 48))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("module", "name", "scheduler", "extra"),
    [("av", "a.mp4", None, "video"), ("distributed", "a.gif", "unused", "cluster")],
)
def test_a_missing_extra_is_reported_before_the_source_is_read(
    module, name, scheduler, extra, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ht.HexterraError, match=rf'pip install "\.\[{extra}\]"'):
        ht.fly("no such file.tif", tmp_path / name, scheduler=scheduler)


def test_far_textures_do_not_shimmer_on_a_slow_approach():
    """Smooth motion has no second difference. Unfiltered, the fine noise would have one of 90 levels."""
    fine = np.random.default_rng(0).integers(0, 128, (256, 256), np.uint8)
    noise = fine + fine[:8, :8].repeat(32, axis=0).repeat(32, axis=1)
    scene = ht.Scene(ht.Terrain(np.zeros((9, 9)), 1000), [ht.Layer(ht.Material(noise, tile_size=30))])
    eyes = np.array([0, -200, 40]) * 0.998 ** np.arange(12)[:, None]
    with ht.Renderer((160, 120)) as renderer:
        frames = [renderer.render(scene, ht.Camera(eye, (0, 0, 0)), show="albedo") for eye in eyes]
    far = (frames[0].depth > 200) & (frames[0].depth < 3000)
    levels = np.array([frame.color[far, 1] for frame in frames], float)
    assert levels.std() > 5
    assert np.diff(levels, 2, axis=0).std() < 1.5


@pytest.mark.parametrize("role", ["source", "drape"])
def test_a_loop_does_not_replace_a_picture_that_it_is_made_from(tmp_path, role):
    Image.fromarray(np.eye(8, dtype=np.uint8) * 200).save(path := tmp_path / "a.webp", lossless=True)
    before = path.read_bytes()
    source = path if role == "source" else ht.Scene(ht.Terrain(np.eye(5), 10), drape=path)
    with pytest.raises(ht.HexterraError, match="also an input"):
        ht.fly(source, path, frames=2, size=(16, 16))
    assert path.read_bytes() == before
