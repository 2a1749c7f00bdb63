import numpy as np
import pytest
import trimesh
from flags import parsed
from PIL import Image, ImageSequence
from textures import correlation, noise
from typer.testing import CliRunner

import hexterra as ht
from hexterra.cli.main import app
from hexterra.cli.material import MaterialFlags, open_material
from hexterra.loading.presets.field import field_camera, field_scene

NOISE = ht.Material(noise(grain=5))


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def command(*arguments):
    result = CliRunner().invoke(app, ["compare", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_only_the_left_half_repeats(tmp_path):
    picture = pixels(ht.compare(NOISE, tmp_path / "a.png", size=(800, 300), show="albedo"))[..., 0]
    camera, rows = field_camera(field_scene(NOISE), 1), range(200, 262)
    focal = 150 / np.tan(np.radians(camera.fov / 2))
    matches = []
    for row in rows:
        depth_m = -camera.eye[2] / (np.array([0, (row + 0.5 - 150) / focal, 1]) @ camera.axes)[2]
        tile_px = round(NOISE.tile_size * focal / depth_m)
        halves = picture[row, :300], picture[row, 500:]  # The rocks lie between them.
        matches.append([correlation(half[tile_px:], half[:-tile_px]) for half in halves])
    plain, hexed = np.mean(matches, axis=0)
    assert plain > 0.9
    assert abs(hexed) < 0.1


@pytest.mark.parametrize("width", [240, 241])
def test_the_halves_are_one_view_with_labels(tmp_path, width):
    scene = field_scene(NOISE)
    with ht.Renderer((width, 160)) as renderer:
        whole = renderer.render(scene, field_camera(scene, 1), show="layers").color
    split = pixels(ht.compare(NOISE, tmp_path / "a.png", size=(width, 160), show="layers", supersample=1))
    differs = np.abs(split - whole).max(axis=2) > 40
    assert differs[:135, :119].mean() < 0.003
    assert differs[:135, 121:].mean() < 0.003
    assert (split[:, 119:121] == 255).all()
    assert differs[145:153, 45:75].mean() > 0.8
    assert differs[145:153, 165:195].mean() > 0.8


def test_show_hex_colours_the_right_half_alone(tmp_path):
    Image.fromarray(NOISE.color).save(tmp_path / "noise.png")
    command(
        tmp_path / "noise.png",
        "-o",
        tmp_path / "a.png",
        "--size",
        "240x160",
        "--show",
        "hex",
        "--supersample",
        4,
    )
    saturation = np.ptp(pixels(tmp_path / "a.png")[100:135], axis=2)
    assert np.median(saturation[:, :110]) == 0
    assert np.median(saturation[:, 130:]) > 100


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_an_animation_rises_from_eye_level_to_the_still(tmp_path, suffix):
    still = pixels(ht.compare(NOISE, tmp_path / "a.png", size=(160, 90)))
    with Image.open(ht.compare(NOISE, tmp_path / f"a{suffix}", size=(160, 90), frames=4)) as animation:
        errors = [
            np.abs(np.asarray(f.convert("RGB")) - still).mean() for f in ImageSequence.Iterator(animation)
        ]
        assert animation.info["loop"] == 0
    assert len(errors) == 4
    assert errors[-1] < min(5, errors[0] / 1.5)
    assert field_camera(field_scene(NOISE), 0).eye[2] == pytest.approx(1.7, abs=0.05)


@pytest.mark.parametrize("from_file", [False, True])
def test_pn_triangles_fill_out_the_outline(tmp_path, from_file):
    trimesh.creation.icosahedron().apply_translation((40, 3, -9)).export(tmp_path / "ball.stl")
    subject = tmp_path / "ball.stl" if from_file else "icosahedron"
    command(subject, "-o", tmp_path / "a.png", "--size", "320x180", "--show", "normals", "--supersample", "1")
    picture = pixels(tmp_path / "a.png")[:155]
    halves = picture[:, :158], picture[:, 162:]
    flat, curved = (np.count_nonzero(np.abs(half - (128, 128, 255)).max(axis=2) > 3) for half in halves)
    assert 1.12 < curved / flat < 4 * np.pi / 9.5745  # A sphere's area over its icosahedron's.
    colours = [len(np.unique(half[20:140].reshape(-1, 3) // 8, axis=0)) for half in halves]
    assert colours[0] < 30 < 300 < colours[1]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.png", {"frames": 5}, "end its name with .gif or .webp"),
        ("a.mp4", {}, "Cannot save a picture"),
        ("a.gif", {"frames": 0}, "frames is 0"),
        ("a.gif", {"size": (8000, 8000)}, "48 frames of 8000"),
        ("a.png", {"size": (1, 50)}, "1 pixel wide"),
        ("a.png", {"show": "hexes"}, "Did you mean 'hex'"),
    ],
)
def test_refusals(tmp_path, name, options, message):
    with pytest.raises(ht.HexterraError, match=message):
        ht.compare(NOISE, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_the_picture_never_replaces_the_texture(tmp_path):
    Image.fromarray(NOISE.color).save(tmp_path / "noise.png")
    with pytest.raises(ht.HexterraError, match="also an input"):
        command(tmp_path / "noise.png", "-o", tmp_path / "noise.png")


def test_options_change_only_what_they_name():
    assert open_material(None, {}).name == "soil"
    assert open_material("sand", parsed("--exponent 3", MaterialFlags)).tiling == ht.Tiling(
        ht.Material.builtin("sand").tiling.rotation, 3
    )
    assert open_material("soil", parsed("--period 4,6", MaterialFlags)).tiling == ht.Tiling(0, period=(4, 6))
    with pytest.raises(ht.HexterraError, match=r"period is 4\.5"):
        parsed("--period 4.5,6", MaterialFlags)


def test_a_models_own_texture_is_not_replaced(tmp_path):
    Image.new("RGB", (2, 2), "red").save(paint := tmp_path / "a.png")
    (tmp_path / "a.mtl").write_text("newmtl a\nmap_Kd a.png\n")
    (tmp_path / "a.obj").write_text(
        "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1"
    )
    with pytest.raises(ht.HexterraError, match="also an input"):
        command(tmp_path / "a.obj", "-o", paint, "--size", "32x16")
    assert pixels(paint).shape == (2, 2, 3)
