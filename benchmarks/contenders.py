"""One job for hexterra and PyVista: open a file, save a picture, then fly and read back each frame."""

import os
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.harness import median_ms, peak_mb
from benchmarks.terrains import FOV, Ground


@dataclass(frozen=True)
class Flight:
    """What one process measured. `saved_at` is the clock's time when the first picture was on disk."""

    saved_at: float
    triangles: int
    frame_ms: float = 0.0
    peak_mb: float = 0.0
    new_sun_ms: float = 0.0


def fly_hexterra(ground: Ground, size: tuple[int, int], picture: Path, frames: int) -> Flight:
    """Every setting is the default."""
    import hexterra as ht

    scene = ht.Scene(ht.Terrain.open(ground.path))
    with ht.Renderer(size) as renderer:

        def draw(step: int, scene: ht.Scene = scene) -> ht.Frame:
            return renderer.render(scene, ht.Camera(*ground.view(step), FOV))

        def draw_with_new_sun(step: int) -> None:
            draw(step, replace(scene, sun=ht.Sun(scene.sun.azimuth + 360 * step / (frames + 1))))

        first = draw(0)
        first.save(picture)
        flight, steps = Flight(time.time(), first.triangles), range(1, frames + 1)
        if frames:
            flight = replace(flight, frame_ms=median_ms(draw, steps), peak_mb=peak_mb())
            flight = replace(flight, new_sun_ms=median_ms(draw_with_new_sun, steps))
    return flight


def fly_pyvista(ground: Ground, size: tuple[int, int], picture: Path, frames: int, shadows: bool) -> Flight:
    """The full mesh with smooth shading, one texture and one light, without multisampling."""
    if sys.platform == "linux":
        os.environ.setdefault(
            "VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow"
        )  # The driver that hexterra gets.
    import numpy as np
    import pyvista
    from PIL import Image

    pyvista.global_theme.multi_samples = 0
    plotter = pyvista.Plotter(off_screen=True, window_size=list(size), lighting="none")
    texture = pyvista.Texture(np.random.default_rng(0).integers(90, 220, (512, 512, 3), np.uint8))
    texture.interpolate = texture.mipmap = True
    mesh = _strips(ground)
    plotter.add_mesh(mesh, texture=texture, smooth_shading=True, reset_camera=False, render=False)
    plotter.add_light(pyvista.Light(position=np.array([-0.83, -0.39, 0.41]) * ground.width_m))
    if shadows:
        plotter.enable_shadows()
    window, camera = plotter.render_window, plotter.renderer.GetActiveCamera()
    camera.SetViewUp(0, 0, 1)
    camera.SetViewAngle(FOV)
    pixels = np.empty((size[1] * size[0], 3), np.uint8)
    shared_pixels = pyvista.convert_array(pixels)

    def draw(step: int) -> None:
        # `Plotter.screenshot` would render a second time.
        eye, target = ground.view(step)
        camera.SetPosition(eye)
        camera.SetFocalPoint(target)
        plotter.renderer.ResetCameraClippingRange()
        window.Render()
        window.GetPixelData(0, 0, size[0] - 1, size[1] - 1, True, shared_pixels, False)

    draw(0)
    Image.fromarray(pixels.reshape(size[1], size[0], 3)[::-1]).save(picture, compress_level=1)
    flight = Flight(time.time(), mesh.GetStrips().GetNumberOfConnectivityIds() - 2 * mesh.n_strips)
    if frames:
        flight = replace(flight, frame_ms=median_ms(draw, range(1, frames + 1)), peak_mb=peak_mb())
    return flight


def _strips(ground: Ground) -> Any:
    """The leanest mesh that VTK draws: float32 attributes, and 32-bit triangle strips."""
    import numpy as np
    import pyvista
    import rasterio
    from vtkmodules.vtkCommonDataModel import vtkCellArray

    with rasterio.open(ground.path) as file:
        z = file.read(1, out_dtype="float32", masked=True).filled(ground.height_range[0])
    (rows, columns), (dx, dy) = z.shape, ground.cell_size
    points, normals = np.empty((rows, columns, 3), np.float32), np.ones((rows, columns, 3), np.float32)
    points[..., 0] = (np.arange(columns) - (columns - 1) / 2) * dx
    points[..., 1] = ((rows - 1) / 2 - np.arange(rows))[:, None] * dy
    points[..., 2] = z
    normals[..., 1], normals[..., 0] = np.gradient(z, dy, -dx)
    normals /= np.sqrt(np.einsum("rci,rci->rc", normals, normals))[..., None]

    posts = np.arange(z.size, dtype=np.int32).reshape(z.shape)
    starts, corners = (
        np.arange(rows, dtype=np.int32) * (2 * columns),
        np.dstack([posts[:-1], posts[1:]]).ravel(),
    )
    strips = vtkCellArray()
    strips.SetData(pyvista.convert_array(starts, deep=True), pyvista.convert_array(corners, deep=True))
    mesh = pyvista.PolyData()
    mesh.points = points.reshape(-1, 3)
    mesh.SetStrips(strips)
    mesh.point_data.active_normals = normals.reshape(-1, 3)
    mesh.active_texture_coordinates = mesh.points[:, :2] / np.float32(ground.width_m)
    return mesh
