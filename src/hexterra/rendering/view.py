"""A camera at a picture's size: the projection that every pass shares.

View space has x right, y down and z along the view axis. Row 0 of a picture is the top, and is drawn
as OpenGL's row 0, so nothing is flipped on the way out. The GPU sees only metres from the eye.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hexterra.scene.camera import Camera
from hexterra.terrain.terrain import Terrain

NEAR_M = 0.02


@dataclass(frozen=True)
class View:
    """A point lands at `focal` · (x, y) / w + `centre`, where w is its depth, or 1 if orthographic.

    Attributes:
        centre: In pixels from the picture's top left corner.
        pixels_per_m: The pixels that a metre covers at w = 1. Sampling more finely does not change it.
        least_cosine: The least depth over distance, anywhere in the whole picture.
        corner: Where this view starts within the whole picture.
    """

    size: tuple[int, int]
    eye: np.ndarray
    view_from_world: np.ndarray
    focal: np.ndarray
    centre: np.ndarray
    orthographic: bool
    pixels_per_m: float
    least_cosine: float
    corner: tuple[int, int] = (0, 0)
    near_m: float = NEAR_M

    @classmethod
    def of(cls, camera: Camera, size: tuple[int, int]) -> "View":
        """The camera's view of a whole (width, height) picture."""
        span = camera.ortho_height or 2 * np.tan(np.radians(camera.fov) / 2)
        focal = size[1] / span * np.array([camera.pixel_aspect, 1])
        centre = (0.5 + np.array(camera.shift)) * size
        axes, orthographic = camera.axes, camera.ortho_height is not None
        corners = (np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * size - centre) / focal * (not orthographic)
        cosine = 1 / np.sqrt(1 + (corners**2).sum(axis=1).max())
        return cls(
            size, np.array(camera.eye), axes, focal, centre, orthographic, float(focal.max()), float(cosine)
        )

    def over(self, terrain: Terrain) -> "View":
        """The view with its near plane well short of the ground, however small or close that is."""
        clearance_m = abs(self.eye[2] - terrain.height_at(*self.eye[:2]))
        scale_m = np.fmin(clearance_m, max(terrain.size))
        return replace(self, near_m=float(np.clip(scale_m / 20, 1e-9, NEAR_M)))

    @property
    def is_map(self) -> bool:
        """Whether it is orthographic, and looks straight down."""
        return self.orthographic and self.view_from_world[2, 2] < 1e-14 - 1

    def crop(self, corner: tuple[int, int], size: tuple[int, int]) -> "View":
        """A part of the picture, with the same level of detail as the whole."""
        return replace(self, size=size, centre=self.centre - corner, corner=corner)

    def magnified(self, factor: int) -> "View":
        """The same view and the same triangles, with `factor` × `factor` samples for each pixel."""
        size, corner = ((factor * x, factor * y) for x, y in (self.size, self.corner))
        return replace(self, size=size, corner=corner, focal=self.focal * factor, centre=self.centre * factor)

    def pixel_m(self, depth_m: Any) -> Any:
        """How many metres a pixel spans at a depth."""
        return (0 * depth_m + 1 if self.orthographic else depth_m) / self.focal.max()

    def least_depth(self, centres_m: np.ndarray, halves_m: np.ndarray) -> np.ndarray:
        """The least depth at which any point of each box, given from the eye, can be in the picture."""
        forward = self.view_from_world[2]
        along_axis = centres_m @ forward - halves_m @ np.abs(forward)
        gaps = np.maximum(np.abs(centres_m) - halves_m, 0)
        return np.maximum(along_axis, np.sqrt(np.einsum("...i,...i", gaps, gaps)) * self.least_cosine)

    def sees(self, centres_m: np.ndarray, halves_m: np.ndarray) -> np.ndarray:
        """Whether each box, given from the eye, may reach into the picture."""
        planes = self.planes
        return (centres_m @ planes[:3] + halves_m @ np.abs(planes[:3]) >= -planes[3]).all(axis=-1)

    @cached_property
    def clip_from_eye(self) -> np.ndarray:
        """Takes metres from the eye to clip space. Shaders test depth apart, so there is no far plane."""
        w = np.array([0, 0, 0, 1.0] if self.orthographic else [0, 0, 1.0, 0])
        clip_from_view = np.outer([*(2 * self.centre / self.size - 1), 0, 1], w)
        clip_from_view[[0, 1], [0, 1]] = 2 * self.focal / self.size
        clip_from_view[2] = [0, 0, 1e-10, -0.5] if self.orthographic else [0, 0, 0.5, -1.5 * self.near_m]
        clip_from_view[:, :3] = clip_from_view[:, :3] @ self.view_from_world
        return clip_from_view

    @cached_property
    def planes(self) -> np.ndarray:
        """Columns that are positive inside the four sides and in front, for (metres from the eye, 1)."""
        x, y, _, w = self.clip_from_eye
        return np.array([w + x, w - x, w + y, w - y, [*self.view_from_world[2], 0]]).T

    @cached_property
    def uniforms(self) -> dict[str, Any]:
        """What shaders/view.glsl reads."""
        (fx, fy), (cx, cy) = self.focal, self.centre
        across = np.array([[1 / fx, 0, -cx / fx], [0, 1 / fy, -cy / fy], [0, 0, 0]])
        world_from_view, along = self.view_from_world.T, np.diag([0, 0, 1.0])
        return {
            "clip_from_eye": self.clip_from_eye,
            "view_axis": self.view_from_world[2],
            "origin_from_pixel": world_from_view @ across * self.orthographic,
            "ray_from_pixel": world_from_view @ (along + across * (not self.orthographic)),
            "pixel_size": (self.pixel_m(0.0), self.pixel_m(1.0) - self.pixel_m(0.0)),
            "picture_corner": self.corner,
            "picture_px": self.size,
            "eye_z": self.eye[2],
        }
