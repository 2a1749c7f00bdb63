"""The maps of crags and hummocks."""

import numpy as np
import pytest

from hexterra.materials.procedural.relief import relief_maps


@pytest.mark.parametrize("number", [0, 1], ids=["level", "face"])
@pytest.mark.parametrize("axis", [0, 1])
def test_the_height_has_no_steps(number, axis):
    """It displaces the ground, whose triangles would draw a step as a zigzag."""
    height = relief_maps()[number][..., 2].astype(int)
    assert abs(height - np.roll(height, 1, axis)).max() < 0.75 * height.std()
