"""The look, pinned. After a change that is meant, look at the pictures and run `pytest --renew-goldens`."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

import hexterra as ht

SIZE = (256, 160)
FOLDER = Path(__file__).parent
DIFFS = FOLDER.parents[1] / "out" / "golden"


@cache
def _land():
    return ht.generate(seed=3, posts=257)


def _standing(x, y, height_m, target):
    return ht.Camera((x, y, _land().height_at(x, y) + height_m), (*target, _land().height_at(*target)))


def _lake_m():
    return float(np.percentile(_land().heights, 22))


def _drape():
    rows, columns = np.indices((64, 64))
    return np.dstack([4 * columns, 4 * rows, 200 * ((rows // 8 + columns // 8) % 2)]).astype(np.uint8)


def _walk():
    turn = np.linspace(0, 5, 40)
    return ht.Track([np.column_stack([np.cos(turn), np.sin(turn)]) * 0.3 * _land().size[0]])


def _air():
    width_m, top_m = _land().size[0], _land().height_range[1]
    return ht.Camera((-0.05 * width_m, -0.48 * width_m, top_m + 0.03 * width_m), (0, 0, 0.45 * top_m))


def _masked():
    grass, sand, rock = map(ht.Material.builtin, ("grass", "sand", "rock"))
    layers = [ht.Layer(grass), ht.Layer(sand, mask=_drape()[..., 2] > 0), ht.Layer(rock, slope=(40, 90))]
    return ht.Scene(_land(), layers)


def _figure():
    lake = shapely.Point(-1500, -1500).buffer(1200) - shapely.Point(-1300, -1500).buffer(400)
    change = np.where(_land().heights > np.median(_land().heights), np.gradient(_land().heights)[0], np.nan)
    overlays = [ht.Raster(change, colormap="RdBu"), ht.Vector(lake, fill="gold"), ht.Contours(500)]
    return ht.Scene(_land(), overlays=overlays)


PICTURES = {
    "air": lambda: ht.render(_land(), _air(), size=SIZE, supersample=1),
    "block": lambda: ht.render(_land(), size=SIZE, water=_lake_m(), track=_walk()),
    "eye-level": lambda: ht.render(_land(), _standing(-2600, -2900, 2, (-2500, -2700)), size=SIZE),
    "dusk": lambda: ht.render(_land(), _air(), size=SIZE, sun=ht.Sun(330, 2)),
    "desert": lambda: ht.render(_land(), _standing(-900, -1500, 150, (0, 0)), size=SIZE, style="desert"),
    "water": lambda: ht.render(_land(), _air(), size=SIZE, water=_lake_m(), sun=ht.Sun(10, 30)),
    "drape": lambda: ht.render(_land(), _air(), size=SIZE, drape=_drape()),
    "mask": lambda: ht.render(_masked(), _air(), size=SIZE, supersample=1),
    "model": lambda: ht.render(ht.icosahedron(), size=SIZE),
    "figure": lambda: ht.render(_figure(), size=SIZE, legend=False),
    "map": lambda: ht.render(_land(), view="top", size=(160, 160), colormap="batlow"),
}


def _reduced(picture):
    return np.asarray(Image.fromarray(picture).reduce(8), int)


@pytest.mark.parametrize("name", PICTURES)
def test_the_look_is_unchanged(name, profile, request):
    drawn, path = PICTURES[name]().color, FOLDER / f"{name}.png"
    if profile == "llvmpipe" and request.config.getoption("--renew-goldens"):
        Image.fromarray(drawn).save(path, optimize=True)
    golden = np.asarray(Image.open(path))
    difference = abs(drawn.astype(int) - golden)
    if profile == "gpu":  # Anisotropic filtering changes the finest detail, so blocks of pixels are compared.
        difference = abs(_reduced(drawn) - _reduced(golden))
    mean, worst = difference.mean(), np.percentile(difference, 99)
    if mean > (1.5 if profile == "gpu" else 0.5) or worst > (14 if profile == "gpu" else 6):
        DIFFS.mkdir(parents=True, exist_ok=True)
        amplified = np.minimum(8 * abs(drawn.astype(int) - golden), 255).astype(np.uint8)
        Image.fromarray(np.hstack([golden, drawn, amplified])).save(DIFFS / path.name)
        pytest.fail(
            f"It differs by {mean:.2f} on average, and {worst:.0f} in places: see {DIFFS / path.name}."
        )
