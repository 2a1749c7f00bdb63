import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from routes import LON_LAT, gpx, write_dem

from hexterra.cli.main import main

QUICK = "dem.tif --style plain --size 64x48 --processes 1"


@pytest.fixture
def hexterra(tmp_path, monkeypatch, capsys):
    """Runs the command beside `dem.tif` and `walk.gpx`, and gives its status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    write_dem(tmp_path / "dem.tif")
    Path("walk.gpx").write_text(gpx(LON_LAT), "utf-8")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["hexterra", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, "".join(capsys.readouterr())

    return run


def _stopped(line, when, how):
    """Start the command, and signal it once a file like `when` is there."""
    with subprocess.Popen([sys.executable, "-m", "hexterra", *line.split()]) as process:
        while process.poll() is None and not list(Path().glob(when)):
            time.sleep(0.005)
        process.send_signal(how)
    assert process.returncode != 0


def test_a_track_is_followed_in_a_video_and_drawn_in_a_still(hexterra):
    source = "dem.tif --style plain --track walk.gpx"
    status, out = hexterra(f"fly {source} -o a.mp4 --frames 3 --size 127x95 --sun-to 90,40")
    assert (status, "3 frames of 128 × 96" in out) == (0, True)
    with av.open("a.mp4") as file:
        pictures = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
    assert hexterra(f"render {source} -o a.png --view top --size 96x96")[0] == 0
    for picture in (*pictures, np.asarray(Image.open("a.png"))):
        assert (abs(picture - np.array([255, 84, 32])).max(axis=2) < 40).sum() > 30


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fly absent.tif -o a.avi", "end its name with .mp4"),
        ("fly absent.tif -o a.gif --time-to 2025-01-01T10:00Z", "needs --time"),
        ("fly dem.tif -o a.gif --follow keyframes", "two keyframes"),
        ("fly dem.tif -o a.gif --follow track", "no track"),
        ("fly dem.tif -o a.gif --frames 0", "frames is 0"),
        ("fly dem.tif -o a.gif --frames 2 --seconds 2", "only one"),
        ("dataset dem.tif -o dem.tif", "dem.tif is not a folder"),
        ("dataset dem.tif -o d --poses orbt", "Did you mean 'orbit'"),
        ("dataset dem.tif -o d --poses cameras", "no cameras"),
    ],
)
def test_a_mistake_is_one_line(hexterra, line, message):
    status, out = hexterra(line)
    assert status == 1
    assert message in out.splitlines()[-1]


def test_a_terminated_video_leaves_nothing(hexterra):
    _stopped(f"fly {QUICK} -o out/a.png --frames 900", "out/.partial*", signal.SIGTERM)
    assert not list(Path("out").iterdir())


def test_a_killed_dataset_resumes(hexterra):
    line = f"dataset {QUICK} --views 8 --seed 5 --sun 90,30 -o"
    _stopped(f"{line} killed", "killed/layers/00001.png", signal.SIGKILL)
    assert not Path("killed/transforms.json").exists()
    assert "of them from an earlier run" in hexterra(f"{line} killed")[1]
    hexterra(f"{line} whole")
    killed, whole = (
        {p.relative_to(d): p.read_bytes() for p in Path(d).rglob("*.*")} for d in ("killed", "whole")
    )
    assert killed == whole
    record = json.loads(whole[Path("transforms.json")])
    assert record["hexterra"]["pixel_error"] == 0.5
    assert {frame["sun"]["azimuth"] for frame in record["frames"]} == {90}
