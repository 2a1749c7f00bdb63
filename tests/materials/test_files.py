import shutil
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from hexterra import HexterraError, Material
from hexterra.materials.io.names import parse_name
from hexterra.materials.maps import flip_green, normals_from_height
from hexterra.materials.procedural.noise import fractal_noise

HEIGHT = 0.5 + 0.12 * fractal_noise(np.random.default_rng(0), 64, 16, 4)
NORMAL = normals_from_height(HEIGHT, span=0.1)


def write(path, texels):
    """A flat image of the value or colour `texels`, or that array."""
    if not isinstance(texels, np.ndarray):
        texels = np.full((8, 8, *np.shape(texels)), texels, np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(texels).save(path)
    return path


def levels(material):
    return {kind: texels[0, 0].tolist() for kind, texels in material.maps.items()}


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("Rock030_1K-JPG_Color.jpg", "color"),
        ("Rock030_1K-JPG_NormalDX.jpg", "directx"),
        ("Metal032_2K-PNG_AmbientOcclusion.png", "occlusion"),
        ("Metal032_2K-PNG_Metalness.png", "unused"),
        ("Rock030.png", None),
        ("Rock030_PREVIEW.jpg", "unused"),
        ("Ground03_nrm.jpg", "normal"),
        ("rough_plaster_03_diff_4k.jpg", "color"),
        ("rough_plaster_03.png", None),
        ("rough_plaster_03_rough_4k.jpg", "roughness"),
        ("rough_plaster_03_rough_ao_4k.jpg", "unused"),
        ("rough_plaster_03_nor_gl_16k.png", "opengl"),
        ("fabric_pattern_07_col_1_2k.png", "color"),
        ("old_farm.png", None),
        ("Wall_Normal_OpenGL.TGA", "opengl"),
        ("Wall_Normal_DirectX.png", "directx"),
        ("wallBaseColor.png", "color"),
        ("wall specular color.png", "unused"),
        ("Wall_OcclusionRoughnessMetallic.png", "arm"),
        ("Wall_DISP16_3K.tif", "height"),
        ("NormalMap.png", "normal"),
    ],
)
def test_names(name, role):
    assert parse_name(name).role == role


@pytest.mark.parametrize("zipped", [False, True])
def test_a_download_with_its_clutter(tmp_path, zipped):
    root = tmp_path / "mud_1k"
    write(root / "mud.png", 1)
    write(root / "__MACOSX" / "mud_diff_1k.png", 2)
    for ending, value in {
        "diff": (10, 20, 30),
        "arm": (200, 128, 0),
        "disp": 60,
        "bump": 3,
        "spec": 4,
    }.items():
        write(root / "mud" / "textures" / f"mud_{ending}_1k.png", value)
    write(root / "mud" / "textures" / "mud_diff_1k.jpg", 5)
    (root / "mud" / "textures" / "._mud_diff_1k.png").write_bytes(b"\0\5\26\7")
    material = Material.open(shutil.make_archive(root, "zip", root) if zipped else root, relief=0.5)
    assert (material.name, material.relief) == ("mud_1k", 0.5)
    assert levels(material) == {
        "color": [10, 20, 30],
        "normal": [128, 128, 255],
        "roughness": 128,
        "occlusion": 200,
        "height": 60,
    }


def test_a_map_of_its_own_beats_the_packed_one(tmp_path):
    for name, value in {"a.png": 9, "a_arm.png": (1, 2, 3), "a_rough.png": 50}.items():
        write(tmp_path / name, value)
    assert levels(Material.open(tmp_path)) == {"color": [9, 9, 9], "roughness": 50, "occlusion": 1}


@pytest.mark.parametrize(
    ("ending", "green_down", "convention"),
    [
        ("NormalGL", False, None),
        ("NormalDX", True, None),
        ("normal", False, None),
        ("normal", True, None),
        ("NormalGL", True, "directx"),
        ("NormalDX", False, "opengl"),
    ],
)
def test_normals_arrive_green_up(tmp_path, ending, green_down, convention):
    write(tmp_path / "a_color.png", 9)
    write(tmp_path / f"a_{ending}.png", flip_green(NORMAL) if green_down else NORMAL)
    assert np.array_equal(Material.open(tmp_path, normal_convention=convention).normal, NORMAL)


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGBA", "CMYK", "I;16", "I;16B"])
def test_every_pixel_format_gives_the_same_grey(tmp_path, mode):
    ramp = np.arange(240, dtype=np.uint8).reshape(12, 20)
    if mode.startswith("I"):
        image = Image.fromarray((ramp.astype(int) * 257).astype(">u2" if "B" in mode else "<u2"))
    else:
        image = Image.fromarray(ramp).convert(mode)
    path = tmp_path / ("a.tif" if mode in ("CMYK", "I;16B") else "a.png")
    image.save(path)
    material = Material.open(path, roughness=path)
    assert np.array_equal(material.color, np.dstack([ramp] * 3))
    assert np.array_equal(material.roughness, ramp)


