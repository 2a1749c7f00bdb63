"""What is cached or resumed must follow the code that makes it."""

import shutil

import pytest

from hexterra.export.digest import code_version
from hexterra.files import code


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Changes a file in a copy of the package, which the checksums then read."""
    copy = shutil.copytree(code._PACKAGE, tmp_path / "hexterra", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(code, "_PACKAGE", copy)

    def edit(name, change=lambda text: text + b"\n"):
        (copy / name).write_bytes(change((copy / name).read_bytes()))
        code.code_checksum.cache_clear()
        code_version.cache_clear()

    yield edit
    edit("errors.py")


@pytest.mark.parametrize("name", ["shaders/light.glsl", "materials/procedural/relief.py", "scene/styles.py"])
def test_the_version_follows_all_that_draws(edit, name):
    before = code_version()
    edit("cli/main.py")
    edit(name, lambda text: text.replace(b"\n", b"\r\n"))
    assert code_version() == before
    edit(name)
    assert code_version() != before
