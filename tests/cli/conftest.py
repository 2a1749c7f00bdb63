import sys

import pytest
from routes import write_dem

from hexterra.cli.main import main


@pytest.fixture
def hexterra(tmp_path, monkeypatch, capsys):
    """Runs the command beside `dem.tif`, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    write_dem(tmp_path / "dem.tif")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["hexterra", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, *capsys.readouterr()

    return run
