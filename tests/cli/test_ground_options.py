import sys

import numpy as np
import pytest
from flags import parsed
from PIL import Image
from rasters import POSTS, hill, write_raster
from routes import LON_LAT, gpx, write_dem

import hexterra as ht
from hexterra.cli.main import main
from hexterra.cli.source import SceneFlags, open_source

SCENE = """format = 1
drape = "half.tif"
water = 910
[terrain]
source = "hill.tif"
[[layers]]
material = "grass"
[[layers]]
material = "sand"
mask = { source = "cover.tif", classes = [20] }
[[layers]]
material = "snow"
mask = "cover.tif"
"""


@pytest.fixture
def terrain(tmp_path):
    write_raster(tmp_path / "half.tif", np.full((3, 12, POSTS), 99, np.uint8))
    write_raster(tmp_path / "cover.tif", np.tile(np.arange(POSTS, dtype=np.uint8) // 5 * 5, (POSTS, 1)))
    return hill(tmp_path)


@pytest.mark.parametrize("legend", [True, False])
def test_the_command_draws_what_the_library_draws(terrain, tmp_path, monkeypatch, legend):
    monkeypatch.chdir(tmp_path)
    line = "hexterra render hill.tif -o a.png --size 240x160 --drape half.tif --colormap batlow --water 910"
    monkeypatch.setattr(sys, "argv", [*line.split(), *["--no-legend"] * (not legend)])
    with pytest.raises(SystemExit) as stopped:
        main()
    assert not stopped.value.code
    scene = ht.Scene(terrain, drape="half.tif", colormap="batlow", water=910)
    frame = ht.render(scene, size=(240, 160), legend=legend)
    assert (frame.without_legend is not None) == legend
    np.testing.assert_array_equal(Image.open("a.png"), frame.color)


def test_a_scene_file_finds_its_rasters_beside_it(terrain, tmp_path):
    (tmp_path / "scene.toml").write_text(SCENE)
    scene = ht.Scene.open(tmp_path / "scene.toml")
    assert (scene.water, scene.drape.source) == (910, tmp_path / "half.tif")
    sand, snow = (layer.mask.on(terrain).texels[0, :, 0] for layer in scene.layers[1:])
    assert np.flatnonzero(sand).tolist() == [20, 21, 22, 23, 24] and snow[-1] == 40

    (tmp_path / "scene.toml").write_text(SCENE.replace("classes", "class"))
    with pytest.raises(ht.HexterraError, match=r"layers\[1\].mask.class. Did you mean classes"):
        ht.Scene.open(tmp_path / "scene.toml")


def test_flags_make_the_overlays_of_a_figure(tmp_path):
    dem = write_dem(tmp_path / "dem.tif")
    for name in ("a.gpx", "b.gpx"):
        (tmp_path / name).write_text(gpx(LON_LAT), "utf-8")
    line = f"--data {dem} --colormap RdBu --color-range -5,9 --data-label m --contours 50"
    options = parsed(f"{line} --vector {tmp_path / 'a.gpx'} --vector {tmp_path / 'b.gpx'}", SceneFlags)
    scene = open_source([dem], options)
    raster, contours, *vectors = scene.overlays
    assert (raster.colormap, raster.vmin, raster.vmax, raster.label) == ("RdBu", -5, 9, "m")
    assert (scene.colormap, contours.interval) == (None, 50)
    assert [each.source.name for each in vectors] == ["a.gpx", "b.gpx"]
    assert tmp_path / "b.gpx" in set(scene.files) & set(scene.ground_files)
