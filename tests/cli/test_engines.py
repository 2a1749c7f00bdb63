import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hexterra as ht


def test_export_prints_the_figures_for_the_dialog(hexterra):
    Image.new("RGB", (4, 4)).save("mud.png")
    Path("a.toml").write_text('format = 1\n[terrain]\nsource = "dem.tif"\n[[layers]]\nmaterial = "mud.png"')
    status, output, _ = hexterra("export a.toml -o out --engine unity --posts 33 --exaggeration 2")
    summary = json.loads(Path("out/terrain.json").read_text())
    assert status == 0 and "33 × 33 posts" in output and "mud.png" in output
    assert "Flip Vertically: off" in output
    typed = output.partition("Terrain Size: ")[2].splitlines()[0].split(", ")
    assert list(map(float, typed)) == pytest.approx(summary["import"]["Terrain Size"], rel=1e-8)
    assert summary["height_range_m"] == list(ht.Terrain.open("dem.tif", exaggeration=2).height_range)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("export dem.tif -o out --engine unreal --posts 1025", "Unreal cannot take 1025 posts"),
        ("export dem.tif -o out --engine blender", "choose from unity, unreal, godot"),
        ("export dem.tif -o out.png", "folder"),
        ("shader -o out.txt", ".gdshaderinc for Godot"),
        ("generate -o out.jpg", ".tif, .png, .r16 or .exr"),
    ],
)
def test_a_mistake_is_one_line(hexterra, line, message):
    status, _, errors = hexterra(line)
    assert status == 1 and message in errors and errors.count("\n") == 1
    assert not list(Path().glob("out*"))


@pytest.mark.parametrize("name", ["land.png", "land.r16", "land.EXR"])
def test_a_generated_heightmap_opens_with_the_printed_scale(hexterra, name, monkeypatch):
    heights = np.random.default_rng(0).uniform(900, 3300, (9, 9)).astype(np.float32)
    monkeypatch.setattr("hexterra.terrain.generation.landscape._heights", lambda *_: heights)
    words = hexterra(f"generate -o {name} --posts 9")[1].partition("which is ")[2].split()
    options = {"cell_size": float(words[1])}
    if words[2:]:
        options |= {"height_range": list(map(float, words[3].split(",")))}
    again = ht.Terrain.open(name, **options)
    assert again.size == (15360, 15360)
    np.testing.assert_allclose(again.heights, heights, rtol=0, atol=0.02 if words[2:] else 0)


def test_shader_writes_the_language_of_its_suffix(hexterra):
    assert hexterra("shader -o shaders/tiling.hlsl")[0] == 0
    assert "void HexColor_float(" in Path("shaders/tiling.hlsl").read_text()