def test_a_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (20, 10)).save(tmp_path / "photo.jpg", exif=exif)
    assert Material.open(tmp_path).color.shape == (20, 10, 3)


def test_normals_come_from_all_16_bits_of_a_height_map(tmp_path):
    wave = np.tile(0.5 + 0.1 * np.sin(np.arange(4096) * np.pi / 2048), (4, 1))
    height = write(tmp_path / "h.png", np.rint(wave * 65535).astype(np.uint16))
    normal = Material.open(color=write(tmp_path / "c.png", 9), height=height).normal
    np.testing.assert_allclose(normal, normals_from_height(wave), atol=1)


def test_float_heights_in_metres_are_scaled_to_fit(tmp_path):
    height = write(tmp_path / "h.tif", np.array([[-2, 0, 8]], np.float32))
    color = write(tmp_path / "c.tif", np.full((1, 3), 0.5, np.float32))
    material = Material.open(color, height=height)
    assert (material.height.tolist(), material.color[0, 0, 0]) == ([[0, 51, 255]], 188)


def test_two_sets_are_ambiguous_until_the_colour_is_named(tmp_path):
    for name, value in {"a_col": 1, "a_rough": 2, "a_ao": 3, "b_col": 4, "b_rough": 5}.items():
        write(tmp_path / "sets" / f"{name}.png", value)
    archive = shutil.make_archive(tmp_path / "sets", "zip", tmp_path / "sets")
    for source in (tmp_path / "sets", archive):
        with pytest.raises(HexterraError, match=r"2 color maps \(a_col.png, b_col.png\).*color="):
            Material.open(source)
        assert levels(Material.open(source, color="b_col.png")) == {"color": [4, 4, 4], "roughness": 5}


def test_the_colour_picks_among_sizes(tmp_path):
    for name, value in {"a_diff_1k": 1, "a_rough_1k": 2, "a_diff_4k": 3, "a_rough_4k": 4}.items():
        write(tmp_path / f"{name}.png", value)
    assert Material.open(tmp_path, color=tmp_path / "a_diff_4k.png").roughness[0, 0] == 4


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no colour map"),
        ({"Rock030.png": 1, "Rock030_1K_Roughness.png": 1}, "no colour map"),
        ({"a_col.png": 1, "a_normal.png": 1}, "a_normal.png is grey"),
        ({"a_col.png": b""}, "a_col.png is not a PNG"),
        ({"a_col.exr": b"v/1\1"}, "a_col.exr is not a PNG.*download"),
        ({"a_col.png": 1, "a_disp.tif": np.full((2, 2), np.nan, np.float32)}, "NaN"),
    ],
)
def test_bad_sets_are_named(tmp_path, files, message):
    for name, content in files.items():
        if isinstance(content, bytes):
            (tmp_path / name).write_bytes(content)
        else:
            write(tmp_path / name, content)
    with pytest.raises(HexterraError, match=message):
        Material.open(tmp_path)


def test_bad_arguments_are_named(tmp_path):
    image = write(tmp_path / "a.png", 1)
    for arguments, message in [
        ({}, "no texture"),
        ({"path": tmp_path / "absent"}, "absent does not exist"),
        ({"path": image, "normal": "absent.png"}, "normal map absent.png"),
        ({"path": image, "color": image}, "only one"),
        ({"path": image, "normal_convention": "dx"}, "opengl, directx"),
    ]:
        with pytest.raises(HexterraError, match=message):
            Material.open(**arguments)


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "tga", "zip"])
def test_a_cut_off_download_is_refused(tmp_path, suffix):
    path = write(tmp_path / "set" / f"a.{suffix.replace('zip', 'png')}", NORMAL)
    if suffix == "zip":
        path = tmp_path / shutil.make_archive(tmp_path / "a", "zip", path.parent)
    whole = path.read_bytes()
    for length in np.random.default_rng(0).integers(len(whole) * 0.9, size=8):
        path.write_bytes(whole[:length])
        with pytest.raises(HexterraError, match=f"a.{suffix}"):
            Material.open(path)


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    path = write(tmp_path / "a.png", 1)
    png, limit = path.read_bytes(), Image.MAX_IMAGE_PIXELS
    header = b"IHDR" + struct.pack(">II", 30000, 30000) + png[24:29]
    path.write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(HexterraError, match="30000×30000"):
        Material.open(path)
    assert limit == Image.MAX_IMAGE_PIXELS


