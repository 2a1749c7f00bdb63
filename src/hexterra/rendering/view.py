"""A camera at a picture's size: the projection that every pass shares.

View space has x right, y down and z along the view axis. Row 0 of a picture is the top, and is drawn
as OpenGL's row 0, so nothing is flipped on the way out. The GPU sees only metres from the eye.

Points and boxes are given in the flat world. The view bends them round the planet, as `project` does in GLSL.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hexterra.gpu.blocks import Block, Define, Float, IVec3, Mat3, Mat4, Vec2, Vec3
from hexterra.scene.camera import Camera
from hexterra.scene.lens import Lens
from hexterra.scene.planet import bent
from hexterra.scene.scene import Scene

_NEAR_M = 0.02
_OVERSCAN_PX = 0.02  # Without it, a pixel whose centre is on the very edge of a map might not be drawn.
_FARTHEST_ANCHOR_M = 2**24  # float32 holds every whole number up to here.


Boxes = np.ndarray | Sequence[np.ndarray]
"""Six arrays that broadcast together: the centres' x, y and z from the eye, then half the size along each."""


class ViewBlock(Block):
    ORTHOGRAPHIC: Define
    CURVATURE: Define
    planet_bend: Float  # See scene/planet.py.
    clip_from_eye: Mat4
    eye_from_pixel: Mat3  # Takes (pixel, 1) to a point at a depth of 1, or of 0 if orthographic.
    view_axis: Vec3
    pixel_size: Float  # Metres that a pixel spans at a depth of 1.
    picture_px: Vec2
    picture_corner: Vec2  # Where this view starts within the whole picture.
    ground_error_px: Float  # How far drawn surfaces may lie from true ones.
    eye_xy: Vec2
    eye_z: Float
    eye_anchor: IVec3  # See Position in shaders/materials/footprint.glsl.
    eye_from_anchor: Vec3


