"""hexterra and PyVista at one job: open an elevation file, then draw views and read each back."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.terrains import FOV, Ground, View


class Hexterra:
    """The default look, but for the scene's `options`. The sun moves by `sun_step` degrees for each frame."""

    def __init__(
        self, ground: Ground, size: tuple[int, int], sun_step: float = 0.0, cache: Any = None, **options: Any
    ) -> None:
        import hexterra as ht

        self._scene = ht.Scene(ht.Terrain.open(ground.path), **options)
        self._renderer = ht.Renderer(size) if cache is None else ht.Renderer(size, cache=cache)
        self._sun_step = sun_step

    def draw(self, view: View) -> None:
        import hexterra as ht

        if self._sun_step:
            self._scene = replace(self._scene, sun=ht.Sun(self._scene.sun.azimuth + self._sun_step))
        self.frame = self._renderer.render(self._scene, ht.Camera(*view, FOV))
        self.triangles = self.frame.triangles

    def save(self, picture: Path) -> None:
        self.frame.save(picture)


class PyVista:
    """Smooth shading, one texture and one light, without multisampling. `max_error_m` simplifies the mesh."""

    def __init__(
        self, ground: Ground, size: tuple[int, int], shadows: bool = False, max_error_m: float | None = None
    ) -> None:
        if sys.platform == "linux":  # The driver that hexterra gets.
            os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")
        import numpy as np
        import pyvista

        from benchmarks.peer_meshes import peer_mesh

        pyvista.global_theme.multi_samples = 0
        self._plotter = plotter = pyvista.Plotter(off_screen=True, window_size=list(size), lighting="none")
        texture = pyvista.Texture(np.random.default_rng(0).integers(90, 220, (512, 512, 3), np.uint8))
        texture.interpolate = texture.mipmap = True
        mesh, self.triangles = peer_mesh(ground, max_error_m)
        plotter.add_mesh(mesh, texture=texture, smooth_shading=True, reset_camera=False, render=False)
        plotter.add_light(pyvista.Light(position=np.array([-0.83, -0.39, 0.41]) * ground.width_m))
        if shadows:
            plotter.enable_shadows()
        self._camera = plotter.renderer.GetActiveCamera()
        self._camera.SetViewUp(0, 0, 1)
        self._camera.SetViewAngle(FOV)
        self._corners = 0, 0, size[0] - 1, size[1] - 1
        self._pixels = np.empty((size[1], size[0], 3), np.uint8)
        self._shared_pixels = pyvista.convert_array(self._pixels.reshape(-1, 3))

    def draw(self, view: View) -> None:
        # `Plotter.screenshot` would render a second time.
        self._camera.SetPosition(view[0])
        self._camera.SetFocalPoint(view[1])
        self._plotter.renderer.ResetCameraClippingRange()
        self._plotter.render_window.Render()
        self._plotter.render_window.GetPixelData(*self._corners, True, self._shared_pixels, False)

    def save(self, picture: Path) -> None:
        from PIL import Image

        Image.fromarray(self._pixels[::-1]).save(picture, compress_level=1)

    def depth_m(self) -> Any:
        """The last frame's depth along the view axis, with the top row first and infinity for the sky."""
        import numpy as np
        import pyvista

        stored = np.empty(self._pixels.shape[:2], np.float32)
        self._plotter.render_window.GetZbufferData(*self._corners, pyvista.convert_array(stored.ravel()))
        (near, far), z = self._camera.GetClippingRange(), stored[::-1].astype(float)
        return np.where(z < 1, near * far / (far - z * (far - near)), np.inf)
