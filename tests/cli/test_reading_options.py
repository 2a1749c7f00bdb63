"""Each reading option has a keyword, a flag and a scene-file key."""

import numpy as np
import pytest
from elevation_files import hills, write_utm
from flags import parsed
from PIL import Image

import hexterra as ht
from hexterra.cli.source import open_source
from hexterra.errors import InputError


def scene_file(folder, terrain, top=""):
    (folder / "a.toml").write_text(f"format = 1\n{top}\n[terrain]\n{terrain}")
    return folder / "a.toml"


def test_packing_flip_and_columns(tmp_path):
    Image.fromarray(np.uint8([[(0, 1, 0), (0, 1, 1)], [(0, 2, 0), (0, 2, 1)]])).save(tmp_path / "a.png")
    (tmp_path / "a.csv").write_text("a,b,c\n5,0,0\n6,9,0\n7,0,9\n8,9,9\n")
    for name, keys, flags, expected in [
        (
            "a.png",
            "rgb_base = 0\nrgb_step = 0.5\nflip = true",
            "--rgb-base 0 --rgb-step 0.5 --flip",
            [[256, 256.5], [128, 128.5]],
        ),
        ("a.csv", 'columns = ["b", 3, "a"]', "--columns b,3,a", [[7, 8], [5, 6]]),
    ]:
        assert (
            ht.Scene.open(scene_file(tmp_path, f'source = "{name}"\n{keys}')).terrain.heights.tolist()
            == expected
        )
        assert open_source([tmp_path / name], parsed(flags)).terrain.heights.tolist() == expected


def test_a_drapes_bands(tmp_path):
    terrain = write_utm(tmp_path / "a.tif", np.float32(100 + hills(4, 4)))
    drape = write_utm(tmp_path / "b.tif", np.uint8([np.full((4, 4), level) for level in (10, 20, 30)]))
    for scene in (
        ht.Scene(ht.Terrain.open(terrain), drape=ht.Drape(drape, bands=(3, 1, 2))),
        ht.Scene.open(scene_file(tmp_path, 'source = "a.tif"', 'drape = "b.tif"\ndrape_bands = [3, 1, 2]')),
        open_source([terrain], parsed(f"--drape {drape} --drape-bands 3,1,2")),
    ):
        assert scene.drape.on(scene.terrain).texels[0, 0].tolist() == [30, 10, 20, 255]
    with pytest.raises(InputError, match="give both"):
        parsed("--drape-bands 3,1,2")


def test_a_scene_file_cannot_allow_itself_the_network(tmp_path):
    write_utm(tmp_path / "a.tif", np.float32(100 + hills(4, 4)))
    path = scene_file(tmp_path, 'source = "a.tif"\nallow_network = true')
    with pytest.raises(InputError, match="--allow-network"):
        ht.Scene.open(path)
    assert not ht.Scene.open(path, allow_network=False).terrain.allow_network
    assert open_source([path], parsed("--allow-network")).terrain.allow_network
