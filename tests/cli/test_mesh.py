import re

import pytest
import trimesh


def test_it_reports_the_triangles_and_the_error(hexterra):
    status, out, _ = hexterra("mesh dem.tif -o a.stl --max-error 5 --exaggeration 2 --no-block")
    triangles, error = re.fullmatch(r"Wrote a.stl: (\d+) triangles, every post within (.*) m\n", out).groups()
    mesh = trimesh.load_mesh("a.stl")
    assert (status, len(mesh.faces)) == (0, int(triangles))
    assert 4 < float(error) <= 5
    assert mesh.extents[2] == pytest.approx(971, abs=1)


def test_it_says_when_the_budget_ran_out_first(hexterra):
    status, _, errors = hexterra("mesh dem.tif -o a.stl --max-error 1 --max-triangles 20")
    assert status == 0 and "--max-triangles was reached" in errors


def test_it_takes_the_scenes_options_and_lists_its_files(hexterra):
    status, out, _ = hexterra("mesh dem.tif -o a.glb --water 100 --splat --texture-size 16")
    assert status == 0 and "a_splat_0.png" in out and "a_splat.json" in out
    assert set(trimesh.load_scene("a.glb").geometry) == {"terrain", "water"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("dem.tif -o a.fbx", ".glb"),
        ("dem.tif -o a.glb --max-error -1", "max_error"),
        ("dem.tif -o a.glb --texture-size 99999", "16384"),
        ("dem.tif -o a.glb --fit 0", "fit"),
        ("dem.tif -o a.glb --sun 10,20", "--sun"),
        ("rock.obj -o a.glb", "hexterra smooth"),
        ("absent.tif -o a.glb", "absent.tif"),
    ],
)
def test_a_mistake_is_one_line_and_spares_the_earlier_file(hexterra, tmp_path, line, cause):
    (tmp_path / "a.glb").write_text("earlier")
    status, _, errors = hexterra(f"mesh {line}")
    assert status != 0 and cause in errors and errors.count("\n") == 1
    assert (tmp_path / "a.glb").read_text() == "earlier"
