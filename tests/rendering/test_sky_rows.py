"""The sky is shaded only on the rows that show it, so the others must never read it."""

import numpy as np
import pytest

import hexterra as ht
from hexterra.rendering.gbuffer import GBuffer

SIZE = 200, 120
_X, _Y = np.meshgrid(*[np.linspace(-1, 1, 65)] * 2)
ISLAND = 160 - 260 * np.hypot(_X, _Y)
HOLED = np.where(np.hypot(_X, _Y + 0.3) < 0.1, np.nan, ISLAND)
SCENES = {
    "dry": (HOLED, {"water": False, "detail": 0}),
    "open sea": (HOLED, {"water": 0, "detail": 0, "clouds": 0.4}),
    "shallows at the edge": (np.maximum(ISLAND, -1), {"water": 0, "detail": 0}),
    "a little water": (400 - 200 * (_X + _Y), {"water": 60, "detail": 0}),
    "block": (HOLED, {"water": 0, "detail": 0, "block": True}),
}
CAMERAS = [
    ht.Camera((0, -1500, 300), (0, 0, 50)),
    ht.Camera((0, -300, 1500), (0, 0, 0)),
    ht.Camera((500, -500, 20), (0, 0, 0), roll=20),
    ht.Camera((0, -1300, -20), (0, 0, -40), 10),
]


@pytest.mark.parametrize("name", SCENES)
def test_a_frame_is_the_same_as_with_all_its_sky_shaded(name, monkeypatch):
    heights, options = SCENES[name]
    scene = ht.Scene(ht.Terrain(heights, 20), **options)
    dusk, up = ht.Scene(scene.terrain, sun=ht.Sun(0, 1), detail=0), ht.Camera((0, 0, 900), (0, 900, 1400))

    def frames():
        with ht.Renderer(SIZE) as renderer:
            for camera in CAMERAS:
                renderer.render(dusk, up)  # Its sky would show wherever the next frame left any.
                yield renderer.render(scene, camera).color

    skipping = list(frames())
    monkeypatch.setattr(GBuffer, "find_sky", lambda *_: None)
    np.testing.assert_array_equal(skipping, list(frames()))
