"""What the viewer is asked to draw, and the picture that results."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hexterra.cameras.views import Size
from hexterra.rendering.frame import Frame
from hexterra.rendering.renderer import Renderer
from hexterra.rendering.view import View
from hexterra.scene.camera import Camera
from hexterra.scene.lod import ErrorLod, Lod
from hexterra.scene.scene import Scene
from hexterra.viewer.edits import with_tiling

Point = tuple[float, float]
"""A place in the picture: right and down from its top left corner, as shares of its size."""


@dataclass(frozen=True, slots=True)
class Request:
    """Everything that decides what a picture shows. `frozen` chooses the patches in place of `camera`."""

    scene: Scene
    camera: Camera
    size: Size
    lod: Lod
    show: str
    frozen: Camera | None
    compares: bool

    @property
    def scenes(self) -> list[Scene]:
        """The scene, and then the same tiled plainly if the two are compared."""
        return [self.scene, with_tiling(self.scene, lambda _: None)] if self.compares else [self.scene]

    def take(self, renderer: Renderer, size: Size, supersample: int) -> "Picture":
        """Draw it at a size of the same shape as its own."""
        started, lod = time.perf_counter(), self.lod
        if self.frozen and isinstance(lod, ErrorLod):  # The same patches at every resolution.
            lod = ErrorLod(max(lod.pixels * size[1] / self.size[1], 0.05))
        renderer.configure(size, lod, supersample)
        frames = [
            renderer.render(scene, self.camera, show=self.show, lod_camera=self.frozen)
            for scene in self.scenes
        ]
        return Picture(self, frames[0], frames[-1], supersample, time.perf_counter() - started)

    def point_at(self, point: Point, depth_m: float) -> np.ndarray:
        """What lies at a place in the picture and a depth: where it is drawn, after the planet's bend."""
        return View.of(self.camera, self.size).unproject(np.multiply(point, self.size), depth_m)


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """A request as it was drawn. `plain` is `frame` without hex-tiling, if the request compares the two."""

    request: Request
    frame: Frame
    plain: Frame
    supersample: int
    seconds: float

    @property
    def size(self) -> Size:
        """Width and height as drawn."""
        return self.frame.depth.shape[1], self.frame.depth.shape[0]

    def refining(self, renderer: Renderer, supersample: int) -> Iterator["Picture"]:
        """Supersample a full-size picture in steps. Each yields this one, and the last the better one."""
        request, frames, started = self.request, [], time.perf_counter()
        renderer.configure(request.size, request.lod, supersample)
        for scene in request.scenes:
            frames.append(replace(self.frame, color=np.empty_like(self.frame.color)))
            for _ in renderer.paint(frames[-1].color, scene, request.camera, request.show, request.frozen):
                yield self
        yield Picture(request, frames[0], frames[-1], supersample, time.perf_counter() - started)

    def split_at(self, share: float | None) -> Frame:
        """The frame, tiled plainly to the left of a white line."""
        if share is None or not self.request.compares:
            return self.frame
        color, column = self.frame.color.copy(), round(share * self.size[0])
        color[:, :column] = self.plain.color[:, :column]
        color[:, max(column - 1, 0) : column + 1] = 255
        return replace(self.frame, color=color)

    def depth_at(self, point: Point) -> float:
        """Metres along the view axis, and inf for the sky."""
        column, row = np.clip(np.multiply(point, self.size), 0, np.subtract(self.size, 1)).astype(int)
        return float(self.frame.depth[row, column])

    def describe(self, point: Point) -> str:
        """The place and true elevation of what lies at a point. Empty for the sky."""
        depth_m, terrain = self.depth_at(point), self.request.scene.terrain
        if np.isinf(depth_m):
            return ""
        view = View.of(self.request.camera, self.size, self.request.scene)
        x, y, z = view.unproject(np.multiply(point, self.size), depth_m)
        # Triangles only approximate the surface, so snap to it. A point far from it is on a model or a wall.
        ground_z = terrain.height_at(x, y)
        if abs(z - ground_z) < 4 * view.pixel_m(depth_m):
            z = ground_z
        text = f"x {x:.1f}  y {y:.1f}  height {z / terrain.exaggeration:.1f} m"
        if terrain.georeference is not None:
            lon, lat = terrain.georeference.lon_lat(x, y)
            text += f"  lon {lon:.5f}  lat {lat:.5f}"
        return text

    def __str__(self) -> str:
        samples = f", {self.supersample**2} samples" if self.supersample > 1 else ""
        width, height = self.size
        return f"{1000 * self.seconds:.0f} ms  {self.frame.triangles:,} triangles  {width}×{height}{samples}"
