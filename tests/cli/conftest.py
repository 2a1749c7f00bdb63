import sys

import numpy as np
import pytest
from elevation_files import north_up, write

from hexterra.cli.main import main


@pytest.fixture
def hexterra(tmp_path, monkeypatch, capsys):
    """Runs the command beside `dem.tif`, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    rows, columns = np.mgrid[-10:11, -10:11]
    heights = np.float32(500 * np.exp(-np.hypot(rows, columns) / 4))
    write(tmp_path / "dem.tif", heights, north_up(9.9895, 0.0105, 0.001), "EPSG:4326")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["hexterra", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, *capsys.readouterr()

    return run
