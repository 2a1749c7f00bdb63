"""A rendered picture and its data."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hexterra.files.atomic import StrPath
from hexterra.files.images import write_picture


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Frame:
    """Arrays that the frame owns, with row 0 at the top.

    Attributes:
        color: uint8 (H, W, 3), sRGB.
        depth: float32 (H, W): metres along the view axis, and inf for the sky.
        triangles: How many the tessellator made.
        normal: float32 (H, W, 3) in world space, without the materials' bumps, and 0 for the sky.
        layer: uint8 (H, W): the strongest layer's number; 255 sky, 254 water, 253 model, 252 the block's wall.
        alpha: uint8 (H, W), if the background is transparent. `color` is not multiplied by it.
    """

    color: np.ndarray
    depth: np.ndarray
    triangles: int
    normal: np.ndarray | None = None
    layer: np.ndarray | None = None
    alpha: np.ndarray | None = None

    def __repr__(self) -> str:
        return f"<Frame: {self.color.shape[1]} × {self.color.shape[0]}, {self.triangles:,} triangles>"

    def save(self, path: StrPath) -> Path:
        """Write the picture in the format that the suffix names."""
        write_picture(path, self.color if self.alpha is None else np.dstack([self.color, self.alpha]))
        return Path(path)
