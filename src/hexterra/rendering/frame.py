"""A rendered picture and its data."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hexterra.errors import InputError, OutputError
from hexterra.files.atomic import StrPath
from hexterra.files.geotiff import TIFF_SUFFIXES, MapGrid
from hexterra.files.images import (
    band_bytes,
    check_depth_path,
    check_picture_path,
    depth_bytes,
    exr_bytes,
    picture_bytes,
)
from hexterra.files.outputs import check_outputs, write_outputs
from hexterra.files.paths import as_path
from hexterra.rendering.sight import IN_SIGHT, depth_at, points_seen, share_in_sight
from hexterra.rendering.view import View
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene
from hexterra.scene.surface import surface_z
from hexterra.terrain.georeference import Georeference, check_coordinates

if TYPE_CHECKING:
    from hexterra.terrain.regridding import Regridding


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Frame:
    """Arrays that the frame owns, with row 0 at the top.

    Attributes:
        color: uint8 (H, W, 3), sRGB.
        depth: float32 (H, W): metres along the view axis, and inf for the sky.
        triangles: How many the tessellator made.
        normal: float32 (H, W, 3) in world space, without the materials' bumps, and 0 for the sky.
        layer: uint8 (H, W): the strongest layer's number; 255 sky, 254 water, 253 model, 252 wall,
            and from 240 conifer, broadleaf, shrub, boulder and grass.
        instance: uint32 (H, W): each object's number, which is the same in every view; 0 for none.
        alpha: uint8 (H, W), if the background is transparent. `color` is not multiplied by it.
        linear: float32 (H, W, 3): the exposed light before the tone curve, multiplied by any alpha.
        draw_linear: Draws that, for a frame that was not asked to hold it.
        camera: The one that took the picture.
        georeference: The terrain's.
        without_legend: The same frame, if this one has a legend or a title drawn on it.
        inputs: The scene's files, which saving will not replace.
        scene: The one that it shows.
        is_band: Whether it is a grey map, which is saved as one band with 0 for no data.
        is_native: Whether its rows and columns are those of the terrain's source.
        regridding: Leads to those from the camera's pixels, if they differ.
    """

    color: np.ndarray
    depth: np.ndarray
    triangles: int
    normal: np.ndarray | None = None
    layer: np.ndarray | None = None
    alpha: np.ndarray | None = None
    camera: Camera | None = None
    georeference: Georeference | None = None
    without_legend: "Frame | None" = None
    inputs: tuple[Path, ...] = ()
    linear: np.ndarray | None = None
    draw_linear: Callable[[], np.ndarray] | None = None
    scene: Scene | None = None
    is_band: bool = False
    instance: np.ndarray | None = None
    is_native: bool = False
    regridding: "Regridding | None" = None
    warn_of_covered: Callable[[], None] | None = None  # Of a map's points that lie under its legends.

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        """The colour, so that matplotlib and others take a frame as a picture."""
        return np.array(self.color, dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Frame: {self.color.shape[1]} × {self.color.shape[0]}, {self.triangles:,} triangles>"

    def _repr_png_(self) -> bytes:
        """What Jupyter shows."""
        return picture_bytes(self._pixels, ".png")

    @property
    def _pixels(self) -> np.ndarray:
        return self.color if self.alpha is None else np.dstack([self.color, self.alpha])

    def project(self, lon: ArrayLike, lat: ArrayLike, height: ArrayLike = 0) -> tuple[Any, Any, Any]:
        """The column and row at which places are drawn, and whether each is in sight; scalars or arrays.

        Whole numbers are pixels' centres, as in matplotlib's `imshow`. They are NaN for a place with no
        ground, or behind the camera.

        Args:
            lon: In degrees, like `lat`. On a terrain with no coordinates, they are world x and y.
            height: True metres above the ground or the water.
        """
        scene, view = self.staging()
        x, y = check_coordinates("lon and lat", lon, lat)
        if self.georeference:
            x, y = map(np.asarray, self.georeference.locate(x, y))
        above = check_coordinates("lon and height", x + y, height)[1] * scene.terrain.exaggeration
        points = np.stack(np.broadcast_arrays(x, y, above), axis=-1)
        if self.regridding:  # The source's rim has ground that the terrain lacks, and a map needs no heights.
            pixels = self.regridding.source_pixels(view.project(points.reshape(-1, 3))[0])
            shares = np.isfinite(depth_at(self.depth, pixels))
            pixels[~shares] = np.nan
        else:
            points[..., 2] += surface_z(scene, points, stones=True)
            pixels, shares = share_in_sight(view, self.depth, points.reshape(-1, 3))
        return _shaped(points.shape[:-1], *(pixels - 0.5).T, shares > IN_SIGHT)

    def pick(self, u: ArrayLike, v: ArrayLike) -> tuple[Any, Any, Any]:
        """The longitude, latitude and true elevation at a column and row: the inverse of `project`.

        They are NaN for the sky and a block's sides. With no coordinates, the first two are world x and y.
        """
        scene, view = self.staging()
        pixels = np.stack(np.broadcast_arrays(*check_coordinates("u and v", u, v)), axis=-1) + 0.5
        own = pixels.reshape(-1, 2)
        in_view = self.regridding.terrain_pixels(own) if self.regridding else own
        x, y, z = points_seen(view, depth_at(self.depth, own), scene, in_view).T
        place = self.georeference.lon_lat(x, y) if self.georeference else (x, y)
        return _shaped(pixels.shape[:-1], *place, z / scene.terrain.exaggeration)

    def staging(self) -> tuple[Scene, View]:
        """The scene, and the view that it was drawn in."""
        if self.scene is None or self.camera is None:
            raise InputError(
                "This frame has no scene, so its pixels have no places. Use one that was rendered."
            )
        rows, columns = self.scene.terrain.shape if self.regridding else self.depth.shape
        return self.scene, View.of(self.camera, (columns, rows), self.scene)

    def save(self, path: StrPath, depth: StrPath | None = None) -> Path:
        """Write the picture as .png, .jpg, .webp or .tif. A map's .tif is a GeoTIFF, and has no legend.

        An .exr holds linear light, with nothing painted over it.
        `depth` names a file for `save_depth` too. Then either both are written, or neither.
        """
        path, (height, width) = as_path(path), self.depth.shape
        check_picture_path(path, (width, height), transparent=self.alpha is not None, linear=True)
        grid = self._map_grid() if path.suffix.lower() in TIFF_SUFFIXES else None
        shown = self.without_legend if grid and self.without_legend else self
        if path.suffix.lower() == ".exr":
            files = {path: self._exr_file()}
        elif self.is_band and path.suffix.lower() in (*TIFF_SUFFIXES, ".png"):
            band = np.maximum(self.color[..., 0], 1) * np.isfinite(self.depth)
            files = {path: band_bytes(band, path.suffix, grid)}
        else:
            if shown.warn_of_covered:
                shown.warn_of_covered()
            has_data = np.isfinite(self.depth) if grid else None
            files = {path: picture_bytes(shown._pixels, path.suffix, grid, has_data)}
        if depth is not None:
            check_outputs([path, depth])
            files[as_path(depth)] = self._depth_file(depth)
        write_outputs(files, self.inputs)
        return path

    def save_depth(self, path: StrPath) -> Path:
        """Write the depth: float32 metres as .tif or .npy, or 16 bits as .png.

        In a PNG, 0 is the sky, and the text entry `metres_per_unit` holds the scale.
        """
        write_outputs({as_path(path): self._depth_file(path)}, self.inputs)
        return as_path(path)

    def _exr_file(self) -> bytes:
        light = self.draw_linear() if self.linear is None and self.draw_linear else self.linear
        if light is None:
            raise OutputError("This frame holds no linear light; save it as .png, .jpg, .webp or .tif.")
        alpha = (self.without_legend or self).alpha
        return exr_bytes(light if alpha is None else np.dstack([light, alpha / np.float32(255)]))

    def _depth_file(self, path: StrPath) -> bytes:
        check_depth_path(path)
        return depth_bytes(self.depth, as_path(path).suffix, self._map_grid())

    def _map_grid(self) -> MapGrid | None:
        """Where the pixels lie, if the picture is an orthographic one from straight above a known place."""
        camera, place = self.camera, self.scene.terrain.map_frame if self.scene else self.georeference
        if self.is_native and self.scene and (source := self.scene.terrain.source_grid):
            return MapGrid(source.crs, source.transform)
        if camera is None or place is None or camera.ortho_height is None or camera.axes[2, 2] > 1e-14 - 1:
            return None
        size = np.array(self.depth.shape[::-1])
        pixel_m = camera.ortho_height / size[1] / np.array([camera.pixel_aspect, 1])
        steps_m = camera.axes[:2, :2].T * pixel_m
        corner_m = camera.eye[:2] - steps_m @ ((0.5 + np.array(camera.shift)) * size)
        crs_from_pixel = np.column_stack([steps_m, corner_m]) * np.array(place.units_per_m)[:, None]
        crs_from_pixel[:, 2] += place.centre
        return MapGrid(
            self.georeference.crs if self.georeference else None, tuple(crs_from_pixel.ravel().tolist())
        )


def _shaped(shape: tuple[int, ...], *arrays: Any) -> Any:
    """Flat arrays in a shape, or as plain numbers if that is a scalar's."""
    return tuple(np.reshape(values, shape) if shape else values.item() for values in arrays)