def random_material(seed, name="a"):
    maps = np.random.default_rng(seed).integers(256, size=(9, 14, 9), dtype=np.uint8)
    roughness, occlusion, height = maps[..., 6], maps[..., 7], maps[..., 8]
    return Material(
        maps[..., :3], maps[..., 3:6], roughness=roughness, occlusion=occlusion, height=height, name=name
    )


@pytest.mark.parametrize("convention", ["opengl", "directx"])
@pytest.mark.parametrize("name", ["rock", "../up", ".hidden", "", "rough", "base", "spec", "Fels 岩"])
def test_save_then_open_changes_nothing(tmp_path, name, convention):
    material = random_material(0, name)
    paths = material.save(tmp_path / "out", convention)
    assert sorted(paths) == sorted((tmp_path / "out").iterdir())
    np.testing.assert_equal(Material.open(tmp_path / "out").maps, material.maps)


def test_saving_again_leaves_no_stale_map(tmp_path):
    random_material(0).save(tmp_path)
    second = random_material(1)
    second.save(tmp_path, "directx")
    with pytest.raises(HexterraError, match="would be read back"):
        Material(NORMAL, name="a").save(tmp_path)
    np.testing.assert_equal(Material.open(tmp_path).maps, second.maps)


@pytest.mark.parametrize(
    ("name", "rows", "count"),
    [
        ("Bricks085_1K-JPG", 512, 5),
        ("Grass004_1K-JPG", 1024, 2),
        ("Rock030_1K-JPG", 1024, 2),
        ("brown_mud_leaves_01_1k", 1024, 5),
    ],
)
def test_scanned_sets_open_green_up_even_with_no_label(data, tmp_path, name, rows, count):
    material = Material.open(data / "textures" / name)
    assert (material.color.shape, len(material.maps)) == ((rows, 1024, 3), count)
    for normal in (material.normal, flip_green(material.normal)):
        reopened = Material.open(data / "textures" / name, normal=write(tmp_path / "unlabelled.bmp", normal))
        assert np.array_equal(reopened.normal, material.normal)


def test_a_packed_map_named_for_one_kind_still_serves_the_other(tmp_path):
    write(tmp_path / "a_diff.png", 9)
    material = Material.open(tmp_path, roughness=write(tmp_path / "a_arm.png", (1, 2, 3)))
    assert (material.occlusion[0, 0], material.roughness[0, 0]) == (1, 2)


@pytest.mark.parametrize("workflow", ["", "_METALNESS", "_SPECULAR"])
def test_a_poliigon_set_gives_its_first_variant_and_its_deepest_maps(tmp_path, workflow):
    levels = {"COL_VAR1": 10, "COL_VAR2": 20, "DISP": 30, "DISP16": 40, "AO": 50, "BUMP16": 60, "REFL": 70}
    for name, level in (levels | {"METALNESS": 80, "AO_VAR2": 90}).items():
        write(tmp_path / f"GroundDirt020_{name}_3K{workflow}.{'tif' if '16' in name else 'png'}", level)
    first = Material.open(tmp_path)
    assert (first.color[0, 0, 0], first.height[0, 0], first.occlusion[0, 0]) == (10, 40, 50)
    second = Material.open(tmp_path, color=f"GroundDirt020_COL_VAR2_3K{workflow}.png")
    assert (second.color[0, 0, 0], second.height[0, 0], second.occlusion[0, 0]) == (20, 40, 90)


def test_a_link_out_of_a_set_is_followed_only_if_it_is_named(tmp_path):
    (folder := tmp_path / "set").mkdir()
    (folder / "a_color.png").symlink_to(write(tmp_path / "private.png", 9))
    with pytest.raises(HexterraError, match="outside its set"):
        Material.open(folder)
    assert Material.open(folder, color="a_color.png").color[0, 0, 0] == 9


def test_a_set_opens_without_its_exr_maps(tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "a_diff_1k.jpg")
    (tmp_path / "a_rough_1k.exr").write_bytes(b"v/1\1")
    with pytest.warns(UserWarning, match=r"a_rough_1k\.exr is left out"):
        assert Material.open(tmp_path).roughness is None
