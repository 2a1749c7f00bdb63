"""Flights through a scene that changes."""

import numpy as np
import pytest
from drawn import bare
from PIL import Image

import hexterra as ht

LEVEL = ht.Terrain(np.zeros((9, 9)), 100)
ABOVE = ht.Camera((0, 0, 900), (0, 0, 0), ortho_height=800)


def film(source, folder, **options):
    video = ht.fly(source, folder / "f.png", ABOVE, follow="still", size=(80, 80), frames=3, fps=1, **options)
    return np.array([Image.open(file) for file in video.files])


def test_a_function_gives_each_frame_its_scene_with_one_colour_range(tmp_path):
    def scene(seconds):
        depths = np.full((2, 2), 10.0 + seconds if seconds else np.nan)  # At first there is no flood.
        depths[0] = 10 if seconds else np.nan
        return ht.Scene(
            LEVEL, overlays=[ht.Raster(depths, colormap=["black", "white"])], caption=f"{seconds}"
        )

    frames = film(scene, tmp_path, show="albedo", legend=False)
    np.testing.assert_allclose(frames[1:, 70, 60, 0], [127, 255], atol=1)
    assert frames[1:, 5, 70].max() == 0 < frames[0, 5, 70].min()
    assert (frames[1, 6:24, 6:30] != frames[2, 6:24, 6:30]).any()


def test_default_colours_stay_when_another_overlay_appears(tmp_path):
    west = np.array([[1, np.nan], [2, np.nan]])

    def scene(seconds):
        later = [ht.Raster(10 * west[:, ::-1], colormap="viridis")] if seconds else []
        return ht.Scene(LEVEL, overlays=[ht.Raster(west), *later])

    frames = film(scene, tmp_path, show="albedo", legend=False)
    assert frames[:, 75, 3].tolist() == [[127, 39, 4]] * 3  # The top of Oranges.


def test_a_colour_map_keeps_its_range_as_the_ground_changes(tmp_path):
    def scene(seconds):
        return ht.Scene(ht.Terrain(np.full((9, 9), 100 * seconds), 100), colormap=["black", "white"])

    np.testing.assert_allclose(film(scene, tmp_path, legend=False)[:, 40, 40, 0], [0, 127, 255], atol=2)


def test_a_track_grows_behind_its_marker(tmp_path):
    scene = bare(LEVEL, track=ht.Track([(-300, 0), (300, 0)], color=(0, 255, 0), width=2))
    is_green = (film(scene, tmp_path, grow=True, show="albedo")[:, 40] == (0, 255, 0)).all(axis=2)
    assert [np.flatnonzero(row).max() for row in is_green] == [12, 42, 72]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [(lambda seconds: None, {}, "NoneType at 0 s"), (bare, {"processes": 2}, "in this process alone")],
)
def test_a_function_that_cannot_be_filmed_is_refused(function, options, message, tmp_path):
    with pytest.raises(ht.HexterraError, match=message):
        film(function, tmp_path, **options)
