"""What a first picture and --help do not need is not imported."""

import subprocess
import sys

import pytest

from hexterra.gpu.blocks import BLOCK_TYPES, Block, Define, Float


@pytest.mark.parametrize(
    ("module", "deferred"),
    [
        ("cli.render", "hexterra.rendering.pipeline affine tomllib"),
        ("rendering.pipeline", "affine numpy.random numpy.polynomial rasterio pyproj trimesh"),
    ],
)
def test_imports_are_deferred(module, deferred):
    code = f"import sys, hexterra.{module}; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(deferred.split()).intersection(imported)


def test_a_block_without_generated_methods_checks_its_fields_and_is_frozen():
    class SampleBlock(Block):
        COUNT: Define = 2
        size: Float

    del BLOCK_TYPES["SampleBlock"]
    block = SampleBlock(size=1.5)
    assert (block.size, block.defines) == (1.5, (("COUNT", 2),))
    for wrong in ({}, {"size": 1, "sise": 1}):
        with pytest.raises(TypeError, match="missing or unknown"):
            SampleBlock(**wrong)
    with pytest.raises(AttributeError):
        block.size = 2
