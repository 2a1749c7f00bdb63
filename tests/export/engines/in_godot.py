"""The exports in Godot 4 itself. `make test-godot` runs these; GODOT names the program."""

import base64
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from displays import virtual_display
from PIL import Image
from tiled_reference import CORNER, SIDE, TILES, material, mean_error, rendered

import hexterra as ht
from hexterra.export.engines.landscape import write_landscape
from hexterra.export.engines.shader import write_shader

# The light function shows the normal that Godot makes of NORMAL_MAP, encoded so as to survive sRGB output.
_SHOW_NORMAL = """void light() {
    vec3 encoded = 0.5 + 0.5 * NORMAL;
    DIFFUSE_LIGHT = pow((encoded + 0.055) / 1.055, vec3(2.4));
}"""


def godot(folder, function, job, *flags, **environment):
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / "job.json").write_text(json.dumps(job))
    shutil.copy(Path(__file__).with_suffix(".gd"), folder)
    own_folders = {f"XDG_{kind}_HOME": str(folder / ".home") for kind in ("CACHE", "CONFIG", "DATA")}
    done = subprocess.run(
        [os.environ["GODOT"], *flags, "--audio-driver", "Dummy", "--script", "in_godot.gd", "--", function],
        cwd=folder,
        env=os.environ | own_folders | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0 and "ERROR" not in done.stderr, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("method", "driver", "tolerance"), [("forward_plus", "Vulkan", 1), ("gl_compatibility", "OpenGL", 2)]
)
def test_the_include_draws_what_the_renderer_does(method, driver, tolerance, tmp_path):
    """Compatibility blends colours before it decodes their sRGB."""
    source = material()
    write_shader(include := tmp_path / "hex_tiling.gdshaderinc")
    Image.fromarray(source.color).save(tmp_path / "color_map.png")
    Image.fromarray(source.normal).save(tmp_path / "normal_map.png")
    example = "\n".join(re.findall(r"(?m)^//   (.*)", include.read_text()))
    placed = example.replace("UV * 8.0", f"vec2({CORNER[0]}, {-CORNER[1] - TILES}) + UV * {TILES}")
    placed = placed.replace("_anisotropic", "")  # With that filter, llvmpipe 22 draws seams at cell borders.
    shaders = {
        "example": example,
        "color": placed.replace("spatial;", "spatial; render_mode unshaded;"),
        "normal": re.sub(r"ALBEDO = .*", "ALBEDO = vec3(1.0); SPECULAR = 0.0;", placed) + _SHOW_NORMAL,
    }
    for name, text in shaders.items():
        (tmp_path / f"{name}.gdshader").write_text(text)
    with virtual_display(320, 240) as display:
        output = godot(tmp_path, "draw_shader", {"side": SIDE}, "--rendering-method", method, DISPLAY=display)
    assert driver in output
    errors = [
        mean_error(np.asarray(Image.open(tmp_path / f"{name}.png").convert("RGB")), expected)
        for name, expected in zip(("color", "normal"), rendered(source), strict=True)
    ]
    assert max(errors) < tolerance


@pytest.fixture(scope="module")
def land():
    return ht.generate(3, 65)


def test_rays_meet_the_heightmap_where_the_terrain_is(land, tmp_path):
    terrain = ht.Terrain(land.heights[:40], 30)
    summary = ht.export_terrain(terrain, tmp_path / "export", engine="godot", detail=0).summary
    rows, columns = np.random.default_rng(0).integers(1, (39, 64), (200, 2)).T
    places = np.column_stack(terrain.place_of(columns + 1e-5, rows + 2e-5))
    godot(tmp_path, "probe_terrain", {"places": places.tolist()}, "--headless")
    found = json.loads((tmp_path / "found.json").read_text())
    step_m = np.ptp(summary["height_range_m"]) / 65535
    np.testing.assert_allclose(found, terrain.heights[rows, columns], rtol=0, atol=step_m)


def test_the_images_load_unchanged(land, tmp_path):
    heights = land.heights.copy()
    heights[:9, :9] = np.nan
    summary = ht.export_terrain(ht.Terrain(heights, 100), tmp_path, engine="godot", detail=0).summary
    write_landscape(tmp_path / "land.exr", 3, 65)
    textures = [name for layer in summary["layers"] for name in layer["textures"].values()]
    godot(tmp_path, "load_images", {"images": ["control.exr", "land.exr", *textures]}, "--headless")
    found = json.loads((tmp_path / "found.json").read_text())

    # Many of the control map's bit patterns are denormal floats, which a loader might flush to zero.
    control = OpenEXR.File(str(tmp_path / "control.exr")).channels()["R"].pixels
    assert (control.view(np.uint32) == 4).any()
    for name, values in {"control.exr": control, "land.exr": land.heights}.items():
        assert found[name]["is_float_red"] and base64.b64decode(found[name]["data"]) == values.tobytes()
    assert all(found[name]["uses_alpha"] and found[name]["size"] == [1024, 1024] for name in textures)
