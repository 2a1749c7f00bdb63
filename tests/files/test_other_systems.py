"""What Windows and network drives do differently, on stand-ins."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from hexterra.errors import OutputError
from hexterra.files import sparse
from hexterra.files.outputs import check_outputs


def test_files_are_told_apart_on_a_drive_that_numbers_them_all_0(tmp_path, monkeypatch):
    source, output = tmp_path / "dem.tif", tmp_path / "map.tif"
    source.touch()
    output.touch()
    monkeypatch.setattr(Path, "stat", lambda path, **_: os.stat_result((os.lstat(path)[0], *[0] * 9)))
    check_outputs([output], [source])
    with pytest.raises(OutputError):
        check_outputs([source], [source])


def test_on_windows_a_file_is_made_sparse_before_it_is_lengthened(tmp_path, monkeypatch):
    sizes, path = [], tmp_path / "grid"
    kernel32 = SimpleNamespace(DeviceIoControl=lambda *_: sizes.append(path.stat().st_size))
    monkeypatch.setattr(sparse, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(sparse.ctypes, "windll", SimpleNamespace(kernel32=kernel32), raising=False)
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(get_osfhandle=int))
    with path.open("wb", buffering=0) as file:
        file.write(b"head")
        for size in (4, 1000):
            sparse.lengthen(file, size)
    assert (sizes, path.read_bytes()) == ([4, 4], b"head".ljust(1000, b"\0"))
