import numpy as np
import pytest
from elevation_files import north_up, write
from flags import parsed
from typer.testing import CliRunner

from hexterra.cli.main import app
from hexterra.cli.source import open_source
from hexterra.errors import InputError


def info(*arguments):
    result = CliRunner().invoke(app, ["info", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return [(line[:9].strip(), line[9:]) for line in result.stdout.splitlines()]


def test_info_says_what_a_file_holds_and_what_was_assumed(tmp_path):
    values = np.int16([[100, 100, 250], [-32767, 90, 100]])
    path = write(tmp_path / "a.tif", values, north_up(10, 0.01, 0.01), "EPSG:4326")
    assert info(path) == [
        ("Source", str(path)),
        ("Posts", "3 × 2"),
        ("Cell", "1113 × 1106 m"),
        ("Size", "2226.4 × 1105.7 m"),
        ("Heights", "90 to 250 m"),
        ("No data", "1 of 6 posts, 16.7%"),
        ("Highest", "x 1113.2, y 552.9 (lon 10.02500, lat 0.00500)"),
        ("Centre", "lon 10.01500, lat 0.00000"),
        ("CRS", "WGS 84 (EPSG:4326)"),
        ("Cover", "savanna, by the climate. It is scenery, not data: --style plain invents nothing."),
        ("Note", "The value -32767 was taken as no data, though nothing declares it so."),
    ]


def test_unchanged_tiles_are_not_read_again_and_a_changed_one_is(tmp_path, monkeypatch):
    def write_tile(column, height):
        values = np.float32([[100, 110], [np.nan, height]])
        write(tmp_path / f"{column}.tif", values, north_up(10 + 0.02 * column, 0.01, 0.01), "EPSG:4326")

    for column in range(3):
        write_tile(column, 200 + column)
    first = info(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("hexterra.terrain.reading.pipeline.read_tiles", None)
        assert info(tmp_path) == first and dict(first)["Heights"] == "100 to 202 m"
    write_tile(1, 900)
    assert dict(info(tmp_path))["Heights"] == "100 to 900 m"


def test_the_options_reach_the_reader(tmp_path):
    np.array([[0, 1, 2], [3, 4, 5]], ">i2").tofile(tmp_path / "a.bin")
    options = "--shape 2,3 --byte-order big --encoding int16 --cell-size 2,5 --z-unit 10 --nodata 5"
    lines = dict(info(tmp_path / "a.bin", *options.split(), "--bounds", "-1,-9,9,9"))
    assert (lines["Size"], lines["Heights"]) == ("2 × 5 m", "10 to 40 m")
    assert "Note" not in lines


def test_opening_prints_the_assumptions_and_passes_on_the_terrains_options(tmp_path, capsys):
    path = write(tmp_path / "a.tif", np.float32([[5, 5], [5, np.nan]]))
    terrain = open_source([path], parsed("--exaggeration 2 --fill-voids")).terrain
    assert terrain.height_at(0, 0) == 10
    assert "no cell size" in capsys.readouterr().err


@pytest.mark.parametrize("line", ["--cell-size 30m", "--height-range 4810", "--bounds 1,2,3"])
def test_a_mistyped_option_is_named(line):
    with pytest.raises(InputError, match=line.split()[0]):
        parsed(line)


@pytest.mark.parametrize("flag", ["--exaggeration=2", "--fill-voids"])
def test_info_refuses_the_options_that_change_a_terrain(hexterra, flag):
    status, out, errors = hexterra(f"info dem.tif {flag}")
    assert (status, out, f"No such option: {flag.split('=')[0]}" in errors) == (2, "", True)
