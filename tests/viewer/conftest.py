import numpy as np
import pytest
from PIL import Image

from hexterra.cameras.views import compose
from hexterra.viewer.controls import Controls
from hexterra.viewer.origin import Origin
from hexterra.viewer.session import Session

SCENE = """\
format = 1  # A comment that must survive.
haze = 0.5
detail = 0

[terrain]
source = "hill.tif"
cell_size = 10

[materials.paint]
source = "paint"
tile_size = 150
relief = 0

[[layers]]
material = "paint"

[[layers]]
material = "cap.png"
height = [180, inf]

[cameras.south]
eye = [0, -700, 500]
target = [0, 0, 150]
"""


@pytest.fixture
def valley(tmp_path, monkeypatch):
    """A scene file of a 640 m hill with two textures. The working folder is another one."""
    folder = tmp_path / "scene"
    (folder / "paint").mkdir(parents=True)
    y, x = np.mgrid[-32:33, -32:33] * 10.0
    heights = 100 + 120 * np.exp(-(x**2 + y**2) / 150**2) + 0.05 * x
    Image.fromarray(heights.astype(np.float32)).save(folder / "hill.tif")
    noise = np.random.default_rng(0).integers(0, 120, (8, 8, 3), np.uint8) + np.uint8([0, 130, 0])
    Image.fromarray(noise).resize((64, 64)).save(folder / "paint" / "paint_color.png")
    Image.new("RGB", (8, 8), "white").save(folder / "cap.png")
    (folder / "valley.toml").write_text(SCENE)
    monkeypatch.chdir(tmp_path)
    return folder / "valley.toml"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def open_session():
    """Makes a session on a path. Its clock moves only when `session.clock.now` is changed."""

    def make(path, size=(160, 90), view=None, **options):
        origin = Origin([path] if path else [], options)
        session = Session(*compose(origin.scene, view=view, size=size), origin=origin, clock=Clock())
        session.controls = Controls(session)
        return session

    return make


@pytest.fixture
def session(valley, open_session):
    return open_session(valley)