@dataclass(frozen=True, eq=False)
class View:
    """A point lands at `focal` · (x, y) / w + `centre`, where w is its depth, or 1 if orthographic.

    Attributes:
        centre: In pixels from the picture's top left corner.
        pixels_per_m: The pixels that a metre covers at w = 1. Sampling more finely does not change it.
        least_cosine: The least depth over distance, anywhere in the whole picture.
        corner: Where this view starts within the whole picture.
        clearance_m: At least how far the eye is above the ground. NaN if it is not over any.
        bend: The planet's curvature, as in scene/planet.py. 0 is flat.
        lens: Takes the place of that division. Such a view is not drawn itself: see post/lens.py.
        by_distance: Whether its level of detail ignores the way that it looks.
        overscan: How much wider and deeper a map draws its triangles, as a share of the terrain.
        unmagnified: The view that this one samples more finely, if it does.
        whole: If this is a part of a perspective picture, a view of all that its water may mirror.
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
    near_m: float = _NEAR_M
    clearance_m: float = np.nan
    bend: float = 0.0
    lens: Lens | None = None
    by_distance: bool = False
    overscan: tuple[float, float] = (0.0, 0.0)
    unmagnified: "View | None" = None
    whole: "View | None" = None

    @classmethod
    def of(cls, camera: Camera, size: tuple[int, int], scene: Scene | None = None) -> "View":
        """The view of a whole (width, height) picture. A `scene` gives it its curvature and near plane."""
        focal, centre = camera.intrinsics(size)
        orthographic = camera.ortho_height is not None
        farthest_corner = 0 if orthographic else np.maximum(centre, size - centre) / focal
        cosine = float(1 / np.sqrt(1 + np.sum(farthest_corner**2)))
        eye, lens = np.array(camera.eye), camera.lens_model
        view = cls(size, eye, camera.axes, focal, centre, orthographic, focal.max(), cosine, lens=lens)
        if scene is None:
            return view
        terrain, (x, y, z) = scene.terrain, camera.eye
        # Finding the ground's own height takes a while, and matters only near it.
        clearance_m = z - terrain.height_range[1]
        if clearance_m < 1 or (2 * np.abs([x, y]) > terrain.size).any():
            clearance_m = z - terrain.height_at(x, y)
        near_m = float(np.clip(np.fmin(abs(clearance_m), max(terrain.size)) / 20, 1e-9, _NEAR_M))
        bend = scene.orthographic_bend if orthographic else scene.bend
        overscan = tuple(view.is_map * 2 * _OVERSCAN_PX / focal / terrain.size)
        return replace(view, near_m=near_m, clearance_m=clearance_m, bend=bend, overscan=overscan)

    @property
    def is_map(self) -> bool:
        """Whether it is orthographic, and looks straight down."""
        return self.orthographic and self.view_from_world[2, 2] < 1e-14 - 1

    def crop(self, corner: tuple[int, int], size: tuple[int, int]) -> "View":
        """A part of the picture, with the same level of detail as the whole."""
        return replace(
            self,
            size=size,
            centre=self.centre - corner,
            corner=corner,
            whole=None if self.orthographic else self,
        )

    def magnified(self, factor: int) -> "View":
        """The same view and the same triangles, with `factor` × `factor` samples for each pixel."""
        size, corner = ((factor * x, factor * y) for x, y in (self.size, self.corner))
        focal, centre = self.focal * factor, self.centre * factor
        return replace(self, size=size, corner=corner, focal=focal, centre=centre, unmagnified=self)

    def below_horizon(self) -> tuple[int, int, int, int] | None:
        """Left, top, width and height of the rows of a perspective view in which any ray points down."""
        right, down, ahead = self.view_from_world[:, 2]
        (width, height), (centre_x, centre_y) = self.size, self.centre
        least = ahead + min(-centre_x * right, (width - centre_x) * right) / self.focal[0]
        rows = np.flatnonzero(least + (np.arange(height + 1) - centre_y) * down / self.focal[1] < 0)
        if not len(rows):
            return None
        top = max(int(rows[0]) - 1, 0)
        return 0, top, width, min(int(rows[-1]) + 1, height) - top

    def pixel_m(self, depth_m: Any) -> Any:
        """How many metres a pixel spans at a depth."""
        return (np.ones_like(depth_m) if self.orthographic else depth_m) / self.focal.max()

    def project(self, points: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The (..., 2) pixels at which (..., 3) world points are drawn, and their depths.

        Pixels count from the picture's top left corner, so the first one's centre is (0.5, 0.5). They may lie
        outside the picture, and are NaN for a point behind the eye or beyond the reach of the lens.
        """
        seen = bent(np.subtract(points, self.eye), self.bend) @ self.view_from_world.T
        if self.lens:
            return self.lens.to_image(seen) * self.focal + self.centre, self.lens.depth(seen)
        depth_m = seen[..., 2]
        w = np.where(depth_m > 0, 1 if self.orthographic else depth_m, np.nan)
        return seen[..., :2] / w[..., None] * self.focal + self.centre, depth_m

    def unproject(self, pixels: ArrayLike, depth_m: ArrayLike) -> np.ndarray:
        """The inverse of `project`. An infinite depth, which is the sky's, gives NaN."""
        depth_m = np.where(np.isfinite(depth_m), depth_m, np.nan)
        across = (np.asarray(pixels) - self.centre) / self.focal
        if self.lens:
            directions = self.lens.to_directions(across)
            seen = directions * (depth_m / self.lens.depth(directions))[..., None]
        else:
            w = 1 if self.orthographic else depth_m
            seen = np.stack(np.broadcast_arrays(across[..., 0] * w, across[..., 1] * w, depth_m), axis=-1)
        return self.eye + bent(seen @ self.view_from_world, -self.bend)

    def bent_boxes(self, boxes: Boxes) -> Boxes:
        """Boxes that hold these as they are drawn.

        The top falls as the nearest point does, and the bottom as the farthest.
        """
        if not self.bend:
            return boxes
        x, y, z, half_x, half_y, half_z = boxes
        x, y, half_bend = np.abs(x), np.abs(y), float(self.bend) / 2
        near_x, near_y = (np.square(np.maximum(gap, 0)) * half_bend for gap in (x - half_x, y - half_y))
        far_x, far_y = (np.square(reach) * half_bend for reach in (x + half_x, y + half_y))
        lowered = z - (far_x + near_x) - (far_y + near_y)
        return boxes[0], boxes[1], lowered, half_x, half_y, half_z + (far_x - near_x) + (far_y - near_y)

    def least_depth(self, boxes: Boxes) -> np.ndarray:
        """The least depth at which any point of each box can be in the picture."""
        x, y, z, half_x, half_y, half_z = self.bent_boxes(boxes)
        pairs = (x, half_x), (y, half_y), (z, half_z)
        gap_x, gap_y, gap_z = (np.square(np.maximum(np.abs(middle) - half, 0)) for middle, half in pairs)
        least_m = np.sqrt(gap_z + gap_x + gap_y) * float(self.least_cosine)
        if self.by_distance:
            return least_m
        along_x, along_y, along_z = (
            middle * share - half * abs(share)
            for (middle, half), share in zip(pairs, self.view_from_world[2].tolist(), strict=True)
        )
        return np.maximum(along_z + along_x + along_y, least_m)

    def sees(self, boxes: np.ndarray) -> np.ndarray:
        """Whether each of (6, N) boxes may reach into the picture."""
        inside = self._inside_from_box.astype(boxes.dtype) @ np.asarray(self.bent_boxes(boxes))
        return (inside >= -self.planes[3, :, None].astype(boxes.dtype)).all(axis=0)

    @cached_property
    def _inside_from_box(self) -> np.ndarray:
        return np.hstack([self.planes[:3].T, np.abs(self.planes[:3].T)])

    @cached_property
    def clip_from_eye(self) -> np.ndarray:
        """Takes bent metres from the eye to clip space. Shaders test depth apart, so it has no far plane."""
        w = np.array([0, 0, 0, 1.0] if self.orthographic else [0, 0, 1.0, 0])
        clip_from_view = np.outer([*(2 * self.centre / self.size - 1), 0, 1], w)
        clip_from_view[[0, 1], [0, 1]] = 2 * self.focal / self.size
        clip_from_view[2] = [0, 0, 1e-10, -0.5] if self.orthographic else [0, 0, 0.5, -1.5 * self.near_m]
        clip_from_view[:, :3] = clip_from_view[:, :3] @ self.view_from_world
        clip_from_view[:, 3] += clip_from_view[:, :2] @ (self.overscan * self.eye[:2])
        clip_from_view[:, :2] *= np.add(1, self.overscan)
        return clip_from_view

    @cached_property
    def planes(self) -> np.ndarray:
        """Columns that are positive inside the four sides and in front, for (metres from the eye, 1)."""
        x, y, _, w = self.clip_from_eye
        return np.array([w + x, w - x, w + y, w - y, [*self.view_from_world[2], 0]]).T

    def block(self, error_px: float) -> ViewBlock:
        """What shaders know of the view. `error_px` is in pixels of the unmagnified picture."""
        (fx, fy), (cx, cy) = self.focal, self.centre
        view_from_pixel = np.array(
            [[1 / fx, 0, -cx / fx], [0, 1 / fy, -cy / fy], [0, 0, not self.orthographic]]
        )
        anchor = np.clip(np.floor(self.eye), -_FARTHEST_ANCHOR_M, _FARTHEST_ANCHOR_M)
        return ViewBlock(
            ORTHOGRAPHIC=self.orthographic,
            CURVATURE=bool(self.bend),
            planet_bend=self.bend,
            clip_from_eye=self.clip_from_eye,
            eye_from_pixel=self.view_from_world.T @ view_from_pixel,
            view_axis=self.view_from_world[2],
            pixel_size=1 / max(fx, fy),
            picture_px=self.size,
            picture_corner=self.corner,
            ground_error_px=error_px * max(fx, fy) / self.pixels_per_m,
            eye_xy=self.eye[:2],
            eye_z=self.eye[2],
            eye_anchor=anchor,
            eye_from_anchor=self.eye - anchor,
        )
